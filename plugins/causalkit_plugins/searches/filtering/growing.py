"""The DAG that FBD and FTC build, and what else the two share."""

from collections.abc import Iterable

import numpy as np

import causalkit as ck

Arrow = tuple[int, int]

# The cheapest goes first, and the slowest is asked only about what the others leave.
FILTERS = ("beta", "omega", "r2", "partial")


class GrowingDag:
    """A DAG that knows at once what would close a cycle.

    It starts with the required arrows, and with any that are `added`, by name.
    """

    def __init__(self, problem: ck.Problem, added: Iterable[tuple[str, str]] = ()) -> None:
        self.names = problem.data.names
        self.dag = ck.Pattern(len(self.names))
        self._below = [1 << node for node in range(len(self.names))]  # bits: itself, descendants
        for arrow in ck.pairs_in(problem.required):
            self.add(*arrow)
        at = {name: index for index, name in enumerate(self.names)}
        for cause, effect in added:
            self.add(at[cause], at[effect])

    def closes_cycle(self, cause: int, effect: int) -> bool:
        return bool(self._below[effect] >> cause & 1)

    def cycle(self, cause: int, effect: int) -> str:
        """A shortest cycle that a link would close, in words."""
        path = self.dag.path(effect, cause) or []
        return " --> ".join(self.names[node] for node in [cause, *path])

    def open_causes(self, effect: int) -> ck.Bools:
        """Which variables could point to `effect` without closing a cycle."""
        size = len(self.names)
        packed = np.frombuffer(self._below[effect].to_bytes(size // 8 + 1, "little"), np.uint8)
        return ~np.unpackbits(packed, count=size, bitorder="little").view(bool)

    def add(self, cause: int, effect: int) -> None:
        self.dag.orient(cause, effect)
        above = [cause]
        while above:
            node = above.pop()
            if not self._below[node] >> effect & 1:
                self._below[node] |= self._below[effect]
                above += self.dag.parents[node]

    def graph(self) -> ck.Graph:
        return ck.Graph.from_pattern(self.dag, self.names, "dag")


def flag_ties(problem: ck.Problem, model: GrowingDag, other: GrowingDag) -> None:
    """Flag the arrows that `other`, built with every tie broken the other way, does not have."""
    for cause, effect in model.dag.arrows():
        if cause not in other.dag.parents[effect]:
            problem.flag_tie(cause, effect)


def open_arrows(problem: ck.Problem, a: int, b: int) -> list[Arrow]:
    """The arrows between a pair on which knowledge is silent."""
    return [
        arrow
        for arrow in ((a, b), (b, a))
        if problem.candidates[arrow] and not problem.required[a, b] | problem.required[b, a]
    ]
