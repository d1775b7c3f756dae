"""CSV and its relatives.

Three libraries parse, each where it is best. numpy reads a small table of plain numbers before
polars could be imported. polars reads a chunk whose lines are all regular. The csv module reads any
other, and knows the line of each fault.
"""

import io
from collections.abc import Iterator, Sequence
from itertools import chain, pairwise
from typing import TYPE_CHECKING, NamedTuple

import attrs
import numpy as np

from causalkit.data.io.cells import Cells
from causalkit.data.io.covariance import is_covariance, read_covariance
from causalkit.data.io.forks import polars
from causalkit.data.io.layout import COMMENTS, SEPARATORS, Layout, find_layout, rows_in
from causalkit.data.io.quoting import count_strays, find, row_ends, unescaped
from causalkit.data.io.rows.labels import is_remark, statistic_in
from causalkit.data.limits import LONGEST_LINE
from causalkit.data.reading import Reading, option
from causalkit.data.square import Matrix
from causalkit.data.table import Block, Table
from causalkit.data.words import MISSING, is_number
from causalkit.errors import DataError

if TYPE_CHECKING:
    import polars as pl

_NUMPY_BYTES = 2**22
_END = "\uffff"  # a line to follow a chunk: if it lands in a cell, that cell was still open


def open_text(
    chunks: Iterator[bytes], reading: Reading, notes: list[str], place: str = "on line {}"
) -> Table | Matrix:
    """Open UTF-8 text, given in chunks that end with a line. `notes` become the table's."""
    first = next(chunks)
    head = unescaped(first, SEPARATORS).decode(errors="replace").replace("\r\n", "\n")
    if is_covariance(head):
        matrix = read_covariance(head + b"".join(chunks).decode(errors="replace"))
        return attrs.evolve(matrix, notes=(*notes, *matrix.notes))
    layout = find_layout(head, reading)
    body = first.split(b"\n", layout.skipped)[layout.skipped :]
    notes += layout.notes

    def blocks(wanted: list[int]) -> Iterator[Block]:
        parser, line, rest = _Parser(layout, reading, wanted), layout.skipped + 1, b""
        for chunk, following in pairwise(chain(body, chunks, [None])):
            chunk = rest + (chunk or b"")
            if following is None:
                chunk = _without_empty_end(chunk)
            if chunk:
                block, line, rest = parser.parse(chunk, line)
                if rest and (following is None or len(rest) > LONGEST_LINE):
                    raise DataError(f"A quotation mark on line {line} is never closed.")
                yield block

    return Table(layout.names, blocks, place, notes)


def _without_empty_end(chunk: bytes) -> bytes:
    """The chunk with no empty rows at its end, and with its last newline."""
    end = chunk.find(b"\n", len(chunk.rstrip(b" \t\r\n,;")))
    return chunk + b"\n" if end < 0 else chunk[: end + 1]


class _Parsed(NamedTuple):
    block: Block
    line: int  # the first that is not in the block
    rest: bytes = b""  # the start of a row that goes on in the next chunk


