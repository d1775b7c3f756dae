"""Families that have been priced, with the changes to each that could pay.

A search meets the same families again and again, so nearly all its steps are look-ups here. A
family is known by the offset of its record: a header, then its parents, then the variables that
it wants, which are those whose addition saves more than `least_price`. Beside each parent and each
want is what toggling it does to the cost.
"""

import math
from typing import NamedTuple

import causalkit as ck
from causalkit.kernels import (
    Prices,
    call_back,
    family_key,
    fence,
    kernel,
    price_changes,
    toggled_key,
)

KEY, SIZE, END, HEADER = range(4)  # offsets in a record
USED, LIMIT, FULL, PRICED = range(4)  # entries of `Memo.state`
NOWHERE = 0  # the record that stands for any family once the memo is full, or time is up


class Memo(NamedTuple):
    """One thread's view of a `Store`. Only `members` and `state` are its own."""

    items: ck.Ints
    costs: ck.Floats  # at a record's offset, the family's cost; at a move's, its change
    slots: ck.Ints  # a hash table in which a later record simply replaces an earlier one
    required: ck.Bools
    members: ck.Ints
    state: ck.Ints
    least_price: float
    clock: int  # the address of a `Callback` that fails once the search must stop
    stride: int  # pricings between looks at it


@kernel(inline=True)
def spans(memo: Memo, family: int) -> tuple[int, int, int]:
    """Where a family's parents start, where its wants start, and where they end."""
    first = family + HEADER
    return first, first + memo.items[family + SIZE], memo.items[family + END]


@kernel(inline=True)
def _recalled(memo: Memo, key: int) -> int:
    family: int = memo.slots[key & (len(memo.slots) - 1)]
    fence()  # pairs with the writer's, so that the record is whole
    return family if memo.items[family + KEY] == key else NOWHERE


@kernel(inline=True)
def _record(memo: Memo, prices: Prices, child: int, size: int, key: int) -> int:
    """Price the child with the first `size` of `memo.members` as its parents."""
    family: int = memo.state[USED]
    memo.state[FULL] |= family + HEADER + len(memo.members) > memo.state[LIMIT]
    if not memo.state[FULL] and memo.state[PRICED] % memo.stride == memo.stride - 1:
        memo.state[FULL] = not call_back(memo.clock, 0, 0, 0)
    if memo.state[FULL]:
        return NOWHERE
    cost, count = price_changes(prices, child, memo.members, size, -memo.least_price)
    first = family + HEADER
    for i in range(count):
        memo.items[first + i], memo.costs[first + i] = prices.moves[i], prices.deltas[i]
    for i in range(size):
        if memo.required[memo.members[i], child]:
            memo.costs[first + i] = math.inf
    memo.items[family + KEY], memo.items[family + SIZE] = key, size
    memo.items[family + END] = memo.state[USED] = first + count
    memo.costs[family] = cost
    memo.state[PRICED] += 1
    fence()  # another thread may follow the slot at once
    memo.slots[key & (len(memo.slots) - 1)] = family
    return family


@kernel
def family_of(memo: Memo, prices: Prices, child: int, parents: ck.Ints) -> int:
    """The family with these parents, which must be in ascending order."""
    key = family_key(prices.cache, child, parents, len(parents))
    for i in range(len(parents)):
        memo.members[i] = parents[i]
    return _recalled(memo, key) or _record(memo, prices, child, len(parents), key)


@kernel
def toggled_family(memo: Memo, prices: Prices, child: int, family: int, variable: int) -> int:
    """The family with one parent added, or removed if it is there."""
    key = toggled_key(prices.cache, memo.items[family + KEY], variable)
    found = _recalled(memo, key)
    if found != NOWHERE:
        return found
    at, wants, _ = spans(memo, family)
    size = 0
    while at < wants and memo.items[at] < variable:
        memo.members[size] = memo.items[at]
        at, size = at + 1, size + 1
    if at < wants and memo.items[at] == variable:
        at += 1
    else:
        memo.members[size] = variable
        size += 1
    for later in range(at, wants):
        memo.members[size] = memo.items[later]
        size += 1
    return _record(memo, prices, child, size, key)
