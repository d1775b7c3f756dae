"""What the shape of one family's noise saves, for compiled searches."""

import math
from typing import NamedTuple

import numpy as np

import causalkit as ck
from causalkit.kernels import invert_factor, kernel, regress
from causalkit_plugins.scorers.noise.shapes import GRID, REACH, SPACING


class Shapes(NamedTuple):
    """One thread's view of the shapes that noise may take."""

    log_densities: ck.Floats
    log_weights: ck.Floats  # of each shape, and last of the Gaussian
    counts: ck.Floats

    @classmethod
    def of(cls, log_densities: ck.Floats, log_weights: ck.Floats) -> "Shapes":
        return cls(log_densities, log_weights, np.zeros(len(GRID)))


class ShapeTable(NamedTuple):
    """One thread's view of a `Noise`. With no weights, shapes play no part."""

    columns: ck.Floats
    shaped: ck.Bools
    correlation: ck.Floats
    shapes: Shapes
    factor: ck.Floats
    work: ck.Floats


def no_shapes() -> ShapeTable:
    matrix = np.zeros((1, 1))
    shapes = Shapes.of(matrix, np.zeros(0))
    return ShapeTable(matrix, np.zeros(1, dtype=bool), matrix, shapes, matrix, matrix)


@kernel(reorder_sums=True)
def shape_gain(table: ShapeTable, child: int, parents: ck.Ints, size: int) -> float:
    """As `Noise.gains`, for one family."""
    if not len(table.shapes.log_weights) or not table.shaped[child]:
        return 0.0
    own = table.columns[child]
    coefficients, residuals = table.work[0], table.work[2][: len(own)]
    variance, _ = regress(table.correlation, child, parents, size, table.factor, 0.0)
    invert_factor(table.factor, size, coefficients, table.work[1])
    scale = 1.0 / math.sqrt(variance)
    for i in range(len(own)):
        residuals[i] = own[i] * scale
    for j in range(size):
        column, slope = table.columns[parents[j]], coefficients[j] * scale
        for i in range(len(own)):
            residuals[i] -= slope * column[i]
    return residual_gain(table.shapes, residuals)


@kernel(reorder_sums=True)
def residual_gain(shapes: Shapes, residuals: ck.Floats) -> float:
    """What standardised residuals save over Gaussian noise, averaged over the shapes."""
    counts, points = shapes.counts, len(shapes.counts)
    for i in range(points):
        counts[i] = 0.0
    for residual in residuals:
        place = min(max((residual + REACH) * (1 / SPACING), 0.0), points - 1.000001)
        below = int(place)
        counts[below] += 1.0 - (place - below)
        counts[below + 1] += place - below
    total: float = shapes.log_weights[-1]
    for shape in range(len(shapes.log_densities)):
        density, evidence = shapes.log_densities[shape], shapes.log_weights[shape]
        for i in range(points):
            evidence += density[i] * counts[i]
        gap = abs(total - evidence)
        total = max(total, evidence) + (math.log1p(math.exp(-gap)) if gap < 30 else 0.0)
    return total
