"""Working out, from its first lines, how a text table is laid out."""

import csv
import io
import re
from bisect import bisect
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import accumulate, filterfalse, islice, pairwise
from typing import NamedTuple

import attrs

from causalkit.data.limits import LONGEST_LINE
from causalkit.data.reading import Reading, option
from causalkit.data.table import headings, names_for
from causalkit.data.words import NUMBER, is_missing, is_number
from causalkit.errors import DataError

COMMENTS = ("#", "//")
SEPARATORS = "\t;|, "  # the first wins a tie; a space stands for any run of blanks
_UNSPLIT = re.compile(r"[\t;|,]-?\d")
_SPACED = re.compile(r"(^|\s)-?[\d.,]*\d\s+(?!\d{3}\b)-?[\d.,]*\d(\s|$)")  # not 1 234
_SEPARATING_COMMA = re.compile(r"\D,\S|,[^\d\s]")
_GROUPED = re.compile(r"[-+−]?[1-9]\d{0,2}[.,]\d{3}")  # 1,234 and 1.234 can each be read two ways
_DECIMAL = re.compile(r"[-+−$€£]*(?:[\d.' \xa0\u202f]*(,)|[\d,]*(\.))\d+([eE][-+]?\d+)?\W{0,2}")


class Row(NamedTuple):
    start: int  # its first line, from 1
    end: int
    cells: list[str]


def rows_in(text: str, separator: str, first_line: int = 1) -> Iterator[Row]:
    """Every row that has something in it."""
    lines: Iterator[str] = io.StringIO(text, newline=None)
    if separator == " ":
        lines = (line.replace("\t", " ").replace("\xa0", " ").strip() + "\n" for line in lines)
    csv.field_size_limit(max(csv.field_size_limit(), LONGEST_LINE))
    reader, start = csv.reader(lines, delimiter=separator, skipinitialspace=True), first_line
    for cells in reader:
        end = first_line + reader.line_num - 1
        if any(map(str.strip, cells)):
            yield Row(start, end, cells)
        start = end + 1


@attrs.frozen
class Layout:
    separator: str
    decimal: str
    names: tuple[str, ...]
    skipped: int  # lines before the first row of data
    numeric: tuple[bool, ...]  # the columns that held only numbers in the lines seen
    notes: tuple[str, ...]


def find_layout(head: str, reading: Reading) -> Layout:
    skip = reading.skip or 0
    lines = head.split("\n", skip + 200)[skip : skip + 200]
    if not any(map(str.strip, lines)):
        raise DataError("The file has no rows." if head.strip() else "The file is empty.")
    if lines[0].strip() in ("/variables", "/data") or re.match(r"\s*(\[?\s*\{|<[?!h])", head):
        raise DataError(
            "This kind of file is not supported. Save the table as CSV, Excel or Parquet."
        )
    del lines[bisect(list(accumulate(map(len, lines))), 2**15) + 10 :]
    text = "\n".join(lines)
    readings = {
        separator: [_stripped(row) for row in rows_in(text, separator, skip + 1)]
        for separator in reading.separator or SEPARATORS
        if separator in text.replace("\xa0", " ") or separator == (reading.separator or ",")
    }
    if " " in readings and _spaces_are_text(readings, text):
        del readings[" "]
    separator = max(readings, key=lambda each: len(readings) > 1 and _plausibility(readings[each]))
    rows = readings[separator]
    if not rows:
        raise DataError("The file has no rows.")
    width = max(len(row.cells) for row in rows) if reading.n else _usual_width(rows)
    if width < 2 and not reading.separator:
        raise DataError(
            "Only one column was found, and a graph needs two. If there are more, say what "
            f"separates them with {option('separator')}."
        )
    top = 0 if reading.skip is not None else _top(rows, width)
    first, body = rows[top], rows[top + 1 :]
    notes = []
    if reading.header is not False and body and _has_groups(first, body):
        top, first, body = top + 1, body[0], body[1:]
    if top and _is_above_names(rows[top - 1], first):
        first = _joined(rows[top - 1], first)
        top -= 1
    if any(not row.cells[0].startswith(COMMENTS) for row in rows[:top]):
        notes.append(f"The table starts on line {first.start}, and what is above it was skipped.")
    has_header = _is_header(first, body) if reading.header is None else reading.header
    if reading.header is None and not has_header:
        notes.append(
            f"Line {first.start} is like the lines below it, so it was read as data and the "
            f"columns are called x0, x1 and so on. If it holds names, use {option('header')}."
        )
    elif reading.header is None and sum(map(is_number, first.cells)) > width / 2:
        notes.append(
            f"The numbers on line {first.start} were read as column names. If they are data, use "
            "--no-header (header=False in Data.read)."
        )
    body = body if has_header else rows[top:]
    names = _names(first.cells, body, width) if has_header else names_for(width, None)
    whole = [row.cells for row in body[:50] if len(row.cells) == len(names)]
    if len(whole) > 2 and not any(map(is_number, whole[0])):
        del whole[0]  # units, perhaps
    numeric = [_are_numbers(column) for column in zip(*whole, strict=True)]
    decimal = reading.decimal or _decimal(body, separator)
    skipped = first.end if has_header else first.start - 1
    return Layout(separator, decimal, names, skipped, tuple(numeric), tuple(notes))


