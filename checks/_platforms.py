"""Platforms on which a check makes no sense, for `not_on`. The report gives the reason."""

from tfdoctor.diagnosis.registry import Exclusion
from tfdoctor.knowledge.facts.build import is_rocm
from tfdoctor.knowledge.facts.machine import on_macos, on_windows, under_rosetta

_LINUX_ONLY = "this happens only on Linux"

MACOS = Exclusion(on_macos, "macOS has no CUDA")
ROCM = Exclusion(is_rocm, "this is a ROCm build")
WINDOWS = Exclusion(on_windows, _LINUX_ONLY)
WINDOWS_UNEXAMINED = Exclusion(on_windows, "this is not checked on Windows")
# An install would only fetch the x86 build.
ROSETTA = Exclusion(under_rosetta, "x86-build-on-arm comes first")

WITHOUT_CUDA = (MACOS, ROCM)
OTHER_THAN_LINUX = (Exclusion(on_macos, _LINUX_ONLY), WINDOWS)
