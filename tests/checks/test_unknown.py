"""What a snapshot does not say must never become a finding, a pass or a crash."""

import pytest

from tests.support.snapshots import CPU_LAPTOP, HEALTHY, Recorded
from tfdoctor.core.model import Verdict

SECTIONS = [name for name, value in HEALTHY.data.items() if isinstance(value, dict | list)]


@pytest.mark.parametrize("section", SECTIONS)
def test_a_missing_section_raises_no_alarm(section):
    partial = HEALTHY.set(**{section: None})
    report = partial.report()
    decides = section in ("tensorflow", "packages", "trials", "driver", "nvml", "libraries")
    assert (partial.faults(), report.exit_status()) == ([], 3 if decides else 0)
    assert report.verdict.imports in (True, None)
    assert report.verdict.gpus in (2, None)


@pytest.mark.parametrize("section", ["driver", "libraries", "nvml"])
def test_the_count_is_unknown_without_what_decides_it(section):
    assert HEALTHY.set(**{section: None}).report().verdict == Verdict(True, None, "predicted")


def test_a_plugin_leaves_the_import_unknown():
    plugged = HEALTHY.set(tensorflow__plugins=["/x/tensorflow-plugins/libx.so"])
    assert plugged.report().verdict == Verdict(None, None, "predicted")


def test_an_empty_snapshot_knows_nothing():
    report = Recorded({"schema": 1}).report()
    assert (report.verdict, report.findings) == (Verdict(None, None, "predicted"), ())
    assert [check.id for check in report.checks if check.status != "skipped"] == [
        "probe:incomplete"
    ]
    assert "unknown" in report.headline


def test_a_dependant_skips_and_says_why():
    checks = {check.id: check for check in HEALTHY.cuinit(802).report().checks}
    assert checks["driver-init-failed"].status == "skipped"
    assert checks["driver-init-failed"].reason == "fabric-manager-not-ready comes first"


def test_a_part_of_the_probe_that_failed_is_tfdoctors_own_failure():
    assert CPU_LAPTOP.set(failures={"conda": "OSError: x"}).report().exit_status() == 3


def test_a_release_newer_than_the_matrix_gets_a_full_diagnosis():
    newer = HEALTHY.set(tensorflow__version="2.40.0").package("tensorflow", "2.40.0")
    assert (newer.faults(), newer.report().verdict.gpus) == ([], 2)
    assert newer.unloaded("cufft").faults() == ["cuda-library-missing"]


def test_a_missing_compiler_is_a_second_cause_only_beside_a_few_missing_libraries():
    one = HEALTHY.set(xla__libdevice=None).unloaded("cufft")
    assert one.faults() == ["cuda-library-missing", "libdevice-missing"]
    assert one.unloaded("cudart").unloaded("cusparse").faults() == ["cuda-library-missing"]
