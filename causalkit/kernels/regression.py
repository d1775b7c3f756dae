"""Regressions on a correlation matrix, by Cholesky factors that grow one variable at a time."""

import math

from causalkit.arrays import LEAST_VARIANCE, Floats, Ints
from causalkit.kernels.compile import kernel


@kernel(inline=True)
def extend_factor(
    correlation: Floats, given: Ints, size: int, factor: Floats, variable: int, ridge: float
) -> float:
    """Extend a Cholesky factor by one variable. Returns the variance that the others leave it.

    Args:
        correlation: The matrix to factor, with ones on its diagonal.
        given, size: The variables in the factor are `given[:size]`.
        factor: Its row `size` is filled. Its diagonal holds reciprocals.
        variable: The new one.
        ridge: Added to its variance in the factor, but not in what is returned.

    Example:
        >>> correlation, factor = np.array([[1, 0.5], [0.5, 1]]), np.zeros((2, 2))
        >>> [float(extend_factor(correlation, np.arange(2), v, factor, v, 0.0)) for v in (0, 1)]
        [1.0, 0.75]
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
    """The child's residual variance, and the log determinant of the parents' correlations.

    Args:
        correlation: Of all the variables.
        child: The one to explain.
        parents, size: It is regressed on `parents[:size]`.
        factor: Room for `size + 1` rows and columns. Their Cholesky factor is left in it.
        ridge: Added to the parents' variances.

    Example:
        >>> correlation, factor = np.array([[1, 0.5], [0.5, 1]]), np.zeros((2, 2))
        >>> float(regress(correlation, 1, np.array([0]), 1, factor, 0.0)[0])
        0.75
    """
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

    Args:
        correlation: Of all the variables.
        variable: The one to condition on.
        depth: How many have been conditioned on so far.
        rows: `rows[depth]` becomes the factor's next column, for all variables.
        left: `left[depth + 1]` becomes the variance that each has left. `left[0]` is all ones.
        ridge: Added to the variance of `variable`.

    Example:
        >>> rows, left = np.zeros((1, 2)), np.ones((2, 2))
        >>> extend_rows(np.array([[1, 0.5], [0.5, 1]]), 0, 0, rows, left, 0.0)
        >>> left[1].tolist()
        [0.0, 0.75]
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
    """Turn a variable's correlations with all others into covariances given some of them.

    Args:
        rows: As `extend_rows` left them.
        depth: How many of those to condition on.
        variable: Whose correlations these are.
        covariances: A copy of its correlations, which is changed in place.

    Example:
        >>> covariances = np.array([0.5, 1.0])
        >>> subtract_rows(np.array([[1.0, 0.5]]), 1, 1, covariances)
        >>> covariances.tolist()
        [0.0, 0.75]
    """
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
    """Work out the coefficients of the last `regress`.

    Args:
        factor: As that left it. Its strict upper triangle serves as scratch space.
        size: The number of parents.
        coefficients: Filled with the parents' standardised coefficients.
        precisions: Filled with the diagonal of the inverse of their correlations.

    Example:
        >>> factor, (coefficients, precisions) = np.zeros((2, 2)), np.zeros((2, 1))
        >>> _ = regress(np.array([[1, 0.5], [0.5, 1]]), 1, np.array([0]), 1, factor, 0.0)
        >>> invert_factor(factor, 1, coefficients, precisions)
        >>> coefficients.tolist()
        [0.5]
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
