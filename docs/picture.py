"""Draws the README's picture from real output: python docs/picture.py > docs/diagnosis.svg"""

import io
from pathlib import Path

from rich.console import Console
from rich.text import Text

from tfdoctor.core.snapshot.reading import load_snapshot
from tfdoctor.diagnosis.report import diagnose
from tfdoctor.output.layout import Layout
from tfdoctor.output.report import text

SNAPSHOT = "examples/snapshots/unreachable-library.json"
COLUMNS = 92
# rich's own frame fetches a web font.
FRAME = """\
<svg viewBox="0 0 {width} {height}" xmlns="http://www.w3.org/2000/svg">
<style>
.{unique_id}-matrix {{ font: {char_height}px "DejaVu Sans Mono", Menlo, Consolas, monospace }}
{styles}
</style>
<defs>{lines}</defs>
{chrome}
<g transform="translate({terminal_x}, {terminal_y})" class="{unique_id}-matrix">{matrix}</g>
</svg>
"""


def picture() -> str:
    report = diagnose(load_snapshot(Path(__file__).parents[1] / SNAPSHOT))
    console = Console(record=True, width=COLUMNS, file=io.StringIO())
    console.print(Text(f"$ tfdoctor check --snapshot {SNAPSHOT}"))
    console.print(Text.from_ansi(text.laid_out(report, Layout(COLUMNS, color=True)).rstrip()))
    return console.export_svg(title="", code_format=FRAME, unique_id="report")


if __name__ == "__main__":
    print(picture(), end="")
