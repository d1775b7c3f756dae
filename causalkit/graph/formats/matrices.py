"""Adjacency matrices, under the conventions of other tools."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from causalkit.arrays import Ints, pairs_in
from causalkit.errors import GraphError, OptionError, unknown
from causalkit.graph.formats.building import build
from causalkit.graph.graph import Graph

# For each mark read from a to b: the entries at [a, b] and at [b, a].
CONVENTIONS = {
    "networkx": {"-->": (1, 0)},
    "gcastle": {"-->": (1, 0), "---": (1, 1)},
    "flopsearch": {"-->": (1, 0), "---": (2, 2)},
    "lingam": {"-->": (0, 1)},
    "pcalg": {"-->": (0, 1), "---": (1, 1)},
    "pcalg-pag": {"-->": (2, 3), "<->": (2, 2), "o->": (2, 1), "o-o": (1, 1)},
    "causal-learn": {"-->": (-1, 1), "---": (-1, -1), "<->": (1, 1), "o->": (2, 1), "o-o": (2, 2)},
}
_WEIGHTED = ("networkx", "lingam")


def _codes(convention: str | None) -> dict[str, tuple[int, int]]:
    if convention is None:
        raise OptionError(f"Name the matrix's convention as its format: {', '.join(CONVENTIONS)}.")
    if convention not in CONVENTIONS:
        raise OptionError(unknown("matrix convention", convention, CONVENTIONS))
    return CONVENTIONS[convention]


def to_matrix(graph: Graph, convention: str) -> Ints:
    """The matrix that another tool would hold for a graph, in the order of its nodes.

    Args:
        graph: The graph to convert.
        convention: "networkx", "gcastle", "flopsearch", "lingam", "pcalg", "pcalg-pag" or
            "causal-learn".

    Example:
        >>> ck.to_matrix(ck.Graph.from_edges([("rain", "wet")]), "causal-learn").tolist()
        [[0, -1], [1, 0]]
    """
    if not isinstance(graph, Graph):
        raise GraphError(f"Expected a ck.Graph, such as result.graph, not {type(graph).__name__}.")
    codes = _codes(convention)
    if graph.kind == "pag" and "o-o" not in codes:
        raise GraphError(
            f"A {convention} matrix cannot hold a PAG, whose edges allow hidden causes. "
            "Use pcalg-pag or causal-learn."
        )
    matrix = np.zeros((len(graph.nodes),) * 2, dtype=np.int64)
    for edge in graph.edges:
        if edge.mark not in codes:
            raise GraphError(
                f"A {convention} matrix cannot hold {edge}. Use another format, or export one DAG "
                "of the graph: .dag(), or --dag."
            )
        a, b = graph.index(edge.source), graph.index(edge.target)
        matrix[a, b], matrix[b, a] = codes[edge.mark]
    return matrix


def from_matrix(given: ArrayLike, convention: str | None, nodes: Sequence[str] | None) -> Graph:
    """The graph in an array. Its variables are `nodes`, a frame's columns, or x0, x1, ..."""
    marks = {entries: mark for mark, entries in _codes(convention).items()}
    try:
        matrix = np.asarray(given, dtype=float)
    except (TypeError, ValueError):
        raise GraphError("Expected a graph file, or a square matrix of numbers.") from None
    if matrix.ndim != 2 or len(matrix) != matrix.shape[1]:
        raise GraphError(f"A graph's matrix is square, not of shape {matrix.shape}.")
    if np.isnan(matrix).any():
        raise GraphError("The matrix holds NaN, which is neither an edge nor its absence.")
    labels = getattr(given, "columns", None) if nodes is None else nodes
    names = [f"x{i}" for i in range(len(matrix))] if labels is None else list(map(str, labels))
    if len(names) != len(matrix):
        raise GraphError(f"There are {len(names)} names for {len(matrix)} rows of the matrix.")
    linked = matrix != 0
    entries, edges = linked if convention in _WEIGHTED else matrix, []
    for a, b in pairs_in(np.triu(linked | linked.T)):
        there, back = entries[a, b].item(), entries[b, a].item()
        if (there, back) in marks:
            edges.append((names[a], names[b], marks[there, back]))
        elif (back, there) in marks:
            edges.append((names[b], names[a], marks[back, there]))
        else:
            raise GraphError(
                f"The entries {matrix[a, b]:g} and {matrix[b, a]:g} between {names[a]!r} and "
                f"{names[b]!r} are no edge that we read in a {convention} matrix."
            )
    if len(set(names)) < len(names):
        return Graph(names, ())  # which says which names are repeated
    return build(names, edges, "pag" if convention == "pcalg-pag" else None)
