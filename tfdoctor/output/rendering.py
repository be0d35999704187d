"""Turns any result into a document.

The format F of a result whose kind is K is the module `output/K/F.py`, with a function
`render(result, options)`. It is imported only when it is needed.
"""

from importlib import import_module
from pathlib import Path
from typing import ClassVar, Protocol, TextIO

from tfdoctor.output.options import DEFAULTS, RenderOptions
from tfdoctor.output.terminal import layout_for
from tfdoctor.output.writing import write


class Result(Protocol):
    kind: ClassVar[str]


def render(result: Result, format_name: str, options: RenderOptions = DEFAULTS) -> str:
    module = import_module(f"tfdoctor.output.{result.kind}.{format_name}")
    document: str = module.render(result, options)
    return document


def show(
    result: Result,
    format_name: str,
    output: Path | None,
    options: RenderOptions = DEFAULTS,
    stream: TextIO | None = None,
) -> None:
    """Write it to the file `output`, or else to `stream`, which is usually standard output."""
    fitted = options._replace(layout=layout_for(output, stream))
    write(render(result, format_name, fitted), output, stream)
