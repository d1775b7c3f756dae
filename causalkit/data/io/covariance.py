"""Tetrad's covariance files: the sample size, the names, then a triangle or a square."""

import re
from collections.abc import Iterator
from itertools import islice

import numpy as np

from causalkit.data.io.layout import COMMENTS
from causalkit.data.limits import check_memory, check_names
from causalkit.data.square import Matrix
from causalkit.data.words import is_number
from causalkit.errors import DataError

_TOKEN = re.compile(r'"([^"]*)"|([^\s,;"]+)')
_PLAIN = str.maketrans('−",;', "-   ")
_SIZE = re.compile(r"[0-9]{1,15}")


def _lines(text: str) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(text.split("\n"), 1):
        if line.strip(" \t\r,;\xa0") and not line.lstrip().startswith(COMMENTS):
            yield number, line


def _tokens(line: str) -> list[str]:
    return [quoted or bare for quoted, bare in _TOKEN.findall(line)]


def is_covariance(head: str) -> bool:
    """Whether a file starts like one. A table under a title such as '2024' has too many rows."""
    rows = [_tokens(line) for _, line in islice(_lines(head), 3)]
    if rows and [token.lower() for token in rows[0]] == ["/covariance"]:
        return True
    if len(rows) < 3 or len(rows[0]) != 1 or not _SIZE.fullmatch(rows[0][0]):
        return False
    numeric = sum(all(map(is_number, _tokens(line[:80])[:1])) for _, line in _lines(head))
    return len(rows[2]) == 1 or numeric <= len(rows[2]) + 2 or "/knowledge" in head


def read_covariance(text: str) -> Matrix:
    lines = [each for each in _lines(text) if each[1].strip().strip('"').lower() != "/covariance"]
    starts = (at for at, (_, line) in enumerate(lines) if line.strip().lower() == "/knowledge")
    end, notes = next(starts, len(lines)), []
    if end < len(lines):
        notes.append("To apply the file's knowledge section, give the file as the knowledge too.")
    if end < 3 or not _SIZE.fullmatch(size := " ".join(_tokens(lines[0][1]))):
        raise DataError("A covariance file must hold the sample size, the names, then the matrix.")
    rows, names = lines[2:end], _tokens(lines[1][1])
    tabbed = [name.strip().strip('"') for name in lines[1][1].strip().split("\t")]
    names = tabbed if len(tabbed) == len(rows) != len(names) else names  # names with spaces
    check_names(names)
    p = len(names)
    if len(rows) != p:
        raise DataError(f"Line {lines[1][0]} has {p} names, but the matrix has {len(rows)} rows.")
    check_memory(p)
    matrix, square = np.full((p, p), np.nan), len(_tokens(rows[0][1])) > 1
    for at, (number, line) in enumerate(rows):
        cells = line.translate(_PLAIN).split()
        if len(cells) != (wanted := p if square else at + 1):
            raise DataError(
                f"Line {number}, for {names[at]!r}, needs {wanted} numbers and has {len(cells)}."
            )
        try:
            matrix[at, :wanted] = list(map(float, cells))
        except ValueError:
            word = next(cell for cell in cells if not _is_float(cell))
            raise DataError(f"Line {number} has {word[:80]!r}, which is not a number.") from None
    return Matrix(tuple(names), matrix, int(size), tuple(notes))


def _is_float(cell: str) -> bool:
    try:
        float(cell)
    except ValueError:
        return False
    return True
