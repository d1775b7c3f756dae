"""Means and correlations: the view of a table that linear methods take."""

from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Self

import attrs
import numpy as np

from causalkit.arrays import Bools, Floats, Ints, read_only
from causalkit.data.cases import Cases
from causalkit.data.limits import check_memory, check_rows
from causalkit.data.scatter import Scatter, slices, standardise, whitening
from causalkit.data.views.collinear import TOLERANCE, check_independent
from causalkit.data.views.factor import Factor
from causalkit.data.views.within import has_many_groups, within_groups
from causalkit.errors import DataError, listed

if TYPE_CHECKING:
    from causalkit.data.views.missing import Incomplete

_SINGULAR = 1e-13  # a share of variance this small is rounding error in a Cholesky factor


@attrs.frozen(eq=False)
class Moments:
    """The moments of some variables, with the rows and the model of holes that gave them."""

    n: int
    correlation: Floats
    sd: Floats
    mean: Floats | None = None
    factor: Factor | None = None  # of `correlation`
    notes: tuple[str, ...] = ()
    cases: Cases | None = None
    columns: Ints | None = None  # where the variables are among the cases' columns
    incomplete: "Incomplete | None" = None
    names: Sequence[str] = ()  # of the cases' columns

    def __attrs_post_init__(self) -> None:
        read_only(self.correlation)

    @classmethod
    def of(cls, cases: Cases, names: Sequence[str]) -> Self:
        """Estimate them, by EM if cells are missing. Refuse constant or collinear variables."""
        p, incomplete = len(names), None
        notes: tuple[str, ...] = ()
        check_rows(len(cases))
        check_memory(p)
        share = cases.dependence.worth
        if has_many_groups(cases):
            _check_ranges(names, cases.values())
            cases, left, spent = within_groups(cases)
            _check_varying(names, left <= TOLERANCE)
        else:
            spent = 0.0
        if cases.holes and not cases.totals:
            incomplete = _incomplete(cases, names)
            scatter, notes = incomplete.scatter(), incomplete.notes
        else:
            if cases.totals:
                from causalkit.data.views.long import scatter_of

                scatter, notes = scatter_of(cases.totals, names)
            else:
                scatter = _scatter(cases)
            squares = scatter.products.diagonal()[:p]
            if not 1e-290 < squares.min() <= squares.max() < 1e290:  # near the limits of a float
                _check_ranges(names, cases.values())
        total = scatter.products.diagonal()[:p]
        if cases.groups is not None:
            scatter = scatter.adjusted(p)
        n, correlation = scatter.n, scatter.products
        check_rows(n, "rows, allowing for missing cells and adjusted columns")
        _check_varying(names, correlation.diagonal() <= TOLERANCE * total)
        n = round(n * (1 - spent))
        sd = standardise(correlation) / max(n - 1, 1) ** 0.5
        check_rows(n := round(n * share), "rows, allowing for their dependence")
        factor = check_independent(correlation, n, names)
        if n <= p:
            notes += (
                f"With {p:,} variables and only {n:,} rows, only searches that bound the number "
                "of parents can run, and weak links will be missed.",
            )
        return cls(n, correlation, sd, scatter.mean, factor, notes, cases, None, incomplete, names)

    def select(self, at: Ints) -> Self:
        """Those of the variables at these positions."""
        correlation = np.empty((len(at), len(at)))
        for start in range(0, len(at), 64):  # several times as fast as np.ix_
            correlation[start : start + 64] = self.correlation[at[start : start + 64]].take(at, 1)
        factor = self.factor.reordered(at) if self.factor and len(at) == len(self.sd) else None
        mean = None if self.mean is None else self.mean[at]
        columns = at if self.columns is None else self.columns[at]
        kept = self.notes, self.cases, columns, self.incomplete, self.names
        return type(self)(self.n, correlation, self.sd[at], mean, factor, *kept)

    def precision(self) -> Floats:
        """The inverse of the correlation matrix."""
        factor = self.factor or Factor.of(self.correlation)
        if factor is None or not (factor is self.factor or factor.leaves(_SINGULAR)):
            raise DataError(
                f"This needs more rows than columns, and there are {self.n} rows and "
                f"{len(self.sd)} columns. The default algorithm works on such tables."
            )
        return factor.inverse()

    def rows(self) -> Floats:
        """The columns, complete, adjusted and standardised, each contiguous in memory."""
        assert self.cases is not None
        values, covariates = self.cases.values(), _covariates(self.cases)
        columns = np.arange(len(self.sd)) if self.columns is None else self.columns
        if self.cases.holes:
            model = self.incomplete or _incomplete(self.cases, self.names)
            values = model.completed(_beside(values, covariates), self.cases.groups)
        rows = np.empty((len(values), len(columns)), order="F")
        for part in slices(values):
            np.subtract(values[part, columns], values[0, columns], out=rows[part], dtype=float)
        rows -= rows.mean(axis=0)
        if covariates is not None:
            rows -= covariates @ (covariates.T @ rows)
        scale = np.sqrt(np.einsum("ij,ij->j", rows, rows) / len(rows))
        if not scale.all():
            raise DataError("A column is constant in the sample of rows. Raise max_rows.")
        rows /= scale
        return rows


def _incomplete(cases: Cases, names: Sequence[str]) -> "Incomplete":
    from causalkit.data.views.missing import Incomplete

    _check_ranges(names, cases.values())
    return Incomplete.fit(_beside(cases.values(), _covariates(cases)), names)


def _scatter(cases: Cases) -> Scatter:
    """That of the values and the dummies, for the caller to overwrite."""
    if cases.groups is None:
        with suppress(IndexError):
            return cases.spare.pop()
    return Scatter.of(_beside(cases.values(), cases.dummies()))


def _beside(values: Floats, more: Floats | Bools | None) -> Floats:
    return values if more is None else np.concatenate([values, more], axis=1, dtype=float)


def _covariates(cases: Cases) -> Floats | None:
    """The dummies as centred, orthonormal columns."""
    if (dummies := cases.dummies()) is None:
        return None
    centred: Floats = dummies - dummies.mean(axis=0)
    return centred @ whitening(centred.T @ centred)


def _check_ranges(names: Sequence[str], values: Floats) -> None:
    half = np.fmax.reduce(values) / np.float64(2) - np.fmin.reduce(values) / np.float64(2)
    _check_varying(names, ~(half > 0))
    if extreme := np.compress((half < 1e-140) | (half > 1e140), names).tolist():
        raise DataError(
            f"The values in {listed(extreme)} are too large or small to square. Rescale them."
        )


def _check_varying(names: Sequence[str], constant: Bools) -> None:
    if constant.any():
        raise DataError(
            f"No variation is left in {listed(np.compress(constant, names).tolist())} in the rows "
            "that are used. Leave such columns out."
        )
