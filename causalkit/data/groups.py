"""Taking the means of groups out of columns, in time that does not grow with the groups."""

from collections.abc import Sequence

import numpy as np

from causalkit.arrays import Bools, Floats, Ints
from causalkit.data.scatter import whitening


def compact(codes: Ints) -> Ints:
    """Codes for just the levels that occur."""
    present: Ints = np.cumsum(np.bincount(codes) > 0) - 1
    return present[codes]


def group_sums(values: Floats, codes: Ints) -> Floats:
    """[group, column]."""
    sums = np.empty((codes.max() + 1, values.shape[1]))
    for at, column in enumerate(values.T):
        sums[:, at] = np.bincount(codes, column)
    return sums


def group_means(values: Floats, codes: Ints) -> Floats:
    """[group, column], of the cells that are not missing. NaN where a group has none."""
    holes = np.isnan(values)
    with np.errstate(invalid="ignore"):
        if not holes.any():
            return np.asarray(group_sums(values, codes) / np.bincount(codes)[:, None])
        counts = group_sums((~holes).astype(float), codes)
        return group_sums(np.where(holes, 0, values), codes) / counts


def steady_within(values: Floats | Ints, groups: Floats | Ints) -> Bools:
    """Which columns never change within a group."""
    order = np.argsort(groups, kind="stable")
    starts = np.flatnonzero(np.r_[True, groups[order][1:] != groups[order][:-1]])
    columns = (column[order] for column in values.T)
    return np.array(
        [not (np.fmax.reduceat(x, starts) > np.fmin.reduceat(x, starts)).any() for x in columns],
        dtype=bool,
    )


class Projection:
    """Least squares on a constant, groupings and covariates (Frisch and Waugh 1933).

    The grouping with most levels is taken out by its means, so only the others need dummies. With
    `time`, the first grouping is, and each of its groups has a slope of its own too.
    """

    def __init__(
        self,
        rows: int,
        groups: Sequence[Ints] | Ints | None,
        covariates: Floats | None = None,
        time: Floats | None = None,
    ) -> None:
        given = [*map(compact, () if groups is None else groups), np.zeros(rows, np.int64)]
        *others, self.widest = sorted(given, key=np.max) if time is None else given[::-1]
        self.slope = None if time is None else _unit_slopes(time, self.widest)
        self.basis = np.zeros((rows, 0))
        for codes in filter(np.any, others):
            self.add((codes[:, None] == np.arange(1, codes.max() + 1)).astype(float))
        if covariates is not None:
            self.add(covariates)

    @property
    def rank(self) -> int:
        """The rows that it uses up, the constant's included."""
        slopes = 0 if self.slope is None else round(float(self.slope @ self.slope))
        return int(self.widest.max()) + 1 + slopes + self.basis.shape[1]

    def residuals(self, values: Floats) -> Floats:
        """What is left of complete columns."""
        left: Floats = values - group_means(values, self.widest)[self.widest]
        if self.slope is not None:
            slope = self.slope[:, None]
            left -= slope * group_sums(slope * left, self.widest)[self.widest]
        if self.basis.size:
            left -= self.basis @ (self.basis.T @ left)
        return left

    def beyond(self, covariates: Floats) -> Floats:
        """Orthonormal columns that span what these would add."""
        size = np.linalg.norm(covariates - covariates.mean(axis=0), axis=0)
        left = self.residuals(covariates) / np.where(size > 0, size, np.inf)
        return left @ whitening(left.T @ left)

    def add(self, covariates: Floats) -> None:
        self.basis = np.hstack([self.basis, self.beyond(covariates)])


def _unit_slopes(time: Floats, codes: Ints) -> Floats:
    """Time, with a mean of 0 and a length of 1 in each group. A group with one time has zeros."""
    centred = time - group_means(time[:, None], codes)[codes, 0]
    length = np.sqrt(np.bincount(codes, centred**2))[codes]
    return np.asarray(centred / np.where(length > 1e-9 * np.abs(time).max(), length, np.inf))


def adjusted(features: Floats, adjusted_for: Ints | None) -> Floats:
    """Features less their regression on a table's groupings, which may have any number of levels.

    Args:
        features: Complete columns, as [row, feature].
        adjusted_for: That of the `Data`. With None, the features are only centred.

    Example:
        >>> import numpy as np, causalkit as ck
        >>> ck.adjusted(np.array([[1.0], [3], [10], [14]]), np.array([[0, 0, 1, 1]])).T.tolist()
        [[-1.0, 1.0, -2.0, 2.0]]
    """
    return Projection(len(features), adjusted_for).residuals(features)
