"""A workbook gives what its sheet shows."""

import io
import struct
import zipfile
from pathlib import Path

import numpy as np
import pytest
import xlsxwriter

import causalkit as ck
from oracles.tables import chain, said

ROWS = chain(60, 3)
SITES = np.repeat(["north", "south", "east"], 20)


class Book(xlsxwriter.Workbook):
    def __init__(self, **options):
        self.buffer = io.BytesIO()
        super().__init__(self.buffer, options)

    def sheet(self, name, header, rows, top=0, left=0):
        sheet = self.add_worksheet(name)
        for at, row in enumerate([*header, *rows], top):
            sheet.write_row(at, left, row)
        return sheet

    def read(self, **options):
        self.close()
        return ck.Data.read(io.BytesIO(self.buffer.getvalue()), **options)


def sites(data):
    return [data.levels["site"][int(code)] for code in data.values[:, data.names.index("site")]]


@pytest.mark.parametrize("corner", [(0, 0), (3, 27)])
def test_a_merged_header_and_a_merged_group_column(corner):
    book, (top, left) = Book(), corner
    book.sheet("cover", [["About"]], [])
    header = [["", "", "", ""], ["", "", "systolic", "diastolic"]]
    sheet = book.sheet("R&D", header, [["", *row] for row in ROWS], top, left)
    sheet.merge_range(top, left, top + 1, left, "site")
    sheet.merge_range(top, left + 1, top + 1, left + 1, "age")
    sheet.merge_range(top, left + 2, top, left + 3, "Pressure")
    for at in (0, 20, 40):
        sheet.merge_range(top + 2 + at, left, top + 21 + at, left, SITES[at])
    data = book.read()
    assert data.names == ("site", "age", "systolic", "diastolic")
    assert sites(data) == SITES.tolist()
    np.testing.assert_allclose(data.values[:, 1:], ROWS, rtol=1e-14)


def test_a_merged_title_wrapped_names_units_and_a_total():
    book = Book()
    header = [[], ["age", "body\nweight", "dose"], ["years", "kg", "mg/dl"]]
    sheet = book.sheet("main", header, [*ROWS, ROWS.sum(axis=0), [], ["Source: clinic"]])
    sheet.merge_range(0, 0, 0, 2, "The trial")
    data = book.read()
    assert data.names == ("age", "body weight", "dose")
    np.testing.assert_allclose(data.values, ROWS, rtol=1e-14)
    assert "'years' in row 3 of the sheet, a summary in row 64 of the sheet, 'Source" in said(data)


@pytest.mark.parametrize("hide", ["hide", "very_hidden"])
def test_a_hidden_sheet_is_read_only_by_name(hide):
    for options, names in [({}, "abc"), ({"sheet": "lookup"}, "xyz")]:
        book = Book()
        sheet = book.sheet("main", ["abc"], ROWS)
        getattr(book.sheet("lookup", ["xyz"], chain(200, 3)), hide)()
        chart = book.add_chart({"type": "line"})
        chart.add_series({"values": [sheet.name, 1, 0, 9, 0]})
        book.add_chartsheet().set_chart(chart)
        assert book.read(**options).names == tuple(names)


@pytest.mark.parametrize("date_1904", [False, True])
def test_durations_are_hours_and_times_of_day_are_not(date_1904):
    book, hours = Book(date_1904=date_1904), np.random.default_rng(0).integers(1, 9000, 60) / 4
    long, clock = (book.add_format({"num_format": each}) for each in ("[h]:mm", "hh:mm"))
    sheet = book.sheet("main", [[*"abc", "worked", "start"]], ROWS, left=1)
    sheet.write_column(1, 4, hours / 24, long)
    sheet.write_column(1, 5, hours % 24 / 24, clock)
    book.sheet("other", [["time"]], []).write_column(1, 0, [1.5, 2.5], long)
    data = book.read()
    assert data.names == (*"abc", "worked")
    np.testing.assert_allclose(data.values[:, 3], hours)
    assert "in hours, in the sheet's column E" in said(data)


