"""The object that users hold after a search."""

from __future__ import annotations

import sys
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, Unpack, overload

import attrs
import numpy as np

from causalkit import __version__
from causalkit.algorithm import Algorithm, AlgorithmLike, name_of
from causalkit.analysis.graph_data import refuse_left_out
from causalkit.data.data import Data
from causalkit.errors import DataError, GraphError, OptionError
from causalkit.experiments.changes import Change, change_lines, changes_in
from causalkit.experiments.usual import usual
from causalkit.graph.graph import KINDS, Graph, mirrored
from causalkit.graph.knowledge import Knowledge
from causalkit.graph.lagged import SummaryGraph, Window, summary_of
from causalkit.graph.names import in_name_order
from causalkit.options import check_count
from causalkit.output import PathLike, check_target, printable, write_file
from causalkit.parts.run import Progress
from causalkit.parts.trace import Trace
from causalkit.report import summary
from causalkit.report.numbers import counted
from causalkit.report.support import Support
from causalkit.running import explanation
from causalkit.running.plan import Plan
from causalkit.running.progress import progress_display
from causalkit.running.stage import Stage
from causalkit.storage.plain import to_plain

if TYPE_CHECKING:
    from causalkit.analysis.advice import Advice
    from causalkit.analysis.effects import Effect, Estimator
    from causalkit.analysis.effects.answer import Value
    from causalkit.analysis.effects.drivers import Drivers
    from causalkit.analysis.effects.horizon import Horizon
    from causalkit.analysis.fit import Fit
    from causalkit.analysis.stability.stability import Stability
    from causalkit.analysis.total_effects import TotalEffects
    from causalkit.parts.bound_scorer import BoundScorer
    from causalkit.report.picture import Picture, PlotOptions


_HELD = 0.75  # an arrow that is less likely, and is sometimes reversed, is a toss-up in ranges
_REMADE = ("_stage", "_estimator")  # what a pickle leaves out


def _versions() -> dict[str, str]:
    python = ".".join(map(str, sys.version_info[:3]))
    return {"causalkit": __version__, "numpy": np.__version__, "python": python}


class Probability(NamedTuple):
    """For a pair (a, b): the probabilities of a --> b, of b --> a, and of an undecidable edge."""

    forward: float
    backward: float
    undecided: float

    @property
    def adjacent(self) -> float:
        return self.forward + self.backward + self.undecided


