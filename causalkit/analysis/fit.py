"""How strong each link is, and how well the graph accounts for the data."""

import math
from collections.abc import Callable
from functools import cached_property
from typing import Any, TypeVar

import attrs
import numpy as np

from causalkit.analysis.equations import Equations, equations_of
from causalkit.analysis.graph_data import data_for, refuse_categories
from causalkit.analysis.independences import Independence, most_contradicted
from causalkit.analysis.measures import Measured, measured
from causalkit.analysis.wording import aligned, figure, or_none, unit_notes
from causalkit.arrays import Floats
from causalkit.data.data import Data
from causalkit.errors import GraphError, listed
from causalkit.graph.formats import GraphLike, as_graph
from causalkit.graph.graph import Graph
from causalkit.output import printable

Arrow = tuple[str, str]
_Value = TypeVar("_Value")
_INDICES = ("chi2", "df", "p_value", "rmsea", "cfi", "srmr", "bic", "message_length")


class _NoArrow(GraphError, KeyError):
    __str__ = GraphError.__str__


class ByArrow(dict[Arrow, _Value]):
    """One value for each (cause, effect) of the fitted DAG."""

    def __missing__(self, arrow: Arrow) -> _Value:
        if isinstance(arrow, tuple) and arrow[::-1] in self:
            raise _NoArrow(f"The fitted DAG has {arrow[1]} --> {arrow[0]}, not the reverse.")
        raise _NoArrow(f"The fitted DAG has no arrow {arrow!r}. Index by [cause, effect].")


def fit(data: Any, graph: GraphLike, *, wishart: bool = False) -> "Fit":
    """Fit the linear equations of a graph, or of one of its DAGs if directions are undecided.

    Args:
        data: A table, in any form that `discover` takes.
        graph: A `Graph`, a graph file or a networkx graph.
        wishart: Make chi-square n - 1 times the discrepancy, as LISREL does, and not n times, as
            lavaan does.

    Raises:
        DataError: A variable is a category of over two levels.

    Example:
        >>> graph = ck.Graph.from_edges([("bmi", "bp"), ("bp", "progression")])
        >>> round(ck.fit(ck.example(), graph).coefficients["bmi", "bp"], 2)
        1.24
    """
    found = as_graph(graph)
    return Fit(data_for(data, found), found, wishart)


