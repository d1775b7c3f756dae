"""How sure an arrow may be, where the mechanisms at its ends fit only roughly.

A lead of D nits over the reverse arrow is worth only D / (1 + m), if those mechanisms miss m nits
between them: a better model might win that much for either side. Both grow with the rows, so the
probability does not.
"""

import math
from collections.abc import Collection, Mapping
from functools import cache

import causalkit as ck

COLLIDERS = 2 / 3  # how often their arrows are right in real surveys, whatever the misfit
_SLIGHT = 0.01  # nits


class Ceilings:
    """Judged by changes to one good DAG."""

    def __init__(self, problem: ck.Problem, scorer: ck.BoundScorer, dag: ck.Pattern) -> None:
        self._problem, self._scorer, self._dag = problem, scorer, dag
        self._undecided = dag.equivalence_class().undecided
        self._misfit = cache(lambda v: scorer.misfit(v, dag.parents[v]))
        self.of = cache(self._of)

    def _of(self, a: int, b: int) -> float:
        """The most that the probability of a --> b can be, given a link."""
        if not self._reversible(a, b) or (missed := self._misfit(a) + self._misfit(b)) < _SLIGHT:
            return 1.0
        by_mechanisms = b in self._undecided[a]
        least = 0.0 if by_mechanisms else COLLIDERS
        # Turning it alone would close a cycle, so it is as sure as the way round.
        if detours := self._dag.children[a] & self._dag.parents[b]:
            return max(least, *(min(self.of(a, c), self.of(c, b)) for c in detours))
        # Where no collider speaks for it, the lead must first outrun the misfit.
        lead = min(self._over_reverse(a, b), self._over_fork(a, b)) - missed * by_mechanisms
        most = max(1 / (1 + math.exp(-max(lead, 0) / (1 + missed))), least)
        return (1 + missed * most) / (1 + missed)  # so that a slight misfit changes little

    def _over_reverse(self, a: int, b: int) -> float:
        """With their other parents in common, only the mechanisms and the extra edges tell."""
        parents, allowed = self._dag.parents, self._problem.candidates
        both = (parents[a] | parents[b]) - {a, b}
        of_a, of_b = ({v for v in both if allowed[v, each]} for each in (a, b))
        return self._lead({a: parents[a] - {b}, b: parents[b] | {a}}, {a: of_a | {b}, b: of_b})

    def _over_fork(self, a: int, b: int) -> float:
        """In the fork, b causes all that were its parents."""
        parents = self._dag.parents
        causes = sorted(parents[b])
        if a not in causes or len(causes) < 2 or not all(self._reversible(v, b) for v in causes):
            return math.inf
        fork = {b: set(), **{v: parents[v] | {b} for v in causes}}
        return self._lead({v: parents[v] for v in fork}, fork)

    def _lead(
        self, own: Mapping[int, Collection[int]], other: Mapping[int, Collection[int]]
    ) -> float:
        ours, theirs = (
            self._scorer.costs([*each], [*each.values()]).sum() for each in (own, other)
        )
        return float(theirs - ours) if math.isfinite(ours) else math.inf

    def _reversible(self, a: int, b: int) -> bool:
        return bool(self._problem.candidates[b, a] and not self._problem.required[a, b])
