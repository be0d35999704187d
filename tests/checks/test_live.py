"""`check` without --quick, which runs TensorFlow."""

from tests.support.cli import faults, report_of
from tests.support.environments import cpu_tensorflow
from tests.support.hosts import LAPTOP


def test_the_training_steps_run_on_a_cpu_build():
    report = report_of("check", "--env", cpu_tensorflow(), prefix=LAPTOP.prefix())
    assert report["verdict"] == {"imports": True, "gpus": 0, "basis": "observed", "keras": True}
    assert faults(report) == []
    trained = {"name": "Training", "value": "convolution, dense and xla steps ran on CPU:0"}
    assert trained in report["facts"]


def test_the_gpus_are_observed(patient):
    report = patient.check("--skip", "training")
    assert report["verdict"] == {"imports": True, "gpus": 2, "basis": "observed", "keras": None}
    assert faults(report) == []


def test_a_driver_that_runs_no_kernels_fails_the_training(patient):
    report = patient.check()
    assert report["verdict"] == {"imports": True, "gpus": 2, "basis": "observed", "keras": None}
    assert [finding["severity"] for finding in report["findings"]] == ["error"]


def test_an_unforeseen_failure_shows_the_real_error(patient):
    patient.overwrite("absl/__init__.py", b"raise OSError('the moon is full')")
    report = patient.check()
    assert report["verdict"] == {"imports": False, "gpus": 0, "basis": "observed", "keras": False}
    assert faults(report) == ["import-failed"]
    assert "the moon is full" in report["findings"][0]["summary"]


def test_a_failed_import_goes_through_the_log_signatures(patient):
    said = "A module that was compiled using NumPy 1.x cannot be run in NumPy 2.1.3"
    patient.overwrite("absl/__init__.py", f"raise ImportError({said!r})".encode())
    assert faults(patient.check()) == ["numpy-abi-mismatch"]


def test_what_is_observed_outranks_the_prediction(patient):
    patient.overwrite("tensorflow/core/framework/tensor_shape_pb2.py", _only_in_a_real_import)
    assert patient.check("--quick")["verdict"]["imports"] is False
    report = patient.check("--skip", "training")
    assert report["verdict"] == {"imports": True, "gpus": 2, "basis": "observed", "keras": None}
    assert "error" not in [finding["severity"] for finding in report["findings"]]


def _only_in_a_real_import(source):
    return b"import sys; sys.modules['tensorflow']\n" + source
