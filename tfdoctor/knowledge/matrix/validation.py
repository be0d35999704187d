"""Finds the mistakes that a well-formed matrix.yaml can still hold."""

import re
from collections.abc import Iterator

from msgspec.structs import asdict
from packaging.specifiers import InvalidSpecifier, SpecifierSet

from tfdoctor.core.versions import minor_of, numbers
from tfdoctor.knowledge.matrix.rows import ForReleases, Release
from tfdoctor.knowledge.matrix.table import Matrix, rows_for


def mistakes(matrix: Matrix) -> Iterator[str]:
    for section, value in asdict(matrix).items():
        for index, row in enumerate(value if isinstance(value, tuple) else ()):
            if row.source not in matrix.sources:
                yield f"{section}.{index}.source {row.source!r} is not a key of `sources`"
            if isinstance(row, ForReleases):
                yield from _range_mistakes(f"{section}.{index}.tensorflow", row.tensorflow)
    ranges = {
        **{f"traits.{name}": text for name, text in matrix.traits.items()},
        **{f"platforms.{name}": text for name, text in matrix.platforms.items()},
        **{f"metal.{name}": text for name, text in matrix.metal.items()},
        **{f"pairs.{index}.needs": row.needs for index, row in enumerate(matrix.pairs)},
        **{f"limits.{index}.needs": row.needs for index, row in enumerate(matrix.limits)},
        **{
            f"import_exceptions.{index}.{key}": text
            for index, row in enumerate(matrix.import_exceptions)
            for key, text in (("python", row.python), ("versions", row.versions))
        },
        **{f"gpus.{row.name}.cuda": row.cuda for row in matrix.gpus},
        **{f"gpus.{row.name}.cudnn": row.cudnn for row in matrix.gpus},
        **{f"need_keras_2.{name}": text for name, text in matrix.need_keras_2.items()},
        **{f"companions.{n}.{v}": r for n, t in matrix.companions.items() for v, r in t.items()},
    }
    for place, text in ranges.items():
        yield from _range_mistakes(place, text)
    for section, keys in (
        ("releases", [row.minor for row in matrix.releases]),
        ("toolkits", [row.cuda for row in matrix.toolkits]),
        ("gpus", [row.capability for row in matrix.gpus]),
    ):
        if not keys or keys != sorted(set(keys), key=numbers):
            yield f"{section} must be listed oldest first, each once"
    for minor, tried in matrix.tried.items():
        for pin in " ".join(tried.pythons.values()).split():
            if not re.fullmatch(r"[a-z\d-]+==\d[\w.!]*", pin):
                yield f"tried.{minor}: {pin!r} must look like numpy==2.5.5"
    for release in matrix.releases:
        yield from (
            f"release {release.minor}: {text}" for text in _release_mistakes(matrix, release)
        )


def _range_mistakes(place: str, text: str) -> Iterator[str]:
    try:
        SpecifierSet(text)
    except InvalidSpecifier:
        yield f'{place} {text!r} is not a range of versions such as ">=2.14,<2.16"'


def _release_mistakes(matrix: Matrix, release: Release) -> Iterator[str]:
    for name, pattern, example in (
        ("python", r"3\.\d+-3\.\d+", "3.10-3.14"),
        ("cudnn", r"\d+\.\d+", "9.3"),
        ("glibc", r"\d+\.\d+", "2.27"),
        ("targets", r"((sm|compute)_\d\d+ ?)+", "sm_80 compute_90"),
    ):
        if not re.fullmatch(pattern, getattr(release, name)):
            yield f"{name} must look like {example}"
    if {minor_of(version) for version in release.versions} != {release.minor}:
        yield f"each of its patches must start with {release.minor}"
    elif len(rows_for(release.versions[-1], matrix.libraries)) != 1:
        yield "exactly one row of `libraries` must hold for it"
    if matrix.toolkit(release.cuda) is None:
        yield f"`toolkits` has no row for CUDA {release.cuda}"