@attrs.frozen(slots=False, eq=False, repr=False)
class Result:
    """A graph, with what is needed to explain it and to find it again. `discover` makes one.

    Attributes:
        graph: What the search found.
        algorithm: Its parts.
        seed: Of its random choices.
        knowledge: The rules that it obeyed.
        table_options: Those of `Data.read` that were not the default.
        versions: Of causalkit, numpy and Python.
        stability: The resamples of `--bootstrap`, or None.

    Example:
        >>> result = ck.discover(ck.example(), "pc", columns=["bmi", "bp"])
        >>> result.save("result.json")
        >>> ck.Result.load("result.json").graph
        <cpdag on 2 nodes: 'bmi --- bp'>
    """

    graph: Graph
    _chosen: AlgorithmLike  # as the user asked for it
    algorithm: Algorithm  # its parts
    seed: int
    knowledge: Knowledge
    _data: Data | None
    _trace: Trace
    table_options: dict[str, Any] = attrs.Factory(dict)  # of `Data.read`, where not the default
    versions: dict[str, str] = attrs.Factory(_versions)
    stability: Stability | None = None  # from `--bootstrap`, or set with `attrs.evolve`
    _files: tuple[str, ...] = ()  # that this result was read from

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name not in _REMADE}

    @property
    def name(self) -> str:
        """The algorithm's name, or its search's if the user composed it."""
        return name_of(self._chosen)

    @property
    def data(self) -> Data:
        """What was searched. A loaded result has the kinds and any moments, but not the rows."""
        if self._data is None:
            raise DataError(
                "This result has too many variables to be saved with its moments. "
                "Give the table too: ck.Result.load(path, data=...), or --data."
            )
        return self._data

    @property
    def inputs(self) -> tuple[str, ...]:
        """The files behind this result, which it will not write over."""
        return self._files + ((self._data.source,) if self._data and self._data.source else ())

    @property
    def notes(self) -> list[str]:
        """What was done to the table, and anything else to know before trusting the graph."""
        return list(self._trace.notes)

    @property
    def assumptions(self) -> list[str]:
        """What must hold for the graph to be causal."""
        return list(self._trace.assumptions)

    @property
    def complete(self) -> bool:
        """False if the time limit stopped the search."""
        return self._trace.complete

    @property
    def score(self) -> float | None:
        """The cost in nits of the best DAG, for a search that looks for one."""
        return self._trace.score

    @property
    def details(self) -> dict[str, Any]:
        """Findings particular to the search."""
        return self._trace.details

    @property
    def ties(self) -> list[tuple[str, str]]:
        """The arrows whose direction only a tie decided."""
        return [(self._names[a], self._names[b]) for a, b in self._trace.ties]

    @property
    def changes(self) -> list[Change]:
        """The mechanisms that differ in some environment, and every stated target."""
        return changes_in(self._trace.details)

    @property
    def toss_ups(self) -> list[tuple[str, str]]:
        """The undirected edges that the likely graphs mostly direct, but not in the same way."""
        lines = ((a, b) for a, b, mark in self.graph.edges if mark == "---")
        shares = {line: self.probability(*line) for line in lines}
        return [line for line, p in shares.items() if p and p.forward + p.backward > p.undecided]

    @property
    def recipe(self) -> dict[str, Any]:
        """The algorithm's parts and their options, as plain values."""
        return dict(to_plain(self.algorithm))

    def dag(self) -> Graph:
        """One DAG that the graph stands for."""
        return self.graph.dag()

    def summary_graph(self) -> SummaryGraph:
        """The graph with one node a series, and the lags on its edges."""
        return summary_of(self.graph, self._window)

    def to_networkx(self) -> Any:
        """A `DiGraph` whose edges carry their `mark`."""
        return self.graph.to_networkx()

    def probability(self, a: str, b: str) -> Probability | None:
        """The probabilities for a pair, if the algorithm gives any."""
        i, j = self._pair(a, b)
        if self._trace.probabilities is None:
            return None
        there, back, line = self._trace.probabilities.get((min(i, j), max(i, j)), (0.0, 0.0, 0.0))
        return Probability(there, back, line) if i < j else Probability(back, there, line)

    def marks(self, a: str, b: str) -> dict[str, float] | None:
        """The probability of each mark, read from a to b, if the algorithm gives any."""
        if self._trace.marks is None:
            shares = self.probability(a, b)
            return shares and dict(zip(("-->", "<--", "---"), shares, strict=True))
        i, j = self._pair(a, b)
        marks = self._trace.marks.get((min(i, j), max(i, j)), {})
        return {mark if i < j else mirrored(mark): share for mark, share in marks.items()}

    def explain(self, a: str, b: str) -> str:
        """Why the two variables are linked as they are, or are not."""
        i, j = self._pair(a, b)
        lines = self._recorded(a, b)
        if (latest := self._window.latest(a, b)) != (a, b):
            lines[1:] = ["The graph repeats at every step.", self.explain(*latest)]
            return "\n".join([printable(lines[0]), *lines[1:]])
        if self._data and {a, b}.intersection(self._data.structure.fixed):
            return "\n".join(map(printable, lines))  # the search's parts never saw such a pair
        try:
            lines += explanation.recalled_reasons(self.algorithm, self._trace, self._names, i, j)
            lines += explanation.computed_reasons(self._stage, self.graph, self._trace, i, j)
        except (DataError, OptionError) as error:
            lines.append(f"The search's parts cannot be asked for more. {error}")
        return "\n".join(map(printable, lines))

    def summary(self, *, notes: bool = True) -> str:
        """The graph as text, with its assumptions and, if `notes`, the notes."""
        graph = self._window.without_repeats(self.graph)
        rows = f"{self._data.rows_used:,} rows, " if self._data else ""
        title = (
            f"{self.name}: {rows}{counted(len(self.graph.nodes), 'variable')}, "
            f"{counted(len(graph.edges), 'edge')}, "
            f"{KINDS[graph.kind]}" + ("" if self.complete else ", stopped by the time limit")
        )
        flags = {"imposed": set(self.knowledge.required), "tie": set(self.ties)}
        flags["toss-up"] = set(self.toss_ups)
        lines = summary.graph_lines(graph, self.marks, flags)
        lines += map(printable, change_lines(self.changes))
        text = "\n".join([printable(title), "", *lines, *map(printable, self.assumptions)])
        told = "\n".join(printable(f"Note: {note}") for note in self.notes) if notes else ""
        return f"{text.rstrip()}\n\n{told}".rstrip()

    __repr__ = summary

    def fit(self, *, wishart: bool = False) -> Fit:
        """The mechanisms of `dag()`, how well they fit, and rows drawn from them."""
        from causalkit.analysis.fit import Fit

        return Fit(
            usual(self.data, self.changes).select(self.graph.nodes),
            self.graph,
            wishart,
            scorer=self._scorer,
            lost=self._trace.curved,
        )

    @overload
    def effect(
        self,
        cause: str,
        effect: str,
        change: tuple[Value, Value] | None = None,
        outcome: Value | None = None,
    ) -> Effect: ...
    @overload
    def effect(
        self, cause: str, effect: str, change: tuple[Value, Value] | None = None, *, horizon: int
    ) -> Horizon: ...
    def effect(
        self,
        cause: str,
        effect: str,
        change: tuple[Value, Value] | None = None,
        outcome: Value | None = None,
        *,
        horizon: int | None = None,
    ) -> Effect | Horizon:
        """How far `effect` moves with `cause`, with an interval that allows for other graphs.

        `change` and `outcome` are those of `ck.effect`. After a search with lags, `horizon` follows
        the effect for so many steps.
        """
        if horizon is not None:
            if outcome is not None:
                raise OptionError("An effect over a horizon is on a mean, so it takes no outcome.")
            return self._estimator.over_time(cause, effect, horizon, change)
        self._pair(cause, effect)
        return self._estimator.effect(*self._window.latest(cause, effect), change, outcome)

    def advice(self, most: int = 10) -> Advice:
        """The `most` useful experiments and questions: those that would direct the most edges."""
        from causalkit.analysis.advice import advise
        from causalkit.graph.draws import MOST_DRAWS

        check_count("most", most, 1)
        if self.graph.kind == "pag":
            raise OptionError("Advice is for graphs with no hidden causes, and this is a PAG.")
        own = self.graph.to_pattern(self._names)
        for a, b in self._trace.ties:
            own.join(a, b)
        drawn = self._trace.graphs.patterns() if self._trace.graphs else [(own, MOST_DRAWS)]
        return advise(self._names, drawn, self.knowledge, most)

    @overload
    def total_effects(self) -> TotalEffects: ...
    @overload
    def total_effects(self, on: str, outcome: Value | None = None) -> Drivers: ...
    def total_effects(
        self, on: str | None = None, outcome: Value | None = None
    ) -> TotalEffects | Drivers:
        """The range of every total effect at once, or a ranking of all that drives `on`."""
        from causalkit.analysis.total_effects import all_effects

        return all_effects(self._estimator, on, outcome)

    def plot(self, path: PathLike | None = None, **options: Unpack[PlotOptions]) -> Picture:
        """Draw the graph, and write it to `path` if there is one. The options are `ck.plot`'s."""
        from causalkit.report.picture import plot

        around = options.get("around", ())
        refuse_left_out(self._data, around if isinstance(around, list | tuple) else [str(around)])
        options["stability"] = options.get("stability") or self.stability
        data = self._data and usual(self._data, self.changes)
        own = {"data": data, "probability": self._support, "ties": self.ties}
        return plot(self.graph, path, inputs=self.inputs, **own, **options)  # type: ignore[arg-type]

    def report(
        self,
        path: PathLike,
        *,
        stability: Stability | None = None,
        effort: float = 1.0,
        progress: bool | Progress = False,
    ) -> None:
        """Write one offline HTML page. `stability` is what `ck.bootstrap` returned.

        `effort` scales the work spent on effects. At 0 the page has none. `progress` is as for
        `discover`.
        """
        from causalkit.report.page.contents import Contents
        from causalkit.report.page.document import page
        from causalkit.report.targets import check_page_name
        from causalkit.storage.recipes import to_toml

        check_target(path, self.inputs)
        check_page_name(path)
        recipe = to_toml(self._chosen, self.seed, self.knowledge, self.table_options)
        stability = stability or self.stability
        known = self._data, recipe, self._recorded, self._support, stability
        with progress_display(progress) as display:
            text = page(Contents(self, *known, effort, display))
        write_file(path, text, self.inputs)

    def _repr_html_(self) -> str:
        from causalkit.report.notebook import cell

        return cell(self, self._data, self.plot())

    def export(self, path: PathLike | None = None, format: str | None = None) -> str:
        """The graph in another tool's format, by default the one for the path's extension."""
        from causalkit.graph.formats import write_graph

        return write_graph(self.graph, path, format, inputs=self.inputs)

    def to_dict(self) -> dict[str, Any]:
        """The result as JSON values."""
        from causalkit.storage import results
        from causalkit.storage.variables import MOST_STORED

        scorer, small = self._trace.scorer, len(self.graph.nodes) <= MOST_STORED
        if scorer and scorer.traits.mechanism and small and self.data.has_moments:
            with suppress(DataError, GraphError):  # a graph with no fit has no curves to lose
                self._trace.curved = self.fit().curved
        fields = attrs.fields(Result)[:-1]
        return results.to_dict(**{each.alias: getattr(self, each.name) for each in fields})

    def save(self, path: PathLike) -> None:
        """Write the result as JSON."""
        from causalkit.storage import results

        source = [self._data.source] if self._data and self._data.source else []
        results.write(path, self.to_dict(), source)

    @classmethod
    def from_dict(cls, saved: dict[str, Any], data: Any = None) -> Result:
        """The inverse of `to_dict`. `data` supplies the table, whose rows are never saved."""
        from causalkit.storage import results

        return cls(**results.from_dict(saved, data))

    @classmethod
    def load(cls, path: PathLike, data: Any = None) -> Result:
        """Read what `save` wrote. Nothing that the file names is imported or run.

        `data` is read with the options that the search's table was read with.
        """
        from causalkit.storage import results

        return cls(**results.read(path, data), files=(str(path),))

    def _scorer(self) -> BoundScorer | None:
        """The search's scorer, as it adapted to the table."""
        if self._trace.scorer is None and self.algorithm.scorer is not None:
            return explanation.adapted_scorer(self._stage, self._trace)
        return self._trace.scorer

    def _recorded(self, a: str, b: str) -> list[str]:
        known = self.graph, self.knowledge, self._trace, self._names
        return list(explanation.recorded_reasons(*known, *self._pair(a, b)))

    @property
    def _support(self) -> Support | None:
        """The probability of each mark, if the algorithm gives any."""
        if (shares := self._trace.probabilities) is None:
            return None
        return Support(
            lambda a, b: self.marks(a, b) or {},
            lambda: ((self._names[a], self._names[b]) for a, b in shares),
        )

    def _pair(self, a: str, b: str) -> tuple[int, int]:
        refuse_left_out(self._data, (a, b))
        self.graph.check_pair(a, b)
        return self._positions[a], self._positions[b]

    @cached_property
    def _window(self) -> Window:
        return Window(self._data.copies if self._data else {})

    @cached_property
    def _names(self) -> list[str]:
        return in_name_order(self.graph.nodes)

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {name: index for index, name in enumerate(self._names)}

    @cached_property
    def _stage(self) -> Stage:
        alone = attrs.evolve(self.algorithm, start=None, within=None)
        return Plan(alone, self.data.select(self._names), self.knowledge).stage

    @cached_property
    def _estimator(self) -> Estimator:
        from causalkit.analysis.effects import Estimator, Graphs
        from causalkit.running.alternatives import Alternatives

        search = self.algorithm, self.knowledge, self.seed, self._trace, self.stability
        others = Alternatives(self.graph, self.data.select(self._names), *search)
        # With probabilities, a tied arrow is one more toss-up, and nothing rests on its direction.
        ties = [] if self._trace.graphs and self.graph.kind != "pag" else self.ties
        unsure = [
            (a, b)
            for a, b, mark in self.graph.edges
            if mark == "-->" and self.graph.kind != "pag" and (p := self.probability(a, b))
            if p.forward + p.undecided < _HELD and p.backward > (1 - _HELD) / 10
        ]
        toss_ups = [*self.toss_ups, *sorted({*unsure, *self.ties}.difference(ties))]
        graphs = Graphs(self.graph, self.knowledge, ties, toss_ups, others, self._trace.curved)
        return Estimator(self.data, graphs, self.changes)
