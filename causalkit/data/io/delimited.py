"""CSV and its relatives.

Three libraries parse, each where it is best. numpy reads a small table of plain numbers before
polars could be imported. polars reads a chunk whose lines are all regular. The csv module reads any
other, and knows the line of each fault. It too reads a small table before polars could be imported.
"""

import io
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from functools import partial
from itertools import chain, pairwise
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

import attrs
import numpy as np

from causalkit.data.io.cells import Cells, Text, text_hashes
from causalkit.data.io.covariance import is_covariance, read_covariance
from causalkit.data.io.forks import polars
from causalkit.data.io.layout import COMMENTS, SEPARATORS, Layout, find_layout, rows_in
from causalkit.data.io.quoting import Quoting, quoting_of, unescaped
from causalkit.data.io.rows.labels import is_remark, statistic_in
from causalkit.data.limits import LONGEST_LINE
from causalkit.data.parallel import read_ahead
from causalkit.data.reading import Reading, option
from causalkit.data.square import Matrix
from causalkit.data.table import Block, Table
from causalkit.data.words import MISSING, is_number
from causalkit.errors import DataError

if TYPE_CHECKING:
    import polars as pl

_Cut: TypeAlias = Callable[[], Block]  # rows that are cut into cells, which a call reads

# What numpy and the csv module read in the tenth of a second that importing polars takes.
_NUMPY_BYTES, _PYTHON_BYTES = 2**22, 2**19
_TINY_BYTES = 2**17  # up to here numpy is faster even than a polars that is imported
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
        cells = Cells.of(reading, [layout.names[at] for at in wanted], layout.decimal)
        parser, p = _Parser(layout, reading, wanted, cells), len(wanted)
        with (
            closing(read_ahead(chain(body, chunks), p)) as fetched,
            closing(read_ahead(parser.cuts(fetched), p)) as ready,
        ):
            for cut in ready:
                yield cut()

    return Table(layout.names, blocks, place, notes)


def _without_empty_end(chunk: bytes) -> bytes:
    """The chunk with no empty rows at its end, and with its last newline."""
    end = chunk.find(b"\n", len(chunk.rstrip(b" \t\r\n,;")))
    return chunk + b"\n" if end < 0 else chunk[: end + 1]


class _Parsed(NamedTuple):
    cut: _Cut
    line: int  # the first that is not among its rows
    rest: bytes = b""  # the start of a row that goes on in the next chunk


@attrs.frozen
class _Parser:
    layout: Layout
    reading: Reading
    wanted: list[int]
    cells: Cells

    def cuts(self, chunks: Iterator[bytes]) -> Iterator[_Cut]:
        line, rest = self.layout.skipped + 1, b""
        for chunk, following in pairwise(chain(chunks, [b""])):
            chunk = rest + chunk if following else _without_empty_end(rest + chunk)
            if chunk:
                cut, line, rest = self._parse(chunk, line, len(chunk) + len(following))
                if rest and (not following or len(rest) > LONGEST_LINE):
                    raise DataError(f"A quotation mark on line {line} is never closed.")
                yield cut

    def _parse(self, chunk: bytes, line: int, in_sight: int) -> _Parsed:
        """The whole rows of a chunk that starts on `line`. `in_sight` adds the next's size."""
        imported = "polars" in sys.modules
        most = min(_NUMPY_BYTES, _TINY_BYTES) if imported else _NUMPY_BYTES
        if in_sight <= most and (block := self._by_numpy(chunk, line)):
            return _Parsed(lambda: block, line + len(block.values))
        separator = self.layout.separator
        chunk = unescaped(chunk, separator)
        if in_sight <= _PYTHON_BYTES and not imported:
            return self._by_csv(chunk, line)
        quoting = quoting_of(chunk, separator) if b'"' in chunk else None
        if quoting and (quoting.strays or not quoting.end):
            return self._by_csv(chunk, line)
        whole, rest = (chunk[: quoting.end], chunk[quoting.end :]) if quoting else (chunk, b"")
        if quoting and rest:
            quoting = quoting_of(whole, separator)
        for typed in (True, False):
            if (frame := self._by_polars(whole, typed, quoting)) is not None:
                places: Sequence[int] = range(line, line + len(frame))
                lines = int(quoting.lines[-1]) + 1 if quoting else len(frame)
                if quoting and lines > len(frame):
                    places = [line, *(quoting.lines[:-1] + line + 1).tolist()]
                frame = frame if len(self.wanted) == frame.width else frame[:, self.wanted]
                cut = partial(self.cells.block, frame, places, text_hashes(frame))
                return _Parsed(cut, line + lines, rest)
        return self._by_csv(chunk, line)

    def _by_numpy(self, chunk: bytes, line: int) -> Block | None:
        layout = self.layout
        plain = layout.numeric and all(layout.numeric) and layout.decimal == "."
        if not plain or not chunk.strip():
            return None
        separator = None if layout.separator == " " else layout.separator
        try:
            values = np.loadtxt(io.BytesIO(chunk), delimiter=separator, comments=None, ndmin=2)
        except ValueError:
            return None
        if values.shape != (_count(chunk, "\n"), len(layout.names)):
            return None
        by_column = values.T.take(self.wanted, axis=0).T  # as the other parsers lay it out
        block = Block(by_column, range(line, line + len(values)))
        return block.without(self.reading.missing_values)

    def _by_polars(
        self, chunk: bytes, typed: bool, quoting: Quoting | None
    ) -> "pl.DataFrame | None":
        """None if a line is irregular. Unless `typed`, every cell stays text."""
        polars()  # refuses where it would hang
        import polars as pl

        layout, p = self.layout, len(self.layout.names)
        commas = layout.decimal == ","
        if typed and commas and (layout.separator == "," or b"." in chunk):
            return None  # polars would take a point as a decimal mark too
        numeric = layout.numeric if typed and layout.numeric else [False] * p
        nulls = _nulls(chunk[: 2**16], numeric, layout.separator)
        try:
            frame = pl.read_csv(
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
        if quoting and len(quoting.lines) != len(frame):
            return None
        # polars pads a short or empty line with nulls, and does not join runs of spaces.
        if frame[:, -1].has_nulls() or layout.separator == " ":
            found = quoting.separators if quoting else _count(chunk, layout.separator)
            if found != len(frame) * (p - 1):
                return None
            if frame.select(pl.all_horizontal(pl.all().is_null()).any()).item():
                return None
        return frame

    def _by_csv(self, chunk: bytes, line: int) -> _Parsed:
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
        columns = [[cells[at] for cells in rows] for at in self.wanted]
        if len(chunk) <= _PYTHON_BYTES:
            cut = partial(self.cells.joined, map(Text.of, columns), len(columns), places)
        else:
            pl = polars()
            frame = pl.DataFrame([pl.Series(values=each, dtype=pl.String) for each in columns])
            cut = partial(self.cells.block, frame, places)
        rest = text.split("\n", last.start - line)[-1] if last.end > last.start else ""
        return _Parsed(cut, last.start, rest.encode())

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
