"""Files of TensorFlow whose size is not the one in its RECORD."""

import pytest

from tests.support.cli import faults
from tests.support.patients import verdict_of

OPS = "tensorflow/python/framework/ops.py"


@pytest.mark.parametrize("damage", [b"", b"def convert_to_tensor(value,\n", bytes(100)], ids=len)
def test_a_vital_file_that_is_damaged_stops_the_import(patient, damage):
    patient.overwrite(OPS, damage)
    report = patient.check("--quick")
    assert (faults(report), verdict_of(report)) == (["install-corrupted"], (False, 0))
    assert patient.ask_tensorflow() == (False, 0)


def test_a_patch_is_not_undone_and_hides_no_other_fault(patient):
    patient.overwrite(OPS, lambda source: source + b"# patched\n")
    patient.uninstall("nvidia-cufft-cu12")
    quick = patient.check("--quick")
    assert (faults(quick), verdict_of(quick)) == (["cuda-library-missing"], (None, 0))
    assert f"changed: {OPS}" in quick["findings"][-1]["evidence"]
    live = patient.check("--skip", "training")
    assert [found["id"] for found in live["findings"]] == ["cuda-library-missing"]


def test_a_changed_file_in_which_the_import_fails_is_the_cause(patient):
    patient.overwrite("tensorflow/python/util/nest.py", b"raise KeyError(7)")
    assert verdict_of(patient.check("--quick")) == (None, None)
    assert faults(patient.check()) == ["install-corrupted"]
