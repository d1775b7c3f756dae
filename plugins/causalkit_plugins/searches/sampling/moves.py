"""Metropolis-Hastings moves. Each drafts new parents for two variables, and new times for both."""

import math
from typing import NamedTuple

import numpy as np

import causalkit as ck
from causalkit.kernels import Prices, kernel, price_family, screen_family
from causalkit_plugins.searches.sampling.state import (
    CHILDREN,
    EDGES,
    EXACT,
    PARENTS,
    SCREEN,
    WIDEST,
    State,
    copy_without,
    deadline,
    latest,
    set_parents,
)

_POOL, _TRIAL = 2, 3  # rows of `State.drafts`, after those of the two variables
# The nits that dropping an edge may add by the screen, and still be sure of an exact price. That is
# far more than other moves get, so that an edge which only the screen believes in can go.
_OVERRATED = 30.0
_CHEAP_POOL = 8  # parents; turning an edge among more is costly, so it is tried less often


class Move(NamedTuple):
    """New parents for u and v, in rows 0 and 1 of the drafts. A size of -1 means no move.

    To change v alone, u is v too, with the parents that it has now.
    """

    u: int
    v: int
    u_size: int
    v_size: int
    log_odds: float  # of proposing the move back, against proposing this one


@kernel(inline=True)
def _pick(rng: np.random.Generator, count: int) -> int:
    return int(rng.random() * count)


@kernel(inline=True)
def _draft(state: State, row: int, child: int, dropped: int) -> int:
    parents, size = state.ends[PARENTS, child], state.counts[PARENTS, child]
    return copy_without(parents, size, dropped, state.drafts[row])


@kernel(inline=True)
def _has(members: ck.Ints, size: int, variable: int) -> bool:
    found = False
    for i in range(size):
        found |= members[i] == variable
    return found


@kernel(inline=True)
def _toggle(state: State, prices: Prices, u: int, v: int) -> Move:
    """Remove u -> v, or add it."""
    u_size, v_size = _draft(state, 0, u, v), _draft(state, 1, v, u)
    if u_size < state.counts[PARENTS, u] or state.required[u, v]:
        v_size = -1
    elif v_size == state.counts[PARENTS, v]:
        state.drafts[1, v_size] = u
        v_size = v_size + 1 if prices.addable[v, u] and v_size < prices.max_parents else -1
    return Move(u, v, u_size, v_size, 0.0)


@kernel(inline=True)
def _exchange(state: State, prices: Prices, rng: np.random.Generator, old: int, v: int) -> Move:
    """Replace a parent of v by one of that parent's own neighbours."""
    counts = state.counts
    choice = _pick(rng, counts[PARENTS, old] + counts[CHILDREN, old])
    side = int(choice >= counts[PARENTS, old])
    new = state.ends[side, old, choice - side * counts[PARENTS, old]]
    size = _draft(state, 1, v, old)
    if not prices.addable[v, new] or _has(state.drafts[1], size, new):
        return Move(v, v, -1, -1, 0.0)
    state.drafts[1, size] = new
    there = counts[PARENTS, old] + counts[CHILDREN, old]
    back = counts[PARENTS, new] + counts[CHILDREN, new] + 1
    return Move(v, v, _draft(state, 0, v, v), size + 1, math.log(there / back))


@kernel
def _share_out(
    state: State,
    prices: Prices,
    rng: np.random.Generator,
    cause: int,
    effect: int,
    pooled: int,
    price: float,
    replay: bool,
) -> tuple[int, int, float]:
    """Deal the pooled parents between two variables, for the edge cause -> effect.

    Both start with the whole pool. Each parent in turn then stays with both or leaves one, by what
    that costs (a restricted Gibbs scan, as in Jain and Neal 2004). Returns the sizes of the two
    drafts and the log probability of the deal; with `replay`, of the deal that now holds.
    """
    drafts, trial = state.drafts, state.drafts[_TRIAL]
    upper = lower = 0
    for i in range(pooled):
        parent = drafts[0, upper] = drafts[1, lower] = drafts[_POOL, i]
        upper += prices.addable[cause, parent]
        lower += prices.addable[effect, parent]
    drafts[1, lower] = cause
    lower += 1
    log_probability = 0.0
    for i in range(pooled):
        parent = drafts[_POOL, i]
        if not (prices.addable[cause, parent] and prices.addable[effect, parent]):
            continue
        weights = (0.0, 0.0)
        for row, child, size in ((0, cause, upper), (1, effect, lower)):
            saving = price + screen_family(prices, child, drafts[row], size)
            copy_without(drafts[row], size, parent, trial)
            saving -= screen_family(prices, child, trial, size - 1)
            weight = math.exp(min(max(saving, -30.0), 30.0))
            weights = weights[1], 0.0 if state.required[parent, child] else weight
        total = 1.0 + weights[0] + weights[1]
        if replay:
            leaves_cause = not _has(
                state.ends[PARENTS, cause], state.counts[PARENTS, cause], parent
            )
            leaves_effect = not _has(
                state.ends[PARENTS, effect], state.counts[PARENTS, effect], parent
            )
        else:
            draw = rng.random() * total
            leaves_cause, leaves_effect = draw < weights[0], draw > weights[0] + 1.0
        chosen = 1.0
        if leaves_cause:
            chosen, upper = weights[0], copy_without(drafts[0], upper, parent, drafts[0])
        elif leaves_effect:
            chosen, lower = weights[1], copy_without(drafts[1], lower, parent, drafts[1])
        log_probability += math.log(chosen / total)
    return upper, lower, log_probability