@attrs.frozen(slots=False, eq=False, repr=False)
class Fit:
    """A DAG's equations and fit indices, each computed on first use. `fit` makes one.

    Indices that compare the graph with the complete one are NaN unless rows outnumber variables.

    Attributes:
        data: The graph's variables, in its order.
        graph: The graph as it was given.
        dag: The DAG of that graph that was fitted.
        wishart: Whether chi-square uses n - 1.

    Example:
        >>> fit = ck.fit(ck.example(), ck.Graph.from_edges([("bmi", "bp"), ("bp", "progression")]))
        >>> fit.df, round(fit.chi2, 1), round(fit.r2["progression"], 2)
        (1, 127.0, 0.19)
    """

    data: Data
    graph: Graph
    wishart: bool = False
    dag: Graph = attrs.field(init=False)
    _equations: Equations = attrs.field(init=False)

    @dag.default
    def _member(self) -> Graph:
        return self.graph.dag()

    @_equations.default
    def _fitted(self) -> Equations:
        refuse_categories(self.data, "A linear fit")
        return equations_of(self.data, self.dag)

    @property
    def n(self) -> int:
        return self.data.n

    @cached_property
    def standardised(self) -> ByArrow[float]:
        """Standard deviations of the effect for one of the cause."""
        return self._by_arrow(lambda child: self._equations.beta[child], in_units=False)

    @cached_property
    def coefficients(self) -> ByArrow[float]:
        """Units of the effect for one unit of the cause."""
        return self._by_arrow(lambda child: self._equations.beta[child])

    @property
    def standard_errors(self) -> ByArrow[float]:
        """Those of least squares, which take no account of any search for the graph."""
        return self._least_squares_errors

    @cached_property
    def _least_squares_errors(self) -> ByArrow[float]:
        def errors(child: int) -> Floats:
            inverse = self._equations.inverse[child]
            noise = self._equations.unexplained[child] / (self.n - len(inverse) - 1)
            return np.asarray(np.sqrt(noise * inverse.diagonal()))

        return self._by_arrow(errors)

    @cached_property
    def r2(self) -> dict[str, float]:
        """The share of each variable's variance that its causes explain."""
        return dict(zip(self.data.names, (1 - self._equations.unexplained).tolist(), strict=True))

    @cached_property
    def intercepts(self) -> dict[str, float]:
        """Each equation's constant. A covariance matrix has no means, and so gives none."""
        if self.data.mean is None:
            return {}
        mean = dict(zip(self.data.names, self.data.mean.tolist(), strict=True))
        intercepts = dict(mean)
        for (cause, effect), coefficient in self.coefficients.items():
            intercepts[effect] -= coefficient * mean[cause]
        return intercepts

    @property
    def df(self) -> int:
        """Degrees of freedom: the pairs that have no edge."""
        return math.comb(self.data.p, 2) - len(self.dag.edges)

    @property
    def chi2(self) -> float:
        """The likelihood ratio against the complete graph."""
        explained = self._weight * float(np.log(self._equations.unexplained).sum())
        return max(self._empty_chi2 + explained, 0.0) if self.df else 0.0

    @property
    def p_value(self) -> float:
        from scipy.special import chdtrc

        return float(chdtrc(self.df, self.chi2)) if self.df else math.nan

    @property
    def rmsea(self) -> float:
        return math.sqrt(max(self.chi2 / self.df - 1, 0) / self._weight) if self.df else 0.0

    @property
    def cfi(self) -> float:
        """The share of the empty graph's misfit that this graph removes."""
        misfit = max(self.chi2 - self.df, 0)
        return 1 - misfit / max(misfit, self._empty_chi2 - math.comb(self.data.p, 2), 1e-300)

    @cached_property
    def srmr(self) -> float:
        """The root mean square gap between observed and implied correlations."""
        gaps = self.data.correlation - self._equations.implied
        squares = np.vdot(gaps, gaps) + np.vdot(gaps.diagonal(), gaps.diagonal())
        return math.sqrt(squares / (self.data.p * (self.data.p + 1)))

    @property
    def bic(self) -> float:
        """-2 ln(likelihood) + ln(n) for each coefficient and variance, in the data's units."""
        logs = np.log(self._equations.unexplained * (1 - 1 / self.n)) + 2 * np.log(self.data.sd)
        deviance = self.n * float((logs + math.log(2 * math.pi) + 1).sum())
        return deviance + (len(self.dag.edges) + self.data.p) * math.log(self.n)

    @property
    def message_length(self) -> float:
        """The nits that state the DAG, its parameters and the standardised data."""
        found = self.measures.get("message_length")
        return found.value if found else math.nan

    @cached_property
    def measures(self) -> dict[str, Measured]:
        """The measures that plugins offer, by name. Each has a `value`."""
        return measured(self.data, self.dag)

    def contradictions(self, most: int = 5) -> list[Independence]:
        """The implied independences that the data contradict most, worst first."""
        return most_contradicted(self.data, self._equations, most) if most > 0 else []

    @property
    def notes(self) -> list[str]:
        notes = [self._caveat(), *unit_notes(self.data, self.data.names)]
        if chosen := [str(edge) for edge in self.dag.edges if self.graph.edge(*edge[:2]) != edge]:
            notes.append(
                f"The graph leaves some directions open. The equations take {listed(chosen)}; "
                "another choice changes coefficients, but not chi-square."
            )
        if math.isnan(self.chi2):
            notes.append("Chi-square, RMSEA and CFI need more rows than variables.")
        return notes

    def to_dict(self) -> dict[str, Any]:
        """The equations and the indices as JSON values."""
        columns = self._columns()
        return {
            "n": self.n,
            **{name: or_none(getattr(self, name)) for name in _INDICES},
            "coefficients": [
                {"cause": a, "effect": b, **{key: each[a, b] for key, each in columns.items()}}
                for a, b in self.coefficients
            ],
            "measures": {name: or_none(each.value) for name, each in self.measures.items()},
            "r2": self.r2,
            "intercepts": self.intercepts,
            "contradictions": [
                {**each._asdict(), "given": list(each.given)} for each in self.contradictions()
            ],
            "notes": self.notes,
        }

    def summary(self) -> str:
        """The equations and the indices as text."""
        columns = self._columns()
        table = [["", *(key.replace("_", " ") for key in columns), "R2"]]
        for effect in self.dag.nodes:
            if causes := self.dag.parents(effect):
                table.append([f"{effect} ~", *[""] * len(columns), f"{self.r2[effect]:.3f}"])
                table += [
                    [f"  {cause}", *(figure(each[cause, effect]) for each in columns.values()), ""]
                    for cause in causes
                ]
        used = self.data.rows_used
        count = f"{used:,} rows" + (f" (worth {self.n:,})" if used != self.n else "")
        lines = [f"{count}, {self.data.p:,} variables, {len(self.dag.edges):,} edges", ""]
        lines += [*aligned(table), ""] if self.dag.edges else []
        if not math.isnan(self.chi2):
            test = f", p = {self.p_value:.3g}" if self.df else ": no pair is left to test"
            lines.append(f"Chi-square {self.chi2:,.2f} on {self.df:,} degrees of freedom{test}")
            lines.append(f"RMSEA {self.rmsea:.3f}, CFI {self.cfi:.3f}")
        lines += [f"SRMR {self.srmr:.3f}, BIC {self.bic:,.1f}"]
        lines += [printable(f"{each.title} {each.text}") for each in self.measures.values()]
        if worst := self.contradictions():
            rows = [[str(each), f"{each.partial:.3f}", f"{each.p_value:.2g}"] for each in worst]
            lines += ["", "Independences of the graph that the data contradict most:"]
            lines += aligned([["", "partial r", "corrected p"], *rows])
        return "\n".join([*lines, "", *map(printable, self.notes)])

    __repr__ = summary

    def _caveat(self) -> str:
        return (
            "If these rows chose the graph, the standard errors are too small and the fit flatters "
            "it. For confidence intervals, hold rows out: ck.hold_out, or --hold-out."
        )

    def _columns(self) -> dict[str, ByArrow[float]]:
        return {
            "coefficient": self.coefficients,
            "standard_error": self.standard_errors,
            "standardised": self.standardised,
        }

    def _by_arrow(self, of_child: Callable[[int], Floats], in_units: bool = True) -> ByArrow[float]:
        names, sd = self.data.names, self.data.sd.tolist() if in_units else [1.0] * self.data.p
        return ByArrow(
            ((names[parent], names[child]), value * sd[child] / sd[parent])
            for child, parents in enumerate(self._equations.parents)
            for parent, value in zip(parents, of_child(child).tolist(), strict=True)
        )

    @property
    def _weight(self) -> int:
        return self.n - self.wishart

    @cached_property
    def _empty_chi2(self) -> float:
        if self.n <= self.data.p:
            return math.nan
        sign, logdet = np.linalg.slogdet(self.data.correlation)
        return -self._weight * float(logdet) if sign > 0 else math.nan
