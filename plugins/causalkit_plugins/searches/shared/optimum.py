"""Local optima, and taking the best regions of two."""

from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import chain, pairwise

import attrs
import numpy as np

import causalkit as ck


@attrs.frozen(slots=False, eq=False)
class Optimum:
    """A DAG with an order that fits it. Variable v has `parents[ends[v]:ends[v + 1]]`."""

    order: ck.Ints
    ends: ck.Ints
    parents: ck.Ints
    costs: ck.Floats  # of each family

    @classmethod
    def of(cls, order: list[int], families: list[list[int]], costs: ck.Floats) -> "Optimum":
        ends = np.cumsum([0, *map(len, families)])
        parents = np.fromiter(chain.from_iterable(families), dtype=np.int64)
        return cls(np.array(order, dtype=np.int64), ends, parents, costs)

    @cached_property
    def families(self) -> list[list[int]]:
        parents = self.parents.tolist()
        return [parents[start:end] for start, end in pairwise(self.ends.tolist())]

    def pattern(self) -> ck.Pattern:
        arrows = ((a, b) for b, parents in enumerate(self.families) for a in parents)
        return ck.Pattern(len(self.order), arrows)

    def total(self, edge_cost: Callable[[int], float]) -> float:
        return float(self.costs.sum()) + edge_cost(len(self.parents))


def best_of_both(first: Optimum, second: Optimum, edge_cost: Callable[[int], float]) -> Optimum:
    """The better of two DAGs, with each region where the other is better still grafted on.

    On a large graph a restart gains in some places and loses in others. Judged whole, it would
    nearly always be thrown away.
    """
    if second.total(edge_cost) < first.total(edge_cost) - ck.MARGIN:
        first, second = second, first
    best, gains = first, (first.costs - second.costs).tolist()
    for region in _regions(first.families, second.families):
        edges = len(best.parents)
        added = sum(len(second.families[v]) - len(first.families[v]) for v in region)
        if sum(gains[v] for v in region) + edge_cost(edges) - edge_cost(edges + added) > ck.MARGIN:
            families, costs = list(best.families), best.costs.copy()
            for v in region:
                families[v], costs[v] = second.families[v], second.costs[v]
            if order := in_causal_order(families, best.order.tolist()):
                best = Optimum.of(order, families, costs)
    return best


def _regions(first: list[list[int]], second: list[list[int]]) -> Iterator[list[int]]:
    """The variables whose families differ, grouped by the edges that point opposite ways."""
    joined: dict[int, list[int]] = {v: [] for v, each in enumerate(first) if each != second[v]}
    for v, others in joined.items():
        for parent in first[v]:
            if v in second[parent]:
                others.append(parent)
                joined[parent].append(v)
    seen: set[int] = set()
    for v in joined:
        if v not in seen:
            region = [v]
            seen.add(v)
            for member in region:
                fresh = [other for other in joined[member] if other not in seen]
                seen.update(fresh)
                region += fresh
            yield region


def in_causal_order(families: list[list[int]], preferred: list[int]) -> list[int]:
    """`preferred`, with each variable's ancestors pulled in front of it. Empty for a cycle."""
    order: list[int] = []
    placed: dict[int, bool] = {}  # False while a variable waits for its parents
    stack = preferred[::-1]
    while stack:
        v = stack[-1]
        if v in placed:
            if not placed[stack.pop()]:
                placed[v] = True
                order.append(v)
            continue
        placed[v] = False
        for parent in families[v]:
            if parent not in placed:
                stack.append(parent)
            elif not placed[parent]:
                return []
    return order
