"""Finding the rows that hold totals, means and the like, of a whole table."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple, Self

import attrs
import numpy as np

from causalkit.arrays import Bools, Floats, Ints
from causalkit.data.io.rows.evidence import (
    COUNT,
    HIGH,
    LOW,
    TOTAL,
    evidence,
    last_digit,
    merged,
    sums_after,
)

LONGEST_RUN = 12  # of summaries in a row; pandas' describe() has up to 11
# A row is a summary when its evidence, with what its setting adds, reaches `SURE`. Some thousands
# of rows and statistics are tried in a table, so chance then errs in about one of ten thousand.
SURE = 7.5
_PAIRED = 5.5  # enough for each of two neighbours, such as the least and the greatest
LABELLED, RECURRING, IN_COMPANY = 5.0, 2.0, 4.5
NEAR = 2048  # rows; the sum of a larger group stands far from the cases, and is found by that


class Label(NamedTuple):
    statistic: str
    weight: float  # `LABELLED`, or `RECURRING` for one that could be a category's level


@attrs.frozen(eq=False)
class Scale:
    """What is usual in each column, from a sample."""

    centre: Floats
    spread: Floats  # the interquartile range
    reach: Floats  # a distance from the centre that cases seldom pass
    digits: Floats

    @classmethod
    def of(cls, values: Floats) -> Self:
        sample = np.sort(values[:, :: values.shape[1] // 512 + 1])
        last = np.maximum(np.count_nonzero(~np.isnan(sample), axis=1) - 1, 0)
        trim = np.minimum(last // 6, LONGEST_RUN)
        at = np.array([trim, last // 4, last // 2, last - last // 4, last - trim])
        low, lower, centre, upper, high = marks = sample[np.arange(len(sample)), at]
        digits = last_digit(marks).min(axis=0)
        digits[(digits == 1) & (high - low < 100)] = 0  # counts and ratings are exact
        return cls(centre, upper - lower, 3 * np.maximum(high - centre, centre - low), digits)

    def far(self, values: Floats, sums: Floats) -> Ints:
        """The rows that are out of reach in half of the columns or more."""
        passed = np.maximum(sums[HIGH] - self.centre, self.centre - sums[LOW]) > self.reach
        passed &= self.reach > 0
        if 2 * passed.sum() < len(values):
            return np.zeros(0, dtype=np.int64)
        votes = np.zeros(values.shape[1], dtype=np.int8)
        for at in np.flatnonzero(passed):
            votes += values[at] > self.centre[at] + self.reach[at]
            votes += values[at] < self.centre[at] - self.reach[at]
        return np.flatnonzero(votes >= (len(values) + 1) // 2)


@attrs.frozen(eq=False)
class Rows:
    """Consecutive rows, in a few columns of numbers, the most varied first."""

    values: Floats  # [column, row]
    labels: dict[int, Label]
    scale: Scale

    def __len__(self) -> int:
        return int(self.values.shape[1])

    def take(self, rows: Ints) -> "Rows":
        place = np.full(len(self), -1)
        place[rows] = np.arange(len(rows))
        labels = {int(place[at]): label for at, label in self.labels.items() if place[at] >= 0}
        return Rows(self.values.take(rows, axis=1), labels, self.scale)

    def reversed(self) -> "Rows":
        labels = {len(self) - 1 - at: label for at, label in self.labels.items()}
        return Rows(self.values[:, ::-1], labels, self.scale)

    def weights(self, rows: Ints) -> Floats:
        return np.array([self.labels[at].weight if at in self.labels else 0.0 for at in rows])

    def judged(self, rows: Ints, cases: Floats, sums: Floats, slack: int = 0) -> Floats:
        """The evidence on these rows, with that of their labels."""
        cells, weights = self.values[:, rows].T, self.weights(rows)
        found = evidence(cells, sums, cases, self.scale.digits, slack=slack, quartiles=True)
        is_odd = (weights > 0) & _beyond(cells, sums) & (sums[COUNT].max() > 9)
        for at in np.flatnonzero(weights == LABELLED):
            is_odd[at] |= _is_as_named(cells[at], self.labels[rows[at]].statistic, cases, sums)
        return np.asarray(np.maximum(found, is_odd * (SURE - LABELLED)) + weights)


def _is_as_named(cells: Floats, name: str, cases: Floats, sums: Floats) -> bool:
    """Cases may equal the least, greatest or median in every column, but are not called so.

    Among flags so many do that one may be a person called Max.
    """
    if (cells == cases.T).all(axis=1).mean() > 0.05:
        return False
    if name == "median":
        named = np.array([np.median(each[~np.isnan(each)]) for each in cases[sums[COUNT] > 0]])
        return bool(np.array_equal(named, cells[sums[COUNT] > 0]))
    ends = {"min": LOW, "minimum": LOW, "max": HIGH, "maximum": HIGH}
    return name in ends and np.array_equal(cells, sums[ends[name]])


def _beyond(cells: Floats, sums: Floats) -> Bools:
    """Whether rows could not be cases, as with a total that was not brought up to date."""
    low, high, total = sums[LOW], sums[HIGH], sums[TOTAL]
    margin = (high - low) / 2
    # Sizes are often skewed, so that the largest case may be twice the next.
    top = np.where(low >= 0, np.clip(total / 2, high, 3 * high), high + margin)
    outside = np.count_nonzero((cells > top) | (cells < low - margin), axis=1)
    return np.asarray(2 * outside >= np.count_nonzero(~np.isnan(cells), axis=1))


def at_the_ends(rows: Rows, inner: Floats, slack: int) -> list[int]:
    """The summaries of the whole table at its top and foot.

    `inner` has the sums of all but `margin_of(rows)` rows at each end. Each way to cut the ends off
    is tried, since a summary is of the cases alone, and not of its neighbours.
    """
    values, n, k = rows.values, len(rows), margin_of(rows)
    if not k:
        return []
    tops, feet, tested = _cuts(k)
    ends = merged(sums_after(values[:, :k])[:, tops], sums_after(values[:, : -k - 1 : -1])[:, feet])
    sums = merged(ends, inner[:, None])
    least = np.minimum(SURE - rows.weights(tested % n) if rows.labels else [SURE], _PAIRED)
    cells = values[:, tested].T
    cases = values[:, k:-k]
    found = evidence(cells, sums, cases, rows.scale.digits, least.min(), slack)
    passed = np.flatnonzero(found >= least)
    tried = passed[np.argsort(-found[passed], kind="stable")].tolist()
    tried += [at for at in (0, 1) if _is_median(values, tested[at])]
    best: tuple[float, list[int]] = (-np.inf, [])
    for (top, foot), at in list({(tops[at], feet[at]): at for at in tried}.items())[: 2 * k]:
        cut = np.arange(-foot, top) % n
        scores = rows.judged(cut, values[:, top : n - foot], sums[:, at], slack)
        sure = [*_run(cut[:foot], scores[:foot]), *_run(cut[foot:], scores[foot:])]
        if sure:
            best = max(best, (float((scores - (SURE - IN_COMPANY)).sum()), sure))
    return best[1]


def margin_of(rows: Rows) -> int:
    return max(min(LONGEST_RUN, (len(rows) - 2) // 2), 0)


@cache
def _cuts(k: int) -> tuple[Ints, Ints, Ints]:
    """How many rows to cut from the top and from the foot, and which of them to try."""
    sizes, few = range(1, k + 1), range(1, min(k, 4) + 1)
    cuts = [cut for size in sizes for cut in [(size, 0, size - 1), (0, size, -size)]]
    # The innermost may be a median, which is dear to try: so try the next, and the outermost.
    cuts += [cut for size in sizes[2:] for cut in [(size, 0, 0), (0, size, -1)]]
    cuts += [cut for size in sizes[1:] for cut in [(size, 0, size - 2), (0, size, 1 - size)]]
    cuts += [(top, foot, row) for top in few for foot in few for row in (top - 1, -foot)]
    tops, feet, tested = np.array(cuts).T
    return tops, feet, tested


def _is_median(values: Floats, row: int) -> bool:
    """Whether a row is in the very middle of the most varied columns."""
    for column in values[:3, : 8 * NEAR]:
        below, above = (
            np.count_nonzero(column < column[row]),
            np.count_nonzero(column > column[row]),
        )
        if abs(below - above) > 3 + 0.02 * len(column) or below + above < len(column) / 2:
            return False
    return len(values) > 1 and values.shape[1] <= 8 * NEAR


def _run(rows: Ints, scores: Floats) -> list[int]:
    """Of neighbouring rows of which one is surely a summary: the likely ones, and those between."""
    if not (scores >= SURE).any() and np.count_nonzero(scores >= _PAIRED) < 2:
        return []
    likely = np.flatnonzero(scores + IN_COMPANY >= SURE)
    between = likely[-1] - likely[0] + 1 - len(likely)
    return list((rows[likely[0] : likely[-1] + 1] if between <= 2 else rows[likely]).tolist())


def in_the_middle(rows: Rows, sums: Floats, far: Ints) -> Iterator[int]:
    """Rows that may summarise the whole table from within it, as after it was sorted."""
    yield from far[:1].tolist() if len(far) <= LONGEST_RUN else []
    if len(rows) <= 8 * NEAR and len(rows.values) > 1:
        values, within = rows.values[:4], 0.02 * rows.scale.spread[:4]
        # Counted among the rows, a total doubles their sum, and a mean leaves their mean alone.
        for target in (sums[TOTAL] / 2, sums[TOTAL] / sums[COUNT]):
            close = np.flatnonzero(np.abs(values[0] - target[0]) <= within[0])
            close = close[(np.abs(values[:, close].T - target[:4]) <= within).all(axis=1)]
            if len(close) == 1:
                yield int(close[0])
