"""A scorer that fits its own regressions to the rows."""

import math
from typing import ClassVar

import attrs
import numpy as np

import causalkit as ck

_TOLERANCE, _MOST_ROUNDS = 1e-8, 200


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

    def __call__(self, families: ck.Families) -> list[float]:
        rows, costs, weights = families.data.rows, [], None
        price = self.penalty * math.log(families.n) / 2
        # In a batch of toggles the base comes last, and its weights are a warm start for the rest.
        for child, parents in zip(families.child[::-1], families.parents[::-1], strict=True):
            misfit, found = self.fit(rows[:, child], rows[:, parents], weights)
            weights = found if weights is None and families.toggles else weights
            costs.append(misfit + price * len(parents))
        return costs[::-1]

    def fit(
        self, child: ck.Floats, parents: ck.Floats, weights: ck.Floats | None = None
    ) -> tuple[float, ck.Floats]:
        """Minus the greatest log likelihood, less a constant, and the weights of the rows there."""
        design = np.vstack([np.ones(len(child)), parents.T])
        weights, cost = np.ones(len(child)) if weights is None else weights, math.inf
        for _ in range(_MOST_ROUNDS):  # of reweighted least squares
            weighted = design * weights
            squares = (child - np.linalg.solve(weighted @ design.T, weighted @ child) @ design) ** 2
            # Where most rows fit exactly, as in a column of mostly zeros, the scale would vanish.
            variance = max(weights @ squares / weights.sum(), 1e-6)
            spread = 1 + squares / (self.degrees * variance)
            before, weights = cost, 1 / spread
            cost = (len(child) * math.log(variance) + (self.degrees + 1) * np.log(spread).sum()) / 2
            if before - cost < _TOLERANCE:
                break
        return cost, weights
