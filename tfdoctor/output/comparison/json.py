"""A comparison as data."""

import json
from typing import Any

from tfdoctor.diagnosis.comparison import Comparison, Side
from tfdoctor.output.options import RenderOptions
from tfdoctor.output.report.json import finding_data, report_data

SCHEMA = 1


def render(comparison: Comparison, options: RenderOptions) -> str:
    data = {
        "schema": SCHEMA,
        "a": _side_data(comparison.a),
        "b": _side_data(comparison.b),
        "differences": [
            {"section": section, "name": change.name, "a": change.before, "b": change.after}
            for section, changed in comparison.sections.items()
            for change in changed
        ],
        "unknown": comparison.unknown,
    }
    return json.dumps(data, indent=2) + "\n"


def _side_data(side: Side) -> dict[str, Any]:
    return {
        "name": side.name,
        "verdict": report_data(side.report)["verdict"],
        "findings_only_here": [finding_data(fault) for fault in side.faults_of_its_own],
    }
