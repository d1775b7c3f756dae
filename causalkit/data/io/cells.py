"""Turning columns, of text or of any other type, into a block of floats."""

import json
from collections.abc import Collection, Iterable, Sequence
from itertools import compress
from math import isnan, nan
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import attrs
import numpy as np

from causalkit.arrays import Floats, Ints
from causalkit.data.reading import Reading
from causalkit.data.table import MOST_SPELLINGS, Block, Cell, Source, Words
from causalkit.data.words import (
    MISSING_AMONG_NUMBERS,
    code_of,
    missing_words,
    na_is_a_place,
    number_in,
    plain_codes,
)

if TYPE_CHECKING:
    import polars as pl

_MANY_ROWS = 2000  # below this Python reads the numbers before polars has planned its query
_MANY_SPELLINGS = 1000  # from here it pays to read the plain words together
_FEW = 24  # spellings; up to here, comparing the column with each is faster than a table
_TEXT = ("String", "Categorical", "Enum")
# A pandas period counts from 1970. For each frequency: numpy's unit, and how many make one.
_PERIODS = {"Y": ("Y", 1), "A": ("Y", 1), "Q": ("M", 3), "M": ("M", 1), "W": ("W", 1)}
_PERIODS |= {"min": ("m", 1)} | {unit: (unit, 1) for unit in ("h", "s", "ms", "us", "ns")}


class Text(NamedTuple):
    """A column as its distinct spellings, so that each is read only once."""

    spellings: list[str]
    which: Any  # each row's position among them, or -1 for none
    numbers: Floats | None = None  # the cells that were parsed apart, and NaN elsewhere

    @classmethod
    def of(cls, cells: Sequence[str | None]) -> "Text":
        spellings = [cell for cell in dict.fromkeys(cells) if cell is not None]
        position: dict[str | None, int] = {None: -1}
        position.update(zip(spellings, range(len(spellings)), strict=True))
        return cls(spellings, np.fromiter(map(position.__getitem__, cells), np.intp, len(cells)))

    def counts(self) -> Ints:
        """The rows that have each spelling."""
        size, which = len(self.spellings), self.which
        if size <= _FEW and len(which) >= _MANY_ROWS:
            return np.array([np.count_nonzero(which == at) for at in range(size)], np.int64)
        return np.bincount(which.astype(np.intp) + 1, minlength=size + 1)[1:]


