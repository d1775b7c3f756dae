"""One search of a run: putting its problem together, running it, and checking its graph."""

from collections.abc import Iterator
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

import attrs
import numpy as np

from causalkit.algorithm import Algorithm, as_algorithm, bind
from causalkit.arrays import read_only
from causalkit.data.data import Data
from causalkit.data.reading import option
from causalkit.errors import DataError, GraphError, OptionError
from causalkit.graph.graph import Graph
from causalkit.graph.knowledge import Knowledge
from causalkit.parts.bound import Bound
from causalkit.parts.problem import Problem
from causalkit.parts.protocols import PartKind
from causalkit.parts.run import Run
from causalkit.parts.trace import Trace

if TYPE_CHECKING:
    from causalkit.experiments.assumed import Assumed
    from causalkit.experiments.study import Study

_SINGLE_SLOTS: tuple[PartKind, ...] = ("precedence", "scorer", "test")


class Stage:
    """An algorithm made ready for one table. What cannot work is refused here, before any search.

    `data` must be in name order.
    """

    def __init__(self, algorithm: Algorithm, data: Data, knowledge: Knowledge) -> None:
        self.data, self.knowledge = data, knowledge
        self.search = bind("search", algorithm.search, data)
        self.algorithm = algorithm = self._with_defaults(algorithm)
        self._refuse_ignored_parts()
        self.parts: dict[str, Any] = {
            slot: bind(slot, given, data)
            for slot in _SINGLE_SLOTS
            if (given := getattr(algorithm, slot)) is not None
        }
        if algorithm.filters:
            self.parts["filters"] = [bind("filter", each, data) for each in algorithm.filters]
        self.earlier = {
            slot: Stage(as_algorithm(given), data, knowledge)
            for slot in ("start", "within")
            if (given := getattr(algorithm, slot)) is not None
        }

    @property
    def bound(self) -> list[Bound]:
        singles = [self.parts[slot] for slot in _SINGLE_SLOTS if slot in self.parts]
        return [self.search, *singles, *self.parts.get("filters", ())]

    def _with_defaults(self, algorithm: Algorithm) -> Algorithm:
        defaults = self.search.traits.defaults
        empty = [slot for slot in defaults if getattr(algorithm, slot) in (None, ())]
        filled = {slot: defaults[slot] for slot in empty}
        return attrs.evolve(algorithm, **filled) if filled else algorithm

    def _refuse_ignored_parts(self) -> None:
        uses = self.search.traits.uses
        if uses is None:
            return
        for slot in ("filters", *_SINGLE_SLOTS, "start"):
            if slot not in uses and getattr(self.algorithm, slot) not in (None, ()):
                raise OptionError(
                    f"The search {self.search.name!r} would ignore the {slot} that it was given. "
                    f"It uses: {', '.join(sorted(uses)) or 'no other part'}."
                )

    def problem(
        self, run: Run, trace: Trace, earlier: dict[str, Graph], assumed: "Assumed | None" = None
    ) -> Problem:
        """The search's problem, given the graphs of the earlier stages and any changes."""
        if saved := trace.details.get("experiments"):
            assumed = self._study.restored(saved)
        constraints = self.knowledge.constraints(self.data.names)
        if "within" in earlier:
            joined = earlier["within"].reordered(self.data.names).to_adjacency()
            joined = joined | joined.T  # the required arrows among them, as in any checked graph
            constraints = attrs.evolve(
                constraints,
                allowed=read_only(constraints.allowed & joined),
                apart=read_only(constraints.apart | ~joined),
            )
        start = {"start": earlier["start"]} if "start" in earlier else {}
        parts = self.parts | start
        if assumed:
            plain = Problem(self.data, constraints, parts, run, trace)
            parts = parts | {"scorer": self._study.scorer(assumed, plain)}
        return Problem(self.data, constraints, parts, run, trace)

    def solve(self, run: Run) -> tuple[Graph, Trace]:
        """Run the earlier stages and then this one."""
        trace, earlier = Trace(), {}
        for slot, stage in self.earlier.items():
            earlier[slot], before = stage.solve(run)
            trace.notes += [note for note in before.notes if note not in trace.notes]
            trace.complete &= before.complete
        trace.within = earlier.get("within")
        trace.assumptions = list(self.search.traits.assumptions)
        if self.data.environments and "scorer" in self.parts:
            from causalkit.running.rounds import in_rounds

            return in_rounds(self._study, partial(self._search, run, earlier), trace)
        return self._search(run, earlier, trace, None)[0], trace

    def _search(
        self, run: Run, earlier: dict[str, Graph], trace: Trace, assumed: "Assumed | None"
    ) -> tuple[Graph, Problem]:
        problem = self.problem(run, trace, earlier, assumed)
        try:
            with self.search.blamed():
                graph = self.search.part(problem)
        except GraphError as error:
            raise self.search.fault(f"made an invalid graph. {error}") from error
        self._check(graph, problem, trace)
        trace.notes = list(dict.fromkeys([*self.view_notes(), *trace.notes]))
        return graph, problem

    @cached_property
    def _study(self) -> "Study":
        from causalkit.experiments.study import Study

        if not self.data.environments:
            raise DataError(
                "The search read each environment's rows, so give the table too: data=, or --data."
            )
        assert self.algorithm.scorer is not None
        return Study(self.algorithm.scorer, self.parts["scorer"])

    def view_notes(self) -> Iterator[str]:
        """What was done to the table to give it to these parts."""
        data, parts = self.data, self.bound[1:] or self.bound
        if data.moments_made and any(each.reads_moments for each in parts):
            yield from data.moment_notes
            yield from data.row_notes if any(each.needs_rows for each in self.bound) else ()
        if data.has_rows and not all(each.reads_moments for each in parts):
            if data.rows_used > data.row_count:
                yield (
                    f"Counts need rows, so a seeded sample served: {data.row_count:,} of "
                    f"{data.rows_used:,}. To use more, set {option('max_rows')}."
                )
            if (holes := np.isnan(data.values).sum(axis=0)).any():
                yield (
                    f"Missing cells: {holes.sum():,}, most in {data.names[holes.argmax()]!r} "
                    f"({holes.max():,} of {data.row_count:,}). Each was filled with a seeded draw "
                    "given the rest of its row, assuming that values are missing at random."
                )
            if data.unmeasured:
                from causalkit.data.views.missing import unmeasured_note

                yield unmeasured_note(data.unmeasured)

    def _check(self, graph: object, problem: Problem, trace: Trace) -> None:
        if not isinstance(graph, Graph):
            raise self.search.fault(f"must return a ck.Graph, not {type(graph).__name__}.")
        if set(graph.nodes) != set(self.data.names):
            raise self.search.fault("must return a graph whose nodes are problem.data.names.")
        if violation := self.knowledge.violation(graph):
            raise self.search.fault(f"returned a graph that breaks the knowledge: {violation}.")
        if problem._unread and self.search.traits.uses is None:
            ignored = " and ".join(sorted(problem._unread))
            raise self.search.fault(f"ignored the {ignored} that it was given.")
        if trace.screened or trace.within:
            allowed = getattr(problem, trace.screened or "candidates")
            at = {name: index for index, name in enumerate(self.data.names)}
            for edge in graph.edges:
                a, b = at[edge.source], at[edge.target]
                # Knowledge that bans both arrows leaves room for a hidden common cause. No
                # other edge gets this far there.
                unjudged = not (problem.candidates[a, b] or problem.candidates[b, a])
                hidden = unjudged and not problem.apart[a, b]
                if not (allowed[a, b] or allowed[b, a] or hidden):
                    raise self.search.fault(f"returned {edge}, which it was not allowed to add.")
