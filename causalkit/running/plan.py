"""The searches that a table needs, and joining their graphs.

Independent rows need one. With lags, only the edges into the present are sought, and then repeated
at each earlier step. Variables that are fixed for each subject get a second search, on one row a
subject, from which only their own edges are kept.
"""

from collections.abc import Callable, Collection, Iterable
from itertools import combinations, product, starmap
from typing import TypeVar

import attrs

from causalkit.algorithm import Algorithm
from causalkit.data.data import Data
from causalkit.errors import DataError, listed
from causalkit.graph.edges import Edge, Kind
from causalkit.graph.graph import Graph
from causalkit.graph.knowledge import Knowledge
from causalkit.graph.lagged import Window
from causalkit.parts.kinds import CategoryError
from causalkit.parts.run import Run
from causalkit.parts.trace import Trace
from causalkit.running.stage import Stage
from causalkit.running.subjects import between, within

_Pairs = Callable[[str, str], Iterable[tuple[str, str]]]
_Found = TypeVar("_Found")
_FEWEST_SUBJECTS = 8  # fewer cannot show even a correlation of 0.9 among a few variables


class Plan:
    """An algorithm made ready for a table, in name order, whose rows may not be independent.

    Attributes:
        stage: The main search. Its variables are those of `data`, and then any of its own.
    """

    def __init__(self, algorithm: Algorithm, data: Data, knowledge: Knowledge) -> None:
        self.data, self.knowledge, self._window = data, knowledge, Window(data.copies)
        self._fixed = set(data.structure.fixed).intersection(data.names)
        table = within(data)
        self._extra = table.names[data.p :]
        self.stage = Stage(algorithm, table, self._knowledge_within())
        if data.has_rows and self._fixed.intersection(data.unordered):
            try:  # a part that takes only numbers refuses now, and not after the first search
                Stage(algorithm, between(data), Knowledge())
            except DataError as error:
                if isinstance(error, CategoryError):
                    raise

    def solve(self, run: Run) -> tuple[Graph, Trace]:
        graph, own = self.stage.solve(run)
        if not (self._window.lags or self._fixed or self._extra):
            return graph, own
        trace = attrs.evolve(own, remarks={}, ties=[], probabilities=None, marks=None, graphs=None)
        if self._extra:
            trace.details["covariates"] = list(self._extra)
        edges = self._adopt(trace, graph, own, self.stage.data.names, self._pairs_within)
        if self._fixed and (found := self._solve_between(graph, run, trace)):
            edges += self._adopt(trace, *found, self._pairs_between)
        kind: Kind = "pdag" if graph.kind == "cpdag" else graph.kind
        if kind == "dag" and any(edge.mark == "---" for edge in edges):
            kind = "pdag"
        return Graph(self.data.names, edges, kind), trace

    # What each search may find

    def _latest(self) -> Knowledge:
        """The knowledge, with each rule about earlier steps moved to the present."""
        known, latest = self.knowledge, self._window.latest
        if not self._window.lags:
            return known
        return attrs.evolve(
            known,
            required=list(starmap(latest, known.required)),
            forbidden=list(starmap(latest, known.forbidden)),
            nonadjacent=list(starmap(latest, known.nonadjacent)),
        )

    def _knowledge_within(self) -> Knowledge:
        known, names, fixed, extra = self._latest(), self.data.names, self._fixed, self._extra
        if self._window.lags:
            present = [name for name in self.data.tiers[-1] if name in names]
            past = [*sorted(set(names).difference(present)), *extra]
            known = attrs.evolve(known, tiers=[past, present], closed_tiers=[0])
        if calendar := sorted(set(self.data.structure.calendar).intersection(names)):
            inward = product(sorted(set(names).difference(calendar)), calendar)
            banned = [each for each in inward if each not in known.required]
            known = attrs.evolve(known, forbidden=[*known.forbidden, *banned])
        if not (fixed or extra):
            return known
        apart = [(a, b) for a, b in product(sorted(fixed), (*names, *extra)) if a != b]
        return attrs.evolve(
            known,
            required=[arrow for arrow in known.required if fixed.isdisjoint(arrow)],
            forbidden=[*known.forbidden, *product(names, extra)],
            nonadjacent=[*known.nonadjacent, *apart, *combinations(extra, 2)],
            exogenous=known.exogenous and known.exogenous + extra,
        )

    def _knowledge_between(self, names: Collection[str], graph: Graph) -> Knowledge:
        """What changes cannot cause what does not, unless the user says that it comes first."""
        known, held = self._latest(), set(names)
        arrows = [*known.required, *((a, b) for a, b, mark in graph.edges if mark == "-->")]
        known = attrs.evolve(known, required=[each for each in arrows if held.issuperset(each)])
        backwards = [
            (a, b)
            for a, b in product(sorted(held - self._fixed), sorted(held & self._fixed))
            if not known.precedes(a, b) and (a, b) not in known.required
        ]
        known = attrs.evolve(known, forbidden=[*known.forbidden, *backwards])
        return known.without(set(known.names) - held)

    def _solve_between(
        self, graph: Graph, run: Run, trace: Trace
    ) -> tuple[Graph, Trace, tuple[str, ...]] | None:
        table, subject = between(self.data), self.data.structure.subject
        try:
            if table.row_count < _FEWEST_SUBJECTS or self._fixed.isdisjoint(table.names):
                raise DataError(f"It has only {table.row_count} values.")
            known = self._knowledge_between(table.names, graph)
            found, own = Stage(self.stage.algorithm, table, known).solve(run)
        except CategoryError:
            raise
        except DataError as error:
            trace.notes.append(
                f"No edge was sought at {listed(sorted(self._fixed))}, which count once for each "
                f"{subject!r}. {error}"
            )
            imposed = [each for each in self.knowledge.required if self._fixed.intersection(each)]
            return Graph(self.data.names, imposed), Trace(), self.data.names
        trace.complete &= own.complete
        at = {name: place for place, name in enumerate(table.names)}
        said = f"It was judged on one row for each {subject!r}: {table.row_count:,} in all."
        for a, b, _ in found.edges:
            own.remark(at[a], at[b], said)
        return found, own, table.names

    # Joining

    def _pairs_within(self, a: str, b: str) -> list[tuple[str, str]]:
        """The pairs of the whole graph that a pair of the main search stands for."""
        if a in self._extra or b in self._extra:
            return []
        return [(a, b), *self._window.earlier(a, b)]

    def _pairs_between(self, a: str, b: str) -> list[tuple[str, str]]:
        return [] if self._fixed.isdisjoint((a, b)) else self._pairs_within(a, b)

    def _adopt(
        self, trace: Trace, graph: Graph, own: Trace, names: tuple[str, ...], pairs: _Pairs
    ) -> list[Edge]:
        """The edges that a search gives the whole graph. What it found of them goes to `trace`."""
        place = {name: at for at, name in enumerate(self.data.names)}

        def moved(a: int, b: int) -> list[tuple[int, int]]:
            return [(place[x], place[y]) for x, y in pairs(names[a], names[b])]

        def rekeyed(found: dict[tuple[int, int], _Found]) -> dict[tuple[int, int], _Found]:
            return {pair: value for old, value in found.items() for pair in moved(*old)}

        trace.ties += [pair for tie in own.ties for pair in moved(*tie)]
        trace.remarks |= {(min(at), max(at)): said for at, said in rekeyed(own.remarks).items()}
        if own.probabilities is not None:
            trace.add_probabilities(rekeyed(own.probabilities))
        if own.marks is not None:
            trace.add_marks(rekeyed(own.marks))
        if own.graphs:
            draws = own.graphs.moved(self.data.names, moved)
            trace.graphs = trace.graphs.joined(draws) if trace.graphs else draws
        return [Edge(*pair, mark) for a, b, mark in graph.edges for pair in pairs(a, b)]
