"""Applying several filters to one batch of links."""

from collections.abc import Callable, Sequence

import numpy as np

from causalkit.arrays import Bools
from causalkit.parts.bound import BoundFilter
from causalkit.parts.links import Links


def keep(
    filters: Sequence[BoundFilter], links: Links, expired: Callable[[], bool] | None = None
) -> Bools:
    """Which links pass every filter. All see the same regressions, so their order is immaterial.

    Links that are still to be judged when time has `expired` do not pass.
    """
    alive = np.ones(len(links), dtype=bool)
    for each in sorted(filters, key=lambda each: each.one_by_one):
        if expired and expired():
            alive[:] = False
        elif expired and each.one_by_one:
            alive[np.flatnonzero(alive)] = _effect_by_effect(each, links.subset(alive), expired)
        elif each.one_by_one and not alive.all():
            alive[np.flatnonzero(alive)] = each(links.subset(alive))
        else:
            alive &= each(links)
    return alive


def _effect_by_effect(judge: BoundFilter, links: Links, expired: Callable[[], bool]) -> Bools:
    passed = np.zeros(len(links), dtype=bool)
    for places in links.by_effect():
        if expired():
            break
        passed[places] = judge(links._at(places))
    return passed


def objections(filters: Sequence[BoundFilter], links: Links, cause: int) -> list[str]:
    """A sentence for each filter that drops the link from `cause`, in one effect's batch."""
    alone = links.subset(links.cause == cause)
    link = f"{links.data.names[cause]} --> {links.data.names[alone.effect[0]]}"
    sentences = []
    for each in filters:
        batch = alone if each.one_by_one else links
        at = int(batch.cause.searchsorted(cause))
        if not each(batch)[at]:
            why = each.describe(batch)[at]
            sentences.append(f"The filter {each.name!r} drops {link}{': ' if why else ''}{why}.")
    return sentences
