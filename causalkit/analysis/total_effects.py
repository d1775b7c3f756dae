"""Every total effect at once."""

from contextlib import suppress
from typing import Any, overload

import attrs
import numpy as np

from causalkit.analysis.effects import Estimator, Graphs, Range
from causalkit.analysis.effects.answer import Value
from causalkit.analysis.effects.drivers import Drivers, drivers
from causalkit.analysis.effects.ranges import LinearRanges
from causalkit.analysis.equations import Equations
from causalkit.arrays import Floats
from causalkit.data.data import Data
from causalkit.errors import GraphError, OptionError
from causalkit.graph.formats import GraphLike, as_graph
from causalkit.graph.graph import Graph


@attrs.frozen(eq=False)
class TotalEffects:
    """The range of each total effect, at [cause, effect] in the order of `names`.

    Both ends are NaN where hidden causes leave the effect unknown, or where a variable is a
    category whose levels have no order.
    """

    graph: Graph = attrs.field(repr=False)
    low: Floats
    high: Floats

    @property
    def names(self) -> tuple[str, ...]:
        return self.graph.nodes

    def __getitem__(self, pair: tuple[str, str]) -> Range:
        at = self.graph.index(pair[0]), self.graph.index(pair[1])
        return Range(float(self.low[at]), float(self.high[at]))


@overload
def total_effects(data: Any, graph: GraphLike) -> TotalEffects: ...
@overload
def total_effects(
    data: Any, graph: GraphLike, on: str, outcome: Value | None = None
) -> Drivers: ...
def total_effects(
    data: Any, graph: GraphLike, on: str | None = None, outcome: Value | None = None
) -> TotalEffects | Drivers:
    """The range of each variable's total effect on each other, or a ranking of those on one.

    Args:
        data: A table, in any form that `discover` takes.
        graph: A `Graph`, a graph file or a networkx graph.
        on: Give the `Effect` of every possible cause on this variable, the largest first.
        outcome: The level of that variable whose probability is wanted.

    Example:
        >>> graph = ck.Graph.from_edges([("bmi", "bp"), ("bp", "progression")])
        >>> print(ck.total_effects(ck.example(), graph)["bmi", "progression"])
        3.046
        >>> [each.cause for each in ck.total_effects(ck.example(), graph, on="progression")]
        ['bmi', 'bp']
    """
    return all_effects(Estimator(Data.read(data), Graphs(as_graph(graph))), on, outcome)


def all_effects(
    estimator: Estimator, on: str | None, outcome: Value | None
) -> TotalEffects | Drivers:
    if on is not None:
        return drivers(estimator, on, outcome)
    if outcome is not None:
        raise OptionError("outcome is a level of the variable that on= names, so give that too.")
    graphs, graph = estimator.graphs, estimator.graphs.graph
    if graph.kind == "pag" or graph.hidden or graphs.in_conflict or estimator.data.unordered:
        return TotalEffects(graph, *_pair_by_pair(estimator))
    table = estimator.data.select(graph.nodes)
    low, high = LinearRanges(table, graph, graphs.member).every_total()
    back = np.ix_(*[[graphs.at[name] for name in graph.nodes]] * 2)
    for dag in graphs.own if graphs.toss_ups else ():
        total = Equations(estimator.data.correlation, dag.parents).total[back]
        np.minimum(low, total, out=low)
        np.maximum(high, total, out=high)
    for end in (low, high):
        np.fill_diagonal(end, 1.0)
        end *= table.sd
        end /= table.sd[:, None]
    return TotalEffects(graph, low, high)


def _pair_by_pair(estimator: Estimator) -> tuple[Floats, Floats]:
    graph, paths = estimator.graphs.graph, estimator.graphs.paths
    ends = np.array([np.eye(len(graph.nodes))] * 2)
    unitless = {*graph.hidden, *estimator.data.unordered}
    for x, cause in enumerate(graph.nodes):
        for effect in paths.downstream([cause]) - {cause}:
            ends[:, x, graph.index(effect)] = np.nan
            if unitless.isdisjoint((cause, effect)):
                with suppress(GraphError):
                    ends[:, x, graph.index(effect)] = estimator.total(cause, effect)
    return ends[0], ends[1]
