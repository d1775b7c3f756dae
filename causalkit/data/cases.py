"""The rows behind a table's variables."""

from collections.abc import Callable, Hashable
from functools import cached_property
from typing import NamedTuple, Self

import attrs
import numpy as np

from causalkit.arrays import Bools, Floats, Ints, pairs_in
from causalkit.data.environments import Environments
from causalkit.data.scatter import Scatter, slices
from causalkit.data.structure import Dependence
from causalkit.errors import DataError

COPIED_CELLS = 2**21  # a user's array is copied up to this size, and beyond it only watched
_SCALE_ROWS = 100  # enough to put the columns of a checksum on like scales


class Checksums(NamedTuple):
    """A weighted sum of each row, which shows whether the row was changed later."""

    weights: Floats
    sums: Floats
    slack: float


def checked_scatter(
    values: Floats, visit: Callable[[Floats], None] | None = None
) -> tuple[Scatter, Checksums | None]:
    """A long array's scatter and checksums, in one pass. It has none if a column is constant."""
    parts = []

    def summed(rows: Floats) -> None:
        parts.append(rows @ weights)
        if visit:
            visit(rows)

    with np.errstate(all="ignore"):
        some = values[:: len(values) // _SCALE_ROWS + 1].astype(float)
        spread = np.ptp(some, axis=0)
        spread[spread == 0] = 1
        weights = np.sqrt(np.arange(len(spread)) + np.pi) / spread
        scatter = Scatter.of(values, summed)
        sd = np.sqrt(scatter.products.diagonal() / len(values))
        slack = 1e-13 * float((np.abs(scatter.mean) + 1e3 * sd) @ weights)  # far above rounding
    if not (np.isfinite(slack) and (sd > 0).all()):
        return scatter, None
    return scatter, Checksums(weights, np.concatenate(parts), slack)


@attrs.frozen(eq=False)
class AllRows:
    """What stands for every row of a sampled table. The groups' dummies come last."""

    plain: Scatter  # of the complete rows that nothing was in doubt about
    rest: Floats  # the other rows, or a sample of them
    weight: float  # the rows that each of those stands for

    @property
    def count(self) -> int:
        return self.plain.n + round(self.weight * len(self.rest))

    def select(self, at: list[int]) -> Self:
        return type(self)(self.plain.select(at), self.rest[:, at], self.weight)


@attrs.frozen(slots=False, eq=False)
class Cases:
    """Rows in the table's units, with a level as its position and NaN for a missing cell."""

    _values: Floats
    holes: bool  # false only if no cell is missing
    groups: Ints | None = None  # the codes of the columns to adjust for, as [column, row]
    totals: AllRows | None = None
    # The scatter of the values, if reading made it. Its first user takes and overwrites it.
    spare: list[Scatter] = attrs.Factory(list)
    _checksums: Checksums | None = None
    environments: Environments | None = attrs.field(default=None, kw_only=True)
    dependence: Dependence = attrs.field(default=Dependence(), kw_only=True)

    def __len__(self) -> int:
        return len(self._values)

    def values(self, columns: Ints | None = None, rows: Ints | slice = slice(None)) -> Floats:
        """These cells, in the type that they came in. It is a copy only if it must be."""
        values = self._values[rows]
        if self._checksums:
            weights, sums, slack = self._checksums
            if not (np.abs(_weighted(values, weights) - sums[rows]) <= slack).all():
                raise DataError(
                    "The table was changed after it was read, and was too large to copy. Read it "
                    "again, or pass a copy."
                )
        if columns is None:
            return values
        return values.T.take(columns, 0).T if values.flags.f_contiguous else values.take(columns, 1)

    def only(self, columns: Ints) -> Self:
        """Every row, in these columns."""
        values, totals = self.values(columns), self.totals
        if totals:
            totals = totals.select(
                [*columns, *range(self._values.shape[1], len(totals.plain.mean))]
            )
        holes = self.holes and bool(np.isnan(values).any())
        return attrs.evolve(
            self, values=values, holes=holes, totals=totals, spare=[], checksums=None
        )

    def holding(self, values: Floats) -> Self:
        """The same rows with other values."""
        holes = bool(np.isnan(values).any())
        return attrs.evolve(self, values=values, holes=holes, totals=None, spare=[], checksums=None)

    @property
    def all_groups(self) -> list[Ints]:
        return [] if self.groups is None else list(self.groups)

    @property
    def is_adjusted(self) -> bool:
        return self.groups is not None or self.dependence.worth != 1

    def take(self, rows: Ints, columns: Ints | None) -> Self:
        values = self.values(columns, rows)
        groups = None if self.groups is None else self.groups[:, rows]
        holes = self.holes and bool(np.isnan(values).any())
        environments = self.environments and self.environments.take(rows)
        dependence = self.dependence.take(rows)
        return type(self)(values, holes, groups, environments=environments, dependence=dependence)

    def dummies(self) -> Bools | None:
        """A column for each level to adjust for."""
        if self.groups is None:
            return None
        return np.hstack([codes[:, None] == np.unique(codes) for codes in self.groups])

    @cached_property
    def unmeasured(self) -> list[tuple[int, int]]:
        """The pairs of columns that are almost never seen in the same row."""
        return pairs_in(np.triu(seen_together(~np.isnan(self._values))[1])) if self.holes else []

    @cached_property
    def draws(self) -> dict[Hashable, dict[str, tuple[Ints, Floats]]]:
        """What `completed` has drawn, for each set of variables that is selected from these."""
        return {}

    def guarded(self, checksums: Checksums | None = None) -> Self:
        """Safe against the user changing the array of values. Reading may have made `checksums`."""
        values, spare = self._values, self.spare
        if values.size > COPIED_CELLS and not self.holes:
            if not spare:
                scatter, checksums = checked_scatter(values)
                spare = [scatter]
            if checksums:
                return attrs.evolve(self, spare=spare, checksums=checksums)
        return attrs.evolve(self, values=values.astype(float), spare=spare)


def group_codes(column: Floats) -> Ints:
    """A column's distinct values, numbered from 0. Missing is the last of them."""
    return np.unique(column, return_inverse=True)[1].astype(np.int64, copy=False)


def seen_together(seen: Bools) -> tuple[Floats, Bools]:
    """In how many rows each pair of columns is seen, and whether that is almost none."""
    counted = seen.astype(float)
    together = counted.T @ counted
    rare = together < min(max(10, np.median(together) / 10), len(seen) / 4)
    np.fill_diagonal(rare, False)
    return together, rare


def _weighted(values: Floats, weights: Floats) -> Floats:
    return np.concatenate([values[part] @ weights for part in slices(values)])
