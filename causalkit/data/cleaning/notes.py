"""Telling the user what was set aside, and where."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from causalkit.arrays import Floats
from causalkit.data.cleaning.dirt import Dirt
from causalkit.data.reading import option

_NAMED = 20  # cells, rows or columns in one note


def dirt_notes(
    dirt: Dirt, values: Floats, weights: Floats, names: Sequence[str], place: Callable[[int], str]
) -> Iterator[str]:
    """One note for each code, one for the wild cells and one for the wild rows.

    Args:
        dirt: What was found in `values`.
        values: The rows as they were read.
        weights: How many rows of the table each of them stands for.
        names: Of the columns.
        place: Says where a row is, as in "on line 7".
    """
    by_code = defaultdict(list)
    for at, codes in sorted(dirt.codes.items()):
        for code in codes:
            if len(rows := np.flatnonzero(values[:, at] == code)):
                count, where = round(weights[rows].sum()), place(rows[0])
                if count > 1:
                    where = f"{'about ' * (count != len(rows))}{count:,} cells, as {where}"
                by_code[code].append(f"{names[at]!r} ({where})")
    for code, columns in sorted(by_code.items()):
        yield (
            f"Set aside as a code for missing: {code:.{7 if code % 1 else 15}g} in "
            f"{_some(columns, len(columns))}. If it is a value, set {option('keep_codes')}."
        )
    if cells := sorted((row, at) for at, rows in dirt.cells.items() for row in rows.tolist()):
        named = [f"{values[r, at]:.7g} in {names[at]!r} {place(r)}" for r, at in cells[:_NAMED]]
        yield (
            f"Set aside as wild: {_some(named, weights[[row for row, _ in cells]].sum())}. Such a "
            "cell is far from its column, and its row does not bear it out. To keep it, set "
            f"{option('keep_wild')}."
        )
    if dirt.rows:
        named = [place(row) for row in dirt.rows[:_NAMED]]
        yield (
            f"Set aside as wild: every number {_some(named, weights[dirt.rows].sum())}. Such a row "
            f"is far out in many columns. To keep it, set {option('keep_wild')}."
        )


def _some(phrases: list[str], count: float) -> str:
    more = round(count) - len(phrases[:_NAMED])
    return ", ".join(phrases[:_NAMED]) + (f", and {more:,} more" if more else "")
