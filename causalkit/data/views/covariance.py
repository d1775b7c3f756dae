"""Checking a covariance or correlation matrix that a user supplies."""

from collections.abc import Sequence
from numbers import Real

import numpy as np
from numpy.typing import ArrayLike

from causalkit.arrays import Floats
from causalkit.data.limits import check_names, check_rows
from causalkit.data.reading import option
from causalkit.data.scatter import standardise
from causalkit.data.table import names_for
from causalkit.data.views.collinear import check_independent, dependent_sets
from causalkit.data.views.factor import Factor
from causalkit.data.views.moments import Moments
from causalkit.errors import DataError, listed

_ASYMMETRY = 1e-6  # as a correlation; single precision leaves less


def given_moments(
    matrix: ArrayLike, n: int, names: Sequence[str] | None
) -> tuple[tuple[str, ...], Moments]:
    """The names of a matrix's variables, and their moments."""
    try:
        covariance = np.asarray(matrix, dtype=float)
    except (TypeError, ValueError) as error:
        raise DataError(f"The matrix must hold only numbers: {error}.") from error
    if covariance.ndim != 2 or len(covariance) != covariance.shape[1]:
        raise DataError(f"The matrix must be square, not of shape {covariance.shape}.")
    if not isinstance(n, Real) or n % 1 != 0:
        raise DataError(f"n, the number of rows, must be a whole number, not {n!r}.")
    check_rows(int(n))
    labels = names_for(
        len(covariance), getattr(matrix, "columns", None) if names is None else names
    )
    check_names(labels)
    correlation, sd = _correlation_of(covariance, labels)
    factor = check_independent(correlation, int(n), labels)
    return labels, Moments(int(n), correlation, sd, factor=factor)


def _correlation_of(covariance: Floats, names: Sequence[str]) -> tuple[Floats, Floats]:
    """The correlations and standard deviations. One triangle may be left as NaN."""
    matrix = np.where(np.isnan(covariance), covariance.T, covariance)
    if not np.isfinite(matrix).all():
        a, b = np.argwhere(~np.isfinite(matrix))[0]
        raise DataError(f"The matrix has no finite value for {names[a]!r} and {names[b]!r}.")
    if flat := np.compress(matrix.diagonal() <= 0, names).tolist():
        raise DataError(f"The variance of {listed(flat)} is not positive.")
    sd = standardise(matrix)
    gaps = np.abs(matrix - matrix.T)
    if gaps.max() > _ASYMMETRY:
        a, b = divmod(int(gaps.argmax()), len(names))
        raise DataError(
            f"The matrix is not symmetric: for {names[a]!r} and {names[b]!r} it has both "
            f"{covariance[a, b]:g} and {covariance[b, a]:g}."
        )
    matrix = (matrix + matrix.T) / 2
    if not Factor.of(matrix + 1e-9 * np.eye(len(names))):
        members = [names[at] for at in next(dependent_sets(matrix))]
        raise DataError(
            "No table can have this matrix: it is not positive definite, and fails first at "
            f"{members[-1]!r}, given {listed(members[:-1])}. Look for a typing error, give more "
            f"decimals, or leave out one of these with {option('exclude')}."
        )
    return matrix, sd
