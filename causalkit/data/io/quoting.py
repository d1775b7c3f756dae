"""Quotation marks in delimited text: which of them quote a cell, and so where rows end."""

import numpy as np

from causalkit.arrays import Ints


def find(chunk: bytes, character: str) -> Ints:
    """The offsets of a character."""
    if character.encode() not in chunk:
        return np.zeros(0, dtype=np.int64)
    return np.flatnonzero(np.frombuffer(chunk, np.uint8) == ord(character))


def count_strays(chunk: bytes, quotes: Ints, separators: str) -> int:
    """How many of the marks at `quotes` break RFC 4180, as the one in `5" pipe` does.

    With none, a place is inside a quoted cell just when an odd number of marks precede it.
    """
    borders = np.zeros(256, dtype=bool)
    borders[list(separators.encode() + b'"\r\n')] = True
    text = np.frombuffer(chunk, np.uint8)
    before = text.take(quotes[::2] - 1, mode="clip")  # at either end, the mark itself
    after = text.take(quotes[1::2] + 1, mode="clip")
    return len(quotes) - int(np.count_nonzero(borders[before]) + np.count_nonzero(borders[after]))


def unescaped(chunk: bytes, separators: str) -> bytes:
    r"""With R's `\"` as the usual `""`, unless the backslashes are text, as in `"C:\data\"`."""
    if b"\\" not in chunk or b'\\"' not in chunk:
        return chunk

    def faults(text: bytes) -> int:
        quotes = find(text, '"')
        return count_strays(text, quotes, separators) + len(quotes) % 2

    return min(chunk, chunk.replace(b'\\"', b'""'), key=faults)


def row_ends(chunk: bytes, quotes: Ints) -> tuple[Ints, int]:
    """The lines (from 0) on which a row ends, and the offset past the last whole row.

    The chunk ends with a newline, and has no stray marks.
    """
    newlines = find(chunk, "\n")
    lines = np.flatnonzero(np.searchsorted(quotes, newlines) % 2 == 0)
    return lines, int(newlines[lines[-1]]) + 1 if len(lines) else 0
