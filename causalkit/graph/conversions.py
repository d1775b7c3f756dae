"""Edges from and to the two forms that other Python tools take: a matrix and a networkx graph."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from causalkit.arrays import Bools, pairs_in
from causalkit.errors import GraphError
from causalkit.graph.edges import Edge, Kind, mirrored


def adjacency_edges(matrix: ArrayLike, nodes: Sequence[str]) -> list[Edge]:
    linked = np.asarray(matrix, dtype=bool)
    if linked.shape != (len(nodes), len(nodes)):
        raise GraphError(f"A matrix of shape {linked.shape} does not fit {len(nodes)} nodes.")
    return [Edge(nodes[a], nodes[b], "---" if linked[b, a] else "-->") for a, b in pairs_in(linked)]


def as_adjacency(positions: Mapping[str, int], edges: Iterable[Edge]) -> Bools:
    matrix = np.zeros((len(positions),) * 2, dtype=bool)
    for source, target, mark in edges:
        a, b = positions[source], positions[target]
        matrix[a, b], matrix[b, a] = True, mirrored(mark) == mark
    return matrix


def networkx_edges(graph: Any) -> list[Edge]:
    return [
        Edge(a, b, mark or ("---" if graph.has_edge(b, a) else "-->"))
        for a, b, mark in graph.edges(data="mark")
    ]


def as_networkx(nodes: Iterable[str], edges: Iterable[Edge], kind: Kind) -> Any:
    import networkx

    graph = networkx.DiGraph(kind=kind)
    graph.add_nodes_from(nodes)
    for source, target, mark in edges:
        graph.add_edge(source, target, mark=mark)
        if mirrored(mark) == mark:
            graph.add_edge(target, source, mark=mark)
    return graph
