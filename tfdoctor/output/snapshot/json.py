"""The snapshot with every key that the probe wrote, indented for people who edit it."""

import json

from tfdoctor.collect.probe import RecordedSnapshot
from tfdoctor.output.options import RenderOptions


def render(snapshot: RecordedSnapshot, options: RenderOptions) -> str:
    return json.dumps(json.loads(snapshot.text), indent=1) + "\n"
