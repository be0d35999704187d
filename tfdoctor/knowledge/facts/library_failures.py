"""Sorts the CUDA libraries that did not load into missing, unreachable and broken ones."""

import re

from msgspec import Struct, field

from tfdoctor.core.snapshot import Snapshot
from tfdoctor.core.snapshot.native import Library
from tfdoctor.core.snapshot.software import Copy
from tfdoctor.knowledge.facts import view
from tfdoctor.knowledge.facts.build import installed_build
from tfdoctor.knowledge.facts.libraries import (
    claimants,
    copies_of,
    opened,
    path_entries,
    search_order,
    suits_build,
    was_not_found,
)

_SONAME = re.compile(r"lib[\w+]+\.so[.\d]*\d")


class Failures(Struct):
    """Each maps to the libraries that failed because of it."""

    missing: dict[str, list[Library]] = field(default_factory=dict)  # by the absent soname
    unreachable: dict[Copy, list[Library]] = field(default_factory=dict)  # by the copy on disk
    broken: dict[Copy | None, list[Library]] = field(default_factory=dict)  # by the file at fault


@view
def library_failures(snapshot: Snapshot) -> Failures:
    failures = Failures()
    libraries = snapshot.libraries
    tried = libraries.opened if libraries else {}
    blocked = {library.soname for library in tried.values() if library.was_hindered}
    for name, library in tried.items():
        needed = libraries and (name in libraries.required or "cudnn" in name)
        # The probe went on without a slow library, which a later one may count on being loaded.
        caused_by_blocked = {library.soname, (library.error or "").partition(":")[0]} & blocked
        if needed and not library.loaded and not caused_by_blocked:
            _classify(snapshot, library, failures)
    build = installed_build(snapshot)
    for copy in list(failures.unreachable) if failures.missing else ():
        # A partial toolkit elsewhere on the disk is not a second cause: one install fixes both.
        if build and not copy.path.startswith(f"{build.site}/"):
            failed = failures.unreachable.pop(copy)
            failures.missing[failed[0].soname] = failed
    return failures


def _classify(snapshot: Snapshot, library: Library, failures: Failures) -> None:
    lacking = re.match(rf"({_SONAME.pattern}): cannot open shared", library.error or "")
    absent = library.soname if was_not_found(library) else lacking[1] if lacking else None
    culprit = None if absent == library.soname else _culprit(snapshot, library)
    if absent and absent.startswith("libcudnn_") and (cudnn := opened(snapshot, "cudnn")):
        # cuDNN looks for its parts in its own folder, and the wrong cuDNN may have loaded.
        first = [copy for copy in copies_of(snapshot, cudnn.soname) if copy.path == cudnn.path]
        culprit = next((copy for copy in first if _is_wrong_copy(snapshot, copy)), culprit)
    if absent is None or (culprit and _is_wrong_copy(snapshot, culprit)):
        failures.broken.setdefault(culprit, []).append(library)
    elif usable := [copy for copy in copies_of(snapshot, absent) if suits_build(snapshot, copy)]:
        nearest = max(usable, key=lambda copy: bool(claimants(snapshot, copy.path)))
        failures.unreachable.setdefault(nearest, []).append(library)
    else:
        failures.missing.setdefault(absent, []).append(library)


def _culprit(snapshot: Snapshot, library: Library) -> Copy | None:
    """The file to blame, which may be one that the library depends on."""
    sonames = [library.soname, *_SONAME.findall(library.error or "")]
    if library.state != "failed" and snapshot.search:  # a crash names no file
        sonames += [copy.path.rpartition("/")[2] for copy in snapshot.search.copies if copy.problem]
    first_found = [(search_order(snapshot, s) or _in_wheels(snapshot, s))[:1] for s in sonames]
    suspects = [copy for first in first_found for copy in first]
    damaged = [copy for copy in suspects if copy.problem]
    wrong_copies = [copy for copy in suspects if _is_wrong_copy(snapshot, copy)]
    # "undefined symbol: ..., version libX" means that libX is too old.
    named_last = suspects[-1:] if ", version lib" in (library.error or "") else []
    return next(iter(damaged + wrong_copies + named_last + suspects), None)


def _in_wheels(snapshot: Snapshot, soname: str) -> list[Copy]:
    """NVIDIA's libraries find each other by search paths of their own."""
    return [copy for copy in copies_of(snapshot, soname) if claimants(snapshot, copy.path)]


def _is_wrong_copy(snapshot: Snapshot, copy: Copy) -> bool:
    """A file that does not suit the build, or that LD_LIBRARY_PATH puts before a good copy."""
    others = [c for c in copies_of(snapshot, copy.path.rpartition("/")[2]) if c.path != copy.path]
    hides = path_entries(snapshot, copy.path) and any(suits_build(snapshot, c) for c in others)
    return not suits_build(snapshot, copy) or bool(hides and not claimants(snapshot, copy.path))
