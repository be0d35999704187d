"""A package on PYTHONPATH breaks the import. Installing the environment's again cures nothing."""

import pytest

from tests.support.hosts import write
from tests.support.snapshots import HEALTHY_2_15

FOR_ANOTHER_PYTHON = {"numpy/__init__.py": "from . import _multiarray_umath"}
RECORD = {"numpy-1.21.6.dist-info/METADATA": "Name: numpy\nVersion: 1.21.6\n"}


@pytest.mark.parametrize(
    "files",
    [
        FOR_ANOTHER_PYTHON,
        FOR_ANOTHER_PYTHON | RECORD,
        {"google.py": ""},
        {"google/__init__.py": ""},
    ],
    ids=["bare", "recorded", "script", "package"],
)
def test_the_cure_is_to_take_its_folder_off_the_path(patient, tmp_path, files):
    for name, text in files.items():
        write(tmp_path / "old" / name, text)
    patient.variables["PYTHONPATH"] = str(tmp_path / "old")
    (found,) = (each for each in patient.check("--quick")["findings"] if each["severity"] != "info")
    assert [each.get("drop") for each in found["remedies"]] == [[str(tmp_path / "old")]]
    assert patient.ask_tensorflow() == (False, 0)


def test_the_packages_of_another_python_are_not_judged_one_by_one():
    foreign = HEALTHY_2_15.package("numpy", "2.0.0").set(python__version="3.10.4")
    assert foreign.faults() == ["python-version-unsupported"]
