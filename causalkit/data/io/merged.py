"""Which cells of a sheet are merged. fastexcel does not say, so this asks the workbook's XML."""

import io
import re
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from functools import reduce
from xml.etree import ElementTree

_MERGE = re.compile(rb"""mergeCell\s+ref=["']([A-Z]+)(\d+):[A-Z]+(\d+)""")
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"


def merged_down(content: bytes, sheet: str) -> dict[int, list[range]]:
    """By column, the rows (both from 0) of each cell that covers several, in .xlsx or .ods."""
    spans = defaultdict(list)
    if content.startswith(b"PK"):
        with zipfile.ZipFile(io.BytesIO(content)) as book:
            parts = book.namelist()
            finder = _in_ods if "content.xml" in parts else _in_xlsx
            if "content.xml" in parts or "xl/workbook.xml" in parts:
                for column, rows in finder(book, sheet):
                    if len(rows) > 1:
                        spans[column].append(rows)
    return spans


def _in_xlsx(book: zipfile.ZipFile, sheet: str) -> Iterator[tuple[int, range]]:
    sheets = ElementTree.fromstring(book.read("xl/workbook.xml")).iterfind("{*}sheets/{*}sheet")
    entry = next(each for each in sheets if each.get("name") == sheet)
    key = next(value for name, value in entry.items() if name.endswith("}id"))
    links = ElementTree.fromstring(book.read("xl/_rels/workbook.xml.rels"))
    target = next(link.attrib["Target"] for link in links if link.get("Id") == key)
    part = "xl/" + target.removeprefix("/").removeprefix("xl/")
    for letters, top, bottom in _MERGE.findall(book.read(part)):
        column = reduce(lambda number, letter: 26 * number + letter - ord("@"), letters, 0)
        yield column - 1, range(int(top) - 1, int(bottom))


def _in_ods(book: zipfile.ZipFile, sheet: str) -> Iterator[tuple[int, range]]:
    xml = book.read("content.xml")
    if b"number-rows-spanned" not in xml:
        return
    tables = ElementTree.fromstring(xml).iter(_TABLE + "table")
    top = 0
    for row in next(t for t in tables if t.get(_TABLE + "name") == sheet).iter(
        _TABLE + "table-row"
    ):
        column = 0
        for cell in row:
            yield column, range(top, top + int(cell.get(_TABLE + "number-rows-spanned", 1)))
            column += int(cell.get(_TABLE + "number-columns-repeated", 1))
        top += int(row.get(_TABLE + "number-rows-repeated", 1))
