"""What stands for all the rows of a table that is too long to hold.

Most rows go into the moments as they pass. One with a hole, or with a value that may prove to be a
code or wild, could not be taken out of them again, so it is held apart.
"""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from typing import Self

import attrs
import numpy as np

from causalkit.arrays import Floats
from causalkit.data.cleaning.dirt import doubtful_rows
from causalkit.data.cleaning.screen import suspects
from causalkit.data.cleaning.wild import FEWEST_VALUES
from causalkit.data.columns.sample import HeldRows, Sample
from causalkit.data.limits import check_memory
from causalkit.data.scatter import Scatter

MOST_DUMMIES = 50  # levels of a column, past which its cross-products cost more than the reading
ABSENT = -np.inf  # the level of a missing cell

Dummy = tuple[int, float]  # a column and one of its values


def levels_in(column: Floats) -> Floats:
    """A column's codes, with missing as a level of its own."""
    return np.where(np.isnan(column), ABSENT, column)


@attrs.frozen(eq=False)
class Totals:
    """The moments of the columns and of a dummy for each of `levels`, and the rows held apart."""

    moments: Scatter
    levels: tuple[Dummy, ...]
    apart: Sample

    @classmethod
    def of(
        cls,
        rows: HeldRows,
        dummies: Mapping[int, int],
        gappy: list[int],
        numbers: Collection[int],
        worded: Collection[int],
    ) -> Self:
        """Sum up a block.

        Args:
            rows: The whole block.
            dummies: The columns that get some, each with the most levels that it may have.
            gappy: The columns in which a hole puts its row apart.
            numbers: The columns in which a doubtful value does.
            worded: The columns of words. The moments of their codes mean nothing, and are left 0.
        """
        values, apart = rows.values, Sample()
        check_memory(values.shape[1])
        irregular = np.asarray(np.isnan(values[:, gappy]).any(axis=1))
        if len(values) < FEWEST_VALUES:  # too few to judge
            irregular[:] = True
        elif numbers and (doubted := [at for at in suspects(values) if at in numbers]):
            irregular |= doubtful_rows(values, sorted(numbers), doubted)
        if irregular.any():
            apart = Sample((rows.only(np.flatnonzero(irregular)),))
            values = rows.only(np.flatnonzero(~irregular)).values
        levels: list[Dummy] = []
        summed = np.array([at not in worded for at in range(values.shape[1])])
        columns = [values.T[summed].T if worded else values]
        for column, most in sorted(dummies.items()):
            codes = levels_in(values[:, column])
            if len(found := np.unique(codes)) <= most:
                levels += [(column, code) for code in found.tolist()]
                columns.append(codes[:, None] == found)
        if not (worded or levels):
            return cls(Scatter.of(values), (), apart)
        # A last column of zeros stands for the words, so that there is always one.
        moments = Scatter.of(np.vstack([*(each.T for each in columns), np.zeros(len(values))]).T)
        summed = np.append(summed, np.ones(len(levels), dtype=bool))
        return cls(moments.select(np.where(summed, summed.cumsum() - 1, -1)), tuple(levels), apart)

    def select(self, columns: Sequence[int | Dummy]) -> Scatter:
        """The moments of columns and dummies. A level that never occurred is all zeros."""
        p = len(self.moments.mean) - len(self.levels)
        at = {level: index for index, level in enumerate(self.levels, p)}
        return self.moments.select([c if isinstance(c, int) else at.get(c, -1) for c in columns])

    def merged(self, other: Self, room: float) -> Self:
        apart = self.apart.merged(other.apart).thinned(room)
        with np.errstate(all="ignore"):
            if self.levels == other.levels:
                return type(self)(self.moments.merged(other.moments), self.levels, apart)
            # A sorted column of dates has few values in each block, and no end of them in all.
            met = sorted({*self.levels, *other.levels})
            counts = Counter(column for column, _ in met)
            levels = [level for level in met if counts[level[0]] <= MOST_DUMMIES + 1]
            both: list[int | Dummy] = [*range(len(self.moments.mean) - len(self.levels)), *levels]
            return type(self)(self.select(both).merged(other.select(both)), tuple(levels), apart)
