"""Excel and OpenDocument workbooks, as a person sees them.

A sheet has titles, gaps and typed-in numbers just as a text file does, so it is read as one.
"""

import attrs
import fastexcel
import numpy as np
import polars as pl

from causalkit.data.io.delimited import open_text
from causalkit.data.io.forks import polars
from causalkit.data.io.merged import merged_down
from causalkit.data.reading import Reading, option
from causalkit.data.square import Matrix
from causalkit.data.table import Table
from causalkit.errors import OptionError, listed, unknown

# As text, fastexcel gives a duration as that long after day 0, which is in 1899 or 1904.
_EARLY = r"^(1899|190\d)-\d\d-\d\d \d\d:"


def open_workbook(content: bytes, reading: Reading) -> Table | Matrix:
    """Open the sheet that `reading` names, or else the largest that is not hidden."""
    polars()  # refuses where it would hang
    book, notes = fastexcel.read_excel(content), list[str]()
    if reading.sheet and reading.sheet not in book.sheet_names:
        raise OptionError(unknown("sheet", reading.sheet, book.sheet_names))
    sheet = max(
        (
            book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string")
            for name in ([reading.sheet] if reading.sheet else book.sheet_names)
        ),
        key=lambda each: (each.visible == "visible", each.height * each.width),
    )
    if len(book.sheet_names) > 1 and not reading.sheet:
        notes.append(
            f"Read the largest sheet, {sheet.name!r}, of those not hidden. Choose among "
            f"{listed(book.sheet_names)} with {option('sheet')}."
        )
    decimal = reading.decimal or "."
    cells, durations = _cells(book, sheet, decimal)
    if durations:
        notes.append(f"Durations are in hours, in the sheet's column {', '.join(durations)}.")
    merged = merged_down(content, sheet.name)
    columns = [
        _filled(column, merged.get(info.absolute_index, []))
        for column, info in zip(cells, sheet.selected_columns, strict=True)
    ]
    text = pl.DataFrame(columns).write_csv(include_header=False).encode() if columns else b""
    reading = attrs.evolve(reading, separator=",", decimal=decimal)
    return open_text(iter([text]), reading, notes, "in row {} of the sheet")


def _cells(
    book: fastexcel.ExcelReader, sheet: fastexcel.ExcelSheet, decimal: str
) -> tuple[list[pl.Series], list[str]]:
    """Each column as text, and the letters of those that hold durations."""
    text = sheet.to_polars()
    floats = book.load_sheet(sheet.name, header_row=None, skip_rows=0, dtypes="float").to_polars()
    hours = _hours(book, sheet.name, text)
    columns = []
    for at, (shown, exact) in enumerate(zip(text, floats, strict=True)):
        # fastexcel's text rounds numbers, and its floats lose words: each cell takes the better.
        is_number = shown.cast(pl.Float64, strict=False).is_not_null() & exact.is_not_null()
        if at in hours:
            exact, is_number = exact.fill_null(hours[at]), is_number | hours[at].is_not_null()
        digits = exact.cast(pl.String).str.strip_suffix(".0")
        if decimal != ".":
            digits = digits.str.replace(".", decimal, literal=True)
        columns.append(digits.zip_with(is_number, shown.str.replace_all(r"[\r\n]+", " ")))
    return columns, [_letters(sheet.selected_columns[at].absolute_index) for at in hours]


def _hours(book: fastexcel.ExcelReader, name: str, text: pl.DataFrame) -> dict[int, pl.Series]:
    """The columns in a format such as [h]:mm. Only a cell's type tells them from times of day."""
    firsts = (
        text.select(pl.all().str.contains(_EARLY).arg_true().first()).row(0) if len(text) else ()
    )
    timed = []
    for row in set(firsts) - {None}:
        types = book.load_sheet(name, header_row=None, skip_rows=row, n_rows=1).selected_columns
        timed += [
            at for at, top in enumerate(firsts) if top == row and types[at].dtype == "duration"
        ]
    if not timed:
        return {}
    spans = book.load_sheet(name, header_row=None, skip_rows=0, dtypes="duration").to_polars()
    return {at: spans[:, at].dt.total_milliseconds() / 3_600_000 for at in sorted(timed)}


def _letters(column: int) -> str:
    return (_letters(column // 26 - 1) if column >= 26 else "") + chr(ord("A") + column % 26)


def _filled(column: pl.Series, spans: list[range]) -> pl.Series:
    """With each merged cell's value in all the rows that it covers."""
    if not spans:
        return column
    sources = np.arange(len(column))
    for span in spans:
        sources[span.start : span.stop] = span.start
    return column.gather(sources)
