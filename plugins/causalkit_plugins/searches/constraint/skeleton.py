"""Which pairs are adjacent: PC's search, in the stable form of Colombo and Maathuis (2014)."""

import numpy as np

import causalkit as ck
from causalkit_plugins.searches.constraint.known import joinable, known_marks
from causalkit_plugins.searches.constraint.separations import Separations
from causalkit_plugins.searches.constraint.tester import Pools, Tester


class Skeleton:
    """The pairs that knowledge and filters allow, and that no test has separated yet."""

    def __init__(self, tester: Tester, hidden: bool) -> None:
        self.tester, self._hidden = tester, hidden
        pairs, required = joinable(tester.problem, hidden), tester.problem.required
        self._imposed = required | required.T if required.any() else required
        tester.stage = "Testing pairs"
        self.separations = Separations(tester.independent_outright(pairs & ~self._imposed))
        self._adjacent = pairs & ~self.separations.outright
        # Each edge from both ends: by the first end's position, and then by the other's rank.
        ranked = np.flatnonzero(self._adjacent.take(tester.order, axis=1))
        self._owner, ranks = np.divmod(ranked, len(pairs))
        self._member = tester.order[ranks]

    def _edges(self) -> ck.Ints:
        """One row an edge, with the variable of lower rank first."""
        first = self.tester.rank[self._owner] < self.tester.rank[self._member]
        return np.stack([self._owner[first], self._member[first]], axis=1)

    def open_edges(self) -> ck.Ints:
        """The edges that a test may remove."""
        edges = self._edges()
        return edges[~self._imposed[edges[:, 0], edges[:, 1]]]

    def marks(self) -> ck.Marks:
        """The edges as they are now, with only the marks that knowledge gives."""
        return known_marks(self.tester.problem, self._edges(), self.tester.rank, self._hidden)

    def pools(self) -> Pools:
        """Each variable's neighbours, as they are now."""
        # With no hidden causes, some variable's parents separate any pair that can be separated.
        useful = self.tester.problem.candidates[self._member, self._owner] | self._hidden
        bounds = self._owner[useful].searchsorted(np.arange(len(self._adjacent) + 1))
        return Pools(self._member[useful], bounds)

    def thin(self) -> None:
        """Test each edge given subsets of either end's neighbours, one size at a time.

        All the tests of one size see the same neighbours, so their order does not matter.
        """
        size = 0
        while self.tester.has_sets(pools := self.pools(), size := size + 1):
            self.separate(self.open_edges(), size, pools)

    def separate(
        self, edges: ck.Ints, size: int, pools: Pools, sides: ck.Ints | None = None
    ) -> ck.Bools:
        """Remove the edges that some set of this size separates, and say which they were."""
        self.tester.stage = f"Testing pairs given {size}"
        trials = self.tester.search(edges, np.full(len(edges), size), pools, sides)
        gone: ck.Bools = trials.separating[:, 0] > 0
        if gone.any():
            p_values = self.tester.p_values(trials.evidence[gone, 0], trials.size[gone])
            self.separations.add(edges[gone], trials.best[gone], p_values)
            self._remove(trials.x[gone], trials.y[gone])
        return gone

    def _remove(self, x: ck.Ints, y: ck.Ints) -> None:
        self._adjacent[x, y] = self._adjacent[y, x] = False
        left = self._adjacent[self._owner, self._member]
        self._owner, self._member = self._owner[left], self._member[left]
