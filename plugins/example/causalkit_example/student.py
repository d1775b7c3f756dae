"""A scorer that fits its own regressions to the rows."""

import math
from typing import ClassVar

import attrs
import numpy as np

import causalkit as ck

_TOLERANCE, _MOST_ROUNDS = 1e-6, 200  # searches take costs within 1e-6 nits as tied


def _columns(data: ck.Data) -> ck.Floats:
    return np.ascontiguousarray(data.rows.T)


@attrs.frozen
class StudentT:
    """BIC with Student-t errors, which reveal the directions in heavy-tailed data.

    It reports a DAG. With Gaussian errors, the arrows beyond those of its class are chance.
    """

    degrees: float = ck.bounded(4.0, above=0)
    penalty: float = ck.bounded(2.0, at_least=0)

    needs_rows: ClassVar[bool] = True
    directed: ClassVar[bool] = True
    slack: ClassVar[float] = 2.0  # nits by which a parent may fail the screen, and still be fitted

    @property
    def screen(self) -> ck.Part:
        """Gaussian errors are cheap to price, and pick out the few parents worth a fit."""
        return ck.part("bic", penalty=self.penalty)

    def __call__(self, families: ck.Families) -> ck.Floats:
        columns, weights = families.data.view(_columns), np.ones((1, len(families.data.rows)))
        costs = self.penalty * math.log(families.n) / 2 * families.size.astype(np.float64)
        # Families of one size are fitted together. In a batch of toggles only the last, the base,
        # has its size, and its weights are a warm start for the rest.
        for size in dict.fromkeys(families.size[::-1].tolist()):
            at = np.flatnonzero(families.size == size)
            parents = np.stack(families.parents[at].tolist())
            misfits, found = self.fit(columns[families.child[at]], columns[parents], weights)
            costs[at] += misfits
            if families.toggles and size == families.size[-1]:
                weights = found
        return costs

    def fit(
        self, child: ck.Floats, parents: ck.Floats, weights: ck.Floats
    ) -> tuple[ck.Floats, ck.Floats]:
        """Minus each family's greatest log likelihood, less a constant, and its rows' weights.

        `parents` is indexed [family, parent, row], and the other two [family, row].
        """
        design = np.concatenate([np.ones_like(child[:, None]), parents], axis=1)
        rows, cost = child.shape[1], np.full(len(child), np.inf)
        for _ in range(_MOST_ROUNDS):  # of reweighted least squares
            weighted = design * weights[:, None]
            slopes = np.linalg.solve(weighted @ design.mT, weighted @ child[..., None])
            squares = (child - (slopes.mT @ design)[:, 0]) ** 2
            # Where most rows fit exactly, as in a column of mostly zeros, the scale would vanish.
            variance = np.maximum(np.vecdot(weights, squares) / weights.sum(axis=1), 1e-6)
            spread = 1 + squares * (1 / (self.degrees * variance))[:, None]
            before, weights = cost, 1 / spread
            cost = (rows * np.log(variance) + (self.degrees + 1) * np.log(spread).sum(axis=1)) / 2
            if (before - cost).max() < _TOLERANCE:
                break
        return cost, weights
