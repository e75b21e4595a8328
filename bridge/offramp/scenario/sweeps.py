"""Finds the keys of an experiment that have no effect at any point of its sweep."""

from collections.abc import Mapping, Sequence
from itertools import product
from typing import TYPE_CHECKING, Any

from offramp.scenario.needless_keys import read_values, values_of

if TYPE_CHECKING:
    from offramp.scenario.keys import Resolved


def _why_flat(key: str, point: Resolved) -> str:
    inside = (one for one in values_of(point.scenario) if f"{one.key}.".startswith(f"{key}."))
    reasons = (one.unread for one in inside if one.unread)
    return next(reasons, "all its swept values give the same scenario")


def needless_in_sweep(
    sweep: Mapping[str, Sequence[Any]], points: Sequence[Resolved]
) -> dict[str, str]:
    """Each such key with the reason, given the points in the order of `itertools.product`."""
    read = [read_values(point.scenario) for point in points]
    read_somewhere = set().union(*read)
    found = {
        key: reason
        for point in points
        for key, reason in point.needless.items()
        if key not in read_somewhere
    }
    places = product(*(range(len(values)) for values in sweep.values()))
    read_at = dict(zip(places, read, strict=True))
    for axis, (key, values) in enumerate(sweep.items()):
        flat = all(
            own == read_at[*place[:axis], 0, *place[axis + 1 :]] for place, own in read_at.items()
        )
        if flat and len(values) > 1:
            found.setdefault(key, _why_flat(key, points[0]))
    return found
