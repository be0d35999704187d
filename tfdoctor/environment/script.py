"""Packs `target/` into a script for a node, where nothing of tfdoctor is installed."""

from pathlib import Path

_FOLDER = Path(__file__).parent
_PACKAGE = "_tfdoctor_probe"  # the probe's loader serves this name
_EITHER_WAY = """\
# The first line is a comment, because a shell's start-up file can swallow one line of input.
import sys
script = {script!a}
if sys.argv[1:]:
    exec({boot!a})
    start({sources!a}, dict({request!a}, script=script), "entering")
else:
    exec(script)
"""


def with_entering(script: str, python: str, prefix: str | None, trusted: bool) -> str:
    """Given an argument, it readies the environment and hands `script` to `python`.

    Given none, it is `script` itself. Only the node knows which is needed.
    """
    sources = {
        f"{_PACKAGE}.{path.stem}".removesuffix(".__init__"): path.read_text("utf-8")
        for path in sorted((_FOLDER / "target").glob("*.py"))
    }
    request = {"python": python, "prefix": prefix, "trusted": trusted}
    boot = (_FOLDER.parent / "probe" / "boot.py").read_text("utf-8")
    return _EITHER_WAY.format(script=script, boot=boot, sources=sources, request=request)
