"""What all the DAGs of a graph say about the strength of each edge."""

from collections import defaultdict
from collections.abc import Collection

from causalkit.analysis.effects import Range
from causalkit.analysis.equations import inverses
from causalkit.analysis.parent_sets import closed, parent_sets
from causalkit.data.data import Data
from causalkit.errors import GraphError
from causalkit.graph.graph import Edge, Graph
from causalkit.report.lettering import number

# With more edges than this among a variable's undecided neighbours, its possible sets of parents
# can run past a thousand, and its edges are given no strength.
_MOST_TANGLED = 45


def strengths(data: Data, graph: Graph, edges: Collection[Edge]) -> dict[Edge, Range]:
    """The range of each edge's standardised coefficient, either way round if it is undirected.

    `data` is in the graph's order. A PAG has no coefficients. A graph whose undecided edges fit no
    DAG has them only for arrows into variables that have no such edge.
    """
    if graph.kind == "pag":
        return {}
    try:
        graph.dag()
        pattern, in_conflict = closed(graph), False
    except GraphError:
        pattern, in_conflict = graph.to_pattern(), True
    values, known = defaultdict(list), set()
    for node in {graph.index(name) for edge in edges for name in edge[:2]}:
        around = pattern.undecided[node]
        tangle = sum(len(pattern.neighbours(each) & around) for each in around) / 2
        if (around and in_conflict) or tangle > _MOST_TANGLED:
            continue
        sets = [each for each in parent_sets(pattern, node, graph.nodes[node]) if each]
        if any(len(each) + 2 > data.n for each in sets):
            continue
        known.add(graph.nodes[node])
        for _, parents, inverse in inverses(data.correlation, sets):
            betas = inverse @ data.correlation[node, parents][..., None]
            for parent, beta in zip(parents.ravel().tolist(), betas.ravel().tolist(), strict=True):
                values[frozenset((graph.nodes[parent], graph.nodes[node]))].append(beta)
    return {
        edge: Range(min(values[frozenset(edge[:2])]), max(values[frozenset(edge[:2])]))
        for edge in edges
        if edge.target in known and (edge.mark == "-->" or edge.source in known)
    }


def format_range(strength: Range) -> str:
    return " to ".join(dict.fromkeys(map(number, strength)))
