"""Clearing the clean columns of a table in one cheap pass.

A code or a wild value lies beyond a gap, and a gap in a column is also a gap in any of its subsets
that hold its ends. So a few rows and the ends of a few groups of rows stand in for the column.
"""

import numpy as np

from causalkit.arrays import Bools, Floats
from causalkit.data.cleaning.codes import LIKELY
from causalkit.data.cleaning.wild import GAP, LOW_GAP, gaps_towards_zero

_ROWS = 40  # enough for quartiles
_GROUPS = 20
_GROWTH = 50  # the ends of groups this many times as large still lie close to those of the last
_BACK = 8  # values inside a gap that show how fast the tail thins out
_FAR = 12.0  # times as far as the 17th value from the end; a normal column's end is under twice


@np.errstate(all="ignore")
def suspects(values: Floats, ends: Floats | None = None) -> list[int]:
    """The columns that may hold a code or a wild value.

    Args:
        values: At least two rows.
        ends: The `group_ends` of all their slices, if another pass has found them on its way.
    """
    sketch = _sketch(values, values if ends is None else ends)
    middle, side = len(sketch) // 2, min(len(sketch), _ROWS) // 4
    # Distances from the median, but no less than the spread of the middle values.
    reach = np.abs(sketch - sketch[middle])
    np.maximum(reach, sketch[middle + side] - sketch[middle - side] + 1e-300, out=reach)
    ratios = reach[1:] / reach[:-1]
    lows, highs = sketch[0].tolist(), sketch[-1].tolist()
    narrow = 1 / (LOW_GAP if max(lows) > 0 else GAP) < ratios.min() and ratios.max() < GAP
    if narrow and LIKELY.isdisjoint(lows + highs):
        return []
    doubted = np.array([not LIKELY.isdisjoint(ends) for ends in zip(lows, highs, strict=True)])
    if not narrow:
        outer = sketch[: middle // 2 + 1]
        doubted |= gaps_towards_zero(outer[:-1], outer[1:], sketch[middle]).any(axis=0)
        doubted |= _stands_out(reach[middle - _BACK if middle > _BACK else 0 :], sketch)
        doubted |= _stands_out(reach[: middle + _BACK][::-1])
    if not doubted.any():
        return []
    steps = sketch[1:] - sketch[:-1]
    # Flags, scales and small counts rise in steps of 1.
    unbroken = ((steps == 0) | (steps == 1)).all(axis=0) & (sketch[0] != sketch[-1])
    return np.flatnonzero(doubted & ~unbroken).tolist()


def _stands_out(reach: Floats, sketch: Floats | None = None) -> Bools:
    """Whether the last distances are too great for the tail before them, which may be heavy."""
    inner = reach[_BACK:-1]
    gaps, thinning = reach[_BACK + 1 :] / inner, inner / reach[: len(inner)]
    wide: Bools = np.asarray((gaps >= np.maximum(thinning * thinning, GAP)).any(axis=0))
    # Several wild values hide each other's gaps.
    wide |= reach[-1] > _FAR * reach[-1 - min(2 * _BACK, len(reach) // 3)]
    if sketch is not None and (skewed := wide & (sketch[0] > 0)).any():
        logs = np.log(sketch[len(sketch) * 5 // 8 :] / sketch[len(sketch) // 2])
        wide &= ~skewed | (logs[1:] > LOW_GAP * logs[:-1]).any(axis=0)
    return wide


def _sketch(values: Floats, ends: Floats) -> Floats:
    """Sorted columns of a few values, among them the ends. Some repeat, in place of holes."""
    n = len(values)
    if n <= _ROWS + 2 * _GROUPS:
        parts = [values]
    else:
        parts = [values[:: n // _ROWS][:_ROWS], *group_ends(ends)]
        while (n := n // _GROWTH) >= 4 * _GROUPS:
            parts += group_ends(values[:: len(values) // n])
    sketch = np.concatenate(parts, dtype=float)
    sketch.sort(axis=0)
    if np.isnan(sum(sketch[-1].tolist())):
        seen = np.count_nonzero(~np.isnan(sketch), axis=0)
        at = np.arange(len(sketch))[:, None] * seen // len(sketch)
        sketch = np.take_along_axis(sketch, at, 0)
    return sketch


def group_ends(values: Floats) -> list[Floats]:
    """The least and greatest value in each group of rows, and the rows that are left over."""
    n, p = values.shape
    whole, left = values[: n - n % _GROUPS], values[n - n % _GROUPS :]
    if not len(whole):
        return [left]
    if abs(values.strides[0]) < abs(values.strides[1]):  # whichever way memory runs
        groups, axis = whole.reshape(_GROUPS, -1, p), 1
    else:
        groups, axis = whole.reshape(-1, _GROUPS, p), 0
    return [np.fmin.reduce(groups, axis), np.fmax.reduce(groups, axis), left]
