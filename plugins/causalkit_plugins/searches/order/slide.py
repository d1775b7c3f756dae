"""Sliding one variable along the order, and sweeps of such slides."""

import math

import causalkit as ck
from causalkit.kernels import Prices, kernel
from causalkit_plugins.searches.order.memo import FULL, NOWHERE, Memo, family_of
from causalkit_plugins.searches.order.walk import (
    FIRST,
    HAS,
    HEAD,
    MARGIN,
    RANDOM,
    SWEEP,
    TAIL,
    WANTS,
    Walk,
    adopt,
    clear_the_way,
    cost,
    enqueue,
    mark,
    settle,
)

MODULUS = 2**31 - 1


@kernel(inline=True)
def _next_random(state: int) -> int:
    """Park and Miller's generator. Its state is one number, so a slide can be redone."""
    return state * 48271 % MODULUS


@kernel(inline=True)
def _jitter(random: int, temperature: float) -> float:
    """Gumbel noise: the least jittered cost is a draw from the Boltzmann distribution."""
    return temperature * math.log(-math.log(random / MODULUS)) if temperature > 0 else 0.0


@kernel
def slide(
    walk: Walk, memo: Memo, prices: Prices, variable: int, temperature: float, reach: float
) -> None:
    """Move a variable to its best place, going no further than `reach` nits uphill.

    Passing a neighbour matters only if one of the two has or wants the other as a parent. The
    variables whose families change are queued. If the memo fills, no family changes.
    """
    order, rank, touches, own = walk.order, walk.rank, walk.touches[variable], walk.marked
    passed, families = walk.spare[0], walk.spare[1]
    random = _next_random(walk.state[RANDOM])
    clear_the_way(walk, memo, variable, 1 if random & 64 else -1)
    home = rank[variable] // 2
    at_home = settle(walk, memo, prices, variable, walk.family[variable], -1)
    random = _next_random(random)
    best = _jitter(random, temperature)
    place, chosen, first, last, count = home, at_home, 0, 0, 0
    for step in (1, -1):
        family, change, lowest, start = at_home, 0.0, 0.0, count
        theirs, ours = (HAS, WANTS) if step > 0 else (WANTS, HAS)
        mark(walk, memo, family, own, 1)
        for position in range(home + step, len(order) if step > 0 else -1, step):
            other = order[position]
            if touches[other] != theirs and own[other] != ours:
                continue
            if memo.required[variable, other] or memo.required[other, variable]:
                break
            rank[variable] = 2 * position + step
            passed[count], families[count] = other, walk.family[other]
            if touches[other] == theirs:
                families[count] = settle(walk, memo, prices, other, walk.family[other], variable)
                change += cost(walk, memo, families[count]) - cost(walk, memo, walk.family[other])
            if own[other] == ours:
                before = cost(walk, memo, family)
                mark(walk, memo, family, own, 0)
                family = settle(walk, memo, prices, variable, family, other)
                mark(walk, memo, family, own, 1)
                change += cost(walk, memo, family) - before
            count += 1
            lowest = min(lowest, change)
            if change > lowest + reach:
                break
            random = _next_random(random)
            jittered = change + _jitter(random, temperature)
            if jittered < best - MARGIN:
                best, place, chosen, first, last = jittered, position, family, start, count
        mark(walk, memo, family, own, 0)
    rank[variable] = 2 * home
    if memo.state[FULL]:
        return
    walk.state[RANDOM] = random
    step = 1 if place > home else -1
    for position in range(home, place, step):
        order[position] = order[position + step]
        rank[order[position]] = 2 * position
    order[place], rank[variable] = variable, 2 * place
    passed[last], families[last] = variable, chosen
    for i in range(first, last + 1):
        if adopt(walk, memo, passed[i], families[i]) and temperature == 0:
            enqueue(walk, passed[i])


@kernel
def anneal(
    walk: Walk,
    memo: Memo,
    prices: Prices,
    ends: ck.Ints,
    parents: ck.Ints,
    temperatures: ck.Floats,
    reach: float,
    budget: int,
) -> bool:
    """Slide every variable at each temperature in turn; at zero, until none moves.

    A variable v that has no family yet gets `parents[ends[v]:ends[v + 1]]`. Returns False, to be
    called again, when the memo fills or after `budget` slides.
    """
    state, p = walk.state, len(walk.order)
    for position in range(p):
        child = walk.order[position - state[FIRST]]
        if walk.family[child] == NOWHERE:
            family = family_of(memo, prices, child, parents[ends[child] : ends[child + 1]])
            if state[SWEEP] == 0:
                family = settle(walk, memo, prices, child, family, -1)
            adopt(walk, memo, child, family)
    if memo.state[FULL]:
        return False
    for _ in range(budget):
        if state[HEAD] == state[TAIL]:
            state[SWEEP] += state[TAIL] <= p  # a sweep in which a variable moved is repeated
            if state[SWEEP] > len(temperatures):
                return True
            state[HEAD] = state[TAIL] = 0
            for position in range(p):
                enqueue(walk, walk.order[position - state[FIRST]])
        variable = walk.queue[state[HEAD] % len(walk.queue)]
        slide(walk, memo, prices, variable, temperatures[state[SWEEP] - 1], reach)
        if memo.state[FULL]:
            break
        state[HEAD] += 1
        walk.queued[variable] = False
    return False
