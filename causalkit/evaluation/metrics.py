"""Errors of an estimated graph against a known one."""

import math
from collections.abc import Set
from typing import Literal

import attrs
import numpy as np

from causalkit.errors import GraphError, OptionError, listed, missing_extra, unknown
from causalkit.graph.edges import Edge
from causalkit.graph.graph import Graph

_STRATEGIES = ("parent", "ancestor", "oset")


@attrs.frozen
class Errors:
    """How an estimate differs from the truth, by `errors`. A share of nothing is NaN.

    Attributes:
        shd: The pairs whose edge differs.
        missing, extra: The pairs that only the truth joins, and that only the estimate does.
        adjacency_precision, adjacency_recall, adjacency_f1: Of the joined pairs.
        arrowhead_precision, arrowhead_recall, arrowhead_f1: Of the arrowheads.

    Example:
        >>> errors(ck.Graph.from_edges([("a", "b")]), ck.Graph(["a", "b"], [])).missing
        1
    """

    shd: int
    missing: int
    extra: int
    adjacency_precision: float
    adjacency_recall: float
    adjacency_f1: float
    arrowhead_precision: float
    arrowhead_recall: float
    arrowhead_f1: float


def shd(truth: Graph, estimate: Graph) -> int:
    """The structural Hamming distance: how many pairs of variables differ in their edge.

    Args:
        truth, estimate: Graphs on the same nodes.

    Example:
        >>> shd(ck.Graph.from_edges([("a", "b")]), ck.Graph.from_edges([("b", "a")]))
        1
    """
    check_comparable(truth, estimate)
    return len(_pairs(set(truth.edges) ^ set(estimate.edges)))


def errors(truth: Graph, estimate: Graph) -> Errors:
    """Compare two graphs of any kinds, mark for mark.

    Args:
        truth, estimate: Graphs on the same nodes.

    Example:
        >>> found = errors(ck.Graph.from_edges([("a", "b")]), ck.Graph.from_edges([("b", "a")]))
        >>> found.adjacency_recall, found.arrowhead_recall
        (1.0, 0.0)
    """
    distance = shd(truth, estimate)
    true, found = _pairs(set(truth.edges)), _pairs(set(estimate.edges))
    return Errors(
        distance,
        len(true - found),
        len(found - true),
        *_agreement(true, found),
        *_agreement(arrowheads(truth), arrowheads(estimate)),
    )


def mixed_errors(truth: Graph, estimate: Graph) -> Errors:
    """`errors`, where a pair is right if it matches either the true DAG or its class.

    Columns of several kinds may reveal directions that the class leaves open. So a true arrow
    there is no error, and neither is an undirected edge.

    Args:
        truth: The true DAG.
        estimate: A graph of any kind.

    Example:
        >>> truth = Graph.from_edges([("a", "b")])
        >>> [mixed_errors(truth, Graph.from_edges([("a", "b", mark)])).shd
        ...  for mark in ("-->", "---", "<--")]
        [0, 0, 1]
    """
    check_comparable(truth, estimate)
    if truth.kind != "dag":
        raise GraphError(f"The true graph must be a DAG, not a {truth.kind}.")
    return errors(with_true_arrows(truth.cpdag(), truth, estimate), estimate)


def with_true_arrows(true_class: Graph, dag: Graph, estimate: Graph) -> Graph:
    """The class, with those of the DAG's arrows that the estimate has too."""
    shared = {frozenset(edge[:2]): edge for edge in set(dag.edges) & set(estimate.edges)}
    edges = [shared.get(frozenset(edge[:2]), edge) for edge in true_class.edges]
    return Graph(true_class.nodes, edges, "pdag")


def equivalent(truth: Graph, estimate: Graph) -> bool:
    """Whether the two graphs stand for the same independences.

    Args:
        truth, estimate: Graphs on the same nodes.

    Example:
        >>> equivalent(ck.Graph.from_edges([("a", "b")]), ck.Graph.from_edges([("b", "a")]))
        True
    """
    check_comparable(truth, estimate)
    first, second = class_of(truth), class_of(estimate)
    if "pag" in (first.kind, second.kind) and first.kind != second.kind:
        return "pdag" not in (first.kind, second.kind) and not shd_of_arrowheads(first, second)
    return first.edges == second.edges


