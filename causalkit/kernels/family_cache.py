"""The costs of families, remembered once for every search and thread that uses a scorer."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from causalkit.arrays import Floats, Ints, read_only
from causalkit.kernels.compile import kernel

CHEAP, EXACT = range(2)  # the stages of a scorer; one that has a single stage uses the first


class FamilyCache(NamedTuple):
    """A hash table in which a later family replaces an earlier one.

    It needs no lock. A slot holds a cost and that cost XOR its key, so a slot that two threads
    wrote at once matches no key (Hyatt and Mann 2002).
    """

    codes: Ints  # a random one for each variable as a parent, and then as a child
    slots: Ints  # four words each: two for either stage


@lru_cache(maxsize=4)
def _codes(variables: int) -> Ints:
    return read_only(np.random.default_rng(0).integers(1, 2**63, size=2 * variables))


def new_cache(variables: int, bits: int) -> FamilyCache:
    """An empty cache of 2 ** `bits` slots."""
    return FamilyCache(_codes(variables), np.zeros(4 << bits, dtype=np.int64))


@kernel(inline=True)
def family_key(cache: FamilyCache, child: int, parents: Ints, size: int) -> int:
    """A number that stands for a family, whatever the order of `parents[:size]` (Zobrist 1970).

    Args:
        cache: `prices.cache`.
        child: The family's child.
        parents, size: Its parents are `parents[:size]`.

    Example:
        >>> cache = ck.bind("scorer", "bic", ck.Data.read(ck.example())).cache
        >>> keys = {family_key(cache, 0, np.array(each), 2) for each in ([1, 2], [2, 1], [1, 3])}
        >>> len(keys)
        2
    """
    key: int = cache.codes[len(cache.codes) // 2 + child]
    for i in range(size):
        key ^= cache.codes[parents[i]]
    return key


@kernel(inline=True)
def toggled_key(cache: FamilyCache, key: int, variable: int) -> int:
    """The key of a family once a variable is added to its parents, or removed from them.

    Args:
        cache: `prices.cache`.
        key: From `family_key`.
        variable: The one to add or remove.

    Example:
        >>> cache = ck.bind("scorer", "bic", ck.Data.read(ck.example())).cache
        >>> one, both = (family_key(cache, 0, np.array([1, 2]), size) for size in (1, 2))
        >>> toggled_key(cache, one, 2) == int(both)
        True
    """
    return int(key ^ cache.codes[variable])


@kernel(inline=True)
def _place(cache: FamilyCache, stage: int, key: int) -> int:
    return (key & (len(cache.slots) - 4)) + 2 * stage


@kernel(inline=True)
def recall(cache: FamilyCache, stage: int, key: int) -> float:
    """A family's cost, or NaN if it is not there."""
    at = _place(cache, stage, key)
    bits = cache.slots[at]
    return np.int64(bits).view(np.float64) if bits ^ cache.slots[at + 1] == key else math.nan


@kernel(inline=True)
def remember(cache: FamilyCache, stage: int, key: int, cost: float) -> None:
    at, bits = _place(cache, stage, key), np.float64(cost).view(np.int64)
    cache.slots[at], cache.slots[at + 1] = bits, bits ^ key


@kernel
def recall_each(
    cache: FamilyCache,
    stage: int,
    children: Ints,
    ends: Ints,
    parents: Ints,
    keys: Ints,
    costs: Floats,
) -> None:
    """Fill in the key of each family, as `Families.flat` lists them, and its cost or NaN."""
    for i in range(len(children)):
        keys[i] = family_key(cache, children[i], parents[ends[i] :], ends[i + 1] - ends[i])
        costs[i] = recall(cache, stage, keys[i])


@kernel
def remember_each(cache: FamilyCache, stage: int, keys: Ints, costs: Floats) -> None:
    for i in range(len(keys)):
        remember(cache, stage, keys[i], costs[i])
