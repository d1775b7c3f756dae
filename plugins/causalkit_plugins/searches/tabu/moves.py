"""The inner loop of tabu search. A move changes whether `x` is a parent of `y`."""

import math
from typing import NamedTuple

import numpy as np

import causalkit as ck
from causalkit import MARGIN
from causalkit.kernels import Prices, kernel, price_changes
from causalkit_plugins.searches.shared.lists import Lists, new_lists, position
from causalkit_plugins.searches.tabu.ancestry import Dag, new_dag, reaches, reversible, toggle

DELETE, REVERSE, ADD = range(3)  # REVERSE turns y -> x into x -> y
DONE, PAUSED, ASKING = range(3)
# Entries of `Walk.counts`. A detour is a move that does not lower the cost.
MOVES, LOT, DETOURS_SINCE_BEST, RETURNING, KIND, X, Y = range(7)


class Walk(NamedTuple):
    dag: Dag
    required: ck.Bools
    best: Lists  # the parents in the best DAG so far
    excess: ck.Floats  # one number: how much more the present DAG costs
    counts: ck.Ints
    offers: Lists  # each y's parents, then the other variables that are worth adding
    deltas: ck.Floats  # what each offer would change in y's cost
    choice: ck.Ints  # [kind, y]: the x of the best move that is open
    change: ck.Floats  # [kind, y]: what that move changes, leaving out the price of an edge
    unpriced: ck.Bools
    unranked: ck.Bools
    recent: ck.Ints  # the moves (kind, x, y) that would undo recent detours
    tabu: ck.Bools  # [kind, y, x]: true for those moves, either way round
    # For a scorer with a cost of the whole DAG, and otherwise empty. Indexed [kind, y, x]:
    dag_changes: ck.Floats  # the change in that cost, when last asked
    asked_at: ck.Ints  # the count of moves at that time


def new_walk(start: ck.Pattern, required: ck.Bools, tenure: int, has_dag_cost: bool) -> Walk:
    p = len(start)
    dag_changes = np.zeros((3, p, p) if has_dag_cost else (0, 0, 0))
    return Walk(
        dag=new_dag(p),
        required=required,
        best=new_lists(p, start.parents),
        excess=np.zeros(1),
        counts=(np.arange(7) == LOT).astype(np.int64),
        offers=Lists(np.empty((p, p), dtype=np.int64), np.zeros(p, dtype=np.int64)),
        deltas=np.empty((p, p)),
        choice=np.zeros((3, p), dtype=np.int64),
        change=np.zeros((3, p)),
        unpriced=np.ones(p, dtype=bool),
        unranked=np.ones(p, dtype=bool),
        recent=np.zeros((tenure, 3), dtype=np.int64),
        tabu=np.zeros((3, p, p), dtype=bool),
        dag_changes=dag_changes,
        asked_at=np.full(dag_changes.shape, -1),
    )


@kernel
def advance(
    walk: Walk,
    prices: Prices,
    pricings: int,
    edge_prices: ck.Floats,
    ceiling: float,
    steepest: float,
    patience: int,
) -> int:
    """Make the best open move, again and again, until `patience` detours bring no new best DAG.

    No detour costs more than `steepest`. Additions are offered if under `ceiling`.
    """
    counts, edges = walk.counts, len(edge_prices) // 2
    if counts[RETURNING]:
        _return_to_best(walk)
        return PAUSED  # for the edge prices at this count
    while True:
        for y in range(len(walk.unpriced)):
            if walk.unpriced[y]:
                if pricings == 0:
                    return PAUSED
                _price(walk, prices, y, ceiling)
                pricings -= 1
        patient = counts[DETOURS_SINCE_BEST] < patience
        limit = steepest if patient else 0.0
        change = _choose(walk, edge_prices[edges - 1], edge_prices[edges], limit)
        if change == limit:
            if not patient:
                return DONE
            _make_tabu(walk, ADD, 0, 0)  # every move is tabu or too steep: let one tabu lapse
            continue
        kind, x, y = counts[KIND], counts[X], counts[Y]
        if len(walk.dag_changes) and walk.asked_at[kind, y, x] != counts[MOVES]:
            return ASKING
        if change > -MARGIN:
            _make_tabu(walk, DELETE + ADD - kind, x, y)
        if kind == REVERSE:
            _toggle(walk, y, x)
        _toggle(walk, x, y)
        edges += kind - REVERSE
        counts[MOVES] += 1
        walk.excess[0] += change
        if walk.excess[0] < -MARGIN:
            _keep_as_best(walk, x, y)


@kernel
def _price(walk: Walk, prices: Prices, y: int, ceiling: float) -> None:
    parents, size = walk.dag.parents.items[y], walk.dag.parents.size[y]
    _, count = price_changes(prices, y, parents, size, ceiling)
    for i in range(count):
        walk.offers.items[y, i], walk.deltas[y, i] = prices.moves[i], prices.deltas[i]
    walk.offers.size[y], walk.unpriced[y], walk.unranked[y] = count, False, True
    for i in range(size):  # reversing an arrow into y now changes the cost differently
        walk.unranked[parents[i]] = True


