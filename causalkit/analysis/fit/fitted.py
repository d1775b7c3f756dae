"""The fit that users hold."""

import math
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import attrs

from causalkit.analysis.effects.answer import Range, Value
from causalkit.analysis.fit import simulation
from causalkit.analysis.fit.independences import Independence, most_contradicted
from causalkit.analysis.fit.linear import Arrow, ByArrow, LinearFit
from causalkit.analysis.fit.mechanisms import Mechanisms
from causalkit.analysis.fit.residuals import by_residuals, spacing
from causalkit.analysis.fit.response import Response, response
from causalkit.analysis.fit.terms import is_curved, is_line, terms
from causalkit.analysis.graph_data import NEEDS_TABLE, data_for
from causalkit.analysis.wording import aligned, counted, figure, or_none, p_text, unit_notes
from causalkit.errors import DataError, GraphError, listed
from causalkit.experiments.usual import usual, usual_notes
from causalkit.graph.formats import GraphLike, as_graph
from causalkit.output import PathLike, printable, write_file
from causalkit.parts.bound_scorer import BoundScorer

if TYPE_CHECKING:
    import polars

_INDICES = ("chi2", "df", "p_value", "rmsea", "cfi", "srmr", "bic", "message_length")
_MOST_PRINTED = 200  # equations
_MOST_INDEXED = 2000  # variables; past this, the indices take long, and are printed no more


def fit(data: Any, graph: GraphLike, *, wishart: bool = False) -> "Fit":
    """Fit the mechanisms of a graph, or of one of its DAGs if directions are undecided.

    Args:
        data: A table, in any form that `discover` takes.
        graph: A `Graph`, a graph file or a networkx graph, with no hidden nodes. In a PAG,
            the errors of each `<->` pair may correlate.
        wishart: Make chi-square n - 1 times the discrepancy, as LISREL does, and not n times, as
            lavaan does.

    Example:
        >>> graph = ck.Graph.from_edges([("bmi", "bp"), ("bp", "progression")])
        >>> round(ck.fit(ck.example(), graph).coefficients["bmi", "bp"], 2)
        1.24
    """
    found = as_graph(graph)
    return Fit(usual(data_for(data, found)), found, wishart)


def ends_of(intervals: Mapping[Arrow, Range]) -> dict[str, ByArrow[float]]:
    return {
        end: ByArrow((arrow, each[at]) for arrow, each in intervals.items())
        for at, end in enumerate(Range._fields)
    }


