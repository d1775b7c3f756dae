"""Resamples of a table, each of which depends only on the seed and on its own number."""

import math
from collections.abc import Callable
from functools import cached_property
from typing import Self, TypeVar

import attrs
import numpy as np

from causalkit.arrays import Floats, Ints
from causalkit.data.data import Data
from causalkit.data.groups import compact
from causalkit.data.limits import FEWEST_ROWS
from causalkit.errors import DataError
from causalkit.options import check_share

# Drawing with replacement doubles the variance of a chance correlation, which a search then takes
# for an edge. A subsample does not, and at this size it keeps most of the table's power.
FRACTION = 0.75
_ATTEMPTS = 50  # a draw that fails three times in four then fails them all once in a million

_Answer = TypeVar("_Answer")


def rows_of(data: Data) -> int:
    """How many rows there are to draw from."""
    return data.row_count if data.has_rows else data.n


@attrs.frozen
class Scheme:
    """Draw `size` of a table's `rows`."""

    rows: int
    size: int
    replace: bool
    seed: int

    @classmethod
    def of(cls, data: Data, fraction: float | None, replace: bool, seed: int) -> Self:
        if fraction is None:
            fraction = 1.0 if replace else FRACTION
        check_share("fraction", fraction, one=replace)
        # A table with more rows than columns keeps that, since many searches need it.
        rows = rows_of(data)
        least = (data.p + 3 if data.n > data.p else FEWEST_ROWS) * max(rows / data.n, 1)
        size = min(round(max(fraction * rows, least)), rows - (not replace))
        return cls(rows, size, replace, seed)


@attrs.frozen(slots=False, eq=False)
class Resampler:
    """A scheme applied to a table that is in name order."""

    data: Data
    scheme: Scheme

    def __attrs_post_init__(self) -> None:
        if not self.data.has_rows and self.data.n <= self.data.p:
            raise DataError(
                f"A covariance matrix of {self.data.p} variables and only {self.data.n} rows "
                "cannot be resampled. Give the table itself."
            )

    def search_seed(self, index: int) -> int:
        return int(self._rng(index, 1).integers(2**31))

    def draw(self, index: int) -> Data:
        """A resample that any algorithm can use, if it can use the table."""

        def checked(resample: Data) -> Data:
            if self.data.has_moments:
                resample.correlation  # noqa: B018  (finds a constant or collinear column now)
            return resample

        return self.apply(index, checked)

    def apply(self, index: int, use: Callable[[Data], _Answer]) -> _Answer:
        """`use` on a resample, which is drawn again if `use` refuses its data.

        Only `use` knows what it needs: a column that is constant or collinear in these rows stops
        a regression, but not a count.
        """
        rng = self._rng(index, 0)
        if not self.data.has_rows:
            return use(self._gaussian(rng))
        for attempt in range(_ATTEMPTS):
            chosen = self._chosen(rng)
            try:
                return use(self.data.take(self._with_variety(chosen, rng) if attempt else chosen))
            except DataError as error:
                refusal = error
        raise DataError(f"No resample of {self.scheme.size:,} rows can be used. {refusal}")

    def _chosen(self, rng: np.random.Generator) -> Ints:
        """Rows, or whole clusters in the same proportion."""
        scheme, clusters = self.scheme, self.data.clusters
        if clusters is None:
            return np.sort(rng.choice(scheme.rows, scheme.size, scheme.replace))
        clusters = compact(clusters)
        count = int(clusters.max()) + 1
        size = min(
            math.ceil(count * scheme.size / scheme.rows), max(count - (not scheme.replace), 1)
        )
        times = np.bincount(rng.choice(count, size, scheme.replace), minlength=count)
        return np.repeat(np.arange(len(clusters)), times[clusters])

    def _rng(self, *key: int) -> np.random.Generator:
        return np.random.default_rng(np.random.SeedSequence(self.scheme.seed, spawn_key=key))

    def _with_variety(self, chosen: Ints, rng: np.random.Generator) -> Ints:
        """Add a row for each column that would be constant, such as a rare category's."""
        for column in self.data.values.T:
            seen = ~np.isnan(column)
            if not seen[chosen].any() and seen.any():
                chosen = np.append(chosen, rng.choice(np.flatnonzero(seen)))
            differs = seen & (column != column[chosen[seen[chosen].argmax()]])
            if not differs[chosen].any() and differs.any():
                chosen = np.append(chosen, rng.choice(np.flatnonzero(differs)))
        return chosen

    def _gaussian(self, rng: np.random.Generator) -> Data:
        """The moments of a resample of Gaussian rows whose covariance is exactly the table's.

        The scatters of the rows kept and of the rest are independent Wishart matrices. Their sum is
        mapped onto the table's own scatter, at a cost that does not grow with the rows.
        """
        data, size = self.data, self.scheme.size
        kept = _wishart_factor(data.p, size - 1, rng)
        if not self.scheme.replace:
            both = np.hstack([kept, _wishart_factor(data.p, data.n - size, rng)])
            kept = np.linalg.solve(np.linalg.cholesky(both @ both.T / (data.n - 1)), kept)
        factor = data.sd[:, None] * (self._factor @ kept)
        return Data.from_covariance(factor @ factor.T / (size - 1), n=size, names=data.names)

    @cached_property
    def _factor(self) -> Floats:
        return np.asarray(np.linalg.cholesky(self.data.correlation), dtype=float)


def _wishart_factor(size: int, degrees: int, rng: np.random.Generator) -> Floats:
    """F, where F F' is the scatter of `degrees` standard normal rows (Bartlett's decomposition)."""
    rank = min(size, degrees)
    factor = np.tril(rng.standard_normal((size, rank)))
    factor[np.diag_indices(rank)] = np.sqrt(rng.chisquare(degrees - np.arange(rank)))
    return factor
