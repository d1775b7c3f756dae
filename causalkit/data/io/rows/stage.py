"""The stage that takes a table's blocks, and passes on their cases."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, chain, pairwise

import attrs
import numpy as np

from causalkit.arrays import Floats, Ints
from causalkit.data.io.cells import Text
from causalkit.data.io.rows.evidence import sums_of
from causalkit.data.io.rows.labels import statistics_among
from causalkit.data.io.rows.remarks import Remarks, numbers_in, text_of, texts_in
from causalkit.data.io.rows.search import Grouping, Search
from causalkit.data.io.rows.summaries import (
    LABELLED,
    LONGEST_RUN,
    NEAR,
    RECURRING,
    Label,
    Rows,
    Scale,
)
from causalkit.data.reading import Reading
from causalkit.data.table import Block, Table

_WHOLE_CELLS = 2**22  # a table up to this size is judged whole, and a larger one as it goes by
_MOST_NAMED = 10
_FORMAT_1 = {
    Label(name, LABELLED) for name in ("total", "totals", "grand total", "sum", "mean", "average")
}


def cases_only(table: Table, reading: Reading) -> Table:
    """The table without its totals, means, units, footers and the like, which a note names."""
    if not table.named or reading.n is not None:
        return table
    if table.partitions:
        if reading.adjusts_text or not _has_doubtful_ends(table, reading.wanted(table.names)):
            return table
        table = attrs.evolve(table, partitions=None)  # so its blocks come here, one by one
    notes = list(table.notes)

    def blocks(wanted: list[int]) -> Iterator[Block]:
        row_filter = _RowFilter([table.names[at] for at in wanted], table.place)
        if reading.adjusts_text:
            yield from row_filter.without_labelled_foot(table.blocks(wanted))
        else:
            yield from row_filter.cases(
                table.blocks(wanted), np.inf if reading.lags else _WHOLE_CELLS
            )
        notes[:] = [*table.notes, *row_filter.notes()]

    return attrs.evolve(table, blocks=blocks, notes=notes)


def _has_doubtful_ends(table: Table, wanted: list[int]) -> bool:
    """Whether a Dask frame's first or last partition, looked at where it lives, has such rows."""
    import dask

    if not wanted or not table.partitions:
        return False
    parts, names = table.partitions(wanted), [table.names[at] for at in wanted]
    return any(dask.compute(*(dask.delayed(_is_doubtful)(parts[at], names) for at in (0, -1))))


def _is_doubtful(block: Block, names: list[str]) -> bool:
    if not len(block.values):
        return False
    row_filter = _RowFilter(names, "")
    first = row_filter.filtered([block], is_last=False)
    if row_filter.count or row_filter.waiting or not row_filter.columns:
        return bool(row_filter.count or row_filter.waiting)
    rows = row_filter.rows(first)
    far = rows.scale.far(rows.values, sums_of(rows.values))
    labelled = [at for at, label in rows.labels.items() if label.weight == LABELLED]
    return any(at >= len(rows) - LONGEST_RUN for at in [*far, *labelled])


def rows_of(block: Block, rows: Ints) -> Block:
    """Words are read afresh, since those of the other rows must not count."""
    places = np.asarray(block.places)[rows].tolist()
    if not block.source:
        return Block(block.values.T.take(rows, axis=1).T, places)
    columns: list[Floats | Text] = []
    for at, column in enumerate(block.values.T):
        if text := block.source.text.get(at):
            numbers = None if text.numbers is None else text.numbers[rows]
            columns.append(Text(text.spellings, text.which[rows], numbers))
        else:
            columns.append(column[rows])
    return block.source.parse(columns, len(columns), places)


def _without(block: Block, rows: Sequence[int] | Ints) -> Block:
    return rows_of(block, np.delete(np.arange(len(block.values)), rows)) if len(rows) else block


