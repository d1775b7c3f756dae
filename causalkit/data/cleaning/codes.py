"""Codes for missing: a few values, such as -999 or the 9 on a scale of 1 to 5, far from the rest.

A code lies beyond a gap at one end of its column. The evidence for it is in nats: minus the log of
the chance that real values would leave that gap, and would happen to look like a code. A real
spike, such as a top code or a detection limit, leaves no gap, and zero is never a code.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from math import log
from typing import NamedTuple

import numpy as np

from causalkit.arrays import Floats, Ints
from causalkit.data.cleaning.wild import LONGEST_SCALE

ENOUGH = log(1000)  # a chance of 1 in 1,000, in a column that already ends in a likely code
GAP = 0.25  # of the range of the rest: a scale of 1 to 7 leaves a third of its range before 9
_MOST_CODES = 6  # at one end: surveys tell apart "refused", "not asked" and a few more
_FAR = 3.0  # ranges. The mean of a top-coded tail as heavy as x^-4/3 lies this far out

_NINES = [10**digits - 1 for digits in range(2, 13)]
_LONG = [
    *(nines - less for nines in _NINES for less in range(10) if nines - less != 90),  # 97, 9998
    *(nines // 9 * digit for nines in _NINES for digit in (6, 7, 8)),  # 77, 888
    *(float(f"{nines}.{'9' * places}") for nines in (9, *_NINES[:4]) for places in (1, 2)),
    *(999.25, 2**15 - 1, 2**15, 2**16 - 1, 2**31 - 1, 2**31),  # well logs; ends of integer types
]
_WRITTEN = np.array([7, 8, 9, *range(-9, 0), *_LONG, *np.negative(_LONG)])
# What surveys and instruments write for a missing value, in double and in single precision.
LIKELY = frozenset(np.r_[_WRITTEN, _WRITTEN[np.abs(_WRITTEN) < 2**24].astype(np.float32)].tolist())


class Candidate(NamedTuple):
    """The values beyond one gap, and the evidence that they are codes."""

    values: tuple[float, ...]
    evidence: float


def find_codes(columns: Mapping[int, Floats]) -> dict[int, tuple[float, ...]]:
    """The codes of each column that has any, from the columns' sorted values without holes.

    A table uses the same codes throughout, so columns that end in the same one add their evidence.
    """
    candidates = {at: list(candidates_in(values)) for at, values in columns.items()}
    shared: dict[float, dict[int, float]] = defaultdict(dict)
    for at, found in candidates.items():
        for values, evidence in found:
            for value in values:
                shared[value][at] = max(evidence, shared[value].get(at, 0))
    pooled = {}
    for value, by_column in shared.items():
        # Among many columns of counts, a few end in a lone 9 by chance.
        ordinary = sum(_count(columns[at], value) > 0 for at in columns if at not in by_column)
        pooled[value] = sum(by_column.values()) if len(by_column) > ordinary else 0
    codes: dict[int, tuple[float, ...]] = {}
    for at, found in candidates.items():
        for values, evidence in found:
            if evidence >= ENOUGH or min(pooled[value] for value in values) >= ENOUGH:
                codes[at] = tuple(sorted({*codes.get(at, ()), *values}))
    return codes


def is_spike(values: Floats, code: float) -> bool:
    """Whether a known code, lying among sorted values, is far commoner than its neighbours."""
    count = _count(values, code)
    if count < 2:
        return False
    distinct, counts = np.unique(values[values != code], return_counts=True)
    if len(distinct) <= LONGEST_SCALE:
        return False
    at = int(np.searchsorted(distinct, code))
    near = distinct[max(at - 10, 0) : at + 10]
    if code % 1 == 0 and np.count_nonzero(near % 1 == 0) <= 1 and counts.max() == 1:
        return True  # no other value repeats, and few are whole
    # People round to whole numbers, so the code must outnumber the commonest value near it.
    return bool(count >= 5 * counts[max(at - 10, 0) : at + 10].max())


def _count(values: Floats, value: float) -> int:
    return int(np.searchsorted(values, value, "right") - np.searchsorted(values, value))


def candidates_in(values: Floats) -> Iterator[Candidate]:
    """Each set of sorted values that might be codes, however slight the evidence."""
    if len(values) < 3 or not any(
        end in LIKELY or end == third for end, third in (values[[0, 2]], values[[-1, -3]])
    ):
        return
    starts = np.flatnonzero(np.r_[True, values[1:] != values[:-1]])
    distinct, counts = values[starts], np.diff(np.r_[starts, len(values)])
    # Codes at one end must not stretch the range by which those at the other are judged.
    low = max((len(each.values) for each in _at_end(distinct, counts, -1)), default=0)
    high = list(_at_end(distinct[low:], counts[low:], 1))
    yield from high
    end = len(distinct) - max((len(each.values) for each in high), default=0)
    yield from _at_end(distinct[:end], counts[:end], -1)


def _at_end(distinct: Floats, counts: Ints, side: int) -> Iterator[Candidate]:
    """Each way to cut codes from the top (`side` 1) or the bottom (-1) of a column."""
    distinct, counts = distinct[::side], counts[::side]
    for cut in range(len(distinct) - 1, max(len(distinct) - _MOST_CODES, 2) - 1, -1):
        codes = distinct[cut:].tolist()
        if codes[0] == 0:
            return
        if LIKELY.issuperset(codes):
            evidence = _evidence(distinct, counts, cut)
        elif len(codes) <= 2 and counts[cut:].min() >= 3:
            evidence = _evidence_for_any_value(distinct, counts, cut)
        else:
            return
        if evidence:
            yield Candidate(tuple(codes), evidence)


def _evidence(distinct: Floats, counts: Ints, cut: int) -> float:
    """For likely codes from `cut` on. Values run from the far end of the rest to the last code."""
    rest, code = distinct[:cut], float(distinct[cut])
    gap, span = abs(code - rest[-1]), abs(rest[-1] - rest[0])
    whole = not (rest % 1).any()
    scale = whole and span == cut - 1
    wrong_sign = code < 0 <= rest.min()
    step = np.abs(np.diff(rest)).min()
    if gap == step or (gap < step and cut <= 2 * LONGEST_SCALE):
        return 0  # one more level
    if gap < GAP * span and not wrong_sign:
        return 0
    if gap < span and set(distinct[cut:].tolist()) <= {-2, -3, -4, -5, -6}:
        return 0  # small negative codes count from -1 or from -9
    if cut <= LONGEST_SCALE and not (scale or wrong_sign) and (abs(code) < 10 or gap < _FAR * span):
        return 0  # doses of 0, 1, 3 and 9
    if 0 < rest[-1] < code < (1 + GAP) * rest[-1]:
        return 0  # the years 90 to 94, and 99
    if code in (7, 8) and 9 not in distinct[cut:]:
        common = counts[cut:].sum() > counts.sum() / 6
        if gap < 3 or common or not 0 <= rest[0] <= 1:
            return 0  # engines of 4, 5, 6 and 8 cylinders
    if 0 < code < rest[-1] and (f"{code:g}".strip("9") or code < 10):
        return 0  # a floor, such as a detection limit
    evidence = _gap_evidence(distinct, counts, cut)
    if scale:
        # Counts thin out step by step. A scale stops where the next step would still be common.
        evidence += counts[cut - 1] * min(counts[cut - 1] / counts[cut - 2], 1) / 2
    if wrong_sign:
        # If values could be negative, any of the n could have been the lowest of them.
        evidence += (counts[cut:].sum() - 1 + (gap >= GAP * span)) * log(10) / 2
    elif gap < span * (_FAR if code > 9 else 1) and evidence < log(10):
        return 0  # looks alone do not tell a code from a top code
    digits = len(f"{abs(code):.7g}".replace(".", ""))
    return float(evidence + log(10) * min(digits - 1 + (not whole), 3))


def _evidence_for_any_value(distinct: Floats, counts: Ints, cut: int) -> float:
    """For repeated values that look like any other, beyond a column of amounts."""
    rest, code = distinct[:cut], distinct[cut]
    if cut <= LONGEST_SCALE or 0 < code / (rest[-1] or code) < 1:
        return 0
    if abs(code - rest[-1]) < _FAR * abs(rest[-1] - rest[0]):
        return 0
    if 0 <= rest[0] < code and rest[-1] < code:
        # Amounts may spread over decades, so the gap must too.
        below = np.cumsum(counts[:cut] * (rest > 0))
        spread = rest[-1] / rest[np.searchsorted(below, below[-1] / 2)]
        # A top code may be the mean of the values that it hides, which is no round number.
        if code / rest[-1] < max(spread, 10 if float(f"{code:.2g}") == code else 100):
            return 0
    return _gap_evidence(distinct, counts, cut)


def _gap_evidence(distinct: Floats, counts: Ints, cut: int) -> float:
    """Under a tail as heavy as Cauchy's, a value that passes d passes D with chance d / D."""
    below = np.cumsum(counts[:cut])
    middle = min(int(np.searchsorted(below, below[-1] / 2)), cut - 2)
    edge, code = np.abs(distinct[cut - 1 : cut + 1] - distinct[middle])
    return float(counts[cut:].sum() * log(code / edge))
