"""A quick estimate, for every column at once, of what it would add to a regression."""

import numpy as np

from causalkit.arrays import Floats, Ints
from causalkit.data.views.completion.columns import Column, Features
from causalkit.data.views.completion.regression import Fit

# Of the priors that a term may take: weights of about 5, 1.3 and 0.3, from a rule to a tendency.
PRECISIONS = np.array([0.04, 0.6, 10.0])


class Screen:
    """Every form of every column in the first `rows` rows, as one sparse matrix."""

    def __init__(self, columns: list[Column], rows: int) -> None:
        from scipy.sparse import csc_array

        self.columns, self.rows = columns, rows
        self.factors = [(at, form) for at, column in enumerate(columns) for form in column.forms]
        self._places = {factor: place for place, factor in enumerate(self.factors)}
        sizes = [len(columns[at].support) if form == "levels" else 1 for at, form in self.factors]
        self._starts = np.cumsum([0, *sizes])
        cells, shape = rows * len(sizes), (int(self._starts[-1]), rows)
        layout = np.zeros(cells, np.int32), np.arange(rows + 1, dtype=np.int32) * len(sizes)
        self._scales, self._squares = (csc_array((np.zeros(cells), *layout), shape) for _ in "ab")
        for at in range(len(columns)):
            self.update(at, np.arange(rows))

    def update(self, at: int, rows: Ints) -> None:
        """Take in a column's new values."""
        rows = rows[rows < self.rows]
        for form in self.columns[at].forms:
            place = self._places[at, form]
            codes, scales, _ = self.columns[at].features(form, rows)
            cells = rows * len(self.factors) + place
            for matrix, values in ((self._scales, scales), (self._squares, scales**2)):
                matrix.indices[cells], matrix.data[cells] = self._starts[place] + codes, values

    def gains(self, fit: Fit, rows: Ints) -> Floats:
        """The best of `gains` for each of `factors`, for a regression on these rows."""
        slopes, curvatures = np.zeros((2, self.rows, fit.slopes.shape[1]))
        slopes[rows], curvatures[rows] = fit.slopes, fit.curvatures
        each = _gains(self._scales @ slopes, self._squares @ curvatures).cumsum(axis=2)
        best: Floats = np.add.reduceat(each[..., [0, -1]], self._starts[:-1], axis=1).max((0, 2))
        return best


def gains(fit: Fit, features: Features) -> Floats:
    """About how many nats a block would add to the evidence, as [precision, contrast]."""
    codes, scales, size = features
    if size == 1:
        return _gains(scales @ fit.slopes, scales**2 @ fit.curvatures)[:, 0]
    slopes = [np.bincount(codes, scales * each) for each in fit.slopes.T]
    curvatures = [np.bincount(codes, scales**2 * each) for each in fit.curvatures.T]
    total: Floats = _gains(np.array(slopes), np.array(curvatures)).sum(axis=2)
    return total


def _gains(slopes: Floats, curvatures: Floats) -> Floats:
    """Laplace's approximation for each weight alone, as if the others stayed as they are."""
    precisions = PRECISIONS[:, None, None]
    twice: Floats = slopes**2 / (curvatures + precisions) - np.log1p(curvatures / precisions)
    return twice / 2
