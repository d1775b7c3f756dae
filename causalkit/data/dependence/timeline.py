"""Which row comes one step before which."""

from typing import Self

import attrs
import numpy as np

from causalkit.arrays import Bools, Floats, Ints

_MONTH = 365.2425 / 12  # days
_COMMON = 0.15  # a gap that is this common is the step; where none is, times are irregular


def step_of(gaps: Floats) -> float:
    """The usual gap between times: the shortest that is common, or else the median."""
    if not len(gaps := gaps[gaps > 0]):
        return 1.0
    middle = float(np.median(gaps))
    sizes, counts = np.unique((gaps / middle).round(3), return_counts=True)
    common = sizes[counts >= max(_COMMON * len(gaps), counts.max() / 2)]
    return float(common[common > 0].min(initial=1.0)) * middle


@attrs.frozen(eq=False)
class Timeline:
    """Rows by series and then by time. One with no time is left out.

    Attributes:
        order: Their places in the table.
        series: Each one's series.
        position: Its time, in steps from the table's first.
        run: How many rows lead up to it, each one step after the one before.
        shared: Whether its series has another row at that time.
    """

    order: Ints
    series: Ints
    position: Floats
    run: Ints
    shared: Bools

    @classmethod
    def of(cls, times: Floats, series: Ints, dated: bool) -> Self:
        order = np.lexsort((times, series))
        order = order[~np.isnan(times[order])]
        times, series = times[order] - np.nanmin(times), series[order]
        same = series[1:] == series[:-1]
        step = step_of(np.diff(times)[same])
        if dated and abs(step - 1) < 0.1:
            times = _working_days(times)
        elif dated and (months := round(step / _MONTH)) and abs(step - months * _MONTH) < 3:
            step = months * _MONTH
        gaps = np.diff(times) / step
        # The slack takes in months, summer time and a logger's jitter.
        starts = np.r_[True, ~(same & (np.abs(gaps - 1) < 0.49))]
        tied = same & (gaps == 0)
        shared = np.r_[tied, False] | np.r_[False, tied]
        return cls(order, series, times / step, _runs(starts), shared)

    def closed_up(self) -> Self:
        """As if each row were one step after the one before, for times too uneven for a clock."""
        return attrs.evolve(self, run=_runs(np.r_[True, self.series[1:] != self.series[:-1]]))

    def reaching(self, lags: int) -> Ints:
        """The rows that have so many before them."""
        return np.flatnonzero(self.run >= lags)


def _runs(starts: Bools) -> Ints:
    rows = np.arange(len(starts))
    return rows - np.maximum.accumulate(np.where(starts, rows, 0))


def _working_days(days: Floats) -> Floats:
    """Daily times, without the days of the week that never occur. So Monday follows Friday."""
    weeks, weekday = np.divmod(days.round().astype(np.int64), 7)
    occurs = np.bincount(weekday, minlength=7) > 0
    if occurs.all() or weeks.max() < 4:
        return days
    return np.asarray(weeks * occurs.sum() + occurs.cumsum()[weekday] - 1, dtype=float)
