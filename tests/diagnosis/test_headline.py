import pytest

from tests.checks.cases import NO_TENSORFLOW
from tests.support.snapshots import CPU_LAPTOP, HEALTHY


@pytest.mark.parametrize(
    ("recorded", "rest"),
    [
        (HEALTHY, "2.22.0 will import and see 2 GPUs."),
        (HEALTHY.unloaded("cufft"), "2.22.0 will import, but will see 0 of 2 GPUs."),
        (
            HEALTHY.set(driver__version="11.4"),
            "2.22.0 will import and see 2 GPUs. It will fail on first use.",
        ),
        (CPU_LAPTOP, "2.22.0 will import. No NVIDIA GPU was found, so it runs on the CPU."),
        (HEALTHY.set(modules__absl=None), "2.22.0 will not import."),
        (NO_TENSORFLOW, "is not installed."),
    ],
)
def test_the_first_line_is_the_verdict(recorded, rest):
    assert recorded.report().headline == f"TensorFlow {rest}"
