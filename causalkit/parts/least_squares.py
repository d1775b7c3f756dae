"""Many small regressions on one correlation matrix, a batch for each number of predictors."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from causalkit.arrays import LEAST_VARIANCE, Floats, Ints

_BATCH = 2**21  # entries of the blocks that are solved at once


class Regressions:
    """Least squares for some families that have equally many parents. Each row is one family.

    Args:
        correlation: The matrix to regress on.
        at: The families' places in their batch.
        child: Their children.
        parents: Their parents, in rising order if `Families` made it.
        ridge: Added to the parents' variances: one number, or one a family.

    Example:
        >>> import causalkit as ck
        >>> data = ck.Data.read(ck.example())
        >>> (fitted,) = ck.Families.of(data, [10], [[2, 3]]).regressions
        >>> fitted.coefficients.round(2).tolist()
        [[0.49, 0.25]]
    """

    def __init__(
        self, correlation: Floats, at: Ints, child: Ints, parents: Ints, ridge: Floats | float = 0.0
    ) -> None:
        self.at, self.child, self.parents, self._correlation = at, child, parents, correlation
        self._block = correlation[parents[:, :, None], parents[:, None, :]]
        diagonal = np.einsum("ijj->ij", self._block)  # a view
        diagonal += np.maximum(ridge, LEAST_VARIANCE).reshape(-1, 1)
        self._with_child = correlation[child[:, None], parents]

    @cached_property
    def coefficients(self) -> Floats:
        """Of each parent, in standard units."""
        if self.parents.shape[1] < 2:
            return self._with_child / self._block.reshape(self._with_child.shape)
        solved = np.linalg.solve(self._block, self._with_child[..., None])
        return np.asarray(solved[..., 0], dtype=float)

    @cached_property
    def residual_variance(self) -> Floats:
        explained = (self.coefficients * self._with_child).sum(axis=1)
        left: Floats = self._correlation[self.child, self.child] - explained
        return np.maximum(left, LEAST_VARIANCE)

    @cached_property
    def inverse(self) -> Floats:
        """Of the parents' correlations. Its diagonal is each coefficient's variance inflation."""
        return np.asarray(np.linalg.inv(self._block), dtype=float)

    @cached_property
    def logdet(self) -> Floats:
        """Of the parents' correlations."""
        return np.asarray(np.linalg.slogdet(self._block).logabsdet, dtype=float)

    def partial_out(self, row: int) -> tuple[Floats, Floats]:
        """Given one family's parents, each variable's covariance with its child, and variance."""
        beside = self._correlation[self.parents[row]]
        explained = np.einsum("ij,ij->j", beside, self.inverse[row] @ beside)
        shared = self._correlation[self.child[row]] - self.coefficients[row] @ beside
        return shared, np.maximum(self._correlation.diagonal() - explained, LEAST_VARIANCE)


def regress_each(
    correlation: Floats,
    children: Ints,
    parents: Sequence[Sequence[int]],
    ridge: Floats | float = 0.0,
) -> Iterator[Regressions]:
    """Each child on its parents. `ridge` is one number, or one a variable."""
    by_size, ridges = defaultdict(list), np.full(len(correlation), ridge)
    for place, each in enumerate(parents):
        by_size[len(each)].append(place)
    for size, places in sorted(by_size.items()):
        step = _BATCH // (size * size + 1) + 1
        for start in range(0, len(places), step):
            some = places[start : start + step]
            at, sets = np.array(some), np.array([parents[i] for i in some], dtype=np.int64)
            yield Regressions(correlation, at, children[at], sets, ridges[children[at]])


def sweep(covariances: Floats, out: Floats | None = None) -> tuple[Floats, Floats]:
    """Regress the first variable out of the rest, for matrices stacked along the later axes.

    Returns what it leaves them, in `out` if that is given, and its own variance.
    """
    pivot, row = np.maximum(covariances[0, 0], LEAST_VARIANCE), covariances[0, 1:]
    # A variable that the others determine, as in a wide table, explains nothing more.
    slopes = row * ((pivot > LEAST_VARIANCE) / pivot)
    explained = np.multiply(row[:, None], slopes, out=out)
    return np.subtract(covariances[1:, 1:], explained, out=explained), pivot
