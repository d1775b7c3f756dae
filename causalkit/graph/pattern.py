"""A partly directed graph under construction, over variables numbered from 0."""

import heapq
from collections.abc import Callable, Collection, Iterable, Iterator
from typing import Self

from causalkit.graph.meek import meek_rule

Pair = tuple[int, int]


class Pattern:
    """Arrows and undirected edges, held as one set of each sort for each variable.

    Args:
        size: The number of variables.
        arrows: Pairs (cause, effect).
        lines: Pairs that are joined with no direction.

    Attributes:
        parents, children, undecided: A set for each variable. Change them through the methods.

    Example:
        >>> pattern = ck.Pattern(3, arrows=[(0, 1)], lines=[(1, 2)])
        >>> pattern.propagate()
        >>> list(pattern.arrows())
        [(0, 1), (1, 2)]
    """

    def __init__(self, size: int, arrows: Iterable[Pair] = (), lines: Iterable[Pair] = ()) -> None:
        self.parents: list[set[int]] = [set() for _ in range(size)]
        self.children: list[set[int]] = [set() for _ in range(size)]
        self.undecided: list[set[int]] = [set() for _ in range(size)]
        for a, b in arrows:
            self.children[a].add(b)
            self.parents[b].add(a)
        for a, b in lines:
            self.undecided[a].add(b)
            self.undecided[b].add(a)

    def __len__(self) -> int:
        return len(self.parents)

    def copy(self) -> Self:
        twin = type(self)(0)
        twin.parents = list(map(set.copy, self.parents))
        twin.children = list(map(set.copy, self.children))
        twin.undecided = list(map(set.copy, self.undecided))
        return twin

    def arrows(self) -> Iterator[Pair]:
        return ((a, b) for a, ends in enumerate(self.children) for b in sorted(ends))

    def lines(self) -> Iterator[Pair]:
        """Each undirected edge once, lower number first."""
        return ((a, b) for a, ends in enumerate(self.undecided) for b in sorted(ends) if a < b)

    def adjacent(self, a: int, b: int) -> bool:
        return b in self.undecided[a] or b in self.parents[a] or b in self.children[a]

    def neighbours(self, a: int) -> set[int]:
        return self.parents[a] | self.children[a] | self.undecided[a]

    def orient(self, a: int, b: int) -> None:
        """Make the edge a -> b, whatever lay between the two."""
        self.remove(a, b)
        self.children[a].add(b)
        self.parents[b].add(a)

    def join(self, a: int, b: int) -> None:
        """Make the undirected edge a - b, whatever lay between the two."""
        self.remove(a, b)
        self.undecided[a].add(b)
        self.undecided[b].add(a)

    def remove(self, a: int, b: int) -> None:
        for ends in (self.parents, self.children, self.undecided):
            ends[a].discard(b)
            ends[b].discard(a)

    def path(self, start: int, end: int) -> list[int] | None:
        """A shortest directed path with at least one arrow, if there is one."""
        came_from: dict[int, int] = {}
        queue = [start]
        for node in queue:
            for child in sorted(self.children[node] - came_from.keys()):
                came_from[child] = node
                queue.append(child)
            if end in came_from:
                path = [end, came_from[end]]
                while path[-1] != start:
                    path.append(came_from[path[-1]])
                return path[::-1]
        return None

    def causal_order(self) -> list[int]:
        """Variables with causes first. Those on or below a directed cycle are left out."""
        waiting = [len(parents) for parents in self.parents]
        order = [node for node, count in enumerate(waiting) if not count]
        for node in order:
            for child in sorted(self.children[node]):
                waiting[child] -= 1
                if not waiting[child]:
                    order.append(child)
        return order

    def cycle(self) -> list[int] | None:
        """A directed cycle, with its first variable repeated at the end."""
        stuck = set(range(len(self))).difference(self.causal_order())
        if not stuck:
            return None
        node, seen = min(stuck), set()
        while node not in seen:
            seen.add(node)
            node = min(self.parents[node] & stuck)
        return self.path(node, node)

    def d_connected(self, x: int, given: Collection[int]) -> Iterator[int]:
        """The nodes of this DAG that are d-connected to x given the others of a set.

        This is the Bayes ball: a given node bounces it back up to its parents, and any other
        passes it on. A node may be yielded more than once.
        """
        went_up: set[int] = set()
        went_down: set[int] = set()
        balls = [(x, True)]
        for node, from_child in balls:
            yield node
            if from_child != (node in given) and node not in went_up:
                went_up.add(node)
                balls += [(parent, True) for parent in self.parents[node]]
            if node not in given and node not in went_down:
                went_down.add(node)
                balls += [(child, False) for child in self.children[node]]

    def implied(self, a: int, b: int) -> bool:
        """Whether one of Meek's (1995) four rules turns a - b into a -> b."""
        return meek_rule(self, a, b, _into, _undecided, _unshielded, (1, 2, 3, 4))[0] > 0

    def propagate(
        self, permit: Callable[[int, int], bool] | None = None, around: Iterable[int] | None = None
    ) -> None:
        """Orient all that Meek's rules imply, except arrows that `permit` turns down.

        With `around`, the rules are first tried only on the undirected edges of those variables.
        """
        nodes = range(len(self)) if around is None else sorted(around)
        pending = [node for node in nodes if self.undecided[node]]
        queued = set(pending)
        while pending:
            a = heapq.heappop(pending)
            queued.remove(a)
            for b in sorted(self.undecided[a]):
                if self.implied(a, b) and (permit is None or permit(a, b)):
                    self.orient(a, b)
                    # Every rule that uses a -> b directs a line from a, b or a neighbour of b.
                    for node in ({a, b} | self.undecided[b]) - queued:
                        heapq.heappush(pending, node)
                        queued.add(node)

    def equivalence_class(self) -> Self:
        """This DAG with its reversible arrows made undirected (Chickering 1995)."""
        result = type(self)(len(self))
        order = self.causal_order()
        position = {node: index for index, node in enumerate(order)}
        for y in order:
            parents = self.parents[y]
            if not parents:
                continue
            x = max(parents, key=position.__getitem__)
            compelled = result.parents[x]
            if not compelled <= parents or parents - self.parents[x] != {x}:
                compelled = parents
            for parent in parents:
                if parent in compelled:
                    result.children[parent].add(y)
                    result.parents[y].add(parent)
                else:
                    result.undecided[parent].add(y)
                    result.undecided[y].add(parent)
        return result

    def extended(self) -> Self:
        """Orient the undirected edges with no new collider or cycle (Dor and Tarsi 1992).

        Where no such DAG exists, the edges in conflict stay undirected.
        """
        result = self.copy()
        waiting = list(map(len, self.children))
        gone: set[int] = set()
        pending = [-node for node in reversed(range(len(self))) if not waiting[node]]
        while pending:  # take away one sink at a time; high numbers become effects
            node = -heapq.heappop(pending)
            if node in gone:
                continue
            beside = self.undecided[node] - gone
            around = beside | self.parents[node]
            if all(self.adjacent(a, b) for a in beside for b in around if a != b):
                gone.add(node)
                for other in around:
                    if other in beside:
                        result.orient(other, node)
                    else:
                        waiting[other] -= 1
                    if not waiting[other]:
                        heapq.heappush(pending, -other)
        return result

    def is_class(self) -> bool:
        """Whether this is the equivalence class of some DAG."""
        member = self.extended()
        return not any(member.undecided) and member.equivalence_class().parents == self.parents


def _into(pattern: Pattern, y: int) -> set[int]:
    return pattern.parents[y]


def _undecided(pattern: Pattern, x: int, y: int) -> bool:
    return x in pattern.undecided[y]


def _unshielded(pattern: Pattern, x: int, y: int, z: int) -> bool:
    """A pattern shows all its unshielded colliders, so any other such triple is none."""
    return not pattern.adjacent(x, z) and pattern.adjacent(x, y)
