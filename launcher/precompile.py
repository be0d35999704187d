"""Writes the files that `knowledge/precompiled.py` reads: python -m launcher.precompile FOLDER"""

import json
import sys
from pathlib import Path

import msgspec

from tfdoctor.knowledge import probe_hints
from tfdoctor.knowledge.precompiled import FOLDER, MATRIX_FILE, file_name


def write(folder: Path) -> None:
    results = {file_name(probe_hints.SOURCES): probe_hints.from_matrix()}
    for path in (MATRIX_FILE, *FOLDER.parents[1].rglob("*.yaml")):
        results[file_name([path])] = msgspec.yaml.decode(path.read_bytes())
    for name, result in results.items():
        (folder / name).write_text(json.dumps(result), "ascii")


if __name__ == "__main__":
    write(Path(sys.argv[1]))
