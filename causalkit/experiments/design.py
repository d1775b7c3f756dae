"""What is known before the search: which rows go together, and how likely each change is."""

import math
from typing import Self

import attrs
import numpy as np

from causalkit.arrays import Bools, Floats, Ints
from causalkit.data.data import Data

_STATED_ODDS = 19.0  # a stated intervention fails one time in twenty
_OFF_TARGET = 0.05  # the changes that an experiment has beyond its stated targets, on average
_SECOND_CHOICE = 4.0  # nits that settle which of two sites a difference is told of
# A change that nobody stated must gain this much in each row, as a shift of 0.1 standard deviations
# does. No two batches of real rows are exactly alike, and enough rows would show it.
_LEAST_GAIN = 0.005
FEWEST_CHANCES = 20  # of an unstated change, from which to judge drift
_WIDESPREAD = 0.25  # the share of those chances; with no drift, true changes seldom take up as much


@attrs.frozen(eq=False)
class Design:
    """The environments that have rows, the smallest first. Arrays are [variable, environment]."""

    labels: tuple[str, ...]
    counts: Ints
    order: Ints  # of the table's rows, an environment at a time
    stated: Bools
    known: Bools  # the environments whose targets were stated
    prices: Floats  # the log odds against a change, in nits; infinite in the control group

    @classmethod
    def of(cls, data: Data) -> Self:
        found = data.environments
        assert found
        present, first, counts = np.unique(found.codes, return_index=True, return_counts=True)
        ranked = np.lexsort((-first, counts))
        labels, counts = tuple(found.labels[at] for at in present[ranked]), counts[ranked]
        places = np.zeros(len(found.labels), dtype=np.int64)
        places[present[ranked]] = np.arange(len(labels))
        known = np.array([label in found.targets for label in labels])
        stated = np.array([np.isin(data.names, found.targets.get(each, ())) for each in labels]).T
        unstated = np.log(data.p / np.where(known, _OFF_TARGET, 1.0)) + _LEAST_GAIN * counts
        prices = np.where(stated, -math.log(_STATED_ODDS), unstated)
        if controls := [at for at, each in enumerate(labels) if found.targets.get(each) == ()]:
            prices[:, controls[-1]] = np.inf
        elif len(labels) == 2 and not known.any():
            prices[:, -1] += _SECOND_CHOICE
        order = np.argsort(places[found.codes], kind="stable")
        return cls(labels, counts, order, stated, known, prices)

    @property
    def unstated(self) -> Bools:
        """The changes that nobody stated, and that are possible."""
        return np.asarray(np.isfinite(self.prices) & ~self.stated)

    @property
    def margins(self) -> Floats:
        """The part of each price that is asked because a change is unstated and may be slight."""
        return np.asarray(_LEAST_GAIN * self.counts * ~self.stated)

    @property
    def starts(self) -> Ints:
        """Where each environment begins in `order`, and last the number of rows."""
        return np.append(0, self.counts.cumsum())

    @property
    def codes(self) -> Ints:
        """The environment of each row in `order`."""
        return np.arange(len(self.counts)).repeat(self.counts)

    def is_drifting(self, odds: Floats) -> bool:
        """Whether many unstated changes, with these log odds, lack only a better prior."""
        chances = self.unstated
        if chances.sum() < FEWEST_CHANCES:
            return False
        evidence = odds[chances] + (self.prices - self.margins)[chances]
        # Odds of exactly 0 are those of a change that was tried and did not pay.
        return bool(((evidence > 0) & (odds[chances] != 0)).mean() > _WIDESPREAD)

    def thinned(self, most: float) -> Self:
        """With at `most` about so many rows, evenly spaced. The largest environments give way."""
        if len(self.order) <= most:
            return self
        before, after = self.starts[:-1], np.arange(len(self.counts), 0, -1)
        cap = max(((most - before) / after).max(), 1)
        rates = np.minimum(cap / self.counts, 1)[self.codes]
        places = np.arange(len(self.order)) - before[self.codes]
        kept = np.ceil((places + 1) * rates) > np.ceil(places * rates)
        fewer = attrs.evolve(self, counts=np.bincount(self.codes[kept]), order=self.order[kept])
        return attrs.evolve(fewer, prices=self.prices - self.margins + fewer.margins)
