"""No advice moves TensorFlow to a version that an installed package forbids."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.snapshots import CONDA_LAPTOP, HEALTHY, HEALTHY_2_15, Recorded
from tfdoctor.core.remedies import Advice, NewEnvironment, NoSafeFix
from tfdoctor.core.versions import satisfies
from tfdoctor.diagnosis.release_report import releases_for
from tfdoctor.knowledge.facts.pins import pins_on_tensorflow
from tfdoctor.knowledge.matrix import load_matrix
from tfdoctor.knowledge.releases import Machine
from tfdoctor.knowledge.remedies.tensorflow import install_tensorflow, planned_release

OLD_DRIVER = Recorded.named("driver-too-old")
NOTHING = HEALTHY.set(packages=[], tensorflow={}, libraries=None, linkage=None)
VERSIONS = [version for release in load_matrix().releases for version in release.versions]


def with_app(recorded, *requires):
    return recorded.package("app", "1.0", requires=list(requires))


def remedies_for(recorded, cause):
    (found,) = [each for each in recorded.report().findings if each.id == cause]
    return list(found.remedies)


@pytest.mark.parametrize(
    ("requirement", "version"),
    [
        ("tensorflow<2.16", "2.15.1"),
        ("TensorFlow (==2.15.0)", "2.15.0"),
        ("tensorflow_cpu~=2.17.0", "2.17.1"),
        ("tensorflow[and-cuda]>=2.13,<2.19; sys_platform == 'linux'", "2.18.1"),
    ],
)
def test_a_missing_tensorflow_is_installed_within_the_pin(requirement, version):
    recorded = with_app(NOTHING, requirement)
    assert planned_release(remedies_for(recorded, "tensorflow-not-installed")) == version
    assert releases_for(Machine.of(recorded.snapshot())).recommended.version == version


def test_only_requirements_on_tensorflow_that_apply_here_are_pins():
    recorded = with_app(
        HEALTHY,
        "tensorflow",
        "tensorflow-hub<0.13",
        "tensorflow-macos<2.10; sys_platform == 'darwin'",
        "tensorflow<2.10; extra == 'old'",
    ).package("tensorflow-gpu", "2.12.0", requires=["tensorflow==2.12.0"])
    assert pins_on_tensorflow(recorded.snapshot()) == ()


def test_an_old_driver_gets_the_newest_release_that_is_allowed():
    recorded = with_app(OLD_DRIVER, "tensorflow!=2.14.*")
    assert planned_release(remedies_for(recorded, "driver-too-old")) == "2.13.1"


def test_if_no_allowed_release_suits_the_driver_the_plan_says_what_is_left():
    plan = with_app(OLD_DRIVER, "tensorflow>=2.16").plan()
    assert not plan.runnable
    assert [(step.actor, step.alternative) for step in plan.steps] == [
        ("admin", False),
        ("user", True),
    ]
    assert "app 1.0 with a version that does not require tensorflow>=2.16" in plan.steps[1].text


def test_a_new_card_is_blamed_on_the_pin_and_not_on_pypi():
    free = HEALTHY_2_15.cards("NVIDIA H100", "9.0").set(
        tensorflow__cuda_config__TF_CUDA_COMPUTE_CAPABILITIES="70,75,80",
        tensorflow__build_info__cuda_compute_capabilities="['sm_70', 'compute_80']",
    )
    assert planned_release(install_tensorflow(free.snapshot(), keep_version=False)) != "2.15.1"
    pinned = with_app(free, "tensorflow==2.15.1").snapshot()
    refusal, advice = install_tensorflow(pinned, keep_version=False)
    assert (type(refusal), type(advice)) == (NoSafeFix, Advice)
    assert "app 1.0 requires tensorflow==2.15.1" in refusal.text


def test_a_release_with_a_defect_is_not_offered_as_its_own_cure():
    stock = Recorded.named("stock-2.16.1")
    assert any(each.alternative for each in remedies_for(stock, "cuda-library-unreachable"))
    pinned = remedies_for(with_app(stock, "tensorflow==2.16.1"), "cuda-library-unreachable")
    assert pinned
    assert not any(each.alternative for each in pinned)


def test_a_pin_without_a_wheel_for_this_python_gets_another_python():
    (remedy,) = install_tensorflow(with_app(NOTHING, "tensorflow==2.10.*").snapshot())
    assert isinstance(remedy, NewEnvironment)
    assert (remedy.python, planned_release([remedy])) == ("3.9", "2.10.1")
    assert "app 1.0 requires" in remedy.text


def test_the_installed_version_stays_even_if_it_breaks_a_pin_already():
    free = install_tensorflow(HEALTHY.snapshot(), afresh=True)
    assert install_tensorflow(with_app(HEALTHY, "tensorflow<2.16").snapshot(), afresh=True) == free


def test_conda_is_held_to_the_allowed_patch():
    gone = CONDA_LAPTOP.set(tensorflow={}).without("tensorflow").without("tensorflow-cpu")
    remedy = install_tensorflow(with_app(gone, "tensorflow==2.17.0").snapshot())[0]
    assert remedy.specs[0] == "tensorflow=2.17.0.*=cpu*"


@settings(max_examples=60)
@given(
    st.sampled_from([NOTHING, OLD_DRIVER, HEALTHY_2_15, CONDA_LAPTOP]),
    st.sampled_from(["==", "<", ">=", "!=", "~="]),
    st.sampled_from(VERSIONS),
    st.booleans(),
)
def test_whatever_the_pin_no_other_version_is_advised(recorded, operator, version, keep_version):
    snapshot = with_app(recorded, f"tensorflow{operator}{version}").snapshot()
    remedies = install_tensorflow(snapshot, keep_version=keep_version)
    planned = planned_release(remedies)
    if planned is None:
        assert isinstance(remedies[0], NoSafeFix)
    elif planned != Machine.of(snapshot).installed:
        assert satisfies(planned, operator + version)
