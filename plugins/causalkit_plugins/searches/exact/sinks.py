"""The best DAG by dynamic programming over sinks (Silander and Myllymäki 2006)."""

import math

import numpy as np

import causalkit as ck
from causalkit.kernels import kernel, runner

_SETS_A_CALL = 1 << 20
_TIE = ck.MARGIN / 100  # each variable may give this much away, and their sum stays a tie


def best_by_sinks(problem: ck.Problem, costs: ck.Floats) -> ck.Pattern | None:
    """The cheapest DAG, or None if all are ruled out or time is up. This overwrites `costs`."""
    p = len(costs)
    for row in costs:
        if problem.expired():
            return None
        runner(_minimise_over_subsets, costs[0].size * p)(row)
    best = np.zeros(1 << p)
    for first in range(1, len(best), _SETS_A_CALL):
        if problem.expired():
            return None
        problem.progress("Exact search: sets of variables", first, len(best))
        last = min(first + _SETS_A_CALL, len(best))
        runner(_extend_best, 3 * len(best) * p)(costs, best, first, last)
    if best[-1] == math.inf:
        return None
    dag, left = ck.Pattern(p), len(best) - 1
    while left:
        sink = next(
            node
            for node in reversed(range(p))
            if left >> node & 1 and _ending_in(costs, best, left, node) <= best[left] + _TIE
        )
        for parent in ck.parents_in(_best_subset(costs[sink], _narrow(left, sink)), sink):
            dag.orient(parent, sink)
        left ^= 1 << sink
    return dag


def _best_subset(minima: ck.Floats, candidates: int) -> int:
    """The parents that give the candidates their minimum: those that it cannot do without."""
    target = minima[candidates] + _TIE
    for bit in reversed(range(candidates.bit_length())):
        if minima[candidates & ~(1 << bit)] <= target:
            candidates &= ~(1 << bit)
    return candidates


@kernel
def _minimise_over_subsets(costs: ck.Floats) -> None:
    """Replace each set's cost with the least cost of any of its subsets."""
    bit = 1
    while bit < len(costs):
        if bit < 16:  # the runs below would be too short to vectorise
            for mask in range(len(costs)):
                costs[mask] = min(costs[mask], costs[mask & ~bit])
        else:
            for start in range(0, len(costs), 2 * bit):
                without, including = costs[start : start + bit], costs[start + bit :]
                for i in range(bit):
                    including[i] = min(including[i], without[i])
        bit *= 2


@kernel(inline=True)
def _narrow(variables: int, child: int) -> int:
    """A mask over all variables, as a mask over those other than the child."""
    return variables & ((1 << child) - 1) | variables >> (child + 1) << child


@kernel(inline=True)
def _ending_in(minima: ck.Floats, best: ck.Floats, variables: int, sink: int) -> float:
    return float(best[variables & ~(1 << sink)] + minima[sink, _narrow(variables, sink)])


@kernel
def _extend_best(minima: ck.Floats, best: ck.Floats, first: int, last: int) -> None:
    """The cost of the best DAG on each set of variables: some member is its sink."""
    for variables in range(first, last):
        least = math.inf
        for sink in range(len(minima)):
            if variables >> sink & 1:
                least = min(least, _ending_in(minima, best, variables, sink))
        best[variables] = least
