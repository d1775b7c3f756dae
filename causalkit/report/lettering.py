"""Measuring and wrapping text, without knowing which font the reader has."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from functools import cache

from causalkit.output import printable

# Widths in ems, a little over Helvetica's, so that text fits in other sans-serif fonts too.
_EMS = {"ijlI.,:;'|! ": 0.29, "ftr()[]{}-/\\": 0.37, "mwMW@%…": 0.96, "+−<=>#&~^": 0.68}
_AFTER_A_BREAK = re.compile(r"(?<=[ _/-])|(?<=[a-z]\.)|(?<=[a-z])(?=[A-Z][a-z])")
_NAME_EMS, _NAME_LINES = 12.0, 3


@cache
def _em(letter: str) -> float:
    for letters, em in _EMS.items():
        if letter in letters:
            return em
    if unicodedata.category(letter) == "Mn":
        return 0.0
    if unicodedata.east_asian_width(letter) in "WF":
        return 1.05
    if letter.isupper():
        return 0.74 if letter.isascii() else 0.86
    return 0.58 if letter.isascii() else 0.7


def measure(text: str, size: float = 1.0) -> float:
    """The room that a line of text is given."""
    return size * sum(map(_em, text))


def wrap(text: str, ems: float) -> list[str]:
    """Lines no wider than `ems`, broken between words where that is possible."""
    lines = [""]
    for word in _AFTER_A_BREAK.split(text):
        for piece in [word] if measure(word) <= ems else word:
            if lines[-1] and measure((lines[-1] + piece).rstrip()) > ems:
                lines.append("")
            lines[-1] += piece
    return [line.strip() for line in lines]


def name_lines(names: Sequence[str]) -> list[list[str]]:
    """Each name as a few short lines. Names that would look alike are numbered."""
    wrapped = [_shortened(printable(" ".join(name.split()))) for name in names]
    counts, seen = Counter(map(tuple, wrapped)), Counter[tuple[str, ...]]()
    for lines in wrapped:
        if counts[key := tuple(lines)] > 1:
            seen[key] += 1
            lines.append(f"({seen[key]})")
    return wrapped


def _shortened(name: str) -> list[str]:
    """A long name loses its middle, since the names in one table often differ at the end."""
    lines = wrap(name if len(name) < 200 else name[:100] + name[-100:], _NAME_EMS)
    if len(lines) <= _NAME_LINES:
        return lines
    ending = name[-100:]
    while measure(ending) > _NAME_EMS - 1:
        ending = ending[1:]
    return [*lines[: _NAME_LINES - 1], "…" + ending]
