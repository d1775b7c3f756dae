"""One pass over a table's blocks, in bounded memory.

Rows are held while they fit. Past that a scan holds the moments of all rows and a seeded sample of
them. Scans of consecutive parts merge, which serves files and Dask partitions alike.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import reduce
from typing import NamedTuple, Self

import attrs
import numpy as np

from causalkit.arrays import Bools, Floats, Ints
from causalkit.data.limits import check_memory
from causalkit.data.reading import Reading
from causalkit.data.scatter import Scatter
from causalkit.data.table import Block, Cell, Table, Words

MOST_DUMMIES = 50  # levels of a column, past which its cross-products cost more than the reading
MOST_INCOMPLETE = 0.01  # the share of a sampled table's rows that may be dropped for their holes
ABSENT = -np.inf  # the level of a missing cell

Level = tuple[int, float]  # a column and one of its values


class Plan(NamedTuple):
    """How to scan a table."""

    room: float = np.inf  # the most rows to hold
    seed: int = 0
    labelled: frozenset[int] = frozenset()  # columns whose levels the moments may need
    all_text: bool = False  # so may those of any column of text


class _Rows(NamedTuple):
    values: Floats
    positions: Ints  # in the whole table
    tickets: Floats  # uniform draws; the sample is the rows whose ticket is under its rate

    def under(self, rate: float) -> "_Rows":
        kept = np.flatnonzero(self.tickets < rate)
        values = self.values.T.take(kept, axis=1).T  # parsers give columns, which this keeps whole
        return _Rows(values, self.positions[kept], self.tickets[kept])


def _tickets(rows: Ints, seed: int) -> Floats:
    """A uniform draw for each row number (SplitMix64), however the table is cut into blocks."""
    state = (rows.astype(np.uint64) + ((seed << 48) + 1) % 2**64) * 0x9E3779B97F4A7C15
    state = (state ^ state >> 30) * 0xBF58476D1CE4E5B9
    state = (state ^ state >> 27) * 0x94D049BB133111EB
    return np.asarray(state / 2.0**64, dtype=float)


@attrs.frozen(eq=False)
class Totals:
    """The moments of the columns, followed by those of a dummy for each of `levels`."""

    moments: Scatter
    levels: tuple[Level, ...]

    @classmethod
    def of(cls, values: Floats, dummies: Mapping[int, int]) -> Self:
        """`dummies` has the columns that get some, each with the most levels that it may have.

        The rare rows with a hole are left out, since one NaN would spoil a column's moments.
        """
        check_memory(values.shape[1])
        whole = cls._of_all(values, dummies)
        gappy = np.isnan(whole.moments.mean[: values.shape[1]])
        if (stray := _rows_with_stray_holes(values, gappy)) is None:
            return whole
        return cls._of_all(values[~stray], dummies)

    @classmethod
    def _of_all(cls, values: Floats, dummies: Mapping[int, int]) -> Self:
        levels: list[Level] = []
        columns = [values]
        for column, most in sorted(dummies.items()):
            codes = levels_in(values[:, column])
            if len(found := np.unique(codes)) <= most:
                levels += [(column, code) for code in found.tolist()]
                columns.append(codes[:, None] == found)
        return cls(Scatter.of(np.hstack(columns) if levels else values), tuple(levels))

    def select(self, columns: Sequence[int | Level]) -> Scatter:
        """The moments of columns and dummies. A level that never occurred is all zeros."""
        p = len(self.moments.mean) - len(self.levels)
        at = {level: index for index, level in enumerate(self.levels, p)}
        return self.moments.select([c if isinstance(c, int) else at.get(c, -1) for c in columns])

    def merged(self, other: Self) -> Self:
        with np.errstate(all="ignore"):
            if self.levels == other.levels:
                return type(self)(self.moments.merged(other.moments), self.levels)
            # A sorted column of dates has few values in each block, and no end of them in all.
            met = sorted({*self.levels, *other.levels})
            counts = Counter(column for column, _ in met)
            levels = [level for level in met if counts[level[0]] <= MOST_DUMMIES + 1]
            both: list[int | Level] = [*range(len(self.moments.mean) - len(self.levels)), *levels]
            return type(self)(self.select(both).merged(other.select(both)), tuple(levels))


def _rows_with_stray_holes(values: Floats, gappy: Bools) -> Bools | None:
    """The rows with a hole in a nearly complete one of the `gappy` columns, if they are few."""
    holes = np.isnan(values[:, gappy])
    most = min(max(MOST_INCOMPLETE * len(values), 10), len(values) / 2)  # a block may be short
    stray: Bools = np.asarray(holes[:, holes.sum(axis=0) <= most].any(axis=1))
    return stray if 0 < np.count_nonzero(stray) <= most else None


def _faults(block: Block, sums: Floats) -> tuple[Ints, dict[int, Cell]]:
    """Each column's count of missing cells and first infinity, sought where its sum shows one."""
    missing, infinite = np.zeros(len(sums), dtype=np.int64), {}
    for at in (~np.isfinite(sums)).nonzero()[0].tolist():
        column = block.values[:, at].astype(float)
        missing[at] = np.count_nonzero(np.isnan(column))
        if (endless := np.isinf(column)).any():
            row = int(endless.argmax())
            infinite[at] = Cell(block.places[row], str(column[row]))
    return missing, infinite