@kernel
def _rank(walk: Walk, y: int) -> None:
    """Find y's best open move of each kind."""
    dag, size = walk.dag, walk.dag.parents.size[y]
    for kind in range(3):
        walk.change[kind, y] = math.inf
    for i in range(walk.offers.size[y]):
        x, change = walk.offers.items[y, i], walk.deltas[y, i]
        if i < size:
            kind = DELETE
            if walk.required[x, y]:
                continue
        elif not reaches(dag, y, x):
            kind = ADD
        elif dag.arrow[y, x] and not walk.required[y, x] and reversible(dag, y, x):
            kind = REVERSE
            change += walk.deltas[x, position(dag.parents, x, y)]
        else:
            continue
        if len(walk.dag_changes):
            change += walk.dag_changes[kind, y, x]
        if change < walk.change[kind, y] - MARGIN and not walk.tabu[kind, y, x]:
            walk.change[kind, y], walk.choice[kind, y] = change, x
    walk.unranked[y] = False


@kernel
def _choose(walk: Walk, last_edge: float, next_edge: float, limit: float) -> float:
    """Put the best move in `counts` and return its change, or `limit` if none is under that.

    A deletion or reversal that pays goes before any addition, which would build on the mistake.
    """
    for y in range(len(walk.unranked)):
        if walk.unranked[y]:
            _rank(walk, y)
    best = limit
    for kind, edge_price in enumerate((-last_edge, 0.0, next_edge)):
        if kind == ADD and best < -MARGIN:
            break
        changes, to_beat = walk.change[kind], best - edge_price - MARGIN
        for y in range(len(changes)):
            if changes[y] < to_beat:
                best, to_beat = changes[y] + edge_price, changes[y] - MARGIN
                walk.counts[KIND], walk.counts[X], walk.counts[Y] = kind, walk.choice[kind, y], y
    return best


@kernel
def _toggle(walk: Walk, x: int, y: int) -> None:
    toggle(walk.dag, x, y, walk.unranked)
    walk.unpriced[y] = True


@kernel
def _make_tabu(walk: Walk, kind: int, x: int, y: int) -> None:
    """Ban a move, in place of one picked as if at random: fixed tenures let the walk circle."""
    walk.counts[LOT] = walk.counts[LOT] * 48_271 % 2_147_483_647  # Park and Miller's generator
    slot = walk.counts[LOT] % len(walk.recent)
    _release(walk, slot)
    walk.recent[slot, 0], walk.recent[slot, 1], walk.recent[slot, 2] = kind, x, y
    walk.tabu[kind, x, y] = walk.tabu[kind, y, x] = True
    walk.counts[DETOURS_SINCE_BEST] += 1


@kernel
def _release(walk: Walk, slot: int) -> None:
    kind, a, b = walk.recent[slot, 0], walk.recent[slot, 1], walk.recent[slot, 2]
    walk.tabu[kind, a, b] = walk.tabu[kind, b, a] = False
    walk.unranked[a] = walk.unranked[b] = True


@kernel
def _keep_as_best(walk: Walk, x: int, y: int) -> None:
    """Only the last move's two variables differ from the best DAG, unless there were detours."""
    if walk.counts[DETOURS_SINCE_BEST]:
        for node in range(len(walk.unpriced)):
            _copy_parents(walk, node)
    _copy_parents(walk, x)
    _copy_parents(walk, y)
    walk.excess[0], walk.counts[DETOURS_SINCE_BEST] = 0.0, 0


@kernel(inline=True)
def _copy_parents(walk: Walk, node: int) -> None:
    walk.best.size[node] = walk.dag.parents.size[node]
    for i in range(walk.best.size[node]):
        walk.best.items[node, i] = walk.dag.parents.items[node, i]


@kernel
def _return_to_best(walk: Walk) -> None:
    """Go to the best DAG, with nothing tabu. Arrows are removed first, so no cycle arises."""
    parents, best = walk.dag.parents, walk.best
    for y in range(len(best.size)):
        for i in range(parents.size[y] - 1, -1, -1):
            matches = 0
            for j in range(best.size[y]):
                matches += best.items[y, j] == parents.items[y, i]
            if not matches:
                _toggle(walk, parents.items[y, i], y)
    for y in range(len(best.size)):
        for j in range(best.size[y]):
            if not walk.dag.arrow[best.items[y, j], y]:
                _toggle(walk, best.items[y, j], y)
    for slot in range(len(walk.recent)):
        _release(walk, slot)
    walk.excess[0], walk.counts[DETOURS_SINCE_BEST], walk.counts[RETURNING] = 0.0, 0, 0
