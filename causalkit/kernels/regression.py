"""Regressions on a correlation matrix, by Cholesky factors that grow one variable at a time."""

import math

from causalkit.arrays import LEAST_VARIANCE, Floats, Ints
from causalkit.kernels.compile import kernel


@kernel(inline=True)
def extend_factor(
    correlation: Floats, given: Ints, size: int, factor: Floats, variable: int, ridge: float
) -> float:
    """Fill row `size` of the factor of `given[:size]` for one more variable.

    Returns the variance that the others leave it, before any ridge. The diagonal of `factor` holds
    reciprocals.
    """
    left = 1.0
    for j in range(size):
        entry = correlation[variable, given[j]]
        for i in range(j):
            entry -= factor[size, i] * factor[j, i]
        entry *= factor[j, j]
        factor[size, j] = entry
        left -= entry * entry
    factor[size, size] = 1.0 / math.sqrt(max(left + ridge, LEAST_VARIANCE))
    return max(left, LEAST_VARIANCE)


@kernel
def regress(
    correlation: Floats, child: int, parents: Ints, size: int, factor: Floats, ridge: float
) -> tuple[float, float]:
    """The child's residual variance and the parents' log determinant, leaving their factor."""
    logdet, product = 0.0, 1.0
    for j in range(size):
        product *= extend_factor(correlation, parents, j, factor, parents[j], ridge) + ridge
        if not 1e-200 < product < 1e200:
            logdet, product = logdet + math.log(product), 1.0
    variance = extend_factor(correlation, parents, size, factor, child, 0.0)
    return variance, logdet + math.log(product)


@kernel
def extend_rows(
    correlation: Floats, variable: int, depth: int, rows: Floats, left: Floats, ridge: float
) -> None:
    """Condition every variable on one more, in a few passes over whole rows.

    `rows[depth]` becomes the factor's next column for all variables, and `left[depth + 1]` the
    variance that each has left. `left[0]` is all ones.
    """
    row, source = rows[depth], correlation[variable]
    count = len(row)
    for v in range(count):
        row[v] = source[v]
    subtract_rows(rows, depth, variable, row)
    scale = 1.0 / math.sqrt(max(left[depth, variable] + ridge, LEAST_VARIANCE))
    before, after = left[depth], left[depth + 1]
    for v in range(count):
        entry = row[v] * scale
        row[v] = entry
        after[v] = before[v] - entry * entry


@kernel
def subtract_rows(rows: Floats, depth: int, variable: int, covariances: Floats) -> None:
    """Turn a variable's correlations with all others into covariances given the first `depth`."""
    count = len(covariances)
    for i in range(0, depth - 3, 4):  # four rows a pass, to load and store a quarter as often
        r0, r1, r2, r3 = rows[i], rows[i + 1], rows[i + 2], rows[i + 3]
        w0, w1, w2, w3 = r0[variable], r1[variable], r2[variable], r3[variable]
        for v in range(count):
            covariances[v] = covariances[v] - w0 * r0[v] - w1 * r1[v] - w2 * r2[v] - w3 * r3[v]
    for i in range(depth - depth % 4, depth):
        row = rows[i]
        weight = row[variable]
        for v in range(count):
            covariances[v] -= weight * row[v]


@kernel
def invert_factor(factor: Floats, size: int, coefficients: Floats, precisions: Floats) -> None:
    """From what `regress` left: the coefficients, and the diagonal of the parents' inverse.

    The strict upper triangle of `factor` serves as scratch space.
    """
    for j in range(size):  # factor[j, j:] becomes column j of the inverse factor
        precision = factor[j, j] * factor[j, j]
        coefficient = factor[j, j] * factor[size, j]
        for i in range(j + 1, size):
            entry = 0.0
            for k in range(j, i):
                entry -= factor[i, k] * factor[j, k]
            entry *= factor[i, i]
            factor[j, i] = entry
            precision += entry * entry
            coefficient += entry * factor[size, i]
        precisions[j], coefficients[j] = precision, coefficient