def levels_in(column: Floats) -> Floats:
    """A column's codes, with missing as a level of its own."""
    return np.where(np.isnan(column), ABSENT, column)


@attrs.frozen(eq=False)
class Scan:
    """What a pass has seen of some consecutive rows."""

    count: int
    missing: Ints  # cells, by column
    words: dict[int, Words]
    infinite: dict[int, Cell]  # each column's first
    plan: Plan
    held: tuple[_Rows, ...]
    rate: float = 1.0
    totals: Totals | None = None  # once the rows are sampled
    moments: Scatter | None = None  # of a bare array, which is most likely used as it is

    @classmethod
    def of(
        cls,
        block: Block,
        plan: Plan,
        start: int = 0,
    ) -> Self:
        """Scan a block. `start` numbers its first row, for the draw of the sample."""
        values = block.values
        n, (missing, infinite) = len(values), _faults(block, np.einsum("ij->j", values))
        positions = np.arange(n)
        tickets = _tickets(positions + start, plan.seed) if plan.room < np.inf else np.zeros(0)
        held = (_Rows(values, positions, tickets),)
        return cls(n, missing, block.words, infinite, plan, held)._thinned()

    @classmethod
    def of_array(cls, block: Block) -> Self:
        """Scan a whole table of numbers, where one pass gives the moments and shows any holes."""
        n, p = block.values.shape
        check_memory(p)
        moments = Scatter.of(block.values)
        missing, infinite = _faults(block, moments.mean)
        held = (_Rows(block.values, np.arange(n), np.zeros(0)),)
        return cls(n, missing, {}, infinite, Plan(), held, moments=moments)

    def merged(self, later: Self) -> Self:
        """The scan of these rows followed by those of `later`."""
        words = dict(self.words)
        for column, more in later.words.items():
            words[column] = words[column].merged(more) if column in words else more
        sampled = self.totals or later.totals
        rate = min(self.rate, later.rate)
        moved = (
            rows._replace(positions=rows.positions + self.count) for rows in later._under(rate)
        )
        return attrs.evolve(
            self,
            count=self.count + later.count,
            missing=self.missing + later.missing,
            words=words,
            infinite=later.infinite | self.infinite,
            held=(*self._under(rate), *moved),
            rate=rate,
            totals=self._totals().merged(later._totals()) if sampled else None,
        )._thinned()

    def joined(self) -> tuple[Floats, Ints]:
        """The rows held, and their positions in the table."""
        if len(self.held) == 1:
            return self.held[0].values, self.held[0].positions
        values = np.concatenate([rows.values for rows in self.held])
        return values, np.concatenate([rows.positions for rows in self.held])

    def _totals(self) -> Totals:
        two_valued = (at for at, words in self.words.items() if len({*words.codes.values()}) <= 2)
        dummies = dict.fromkeys(two_valued, 2) | dict.fromkeys(self.plan.labelled, MOST_DUMMIES + 1)
        if self.plan.all_text:
            dummies |= dict.fromkeys(self.words, MOST_DUMMIES + 1)
        parts = (Totals.of(rows.values, dummies) for rows in self.held if len(rows.values))
        return self.totals or reduce(Totals.merged, parts)

    def _thinned(self) -> Self:
        """Halve the rate until the sample fits. It then depends on the tickets alone."""
        if sum(len(rows.values) for rows in self.held) <= self.plan.room:
            return self
        totals, rate = self._totals(), self.rate
        tickets = np.concatenate([rows.tickets for rows in self.held])
        while np.count_nonzero(tickets < rate) > self.plan.room:
            rate /= 2
        return attrs.evolve(self, held=self._under(rate), rate=rate, totals=totals)

    def _under(self, rate: float) -> tuple[_Rows, ...]:
        return self.held if rate == self.rate else tuple(rows.under(rate) for rows in self.held)


@attrs.frozen(eq=False)
class Columns:
    """The wanted columns of a scanned table."""

    table: Table
    reading: Reading
    names: tuple[str, ...]
    scan: Scan
    values: Floats  # of the rows held
    positions: Ints  # of those rows in the table

    def seen(self, at: int) -> Floats:
        """A column without its missing cells."""
        column: Floats = self.values[:, at].astype(float)
        return column[~np.isnan(column)]

    def count(self, at: int) -> int:
        """How many cells of a column are not missing, in the whole table."""
        return self.scan.count - int(self.scan.missing[at])