@kernel(inline=True)
def _turn(
    state: State, prices: Prices, rng: np.random.Generator, u: int, v: int, price: float
) -> Move:
    """Reverse u -> v, and deal out the two variables' other parents afresh."""
    pool = state.drafts[_POOL]
    pooled = _draft(state, _POOL, v, u)
    for i in range(state.counts[PARENTS, u]):
        pool[pooled] = state.ends[PARENTS, u, i]
        pooled += not _has(pool, pooled, pool[pooled])
    if (
        not prices.addable[u, v]
        or pooled >= prices.max_parents
        or latest(state, pool, pooled, -1) >= deadline(state, u, v)
        or rng.random() * pooled**3 > _CHEAP_POOL**3
    ):
        return Move(v, u, -1, -1, 0.0)
    for i in range(1, pooled):  # the scan must take them in the same order there and back
        while i > 0 and pool[i - 1] > pool[i]:
            pool[i - 1], pool[i] = pool[i], pool[i - 1]
            i -= 1
    back = there = 0.0
    v_size = u_size = 0
    for cause, effect in ((u, v), (v, u)):
        back = there
        v_size, u_size, there = _share_out(
            state, prices, rng, cause, effect, pooled, price, cause == u
        )
    return Move(v, u, v_size, u_size, back - there + math.log(state.counts[PARENTS, v] / u_size))


@kernel(inline=True)
def _attempt(
    state: State,
    prices: Prices,
    rng: np.random.Generator,
    move: Move,
    temperature: float,
    slack: float,
) -> None:
    """Draw the two times, each uniformly between its other neighbours, and accept or reject."""
    u, v, costs, counts, drafts = move.u, move.v, state.costs, state.counts, state.drafts
    u_low, u_high = latest(state, drafts[0], move.u_size, v), deadline(state, u, v)
    v_low, v_high = latest(state, drafts[1], move.v_size, u), deadline(state, v, u)
    u_time = u_low + rng.random() * (u_high - u_low)
    v_time = v_low + rng.random() * (v_high - v_low)
    if u_low >= u_high or v_low >= v_high or (u_time >= v_time and _has(drafts[1], move.v_size, u)):
        return
    before = (u_high - latest(state, state.ends[PARENTS, u], counts[PARENTS, u], v)) * (
        v_high - latest(state, state.ends[PARENTS, v], counts[PARENTS, v], u)
    )
    u_cost = screen_family(prices, u, drafts[0], move.u_size)
    v_cost = screen_family(prices, v, drafts[1], move.v_size)
    edges = state.totals[EDGES]
    added = move.u_size + move.v_size - counts[PARENTS, u] - counts[PARENTS, v]
    if edges + added >= len(state.edge_costs):
        return
    screened = (u_cost - costs[SCREEN, u]) + (v_cost - costs[SCREEN, v])
    rise = screened + state.edge_costs[edges + added] - state.edge_costs[edges]
    rise = rise / temperature - move.log_odds
    # Acceptance in two steps (Christen and Fox 2005), so that hopeless drafts cost no pass of rows.
    low = -_OVERRATED if added > 0 else -slack
    excess = rise - min(max(rise, low), _OVERRATED if added < 0 else slack)
    if excess > 0 and (excess > 40 or rng.random() >= math.exp(-excess)):
        return
    u_exact, v_exact = u_cost, v_cost
    if prices.two_stages:
        u_exact = price_family(prices, u, drafts[0], move.u_size)
        v_exact = price_family(prices, v, drafts[1], move.v_size)
        error = (u_exact - costs[EXACT, u]) + (v_exact - costs[EXACT, v]) - screened
        rise += error / temperature
    rise -= excess
    if rng.random() * before < (u_high - u_low) * (v_high - v_low) * math.exp(min(-rise, 700.0)):
        set_parents(state, u, drafts[0], move.u_size)
        set_parents(state, v, drafts[1], move.v_size)
        state.times[u], costs[SCREEN, u], costs[EXACT, u] = u_time, u_cost, u_exact
        state.times[v], costs[SCREEN, v], costs[EXACT, v] = v_time, v_cost, v_exact


@kernel
def advance(
    state: State,
    prices: Prices,
    rng: np.random.Generator,
    likely: ck.Ints,
    price: float,
    temperature: float,
    slack: float,
    steps: int,
) -> int:
    """Take steps, and return how many are left: some, if the state is running out of room.

    Half of the toggles go to the `likely` pairs, and `price` is about what an edge costs. A
    draft that adds more than `slack` nits by the screen may be refused on that alone.
    """
    p, counts = len(state.times), state.counts
    for v in range(p):
        if math.isnan(state.costs[SCREEN, v]):
            parents, size = state.ends[PARENTS, v], counts[PARENTS, v]
            state.costs[SCREEN, v] = screen_family(prices, v, parents, size)
            state.costs[EXACT, v] = price_family(prices, v, parents, size)
    for step in range(steps):
        if 2 * state.totals[WIDEST] + 2 > state.ends.shape[2]:
            return steps - step
        kind, v = rng.random(), _pick(rng, p)
        if kind < 0.1:
            low = latest(state, state.ends[PARENTS, v], counts[PARENTS, v], -1)
            state.times[v] = low + rng.random() * (deadline(state, v, -1) - low)
            continue
        if kind < 0.75:
            u = (v + 1 + _pick(rng, p - 1)) % p
            if kind < 0.55 and len(likely):
                at = _pick(rng, len(likely))
                u, v = likely[at], likely[at ^ 1]
            move = _toggle(state, prices, u, v)
        elif counts[PARENTS, v]:
            u = state.ends[PARENTS, v, _pick(rng, counts[PARENTS, v])]
            if state.required[u, v]:
                continue
            if kind < 0.87:
                move = _exchange(state, prices, rng, u, v)
            else:
                move = _turn(state, prices, rng, u, v, price)
        else:
            continue
        if move.v_size >= 0:
            _attempt(state, prices, rng, move, temperature, slack)
    return 0
