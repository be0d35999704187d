"""The releases that suit a machine, as data."""

import json
from dataclasses import asdict
from typing import Any

from tfdoctor.diagnosis.release_report import Recommendation, ReleaseList, Suitability
from tfdoctor.output.options import RenderOptions
from tfdoctor.output.releases.text import install_command

SCHEMA = 1


def render(listing: ReleaseList, options: RenderOptions) -> str:
    best, python = _install_data(listing.recommended), listing.other_python
    data = {
        "schema": SCHEMA,
        "machine": asdict(listing.machine),
        "recommended": None if python else best,
        "reason": listing.reason,
        "with_other_python": {"python": python, **best} if python and best else None,
        "releases": [suitability_data(release) for release in listing.releases],
    }
    return json.dumps(data, indent=2) + "\n"


def suitability_data(release: Suitability) -> dict[str, Any]:
    derived = {"suits": not release.obstacles, "install": _install_data(release.install)}
    return asdict(release) | derived


def _install_data(install: Recommendation | None) -> dict[str, Any] | None:
    return asdict(install) | {"command": install_command(install)} if install else None
