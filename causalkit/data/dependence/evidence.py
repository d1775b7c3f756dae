"""Whether rows depend on each other. Nothing is adjusted for without such evidence."""

from statistics import NormalDist

import numpy as np

from causalkit.arrays import Bools, Floats, Ints
from causalkit.data.groups import Projection

# The chance that a test adjusts independent rows. A table meets about twenty tests, and a needless
# adjustment costs only a few rows.
LEVEL = 1e-3
_SECOND_LEVEL = 0.005  # for another column, once one has passed
_WANDERING = 0.8  # the correlation of neighbouring rows from which chance links abound


def threshold(tests: float, level: float = LEVEL) -> float:
    """The normal score that the largest of so many must pass (Bonferroni)."""
    return -NormalDist().inv_cdf(level / max(tests, 1))


def squares(columns: Floats) -> Floats:
    return np.asarray(np.einsum("ij,ij->j", columns, columns))


def f_scores(explained: Floats, spent: int, total: Floats, freedom: int) -> Floats:
    """F tests as normal scores (Paulson 1942). `total` has `freedom` degrees before the fit."""
    if not 0 < spent < freedom:
        return np.zeros(len(total))
    left = np.maximum(total - explained, 1e-12 * total + 1e-300) / (freedom - spent)
    root, a, b = np.cbrt(explained / spent / left), 2 / (9 * spent), 2 / (9 * (freedom - spent))
    scores = ((1 - b) * root - (1 - a)) / np.sqrt(a + b * root**2)
    return np.where(total > 1e-9 * freedom, scores, 0.0)  # the columns come standardised


def covariate_scores(
    left: Floats, given: Projection, covariates: Floats, inflation: float = 1.0
) -> Floats:
    """For each column of residuals from `given`, the evidence that it follows the covariates.

    Chance explains `inflation` times what it would in independent rows.
    """
    basis = given.beyond(covariates)
    explained = squares(basis.T @ left)
    total = squares(left) - explained + explained / inflation
    return f_scores(explained / inflation, basis.shape[1], total, len(left) - given.rank)


def drift_scores(now: Floats, before: Floats) -> Floats:
    """For each column, the evidence that its steps do not average zero."""
    steps = now - before
    return np.asarray(np.abs(steps.sum(axis=0)) / np.sqrt(squares(steps) + 1e-9))


def wandering(values: Floats) -> Bools:
    """The columns whose neighbouring rows are far alike, by von Neumann's ratio.

    A sorted flag or category moves in few of its steps, and does not count.
    """
    steps = values[1:] - values[:-1]
    alike: Bools = squares(steps) < 2 * (1 - _WANDERING) * squares(values - values.mean(axis=0))
    return alike & (2 * np.count_nonzero(steps, axis=0) > len(steps)) if alike.any() else alike


def group_scores(columns: Floats, codes: Ints, given: list[Ints]) -> Floats:
    """For each column, the evidence that its mean differs between groups."""
    rows = len(codes)
    return nested_scores(columns, Projection(rows, given), Projection(rows, [*given, codes]))


def nested_scores(columns: Floats, before: Projection, after: Projection) -> Floats:
    """For each column, the evidence that the larger regression explains more of it."""
    total = squares(before.residuals(columns))
    explained = np.maximum(total - squares(after.residuals(columns)), 0)
    return f_scores(explained, after.rank - before.rank, total, len(columns) - before.rank)


def in_any(scores: Floats, tries: float = 1) -> bool:
    return bool(scores.size and scores.max() > threshold(scores.size * tries))


def in_several(scores: Floats, tries: float = 1) -> bool:
    """Whether two columns show it. What only one has can link it to no other."""
    if len(scores) < 2 or not in_any(scores, tries):
        return False
    return bool(np.sort(scores)[-2] > threshold(len(scores) - 1, _SECOND_LEVEL))
