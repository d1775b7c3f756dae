"""A catalogue of shapes for noise, as log densities on a grid. Each has mean 0 and variance 1."""

import math
from collections.abc import Iterator
from functools import cache, lru_cache

import numpy as np

import causalkit as ck
from causalkit_plugins.scorers.constants import GAUSSIAN_ENTROPY

REACH, SPACING = 8.0, 0.05  # of the grid, in standard deviations
GRID = np.linspace(-REACH, REACH, round(2 * REACH / SPACING) + 1)


def _distributions() -> Iterator[tuple[ck.Floats, ck.Floats]]:
    """Points and their weights: light and heavy tails, skew either way, and two modes."""
    unit = (np.arange(1500) + 0.5) / 1500
    even = 2 * unit - 1
    for power in (0.7, 1.0, 1.4, 3.0, 6.0, 40.0):  # exponential powers, from Laplace to uniform
        yield even, np.exp(-14 * np.abs(even) ** power)
    for degrees in (3, 6):  # Student's t
        yield even, (1 + (20 * even) ** 2 / degrees) ** (-(degrees + 1) / 2)
    yield np.array([-1.0, 1.0]), np.ones(2)
    for sign in (1, -1):
        for shape in (0.5, 1.0, 2.0, 4.0, 12.0):  # gammas, the exponential among them
            yield sign * unit, unit ** (shape - 1) * np.exp(-(12 + 2 * shape) * unit)
        yield sign * unit, np.exp(-(np.log(30 * unit) ** 2) / 1.5) / unit  # a log-normal
        yield sign * unit, 1 - unit
        yield sign * np.array([0.0, 1.0]), np.array([3.0, 1.0])


@lru_cache(maxsize=8)
def log_densities(rows: int, coefficients: int = 1) -> ck.Floats:
    """One row a shape, measured against the Gaussian's mean.

    Residuals are noise plus errors of estimation, so sharp edges are blurred by about that much,
    and a little weight is spread far out so that no single row decides.
    """
    outlying = np.exp(-np.abs(GRID) / 2) / 4
    shapes = []
    for blur in (min(max(1.5 * math.sqrt(coefficients / rows), SPACING), 0.25), 0.4):
        reach = math.ceil(5 * blur / SPACING)
        bell = np.exp(-((np.arange(-reach, reach + 1) * SPACING / blur) ** 2) / 2)
        for points, weights in _distributions():
            weights = weights / weights.sum()
            points = points - points @ weights
            points *= math.sqrt((1 - blur**2) / (points**2 @ weights))
            density = np.convolve(histogram(points[None], weights)[0], bell / bell.sum(), "same")
            shapes.append(density / SPACING * (1 - 0.5 / rows) + outlying * 0.5 / rows)
    return np.log(shapes) + GAUSSIAN_ENTROPY


@cache
def even_odds() -> ck.Floats:
    """Log weights: half shared among the shapes, and then half on the Gaussian."""
    count = 2 * sum(1 for _ in _distributions())
    return np.asarray(np.log(np.append(np.full(count, 0.5 / count), 0.5)))


def histogram(values: ck.Floats, weights: ck.Floats | float = 1.0) -> ck.Floats:
    """Each row's values shared between the two nearest points of the grid."""
    place = np.clip((values + REACH) / SPACING, 0, len(GRID) - 1.000001)
    below = place.astype(np.int64)
    place -= below
    below += len(GRID) * np.arange(len(values))[:, None]
    size = len(values) * len(GRID)
    counts = np.bincount(below.ravel(), ((1 - place) * weights).ravel(), size)
    counts[1:] += np.bincount(below.ravel(), (place * weights).ravel(), size)[:-1]
    return np.asarray(counts, dtype=float).reshape(len(values), len(GRID))