def _stripped(row: Row) -> Row:
    return Row(row.start, row.end, list(map(str.strip, row.cells)))


def _are_numbers(cells: Iterable[str]) -> bool:
    """Whether each is a number or missing."""
    return all(map(is_missing, filterfalse(NUMBER.fullmatch, cells)))


def _usual_width(rows: list[Row]) -> int:
    """The commonest number of cells. Titles and comments, being wordy, count for little."""
    if len({len(row.cells) for row in rows}) == 1:
        return len(rows[0].cells)
    votes: Counter[int] = Counter()
    for row in rows:
        if not row.cells[0].startswith(COMMENTS) or row is rows[-1]:
            votes[len(row.cells)] += 3 if any(map(NUMBER.fullmatch, row.cells[:20])) else 1
    return max(votes, key=lambda width: (votes[width], width))


def _plausibility(rows: list[Row]) -> float:
    """High when the rows have one width, and their cells are numbers, not runs of cells."""
    if not rows or (width := _usual_width(rows)) < 2:
        return 0
    regular = [row.cells[:50] for row in rows if len(row.cells) == width]
    cells = [cell for row in regular[-20:] for cell in row]
    merit = sum(_are_numbers([cell]) or -bool(_UNSPLIT.search(cell)) for cell in cells)
    return len(regular) / len(rows) * (1 + merit / len(cells))


def _spaces_are_text(readings: dict[str, list[Row]], text: str) -> bool:
    """A comma may be a decimal mark or punctuation, so it must also fit as many rows as they do."""
    if any(_splits_cleanly(readings.get(each, [])) for each in "\t;|"):
        return True
    if not _splits_cleanly(readings.get(",", [])):
        return False
    commas, spaces = (Counter(len(row.cells) for row in readings[each]) for each in ", ")
    lead = max(commas.values()) - max(spaces.values())
    return lead > 0 or (lead == 0 and _SEPARATING_COMMA.search(text) is not None)


def _splits_cleanly(rows: list[Row]) -> bool:
    """Whether a separator leaves rows of one width, so that spaces are text, as in 'Site 1'."""
    split = [row.cells for row in rows if sum(map(bool, row.cells)) > 1]
    if 2 * len(split) <= len(rows):
        return False
    widths = Counter(len(cells) for cells in split)
    spaced = sum(any(map(_SPACED.search, cells)) for cells in split)
    return max(widths.values()) >= len(split) - 1 and 2 * spaced < len(split)


def _top(rows: list[Row], width: int) -> int:
    """The position of the header, or of the first row of data, below any titles."""
    filled = [len(row.cells) - row.cells.count("") for row in rows]
    used = max(count for count, row in zip(filled, rows, strict=True) if len(row.cells) == width)
    wide = [at for at, row in enumerate(rows) if len(row.cells) >= width - 1]
    for at, following in pairwise(wide):
        row, below = rows[at], rows[following]
        if len(row.cells) == width and _are_numbers(row.cells):
            return at
        is_comment = row.cells[0].startswith(COMMENTS)
        if is_comment and width not in (
            len(row.cells),
            len(row.cells) - (row.cells[0] in COMMENTS),
        ):
            continue
        names_follow = filled[following] >= used - 1 and _could_be_names(below, rows[following:])
        doubtful = (
            is_comment or below.start > row.end + 1 or not filled[following] <= filled[at] <= width
        )
        if 2 * filled[at] > used and not (names_follow and doubtful):
            return at
    return wide[-1] if len(wide) < 3 else wide[0]


def _recurring(row: Row, body: list[Row]) -> Iterator[bool]:
    """For each filled cell, whether rows unlike this one have it too, as they would a level."""
    others = [each.cells for each in body if len(each.cells) == len(row.cells)]
    others = [cells for cells in others if cells != row.cells]
    return (any(cells[at] == cell for cells in others) for at, cell in enumerate(row.cells) if cell)


