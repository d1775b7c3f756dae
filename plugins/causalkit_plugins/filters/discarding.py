"""Batch and iterative discarding (Cohen et al. 1994, section 3.2): each effect's k best links."""

from typing import ClassVar

import attrs
import numpy as np

import causalkit as ck
from causalkit_plugins.filters.ranking import best_first


@attrs.frozen
class _Discarding:
    k: int
    by: ck.BoundPrecedence
    singly: bool

    @property
    def needs_rows(self) -> bool:
        return self.by.needs_rows

    def __call__(self, links: ck.Links) -> ck.Bools:
        return self._places(links) <= self.k

    def describe(self, links: ck.Links) -> list[str]:
        return [
            f"it comes {place} of {size} by {self.by.name!r}, and the best {self.k} are kept"
            for place, size in zip(self._places(links), links.size, strict=True)
        ]

    def _places(self, links: ck.Links) -> ck.Ints:
        """Each link's place among its effect's, from 1, in the last regression that held it."""
        places, alive = np.zeros(len(links), dtype=np.int64), np.arange(len(links))
        while len(alive):
            values = self.by(links)
            again = np.zeros(len(links), dtype=bool)
            for group in links.by_effect():
                order = group.start + best_first(values[group])
                places[alive[order]] = np.arange(1, len(order) + 1)
                again[order[:-1]] = self.singly and len(order) > self.k + 1
            links, alive = links.refit(again), alive[again]
        return places


@attrs.frozen
class Batch:
    """Keeps each effect's `k` best links, by the precedence `by`, from a single regression."""

    k: int = ck.bounded(3, at_least=1)
    by: ck.PrecedenceLike = "omega"
    singly: ClassVar[bool] = False

    def prepare(self, data: ck.Data) -> ck.Filter:
        return _Discarding(self.k, ck.bind("precedence", self.by, data), self.singly)


@attrs.frozen
class Iterative(Batch):
    """Drops each effect's worst link, by the precedence `by`, and refits, until `k` remain."""

    singly: ClassVar[bool] = True
