"""The search of one resample."""

from collections.abc import Iterable

from causalkit.algorithm import Algorithm
from causalkit.analysis.stability.resamples import Resampler
from causalkit.data.data import Data
from causalkit.graph.edges import Edge
from causalkit.graph.graph import Graph
from causalkit.graph.knowledge import Knowledge
from causalkit.parts.run import Run
from causalkit.running.plan import Plan


def search_resample(
    resampler: Resampler,
    algorithm: Algorithm,
    knowledge: Knowledge,
    time_limit: float | None,
    index: int,
) -> tuple[Graph, bool]:
    """Its graph, and whether the search finished."""

    def search(resample: Data) -> tuple[Graph, bool]:
        plan, names = Plan(algorithm, resample, knowledge), resample.names
        with Run(resampler.search_seed(index), 1, time_limit) as run:
            graph, trace = plan.solve(run)
        ties = [(names[a], names[b]) for a, b in trace.ties]
        return _untied(graph, ties, knowledge), trace.complete

    return resampler.apply(index, search)


def _untied(graph: Graph, ties: Iterable[tuple[str, str]], knowledge: Knowledge) -> Graph:
    """A tie falls the same way in every resample, which would pass for a steady direction."""
    if not (loose := {(a, b) for a, b in ties if not knowledge.ban(b, a)} - {*knowledge.required}):
        return graph
    edges = [Edge(a, b, "---" if (a, b) in loose else mark) for a, b, mark in graph.edges]
    return Graph(graph.nodes, edges, "pdag")
