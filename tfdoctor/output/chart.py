"""Draws the timeline as lines of bars."""

from bisect import bisect_right
from collections.abc import Callable, Sequence

from tfdoctor.core.wording import size
from tfdoctor.training.watch.timeline import Sample

_BARS, _PLAIN_BARS = "▁▂▃▄▅▆▇█", "_.:-=+*#"
_TEXT_WIDTH = 40  # of the label and the figures beside the bars


def chart_rows(samples: Sequence[Sample], width: int, encoding: str) -> list[tuple[str, str]]:
    """Each row runs from the start to now, and from zero to its peak."""
    if len(samples) < 2:
        return []
    bars = _BARS if _BARS.encode(encoding, "ignore").decode(encoding) == _BARS else _PLAIN_BARS
    times = [sample.time for sample in samples]
    own = [sample.gpu_memory or 0 for sample in samples]
    everybodys = [sample.gpu_memory_all_users or 0 for sample in samples]
    curves: list[tuple[str, list[int], Callable[[int], str]]] = [
        ("host memory", [sample.memory for sample in samples], size),
        ("GPU memory", own, size) if any(own) else ("GPU, all users", everybodys, size),
        ("threads", [sample.threads for sample in samples], str),
    ]
    if any(sample.processes > 1 for sample in samples):
        curves.append(("processes", [sample.processes for sample in samples], str))
    columns = max(width - _TEXT_WIDTH, 16)
    return [
        (label, f"{_bars(times, values, columns, bars)} up to {spell(max(values))}")
        for label, values, spell in curves
        if any(values)
    ]


def _bars(times: list[float], values: list[int], columns: int, bars: str) -> str:
    step, top = (times[-1] - times[0]) / columns, max(values)
    ends = [bisect_right(times, times[0] + step * column) for column in range(1, columns)]
    drawn, start = "", 0
    for end in [*ends, len(values)]:
        highest = max(values[start:end] or [values[end - 1]])
        drawn += bars[round(highest / top * (len(bars) - 1))]
        start = end
    return drawn
