"""Draws the timeline as lines of bars."""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from typing import NamedTuple

from tfdoctor.core.wording import size
from tfdoctor.training.watch.timeline import Sample

_BARS, _PLAIN_BARS = "▁▂▃▄▅▆▇█", "_.:-=+*#"
_TEXT_WIDTH = 40  # of the label and the figures beside the bars


class Curve(NamedTuple):
    label: str
    values: list[float]
    spell: Callable[[float], str]


def curves(samples: Sequence[Sample]) -> list[Curve]:
    """Those that show anything."""
    if len(samples) < 2:
        return []
    own = Curve("GPU memory", [sample.gpu_memory or 0 for sample in samples], size)
    everybodys = Curve("GPU, all users", [each.gpu_memory_all_users or 0 for each in samples], size)
    found = [
        Curve("host memory", [sample.memory for sample in samples], size),
        own if any(own.values) else everybodys,
        Curve("GPU use", [sample.gpu_utilisation or 0 for sample in samples], "{:.0f}%".format),
        Curve("threads", [sample.threads for sample in samples], str),
    ]
    if any(sample.processes > 1 for sample in samples):
        found.append(Curve("processes", [sample.processes for sample in samples], str))
    return [curve for curve in found if any(curve.values)]


def bar_characters(encoding: str) -> str:
    """From the lowest to the highest."""
    return _BARS if _BARS.encode(encoding, "ignore").decode(encoding) == _BARS else _PLAIN_BARS


def chart_rows(samples: Sequence[Sample], width: int, encoding: str) -> list[tuple[str, str]]:
    """Each row runs from the start to now, and from zero to its peak."""
    times, bars = [sample.time for sample in samples], bar_characters(encoding)
    columns = max(width - _TEXT_WIDTH, 16)
    return [
        (label, f"{_bars(times, values, columns, bars)} up to {spell(max(values))}")
        for label, values, spell in curves(samples)
    ]


def _bars(times: list[float], values: list[float], columns: int, bars: str) -> str:
    step, top = (times[-1] - times[0]) / columns, max(values)
    ends = [bisect_right(times, times[0] + step * column) for column in range(1, columns)]
    drawn, start = "", 0
    for end in [*ends, len(values)]:
        highest = max(values[start:end] or [values[end - 1]])
        drawn += bars[round(highest / top * (len(bars) - 1))]
        start = end
    return drawn
