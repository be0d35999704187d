"""Poetry and conda can say "this version or that one", and pip cannot."""

from collections.abc import Iterator

from tfdoctor.core.versions import numbers

_LARGEST_NUMBER, _MOST_ALTERNATIVES = 40, 8


def as_one_range(alternatives: str) -> str:
    """From the lowest to the highest, without the series between them that none allows."""
    from poetry.core.constraints.version import parse_constraint

    allowed = parse_constraint(alternatives)
    ranges = allowed.flatten()
    if not ranges:
        raise ValueError(f"no version fits {alternatives[:80]}")
    first, last = ranges[0], ranges[-1]
    parts = [f"{'>=' if first.include_min else '>'}{first.min}"] if first.min else []
    parts += [f"{'<=' if last.include_max else '<'}{last.max}"] if last.max else []
    starts = (numbers(str(each.min))[:3] for each in ranges[1:_MOST_ALTERNATIVES])
    for series in dict.fromkeys(each for start in starts for each in _series_before(start)):
        between = parse_constraint(",".join([*parts[:1], f"=={series}.*"]))
        is_inside = not first.min or numbers(series) > numbers(str(first.min))
        if is_inside and not allowed.allows_any(between):
            parts.append(f"!={series}.*")
    return ",".join(part.removesuffix(".dev0") for part in parts)  # Poetry adds that ending


def _series_before(version: tuple[int, ...]) -> Iterator[str]:
    """0, 1, 2.0 and 2.1 for 2.2."""
    for position, number in enumerate(version):
        for lower in range(max(number - _LARGEST_NUMBER, 0), number):
            yield ".".join(map(str, (*version[:position], lower)))
