"""Many DAGs on the same variables, walked all at once.

A set of draws is an integer with a bit for each. An arrow holds the set of those that have it, so
one walk along the arrows serves every DAG.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache, lru_cache, partial

from causalkit.analysis.effects.plans import AdjustmentPlan, plan_of
from causalkit.graph.draws import Dag

_MOST_KEPT = 256  # variables whose descendants are kept
_Held = Mapping[int, int]  # from a variable to the draws in which something holds of it


class Dags:
    """DAGs, each as often as it was drawn."""

    def __init__(self, counts: Counter[Dag]) -> None:
        self._drawn, own = list[Dag](), []
        for dag, count in counts.items():
            own.append((1 << count) - 1 << len(self._drawn))
            self._drawn += [dag] * count
        self._all = every = sum(own)
        self.parents = cache(partial(_neighbours, [dag.parents for dag in counts], own))
        children = cache(partial(_neighbours, [dag.children for dag in counts], own))
        self.reached = lru_cache(_MOST_KEPT)(lambda node: _walk(node, every, children))

    def plans(self, x: int, y: int) -> Iterator[tuple[AdjustmentPlan, int]]:
        """The cause's parents, and the optimal set of Henckel, Perkovic and Maathuis (2022).

        Either would do if the DAG were right. Together they survive a weak edge that it lacks, and
        where it has no path at all they are what the arrow x --> y would need. Each plan comes with
        draws that agree on it, on the cause's parents, and on whether there is a path and an arrow.
        """
        below, after, causes = self.reached(x), self.reached(y), self.parents(x)
        given = defaultdict(int, {at: draws & ~after.get(at, 0) for at, draws in causes.items()})

        def mediators(node: int) -> _Held:
            return {at: d & below[at] for at, d in self.parents(node).items() if at in below}

        for node, on_path in _walk(y, self._all, mediators).items():
            for at, draws in self.parents(node).items() if node != x else ():
                given[at] |= on_path & draws & ~below.get(at, 0)
        direct, reverse = self.parents(y), after.get(x, 0)
        facts = {*given.values(), *direct.values(), *causes.values(), reverse, below.get(y, 0)}
        for alike in _classes(self._all, facts):
            held = [at for at, draws in given.items() if draws & alike]
            more = [at for at, draws in direct.items() if draws & alike and at != x]
            yield plan_of(held, more, reverse=bool(reverse & alike)), alike

    def one_of(self, draws: int) -> Dag:
        return self._drawn[draws.bit_length() - 1]


def _neighbours(
    steps: list[tuple[tuple[int, ...], ...]], own: list[int], node: int
) -> dict[int, int]:
    found: dict[int, int] = {}
    for each, draws in zip(steps, own, strict=True):
        for other in each[node]:
            found[other] = found.get(other, 0) | draws
    return found


def _walk(start: int, draws: int, steps: Callable[[int], _Held]) -> _Held:
    """`start` and all that follows from it, each with the draws in which it does."""
    found, queue, waiting = {start: draws}, [start], {start}
    for node in queue:
        waiting.remove(node)
        for other, having in steps(node).items():
            if new := found[node] & having & ~(known := found.get(other, 0)):
                found[other] = known | new
                if other not in waiting:
                    waiting.add(other)
                    queue.append(other)
    return found


def _classes(draws: int, facts: Iterable[int]) -> list[int]:
    """The sets of draws that none of the facts tells apart, in the order of their first draws."""
    found = [draws]
    for fact in facts:
        found = [part for each in found for part in (each & fact, each & ~fact) if part]
    return sorted(found, key=lambda each: each & -each)
