"""The rows on which the shape of noise is measured."""

from collections.abc import Collection, Sequence

import attrs
import numpy as np
from numpy.typing import ArrayLike

import causalkit as ck
from causalkit_plugins.scorers.thinning import thinned

_MOST_ROWS = 3000  # more would cost time, and say nothing that these do not
_FEWEST_VALUES = 20
_COMMONEST_SHARE = 0.2
_OUTLYING = 2.5  # times as far as the 97.5th percentile, which a Gaussian is once in a million


@attrs.frozen(eq=False)
class Columns:
    """Standardised columns, one a row of `values`, with no cell that was filled in.

    A column with few values, or with one that keeps recurring, has a shape that comes from how it
    was recorded. It is not `shaped`: it is zero here, and the others are adjusted for it, so that
    its edges neither gain nor lose by pointing either way.
    """

    values: ck.Floats
    shaped: ck.Bools
    correlation: ck.Floats
    moments: ck.Data

    @classmethod
    def of(cls, data: ck.Data) -> "Columns":
        values = np.ascontiguousarray(data.rows[_whole_rows(data.filled, data.row_count)].T)
        rows, shaped = values.shape[1], np.zeros(data.p, dtype=bool)
        if rows >= _FEWEST_VALUES:
            shaped = continuous(values)
            values -= values.mean(axis=1, keepdims=True)
        if len(coarse := values[~shaped]) and shaped.any():
            values -= np.linalg.lstsq(coarse.T, values.T)[0].T @ coarse
        scale = np.sqrt(np.square(values).sum(axis=1) / max(rows, 1))
        shaped &= (scale > 1e-6) & (2 * len(coarse) < rows)
        values *= (shaped / np.maximum(scale, 1e-6))[:, None]
        correlation = values @ values.T / max(rows, 1)
        np.fill_diagonal(correlation, 1.0)
        moments = ck.Data.from_correlation(correlation, n=rows, names=data.names)
        return cls(values, shaped, correlation.copy(), moments)

    @property
    def rows(self) -> int:
        return self.moments.n

    def residuals(self, children: ArrayLike, parents: Sequence[Collection[int]]) -> ck.Floats:
        """One row of standardised residuals a family."""
        residuals = ck.Families.of(self.moments, children, parents).residuals_in(self.values)
        spread = np.sqrt(np.einsum("ij,ij->i", residuals, residuals) / max(self.rows, 1))
        return np.asarray(residuals / np.maximum(spread, 1e-12)[:, None])


def _whole_rows(holes: ck.Bools | None, count: int) -> ck.Ints:
    whole = np.arange(count) if holes is None else np.flatnonzero(~holes.any(axis=1))
    return whole[thinned(len(whole), _MOST_ROWS)]


def continuous(values: ck.Floats) -> ck.Bools:
    """Which rows of `values` have enough distinct values, and no spike, to show a shape."""
    ordered, run = np.sort(values, axis=1), max(int(_COMMONEST_SHARE * values.shape[1]), 2)
    distinct = 1 + (np.diff(ordered, axis=1) > 0).sum(axis=1)
    recurs = (ordered[:, run:] == ordered[:, :-run]).any(axis=1)
    return np.asarray((distinct >= _FEWEST_VALUES) & ~recurs)


def outlying_cells(values: ck.Floats) -> ck.Bools:
    """The cells of each row of `values` that lie far beyond the tail on their side."""
    low, middle, high = np.quantile(values, [0.025, 0.5, 0.975], axis=1, keepdims=True)
    below, above = (middle + _OUTLYING * (each - middle) for each in (low, high))
    return np.asarray((values < below) | (values > above))
