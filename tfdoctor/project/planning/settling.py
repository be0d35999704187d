"""Finds the versions: frees the pins that contradict the rest, then resolves as of a past day."""

from collections.abc import Iterator, Sequence

from tfdoctor.core.errors import InputError
from tfdoctor.core.versions import minor_of
from tfdoctor.project.planning.listing import Item, Listing
from tfdoctor.project.planning.period import later, release_day
from tfdoctor.project.planning.plan import Change
from tfdoctor.project.resolver import TODAY, Dates, Resolution, first_misfit

_MOST_CONFLICTS = 60
_DAYS_AFTER_A_RELEASE = 30
_DAYS_FOR_A_COMPANION = 45
# Earlier installers cannot read today's wheels, or build a source package in isolation.
_INSTALLERS = dict.fromkeys(("pip", "setuptools", "wheel"), "2021-06-01")


def resolve(listing: Listing, items: Sequence[Item], dates: Dates = TODAY) -> Resolution:
    return listing.project.resolver.resolve(
        listing.candidate.python,
        [item.wanted for item in items if item.role != "bound"],
        [item.wanted for item in items if item.role == "bound"],
        dates,
    )


def keeps_every_pin(listing: Listing) -> bool:
    last = max((n for n, item in enumerate(listing.items) if item.role == "own"), default=0)
    return resolve(listing, listing.items[: last + 1]).failure is None


def settle(listing: Listing) -> tuple[dict[str, str], Dates]:
    items = listing.items
    for _ in range(_MOST_CONFLICTS):
        today = resolve(listing, items)
        if today.failure is None:
            break
        position = first_misfit(items, lambda some: resolve(listing, some).failure is None)
        reason, (wanted, role) = resolve(listing, items[: position + 1]).failure, items[position]
        if position == 0:
            raise InputError(f"{wanted} cannot be installed: {reason}")
        is_freed = role == "own" and bool(wanted.specifier)
        items[position : position + 1] = [Item(wanted.loosened(), role)] if is_freed else []
        if wanted.place:
            listing.changes[:] = [c for c in listing.changes if c.what != str(wanted)]
            verb = "frees" if is_freed or role == "bound" else "leaves out"
            why = f"uv finds a conflict. {reason}"
            listing.changes.append(Change(verb, str(wanted), why, wanted.location))
    else:
        raise InputError(f"more than {_MOST_CONFLICTS} requirements contradict the others")
    for dates in _dates_to_try(listing):
        then = resolve(listing, items, dates)
        if then.failure is None:
            return then.versions, dates
    return today.versions, TODAY


def _dates_to_try(listing: Listing) -> Iterator[Dates]:
    """The release's own time, with exceptions for later pins. Then later days."""
    project, (version, python) = listing.project, listing.candidate
    released, first = (release_day(project, f"=={v}") for v in (version, f"{minor_of(version)}.*"))
    if not (released and first):
        return
    general = later(released, _DAYS_AFTER_A_RELEASE)
    own = {name: day for name, day in _INSTALLERS.items() if day > general}
    needed = [item.wanted for item in listing.items if item.role != "bound" or item.wanted.place]
    project.index.fetch(each.name for each in needed)
    for wanted in needed:
        since = later(project.index.first_day(wanted, python) or first, 2)
        if since > own.get(wanted.name, general):
            own[wanted.name] = since
        elif wanted.place and wanted.name.startswith(("tensorflow-", "tf-")):
            # A late patch of TensorFlow is younger than the companions of the next release.
            own[wanted.name] = max(since, later(first, _DAYS_FOR_A_COMPANION))
    yield Dates(general, own)
    last = max([general, *own.values()])
    for day in sorted({later(general, 180), later(general, 365), last, later(last, 365)}):
        yield Dates(day, {name: since for name, since in own.items() if since > day})