@attrs.frozen
class Cells:
    """How the cells of one source are written."""

    decimal: str = "."
    missing_values: tuple[str, ...] = ()
    labelled: frozenset[int] = frozenset()  # columns that are known to hold categories
    finds_places: bool = True  # 'NA' may be North America

    @classmethod
    def of(
        cls,
        reading: Reading,
        names: Sequence[str],
        decimal: str | None = None,
        declared: Collection[str] = (),
    ) -> Self:
        """For blocks of the columns `names`, of which the source calls `declared` categories."""
        known = {
            *reading.categorical,
            *reading.ordinal,
            *(() if reading.adjusts_text else declared),
        }
        known.difference_update(reading.numeric)
        labelled = frozenset(at for at, name in enumerate(names) if name in known)
        decimal = decimal or reading.decimal or "."
        return cls(decimal, reading.missing_values, labelled, not reading.adjusts_text)

    def block(
        self, frame: "pl.DataFrame", places: Sequence[int], hashes: dict[str, Any] | None = None
    ) -> Block:
        """The block of a polars frame. `hashes` are its `text_hashes`, if they are at hand."""
        if all(kind.is_float() or _is_small_integer(kind) for kind in set(frame.dtypes)):
            values = frame.to_numpy().astype(float, copy=False)
            return Block(values, places).without(self.missing_values)
        hashes = hashes or text_hashes(frame)
        parsed = (self.from_polars(each, hashes.get(each.name)) for each in frame.get_columns())
        return self.joined(parsed, frame.width, places)

    def joined(self, columns: Iterable[Floats | Text], p: int, places: Sequence[int]) -> Block:
        """The block of `p` columns."""
        values, words = np.empty((len(places), p), order="F"), {}
        text = {}
        for at, column in enumerate(columns):
            if not isinstance(column, Text):
                values[:, at] = column
            elif found := self._read(column, at in self.labelled, places, values[:, at]):
                words[at], text[at] = found, column
        source = Source(text, self.joined) if words else None
        return Block(values, places, words, source).without(self.missing_values)

    def from_polars(self, column: "pl.Series", hashes: Any = None) -> Floats | Text:
        """`hashes` are those of its cells, if it is text and they are at hand."""
        import polars as pl

        if hashes is None:
            if isinstance(column.dtype, pl.BaseExtension):
                column = _from_extension(column)
            kind = column.dtype
            if kind.is_numeric() or kind == pl.Boolean:
                return column.cast(pl.Float64).to_numpy()
            if kind == pl.Duration:
                return (column.dt.total_microseconds() / 1e6).to_numpy()
            if kind.is_nested() or kind in (pl.Object, pl.Binary):
                return Text.of([None if cell is None else str(cell) for cell in column.to_list()])
            column = column.cast(pl.String)
        numbers = None
        head = set(column[:40].to_list()) if len(column) >= _MANY_ROWS else ()
        if sum(bool(cell) and number_in(cell, self.decimal) is not None for cell in head) > 1:
            column, numbers = self._without_plain_numbers(column.cast(pl.String))
        if hashes is None or numbers is not None:
            hashes = column.hash().to_numpy()
        firsts, which = _distinct(hashes)
        few = len(firsts) < 10  # which are fetched faster one by one
        cells = [column.item(at) for at in firsts.tolist()] if few else column[firsts].to_list()
        return Text([cell or "" for cell in cells], which, numbers)

    def _without_plain_numbers(self, text: "pl.Series") -> "tuple[pl.Series, Floats]":
        """polars parses these far faster than they could be listed."""
        import polars as pl

        cell = pl.col("cell")
        pointed = cell
        if self.decimal == ",":
            plain = ~cell.str.contains(".", literal=True)
            pointed = pl.when(plain).then(cell.str.replace(",", ".", literal=True))
        number = pointed.cast(pl.Float64, strict=False)
        both = text.to_frame("cell").select(rest=pl.when(number.is_null()).then(cell), plain=number)
        return both["rest"], both["plain"].to_numpy()

    def _read(self, text: Text, labelled: bool, places: Sequence[int], out: Floats) -> Words | None:
        """Write a column's numbers and the codes of its words into `out`."""
        which, counts, cells = text.which, text.counts(), text.spellings
        meaning = np.full(len(cells) + 1, nan)  # the last is for an empty cell
        if len(cells) >= _MANY_SPELLINGS:
            known = plain_codes(cells, missing_words(self.missing_values))
            np.copyto(meaning[:-1], known, where=counts > 0)
        is_word = ~np.isnan(meaning[:-1])
        rest = np.flatnonzero(~is_word)
        doubtful = [_stripped(cells[at]) for at in rest.tolist()]
        others = compress(cells, is_word)
        found = self._meanings(doubtful, counts[rest].tolist(), text.numbers, labelled, others)
        is_word[rest] = [each is None for each in found]
        meaning[rest] = [
            code_of(cell) if each is None else each
            for cell, each in zip(doubtful, found, strict=True)
        ]
        meaning.take(which, out=out, mode="wrap")
        if text.numbers is not None:
            np.copyto(out, text.numbers, where=~np.isnan(text.numbers))
        if not len(worded := np.flatnonzero(is_word)[:MOST_SPELLINGS]):
            return None
        codes: dict[str, float] = {}
        tally: dict[str, int] = {}
        words = [_stripped(cells[at]) for at in worded.tolist()]
        for word, code, count in zip(
            words, meaning[worded].tolist(), counts[worded].tolist(), strict=True
        ):
            codes[word], tally[word] = code, tally.get(word, 0) + count
        first = Cell(places[int((which == int(worded[0])).argmax())], words[0][:80])
        return Words(int(counts[is_word].sum()), first, codes, tally)

    def _meanings(
        self,
        cells: list[str],
        counts: list[int],
        plain: Floats | None,
        labelled: bool,
        words: Iterable[str],
    ) -> list[float | None]:
        """For each spelling a number, NaN if it means missing or is unused, or None for a word.

        The column also holds the `plain` numbers and the `words`.
        """
        missing = missing_words(self.missing_values)
        meaning = [
            nan if not count or cell.lower() in missing else number_in(cell, self.decimal)
            for cell, count in zip(cells, counts, strict=True)
        ]
        numbers = [at for at, each in enumerate(meaning) if each is not None and not isnan(each)]
        if not labelled and (numbers or (plain is not None and not np.isnan(plain).all())):
            for at in [at for at, each in enumerate(meaning) if each is None]:
                if cells[at].lower() in MISSING_AMONG_NUMBERS:
                    meaning[at] = nan
            if shares := [at for at in numbers if cells[at][-1] == "%"]:
                bare = any(meaning[at] and not cells[at].endswith("%") for at in numbers)
                if bare or (plain is not None and np.nan_to_num(plain).any()):
                    for at in shares:  # 30 beside 30% may be 30 or 0.3, so the column is refused
                        meaning[at] = None
        elif (
            self.finds_places and "NA" in cells and "NA" not in map(str.upper, self.missing_values)
        ):
            others = [cell for cell, each in zip(cells, meaning, strict=True) if each is None]
            if na_is_a_place([*words, *others]):
                for at, cell in enumerate(cells):
                    meaning[at] = None if cell == "NA" and counts[at] else meaning[at]
        return meaning


