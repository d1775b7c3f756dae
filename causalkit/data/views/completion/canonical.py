"""An order of rows and of levels that follows from a table's content, not from its layout."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from causalkit.arrays import Floats, Ints

Hashes = NDArray[np.uint64]

_ROUNDS = 3  # of telling equally common levels apart. Each looks one shared row further
_STEPS = 2**30  # over a number's range, so that its units make no difference
_BLOCK = 2**12  # rows hashed at a time, which stay in the processor's cache


def canonical(columns: Sequence[Floats], labelled: Sequence[int]) -> tuple[Ints, dict[int, Ints]]:
    """The rows in order, and for each of the `labelled` columns its codes in order.

    This is colour refinement: a level is known by its count, and then by the rows that hold it.
    What stays tied is interchangeable.
    """
    codes = {at: np.nan_to_num(columns[at], nan=-1).astype(np.int32) + 1 for at in labelled}
    colours = {at: np.bincount(each).astype(np.uint64) for at, each in codes.items()}
    numbers = np.zeros(len(columns[0]), dtype=np.uint64)
    plain = [column for at, column in enumerate(columns) if at not in codes]
    parts = [slice(start, start + _BLOCK) for start in range(0, len(numbers), _BLOCK)]
    lows = np.fmin.reduce([[np.fmin.reduce(each[part]) for each in plain] for part in parts])
    highs = np.fmax.reduce([[np.fmax.reduce(each[part]) for each in plain] for part in parts])
    for part in parts:
        for column, low, high in zip(plain, lows, highs, strict=True):
            steps = (column[part] - low) * (_STEPS / (high - low or 1)) + np.pi
            numbers[part] = _mixed(numbers[part] + np.fmax(steps, 1).astype(np.uint64))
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
