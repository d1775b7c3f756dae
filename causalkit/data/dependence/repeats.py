"""Rows that are copies of others, as a join or a file appended twice leaves them."""

import numpy as np

from causalkit.arrays import Floats, Ints

_FEWEST = 3  # repeated rows; one or two do no harm, and may be defaults such as all zeros
_GLANCE = 30  # times the root of the rows: a sample in which 450 pairs of copies would meet
# Chance must explain under a fifth of the repeats by its close estimate, and under a hundredth by
# the one that takes the columns to be independent, which can be far too low.
_CLOSE, _ROUGH = 5, 100
# In a sample of a doubled table, chance seems to explain four times the share that it does in all.
_SAMPLE_SLACK = 4
_GLANCED_COLUMNS = 64


def distinct_rows(values: Floats, keys: list[Floats | Ints]) -> Ints | None:
    """The first of each set of equal rows. None if there are no more repeats than chance makes."""
    n, size = len(values), int(_GLANCE * len(values) ** 0.5)
    if n <= 4 * size:
        return _beyond_chance(values, keys) if _may_repeat(values, keys) else None
    chosen = np.flatnonzero(np.bincount(np.random.default_rng(0).integers(n, size=size)))
    some, own = values[chosen, :_GLANCED_COLUMNS], [each[chosen] for each in keys]
    if not _may_repeat(some, own):
        return None
    if _beyond_chance(values[chosen], own, is_sample=True) is None:
        return None
    return _beyond_chance(values, keys)


def _beyond_chance(
    values: Floats, keys: list[Floats | Ints], is_sample: bool = False
) -> Ints | None:
    codes = [_codes(each) for each in (*values.T, *keys)]
    rng = np.random.default_rng(0)
    parts = [rng.integers(2**64, size=int(each.max()) + 1, dtype=np.uint64) for each in codes]
    whole = np.zeros(len(values), dtype=np.uint64)
    for part, each in zip(parts, codes, strict=True):
        whole += part[each]
    _, first, counts = np.unique(whole, return_index=True, return_counts=True)
    repeated = int(np.count_nonzero(counts > 1))
    if is_sample:
        repeated = _SAMPLE_SLACK * (repeated + _FEWEST)
    if repeated < _FEWEST:
        return None
    pairs = len(first) * (len(first) - 1) / 2
    agreeing = np.array([_pairs(np.bincount(each[first])) / pairs for each in codes])
    if _ROUGH * pairs * agreeing.prod() > repeated:
        return None
    for part, each, share in zip(parts, codes, agreeing, strict=True):
        # Of the rows that agree on all the other columns, chance makes this share agree on all.
        near = _pairs(np.unique(whole[first] - part[each[first]], return_counts=True)[1])
        if _CLOSE * near * share > repeated * (1 - share):
            return None
    return np.sort(first)


def _codes(column: Floats | Ints) -> Ints:
    """A small number for each value. A category has those already, which spares the sorting."""
    with np.errstate(invalid="ignore"):
        small = column.astype(np.uint8)
    if (small == column).all():
        return small.astype(np.int64)
    return np.unique(column, return_inverse=True)[1]


def _pairs(counts: Ints) -> float:
    return float(counts @ (counts - 1.0)) / 2


def _may_repeat(values: Floats, keys: list[Floats | Ints]) -> bool:
    """A quick look, at a few columns first."""
    sums = np.zeros(len(values))
    for at, column in enumerate((*keys, *values.T[:_GLANCED_COLUMNS])):
        with np.errstate(all="ignore"):
            sums = sums * np.pi + np.where(np.isnan(column), np.e, column)
        if at in (0, 3, 15) and np.diff(np.sort(sums)).all():
            return False
    return not np.diff(np.sort(sums)).all()