def omitted_edges(truth: Graph, estimate: Graph) -> float:
    """The share of the true edges that the estimate lacks (Dai, Korb, Wallace and Wu 1997).

    Args:
        truth, estimate: Graphs on the same nodes.

    Example:
        >>> truth = ck.Graph.from_edges([("a", "c"), ("b", "c")])
        >>> omitted_edges(truth, ck.Graph(truth.nodes, [("a", "c")]))
        0.5
    """
    return errors(truth, estimate).missing / max(len(truth.edges), 1)


def omitted_arrows(truth: Graph, estimate: Graph) -> float:
    """The share of the true class's arrows that the estimate's class lacks (Dai et al. 1997).

    An arrow that an equivalent model reverses is not counted.

    Args:
        truth, estimate: Graphs on the same nodes.

    Example:
        >>> truth = ck.Graph.from_edges([("a", "c"), ("b", "c")])
        >>> omitted_arrows(truth, ck.Graph(truth.nodes, [("a", "c")]))
        1.0
    """
    check_comparable(truth, estimate)
    compelled = arrowheads(class_of(truth))
    return len(compelled - arrowheads(class_of(estimate))) / max(len(compelled), 1)


def adjustment_distance(
    truth: Graph, estimate: Graph, strategy: Literal["parent", "ancestor", "oset"] = "parent"
) -> int:
    """How many effects come out wrong if the estimate chooses what to adjust for.

    This is the distance of Henckel, Wuertzen and Weichwald (2024), computed by gadjid.

    Args:
        truth, estimate: DAGs or their classes, on the same nodes.
        strategy: Adjust for the cause's parents, for its ancestors, or for the optimal set.

    Example:
        >>> truth = ck.Graph.from_edges([("a", "b")])
        >>> adjustment_distance(truth, ck.Graph.from_edges([("b", "a")]))
        2
    """
    if strategy not in _STRATEGIES:
        raise OptionError(unknown("strategy", strategy, _STRATEGIES))
    check_comparable(truth, estimate)
    try:
        import gadjid
    except ImportError:
        raise missing_extra("An adjustment distance", "gadjid") from None
    nodes, matrices = max(truth.nodes, estimate.nodes, key=len), []
    for graph in (truth, estimate):
        if graph.kind not in ("dag", "cpdag"):
            raise GraphError(f"Adjustment distances need a dag or a cpdag, not a {graph.kind}.")
        linked = attrs.evolve(graph, nodes=nodes).to_adjacency()
        matrices.append(linked.astype(np.int8) + (linked & linked.T))  # 2 is an undirected edge
    if len(nodes) < 2:
        return 0
    distance = getattr(gadjid, f"{strategy}_aid")
    return int(distance(*matrices, edge_direction="from row to column")[1])


def shd_of_arrowheads(truth: Graph, estimate: Graph) -> int:
    """The SHD with circles read as tails, by which a DAG's class and its PAG are the same."""
    joined = _pairs(set(truth.edges)) ^ _pairs(set(estimate.edges))
    return len(joined | set(map(frozenset, arrowheads(truth) ^ arrowheads(estimate))))


def class_of(graph: Graph) -> Graph:
    """The graph's equivalence class. A PAG, or a graph that no DAG fits, stands for itself."""
    try:
        return graph.cpdag()
    except GraphError:
        return graph


def arrowheads(graph: Graph) -> set[tuple[str, str]]:
    """(a, b) for each edge that has an arrowhead at b."""
    forward = {(a, b) for a, b, mark in graph.edges if mark.endswith(">")}
    return forward | {(b, a) for a, b, mark in graph.edges if mark.startswith("<")}


def check_comparable(truth: Graph, estimate: Graph) -> None:
    for graph in (truth, estimate):
        if not isinstance(graph, Graph):
            raise GraphError(
                f"Errors are counted between two ck.Graph, not a {type(graph).__name__}. "
                "A result or a model holds its graph as .graph."
            )
    # A graph made from its edges lacks the lone variables, so either may hold fewer.
    absent = sorted(set(truth.nodes).difference(estimate.nodes))
    strangers = sorted(set(estimate.nodes).difference(truth.nodes))
    if absent and strangers:
        raise GraphError(
            f"The graphs have different variables: only the truth has {listed(absent)}, and only "
            f"the estimate has {listed(strangers)}."
        )


def _pairs(edges: Set[Edge]) -> set[frozenset[str]]:
    return {frozenset(edge[:2]) for edge in edges}


def _agreement(true: Set[object], found: Set[object]) -> tuple[float, float, float]:
    """Precision, recall and F1."""
    both = len(true & found)
    return share(both, len(found)), share(both, len(true)), share(2 * both, len(true) + len(found))


def share(part: float, whole: float) -> float:
    return part / whole if whole else math.nan
