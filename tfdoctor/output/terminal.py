"""How wide the terminal is, and whether it shows colour."""

import os
import shutil
import sys
from pathlib import Path
from typing import TextIO

from tfdoctor.output.layout import Layout

_NARROWEST, _WIDEST = 40, 110


def layout_for(output: Path | None, stream: TextIO | None = None) -> Layout:
    stream = stream or sys.stdout
    if output or stream is None or not stream.isatty():
        return Layout()
    width = max(_NARROWEST, min(shutil.get_terminal_size().columns, _WIDEST))
    return Layout(width, not os.environ.get("NO_COLOR") and _shows_color())


def _shows_color() -> bool:
    if sys.platform == "win32":  # its older console prints the escapes as they are
        from rich.console import detect_legacy_windows

        return not detect_legacy_windows()
    return os.environ.get("TERM") != "dumb"
