"""What all the DAGs of a graph say about the strength of each edge."""

from collections import defaultdict
from collections.abc import Collection, Sequence

import numpy as np

from causalkit.analysis.effects import Range
from causalkit.analysis.parent_sets import closed, parent_sets
from causalkit.data.data import Data
from causalkit.errors import GraphError, listed
from causalkit.graph.edges import Edge
from causalkit.graph.graph import Graph
from causalkit.graph.names import in_name_order
from causalkit.output import printable
from causalkit.parts.least_squares import regress_each
from causalkit.report.numbers import number
from causalkit.report.sizes import Partials

# With more edges than this among a variable's undecided neighbours, its possible sets of parents
# can run past a thousand, and its edges are given no strength.
_MOST_TANGLED = 45
_MOST_CAPTIONED = 4  # variables whose levels a caption lists


class Strengths(dict[Edge, Range]):
    """The edges that have a coefficient, and what a reader must know about those of categories."""

    captions: Sequence[str] = ()


def strengths(data: Data, graph: Graph, edges: Collection[Edge]) -> Strengths:
    """The range of each edge's standardised coefficient, either way round if it is undirected.

    `data` is in the graph's order. A PAG has no coefficients, and nor has an edge of an unordered
    category. A graph whose undecided edges fit no DAG has them only for arrows into variables that
    have no such edge.
    """
    found = Strengths()
    if graph.kind == "pag":
        return found
    unordered = set(data.unordered)
    if signed := [edge for edge in edges if unordered.isdisjoint(edge[:2])]:
        if (numbers := data.select([x for x in data.names if x not in unordered])).has_moments:
            found.update(_coefficients(data, numbers, graph, signed))
        elif not data.has_rows:
            found.captions = ["Coefficients need the table (--data), which a saved result lacks."]
            return found
    found.captions = _captions(data, edges, found)
    return found


def _captions(data: Data, edges: Collection[Edge], found: Strengths) -> list[str]:
    captions = []
    signed = {name for edge in found for name in edge[:2]}
    steps = [
        f"{name} from {levels[0]!r} to {levels[-1]!r}"
        for name in in_name_order(signed)
        if (levels := data.levels[name])
    ]
    if len(steps) > _MOST_CAPTIONED:
        captions.append("Signs follow the order of each variable's levels.")
    elif steps:
        captions.append(f"For signs, a rise takes {'; '.join(steps)}.")
    if categories := {name for edge in edges for name in edge[:2]}.intersection(data.unordered):
        named = listed(in_name_order(categories), most=_MOST_CAPTIONED)
        captions.append(f"The levels of {named} have no order, so their edges have no sign.")
    return list(map(printable, captions))


def _coefficients(
    data: Data, numbers: Data, graph: Graph, edges: Collection[Edge]
) -> dict[Edge, Range]:
    """`numbers` is the table less its unordered categories, which are held fixed by dummies."""
    column = {graph.index(name): at for at, name in enumerate(numbers.names)}
    try:
        graph.dag()
        pattern, in_conflict = closed(graph), False
    except GraphError:
        pattern, in_conflict = graph.to_pattern(), True
    values, known, partials = defaultdict(list), set(), Partials(data, graph)
    for node in {graph.index(name) for edge in edges for name in edge[:2]}:
        around = pattern.undecided[node]
        tangle = sum(len(pattern.neighbours(each) & around) for each in around) / 2
        if (around and in_conflict) or tangle > _MOST_TANGLED:
            continue
        families = parent_sets(pattern, node, graph.nodes[node])
        sets = [[column[x] for x in each] for each in families if each and column.keys() >= {*each}]
        mixed = [each for each in families if not column.keys() >= {*each}]
        if any(len(each) + 2 > data.n for each in families) or (mixed and not data.has_rows):
            continue
        known.add(name := graph.nodes[node])
        for fitted in regress_each(numbers.correlation, np.full(len(sets), column[node]), sets):
            parents, betas = fitted.parents, fitted.coefficients
            for parent, beta in zip(parents.ravel().tolist(), betas.ravel().tolist(), strict=True):
                values[frozenset((numbers.names[parent], name))].append(beta)
        for family in mixed:
            for parent, beta in partials.slopes(node, family).items():
                values[frozenset((graph.nodes[parent], name))].append(beta)
    return {
        edge: Range(min(values[frozenset(edge[:2])]), max(values[frozenset(edge[:2])]))
        for edge in edges
        if edge.target in known and (edge.mark == "-->" or edge.source in known)
    }


def format_range(strength: Range) -> str:
    return " to ".join(dict.fromkeys(map(number, strength)))
