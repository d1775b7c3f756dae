"""Draws from rows that agree in a few columns, where there are too many levels for a logit."""

import numpy as np

from causalkit.arrays import Floats, Ints
from causalkit.data.views.completion.columns import Column
from causalkit.data.views.completion.equation import price

_CONCENTRATIONS = 10.0 ** np.arange(-2, 4)  # from a rule to next to no effect
_SHORTLIST = 8


class Groups:
    """A table of probabilities, with a Dirichlet prior centred on the column's own distribution.

    It is held as the rows themselves, so its memory does not grow with the levels.
    """

    def __init__(self, columns: list[Column], at: int, rows: Ints, all_rows: int) -> None:
        self.columns, self.at, self.rows, self.all_rows = columns, at, rows, all_rows
        self.steps: list[tuple[int, float]] = []  # each predictor, and the concentration after it
        self.evidence = 0.0  # over that of no predictors, less their prices

    @property
    def predictors(self) -> set[int]:
        return {other for other, _ in self.steps}

    def refit(self) -> None:
        """There is nothing to fit: each draw reads the rows as they are."""

    def choose(self, candidates: list[int]) -> None:
        """Split the rows by the best of these columns while one pays."""
        key = np.zeros(len(self.rows), dtype=np.int64)
        target = self.columns[self.at].codes(self.rows)
        shares = np.bincount(target) / len(target)
        while candidates:
            trials = {}
            for other in candidates:
                seen = self.columns[other].seen[self.rows]
                split = _split(key, self.columns[other].groups(self.rows))
                after = _evidence(split[seen], target[seen], shares)
                gain = after.max() - _evidence(key[seen], target[seen], shares).max()
                cost = price(len(self.columns) * len(after), self.all_rows, int(seen.sum()))
                trials[other] = round(gain - cost, 6), _CONCENTRATIONS[after.argmax()]
            best, *candidates = sorted(trials, key=lambda other: -trials[other][0])[:_SHORTLIST]
            if trials[best][0] <= 0:
                break
            self.evidence += trials[best][0]
            self.steps.append((best, trials[best][1]))
            key = _split(key, self.columns[best].groups(self.rows))

    def draw(self, holes: Ints, rng: np.random.Generator) -> Floats:
        """Take the value of a row in the finest group, or by the prior's chance a coarser one."""
        both, count = np.concatenate([self.rows, holes]), len(self.rows)
        key, donors = np.zeros(len(both), dtype=np.int64), rng.integers(count, size=len(holes))
        for other, concentration in self.steps:
            key = _split(key, self.columns[other].groups(both))
            order = np.argsort(key[:count], kind="stable")
            low, high = (np.searchsorted(key[order], key[count:], s) for s in ("left", "right"))
            place = low + (rng.random(len(holes)) * (high - low + concentration)).astype(np.int64)
            donors[place < high] = order[place[place < high]]
        return self.columns[self.at].values[self.rows[donors]]


def _split(key: Ints, groups: Ints) -> Ints:
    return np.unique(key * (groups.max() + 1) + groups, return_inverse=True)[1]


def _evidence(key: Ints, target: Ints, shares: Floats) -> Floats:
    """The log marginal likelihood of the target in each group of `key`, by concentration."""
    from scipy.special import gammaln

    cells, counts = np.unique(key * len(shares) + target, return_counts=True)
    totals, whole = np.bincount(key), _CONCENTRATIONS[:, None]
    parts = whole * shares[cells % len(shares)]
    by_cell = (gammaln(parts + counts) - gammaln(parts)).sum(axis=1)
    evidence: Floats = by_cell - (gammaln(whole + totals) - gammaln(whole)).sum(axis=1)
    return evidence
