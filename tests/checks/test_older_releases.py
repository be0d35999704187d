"""Which changes to a dependency stop the import differs from release to release."""

import shutil
from contextlib import contextmanager

import pytest

from tests.support.cli import faults
from tests.support.environments import shared_environment
from tests.support.hosts import LAPTOP
from tests.support.patients import copy_of, verdict_of

pytestmark = pytest.mark.heavy

TF_2_7 = ("3.8", "tensorflow-cpu==2.7.4", "protobuf<3.21", "numpy<1.24")
TF_2_14 = ("3.10", "tensorflow-cpu==2.14.1", "numpy<2")
TF_2_16 = ("3.10", "tensorflow-cpu==2.16.2")
TF_2_17 = ("3.10", "tensorflow-cpu==2.17.1")
TF_2_18 = ("3.10", "tensorflow-cpu==2.18.1")
TF_2_18_WITHOUT_DISTUTILS = ("3.12", "tensorflow-cpu==2.18.1")
TF_2_19_WITHOUT_DISTUTILS = ("3.12", "tensorflow-cpu==2.19.0")


@contextmanager
def on_a_laptop(release):
    python, *requirements = release
    with copy_of(shared_environment(*requirements, python=python)) as patient:
        patient.host = LAPTOP
        yield patient


@pytest.mark.parametrize(
    ("release", "action", "packages", "imports"),
    [
        (TF_2_7, "uninstall", "typing-extensions", True),
        (TF_2_7, "uninstall", "keras-preprocessing", False),
        (TF_2_14, "uninstall", "tensorflow-estimator", True),
        (TF_2_14, "install", "ml-dtypes==0.3.2", False),
        (TF_2_16, "install", "typing-extensions==3.10.0.2", True),
        (TF_2_17, "install", "typing-extensions==3.10.0.2", False),
        (TF_2_18, "install", "ml-dtypes==0.3.2 numpy==1.26.4", True),
        (TF_2_18, "install", "ml-dtypes==0.3.2", False),
        (TF_2_18, "uninstall", "setuptools", True),
        (TF_2_18_WITHOUT_DISTUTILS, "uninstall", "setuptools", False),
        (TF_2_18_WITHOUT_DISTUTILS, "install", "setuptools==66.1.0", True),
        (TF_2_19_WITHOUT_DISTUTILS, "uninstall", "setuptools", True),
    ],
    ids=lambda value: value[1] if isinstance(value, tuple) else None,
)
def test_the_import_is_predicted(release, action, packages, imports):
    with on_a_laptop(release) as patient:
        getattr(patient, action)(*packages.split())
        assert patient.ask_tensorflow() == (imports, 0)
        assert verdict_of(patient.check("--quick")) == (imports, 0)


@pytest.fixture
def without_distutils():
    with on_a_laptop(TF_2_18_WITHOUT_DISTUTILS) as patient:
        yield patient


def test_another_distutils_does_as_well_as_setuptools(without_distutils):
    without_distutils.uninstall("setuptools")
    without_distutils.install("standard-distutils")
    assert without_distutils.ask_tensorflow() == (True, 0)
    assert verdict_of(without_distutils.check("--quick")) == (True, 0)


@pytest.mark.parametrize("fault", ["too old", "files gone", "hook gone"])
def test_a_setuptools_that_gives_no_distutils_is_cured(without_distutils, fault):
    patient = without_distutils
    if fault == "too old":
        patient.install("setuptools==66.0.0")
    elif fault == "hook gone":
        (patient.site / "distutils-precedence.pth").unlink()
    else:
        shutil.rmtree(patient.site / "setuptools")
    assert patient.ask_tensorflow() == verdict_of(patient.check("--quick")) == (False, 0)
    done, outcome = patient.apply_fix()
    assert (done.returncode, outcome["cured"]) == (0, ["dependency-conflict"])
    assert patient.ask_tensorflow() == (True, 0)


@pytest.mark.parametrize(("value", "imports"), [("stdlib", False), ("", False), ("local", True)])
def test_a_variable_that_switches_distutils_off_is_named(without_distutils, value, imports):
    patient = without_distutils
    patient.variables["SETUPTOOLS_USE_DISTUTILS"] = value
    report = patient.check("--quick")
    assert patient.ask_tensorflow() == verdict_of(report) == (imports, 0)
    assert faults(report) == ([] if imports else ["environment-variable-invalid"])
    script = '"$TFDOCTOR" fix --quick --python "$PYTHON" --format sh'
    assert patient.ask_tensorflow(after=f'eval "$({script})"') == (True, 0)
