"""One pass over a table's blocks, in bounded memory.

Rows are held while they fit. Past that a scan holds the totals of all rows and a seeded sample of
them. Scans of consecutive parts merge, which serves files and Dask partitions alike.
"""

from collections.abc import Mapping, Sequence
from functools import reduce
from typing import NamedTuple, Self

import attrs
import numpy as np

from causalkit.arrays import Floats, Ints
from causalkit.data.cases import COPIED_CELLS, Checksums, checked_scatter
from causalkit.data.cleaning.screen import group_ends
from causalkit.data.columns.sample import HeldRows, Sample, tickets_of
from causalkit.data.columns.totals import MOST_DUMMIES, Totals, levels_in
from causalkit.data.dates import LEAST_DATE
from causalkit.data.limits import check_memory
from causalkit.data.reading import Reading
from causalkit.data.scatter import Scatter
from causalkit.data.table import Block, Cell, Table, Words

LEAST_SEEN = 0.1  # the share of rows below which a column would drag every other down with it


class ScanOptions(NamedTuple):
    """How to scan a table."""

    room: float = np.inf  # the most rows to hold
    seed: int = 0
    labelled: frozenset[int] = frozenset()  # columns whose levels the moments may need
    all_text: bool = False  # so may those of any column of text
    cleaned: frozenset[int] = frozenset()  # columns in which cells may be set aside
    ordinary: frozenset[int] = frozenset()  # those that no option or name gives another role


def _is_category(words: Words) -> bool:
    """Whether a column has a few levels, of which three or more are far from rare."""
    common = {code for word, code in words.codes.items() if 20 * words.counts[word] > words.count}
    return len(common) > 2 and len(words.codes) <= MOST_DUMMIES and max(common) < LEAST_DATE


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


@attrs.frozen(eq=False)
class Scan:
    """What a pass has seen of some consecutive rows."""

    count: int
    missing: Ints  # cells, by column
    words: dict[int, Words]
    infinite: dict[int, Cell]  # each column's first
    plan: ScanOptions
    held: Sample
    totals: Totals | None = None  # once the rows are sampled
    moments: Scatter | None = None  # of a bare array, which is most likely used as it is
    ends: Floats | None = None  # of a long one, for the search for dirt
    checksums: Checksums | None = None  # of the same

    @classmethod
    def of(cls, block: Block, plan: ScanOptions, start: int = 0) -> Self:
        """Scan a block. `start` numbers its first row, for the draw of the sample."""
        values = block.values
        n, (missing, infinite) = len(values), _faults(block, np.einsum("ij->j", values))
        positions = np.arange(n)
        tickets = tickets_of(positions + start, plan.seed) if plan.room < np.inf else np.zeros(0)
        held = Sample((HeldRows(values, positions, block.places, tickets),))
        return cls(n, missing, block.words, infinite, plan, held)._thinned()

    @classmethod
    def of_array(cls, block: Block) -> Self:
        """Scan a whole table of numbers, where one pass gives the moments and shows any holes."""
        n, p = block.values.shape
        check_memory(p)
        checksums = ends = None
        if n * p <= COPIED_CELLS:
            moments = Scatter.of(block.values)
        else:  # each further pass would wait on memory
            parts: list[Floats] = []
            moments, checksums = checked_scatter(
                block.values, lambda x: parts.extend(group_ends(x))
            )
            ends = np.concatenate(parts)
        missing, infinite = _faults(block, moments.mean)
        held = Sample((HeldRows(block.values, np.arange(n), block.places, np.zeros(0)),))
        return cls(
            n,
            missing,
            {},
            infinite,
            ScanOptions(),
            held,
            moments=moments,
            ends=ends,
            checksums=checksums,
        )

    def merged(self, later: Self) -> Self:
        """The scan of these rows followed by those of `later`."""
        words = dict(self.words)
        for column, more in later.words.items():
            words[column] = words[column].merged(more) if column in words else more
        both = attrs.evolve(
            self,
            count=self.count + later.count,
            missing=self.missing + later.missing,
            words=words,
            infinite=later.infinite | self.infinite,
            held=self.held.merged(later.held, self.count),
        )
        if self.totals or later.totals:
            totals = self._totals(both).merged(later._totals(both), self.plan.room)
            both = attrs.evolve(both, totals=totals)
        return both._thinned()

    def _totals(self, known: Self) -> Totals:
        """Those of these rows. `known` covers them, and tells best what each column is."""
        if self.totals:
            return self.totals
        words, plan = known.words, self.plan
        two_valued = (at for at, each in words.items() if len({*each.codes.values()}) <= 2)
        # With an unordered category a table has no moments, so dummies would be wasted.
        unordered = any(_is_category(words[at]) for at in plan.ordinary.intersection(words))
        dummies = {} if unordered else dict.fromkeys(two_valued, 2)
        dummies |= dict.fromkeys(plan.labelled, MOST_DUMMIES + 1)
        if plan.all_text:
            dummies |= dict.fromkeys(words, MOST_DUMMIES + 1)
        # Holes in free text or in a nearly empty column spoil only moments that go unused.
        used = known.missing <= (1 - LEAST_SEEN) * known.count
        gappy = np.flatnonzero(used & (self.missing > 0)).tolist()
        gappy = [at for at in gappy if at in dummies or at not in words]
        numbers = plan.cleaned.difference(words)
        parts = (Totals.of(rows, dummies, gappy, numbers, words) for rows in self.held.pieces)
        totals = reduce(lambda first, later: first.merged(later, plan.room), parts)
        return attrs.evolve(totals, apart=totals.apart.thinned(plan.room))

    def _thinned(self) -> Self:
        if len(self.held) <= self.plan.room:
            return self
        return attrs.evolve(self, held=self.held.thinned(self.plan.room), totals=self._totals(self))


@attrs.frozen(eq=False)
class Columns:
    """The wanted columns of a scanned table."""

    table: Table
    reading: Reading
    names: tuple[str, ...]
    scan: Scan
    values: Floats  # of the rows held
    positions: Ints  # of those rows in the table
    places: Sequence[int] | Ints  # their lines in a file, or rows in a frame
    apart: Floats | None = None  # of a sampled table: the rows that its totals lack, or some
    spoilt: frozenset[int] = frozenset()  # columns whose totals took in a cell that is set aside
    set_aside: Mapping[int, int] = attrs.Factory(dict)  # cells, by column; they count as missing
    notes: tuple[str, ...] = ()  # on those
    counts: str | None = None  # a column that was found to hold frequencies

    def named(self, name: str) -> Floats:
        """A column, or a level of a frame's index."""
        if name in self.table.index:
            return self.table.index[name].take(np.asarray(self.places))
        return self.values[:, self.names.index(name)].astype(float)

    def seen(self, at: int) -> Floats:
        """A column without its missing cells."""
        column: Floats = self.values[:, at].astype(float, copy=False)
        return column[~np.isnan(column)] if self.scan.missing[at] else column

    def count(self, at: int) -> int:
        """How many cells of a column are not missing, in the whole table."""
        return self.scan.count - int(self.scan.missing[at])

    def unsampled_levels(self, at: int) -> list[float]:
        """The codes that a column has in the rows that are not held, where they were tracked."""
        if not self.scan.totals:
            return []
        codes = [code for column, code in self.scan.totals.levels if column == at]
        if codes and self.apart is not None:
            codes += np.unique(levels_in(self.apart[:, at])).tolist()
        return codes
