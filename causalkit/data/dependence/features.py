"""A table's columns as complete, standard numbers, on which dependence is judged."""

from collections.abc import Mapping, Sequence
from typing import Self

import attrs
import numpy as np

from causalkit.arrays import Bools, Floats, Ints
from causalkit.data.dependence.timeline import Timeline
from causalkit.data.groups import group_means
from causalkit.data.table import Levels

_FEW_VALUES = 12  # enough for a scale of 0 to 10; scorers count such a column's values
_MOST_DUMMIES = 6  # of a category, for its commonest levels


def is_smooth(counts: Ints) -> bool:
    """Whether a number whose values occur so often is continuous enough to do sums with."""
    rows = counts.sum()
    return bool(len(counts) > min(_FEW_VALUES, rows / 2) and 2 * counts.max() < rows)


@attrs.frozen(eq=False)
class Features:
    """A number has one feature, and an unordered category one for each common level but the first.

    Attributes:
        values: [row, feature], with 0 in a hole.
        holes: Where those are.
        source: The column of each feature.
        scale: Its standard deviation.
        smooth: Whether it is a continuous number, from which a prediction can be subtracted.
    """

    values: Floats
    holes: Bools
    source: Ints
    scale: Floats
    smooth: Bools

    @classmethod
    def of(
        cls, table: Floats, names: Sequence[str], labelled: Mapping[str, Levels], used: Bools
    ) -> Self:
        made, source, smooth = [np.zeros((len(table), 0))], [], []
        for at in np.flatnonzero(used).tolist():
            column, levels = table[:, at].astype(float), labelled.get(names[at])
            distinct, counts = np.unique(column[~np.isnan(column)], return_counts=True)
            own = column[:, None]
            if levels and not levels.ordered:
                common = distinct[np.argsort(-counts, kind="stable")[1 : _MOST_DUMMIES + 1]]
                own = (own == common) + 0 * own
            if len(distinct) > 1:
                made.append(own)
                source += [at] * own.shape[1]
                smooth += [not levels and is_smooth(counts)] * own.shape[1]
        values = np.hstack(made)
        values -= np.nanmean(values, axis=0)
        size = np.nanmax(np.abs(values), axis=0)  # so that squares cannot overflow
        scale = size * np.nanstd(values / size, axis=0)
        holes, kinds = np.isnan(values), (np.array(source, np.int64), scale, np.array(smooth, bool))
        return cls(np.where(holes, 0, values / scale), holes, *kinds)

    def take(self, rows: Ints) -> Self:
        return attrs.evolve(self, values=self.values[rows], holes=self.holes[rows])

    def only(self, kept: Bools) -> Self:
        parts = self.source[kept], self.scale[kept], self.smooth[kept]
        return type(self)(self.values[:, kept], self.holes[:, kept], *parts)

    def bridged(self, line: Timeline, groups: Ints) -> Self:
        """With each hole holding what the last seen value of its column predicts."""
        if not self.holes.any():
            return self
        seen = np.where(self.holes, np.nan, self.values)
        centre = np.nan_to_num(group_means(seen, groups))[groups]
        own, later, rows = np.nan_to_num(seen - centre), line.reaching(1), np.arange(len(seen))
        before = own[later - 1] * ~self.holes[later]
        memory = (own[later] * before).sum(axis=0) / (np.square(before).sum(axis=0) + 1e-9)
        last = np.maximum.accumulate(np.where(self.holes, -1, rows[:, None]))
        known = (last >= 0) & (line.series[last] == line.series[:, None])
        guess = np.take_along_axis(own, last, 0) * memory.clip(0, 1) ** (rows[:, None] - last)
        return attrs.evolve(self, values=centre + guess * known)
