"""The PAG of a known DAG, which estimates are measured against."""

from collections.abc import Callable, Iterable, Sequence

from causalkit.arrays import Bools, pairs_in
from causalkit.errors import GraphError
from causalkit.graph.graph import Graph
from causalkit.graph.knowledge import Knowledge
from causalkit.graph.names import in_name_order
from causalkit.graph.pag.inducing import inseparable_pairs
from causalkit.graph.pag.marks import Marks, Triple
from causalkit.graph.pag.orient import orient
from causalkit.graph.pattern import Pattern


def true_pag(
    dag: Graph, observed: Iterable[str] | None = None, knowledge: Knowledge | None = None
) -> Graph:
    """All that the independences among some nodes of a DAG can reveal of it.

    Args:
        dag: The true graph.
        observed: The nodes that are not hidden. By default, all.
        knowledge: Rules about the observed nodes, which settle further marks.

    Example:
        >>> dag = ck.Graph.from_edges([("a", "b"), ("u", "b"), ("u", "c"), ("d", "c")])
        >>> ck.true_pag(dag, observed=["a", "b", "c", "d"])
        <pag on 4 nodes: 'a o-> b', 'b <-> c', 'd o-> c'>
    """
    if any(edge.mark != "-->" for edge in dag.edges):
        raise GraphError(f"The true PAG is worked out from a DAG, not from a {dag.kind}.")
    observed = dag.nodes if observed is None else tuple(observed)
    hidden = set(dag.nodes).difference(dag.nodes[dag.index(name)] for name in observed)
    names = in_name_order(set(observed))
    known = (knowledge or Knowledge()).constraints(names)
    pattern = dag.to_pattern([*names, *in_name_order(hidden)])
    marks = true_marks(pattern, names, known.required, known.allowed, known.apart)
    return marks.pag().reordered(observed)


def true_marks(
    dag: Pattern,
    names: Sequence[str],
    required: Bools,
    allowed: Bools,
    apart: Bools,
    expired: Callable[[], bool] = lambda: False,
    exogenous: Bools | None = None,
) -> Marks:
    """`true_pag` by position, with the reason for each mark.

    Two variables can be separated only if their observed ancestors separate them (Richardson and
    Spirtes 2002), so that one set stands in for all tests.

    Args:
        dag: The true graph, whose hidden nodes come last.
        names: Those of the observed nodes.
        required: True at [cause, effect] of each arrow that the knowledge requires.
        allowed: The same for the arrows that it allows.
        apart: True for the pairs that it keeps from having any edge.
        expired: Says whether to stop early.
        exogenous: True for the variables that share no hidden cause with the rest.

    Example:
        >>> none, dag = np.zeros((2, 2), dtype=bool), ck.Pattern(3, [(2, 0), (2, 1)])
        >>> ck.true_marks(dag, "ab", required=none, allowed=none, apart=none).pag()
        <pag on 2 nodes: 'a <-> b'>
    """
    ancestors, inseparable = inseparable_pairs(dag, len(names))

    def are_colliders(triples: list[Triple]) -> list[bool | None]:
        return [
            None
            if (min(x, y), max(x, y)) in inseparable
            else not (ancestors[x] | ancestors[y]) >> z & 1
            for x, z, y in triples
        ]

    edges = {pair for pair in inseparable if not apart[pair]}
    marks = Marks(names, sorted(edges.union(pairs_in(required) if required.any() else ())))
    marks.impose(required, allowed)
    if exogenous is not None:
        for x in exogenous.nonzero()[0].tolist():
            for y in sorted(marks.around[x]):
                if not exogenous[y]:
                    marks.direct(x, y, f"knowledge says that {names[x]} is exogenous")
    triples = list(marks.unshielded())
    for (x, z, y), collider in zip(triples, are_colliders(triples), strict=True):
        if collider:
            between = f"{names[z]} is a collider between {names[x]} and {names[y]}"
            marks.draw_collider(x, z, y, f"{between}, and an ancestor of neither")
        elif collider is None:
            marks.unsettled.append((x, z, y))
        else:
            marks.noncolliders.add((x, z, y))
    orient(marks, "zhang", are_colliders, expired)
    return marks
