"""A DAG's linear equations, and the classic indices of their fit."""

import math
from collections.abc import Callable
from functools import cached_property
from typing import TypeVar

import attrs
import numpy as np

from causalkit.analysis.equations import Equations, equations_of
from causalkit.analysis.fit.correlated import correlated_errors
from causalkit.analysis.fit.measures import Measured, measured
from causalkit.analysis.graph_data import NEEDS_TABLE, past_of
from causalkit.arrays import Floats
from causalkit.data.data import Data
from causalkit.errors import DataError, GraphError
from causalkit.graph.graph import Graph
from causalkit.graph.lagged import Window
from causalkit.graph.pag.member import member_of

Arrow = tuple[str, str]
_Value = TypeVar("_Value")


class _NoArrow(GraphError, KeyError):
    __str__ = GraphError.__str__


class ByArrow(dict[Arrow, _Value]):
    """One value for each (cause, effect) of the fitted DAG."""

    def __missing__(self, arrow: Arrow) -> _Value:
        if isinstance(arrow, tuple) and arrow[::-1] in self:
            raise _NoArrow(f"The fitted DAG has {arrow[1]} --> {arrow[0]}, not the reverse.")
        raise _NoArrow(
            f"The linear equations have no arrow {arrow!r}. Index by [cause, effect]. For a family "
            "with an unordered category, see fit.equation(effect)."
        )


