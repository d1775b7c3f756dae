"""What the shape of one family's noise saves, for compiled searches."""

import math
from typing import NamedTuple

import numpy as np

import causalkit as ck
from causalkit.kernels import invert_factor, kernel, regress
from causalkit_plugins.scorers.linear.noise.shapes import REACH, SPACING


class ShapeTable(NamedTuple):
    """One thread's view of a `Noise`. With no weights, shapes play no part."""

    columns: ck.Floats
    shaped: ck.Bools
    correlation: ck.Floats
    log_densities: ck.Floats
    log_weights: ck.Floats  # of each shape, and last of the Gaussian
    factor: ck.Floats
    work: ck.Floats


def no_shapes() -> ShapeTable:
    matrix = np.zeros((1, 1))
    return ShapeTable(matrix, np.zeros(1, dtype=bool), matrix, matrix, np.zeros(0), matrix, matrix)


@kernel(reorder_sums=True)
def shape_gain(table: ShapeTable, child: int, parents: ck.Ints, size: int) -> float:
    """As `Noise.gains`, for one family."""
    if not len(table.log_weights) or not table.shaped[child]:
        return 0.0
    own = table.columns[child]
    coefficients, places, counts = table.work[0], table.work[2], table.work[3]
    variance, _ = regress(table.correlation, child, parents, size, table.factor, 0.0)
    invert_factor(table.factor, size, coefficients, table.work[1])
    scale = 1.0 / (math.sqrt(variance) * SPACING)
    rows, points = len(own), table.log_densities.shape[1]
    for i in range(rows):
        places[i] = own[i] * scale + REACH / SPACING
    for j in range(size):
        column, slope = table.columns[parents[j]], coefficients[j] * scale
        for i in range(rows):
            places[i] -= slope * column[i]
    for i in range(points):
        counts[i] = 0.0
    for i in range(rows):
        place = min(max(places[i], 0.0), points - 1.000001)
        below = int(place)
        counts[below] += 1.0 - (place - below)
        counts[below + 1] += place - below
    total: float = table.log_weights[-1]
    for shape in range(len(table.log_densities)):
        density, evidence = table.log_densities[shape], table.log_weights[shape]
        for i in range(points):
            evidence += density[i] * counts[i]
        total = max(total, evidence) + math.log1p(math.exp(-abs(total - evidence)))
    return total
