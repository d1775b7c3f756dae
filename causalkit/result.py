"""What users hold after a search: its record, and the ways to question, draw and save it."""

from __future__ import annotations

from contextlib import suppress
from copy import copy
from functools import cached_property
from typing import TYPE_CHECKING, Any, Unpack, overload

import attrs

from causalkit.analysis.graph_data import refuse_left_out
from causalkit.analysis.wording import counted
from causalkit.errors import DataError, GraphError, OptionError
from causalkit.experiments.changes import change_lines
from causalkit.experiments.usual import usual
from causalkit.graph.edges import KINDS
from causalkit.graph.graph import Graph
from causalkit.graph.lagged import SummaryGraph, summary_of
from causalkit.options import check_count
from causalkit.output import PathLike, check_target, printable, write_file
from causalkit.parts.run import Progress
from causalkit.report import summary
from causalkit.report.support import Support
from causalkit.running.explanation import Explainer
from causalkit.running.progress import progress_display
from causalkit.running.record import Record

if TYPE_CHECKING:
    from causalkit.analysis.advice import Advice
    from causalkit.analysis.effects import Effect, Estimator
    from causalkit.analysis.effects.answer import Value
    from causalkit.analysis.effects.drivers import Drivers
    from causalkit.analysis.effects.horizon import Horizon
    from causalkit.analysis.fit.searched import SearchedFit
    from causalkit.analysis.stability.stability import Stability
    from causalkit.analysis.total_effects import TotalEffects
    from causalkit.report.picture import Picture, PlotOptions


_REMADE = ("_explainer", "_estimator")  # what a pickle leaves out


@attrs.frozen(slots=False, eq=False, repr=False)
class Result(Record):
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

    _files: tuple[str, ...] = ()  # that this result was read from

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name not in _REMADE}

    @property
    def inputs(self) -> tuple[str, ...]:
        """The files behind this result, which it will not write over."""
        return self._files + ((self._data.source,) if self._data and self._data.source else ())

    def dag(self) -> Graph:
        """One DAG that the graph stands for."""
        return self.graph.dag()

    def summary_graph(self) -> SummaryGraph:
        """The graph with one node a series, and the lags on its edges."""
        return summary_of(self.graph, self._window)

    def to_networkx(self) -> Any:
        """A `DiGraph` whose edges carry their `mark`."""
        return self.graph.to_networkx()

    def explain(self, a: str, b: str) -> str:
        """Why the two variables are linked as they are, or are not."""
        self._pair(a, b)
        if (latest := self._window.latest(a, b)) == (a, b):
            lines = self._explainer.reasons(a, b)
        else:
            lines = [self._explainer.recorded(a, b)[0], "The graph repeats at every step."]
            lines += self._explainer.reasons(*latest)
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

    def fit(self, *, wishart: bool = False) -> SearchedFit:
        """The mechanisms of `dag()`, how well they fit, and rows drawn from them."""
        from causalkit.analysis.fit.searched import SearchedFit

        data = usual(self.data, self.changes).select(self.graph.nodes)
        scorer, lost = self._explainer.scorer, self._trace.curved
        return SearchedFit(data, self.graph, wishart, scorer=scorer, lost=lost)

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
        own: dict[str, Any] = {"probability": self._support, "curved": self._trace.curved}
        return plot(
            self.graph, path, data=data, ties=self.ties, inputs=self.inputs, **own, **options
        )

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
        known = self._data, recipe, self._explainer.recorded, self._support, stability
        with progress_display(progress) as display:
            text = page(Contents(self, *known, effort, display, self._trace.curved))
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
            from causalkit.report.sizes import curved_variables

            with suppress(DataError, GraphError):  # a graph with no fit has no curves to lose
                self._trace.curved = curved_variables(self.fit())
        fields = attrs.fields(Record)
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

    @property
    def _support(self) -> Support | None:
        """The probability of each mark, if the algorithm gives any."""
        if (shares := self._trace.probabilities) is None:
            return None
        return Support(
            lambda a, b: self.marks(a, b) or {},
            lambda: ((self._names[a], self._names[b]) for a, b in shares),
        )

    @cached_property
    def _explainer(self) -> Explainer:
        return Explainer(self.graph, self.algorithm, self.knowledge, self._trace, self._data)

    @cached_property
    def _estimator(self) -> Estimator:
        from causalkit.analysis.effects import Estimator
        from causalkit.running.alternatives import likely_graphs

        # A copy makes no cycle of references, so a dropped result frees its table at once.
        return Estimator(self.data, likely_graphs(copy(self), self._trace), self.changes)
