"""Every total effect at once."""

from contextlib import suppress
from typing import Any

import attrs
import numpy as np

from causalkit.analysis.effects import ROUNDING, Range, identified
from causalkit.analysis.equations import equations_of
from causalkit.analysis.graph_data import data_for, refuse_categories
from causalkit.analysis.identification import Paths
from causalkit.analysis.parent_sets import closed, parent_sets
from causalkit.arrays import Floats
from causalkit.data.data import Data
from causalkit.errors import GraphError
from causalkit.graph.formats import GraphLike, as_graph
from causalkit.graph.graph import Graph
from causalkit.parts.least_squares import regress_each


@attrs.frozen(eq=False)
class TotalEffects:
    """The range of each total effect, at [cause, effect] in the order of `names`.

    Both ends are NaN where a PAG does not identify the effect.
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


def total_effects(data: Any, graph: GraphLike) -> TotalEffects:
    """The total effect of each variable on each other, in the data's units.

    Args:
        data: A table, in any form that `discover` takes.
        graph: A `Graph`, a graph file or a networkx graph.

    Example:
        >>> graph = ck.Graph.from_edges([("bmi", "bp"), ("bp", "progression")])
        >>> print(ck.total_effects(ck.example(), graph)["bmi", "progression"])
        3.046
    """
    found = as_graph(graph)
    table = data_for(data, found)
    refuse_categories(table, "A table of all effects")
    ends = (_in_pag if found.kind == "pag" else _in_dags)(table, found)
    for end in ends:
        np.fill_diagonal(end, 1.0)
        end *= table.sd
        end /= table.sd[:, None]
    return TotalEffects(found, *ends)


def _in_dags(data: Data, graph: Graph) -> tuple[Floats, Floats]:
    equations = equations_of(data, graph.dag())
    low = equations.total.copy()
    high, pattern = low.copy(), closed(graph)
    families = [
        [x, *parents]
        for x, undecided in enumerate(pattern.undecided)
        if undecided
        for parents in parent_sets(pattern, x, data.names[x])
    ]
    if families:
        implied = equations.implied
        for fitted in regress_each(implied, np.zeros(len(families), dtype=np.int64), families):
            for family, weights in zip(fitted.parents, fitted.inverse[:, 0], strict=True):
                row, x = weights @ implied[family], family[0]
                row[family] = row[np.abs(row) < ROUNDING] = 0.0
                np.minimum(low[x], row, out=low[x])
                np.maximum(high[x], row, out=high[x])
    return low, high


def _in_pag(data: Data, graph: Graph) -> tuple[Floats, Floats]:
    values, paths = np.zeros((data.p, data.p)), Paths(graph)
    for x, cause in enumerate(graph.nodes):
        for effect in paths.downstream([cause]) - {cause}:
            values[x, graph.index(effect)] = np.nan
            with suppress(GraphError):
                values[x, graph.index(effect)] = identified(data, paths, cause, effect)[1]
    return values, values.copy()
