"""An equivalence class that kernels can change, with the arrows that knowledge settles."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

import causalkit as ck
from causalkit.kernels import kernel
from causalkit_plugins.searches.shared.lists import Lists, append, discard, new_lists

# Values of `Class.marks[a, b]`
APART, ARROW, LINE, BACK = range(4)  # no edge, a -> b, a - b, a <- b

# `_into` returns a view, so both it and its caller must count references.
_meek_rule = kernel(inline=True, allocates=True)(ck.meek_rule)


class Class(NamedTuple):
    marks: NDArray[np.int8]
    around: Lists  # each variable's adjacent variables
    parents: Lists  # in one DAG of the class
    compelled: Lists  # the parents that every DAG of the class has, as of the last `complete`
    allowed: ck.Bools
    required: ck.Bools
    order: ck.Ints  # of that DAG, causes first
    waiting: ck.Ints  # scratch: the children not yet placed in the order, or -1 once placed


def new_class(dag: ck.Pattern, allowed: ck.Bools, required: ck.Bools) -> Class:
    """Holds the DAG itself until it is first `complete`d."""
    p = len(dag)
    marks = np.zeros((p, p), dtype=np.int8)
    for a, b in dag.arrows():
        marks[a, b], marks[b, a] = ARROW, BACK
    around = new_lists(p, [dag.neighbours(node) for node in range(p)])
    parents, (order, waiting) = new_lists(p, dag.parents), np.zeros((2, p), dtype=np.int64)
    return Class(marks, around, parents, new_lists(p), allowed, required, order, waiting)


@kernel(inline=True)
def orient(graph: Class, a: int, b: int) -> None:
    graph.marks[a, b], graph.marks[b, a] = ARROW, BACK


@kernel
def toggle(graph: Class, a: int, b: int) -> None:
    """Add a -> b, or remove the edge between the two."""
    if graph.marks[a, b] == APART:
        append(graph.around, a, b)
        append(graph.around, b, a)
        orient(graph, a, b)
    else:
        discard(graph.around, a, b)
        discard(graph.around, b, a)
        graph.marks[a, b] = graph.marks[b, a] = APART


@kernel
def complete(graph: Class) -> None:
    """Turn a partly directed graph that some DAG extends into the class of that DAG."""
    _extend(graph)
    parents = graph.parents
    for b in range(len(graph.order)):
        graph.compelled.size[b] = 0
        for i in range(parents.size[b]):
            a = parents.items[b, i]
            if graph.required[a, b] or not graph.allowed[b, a] or _collides(graph, a, b):
                _compel(graph, a, b)
            else:
                graph.marks[a, b] = graph.marks[b, a] = LINE
    settling = True
    while settling:
        settling = False
        for b in graph.order:
            for i in range(parents.size[b]):
                a = parents.items[b, i]
                if graph.marks[a, b] == LINE and _implied(graph, a, b):
                    _compel(graph, a, b)
                    settling = True


@kernel
def _extend(graph: Class) -> None:
    """Find `parents` and `order` by taking away one sink after another (Dor and Tarsi 1992)."""
    around, waiting, p = graph.around, graph.waiting, len(graph.order)
    for node in range(p):
        waiting[node] = 0
        for i in range(around.size[node]):
            waiting[node] += graph.marks[node, around.items[node, i]] == ARROW
    placed = done = p  # order[placed:] are taken away, and order[done:] have released their parents
    turn = 0
    while placed:
        if done == placed:
            turn = (turn or p) - 1
            placed = _place_if_sink(graph, turn, placed)
        else:
            done -= 1
            sink = graph.order[done]
            for i in range(graph.parents.size[sink]):
                placed = _place_if_sink(graph, graph.parents.items[sink, i], placed)


@kernel(inline=True)
def _place_if_sink(graph: Class, node: int, placed: int) -> int:
    if graph.waiting[node] != 0 or _would_collide(graph, node):
        return placed
    graph.order[placed - 1], graph.waiting[node], graph.parents.size[node] = node, -1, 0
    for i in range(graph.around.size[node]):
        other = graph.around.items[node, i]
        if graph.waiting[other] >= 0:
            append(graph.parents, node, other)
            graph.waiting[other] -= graph.marks[node, other] == BACK
    return placed - 1


@kernel(inline=True)
def _would_collide(graph: Class, node: int) -> bool:
    """Whether pointing a variable's remaining lines at it would make a new collider."""
    around, size = graph.around.items[node], graph.around.size[node]
    for i in range(size):
        a = around[i]
        if graph.marks[node, a] == LINE and graph.waiting[a] >= 0:
            for j in range(size):
                if graph.marks[a, around[j]] == APART and j != i and graph.waiting[around[j]] >= 0:
                    return True
    return False


@kernel(inline=True)
def _collides(graph: Class, a: int, b: int) -> bool:
    for i in range(graph.parents.size[b]):
        other = graph.parents.items[b, i]
        if other != a and graph.marks[a, other] == APART:
            return True
    return False


@kernel(inline=True)
def _compel(graph: Class, a: int, b: int) -> None:
    orient(graph, a, b)
    append(graph.compelled, b, a)


class _Edges(NamedTuple):
    """What Meek's rules read. Counting references to the whole `Class` slows GES by a third."""

    marks: NDArray[np.int8]
    compelled: Lists


@kernel(inline=True)
def _implied(graph: Class, a: int, b: int) -> bool:
    if not (graph.compelled.size[a] or graph.compelled.size[b]):
        return False  # each rule needs an arrow into one end
    edges = _Edges(graph.marks, graph.compelled)
    return _meek_rule(edges, a, b, _into, _undecided, _unshielded, (1, 2, 3, 4))[0] > 0


@kernel(inline=True, allocates=True)
def _into(edges: _Edges, y: int) -> ck.Ints:
    return edges.compelled.items[y, : edges.compelled.size[y]]


@kernel(inline=True)
def _undecided(edges: _Edges, x: int, y: int) -> bool:
    return bool(edges.marks[y, x] == LINE)


@kernel(inline=True)
def _unshielded(edges: _Edges, x: int, y: int, z: int) -> bool:
    return bool(edges.marks[z, x] == APART and edges.marks[y, x] != APART)
