"""CSV and its relatives.

Three libraries parse, each where it is best. numpy reads a small table of plain numbers before
polars could be imported. polars reads a chunk whose lines are all regular. The csv module reads any
other, and knows the line of each fault.
"""

import io
import re
from collections.abc import Iterator, Sequence
from itertools import chain, pairwise
from typing import TYPE_CHECKING

import attrs
import numpy as np

from causalkit.data.io.covariance import is_covariance, read_covariance
from causalkit.data.io.layout import COMMENTS, Layout, find_layout, rows_in
from causalkit.data.reading import Reading, option
from causalkit.data.square import Matrix
from causalkit.data.table import Block, Table
from causalkit.data.words import MISSING
from causalkit.errors import DataError
from causalkit.text import decode

if TYPE_CHECKING:
    import polars as pl

_NUMPY_BYTES = 2**22
_SUMMARY = re.compile(rb'(?i)[\s,;|"]*((?:grand )?totals?|sum|mean|average):?"?\s*[\t ,;|]')


def open_text(
    chunks: Iterator[bytes], reading: Reading, said: Sequence[str] = ()
) -> Table | Matrix:
    """Open UTF-8 text, given in chunks that end between rows."""
    first = next(chunks)
    head = first.decode(errors="replace").replace("\r\n", "\n")
    if is_covariance(head):
        return read_covariance(head + b"".join(chunks).decode(errors="replace"))
    layout = find_layout(head, reading)
    body = first.split(b"\n", layout.skipped)[layout.skipped :]
    notes = [*said, *layout.notes]

    def blocks(wanted: list[int]) -> Iterator[Block]:
        parser, line = _Parser(layout, reading, wanted), layout.skipped + 1
        for chunk, following in pairwise(chain(body, chunks, [None])):
            if chunk and following is None:
                chunk = _without_summary(chunk, notes)
            if chunk:
                block, lines = parser.parse(chunk, line)
                line += lines
                yield block

    return Table(layout.names, blocks, "on line {}", notes)


def _without_summary(chunk: bytes, notes: list[str]) -> bytes:
    """Drop last rows such as 'Total', unless other rows have that label too, and empty ones."""
    end = len(chunk)
    while end:
        start = chunk.rfind(b"\n", 0, end - 1) + 1
        if found := _SUMMARY.match(chunk, start, end):
            if found[1] in chunk[:start]:
                break
            notes.append(f"The row {found[1].decode()!r} at the foot of the table was skipped.")
        elif chunk[start:end].strip(b" \t\r\n,;"):
            break
        end = start
    return chunk[:end]


@attrs.frozen
class _Parser:
    layout: Layout
    reading: Reading
    wanted: list[int]

    def parse(self, chunk: bytes, line: int) -> tuple[Block, int]:
        """The rows of a chunk that starts on `line`, and its number of lines."""
        if block := self._by_numpy(chunk, line):
            return block, len(block.values)
        from causalkit.data.io.cells import Cells

        cells = Cells(self.layout.decimal, self.reading.missing_values)
        frame = self._by_polars(chunk, typed=True)
        if frame is None:
            frame = self._by_polars(chunk, typed=False)
        if frame is not None:
            return cells.block(frame[:, self.wanted], range(line, line + len(frame))), len(frame)
        text = decode(chunk, "The file")
        return cells.block(*self._by_csv(text, line)), text.count("\n")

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
        if values.shape != (_count_lines(chunk), len(layout.names)):
            return None
        block = Block(values.take(self.wanted, axis=1), range(line, line + len(values)))
        return block.without(self.reading.missing_values)

    def _by_polars(self, chunk: bytes, typed: bool) -> "pl.DataFrame | None":
        """None if a line is irregular. Unless `typed`, every cell stays text."""
        import polars as pl

        layout, p = self.layout, len(self.layout.names)
        quoted, commas = b'"' in chunk, layout.decimal == ","
        if quoted and _count(chunk, '"') % 2:
            return None
        if typed and commas and (layout.separator == "," or b"." in chunk):
            return None  # polars would take a point as a decimal mark too
        numeric = layout.numeric if typed and layout.numeric else [False] * p
        try:
            frame = pl.read_csv(
                chunk,
                has_header=False,
                separator=layout.separator,
                schema={
                    str(at): pl.Float64 if is_number else pl.String
                    for at, is_number in enumerate(numeric)
                },
                null_values=[word for word in MISSING[1:] if word.encode() in chunk[: 2**16]]
                if typed
                else None,
                decimal_comma=typed and commas,
            )
        except (pl.exceptions.PolarsError, pl.exceptions.PanicException):
            return None
        # polars pads a short or empty line with nulls, and a stray quote can swallow lines.
        if frame[:, -1].has_nulls() or quoted or layout.separator == " ":
            lines = _count_lines(chunk)
            inside = sum(
                column.str.count_matches(layout.separator, literal=True).sum()
                for column in frame
                if column.dtype == pl.String
            )
            separators = _count(chunk, layout.separator) - inside
            if len(frame) != lines or separators != lines * (p - 1):
                return None
            blank = frame.select(pl.all_horizontal(pl.all().is_null()).any()).item()
            if blank or layout.separator.encode() + b' "' in chunk:
                return None
        return frame

    def _by_csv(self, text: str, line: int) -> "tuple[pl.DataFrame, list[int]]":
        import polars as pl

        p, rows, places = len(self.layout.names), [], []
        for start, end, cells in rows_in(text, self.layout.separator, line):
            if end > start and text.count('"') % 2 and cells[-1].endswith("\n"):
                raise DataError(f"A quotation mark on line {start} is never closed.")
            if len(cells) < p or any(map(str.strip, cells[p:])):
                if cells[0].lstrip().startswith((*COMMENTS, "```", "\x1a")) and cells[0] != "#N/A":
                    continue
                if len(cells) > p or not self.reading.n:  # a matrix may be a triangle
                    raise DataError(
                        f"Line {start} has {len(cells)} cells where {p} are expected: it starts "
                        f"{self.layout.separator.join(cells)[:40]!r}. Correct or remove it, or "
                        f"check {option('separator')}."
                    )
                cells += [""] * (p - len(cells))
            rows.append(cells)
            places.append(start)
        columns = {str(at): [cells[at] for cells in rows] for at in self.wanted}
        return pl.DataFrame(columns, schema=dict.fromkeys(columns, pl.String)), places


def _count(chunk: bytes, character: str) -> int:
    return int(np.count_nonzero(np.frombuffer(chunk, np.uint8) == ord(character)))


def _count_lines(chunk: bytes) -> int:
    return _count(chunk, "\n") + (not chunk.endswith(b"\n"))
