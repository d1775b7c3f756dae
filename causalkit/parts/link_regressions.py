"""Many regressions on overlapping sets of predictors, from a few inverse matrices."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from causalkit.arrays import Bools, Floats, Ints
from causalkit.data.data import Data
from causalkit.errors import DataError

_INVERSION = 3  # what inverting a matrix costs, where solving one system with it costs 1


class _Base:
    """Some variables, with the inverse K of their correlations.

    A regression on all of them but a few needs only the block of K for those few.
    """

    def __init__(self, data: Data, holds: Bools) -> None:
        self.data, self.holds, self.members = data, holds, np.flatnonzero(holds)

    @cached_property
    def inverse(self) -> Floats:
        if len(self.members) == self.data.p:
            return self.data.precision
        inverse = np.linalg.inv(self.data.correlation[self.members[:, None], self.members])
        return inverse.astype(float, copy=False)

    def regress(self, effect: int, dropped: Ints) -> tuple[Floats, float]:
        """Each member's coefficient, and the residual variance, without those `dropped`."""
        if self.holds[effect]:
            beta, residual = (self.members == effect).astype(float), 0.0
        else:
            r = self.data.correlation[effect, self.members]
            beta = self.inverse @ r
            residual = 1 - beta @ r
        rows = self.inverse[dropped]
        weights = np.linalg.solve(rows[:, dropped], beta[dropped])
        return beta - weights @ rows, float(residual + weights @ beta[dropped])

    def inflation(self, dropped: Ints) -> Floats:
        """The diagonal of the inverse that remains without those `dropped`."""
        rows = self.inverse[dropped]
        lost: Floats = (rows * np.linalg.solve(rows[:, dropped], rows)).sum(axis=0)
        return self.inverse.diagonal() - lost


class LinkRegressions:
    """Each of `effects` on its row of `candidates`.

    Matrices have the shape of `candidates`, and mean nothing where that is false.
    """

    def __init__(self, data: Data, effects: Ints, candidates: Bools) -> None:
        self.data, self.effects, self.candidates = data, effects, candidates

    @cached_property
    def size(self) -> Ints:
        size: Ints = self.candidates.sum(axis=1)
        return size

    @cached_property
    def r(self) -> Floats:
        if np.array_equal(self.effects, np.arange(self.data.p)):
            return self.data.correlation
        return self.data.correlation[self.effects]

    @cached_property
    def solved(self) -> tuple[Floats, Floats]:
        """The standardised coefficients, and each effect's residual variance."""
        if self._on_all_others():
            beta = self.data.precision[self.effects]
            residual = 1 / self.data.precision.diagonal()[self.effects]
            beta *= -residual[:, None]
            return beta, residual
        beta, residual = np.zeros(self.candidates.shape), np.ones(len(self.effects))
        for row, base, dropped in self._plan():
            beta[row, base.members], residual[row] = base.regress(self.effects[row], dropped)
        return beta, residual.clip(0, 1)

    @cached_property
    def inflation(self) -> Floats:
        """Variance inflation: 1 / (1 - R²) of each candidate on the effect's other candidates."""
        if self._on_all_others():
            beta, residual = self.solved
            return self.data.precision.diagonal() - beta**2 / residual[:, None]
        inflation = np.ones(self.candidates.shape)
        for row, base, dropped in self._plan():
            inflation[row, base.members] = base.inflation(dropped)
        return inflation

    def _on_all_others(self) -> bool:
        return self.data.n > self.data.p and bool((self.size == self.data.p - 1).all())

    def _plan(self) -> Iterator[tuple[int, _Base, Ints]]:
        """For each row a base that holds its candidates, and the places in it of all the others.

        Rows go from most candidates to fewest. The shared base shrinks to what the remaining rows
        need once the work since it last did so would have paid for the new inverse. Tiers thus
        cost about one inversion each, and a few forbidden arrows next to nothing.
        """
        self._check_rows()
        rows = np.argsort(-self.size, kind="stable")[: np.count_nonzero(self.size)]
        needed = np.logical_or.accumulate(self.candidates[rows[::-1]])[::-1]
        shared, spent = _Base(self.data, np.ones(self.data.p, dtype=bool)), 0
        for row, ahead in zip(rows.tolist(), needed, strict=True):
            least = int(np.count_nonzero(ahead))
            if least < len(shared.members) and spent > _INVERSION * least**3:
                shared, spent = _Base(self.data, ahead), 0
            size, held = int(self.size[row]), len(shared.members)
            alone, sharing = _INVERSION * size**3, (held - size) ** 3
            if alone < sharing or held >= self.data.n:
                base, spent = _Base(self.data, self.candidates[row]), spent + alone
            else:
                base, spent = shared, spent + sharing
            yield row, base, np.flatnonzero(~self.candidates[row, base.members])

    def _check_rows(self) -> None:
        most = int(self.size.max(initial=0))
        if most > self.data.n - 2:
            name = self.data.names[self.effects[self.size.argmax()]]
            raise DataError(
                f"Too few rows for so many columns: regressing {name!r} on its {most:,} candidate "
                f"causes takes at least {most + 2:,} rows, and there are {self.data.n:,}. Use the "
                "default algorithm, with no filters: it runs on wide tables."
            )