def _stripped(cell: str) -> str:
    return cell.strip().strip("\0")


def text_hashes(frame: "pl.DataFrame") -> dict[str, Any]:
    """Those of each column of text. A query for each column would cost more than its cells."""
    import polars as pl

    text = [at for at, kind in enumerate(frame.dtypes) if type(kind).__name__ in _TEXT]
    if not text:
        return {}
    hashed = frame.select(pl.nth(text).hash()).rechunk()
    return {each.name: each.to_numpy() for each in hashed}


def _distinct(hashes: Any) -> tuple[Ints, Any]:
    """The first row of each distinct hash, in order, and each row's position among those."""
    few = len(set(hashes[:100].tolist())) <= _FEW // 2
    return (few and _by_comparing(hashes)) or _by_table(hashes)


def _by_comparing(hashes: Any) -> tuple[Ints, Any] | None:
    """None if there are more than a few."""
    firsts: list[int] = []
    which = np.full(len(hashes), -1, np.int8)
    while which[row := int(which.argmin())] < 0:
        if len(firsts) == _FEW:
            return None
        firsts.append(row)
        which += (hashes == hashes[row]).view(np.int8) * len(firsts)
    return np.array(firsts), which


def _by_table(hashes: Any) -> tuple[Ints, Ints]:
    """Values seldom share their low bits, and then a table of those bits spares the sorting."""
    rows = np.arange(len(hashes))
    size = 1 << min(len(rows).bit_length(), 16)
    slots, table = hashes.view(np.int64) & size - 1, np.full(size, len(rows))
    np.minimum.at(table, slots, rows)
    first = table.take(slots)
    if len(clashing := np.flatnonzero(hashes.take(first) != hashes)):
        _, at, which = np.unique(hashes[clashing], return_index=True, return_inverse=True)
        first[clashing] = clashing[at][which]
    firsts = np.flatnonzero(first == rows)
    rows[firsts] = np.arange(len(firsts))
    return firsts, rows.take(first)


def _from_extension(column: "pl.Series") -> "pl.Series":
    """pandas' periods as times and its intervals as text. Any other type is what it stores."""
    import polars as pl

    kind: Any = column.dtype
    stored = column.ext.storage()
    if kind.ext_name() == "pandas.period":
        frequency = json.loads(kind.ext_metadata())["freq"].lstrip("0123456789").partition("-")[0]
        unit, length = _PERIODS.get(frequency, ("D", 1))
        starts = (stored.fill_null(0).to_numpy() * length).astype(f"M8[{unit}]").astype("M8[us]")
        return pl.Series(starts).set(stored.is_null(), None)
    if kind.ext_name() == "pandas.interval":
        closed = json.loads(kind.ext_metadata())["closed"]
        opening, closing = "(["[closed in ("left", "both")], ")]"[closed in ("right", "both")]
        left, right = (stored.struct.field(end).cast(pl.String) for end in ("left", "right"))
        return opening + left + ", " + right + closing
    return stored


def _is_small_integer(kind: "pl.DataType") -> bool:
    """numpy has no integers of 128 bits."""
    return kind.is_integer() and not str(kind).endswith("128")
