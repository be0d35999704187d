"""What one release needs, as data."""

import json
from dataclasses import asdict

from tfdoctor.diagnosis.release_report import ReleaseDetails
from tfdoctor.output.options import RenderOptions
from tfdoctor.output.releases.json import SCHEMA, suitability_data


def render(details: ReleaseDetails, options: RenderOptions) -> str:
    release = suitability_data(details.suitability) | asdict(details.needs)
    data = {"schema": SCHEMA, "machine": asdict(details.machine), "release": release}
    return json.dumps(data, indent=2) + "\n"
