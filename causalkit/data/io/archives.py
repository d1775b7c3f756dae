"""Spreadsheets, zip files and Zstandard."""

import zipfile
from contextlib import ExitStack
from typing import IO

import attrs

from causalkit.data.io.delimited import open_text
from causalkit.data.reading import Reading, option
from causalkit.data.square import Matrix
from causalkit.data.table import Table
from causalkit.errors import DataError, OptionError, listed, unknown


def open_archive(
    stream: IO[bytes], reading: Reading, files: ExitStack
) -> Table | Matrix | IO[bytes]:
    """A workbook's sheet, or the one file in a zip."""
    if zipfile.is_zipfile(stream):
        archive = files.enter_context(zipfile.ZipFile(stream))
        members = [
            name for name in archive.namelist() if not name.endswith("/") and "__MACOSX" not in name
        ]
        if len(members) == 1:
            return files.enter_context(archive.open(members[0]))
        if not {"[Content_Types].xml", "mimetype"}.intersection(members):
            raise DataError(f"The zip must hold one table, and it holds: {listed(members)}.")
    stream.seek(0)
    return _open_sheet(stream.read(), reading)


def _open_sheet(content: bytes, reading: Reading) -> Table | Matrix:
    """Sheets have titles, gaps and typed-in numbers as text files do, so they are read as one."""
    import fastexcel
    import polars as pl

    book = fastexcel.read_excel(content)
    sheet = reading.sheet or max(
        book.sheet_names,
        key=lambda name: (each := book.load_sheet(name, header_row=None)).height * each.width,
    )
    if sheet not in book.sheet_names:
        raise OptionError(unknown("sheet", sheet, book.sheet_names))
    decimal = reading.decimal or "."
    # Its text rounds numbers, and its floats lose words, so each cell comes from the better one.
    text, floats = (
        book.load_sheet(sheet, header_row=None, skip_rows=0, dtypes=kind).to_polars()
        for kind in ("string", "float")
    )
    cells = pl.DataFrame(
        exact.cast(pl.String)
        .str.strip_suffix(".0")
        .str.replace(".", decimal, literal=True)
        .zip_with(shown.cast(pl.Float64, strict=False).is_not_null() & exact.is_not_null(), shown)
        for shown, exact in zip(text, floats, strict=True)
    )
    csv = cells.write_csv(include_header=False).encode() if cells.width else b""
    notes = []
    if len(book.sheet_names) > 1 and not reading.sheet:
        notes.append(
            f"Read the largest sheet, {sheet!r}. Choose among {listed(book.sheet_names)} with "
            f"{option('sheet')}."
        )
    return open_text(iter([csv]), attrs.evolve(reading, separator=",", decimal=decimal), notes)


def unzstd(content: bytes) -> bytes:
    """Python has no Zstandard of its own before 3.14, but polars reads its lines."""
    import polars as pl

    lines = pl.read_csv(
        content, has_header=False, separator="\0", quote_char=None, infer_schema=False
    )
    return "\n".join(lines.to_series().fill_null("")).encode()
