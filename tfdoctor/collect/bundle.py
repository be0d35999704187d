"""Packs parts of `agent/` into one script, which runs alike locally, over ssh and under srun."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

from tfdoctor.agent.packing import PACKAGE, script_for

AGENT_FOLDER = Path(__file__).parents[1] / "agent"
# Each entry point, with the folders that it imports.
_FOLDERS = {
    "probe.main": ("probe", "shared"),
    "bench.main": ("bench", "shared"),
    "transaction.main": ("transaction",),
    "node": ("activation", "probe", "bench", "shared"),
}


def bundle(entry: str, request: Mapping[str, Any]) -> str:
    return script_for(sources_for(entry), entry, dict(request))


@cache
def sources_for(entry: str) -> dict[str, str]:
    paths = [
        path for folder in ("", *_FOLDERS[entry]) for path in (AGENT_FOLDER / folder).glob("*.py")
    ]
    return {_module_name(path): path.read_text("utf-8") for path in sorted(paths)}


def _module_name(path: Path) -> str:
    parts = path.relative_to(AGENT_FOLDER).with_suffix("").parts
    return ".".join((PACKAGE, *parts)).removesuffix(".__init__")
