"""One graph that a PAG stands for."""

from causalkit.errors import GraphError
from causalkit.graph.graph import Graph


def member_of(graph: Graph) -> tuple[Graph, list[tuple[str, str]]]:
    """The arrows and the `<->` pairs of one of a graph's members. Only a PAG has such pairs.

    A PAG's `o->` edges become arrows, and its `o-o` edges are directed with no new collider. That
    gives the maximal ancestral graph with the fewest hidden causes (Zhang 2008, Theorem 2).
    """
    if graph.kind != "pag":
        return graph.dag(), []
    spouses = [(a, b) for a, b, mark in graph.drawn_edges if mark == "<->"]
    edges = [
        (a, b, "---" if mark == "o-o" else "-->") for a, b, mark in graph.edges if mark != "<->"
    ]
    dag = Graph(graph.nodes, edges, "pdag").dag()
    for a, b in spouses:
        if path := dag.path(a, b) or dag.path(b, a):
            raise GraphError(
                f"The graph is not ancestral: it has both {a} <-> {b} and {' --> '.join(path)}."
            )
    return dag, spouses
