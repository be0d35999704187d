"""The doctor for TensorFlow, CUDA and conda installs.

`check()` examines the running interpreter. Checks of your own come from `tfdoctor.plugin`.
"""

__all__ = ["CheckResult", "Finding", "Report", "TfdoctorError", "Verdict", "check"]

TYPE_CHECKING = False  # importing typing would slow every command's start
if TYPE_CHECKING:
    from tfdoctor.api import Report, check
    from tfdoctor.core import __version__ as __version__
    from tfdoctor.core.errors import TfdoctorError
    from tfdoctor.core.model import CheckResult, Finding, Verdict
else:

    def __getattr__(name):
        if name not in __dir__():
            raise AttributeError(f"module 'tfdoctor' has no attribute {name!r}")
        from importlib import import_module

        return getattr(
            import_module("tfdoctor.core" if name == "__version__" else "tfdoctor.api"), name
        )

    def __dir__():
        return [*__all__, "__version__"]
