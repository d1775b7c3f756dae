"""Meek's (1995) four rules, for any way of holding a partly directed graph."""

from collections.abc import Callable, Collection
from typing import TypeVar

_Graph = TypeVar("_Graph")


def meek_rule(
    graph: _Graph,
    a: int,
    b: int,
    into: Callable[[_Graph, int], Collection[int]],
    undecided: Callable[[_Graph, int, int], bool],
    noncollider: Callable[[_Graph, int, int, int], bool],
    rules: tuple[int, ...],
) -> tuple[int, int, int]:
    """Find one of Meek's rules that turns the edge a --- b into a --> b.

    1. c --> a, and a is no collider between c and b.
    2. a --> c --> b.
    3. c --> b <-- d and c --- a --- d, and a is no collider between c and d.
    4. d --> c --> b and c --- a, and a is no collider between d and b.

    The graph is read only through three functions. If those are kernels, `kernel(meek_rule)` is
    one too. With a PAG's arrowheads and circles, rules 1 and 3 are Zhang's (2008) R1 and R3.

    Args:
        graph: Whatever holds the edges.
        a: The position of one end of an undecided edge.
        b: That of the other end.
        into: `into(graph, y)` gives each x that points into y.
        undecided: `undecided(graph, x, y)` says whether an edge from x is undecided at y.
        noncollider: `noncollider(graph, x, y, z)` says whether x, y, z is an unshielded triple
            that is known to be no collider. It is asked only where y and z are adjacent.
        rules: The numbers of the rules to try.

    Returns:
        The rule's number, or 0 if none applies, and then its c and d, or -1 where it has none.

    Example:
        >>> parents = [[], [0], []]  # 0 --> 1 --- 2
        >>> ck.meek_rule(
        ...     parents, 1, 2,
        ...     into=lambda graph, y: graph[y],
        ...     undecided=lambda graph, x, y: {x, y} == {1, 2},
        ...     noncollider=lambda graph, x, y, z: (x, y, z) == (0, 1, 2),
        ...     rules=(1, 2, 3, 4),
        ... )
        (1, 0, -1)
    """
    if 1 in rules:
        for c in into(graph, a):
            if noncollider(graph, c, a, b):
                return 1, c, -1
    for c in into(graph, b):
        if not undecided(graph, c, a):
            if 2 in rules and a in into(graph, c):
                return 2, c, -1
            continue
        if 3 in rules:
            for d in into(graph, b):
                if c < d and undecided(graph, d, a) and noncollider(graph, c, a, d):
                    return 3, c, d
        if 4 in rules:
            for d in into(graph, c):
                if noncollider(graph, d, a, b):
                    return 4, c, d
    return 0, -1, -1
