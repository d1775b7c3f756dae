"""How many orders of the variables agree with a DAG: its linear extensions."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

import causalkit as ck

_LARGEST_COUNTED = 200  # connected variables; the count recurses once for each


class Extensions(NamedTuple):
    """The natural logarithm of a count of linear extensions, and whether it is exact."""

    log: float
    exact: bool


def linear_extensions(dag: ck.Pattern, states: int, draws: int, seed: int) -> Extensions:
    """Count each connected part within a budget of `states`, or else estimate it from `draws`."""
    counter = _Counter(dag)
    log, exact = math.lgamma(len(dag) + 1), True
    for part in counter.parts((1 << len(dag)) - 1):
        log -= math.lgamma(part.bit_count() + 1)  # parts interleave freely
        try:
            log += math.log(counter.count(part, states))
        except _OverBudget:
            log += _estimate(dag, part, draws, seed)
            exact = False
    return Extensions(log, exact)


class _OverBudget(Exception):
    pass


def _members(nodes: int) -> Iterator[int]:
    while nodes:
        lowest = nodes & -nodes
        yield lowest.bit_length() - 1
        nodes ^= lowest


class _Counter:
    """Peels sources and splits connected parts (Kangas et al. 2016). Sets are bit masks."""

    def __init__(self, dag: ck.Pattern) -> None:
        self._parents = [sum(1 << a for a in each) for each in dag.parents]
        self._around = [sum(1 << a for a in dag.neighbours(b)) for b in range(len(dag))]

    def parts(self, nodes: int) -> Iterator[int]:
        while nodes:
            part = edge = nodes & -nodes
            while edge and part != nodes:
                lowest = edge & -edge
                new = self._around[lowest.bit_length() - 1] & nodes & ~part
                part, edge = part | new, edge ^ lowest | new
            yield part
            nodes ^= part

    def count(self, connected: int, states: int) -> int:
        known: dict[int, int] = {}

        def orders(nodes: int, size: int) -> int:
            if size < 3:
                return 1
            if nodes not in known:
                if len(known) >= states or size > _LARGEST_COUNTED:
                    raise _OverBudget
                total = 0
                for first in _members(nodes):
                    if not self._parents[first] & nodes:
                        ways, left = 1, size - 1
                        for part in self.parts(nodes ^ 1 << first):
                            members = part.bit_count()
                            ways *= math.comb(left, members) * orders(part, members)
                            left -= members
                        total += ways
                known[nodes] = total
            return known[nodes]

        return orders(connected, connected.bit_count())


def _estimate(dag: ck.Pattern, part: int, draws: int, seed: int) -> float:
    """The log count, by importance sampling: take each next source in proportion to a weight.

    The ideal weight of a variable is 1 plus the number that are waiting on it. Two pilot runs learn
    that. Each variable has its own random numbers, so similar DAGs get similar errors.
    """
    order = [node for node in dag.causal_order() if part >> node & 1]
    at = {node: index for index, node in enumerate(order)}
    parents = [sorted(at[a] for a in dag.parents[b]) for b in order]
    waits = np.random.default_rng(seed).standard_exponential((len(dag), draws))[order]
    weights = np.ones(len(order))
    for pilot in (waits[:, :64], waits[:, -64:]):
        weights = _waiting_on(_race(parents, pilot / weights[:, None])[1])
    times, last_parent = _race(parents, waits / weights[:, None])
    size, each = len(order), np.arange(draws)
    released = np.bincount(
        (last_parent * draws + each).ravel(), np.repeat(weights, draws), (size + 1) * draws
    ).reshape(size + 1, draws)
    gained = (released[:size] - weights[:, None])[times.argsort(axis=0), each]
    on_offer = released[size] + gained.cumsum(axis=0) - gained
    surprise = np.log(on_offer).sum(axis=0) - np.log(weights).sum()
    return float(surprise.max() + np.log(np.exp(surprise - surprise.max()).mean()))


def _race(parents: list[list[int]], waits: ck.Floats) -> tuple[ck.Floats, ck.Ints]:
    """When each variable is taken, a wait after its last parent; and that parent, or p for none.

    Exponential waits pick each source in proportion to its rate. There is one column a draw.
    """
    times, last_parent = waits.copy(), np.full(waits.shape, len(parents))
    for node, before in enumerate(parents):
        if before:
            latest, last_parent[node] = times[before[0]], before[0]
            for parent in before[1:]:
                np.putmask(last_parent[node], times[parent] > latest, parent)
                latest = np.maximum(latest, times[parent])
            times[node] += latest
    return times, last_parent


def _waiting_on(last_parent: ck.Ints) -> ck.Floats:
    """The mean size of each variable's subtree, in the forest of last parents."""
    size, draws = last_parent.shape
    subtree, each = np.ones((size + 1, draws)), np.arange(draws)
    for node in reversed(range(size)):
        subtree[last_parent[node], each] += subtree[node]
    means: ck.Floats = subtree[:size].mean(axis=1)
    return means
