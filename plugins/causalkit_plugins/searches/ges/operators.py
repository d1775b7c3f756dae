"""Finding each variable's best Insert or Delete operator (Chickering 2002).

In the DAGs of a class, y's parents are its arrows plus any clique of its lines. Pricing one such
family prices every operator that starts from it: Delete takes away a parent, and Insert adds a
variable that no semi-directed path from y reaches, except through the clique.
"""

import math
from typing import NamedTuple

import numpy as np

import causalkit as ck
from causalkit import MARGIN
from causalkit.kernels import Prices, kernel, price_changes
from causalkit_plugins.searches.ges.classes import APART, ARROW, BACK, LINE, Class
from causalkit_plugins.searches.shared.lists import Lists, append, new_lists

# k lines to a complete subgraph hold 2^k cliques. Their first members share this many tries, but
# each gets enough to reach its largest clique.
_MOST_CLIQUES = 1024
_FAMILY, _LINES, _CHOSEN, _QUEUE, _SEEN = range(5)  # rows of `Operators.work`


class Operators(NamedTuple):
    """Each y's best operator: with these `parents`, add or remove `other`."""

    change: ck.Floats
    other: ck.Ints
    parents: Lists
    abridged: ck.Bools  # y had too many cliques to try them all
    work: ck.Ints


def new_operators(p: int) -> Operators:
    return Operators(
        change=np.zeros(p),
        other=np.zeros(p, dtype=np.int64),
        parents=new_lists(p),
        abridged=np.zeros(p, dtype=bool),
        work=np.zeros((5, p), dtype=np.int64),
    )


@kernel
def find_best(
    graph: Class, operators: Operators, prices: Prices, y: int, inserting: bool, ceiling: float
) -> int:
    """Find y's best Delete, or its best Insert under `ceiling`. Returns the families priced."""
    family, lines, chosen = operators.work[_FAMILY], operators.work[_LINES], operators.work[_CHOSEN]
    arrows = line_count = 0
    for i in range(graph.around.size[y]):
        other = graph.around.items[y, i]
        if graph.marks[y, other] == BACK:
            family[arrows], arrows = other, arrows + 1
        elif graph.marks[y, other] == LINE:
            lines[line_count], line_count = other, line_count + 1
    operators.change[y] = math.inf
    size, following, priced, tried = arrows, 0, 0, 0
    while True:  # depth first over cliques, which are family[arrows:size]
        if _closed(graph, family[arrows:size], lines[:line_count]):
            _consider(graph, operators, prices, y, size, inserting, ceiling)
            priced += 1
        tried += 1
        while following == line_count or not _joins(graph, lines[following], family[arrows:size]):
            if following < line_count:
                following += 1
            elif size == arrows:
                return priced
            else:
                size -= 1
                following = chosen[size] + 1
        if size == arrows:
            tried = 0
        elif (
            tried >= max(line_count, _MOST_CLIQUES // line_count)
            and chosen[arrows] + 1 < line_count
        ):
            operators.abridged[y], size, following, tried = True, arrows, chosen[arrows] + 1, 0
        family[size], chosen[size] = lines[following], following
        size, following = size + 1, following + 1


@kernel(inline=True)
def _joins(graph: Class, node: int, clique: ck.Ints) -> bool:
    joined = 0
    for member in clique:
        joined += graph.marks[node, member] != APART
    return joined == len(clique)


@kernel(inline=True)
def holds(family: ck.Ints, node: int) -> bool:
    matches = 0
    for member in family:
        matches += member == node
    return matches > 0


@kernel(inline=True)
def _closed(graph: Class, clique: ck.Ints, lines: ck.Ints) -> bool:
    """False if an arrow runs into the clique from a would-be child, closing a cycle."""
    for member in clique:
        for other in lines:
            if graph.marks[member, other] == BACK and not holds(clique, other):
                return False
    return True


@kernel
def _consider(
    graph: Class,
    operators: Operators,
    prices: Prices,
    y: int,
    size: int,
    inserting: bool,
    ceiling: float,
) -> None:
    """Keep the best operator that starts from the family in hand, if it beats y's best so far."""
    family, seen = operators.work[_FAMILY], operators.work[_SEEN]
    best, other, reached = operators.change[y], -1, 0
    ceiling = min(ceiling, best) if inserting else -math.inf
    _, count = price_changes(prices, y, family, size, ceiling)
    for i in range(size if inserting else 0, count):
        x, change = prices.moves[i], prices.deltas[i]
        if change >= best - MARGIN or graph.required[x, y]:
            continue
        if inserting:
            if graph.marks[y, x] != APART:
                continue
            reached = reached or _spread(graph, operators, y, family[:size])
            if seen[x]:
                continue
        best, other = change, x
    _forget(operators, reached)
    if other >= 0:
        operators.change[y], operators.other[y], operators.parents.size[y] = best, other, 0
        for i in range(size):
            append(operators.parents, y, family[i])


@kernel
def still_open(graph: Class, operators: Operators, y: int) -> bool:
    """Whether no path has come to rule out y's Insert since it was found."""
    reached = _spread(graph, operators, y, operators.parents.items[y, : operators.parents.size[y]])
    blocked = operators.work[_SEEN, operators.other[y]]
    _forget(operators, reached)
    return not blocked


@kernel
def _spread(graph: Class, operators: Operators, y: int, family: ck.Ints) -> int:
    """Follow the semi-directed paths from y that avoid its family. Returns how many they reach."""
    queue, seen = operators.work[_QUEUE], operators.work[_SEEN]
    for parent in family:
        seen[parent] = 1
    queue[0], seen[y], head, reached = y, 1, 0, 1
    while head < reached:
        node, head = queue[head], head + 1
        for i in range(graph.around.size[node]):
            other = graph.around.items[node, i]
            if not seen[other] and ARROW <= graph.marks[node, other] <= LINE:
                seen[other], queue[reached], reached = 1, other, reached + 1
    for parent in family:
        seen[parent] = 0
    return reached


@kernel(inline=True)
def _forget(operators: Operators, reached: int) -> None:
    for i in range(reached):
        operators.work[_SEEN, operators.work[_QUEUE, i]] = 0
