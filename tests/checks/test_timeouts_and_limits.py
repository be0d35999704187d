"""A sound install that lacks time or room is not broken, and is not reinstalled."""

import json
import shlex

import pytest

from tests.checks.cases import limited
from tests.support.cli import faults
from tests.support.cuda_wheels import compile_library
from tests.support.hosts import LAPTOP
from tests.support.patients import verdict_of
from tests.support.snapshots import HEALTHY, HEALTHY_2_15, not_found
from tfdoctor.core.model import Verdict
from tfdoctor.knowledge.facts.completeness import shortfall

GIB = 1 << 30
AT_LOAD = "#include <stdlib.h>\n#include <unistd.h>\n__attribute__((constructor)) void start(void)"
NEVER_LOADS = AT_LOAD + " { pause(); }"
TAKES_8_GIB = "char unused[8ul << 30];"
DIES_WITHOUT_MEMORY = AT_LOAD + " { *(volatile char *)malloc(8ul << 30) = 1; }"


def slow(recorded, name):
    soname = recorded.data["libraries"]["opened"][name]["soname"]
    library = {"soname": soname, "state": "timeout", "error": "no answer in 10 s"}
    return recorded.set(**{f"libraries__opened__{name}": library})


def replace_cufft(patient, folder, source):
    library = compile_library(folder / "libcufft.so.11", source, "-mcmodel=large")
    patient.overwrite("nvidia/cufft/lib/libcufft.so.11", library.read_bytes())


def report_under(patient, limit, *arguments):
    words = shlex.join([*arguments, "--format", "json"])
    done = patient.shell(f'ulimit {limit}; "$TFDOCTOR" {words} --python "$PYTHON"')
    assert done.stdout.startswith("{"), done.stderr
    return json.loads(done.stdout)


