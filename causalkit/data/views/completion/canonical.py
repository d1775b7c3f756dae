"""An order of rows and of levels that follows from a table's content, not from its layout."""

from collections.abc import Sequence

import numpy as np

from causalkit.arrays import Floats, Ints
from causalkit.data.hashing import Hashes, mixed

_ROUNDS = 3  # of telling equally common levels apart. Each looks one shared row further
_BLOCK = 2**12  # rows summed at a time, which stay in the processor's cache


def canonical(columns: Sequence[Floats], labelled: Sequence[int]) -> tuple[Ints, dict[int, Ints]]:
    """The rows in order, and for each of the `labelled` columns its codes in order.

    This is colour refinement: a level is known by its count, and then by the rows that hold it.
    What stays tied is interchangeable.
    """
    codes = {at: np.nan_to_num(columns[at], nan=-1).astype(np.int32) + 1 for at in labelled}
    colours = {at: np.bincount(each).astype(np.uint64) for at, each in codes.items()}
    sums = _weighted_sums([each for at, each in enumerate(columns) if at not in codes])
    if not codes:
        return np.argsort(sums), {}
    ranks = np.unique(sums, return_inverse=True)[1].astype(np.uint64)
    numbers = np.broadcast_to(mixed(ranks + np.uint64(1)), len(columns[0]))
    for _ in range(_ROUNDS):
        rows = numbers.copy()
        for at, each in codes.items():
            colours[at][0] = 0  # a hole
            rows += mixed(mixed(colours[at]) + np.uint64(at + 1))[each]
        rows = mixed(rows)
        tied = [at for at in codes if _has_ties(colours[at][1:])]
        if not tied:
            break
        for at in tied:
            np.add.at(colours[at], codes[at], rows)
    levels = {at: np.argsort(each[1:], kind="stable") for at, each in colours.items()}
    return np.argsort(rows), levels


def _weighted_sums(columns: list[Floats]) -> Floats:
    """A sum that tells rows apart, in which each column runs from 0 to 1 whatever its units."""
    sums = np.zeros(len(columns[0]) if columns else 1)
    parts = [slice(start, start + _BLOCK) for start in range(0, len(sums), _BLOCK)]
    lows = np.fmin.reduce([[np.fmin.reduce(each[part]) for each in columns] for part in parts])
    highs = np.fmax.reduce([[np.fmax.reduce(each[part]) for each in columns] for part in parts])
    weights = np.random.default_rng(0).uniform(1, 2, len(columns))
    for part in parts:
        for column, low, high, weight in zip(columns, lows, highs, weights, strict=True):
            unit = (column[part] - low) / (high - low or 1)
            sums[part] += weight * np.fmax(unit, -1)  # NaN is -1
    return sums


def _has_ties(colours: Hashes) -> bool:
    occurring = colours[colours > 0]
    return len(np.unique(occurring)) < len(occurring)