def _could_be_names(row: Row, body: list[Row]) -> bool:
    return not any(map(is_number, row.cells)) and not any(_recurring(row, body))


def _has_groups(first: Row, body: list[Row]) -> bool:
    """Whether a header has gaps, as merged cells leave, which the next row fills with names."""
    pairs = list(zip(first.cells, body[0].cells, strict=False))[1:]
    return any(lower and not upper for upper, lower in pairs) and (
        len(first.cells) == len(body[0].cells)
        and not any(map(is_number, first.cells))
        and _could_be_names(body[0], body)
        and any(is_number(cell) for row in body for cell in row.cells)
    )


def _is_above_names(upper: Row, lower: Row) -> bool:
    """Whether two rows make one header. A title has one cell, or is set apart."""
    return (
        upper.end + 1 == lower.start
        and len(upper.cells) == len(lower.cells)
        and any(upper.cells[1:])
        and not upper.cells[0].startswith(COMMENTS)
        and not any(map(is_number, lower.cells))
    )


def _joined(upper: Row, lower: Row) -> Row:
    """The lower names. A gap takes the name above it, and a repeated name adds its group's."""
    groups: Iterator[str] = accumulate(upper.cells, lambda left, cell: cell or left)
    counts = Counter(lower.cells)
    names = [
        f"{group} {name}".strip() if name and counts[name] > 1 else name or above
        for group, above, name in zip(groups, upper.cells, lower.cells, strict=True)
    ]
    return Row(upper.start, lower.end, names)


def _is_header(first: Row, body: list[Row]) -> bool:
    """A row is data if it has numbers wherever the rows below do, unless they run like labels."""
    below = [row.cells for row in body if len(row.cells) == len(first.cells)]
    numeric = [any(map(is_number, column)) for column in zip(*below, strict=True)]
    cells = [cell for cell, wanted in zip(first.cells, numeric, strict=False) if wanted and cell]
    if not below:
        cells = first.cells
    elif not any(numeric):
        return not all(_recurring(first, body))
    if not any(map(is_number, cells)) or not _are_numbers(cells):
        return True
    return _runs_up(cells) and not any(_runs_up(row[-len(cells) :]) for row in below)


def _runs_up(cells: list[str]) -> bool:
    """Whether these are like 0, 1, 2, like years, or like many wavelengths."""
    try:
        numbers = [float(cell) for cell in cells]
    except ValueError:
        return False
    steps = {later - earlier for earlier, later in pairwise(numbers)}
    if steps == {1}:
        return len(cells) > 2 or numbers[0] == 0 or numbers[0] > 1000
    if len(steps) == 1 and len(cells) > 2 and 1800 <= numbers[0] < numbers[-1] <= 2100:
        return True
    return len(cells) >= 10 and min(steps) > 0


def _names(cells: list[str], body: list[Row], width: int) -> tuple[str, ...]:
    names = list(cells)
    if names[0] in COMMENTS and len(names) > width:  # numpy writes its header as a comment
        del names[0]
    names[0] = names[0].removeprefix("# ") if len(names[0].split()) == 2 else names[0]
    while names and not names[-1] and not any(any(row.cells[len(names) - 1 :]) for row in body):
        names.pop()  # a trailing separator
    if len(names) == width - 1 and any(len(row.cells) == width and row.cells[-1] for row in body):
        labels = [row.cells[0] for row in body]
        if len(set(labels)) == len(labels) and not any(
            "." in label and is_number(label) for label in labels
        ):
            names.insert(0, "")  # R leaves its row labels without a heading
    return headings(names)


def _decimal(body: list[Row], separator: str) -> str:
    votes: Counter[str] = Counter()
    doubtful = None
    cells = ((row.start, cell) for row in body for cell in row.cells)
    if separator != ";" and not any("," in "".join(row.cells) for row in body):
        return "."
    for line, cell in islice(cells, 20_000):
        if _GROUPED.fullmatch(cell):
            doubtful = doubtful or ((line, cell) if "," in cell or separator == ";" else None)
        elif found := _DECIMAL.fullmatch(cell):
            votes[found[1] or found[2]] += 1
    if not votes and doubtful and separator != ",":
        raise DataError(
            f"{doubtful[1]!r} on line {doubtful[0]} may have a decimal mark or a thousands mark. "
            f"Give the decimal mark with {option('decimal')}."
        )
    return "," if votes[","] > votes["."] else "."
