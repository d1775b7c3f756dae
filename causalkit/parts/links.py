"""The batch that filters and precedences see."""

from functools import cached_property
from itertools import pairwise
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from causalkit.arrays import Bools, Floats, Ints, read_only
from causalkit.data.data import Data
from causalkit.parts.link_regressions import LinkRegressions

_Number = TypeVar("_Number", np.int64, np.float64)

_BLOCK = 2**14  # partial correlations at a time, so that the work stays in the cache


class Links:
    """Candidate links, grouped by effect. Each effect is regressed on all its candidates at once.

    Attributes are read-only arrays with one entry a link, worked out on first use. Variables are
    standardised, and numbered by their position in `data.names`.

    Args:
        data: The table.
        effects: The variables to explain.
        candidates: `candidates[i, j]` says whether variable j may cause `effects[i]`.

    Example:
        >>> data = ck.Data.read(ck.example()).select(["age", "bmi", "progression"])
        >>> ck.Links(data, np.array([2]), np.array([[True, True, False]])).beta.round(2).tolist()
        [0.08, 0.57]
    """

    def __init__(self, data: Data, effects: Ints, candidates: Bools) -> None:
        self._hold(LinkRegressions(data, effects, candidates), np.flatnonzero(candidates))

    def _hold(self, regressions: LinkRegressions, cells: Ints) -> None:
        self.data, self.n = regressions.data, regressions.data.n
        self._regressions, self._cells = regressions, cells  # places in the flattened candidates

    def __len__(self) -> int:
        return len(self._cells)

    @cached_property
    def cause(self) -> Ints:
        return read_only(self._cells - self._each(self._row_starts[:-1]))

    @cached_property
    def effect(self) -> Ints:
        return read_only(self._each(self._regressions.effects))

    @cached_property
    def size(self) -> Ints:
        """The number of candidates in the effect's regression."""
        return read_only(self._each(self._regressions.size))

    @cached_property
    def r(self) -> Floats:
        """The correlation of cause and effect."""
        return read_only(self._regressions.r.take(self._cells))

    @cached_property
    def beta(self) -> Floats:
        """The cause's standardised coefficient."""
        return read_only(self._regressions.solved[0].take(self._cells))

    @cached_property
    def r2(self) -> Floats:
        """The share of the effect's variance that all its candidates explain together."""
        return read_only(self._each(1 - self._regressions.solved[1]))

    @cached_property
    def unique(self) -> Floats:
        """How far `r2` would fall without this cause."""
        return read_only(self.beta**2 / self._regressions.inflation.take(self._cells))

    @cached_property
    def standard_error(self) -> Floats:
        """That of `beta`. Their ratio is Student's t, on `n - size - 1` degrees of freedom."""
        fits = self._regressions
        variance = self._each(fits.solved[1] / (self.n - fits.size - 1))
        return read_only(np.sqrt(variance * fits.inflation.take(self._cells)))

    @cached_property
    def partial(self) -> Floats:
        """The partial correlation nearest zero, given any one other variable of the table.

        With only two variables it is `r`. Each link costs a pass over all the variables, so a
        filter that reads this should declare itself `one_by_one`.
        """
        p = self.data.p
        if p < 3:
            return self.r
        ends = np.minimum(self.cause, self.effect) * p + np.maximum(self.cause, self.effect)
        pairs, where = np.unique(ends, return_inverse=True)
        nearest, step = np.empty(len(pairs)), max(_BLOCK // p, 1)
        for at in range(0, len(pairs), step):
            a, b = np.divmod(pairs[at : at + step], p)
            nearest[at : at + step] = _nearest_zero(self.data.correlation, a, b)
        return read_only(nearest[where])

    def by_effect(self) -> list[slice]:
        """The places in this batch of each effect's links."""
        return [slice(*ends) for ends in pairwise(self._bounds.tolist()) if ends[0] < ends[1]]

    def subset(self, keep: ArrayLike) -> "Links":
        """The links where `keep` is true, with their values unchanged."""
        return self._at(np.asarray(keep, dtype=bool))

    def _at(self, places: Bools | slice) -> "Links":
        chosen = object.__new__(Links)
        chosen._hold(self._regressions, self._cells[places])
        return chosen

    def refit(self, keep: ArrayLike) -> "Links":
        """The links where `keep` is true, with each effect regressed again on just those."""
        candidates = np.zeros(self._regressions.candidates.shape, dtype=bool)
        candidates.put(self.subset(keep)._cells, True)
        return Links(self.data, self._regressions.effects, candidates)

    @property
    def _row_starts(self) -> Ints:
        return np.arange(len(self._regressions.effects) + 1) * self.data.p

    @cached_property
    def _bounds(self) -> Ints:
        return self._cells.searchsorted(self._row_starts)

    def _each(self, values: NDArray[_Number]) -> NDArray[_Number]:
        """One value an effect, repeated for each of its links."""
        return values.repeat(self._bounds[1:] - self._bounds[:-1])


def _nearest_zero(correlation: Floats, a: Ints, b: Ints) -> Floats:
    """For each pair, the first-order partial correlation of least size."""
    at, with_a, with_b = np.arange(len(a)), correlation[a], correlation[b]
    with_a[at, a] = with_b[at, b] = 0  # the pair's own columns are set aside below
    covariances = correlation[a, b][:, None] - with_a * with_b
    variances = np.maximum((1 - with_a**2) * (1 - with_b**2), 1e-30)
    squares = covariances**2 / variances
    squares[at, a] = squares[at, b] = np.inf
    given = squares.argmin(axis=1)
    nearest: Floats = covariances[at, given] / np.sqrt(variances[at, given])
    return nearest
