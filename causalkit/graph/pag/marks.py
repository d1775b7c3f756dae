"""The marks at the ends of a skeleton's edges, which can be added to but never made invalid."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import combinations

import numpy as np

from causalkit.arrays import Bools, Floats, Ints
from causalkit.graph.graph import Graph
from causalkit.graph.pattern import Pattern

Triple = tuple[int, int, int]


class Marks:
    """Every end is a circle until it becomes an arrowhead or a tail.

    An arrowhead says that its variable is no ancestor of the other, and a tail that it is. A mark
    that would contradict earlier ones is refused, so there is never a cycle. With no `hidden`
    causes, an arrowhead at one end brings a tail at the other.

    Args:
        names: The variables. Everything else refers to them by position.
        edges: The adjacent pairs.
        hidden: Whether there may be hidden common causes.
        rank: Each variable's turn where a choice must be made. By default, its position.

    Attributes:
        around, circles, into, parents, children: For each b, the set of a with any edge, with
            `a *-o b`, `a *-> b`, `a --> b` and `b --> a`. A star stands for any mark.
        noncolliders: The unshielded triples that you know to be no colliders. Add them yourself.
        reasons: At (a, b), why the mark at b was drawn.
        conflicts, dropped: The edges where a mark was passed over, and those that no marks fit.

    Example:
        >>> marks = ck.Marks("abc", [(0, 1), (1, 2)])
        >>> marks.draw_collider(0, 1, 2, "a and c are independent")
        >>> marks.pag()
        <pag on 3 nodes: 'a o-> b', 'c o-> b'>
    """

    def __init__(
        self,
        names: Sequence[str],
        edges: Iterable[Sequence[int]],
        hidden: bool = True,
        rank: Sequence[int] | None = None,
    ) -> None:
        self.names, self.hidden = names, hidden
        self.rank = list(range(len(names)) if rank is None else rank)
        self.around: list[set[int]] = [set() for _ in names]
        for a, b in edges:
            self.around[a].add(b)
            self.around[b].add(a)
        # For each b, the variables a with: a *-o b, a *-> b, a --> b and b --> a.
        self.circles = [set(each) for each in self.around]
        self.into: list[set[int]] = [set() for _ in names]
        self.parents: list[set[int]] = [set() for _ in names]
        self.children: list[set[int]] = [set() for _ in names]
        self.noncolliders: set[Triple] = set()  # unshielded, one way round
        self.unsettled: list[Triple] = []  # unshielded, and perhaps colliders
        self.conflicts: list[tuple[int, int]] = []  # edges where a mark had to be passed over
        self.dropped: list[tuple[int, int]] = []  # edges that no marks would fit
        self.reasons: dict[tuple[int, int], str] = {}  # at (a, b), for the mark at b
        self._ancestors = [0] * len(names)  # as bits
        self._not_ancestors = [1 << v for v in range(len(names))]

    def open_ends(self) -> Iterator[tuple[int, set[int]]]:
        """Each b that has a circle, with the variables a of a *-o b."""
        return ((b, others) for b, others in enumerate(self.circles) if others)

    def unshielded(self) -> Iterator[Triple]:
        """Each x, z, y whose middle is adjacent to both ends, which are not to each other."""
        for z, around in enumerate(self.around):
            for x, y in combinations(sorted(around, key=self.rank.__getitem__), 2):
                if y not in self.around[x]:
                    yield x, z, y

    def is_ancestor(self, a: int, b: int) -> bool:
        """Whether a path of `-->` edges leads from a to b."""
        return bool(self._ancestors[b] >> a & 1)

    def is_noncollider(self, a: int, b: int, c: int) -> bool:
        """Whether a and c are not adjacent, and the tests put b in what separates them."""
        return (a, b, c) in self.noncolliders or (c, b, a) in self.noncolliders

    def impose(
        self,
        required: Bools,
        allowed: Bools,
        strength: Callable[[Ints, Ints], Floats] | None = None,
    ) -> None:
        """Draw the required arrows, and an arrowhead against each arrow that is not allowed.

        The matrices are indexed [cause, effect]. Bans can force a cycle: then the edge of least
        `strength(causes, effects)` is dropped.
        """
        ends = [(a, b) for a, around in enumerate(self.around) for b in around]
        a, b = np.array(ends, dtype=np.int64).reshape(-1, 2).T
        imposed, one_way = required[a, b], ~allowed[b, a]
        for cause, effect in zip(a[imposed].tolist(), b[imposed].tolist(), strict=True):
            self.direct(cause, effect, "knowledge requires it")
        a, b, rank = a[one_way], b[one_way], np.array(self.rank)
        weakness = np.zeros(len(a)) if strength is None else -strength(a, b)
        order = np.lexsort((rank[b], rank[a], weakness))
        for x, y in zip(a[order].tolist(), b[order].tolist(), strict=True):
            if x in self.around[y] and not self.point(x, y, "knowledge rules out the reverse"):
                self.drop(x, y)

    def draw_collider(self, x: int, z: int, y: int, reason: str) -> None:
        """Make `x *-> z <-* y`. If either arrowhead is impossible, record a conflict instead."""
        if against := [(end, z) for end in (x, y) if self.is_ancestor(z, end)]:
            self.conflicts += against
        else:
            self.point(x, z, reason)
            self.point(y, z, reason)

    def drop(self, a: int, b: int) -> None:
        """Remove an edge that has no tail."""
        for ends in (self.around, self.circles, self.into):
            ends[a].discard(b)
            ends[b].discard(a)
        self.reasons.pop((a, b), None)
        self.reasons.pop((b, a), None)
        self.dropped.append((a, b))

    def point(self, a: int, b: int, reason: str) -> bool:
        """Make a *-> b, if that is possible."""
        if a in self.into[b]:
            return True
        if not self.hidden:
            return self.direct(a, b, reason)
        if self.is_ancestor(b, a):
            return False
        self._arrowhead(a, b, reason)
        return True

    def direct(self, a: int, b: int, reason: str) -> bool:
        """Make a --> b, if that is possible."""
        if a in self.parents[b]:
            return True
        ancestors, gained = self._ancestors, self._ancestors[a] | 1 << a
        gaining, seen = [b], {b}
        for node in gaining:
            if gained & self._not_ancestors[node]:
                return False
            for child in self.children[node] - seen:
                if gained & ancestors[child] != gained:
                    gaining.append(child)
                    seen.add(child)
        for node in gaining:
            ancestors[node] |= gained
        if a not in self.into[b]:
            self._arrowhead(a, b, reason)
        self.circles[a].remove(b)
        self.parents[b].add(a)
        self.children[a].add(b)
        self.reasons[b, a] = reason
        return True

    def _arrowhead(self, a: int, b: int, reason: str) -> None:
        self.circles[b].remove(a)
        self.into[b].add(a)
        self._not_ancestors[a] |= 1 << b
        self.reasons[a, b] = reason

    def by_pair(self) -> dict[tuple[int, int], str]:
        """For each adjacent pair a < b, the mark read from a to b."""
        circles, into = self.circles, self.into
        return {
            (a, b): ("o-" if b in circles[a] else "<-" if b in into[a] else "--")
            + ("o" if a in circles[b] else ">" if a in into[b] else "-")
            for b, around in enumerate(self.around)
            for a in around
            if a < b
        }

    def pag(self) -> Graph:
        """The graph, where there may be hidden causes."""
        edges = [(self.names[a], self.names[b], mark) for (a, b), mark in self.by_pair().items()]
        return Graph(self.names, edges, "pag")

    def pattern(self) -> Pattern:
        """The graph, where there are no hidden causes."""
        arrows, lines = (
            ((a, b) for b, others in enumerate(ends) for a in others)
            for ends in (self.parents, self.circles)
        )
        return Pattern(len(self.names), arrows, lines)
