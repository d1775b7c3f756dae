"""The other likely graphs of a search, which its effects are averaged over."""

from collections.abc import Iterator, Sequence
from functools import partial

from causalkit.analysis.effects import Graphs
from causalkit.analysis.stability.resamples import Resampler, Scheme
from causalkit.errors import DataError, OptionError
from causalkit.graph.draws import Draws
from causalkit.graph.graph import Graph
from causalkit.graph.names import in_name_order
from causalkit.parts.trace import Trace
from causalkit.running.record import Record
from causalkit.running.resample import search_resample

# Each has 5% of the weight, so that one odd graph is just enough to stretch a 95% interval. A wide
# table gets fewer, as its searches are slow.
_RESAMPLES, _FEW_RESAMPLES, _WIDE = 19, 7, 200
_FRACTION = 0.5  # half of the rows stray from the table as far as the table does from the truth
_HELD = 0.75  # an arrow that is less likely, and is sometimes reversed, is a toss-up in ranges


def likely_graphs(found: Record, trace: Trace) -> Graphs:
    """A search's graph, with the arrows that are in doubt and the way to other graphs."""
    graph = found.graph
    # With probabilities, a tied arrow is one more toss-up, and nothing rests on its direction.
    ties = [] if trace.graphs and graph.kind != "pag" else found.ties
    unsure = [
        (a, b)
        for a, b, mark in graph.edges
        if mark == "-->" and graph.kind != "pag" and (p := found.probability(a, b))
        if p.forward + p.undecided < _HELD and p.backward > (1 - _HELD) / 10
    ]
    toss_ups = [*found.toss_ups, *sorted({*unsure, *found.ties}.difference(ties))]
    others = partial(_alternatives, found, trace)
    return Graphs(graph, found.knowledge, ties, toss_ups, others, trace.curved)


def _alternatives(found: Record, trace: Trace) -> Draws | str:
    """The posterior's graphs, or else those of resamples, or else a note on why not."""
    names = tuple(in_name_order(found.graph.nodes))
    if trace.graphs and trace.graphs.names == names:
        return trace.graphs
    reason = "The time limit stopped it."
    if trace.complete:
        try:
            return Draws.of(names, [(each, 1.0) for each in (found.graph, *_again(found, names))])
        except (DataError, OptionError) as error:
            reason = str(error)
    if found.stability and set(found.stability.nodes) == set(names):
        return Draws.of(names, [(each, 1.0) for each in found.stability.graphs()])
    return f"The interval takes this one graph as right, as the search cannot be repeated. {reason}"


def _again(found: Record, names: Sequence[str]) -> Iterator[Graph]:
    data = found.data.select(names)
    resampler = Resampler(data, Scheme.of(data, _FRACTION, False, found.seed))
    for index in range(_RESAMPLES if len(names) <= _WIDE else _FEW_RESAMPLES):
        yield search_resample(resampler, found.algorithm, found.knowledge, None, index)[0]
