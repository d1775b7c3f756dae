"""One phase of GES: apply the best operator, and find again only those that it disturbs."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

import causalkit as ck
from causalkit import MARGIN
from causalkit.kernels import Prices, kernel
from causalkit_plugins.searches.ges.classes import (
    APART,
    LINE,
    Class,
    complete,
    new_class,
    orient,
    toggle,
)
from causalkit_plugins.searches.ges.operators import (
    Operators,
    find_best,
    holds,
    new_operators,
    still_open,
)


class Phase(NamedTuple):
    graph: Class
    operators: Operators
    stale: ck.Bools  # the variables whose best operator must be found again
    seen: NDArray[np.int8]  # the marks that the operators were found from


def new_phase(start: ck.Pattern, allowed: ck.Bools, required: ck.Bools) -> Phase:
    graph, p = new_class(start, allowed, required), len(start)
    return Phase(graph, new_operators(p), np.ones(p, dtype=bool), np.zeros_like(graph.marks))


@kernel
def advance(
    phase: Phase,
    prices: Prices,
    inserting: bool,
    pricings: int,
    edge_prices: ck.Floats,
    ceiling: float,
) -> bool:
    """Apply operators while they lower the cost. False if `pricings` ran out first."""
    graph, operators, edges = phase.graph, phase.operators, len(edge_prices) // 2
    _settle(phase)
    while True:
        y, to_beat = -1, -MARGIN + (-edge_prices[edges] if inserting else edge_prices[edges - 1])
        for node in range(len(phase.stale)):
            if phase.stale[node]:
                if pricings <= 0:
                    return False
                pricings -= find_best(graph, operators, prices, node, inserting, ceiling)
                phase.stale[node] = False
            if operators.change[node] < to_beat:
                y, to_beat = node, operators.change[node] - MARGIN
        if y < 0:
            return True
        phase.stale[y] = True
        if not inserting or still_open(graph, operators, y):
            _apply(phase, operators.other[y], y)
            edges += 1 if inserting else -1


@kernel
def _apply(phase: Phase, x: int, y: int) -> None:
    """Give y the parents of its operator, then add or remove x."""
    graph, parents = phase.graph, phase.operators.parents
    deleting = graph.marks[x, y] != APART
    for i in range(graph.around.size[y]):
        other = graph.around.items[y, i]
        if holds(parents.items[y, : parents.size[y]], other):
            orient(graph, other, y)
        else:
            orient(graph, y, other)
            if deleting and graph.marks[x, other] == LINE:  # a new collider, x -> other <- y
                orient(graph, x, other)
    toggle(graph, x, y)
    _settle(phase)
    if deleting:
        _disturb(phase, x, y)
        _disturb(phase, y, x)


@kernel
def _settle(phase: Phase) -> None:
    graph = phase.graph
    complete(graph)
    for a in range(len(phase.stale)):
        for i in range(graph.around.size[a]):
            b = graph.around.items[a, i]
            if graph.marks[a, b] != phase.seen[a, b]:
                _disturb(phase, a, b)


@kernel
def _disturb(phase: Phase, a: int, b: int) -> None:
    """Mark the operators that a new mark from a to b may change.

    Distant ones need no second look. If directing a line cuts the last path that ruled out an
    Insert into y, Meek's first rule carries the change along that path to an edge of y itself.
    """
    graph = phase.graph
    phase.stale[a] = True
    for i in range(graph.around.size[a]):
        other = graph.around.items[a, i]
        if graph.marks[a, other] == LINE and graph.marks[b, other] == LINE:
            phase.stale[other] = True
    phase.seen[a, b] = graph.marks[a, b]
