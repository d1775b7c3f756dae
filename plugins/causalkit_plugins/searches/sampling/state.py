"""The state of one Markov chain: a DAG, and a time in (0, 1) for each variable.

Causes come before their effects, so the times are a causal order that changes without shifting any
array. Uniform times make all orders equally likely.
"""

from typing import NamedTuple

import causalkit as ck
from causalkit.kernels import kernel

PARENTS, CHILDREN = range(2)  # first index of `State.ends` and `State.counts`
SCREEN, EXACT = range(2)  # first index of `State.costs`
EDGES, WIDEST = range(2)  # entries of `State.totals`


class State(NamedTuple):
    times: ck.Floats
    ends: ck.Ints  # [side, variable, :]: its parents or children, in no order
    counts: ck.Ints
    costs: ck.Floats  # of each family, by the scorer's screen and by the scorer
    totals: ck.Ints
    drafts: ck.Ints  # rows of parent sets under proposal
    edge_costs: ck.Floats  # by the count of edges
    required: ck.Bools


@kernel(inline=True)
def copy_without(source: ck.Ints, size: int, variable: int, target: ck.Ints) -> int:
    """Copy a set, less one variable if it is there. Returns the size of the copy."""
    count = 0
    for i in range(size):
        member = source[i]
        target[count] = member
        count += member != variable
    return count


@kernel(inline=True)
def latest(state: State, members: ck.Ints, size: int, ignored: int) -> float:
    time = 0.0
    for i in range(size):
        if members[i] != ignored:
            time = max(time, state.times[members[i]])
    return time


@kernel(inline=True)
def deadline(state: State, variable: int, ignored: int) -> float:
    """The time of a variable's first child."""
    time = 1.0
    for i in range(state.counts[CHILDREN, variable]):
        child = state.ends[CHILDREN, variable, i]
        if child != ignored:
            time = min(time, state.times[child])
    return time


@kernel
def set_parents(state: State, child: int, parents: ck.Ints, size: int) -> None:
    ends, counts = state.ends, state.counts
    for i in range(counts[PARENTS, child]):
        old = ends[PARENTS, child, i]
        others = ends[CHILDREN, old]
        counts[CHILDREN, old] = copy_without(others, counts[CHILDREN, old], child, others)
    widest = max(state.totals[WIDEST], size)
    for i in range(size):
        new = ends[PARENTS, child, i] = parents[i]
        ends[CHILDREN, new, counts[CHILDREN, new]] = child
        counts[CHILDREN, new] += 1
        widest = max(widest, counts[CHILDREN, new])
    state.totals[EDGES] += size - counts[PARENTS, child]
    state.totals[WIDEST], counts[PARENTS, child] = widest, size
