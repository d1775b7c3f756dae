"""The covariance of a table with missing cells, by expectation and maximisation (EM).

This is the Gaussian maximum likelihood of Dempster, Laird and Rubin, which is right when whether a
cell is missing depends only on cells that were seen.
"""

from collections.abc import Iterator
from typing import NamedTuple, Self

import attrs
import numpy as np

from causalkit.arrays import Bools, Floats, Ints
from causalkit.data.scatter import Scatter

_MOST_STEPS = 500
_SETTLED = 0.02  # a step this small, as a share of sampling error, ends the iteration
_BATCH_CELLS = 2**20


class _Batch(NamedTuple):
    """Rows that miss equally many cells. Those that miss the same ones share a pattern."""

    rows: Ints  # a column vector
    patterns: Ints  # one row of missing columns each
    pattern_of: Ints


def _batches(holes: Bools) -> Iterator[_Batch]:
    counts = holes.sum(axis=1)
    for count in sorted(set(counts.tolist()) - {0}):
        rows = np.flatnonzero(counts == count)
        columns = np.nonzero(holes[rows])[1].reshape(-1, count)
        order = np.lexsort(columns.T)
        step = max(_BATCH_CELLS // count**2, 1)
        for start in range(0, len(rows), step):
            part = order[start : start + step]
            first = np.r_[True, np.diff(columns[part], axis=0).any(axis=1)]
            yield _Batch(rows[part, None], columns[part[first]], np.cumsum(first) - 1)


def _expect(centred: Floats, batches: list[_Batch], precision: Floats) -> Floats:
    """Turn the zeros in the holes into expected values. Return the sum of their covariances.

    Working from the precision, a row inverts a matrix only as large as its number of holes.
    """
    p = len(precision)
    pull, uncertainty = centred @ precision, np.zeros(p * p)
    for rows, patterns, pattern_of in batches:
        cells = patterns[:, :, None] * p + patterns[:, None, :]
        covariance = np.linalg.inv(precision.take(cells))
        at = rows, patterns[pattern_of]
        centred[at] = -np.einsum("kij,kj->ki", covariance[pattern_of], pull[at])
        covariance *= np.bincount(pattern_of)[:, None, None]
        np.add.at(uncertainty, cells.ravel(), covariance.ravel())
    return uncertainty.reshape(p, p)


def _ridge(n: float, p: int, share: float) -> float:
    """What steadies the regressions that predict missing cells.

    Without it the likelihood has no maximum once the columns are nearly as many as the rows. It
    vanishes quickly as rows are added, and never enters the covariance itself.
    """
    crowding = p / (n * (1 - share) ** 2)
    return min(max(0.1 * crowding**3, 1e-9), 0.5)


@attrs.frozen(eq=False)
class Gaussian:
    """A model of columns with holes, in units where the seen cells have variance 1."""

    mean: Floats
    covariance: Floats
    precision: Floats
    efficiency: Floats  # the share of each variable's information that survives others' holes
    converged: bool

    @classmethod
    def fit(cls, table: Floats, more: Scatter | None = None, weight: float = 1.0) -> Self:
        """Fit standardised columns that have NaN in their holes.

        Args:
            table: The rows.
            more: Further complete rows, known only by their moments.
            weight: How many rows each incomplete one stands for.
        """
        p = table.shape[1]
        holes = np.isnan(table)
        broken = holes.any(axis=1)
        whole, partial, gaps = table[~broken], table[broken], holes[broken]
        whole_sum, whole_products = whole.sum(axis=0), whole.T @ whole
        n = len(whole) + weight * len(partial)
        if more:
            n, whole_sum = n + more.n, whole_sum + more.n * more.mean
            whole_products += more.products + more.n * more.mean * more.mean[:, None]
        batches = list(_batches(gaps))
        ridge = _ridge(n, p, weight * int(gaps.sum()) / (n * p)) * np.eye(p)
        mean, covariance, precision = np.zeros(p), np.eye(p), np.eye(p)
        converged = False
        for _ in range(_MOST_STEPS):
            rows = np.where(gaps, 0, partial - mean)
            products = _expect(rows, batches, precision)
            rows += mean
            products = whole_products + weight * (products + rows.T @ rows)
            mean = (whole_sum + weight * rows.sum(axis=0)) / n
            before, sharpness = covariance, precision.diagonal()
            covariance = (products + products.T) / (2 * n) - mean * mean[:, None]
            precision = np.asarray(np.linalg.inv(covariance + ridge), dtype=float)
            # Both marginal and residual variances must settle, to well within sampling error.
            moved = np.abs(covariance - before).max()
            moved = max(moved, np.abs(sharpness / precision.diagonal() - 1).max())
            if converged := bool(moved < _SETTLED / n**0.5):
                break
        rows = np.where(holes, 0, table - mean)
        _expect(rows, list(_batches(holes)), precision)
        scores = np.square(rows @ precision).sum(axis=0) / np.maximum((~holes).sum(axis=0), 1)
        full = ((precision @ covariance) * precision).sum(axis=1)
        return cls(mean, covariance, precision, np.minimum(scores / full, 1), converged)

    def completed(self, table: Floats, noise: Floats) -> Floats:
        """The table with each hole drawn given the rest of its row, from standard normal noise.

        Expected values alone would overstate correlations. A free draw, corrected by what its
        error in the seen cells predicts, has the right conditional distribution.
        """
        holes = np.isnan(table)
        values, vectors = np.linalg.eigh(self.precision)
        # The symmetric root, unlike a Cholesky factor, does not depend on the columns' order.
        draws = self.mean + noise @ ((vectors / np.sqrt(values)) @ vectors.T)
        errors = np.where(holes, 0, table - draws)
        _expect(errors, list(_batches(holes)), self.precision)
        return np.where(holes, draws + errors, table)
