"""All that a check of your own needs. docs/writing-a-check.md shows how it fits together."""

from tfdoctor.core.model import Finding
from tfdoctor.core.remedies import Advice, CondaInstall, EditPath, Install, Remove, SetVariable
from tfdoctor.core.snapshot import Snapshot
from tfdoctor.diagnosis.registry import Skip, check
from tfdoctor.knowledge.causes import Cause, add_cause, finding
from tfdoctor.knowledge.facts.build import Build, installed_build
from tfdoctor.knowledge.facts.packages import installed

__all__ = [
    "Advice",
    "Build",
    "Cause",
    "CondaInstall",
    "EditPath",
    "Finding",
    "Install",
    "Remove",
    "SetVariable",
    "Skip",
    "Snapshot",
    "add_cause",
    "check",
    "finding",
    "installed",
    "installed_build",
]