def _labels(blocks: list[Block]) -> dict[int, Label]:
    """The rows that a statistic's name is in. One that often comes twice running is a level."""
    labels = {}
    for block, start in zip(blocks, _starts(blocks), strict=False):
        for text in reversed(texts_in(block).values()):
            if not (names := statistics_among(text.spellings)):
                continue
            rows = np.flatnonzero(np.isin(text.which, list(names)))
            which = text.which[rows]
            counts = np.bincount(which)
            twice = which[1:][(np.diff(rows) == 1) & (np.diff(which) == 0)]
            kept = (np.bincount(twice, minlength=len(counts)) <= 2 + counts // 4)[which]
            for row, at in zip(rows[kept].tolist(), which[kept].tolist(), strict=True):
                labels[start + row] = Label(names[at], LABELLED if counts[at] == 1 else RECURRING)
    return labels


def _starts(blocks: list[Block]) -> list[int]:
    return list(accumulate((len(block.values) for block in blocks), initial=0))


def _most_varied_columns(block: Block, numeric: list[int]) -> list[int]:
    """A few columns stand for all: those with the most distinct values. A counter says nothing."""
    n, numeric = len(block.values), numeric[:200]
    sample = block.values[:: n // 64 + 1, numeric].astype(float)
    steps = np.diff(sample[1:-1], axis=0)
    counters = np.count_nonzero(steps == steps[len(steps) // 2 :][:1], axis=0) > 0.7 * len(steps)
    distinct = np.count_nonzero(np.diff(np.sort(sample, axis=0), axis=0) > 0, axis=0) * ~counters
    best = np.argsort(-distinct, kind="stable")[: 8 if n <= 8 * NEAR else 4]
    return [numeric[at] for at in best if distinct[at]]


@attrs.define(eq=False)
class _RowFilter:
    """One pass over a table, in windows of whole blocks."""

    names: list[str]
    place: str
    dropped: list[tuple[int, str]] = attrs.Factory(list)  # the place and label of the first few
    count: int = 0
    remarks: Remarks | None = None
    columns: list[int] = attrs.Factory(list)
    scale: Scale | None = None
    passed: Floats | None = None  # the sums of the cases in earlier windows
    grouping: Grouping = attrs.Factory(Grouping)
    waiting: list[Block] = attrs.Factory(list)  # rows that only the table's end can clear

    def cases(self, blocks: Iterable[Block], room: float) -> Iterator[Block]:
        window: list[Block] = []
        cells = 0
        for block in blocks:
            if cells > room and len(block.values) > 4 * LONGEST_RUN:
                yield from self.filtered(window, is_last=False)
                window, room = [], 0
            if len(block.values) or not window:
                window.append(block)
                cells += block.values.size
        yield from self.filtered(window, is_last=True) if cells else window

    def without_labelled_foot(self, blocks: Iterable[Block]) -> Iterator[Block]:
        """All that was left out of the tables of results of format 1."""
        for block, following in pairwise(chain(blocks, [None])):
            assert block is not None
            end, labels = len(block.values), {} if following else _labels([block])
            while labels.get(end - 1) in _FORMAT_1:
                end -= 1
            self._drop(block, range(end, len(block.values)))
            yield _without(block, range(end, len(block.values)))

    def notes(self) -> list[str]:
        named = [
            f"{repr(label[:40]) if label else 'a summary'} {self.place.format(place)}"
            for place, label in sorted(self.dropped)[:_MOST_NAMED]
        ]
        more = f", and {self.count - len(named):,} more" if self.count > len(named) else ""
        return [f"Rows that are not cases were left out: {', '.join(named)}{more}."] * bool(named)

    def _drop(self, block: Block, rows: Sequence[int] | Ints) -> None:
        self.count += len(rows)
        if len(self.dropped) < 3 * _MOST_NAMED:
            for row in rows[:_MOST_NAMED]:
                self.dropped.append((block.places[row], next(iter(text_of(block, row)), "")))

    def filtered(self, window: list[Block], is_last: bool) -> list[Block]:
        window = [block for block in window if len(block.values)]
        is_first = self.remarks is None
        self.remarks = self.remarks or Remarks.of(window[0], self.names)
        for at, block in enumerate(window):
            rows = self.remarks.rows(block, is_first and not at, is_last and block is window[-1])
            self._drop(block, rows)
            window[at] = _without(block, rows)
        with np.errstate(all="ignore"):
            if is_first:
                self.columns = _most_varied_columns(window[0], self.remarks.numeric)
            if not self.columns:
                return window
            waited = len(self.waiting) if is_last else 0
            window = self.waiting[:waited] + window
            starts = _starts(window)
            summaries, doubtful = self._judged(window, starts[waited], is_first, is_last)
        for at, block in enumerate(window if len(summaries) + len(doubtful) else []):
            gone, held = (
                rows[(rows >= starts[at]) & (rows < starts[at + 1])] - starts[at]
                for rows in (summaries, doubtful)
            )
            self._drop(block, gone)
            self.waiting += [rows_of(block, held)] if len(held) else []
            window[at] = _without(block, np.union1d(gone, held))
        return window

    def rows(self, window: list[Block]) -> Rows:
        values = np.empty((len(self.columns), _starts(window)[-1]))
        for out, at in zip(values, self.columns, strict=True):
            np.concatenate([numbers_in(block, at) for block in window], out=out)
        self.scale = self.scale or Scale.of(values)
        return Rows(values, _labels(window), self.scale)

    def _judged(
        self, window: list[Block], waited: int, is_first: bool, is_last: bool
    ) -> tuple[Ints, Ints]:
        """The summaries in a window, and the rows to wait. Its first `waited` rows have done so."""
        whole = self.rows(window)
        search = Search(whole, np.arange(len(whole)), self.passed)
        search.remove(range(waited))
        search.remove_groups(self.grouping, is_first, is_last)
        doubtful = np.zeros(0, dtype=np.int64)
        if is_last:
            search.remove_at_the_ends(waited)
            cleared = search.remove_scattered(whole, np.arange(waited))
        else:
            cleared = doubtful = search.remove_doubtful(is_first)
            self.passed = search.sums()
        if len(search.kept) == len(whole):
            return doubtful, doubtful
        gone = np.ones(len(whole), dtype=bool)
        gone[search.kept] = gone[cleared] = False
        return np.flatnonzero(gone), doubtful
