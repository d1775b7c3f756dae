"""Means and cross-products that can be merged without losing precision."""

from collections.abc import Callable
from functools import reduce
from typing import Self

import attrs
import numpy as np

from causalkit.arrays import Floats, Ints
from causalkit.threads import blas_for

_CACHED_CELLS = 2**16  # a slice this large stays in the processor's cache while it is centred


@attrs.frozen(eq=False)
class Scatter:
    """The count, means and centred cross-products of some rows.

    A column with a missing cell gets NaN, and leaves the other columns' moments intact.
    """

    n: int
    mean: Floats
    products: Floats

    @classmethod
    def of(cls, rows: Floats, visit: Callable[[Floats], None] | None = None) -> Self:
        """The moments of some rows, by slices. `visit` sees each while it is in the cache."""
        if not len(rows):
            return cls(0, np.zeros(rows.shape[1]), np.zeros((rows.shape[1],) * 2))
        with np.errstate(all="ignore"), blas_for(rows.size * rows.shape[1]):
            return reduce(cls.merged, (cls._of_slice(rows[part], visit) for part in slices(rows)))

    @classmethod
    def _of_slice(cls, rows: Floats, visit: Callable[[Floats], None] | None) -> Self:
        if visit:
            visit(rows)
        # Subtracting a row first removes any offset exactly, and leaves a constant column at 0.
        centred = np.subtract(rows, rows[0], dtype=float)
        shift = np.ones(len(rows)) @ centred / len(rows)
        if len(rows) < 4 * len(shift):
            centred -= shift
            return cls(len(rows), rows[0] + shift, centred.T @ centred)
        # This spares a tall slice a pass. The first row is among the others, so at worst the
        # rounding error grows by their number, and as a rule by a factor of 2.
        products = centred.T @ centred
        products -= len(rows) * (shift * shift[:, None])
        return cls(len(rows), rows[0] + shift, products)

    def merged(self, other: Self) -> Self:
        """The moments of both sets of rows, by the update of Chan, Golub and LeVeque."""
        n, gap = self.n + other.n, other.mean - self.mean
        if not n:
            return self
        between = gap * (self.n * other.n / n) ** 0.5
        products = between * between[:, None]
        products += self.products
        products += other.products
        return type(self)(n, self.mean + gap * (other.n / n), products)

    def select(self, at: Ints | list[int]) -> Self:
        """These columns. The position -1 stands for a column of zeros."""
        index = np.asarray(at)
        mean, products = self.mean[index], self.products[np.ix_(index, index)]
        mean[index < 0] = products[index < 0] = products[:, index < 0] = 0
        return type(self)(self.n, mean, products)

    def adjusted(self, p: int) -> Self:
        """The first `p` columns less their regression on the rest, each of which costs a row."""
        basis = whitening(self.products[p:, p:])
        explained = self.products[:p, p:] @ basis
        left = self.products[:p, :p] - explained @ explained.T
        return type(self)(self.n - basis.shape[1], self.mean[:p], left)


def slices(rows: Floats) -> list[slice]:
    """Cut a table into slices that are small, yet tall enough to be worth their cross-products."""
    n, p = rows.shape
    step = max(_CACHED_CELLS // p, 8 * p)
    return [slice(start, start + step) for start in range(0, n, step)]


def whitening(products: Floats) -> Floats:
    """Weights that turn dummy columns, however redundant, into orthonormal ones."""
    values, vectors = np.linalg.eigh(products)
    kept = values > 1e-10 * max(values.max(initial=0), 1)
    weights: Floats = vectors[:, kept] / np.sqrt(values[kept])
    return weights


def standardise(covariance: Floats) -> Floats:
    """Turn covariances into correlations, in place, and return the scales that were removed."""
    scale: Floats = np.sqrt(covariance.diagonal())
    inverse = 1 / scale
    step = max(_CACHED_CELLS // len(scale), 1)
    for start in range(0, len(scale), step):
        # One product for both scales keeps the matrix exactly symmetric.
        covariance[start : start + step] *= inverse * inverse[start : start + step, None]
    np.fill_diagonal(covariance, 1)
    return scale