def test_a_merged_group_column_in_open_document():
    def text(word, attributes=""):
        cell = f'<table:table-cell office:value-type="string" {attributes}>'
        return f"{cell}<text:p>{word}</text:p></table:table-cell>"

    rows = ["".join(map(text, [*"abc", "site"]))]
    for at, row in enumerate(ROWS):
        numbers = (f'<table:table-cell office:value-type="float" office:value="{x}"/>' for x in row)
        site = text(SITES[at], 'table:number-rows-spanned="20"')
        rows.append("".join(numbers) + ("<table:covered-table-cell/>" if at % 20 else site))
    spaces = (
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text")
    )
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("META-INF/manifest.xml", "<manifest/>")
        book.writestr(
            "content.xml",
            f"<office:document-content {' '.join(spaces)}><office:body><office:spreadsheet>"
            '<table:table table:name="main">'
            '<table:table-row table:number-rows-repeated="2"><table:table-cell/></table:table-row>'
            + "".join(f"<table:table-row>{row}</table:table-row>" for row in rows)
            + "</table:table></office:spreadsheet></office:body></office:document-content>",
        )
    assert sites(ck.Data.read(io.BytesIO(buffer.getvalue()))) == SITES.tolist()


def test_a_merged_group_column_in_the_old_format():
    """xlwt made this file from `SITES` and `ROWS`, to two decimals."""
    data = ck.Data.read(Path(__file__).with_name("merged.xls.gz"))
    assert sites(data) == SITES.tolist()
    np.testing.assert_array_equal(data.values[:, 1:], ROWS.round(2))


def test_a_merged_group_column_in_the_binary_format():
    """The records are numbered as in Microsoft's specification, MS-XLSB."""

    def record(number, content=b""):
        head = [number] if number < 128 else [number % 128 + 128, number // 128]
        return bytes([*head, len(content)]) + content

    def text(word):
        return struct.pack("<I", len(word)) + word.encode("utf-16-le")

    def cell(at, value):
        kind, content = (
            (6, text(value)) if isinstance(value, str) else (5, struct.pack("<d", value))
        )
        return record(kind, struct.pack("<II", at, 0) + content)

    rows = [
        [*"abc", "site"],
        *([*row, *SITES[at : at + (at % 20 == 0)]] for at, row in enumerate(ROWS)),
    ]
    sheet = record(129) + record(148, struct.pack("<4I", 0, 60, 0, 3)) + record(145)
    for at, row in enumerate(rows):
        sheet += record(0, struct.pack("<I21x", at)) + b"".join(map(cell, range(4), row))
    sheet += record(146) + record(177, struct.pack("<I", 3))
    sheet += b"".join(record(176, struct.pack("<4I", top, top + 19, 3, 3)) for top in (1, 21, 41))
    entry = record(156, struct.pack("<II", 0, 1) + text("rId1") + text("main"))
    link = '<Relationships><Relationship Id="{}" Type="{}" Target="{}"/></Relationships>'
    kinds = "http://schemas.openxmlformats.org/officeDocument/2006/relationships/"
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as book:
        book.writestr("[Content_Types].xml", "<Types/>")
        book.writestr(
            "_rels/.rels", link.format("rId1", kinds + "officeDocument", "xl/workbook.bin")
        )
        book.writestr(
            "xl/workbook.bin",
            b"".join(
                [record(131), record(143), entry, record(144), record(157, bytes(26)), record(132)]
            ),
        )
        book.writestr(
            "xl/_rels/workbook.bin.rels",
            link.format("rId1", kinds + "worksheet", "worksheets/sheet1.bin"),
        )
        book.writestr("xl/worksheets/sheet1.bin", sheet + record(178) + record(130))
    data = ck.Data.read(io.BytesIO(buffer.getvalue()))
    assert sites(data) == SITES.tolist()
    np.testing.assert_array_equal(data.values[:, :3], ROWS)


def test_an_empty_workbook_says_so():
    book = Book()
    book.add_worksheet()
    with pytest.raises(ck.DataError, match="empty"):
        book.read()
