"""Figures as text."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence

from causalkit.data.data import Data
from causalkit.errors import listed
from causalkit.output import printable


def figure(value: float) -> str:
    """Four significant digits, in whatever units."""
    return f"{value:,.0f}" if 1e4 <= abs(value) < 1e9 else f"{value + 0.0:.4g}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def p_text(p_value: float) -> str:
    return f"{p_value:.2g}" if p_value >= 0.001 else "< 0.001"


def or_none(value: float) -> float | None:
    """JSON has no NaN."""
    return value if math.isfinite(value) else None


def unit_notes(data: Data, names: Iterable[str]) -> list[str]:
    """What one unit is, for those of these variables that are not in the table's own."""
    by_levels = defaultdict(list)
    for name in names:
        if (levels := data.levels[name]) and name not in data.unordered:
            by_levels[levels].append(name)
    return ["The table was ranked, so its units are normal scores."] * data.ranked + [
        f"In {listed(group)}, {levels[0]!r} is 0 and {levels[1]!r} is 1."
        if len(levels) == 2
        else f"In {listed(group)}, one unit is one step along {listed(levels)}."
        for levels, group in by_levels.items()
    ]


def aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    """A table's lines: the first column to the left, the rest to the right."""
    cells = [[printable(cell) for cell in row] for row in rows]
    first, *widths = (max(map(len, column)) for column in zip(*cells, strict=True))
    return [
        "  ".join(["", label.ljust(first), *map(str.rjust, rest, widths)]).rstrip()
        for label, *rest in cells
    ]
