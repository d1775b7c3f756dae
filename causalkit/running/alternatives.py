"""The other likely graphs of a search, which its effects are averaged over."""

from collections.abc import Iterable
from functools import partial

import attrs

from causalkit.algorithm import Algorithm
from causalkit.analysis.stability.resamples import Resampler, Scheme
from causalkit.analysis.stability.stability import Stability
from causalkit.data.data import Data
from causalkit.errors import DataError, OptionError
from causalkit.graph.draws import Draws
from causalkit.graph.graph import Edge, Graph
from causalkit.graph.knowledge import Knowledge
from causalkit.parts.run import Run
from causalkit.parts.trace import Trace
from causalkit.running.plan import Plan

# Each has 5% of the weight, so that one odd graph is just enough to stretch a 95% interval. A wide
# table gets fewer, as its searches are slow.
_RESAMPLES, _FEW_RESAMPLES, _WIDE = 19, 7, 200


def untied(graph: Graph, ties: Iterable[tuple[str, str]], knowledge: Knowledge) -> Graph:
    """A tie falls the same way in every resample, which would pass for a steady direction."""
    if not (loose := {(a, b) for a, b in ties if not knowledge.ban(b, a)} - {*knowledge.required}):
        return graph
    edges = [Edge(a, b, "---" if (a, b) in loose else mark) for a, b, mark in graph.edges]
    return Graph(graph.nodes, edges, "pdag")


@attrs.frozen(eq=False)
class Alternatives:
    """A search and what it found. `data` is in name order."""

    found: Graph
    data: Data
    algorithm: Algorithm
    knowledge: Knowledge
    seed: int
    trace: Trace
    stability: Stability | None

    def __call__(self) -> Draws | str:
        """The posterior's graphs, or else those of resamples, or else a note on why not."""
        names = self.data.names
        if self.trace.graphs and self.trace.graphs.names == names:
            return self.trace.graphs
        if self.stability and set(self.stability.nodes) == set(names):
            return Draws.of(names, [(graph, 1.0) for graph in self.stability.graphs()])
        excuse = "The interval takes this one graph as right, as the search cannot be repeated."
        if not self.trace.complete:
            return f"{excuse} The time limit stopped it."
        try:
            resampler = Resampler(self.data, Scheme.of(self.data, None, False, self.seed))
            graphs = [
                resampler.apply(at, partial(self._search, resampler.search_seed(at)))
                for at in range(_RESAMPLES if len(names) <= _WIDE else _FEW_RESAMPLES)
            ]
        except (DataError, OptionError) as error:
            return f"{excuse} {error}"
        return Draws.of(names, [(graph, 1.0) for graph in (self.found, *graphs)])

    def _search(self, seed: int, resample: Data) -> Graph:
        with Run(seed, 1) as run:
            graph, trace = Plan(self.algorithm, resample, self.knowledge).solve(run)
        names = resample.names
        return untied(graph, [(names[a], names[b]) for a, b in trace.ties], self.knowledge)
