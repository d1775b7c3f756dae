"""Excel and OpenDocument workbooks, as a person sees them.

A sheet has titles, gaps and typed-in numbers just as a text file does, so it is read as one.
"""

import csv
import io
import re
import zipfile
from collections.abc import Iterator
from datetime import timedelta
from typing import Any
from xml.etree import ElementTree

import attrs
from python_calamine import CalamineWorkbook, SheetVisibleEnum

from causalkit.data.io.delimited import open_text
from causalkit.data.reading import Reading, option
from causalkit.data.square import Matrix
from causalkit.data.table import Table
from causalkit.errors import OptionError, listed, unknown

_Place = tuple[int, int]  # a row and a column, from 0

_BREAKS = re.compile(r"[\r\n]+")
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"


def open_workbook(content: bytes, reading: Reading) -> Table | Matrix:
    """Open the sheet that `reading` names, or else the largest that is not hidden."""
    book, notes = CalamineWorkbook.from_filelike(io.BytesIO(content)), list[str]()
    if reading.sheet and reading.sheet not in book.sheet_names:
        raise OptionError(unknown("sheet", reading.sheet, book.sheet_names))
    shown = [each.name for each in book.sheets_metadata if each.visible == SheetVisibleEnum.Visible]
    names = [reading.sheet] if reading.sheet else shown or book.sheet_names
    is_ods = _is_open_document(content)  # whose merged cells calamine does not give
    sheets = (book.get_sheet_by_name(name, load_merged_cells=not is_ods) for name in names)
    sheet = max(sheets, key=lambda each: each.height * each.width)
    if len(book.sheet_names) > 1 and not reading.sheet:
        notes.append(
            f"Read the largest sheet, {sheet.name!r}, of those not hidden. Choose among "
            f"{listed(book.sheet_names)} with {option('sheet')}."
        )
    rows, (top, left) = sheet.to_python(), sheet.start or (0, 0)
    merged = _merged_in_open_document(content, sheet.name) if is_ods else sheet.merged_cell_ranges
    for (first, column), (last, _) in merged:
        if 0 <= first - top < len(rows) and 0 <= column - left < sheet.width:
            for row in rows[first - top + 1 : last - top + 1]:
                row[column - left] = rows[first - top][column - left]
    columns = enumerate(zip(*rows, strict=True), left)
    if timed := [_letters(at) for at, cells in columns if timedelta in map(type, cells)]:
        notes.append(f"Durations are in hours, in the sheet's column {', '.join(timed)}.")
    decimal, text = reading.decimal or ".", io.StringIO()
    text.write("\n" * top)  # so that a line's number is its row's
    csv.writer(text, lineterminator="\n").writerows(
        [_text(x, decimal) for x in row] for row in rows
    )
    reading = attrs.evolve(reading, separator=",", decimal=decimal)
    return open_text(iter([text.getvalue().encode()]), reading, notes, "in row {} of the sheet")


def _text(cell: Any, decimal: str) -> str:
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0").replace(".", decimal)
    if isinstance(cell, timedelta):
        return _text(cell / timedelta(hours=1), decimal)
    return str(cell).lower() if isinstance(cell, bool) else _BREAKS.sub(" ", str(cell))


def _letters(column: int) -> str:
    return (_letters(column // 26 - 1) if column >= 26 else "") + chr(ord("A") + column % 26)


def _is_open_document(content: bytes) -> bool:
    return content.startswith(b"PK") and zipfile.Path(io.BytesIO(content), "content.xml").exists()


def _merged_in_open_document(content: bytes, sheet: str) -> Iterator[tuple[_Place, _Place]]:
    """The top and the bottom of each cell that covers several rows."""
    with zipfile.ZipFile(io.BytesIO(content)) as book:
        xml = book.read("content.xml")
    if b"number-rows-spanned" not in xml:
        return
    tables = ElementTree.fromstring(xml).iter(_TABLE + "table")
    table, top = next(each for each in tables if each.get(_TABLE + "name") == sheet), 0
    for row in table.iter(_TABLE + "table-row"):
        column = 0
        for cell in row:
            if (height := int(cell.get(_TABLE + "number-rows-spanned", 1))) > 1:
                yield (top, column), (top + height - 1, column)
            column += int(cell.get(_TABLE + "number-columns-repeated", 1))
        top += int(row.get(_TABLE + "number-rows-repeated", 1))
