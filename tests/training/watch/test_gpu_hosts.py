"""`tfdoctor run` on simulated hosts, whose driver answers NVML and runs no kernels."""

import json
import subprocess
from dataclasses import replace

import pytest

from tests.support.hosts import V100, Host
from tests.training.watch.support import first_chart_row, watch

COMPLAINS_OF_THE_DRIVER = """
import sys
sys.stderr.write(
    "I cuda_diagnostics.cc:156] kernel driver does not appear to be running on this host (n1):"
    " /proc/driver/nvidia/version does not exist\\n"
)
"""
NVML_WITH_AN_INTEGRATED_GPU = """
enum { NOT_SUPPORTED = 3 };
int nvmlInitWithFlags() { return 0; }
int nvmlDeviceGetCount_v2(unsigned *count) { *count = 2; return 0; }
int nvmlDeviceGetHandleByIndex_v2(unsigned index, long *card) { *card = index + 1; return 0; }
int nvmlDeviceGetMemoryInfo(long card, long *memory) {
  memory[0] = 16L << 30, memory[2] = 700 << 20;
  return card == 1 ? NOT_SUPPORTED : 0;
}
int nvmlDeviceGetUtilizationRates(long card, unsigned *rates) {
  rates[0] = 37;
  return card == 1 ? NOT_SUPPORTED : 0;
}
"""


@pytest.mark.parametrize(("gpus", "faults"), [((), []), ((V100,), ["driver-not-loaded"])])
def test_a_missing_driver_is_a_fault_only_where_there_is_a_card(tmp_path, gpus, faults):
    watched = watch(tmp_path, COMPLAINS_OF_THE_DRIVER, prefix=Host(gpus, driver=None).prefix())
    assert watched.faults == faults
    assert watched.finding("driver-not-loaded")


def test_gpu_memory_is_on_the_timeline(tmp_path):
    host = Host((replace(V100, used_mib=700),))
    assert "up to 700 MiB" in first_chart_row("GPU, all users", tmp_path, host.prefix())


def test_a_card_that_reports_no_memory_hides_no_other_and_others_use_is_not_the_programs(tmp_path):
    build = ["cc", "-shared", "-fPIC", "-xc", "-", "-o", tmp_path / "libnvidia-ml.so.1"]
    subprocess.run(build, input=NVML_WITH_AN_INTEGRATED_GPU, text=True, check=True)
    prefix = [*Host((V100, V100)).prefix(), "env", f"LD_LIBRARY_PATH={tmp_path}"]
    assert "up to 700 MiB" in first_chart_row("GPU, all users", tmp_path, prefix, "json")
    run = json.loads((tmp_path / "report").read_text())["run"]
    timeline = run["timeline"]
    assert run["gpu_utilisation"] == 37
    assert {point["gpu_memory"] for point in timeline} == {None}
    assert timeline[-1]["gpu_memory_all_users"] == 700 << 20


def test_a_driver_that_hangs_holds_up_neither_the_program_nor_the_report(tmp_path):
    host = Host((V100,), hangs=True)
    watched = watch(tmp_path, "", prefix=host.prefix())
    assert watched.done.returncode == 0
    assert "NVML gave no answer" in watched.report["facts"][-1]["value"]
