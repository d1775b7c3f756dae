"""Normal scores: what is left of a column when only the order of its values counts."""

from functools import lru_cache
from statistics import NormalDist

import numpy as np
from numpy.typing import ArrayLike

from causalkit.arrays import Floats
from causalkit.errors import DataError


def normal_scores(rows: ArrayLike) -> Floats:
    """Each value as the normal quantile of rank / (n + 1), among the n values of its column.

    Tied values share their mean rank. NaN stays NaN, and does not count.

    Args:
        rows: A table of numbers, one row a case.

    Example:
        >>> ck.normal_scores([[1], [10], [1000]]).round(2).ravel().tolist()
        [-0.67, 0.0, 0.67]
    """
    table = np.asarray(rows, dtype=float)
    if table.ndim != 2:
        raise DataError(f"Normal scores need rows and columns, not the shape {table.shape}.")
    scores = np.array(table.T, order="C")
    for column in scores:
        seen = np.flatnonzero(~np.isnan(column))
        order = seen[np.argsort(column[seen])]
        ordered = column[order]
        bounds = np.flatnonzero(np.r_[True, ordered[1:] != ordered[:-1], True])  # of the ties
        if len(order):
            shared = _quantiles(len(order))[bounds[:-1] + bounds[1:] - 1]
            column[order] = np.repeat(shared, np.diff(bounds))
    return scores.T


def normal_quantiles(shares: Floats) -> Floats:
    return np.fromiter(map(NormalDist().inv_cdf, shares.tolist()), float, len(shares))


@lru_cache(maxsize=2)
def _quantiles(n: int) -> Floats:
    """Of the ranks 1, 1.5, 2 and so on up to n. The upper half mirrors the lower."""
    lower = normal_quantiles(np.arange(2, n + 2) / (2 * n + 2))
    return np.concatenate([lower, -lower[-2::-1]])