@attrs.frozen(slots=False, eq=False, repr=False)
class LinearFit:
    """The part of a `Fit` that needs only moments. It skips a family with an unordered category."""

    data: Data
    graph: Graph
    wishart: bool = False
    dag: Graph = attrs.field(init=False)
    _numbers: Data = attrs.field(init=False)
    _equations: Equations | None = attrs.field(init=False)

    @dag.default
    def _member(self) -> Graph:
        if self.graph.confounded:
            a, b = self.graph.confounded[0]
            raise GraphError(f"A fit needs every cause in the table, but {a} <-> {b} hides one.")
        if not self.data.lags or self.graph.kind == "pag":
            return member_of(self.graph)[0]
        present = Window(self.data.copies).present(self.graph)
        return Graph(self.graph.nodes, present, self.graph.kind).dag()

    @cached_property
    def _past(self) -> list[int]:
        """The lagged copies. The model is of the present given them, so they may all correlate."""
        return past_of(self.data)

    @property
    def _links(self) -> int:
        return len((self.dag if self._past else self.graph).edges) + math.comb(len(self._past), 2)

    @_numbers.default
    def _ordered(self) -> Data:
        names = [name for name in self.data.names if name not in self.data.unordered]
        return self.data.select(names) if names else self.data

    @_equations.default
    def _fitted(self) -> Equations | None:
        if not (self.data.has_rows or self.data.has_moments):
            raise DataError(f"This fit needs the rows, which a result lacks. {NEEDS_TABLE}")
        if not self._numbers.has_moments:
            return None
        if not self.data.unordered:
            return equations_of(self.data, self.dag)
        edges = [edge for edge in self.dag.edges if edge.target in self._with_equation]
        return equations_of(self._numbers, Graph(self._numbers.names, edges))

    @cached_property
    def spouses(self) -> list[Arrow]:
        """The pairs of a PAG that share a hidden cause. Their errors are left free to correlate."""
        return [(a, b) for a, b, mark in self.graph.edges if mark == "<->"]

    @cached_property
    def error_correlations(self) -> dict[Arrow, float]:
        """For each pair of `spouses`, by maximum likelihood."""
        if not self.spouses or self._correlated is None:
            return {}
        covariance = self._correlated[1]
        return {
            pair: float(covariance[a, b] / math.sqrt(covariance[a, a] * covariance[b, b]))
            for pair, (a, b) in zip(self.spouses, self._spouse_places, strict=True)
        }

    @property
    def _spouse_places(self) -> list[tuple[int, int]]:
        return [(self.dag.index(a), self.dag.index(b)) for a, b in self.spouses]

    @cached_property
    def _correlated(self) -> tuple[Floats, Floats] | None:
        if not (self.spouses or self._past) or self._equations is None or not self.has_indices:
            return None
        found = correlated_errors(self.data.correlation, self._equations, self._spouse_places)
        past = np.ix_(self._past, self._past)
        found[1][past] = self.data.correlation[past]
        return found

    @cached_property
    def _with_equation(self) -> set[str]:
        """The variables that have a linear equation."""
        unordered = set(self.data.unordered)
        past = {self.data.names[at] for at in self._past}
        return {*self.data.names} - past - unordered.union(*map(self.dag.children, unordered))

    @property
    def has_indices(self) -> bool:
        """Whether every variable has a linear equation, as the classic indices need.

        They also need one sample size, which a variable that is fixed for each subject lacks.
        """
        unlinked = self._past and (self.graph.kind == "pag" or self.n <= self.data.p)
        fixed = not set(self.data.structure.fixed).isdisjoint(self.data.names)
        return self._equations is not None and not (self.data.unordered or unlinked or fixed)

    @property
    def n(self) -> int:
        return self.data.n

    @cached_property
    def standardised(self) -> ByArrow[float]:
        """Standard deviations of the effect for one of the cause."""
        return self._by_arrow(lambda fitted, child: fitted.beta[child], in_units=False)

    @cached_property
    def coefficients(self) -> ByArrow[float]:
        """Units of the effect for one unit of the cause."""
        return self._by_arrow(lambda fitted, child: fitted.beta[child])

    @cached_property
    def standard_errors(self) -> ByArrow[float]:
        """Those of least squares, which take the graph as given."""

        def errors(fitted: Equations, child: int) -> Floats:
            inverse = fitted.inverse[child]
            noise = fitted.unexplained[child] / (self._numbers.n - len(inverse) - 1)
            return np.asarray(np.sqrt(noise * inverse.diagonal()))

        return self._by_arrow(errors)

    @cached_property
    def r2(self) -> dict[str, float]:
        """The share of each variable's variance that its causes explain."""
        if self._equations is None:
            return {}
        shares = zip(self._numbers.names, (1 - self._equations.unexplained).tolist(), strict=True)
        return {name: share for name, share in shares if name in self._with_equation}

    @cached_property
    def intercepts(self) -> dict[str, float]:
        """Each equation's constant. A covariance matrix has no means, and so gives none."""
        if self._equations is None or self._numbers.mean is None:
            return {}
        mean = dict(zip(self._numbers.names, self._numbers.mean.tolist(), strict=True))
        intercepts = {name: mean[name] for name in self.r2}
        for (cause, effect), coefficient in self.coefficients.items():
            intercepts[effect] -= coefficient * mean[cause]
        return intercepts

    @property
    def df(self) -> int:
        """Degrees of freedom: the pairs that have no edge."""
        return math.comb(self.data.p, 2) - self._links

    @property
    def chi2(self) -> float:
        """The likelihood ratio against the complete graph."""
        explained = self._weight * self._log_unexplained
        return max(self._empty_chi2 + explained, 0.0) if self.df or not self.has_indices else 0.0

    @property
    def p_value(self) -> float:
        from scipy.special import chdtrc

        return float(chdtrc(self.df, self.chi2)) if self.df else math.nan

    @property
    def rmsea(self) -> float:
        return math.sqrt(max(self.chi2 / self.df - 1, 0) / self._weight) if self.df else self.chi2

    @property
    def cfi(self) -> float:
        """The share of the empty graph's misfit that this graph removes."""
        if math.isnan(misfit := max(self.chi2 - self.df, 0)):
            return math.nan
        past = self.data.correlation[np.ix_(self._past, self._past)]
        baseline = self._empty_chi2 + self._weight * float(np.linalg.slogdet(past)[1])
        pairs = math.comb(self.data.p, 2) - math.comb(len(self._past), 2)
        return 1 - misfit / max(misfit, baseline - pairs, 1e-300)

    @cached_property
    def srmr(self) -> float:
        """The root mean square gap between observed and implied correlations."""
        if self._equations is None or not self.has_indices:
            return math.nan
        squares, columns = 0.0, self._equations.implied_columns()
        if self._correlated:
            to_errors, covariance = self._correlated
            implied = np.linalg.solve(to_errors, np.linalg.solve(to_errors, covariance).T)
            columns = iter([(slice(None), np.asarray(implied, dtype=float))])
        for block, gaps in columns:
            gaps -= self.data.correlation[:, block]
            squares += float(np.vdot(gaps, gaps) + np.square(gaps[block].diagonal()).sum())
        return math.sqrt(squares / (self.data.p * (self.data.p + 1)))

    @property
    def bic(self) -> float:
        """-2 ln(likelihood) + ln(n) for each coefficient and variance, in the data's units."""
        if not self.has_indices:
            return math.nan
        logs = math.log(2 * math.pi * math.e * (1 - 1 / self.n)) + 2 * np.log(self.data.sd)
        deviance = self.n * (float(logs.sum()) + self._log_unexplained)
        return deviance + (self._links + self.data.p) * math.log(self.n)

    @property
    def message_length(self) -> float:
        """The nits that state the DAG, its parameters and the standardised data."""
        found = self.measures.get("message_length")
        return found.value if found else math.nan

    @cached_property
    def measures(self) -> dict[str, Measured]:
        """The measures that plugins offer, by name. Each has a `value`."""
        if self.spouses or self._past:  # a measure would take their correlations for misfit
            return {}
        return measured(self.data, self.dag, self.has_indices)

    def _by_arrow(
        self, of_child: Callable[[Equations, int], Floats], in_units: bool = True
    ) -> ByArrow[float]:
        if (fitted := self._equations) is None:
            return ByArrow()
        names = self._numbers.names
        sd = self._numbers.sd.tolist() if in_units else [1.0] * len(names)
        return ByArrow(
            ((names[parent], names[child]), value * sd[child] / sd[parent])
            for child, parents in enumerate(fitted.parents)
            if names[child] in self._with_equation
            for parent, value in zip(parents, of_child(fitted, child).tolist(), strict=True)
        )

    @property
    def _log_unexplained(self) -> float:
        if self._equations is None or not self.has_indices:
            return math.nan
        if self._correlated:
            return float(np.linalg.slogdet(self._correlated[1])[1])
        return float(np.log(self._equations.unexplained).sum())

    @property
    def _weight(self) -> int:
        return self.n - self.wishart

    @cached_property
    def _empty_chi2(self) -> float:
        if self.n <= self.data.p or not self.has_indices:
            return math.nan
        sign, logdet = np.linalg.slogdet(self.data.correlation)
        return -self._weight * float(logdet) if sign > 0 else math.nan
