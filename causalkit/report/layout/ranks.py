"""Which layer each node goes in."""

from collections.abc import Sequence
from random import Random

from causalkit.graph.pattern import Pair, Pattern

_PASSES = 8


def ranks(pattern: Pattern, widths: Sequence[float], widest: float, random: Random) -> list[int]:
    """Layers in which arrows run down, linked nodes differ, edges are short and rows are narrow."""
    dag = _directed(pattern, random)
    rank = [0] * len(dag)
    for node in dag.causal_order():
        rank[node] = max((rank[parent] + 1 for parent in dag.parents[node]), default=0)
    _shorten(dag, rank, random)
    _narrow(dag, rank, widths, widest, random)
    level = {value: index for index, value in enumerate(sorted(set(rank)))}
    return [level[value] for value in rank]


def _directed(pattern: Pattern, random: Random) -> Pattern:
    """Choose an upper end for each undirected edge, so that trees hang from a root."""
    size = len(pattern)
    alias = random.sample(range(size), size)

    def renamed(pairs: Sequence[Pair]) -> list[Pair]:
        return [(alias[a], alias[b]) for a, b in pairs]

    member = Pattern(size, renamed([*pattern.arrows()]), renamed([*pattern.lines()])).extended()
    place = {node: index for index, node in enumerate(member.causal_order())}
    pairs = [*pattern.arrows(), *pattern.lines()]
    return Pattern(
        size, [(a, b) if place[alias[a]] < place[alias[b]] else (b, a) for a, b in pairs]
    )


def _pushed(node: int, step: int, dag: Pattern, rank: list[int]) -> set[int]:
    """The node, and all that must move with it when it goes one layer down (1) or up (-1)."""
    ahead = dag.children if step > 0 else dag.parents
    group, movers = {node}, [node]
    for mover in movers:
        level = rank[mover] + step
        for other in ahead[mover]:
            if rank[other] == level and other not in group:
                group.add(other)
                movers.append(other)
    return group


def _stretch(group: set[int], step: int, surplus: list[int]) -> int:
    """How much longer the edges get, in all, when the group moves."""
    return step * sum(map(surplus.__getitem__, group))


def _surplus(dag: Pattern) -> list[int]:
    """How many more parents than children each node has."""
    return [len(above) - len(below) for above, below in zip(dag.parents, dag.children, strict=True)]


def _shorten(dag: Pattern, rank: list[int], random: Random) -> None:
    """Move nodes that have more edges on one side, with any in their way, while that pays."""
    surplus = _surplus(dag)
    for _ in range(_PASSES):
        for node in random.sample(range(len(dag)), len(dag)):
            step = random.choice((1, -1))
            pull = step * surplus[node]
            step = -step if pull > 0 else step
            ahead = dag.children[node] if step > 0 else dag.parents[node]
            while pull or any(rank[other] != rank[node] + step for other in ahead):
                group = _pushed(node, step, dag, rank)
                # A move that costs nothing is taken too: it opens the way to better ones.
                if (stretch := _stretch(group, step, surplus)) <= 0:
                    for mover in group:
                        rank[mover] += step
                if stretch >= 0:
                    break


def _narrow(
    dag: Pattern, rank: list[int], widths: Sequence[float], widest: float, random: Random
) -> None:
    """Move nodes out of overfull layers: first sources up, then whatever is cheapest down."""
    surplus = _surplus(dag)
    for step in (-1, 1):
        level = max(rank) if step < 0 else min(rank)
        while min(rank) <= level <= max(rank):
            row = [node for node, value in enumerate(rank) if value == level]
            excess = sum(widths[node] for node in row) - widest
            movable = [node for node in row if step > 0 or not dag.parents[node]]
            random.shuffle(movable)
            movable.sort(key=lambda node: _stretch(_pushed(node, step, dag, rank), step, surplus))
            for node in movable[: len(row) - 1]:
                if excess > 0:
                    excess -= widths[node]
                    for mover in _pushed(node, step, dag, rank):
                        rank[mover] += step
            level += step