@pytest.mark.parametrize(
    ("install", "name"),
    [(each, name) for each in (HEALTHY, HEALTHY_2_15) for name in each.data["libraries"]["opened"]],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_any_library_may_be_slow(install, name):
    patient = slow(install, name)
    assert (patient.faults(), patient.plan().runnable) == (["too-slow-to-answer"], ())
    is_required = name in install.data["libraries"]["required"]
    assert patient.report().verdict.gpus == (None if is_required else install.report().verdict.gpus)


@pytest.mark.parametrize("section", ["driver", "nvml"])
def test_a_driver_library_that_is_slow_to_load_is_no_hung_driver(section):
    patient = HEALTHY.set(**{section: {"run": {"state": "timeout", "step": "open", "waited": 10}}})
    assert patient.faults() == ["too-slow-to-answer"]
    assert patient.report().verdict == Verdict(True, None, "predicted")
    assert shortfall(patient.snapshot(), "host")


def test_stacks_as_large_as_the_address_space_are_named(patient):
    for depth in (["--quick"], ["--skip", "training"]):
        report = report_under(patient, "-s 40000000 -v 40000000", "check", *depth)
        assert faults(report) == ["process-limit-too-low"]
        assert report["findings"][0]["remedies"][0]["commands"] == [["ulimit", "-S", "-s", "8192"]]
    assert patient.ask_tensorflow("ulimit -s 40000000 -v 40000000; ulimit -S -s 8192") == (True, 2)


def test_a_disk_that_runs_no_code_is_the_only_cause(patient):
    site = shlex.quote(str(patient.site))
    mount = f"mount --bind {site} {site} && mount -o remount,bind,noexec {site}"
    for depth in ("--quick", ""):
        done = patient.shell(f'{mount} && "$TFDOCTOR" check {depth} --format json')
        report = json.loads(done.stdout)
        assert (faults(report), verdict_of(report)) == (["disk-mounted-noexec"], (False, 0))
    assert patient.ask_tensorflow(mount) == (False, 0)


def test_a_library_is_not_blamed_for_the_slow_one_that_it_needs():
    needy = slow(HEALTHY, "cublas").unloaded("cusolver", not_found("libcublas.so.12")["error"])
    assert needy.faults() == ["too-slow-to-answer"]


def test_a_slow_library_hides_no_missing_one():
    both = slow(HEALTHY, "cublas").unloaded("cufft")
    assert both.faults() == ["cuda-library-missing", "too-slow-to-answer"]
    assert both.report().verdict.gpus == 0


def test_libraries_that_there_was_no_time_for_are_named():
    opened = dict(list(HEALTHY.data["libraries"]["opened"].items())[:3])
    report = HEALTHY.set(libraries__opened=opened).report()
    assert "no time was left for libcublasLt.so.12" in report.findings[0].evidence[0]
    assert report.verdict == Verdict(True, None, "predicted")


@pytest.mark.parametrize(("limit", "gpus"), [(3 * GIB, 0), (3.5 * GIB, None), (5 * GIB, 2)])
def test_the_libraries_must_fit_beside_tensorflow(limit, gpus):
    measured = HEALTHY.set(libraries__opened__cusparse__address_space=2 * GIB)
    patient = limited(measured, address_space=int(limit))
    assert patient.report().verdict == Verdict(True, gpus, "predicted")
    assert patient.faults() == ([] if gpus else ["process-limit-too-low"])


def test_a_library_whose_loader_was_killed_from_outside_is_not_broken():
    killed = {"soname": "libcufft.so.11", "state": "crashed", "error": "SIGKILL"}
    patient = HEALTHY.set(libraries__opened__cufft=killed, limits__memory=200 << 20)
    assert (patient.faults(), patient.report().verdict.gpus) == (["host-out-of-memory"], None)


def test_a_soft_limit_is_raised_by_the_user():
    patient = HEALTHY.set(limits__ulimits={"data": {"soft": 1 << 20}})
    assert patient.report().findings[0].remedies[0].commands == (("ulimit", "-S", "-d", "hard"),)


def test_a_library_that_never_loads(patient, tmp_path):
    replace_cufft(patient, tmp_path, NEVER_LOADS)
    report = patient.check("--quick", "--timeout", "8")
    assert (faults(report), verdict_of(report)) == (["too-slow-to-answer"], (True, None))
    assert {"name": "cuFFT", "value": "libcufft.so.11 is slow to load"} in report["facts"]


@pytest.mark.parametrize("command", [["check"], ["bench", "--seconds", "1"]])
def test_an_import_that_never_ends(patient, command):
    patient.host = LAPTOP
    patient.overwrite("absl/__init__.py", b"import signal; signal.pause()")
    report = json.loads(patient.tfdoctor(*command, "--timeout", "0.2", "--format", "json").stdout)
    assert "too-slow-to-answer" in faults(report)
    assert "import-failed" not in faults(report)
    assert report["verdict"]["imports"] is None


@pytest.mark.parametrize("depth", [["--quick"], ["--skip", "training"]])
@pytest.mark.parametrize("limit", ["-v 6000000", "-d 2000000"])
def test_a_library_that_does_not_fit(patient, tmp_path, limit, depth):
    replace_cufft(patient, tmp_path, TAKES_8_GIB)
    patient.variables["OPENBLAS_NUM_THREADS"] = "1"
    report = report_under(patient, limit, "check", *depth)
    assert (faults(report), verdict_of(report)) == (["process-limit-too-low"], (True, 0))
    assert f"ulimit {limit}" in report["findings"][0]["summary"]


@pytest.mark.parametrize(
    ("limit", "cause"),
    [("-d 600000", "process-limit-too-low"), ("-d 4000000", "cuda-library-broken")],
)
def test_a_silent_crash_is_the_limits_only_close_to_it(patient, tmp_path, limit, cause):
    replace_cufft(patient, tmp_path, DIES_WITHOUT_MEMORY)
    assert faults(report_under(patient, limit, "check", "--quick")) == [cause]


def test_a_limit_does_not_excuse_a_file_that_is_cut_short(patient):
    patient.overwrite("nvidia/cufft/lib/libcufft.so.11", lambda data: data[:5000])
    assert "cuda-library-broken" in faults(report_under(patient, "-d 500000", "check", "--quick"))


@pytest.mark.parametrize("command", [["check", "--quick"], ["check"], ["bench"]], ids=" ".join)
@pytest.mark.parametrize("limit", ["-v 900000", "-d 100000"])
def test_an_import_that_does_not_fit(patient, limit, command):
    report = report_under(patient, limit, *command)
    assert (faults(report), verdict_of(report)) == (["process-limit-too-low"], (False, 0))
    assert patient.ask_tensorflow(f"ulimit {limit}") == (False, 0)


def test_an_import_that_uses_up_its_cpu_time(patient):
    patient.overwrite("absl/__init__.py", b"while True: pass")
    report = report_under(patient, "-t 4", "check")
    assert (faults(report), verdict_of(report)) == (["process-limit-too-low"], (False, 0))


def test_the_probe_makes_do_with_few_open_files(patient):
    report = report_under(patient, "-n 16", "check", "--quick")
    assert (faults(report), verdict_of(report)) == ([], (True, 2))
    assert "crashed" not in [check["status"] for check in report["checks"]]
