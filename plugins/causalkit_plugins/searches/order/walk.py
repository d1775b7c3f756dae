"""A causal order with a family for each variable, and the steps that keep the two in agreement."""

from typing import NamedTuple

import numpy as np

import causalkit as ck
from causalkit.kernels import Prices, kernel
from causalkit_plugins.searches.order.memo import KEY, NOWHERE, SIZE, Memo, spans, toggled_family

MARGIN = ck.MARGIN
WANTS, HAS = 1, 2  # values in `Walk.touches`
# Entries of `Walk.state`. The last is how far before the order's start each sweep begins.
HEAD, TAIL, RANDOM, SWEEP, FIRST = range(5)


class Walk(NamedTuple):
    order: ck.Ints
    rank: ck.Ints  # twice the position, so that a sliding variable can stand between two others
    family: ck.Ints
    touches: ck.Ints  # [v, u]: whether u's family has v, wants v, or neither
    marked: ck.Ints  # all zero between steps
    spare: ck.Ints
    queue: ck.Ints  # a ring of the variables that are waiting to slide
    queued: ck.Bools
    state: ck.Ints
    price: float  # of any edge, on top of the families' costs


def new_walk(order: ck.Ints, price: float) -> Walk:
    variables = len(order)

    def numbers(*shape: int, dtype: type = np.int64) -> ck.Ints:
        return np.zeros(shape, dtype=dtype)

    return Walk(
        order=order.copy(),
        rank=2 * np.argsort(order),
        family=numbers(variables),
        touches=numbers(variables, variables, dtype=np.int8),
        marked=numbers(variables, dtype=np.int8),
        spare=numbers(2, variables + 1),
        queue=numbers(variables + 1),
        queued=np.zeros(variables, dtype=bool),
        state=numbers(5),
        price=price,
    )


@kernel(inline=True)
def cost(walk: Walk, memo: Memo, family: int) -> float:
    return float(memo.costs[family] + walk.price * memo.items[family + SIZE])


@kernel
def settle(walk: Walk, memo: Memo, prices: Prices, child: int, family: int, first: int) -> int:
    """Toggle the parent `first` (if not -1), then make the best change until none pays.

    Only variables that rank before the child may be added.
    """
    limit = walk.rank[child]
    if first >= 0:
        family = toggled_family(memo, prices, child, family, first)
    while True:
        parents, wants, end = spans(memo, family)
        move, best = -1, -MARGIN
        for at in range(parents, wants):
            if memo.costs[at] - walk.price < best:
                move, best = memo.items[at], memo.costs[at] - walk.price - MARGIN
        for at in range(wants, end):
            change = memo.costs[at] + walk.price if walk.rank[memo.items[at]] < limit else 0.0
            if change < best:
                move, best = memo.items[at], change - MARGIN
        if move < 0:
            return family
        changed = toggled_family(memo, prices, child, family, move)
        # A scorer that fails, or wavers, may promise a gain each way. Only its costs are believed.
        grew = memo.items[changed + SIZE] > memo.items[family + SIZE]
        rise = cost(walk, memo, changed) - cost(walk, memo, family)
        if changed != NOWHERE and (rise > 0 or (grew and rise == 0)):
            return family
        family = changed


@kernel(inline=True)
def mark(walk: Walk, memo: Memo, family: int, marks: ck.Ints, on: int) -> None:
    """Set (`on` is 1) or clear (0) the marks of a family's parents and wants."""
    parents, wants, end = spans(memo, family)
    for at in range(parents, wants):
        marks[memo.items[at]] = HAS * on
    for at in range(wants, end):
        marks[memo.items[at]] = WANTS * on * (memo.costs[at] + walk.price < -MARGIN)


@kernel(inline=True)
def enqueue(walk: Walk, variable: int) -> None:
    if not walk.queued[variable]:
        walk.queued[variable] = True
        walk.queue[walk.state[TAIL] % len(walk.queue)] = variable
        walk.state[TAIL] += 1


@kernel
def adopt(walk: Walk, memo: Memo, child: int, family: int) -> bool:
    """Give a variable a family. False if it had that one."""
    if memo.items[walk.family[child] + KEY] == memo.items[family + KEY]:
        return False
    mark(walk, memo, walk.family[child], walk.touches[:, child], 0)
    mark(walk, memo, family, walk.touches[:, child], 1)
    walk.family[child] = family
    return True


@kernel
def clear_the_way(walk: Walk, memo: Memo, variable: int, step: int) -> None:
    """Reorder so that only descendants follow a variable (`step` 1) or ancestors precede it (-1).

    The DAG is untouched. Without this, a slide is blocked by accidents of the order.
    """
    order, kin, related = walk.order, walk.spare[0], walk.marked
    home = walk.rank[variable] // 2
    stop = len(order) if step > 0 else -1
    free, count = home, 0
    related[variable] = 1
    for position in range(home, stop, step):
        other = order[position]
        found = related[other]
        if step > 0 or found:
            parents, wants, _ = spans(memo, walk.family[other])
            for at in range(parents, wants):
                if step > 0:
                    found |= related[memo.items[at]]
                else:
                    related[memo.items[at]] = 1
            related[other] = found
        kin[count] = order[free] = other
        walk.rank[other] = 2 * free
        count, free = count + (found != 0), free + step * (found == 0)
    for i in range(count):
        order[free + step * i] = kin[i]
        walk.rank[kin[i]] = 2 * (free + step * i)
        related[kin[i]] = 0
