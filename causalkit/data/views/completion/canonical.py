"""An order of rows and of levels that follows from a table's content, not from its layout."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from causalkit.arrays import Floats, Ints

Hashes = NDArray[np.uint64]

_ROUNDS = 3  # of telling equally common levels apart. Each looks one shared row further
_BLOCK = 2**14  # rows hashed at a time, which stay in the processor's cache


def canonical(columns: Sequence[Floats], labelled: Sequence[int]) -> tuple[Ints, dict[int, Ints]]:
    """The rows in order, and for each of the `labelled` columns its codes in order.

    This is colour refinement: a level is known by its count, and then by the rows that hold it.
    What stays tied is interchangeable.
    """
    codes = {at: np.nan_to_num(columns[at], nan=-1).astype(np.int32) + 1 for at in labelled}
    colours = {at: np.bincount(each).astype(np.uint64) for at, each in codes.items()}
    numbers = np.zeros(len(columns[0]), dtype=np.uint64)
    for start in range(0, len(numbers), _BLOCK):
        part = slice(start, start + _BLOCK)
        for at, column in enumerate(columns):
            if at not in codes:
                plain = np.where(np.isnan(column[part]), np.inf, column[part] + 0.0)  # no -0.0
                numbers[part] = _mixed(numbers[part] + plain.view(np.uint64) + np.uint64(1))
    for _ in range(_ROUNDS):
        rows = numbers.copy()
        for at, each in codes.items():
            colours[at][0] = 0  # a hole
            rows += _mixed(_mixed(colours[at]) + np.uint64(at + 1))[each]
        rows = _mixed(rows)
        tied = [at for at in codes if _has_ties(colours[at][1:])]
        if not tied:
            break
        for at in tied:
            np.add.at(colours[at], codes[at], rows)
    levels = {at: np.argsort(each[1:], kind="stable") for at, each in colours.items()}
    return np.argsort(rows), levels


def _has_ties(colours: Hashes) -> bool:
    occurring = colours[colours > 0]
    return len(np.unique(occurring)) < len(occurring)


def _mixed(bits: Hashes) -> Hashes:
    """The finaliser of SplitMix64 (Steele, Lea and Flood 2014)."""
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))