@attrs.frozen
class _Parser:
    layout: Layout
    reading: Reading
    wanted: list[int]

    def parse(self, chunk: bytes, line: int) -> _Parsed:
        """The whole rows of a chunk that starts on `line`."""
        if block := self._by_numpy(chunk, line):
            return _Parsed(block, line + len(block.values))
        names = [self.layout.names[at] for at in self.wanted]
        cells = Cells.of(self.reading, names, self.layout.decimal)
        chunk = unescaped(chunk, self.layout.separator)
        quotes = find(chunk, '"')
        if not count_strays(chunk, quotes, self.layout.separator):
            ends, end = row_ends(chunk, quotes) if len(quotes) else (None, len(chunk))
            rows = None if ends is None else len(ends)
            for typed in (True, False):
                if end and (frame := self._by_polars(chunk[:end], typed, rows)) is not None:
                    places: Sequence[int] = range(line, line + len(frame))
                    lines = len(frame) if ends is None else int(ends[-1]) + 1
                    if ends is not None and lines > len(frame):
                        places = [line, *(ends[:-1] + line + 1).tolist()]
                    block = cells.block(frame[:, self.wanted], places)
                    return _Parsed(block, line + lines, chunk[end:])
        return self._by_csv(chunk, line, cells)

    def _by_numpy(self, chunk: bytes, line: int) -> Block | None:
        layout = self.layout
        plain = layout.numeric and all(layout.numeric) and layout.decimal == "."
        if not plain or len(chunk) > _NUMPY_BYTES or not chunk.strip():
            return None
        separator = None if layout.separator == " " else layout.separator
        try:
            values = np.loadtxt(io.BytesIO(chunk), delimiter=separator, comments=None, ndmin=2)
        except ValueError:
            return None
        if values.shape != (_count(chunk, "\n"), len(layout.names)):
            return None
        block = Block(values.take(self.wanted, axis=1), range(line, line + len(values)))
        return block.without(self.reading.missing_values)

    def _by_polars(self, chunk: bytes, typed: bool, rows: int | None) -> "pl.DataFrame | None":
        """None if a line is irregular. Unless `typed`, every cell stays text.

        `rows` is their number, if cells are quoted.
        """
        import polars as pl

        layout, p = self.layout, len(self.layout.names)
        commas = layout.decimal == ","
        if typed and commas and (layout.separator == "," or b"." in chunk):
            return None  # polars would take a point as a decimal mark too
        numeric = layout.numeric if typed and layout.numeric else [False] * p
        nulls = _nulls(chunk[: 2**16], numeric, layout.separator)
        try:
            frame: pl.DataFrame = polars().read_csv(
                chunk,
                has_header=False,
                separator=layout.separator,
                schema={
                    str(at): pl.Float64 if is_number else pl.String
                    for at, is_number in enumerate(numeric)
                },
                null_values=nulls or None,
                decimal_comma=typed and commas,
            )
        except (pl.exceptions.PolarsError, pl.exceptions.PanicException):
            return None
        if rows not in (None, len(frame)):
            return None
        # polars pads a short or empty line with nulls, and does not join runs of spaces.
        if frame[:, -1].has_nulls() or layout.separator == " ":
            inside = sum(
                column.str.count_matches(layout.separator, literal=True).sum()
                for column in frame
                if rows and column.dtype == pl.String
            )
            if _count(chunk, layout.separator) - inside != len(frame) * (p - 1):
                return None
            if frame.select(pl.all_horizontal(pl.all().is_null()).any()).item():
                return None
        return frame

    def _by_csv(self, chunk: bytes, line: int, reader: Cells) -> _Parsed:
        pl = polars()
        try:
            text = chunk.decode().replace("\r\n", "\n").replace("\r", "\n")
        except UnicodeDecodeError as error:
            line += chunk.count(b"\n", 0, error.start)
            raise DataError(
                f"Line {line} is not UTF-8, unlike those above it. Save the file in one encoding."
            ) from None
        p, rows, places = len(self.layout.names), [], []
        found = rows_in(text + _END, self.layout.separator, line)
        last = next(found)
        for following in found:
            (start, _, cells), last = last, following
            if len(cells) < p or any(map(str.strip, cells[p:])):
                if cells[0].lstrip().startswith((*COMMENTS, "```", "\x1a")) and cells[0] != "#N/A":
                    continue
                cells = self._fitted(cells, start)
            rows.append(cells)
            places.append(start)
        columns = {str(at): [cells[at] for cells in rows] for at in self.wanted}
        frame = pl.DataFrame(columns, schema=dict.fromkeys(columns, pl.String))
        rest = text.split("\n", last.start - line)[-1] if last.end > last.start else ""
        return _Parsed(reader.block(frame, places), last.start, rest.encode())

    def _fitted(self, cells: list[str], line: int) -> list[str]:
        """A row of the wrong length, padded if it is a footer, a short total or in a triangle."""
        p, first = len(self.layout.names), cells[0].strip()
        text = self.layout.separator.join(cells).strip()
        if len(cells) < p and (self.reading.n or statistic_in(first)):
            return cells + [""] * (p - len(cells))
        opening = " ".join(cells[:2]) if self.layout.separator == " " else first
        misplaced = self.layout.numeric[:1] == (True,) and first[:1].isalpha() and len(first) > 4
        if (misplaced or is_remark(opening)) and sum(is_number(c.strip()) for c in cells) < 2:
            return [text] + [""] * (p - 1)
        raise DataError(
            f"Line {line} has {len(cells)} cells where {p} are expected: it starts {text[:40]!r}. "
            f"Correct or remove it, or check {option('separator')}."
        )


def _nulls(start: bytes, numeric: Sequence[bool], separator: str) -> list[str] | dict[str, str]:
    """The words for missing that polars may take as such. Among words, 'NA' may be a place."""
    lines = start.replace(b"\r", b"\n").replace(separator.encode(), b"\n")
    words = [word for word in MISSING[1:] if b"\n%s\n" % word.encode() in lines]
    if all(numeric) or "NA" not in words:
        return words
    return {str(at): "NA" for at, is_number in enumerate(numeric) if is_number}


def _count(chunk: bytes, character: str) -> int:
    return int(np.count_nonzero(np.frombuffer(chunk, np.uint8) == ord(character)))
