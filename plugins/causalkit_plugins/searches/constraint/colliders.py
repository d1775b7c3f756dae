"""Whether z is a collider between two separated variables: whether their separating sets omit it.

With a test that errs, sets that omit z and sets that hold it may both seem to separate the pair.
"""

import math
from collections.abc import Callable
from itertools import islice
from typing import NamedTuple

import numpy as np

import causalkit as ck
from causalkit_plugins.searches.constraint.choices import ColliderRule
from causalkit_plugins.searches.constraint.skeleton import Skeleton

Triple = tuple[int, int, int]

_TRIPLES_A_BATCH = 20_000
_LARGER = 2  # than the set that removed an edge; still larger sets made no fewer errors
_LEAST_P = 1e-300


class Evidence(NamedTuple):
    """On the sets that separate the ends of a triple: those without its middle, and with it."""

    triple: Triple
    sets_without: int
    sets_with: int
    p_without: float  # the highest, of any set
    p_with: float
    removed_with: bool | None  # whether the set that removed the edge held it, if that matters

    def verdict(self, rule: ColliderRule) -> bool | None:
        """Whether the middle is a collider, or None if the rule cannot tell."""
        # The set that removed an edge may have held variables that are neighbours no more.
        lost = not (self.sets_without or self.sets_with)
        if self.removed_with is not None and (lost or rule == "sepset"):
            return not self.removed_with
        if not (self.sets_without and self.sets_with):
            return None if lost else self.sets_without > 0
        if rule == "conservative":
            return None
        lead = self.sets_without - self.sets_with if rule == "majority" else self.support()
        return lead > 0 if lead else None

    def support(self) -> int:
        """The log ratio of the two p-values, in steps that rounding error cannot cross."""
        return round(math.log((self.p_without + _LEAST_P) / (self.p_with + _LEAST_P)) / ck.MARGIN)


class ColliderTests:
    """Gathers evidence from the subsets of a skeleton's neighbours, for one rule."""

    def __init__(self, skeleton: Skeleton, rule: ColliderRule) -> None:
        self._rule = rule
        self._tester, self._removed = skeleton.tester, skeleton.separations
        self._pools = skeleton.pools()

    def weigh_unshielded(self, marks: ck.Marks) -> list[Evidence]:
        """The evidence on each triple whose ends are not adjacent, as far as time allows."""
        triples, found = marks.unshielded(), list[Evidence]()
        while not self._tester.problem.expired():
            if not (batch := list(islice(triples, _TRIPLES_A_BATCH))):
                break
            found += self.weigh(batch)
        return found

    def are_colliders(self, triples: list[Triple]) -> list[bool | None]:
        return [each.verdict(self._rule) for each in self.weigh(triples)]

    def weigh(self, triples: list[Triple]) -> list[Evidence]:
        numbers = np.array(triples)
        counts, best = self._tally(numbers[:, ::2], numbers[:, 1])
        removed_with: list[bool | None] = [None] * len(triples)
        for at in np.flatnonzero(~counts.any(axis=1) | (self._rule == "sepset")).tolist():
            x, z, y = triples[at]
            if self._removed.outright[x, y]:
                removed_with[at] = False
            elif found := self._removed.find(x, y):
                removed_with[at] = held = z in found[0]
                best[at, int(held)] = max(best[at, int(held)], found[1])
        return list(map(Evidence, triples, *counts.T.tolist(), *best.T.tolist(), removed_with))

    def _tally(self, pairs: ck.Ints, middles: ck.Ints) -> tuple[ck.Ints, ck.Floats]:
        """How many sets separate each pair, and the best p-value: without the middle, and with."""
        tester = self._tester
        tester.stage = "Looking for colliders"
        # A pair that knowledge or a filter kept apart has yet to show a separating set of any size.
        largest = self._removed.sizes(pairs, otherwise=tester.depth) + _LARGER
        reach = tester.reach(np.diff(self._pools.bounds))[pairs].max(axis=1)
        sizes = np.maximum(np.minimum(reach, largest), 1)
        first = np.cumsum(sizes) - sizes  # of a triple's trials, one for each size
        of = np.repeat(np.arange(len(pairs)), sizes)
        size = np.arange(len(of)) - first[of] + 1
        trials = tester.search(pairs[of], size, self._pools, watched=middles[of])
        # A set without the middle counts only if it was tried with the middle too.
        unmatched = size == largest[of]
        trials.evidence[unmatched, 0], trials.separating[unmatched, 0] = -np.inf, 0
        p_values = tester.p_values(trials.evidence.ravel(), size.repeat(2)).reshape(-1, 2)
        counts = np.add.reduceat(trials.separating, first)
        best = np.maximum.reduceat(p_values, first)
        outright = tester.p_outright(pairs[:, 0], pairs[:, 1])
        counts[:, 0] += 2 * (outright > tester.alpha)  # a set counts once in each pool it is in
        best[:, 0] = np.maximum(best[:, 0], outright)
        return counts, best


def draw_colliders(
    marks: ck.Marks, evidence: list[Evidence], rule: ColliderRule, expired: Callable[[], bool]
) -> None:
    """Draw the best supported colliders first, and pass over any that contradicts them."""
    rank, colliders = marks.rank, []
    for each in evidence:
        x, z, y = each.triple
        if collider := each.verdict(rule):
            colliders.append((-each.support(), rank[z], rank[x], rank[y], each))
        elif collider is None:
            marks.unsettled.append(each.triple)
        else:
            marks.noncolliders.add(each.triple)
    for *_, each in sorted(colliders):
        x, z, y = each.triple
        if x in marks.into[z] and y in marks.into[z]:
            continue
        if expired():
            break
        marks.draw_collider(x, z, y, _reason(marks, each))


def _reason(marks: ck.Marks, evidence: Evidence) -> str:
    x, z, y = map(marks.names.__getitem__, evidence.triple)
    with_it = f", against {evidence.p_with:.2g} with it" if evidence.p_with else ""
    return (
        f"{z} is a collider between {x} and {y}, which test as independent without {z} given "
        f"(p = {evidence.p_without:.2g}{with_it})"
    )