@attrs.frozen(slots=False, eq=False, repr=False)
class Fit(LinearFit):
    """A DAG's mechanisms and how well they fit, each computed on first use. `fit` makes one.

    The coefficients and the indices are those of straight lines. Indices that compare the graph
    with the complete one are NaN unless rows outnumber variables, and all are NaN unless
    `has_indices`.

    Attributes:
        data: The graph's variables, in its order.
        graph: The graph as it was given.
        dag: The DAG of that graph that was fitted.
        wishart: Whether chi-square uses n - 1.
        scorer, lost: From a search: its scorer, and the curves that need its rows.

    Example:
        >>> fit = ck.fit(ck.example(), ck.Graph.from_edges([("bmi", "bp"), ("bp", "progression")]))
        >>> fit.df, round(fit.chi2, 1), round(fit.r2["progression"], 2)
        (1, 127.0, 0.19)
        >>> fit.sample(2, do={"bmi": 30})["bmi"].to_list()
        [30.0, 30.0]
    """

    _scorer: Callable[[], BoundScorer | None] | None = attrs.field(default=None, kw_only=True)
    _lost: Sequence[str] = attrs.field(default=(), kw_only=True)  # curves that need the rows

    @cached_property
    def mechanisms(self) -> Mechanisms:
        """Each variable's `Mechanism`, by name: the search's own, or the default algorithm's."""
        return Mechanisms(self.data, self.dag, self._scorer)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "mechanisms"}

    def is_linear(self, name: str) -> bool:
        """Whether `coefficients` state this variable's mechanism."""
        if name in self.r2 and self.mechanisms.is_surely_line(name):
            return True
        if name not in self._linear:
            family = self.mechanisms[name], *self._family(name)
            self._linear[name] = name in self.r2 and is_line(self.data, *family)
        return self._linear[name]

    @property
    def curved(self) -> list[str]:
        """The numbers whose mechanisms are far from any straight line."""
        if not self.data.has_rows:
            return list(self._lost)
        bent = (name for name in self._children if not self.is_linear(name))
        return [n for n in bent if is_curved(self.data, self.mechanisms[n], self._family(n)[1])]

    def equation(self, name: str) -> list[tuple[str, str]]:
        """A variable's mechanism as rows of text: coefficients, a table, odds ratios or a curve."""
        if not self.is_linear(name):
            return terms(self.data, self.mechanisms[name], *self._family(name))
        causes = self.dag.parents(name)
        return [(f"{each} up by 1", figure(self.coefficients[each, name])) for each in causes]

    def response(self, cause: str, effect: str) -> Response:
        """`effect` along a grid of one of its parents, with a 95% band, the others as they are."""
        child, parents = self._family(effect)
        if (at := self.dag.index(cause)) not in parents:
            raise GraphError(f"The fitted DAG has no arrow {cause} --> {effect}.")
        if not self.data.has_rows and effect in self._lost:
            raise DataError(self._without_curves())
        return response(self.data, at, child, [each for each in parents if each != at])

    def contradictions(self, most: int = 5) -> list[Independence]:
        """The implied independences that the data contradict most, worst first."""
        if most <= 0:
            return []
        if self._equations and self.has_indices and all(map(self.is_linear, self._printed)):
            return most_contradicted(self.data, self._equations, most, self._spouse_places)
        return by_residuals(self.mechanisms, most, self._spouse_places)

    def sample(
        self, rows: int, seed: int = 0, do: Mapping[str, Value] | None = None
    ) -> "polars.DataFrame":
        """Draw rows from the mechanisms.

        Args:
            rows: How many.
            seed: The same seed gives each variable the same noise, whatever is set.
            do: Variables to set from outside, with a number or a level for each.
        """
        if do and self.graph.kind == "pag":
            raise GraphError("A PAG's equations need not be causal. Ask for an effect instead.")
        if not self.data.has_rows and self._lost:
            raise DataError(self._without_curves())
        self._refuse_spouses()
        return simulation.drawn(self.mechanisms, rows, seed, do or {})

    def to_bif(self, path: PathLike | None = None) -> str:
        """A discrete model as BIF, which pgmpy and bnlearn read. It is written to any `path`."""
        self._refuse_spouses()
        text = simulation.to_bif(self.mechanisms)
        if path is not None:
            write_file(path, text, [self.data.source] if self.data.source else [])
        return text

    @property
    def notes(self) -> list[str]:
        lines = [name for name in self._printed if self.is_linear(name)]
        fitted = (name for name in self._printed if name in self.r2)
        coded = dict.fromkeys(each for name in fitted for each in (*self.dag.parents(name), name))
        notes = [self._caveat(), *unit_notes(self.data, coded), *usual_notes(self.data)]
        if chosen := [str(edge) for edge in self.dag.edges if self.graph.edge(*edge[:2]) != edge]:
            equivalent = self.graph.kind in ("cpdag", "pag") and len(lines) == len(self._printed)
            fit = (
                "but not chi-square"
                if equivalent and self.has_indices
                else "and may change the fit"
            )
            notes.append(
                f"The graph leaves some directions open. The equations take {listed(chosen)}; "
                f"another of its DAGs changes coefficients, {fit}."
            )
        if not self.data.has_rows and self._lost:
            notes.append(self._without_curves())
        if self.graph.kind == "pag":
            notes.append(
                "A PAG's coefficients may include what hidden causes do, so they are not effects. "
                "Ask for an effect, which is given only where the graph identifies it."
            )
        if self.has_indices and len(lines) < len(self._printed):
            notes.append("The indices are those of straight lines, which some mechanisms are not.")
        if len(lines) < len(self._printed) and (every := spacing(self.data)) > 1:
            notes.append(f"To save time, the independences of one variable in {every} were tested.")
        if self.has_indices and self.n <= self.data.p:
            notes.append("Chi-square, RMSEA and CFI need more rows than variables.")
        return notes

    def to_dict(self) -> dict[str, Any]:
        """The equations and the indices as JSON values."""
        columns = self._columns() | {"standard_error": self.standard_errors}
        return {
            "n": self.n,
            **{name: or_none(getattr(self, name)) for name in _INDICES},
            "coefficients": [
                {"cause": a, "effect": b, **{key: each[a, b] for key, each in columns.items()}}
                for a, b in self.coefficients
            ],
            "mechanisms": {
                name: {
                    "form": str(self.mechanisms[name]),
                    "terms": [*map(list, self.equation(name))],
                }
                for name in self._children
                if not self.is_linear(name)
            },
            "error_correlations": [[*pair, r] for pair, r in self.error_correlations.items()],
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
        used, edges = self.data.rows_used, len(self.graph.edges)
        count = f"{used:,} rows" + (f" (worth {self.n:,})" if used != self.n else "")
        blocks = [[f"{count}, {self.data.p:,} variables, {counted(edges, 'edge')}"]]
        blocks.append(self._lines())
        for name in self._printed:
            if not self.is_linear(name):
                rows = self.equation(name)
                width = max(len(term) for term, _ in rows)
                blocks.append([f"  {name} ~ {self.mechanisms[name]}"])
                blocks[-1] += [f"    {term.ljust(width)}  {text}" for term, text in rows]
        if more := len(self._children) - len(self._printed):
            blocks.append([f"  and {more:,} more equations: see to_dict(), or --format json"])
        if shared := [[f"{a} <-> {b}", figure(r)] for (a, b), r in self.error_correlations.items()]:
            blocks.append(aligned([["", "correlation of errors"], *shared[:_MOST_PRINTED]]))
        blocks.append(self._indices())
        if worst := self.contradictions():
            rows_ = [[str(each), f"{each.partial:.3f}", p_text(each.p_value)] for each in worst]
            blocks.append(["Independences of the graph that the data contradict most:"])
            blocks[-1] += aligned([["", "partial r", "corrected p"], *rows_])
        blocks.append(self.notes)
        return "\n\n".join("\n".join(map(printable, lines)) for lines in blocks if lines)

    __repr__ = summary

    def _lines(self) -> list[str]:
        columns = self._columns()
        table = [["", *(key.replace("_", " ") for key in columns), "R2"]]
        near = [name for name in self._printed if self.is_linear(name) or self._is_near_line(name)]
        for effect in near:
            table.append([f"{effect} ~", *[""] * len(columns), f"{self.r2[effect]:.3f}"])
            table += [
                [f"  {cause}", *(figure(each[cause, effect]) for each in columns.values()), ""]
                for cause in self.dag.parents(effect)
            ]
        lead = ["Straight lines, which only come close to the mechanisms below:"]
        return lead * (not all(map(self.is_linear, near))) + aligned(table) if near else []

    def _is_near_line(self, name: str) -> bool:
        is_number = name in self.r2 and not self.data.levels[name]
        return is_number and not is_curved(self.data, self.mechanisms[name], self._family(name)[1])

    def _indices(self) -> list[str]:
        if self.data.p > _MOST_INDEXED:
            return ["The indices of so many variables are slow: ask for each, or --format json."]
        lines = []
        if not math.isnan(self.chi2):
            test = ": no pair is left to test"
            if self.df:
                test = f", p {'= ' * (self.p_value >= 0.001)}{p_text(self.p_value)}"
            lines.append(f"Chi-square {self.chi2:,.2f} on {self.df:,} degrees of freedom{test}")
            lines.append(f"RMSEA {self.rmsea:.3f}, CFI {self.cfi:.3f}")
        lines += [f"SRMR {self.srmr:.3f}, BIC {self.bic:,.1f}"] if self.has_indices else []
        return lines + [f"{each.title} {each.text}" for each in self.measures.values()]

    def _refuse_spouses(self) -> None:
        for a, b in self.spouses:
            raise GraphError(f"The mechanisms leave out the hidden cause behind {a} <-> {b}.")

    def _without_curves(self) -> str:
        return f"Straight lines misstate {listed(self._lost)}: curves need the rows. {NEEDS_TABLE}"

    def _caveat(self) -> str:
        return (
            "If these rows chose the graph, the standard errors are too small and the fit flatters "
            "it. For intervals, fit the search's result, or hold rows out: ck.hold_out, --hold-out."
        )

    def _spread(self) -> dict[str, ByArrow[float]]:
        """The printed columns that say how uncertain a coefficient is."""
        return {"standard_error": self.standard_errors}

    def _columns(self) -> dict[str, ByArrow[float]]:
        spread = self._spread()
        return {"coefficient": self.coefficients, **spread, "standardised": self.standardised}

    def _family(self, name: str) -> tuple[int, list[int]]:
        return self.dag.index(name), list(map(self.dag.index, self.dag.parents(name)))

    @cached_property
    def _linear(self) -> dict[str, bool]:
        return {}

    @cached_property
    def _children(self) -> list[str]:
        targets = {edge.target for edge in self.dag.edges}
        return [name for name in self.dag.nodes if name in targets]

    @property
    def _printed(self) -> list[str]:
        return self._children[:_MOST_PRINTED]
