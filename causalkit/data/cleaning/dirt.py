"""The cells of a table of numbers that are to be set aside."""

from collections.abc import Mapping, Sequence

import attrs
import numpy as np

from causalkit.arrays import Bools, Floats, Ints
from causalkit.data.cleaning.codes import LIKELY, candidates_in, find_codes, is_spike
from causalkit.data.cleaning.rows import borne_out, in_a_run, standard_scores, wild_rows
from causalkit.data.cleaning.wild import ENOUGH, GAP, gaps, wild_tail

Codes = Mapping[int, tuple[float, ...]]  # by column


@attrs.frozen(eq=False)
class Dirt:
    """What was found, by the positions of columns and rows."""

    numbers: Sequence[int]  # the columns that were searched
    codes: Codes
    cells: Mapping[int, Ints]  # the rows of each column's wild cells
    rows: Sequence[int]  # that are wild as a whole

    def __bool__(self) -> bool:
        return bool(self.codes or self.cells or self.rows)

    def blanked(self, values: Floats) -> Floats:
        """A copy of the table with these cells missing."""
        table = values.astype(float, order="F")
        for at in self.numbers:
            table[self.rows_in(table, at), at] = np.nan
        return table

    def rows_in(self, values: Floats, at: int) -> Ints:
        """Where a column of numbers loses a cell."""
        if not (self.rows or at in self.codes or at in self.cells):
            return np.zeros(0, dtype=np.int64)
        lost = np.isin(values[:, at], self.codes.get(at, ()))
        lost[[*self.rows, *self.cells.get(at, ())]] = True
        return np.flatnonzero(lost & ~np.isnan(values[:, at]))


def find_dirt(
    values: Floats, numbers: Sequence[int], doubted: Sequence[int], share: float = 1.0
) -> Dirt:
    """Search a table for codes for missing, wild cells and wild rows.

    Args:
        values: [row, column], with NaN for a hole.
        numbers: The columns that hold measurements.
        doubted: Those among them that `suspects` did not clear.
        share: The rate of sampling, if the rows are a sample with the farthest ones added.
    """
    with np.errstate(all="ignore"):
        columns = {at: _sorted(values[:, at]) for at in doubted}
        codes = _codes(values, numbers, columns)
        dirt = _with_wild(Dirt(numbers, codes, {}, ()), values, columns, share)
        if dirt.rows or dirt.cells:  # a wild value beyond a code hides it
            tame = attrs.evolve(dirt, codes={}).blanked(values)
            codes = _codes(tame, numbers, {at: _sorted(tame[:, at]) for at in doubted})
            dirt = attrs.evolve(dirt, codes={**dirt.codes, **codes})
    return dirt


def doubtful_rows(values: Floats, numbers: Sequence[int], doubted: Sequence[int]) -> Bools:
    """The rows of one block that might hold dirt, once the whole of a long table is known."""
    rows = np.zeros(len(values), dtype=bool)
    with np.errstate(all="ignore"):
        columns = {at: _sorted(values[:, at]) for at in doubted}
        codes = dict(_codes(values, numbers, columns))
        for at, column in columns.items():
            far = {value for each in candidates_in(column) for value in each.values}
            ends = LIKELY.intersection([*column[:1].tolist(), *column[-1:].tolist()])
            far.update(end for end in ends if abs(end) > 9)  # though this block shows no gap
            column = column[~np.isin(column, list(far))] if far else column
            for side in (1, -1):
                beyond = max(gaps(column, side), default=0)
                far.update(column[::-side][:beyond].tolist())
            codes[at] = (*codes.get(at, ()), *far)
    for at, own in codes.items():
        if own:
            rows |= np.isin(values[:, at], own)
    return rows


def _sorted(column: Floats) -> Floats:
    return np.sort(column[np.isfinite(column)].astype(float, copy=False))


def _codes(values: Floats, numbers: Sequence[int], columns: dict[int, Floats]) -> Codes:
    """Those beyond a gap, and the same where they stand out among another column's values."""
    found = find_codes(columns)
    for code in {code for codes in found.values() for code in codes if abs(code) >= 9}:
        for at in numbers:
            repeated = code not in found.get(at, ()) and np.count_nonzero(values[:, at] == code) > 1
            if repeated and is_spike(_sorted(values[:, at]), code):
                found[at] = tuple(sorted([*found.get(at, ()), code]))
    return found


def _with_wild(dirt: Dirt, values: Floats, columns: dict[int, Floats], share: float) -> Dirt:
    numbers = list(dirt.numbers)
    for at in dirt.codes.keys() & columns.keys():
        columns[at] = columns[at][~np.isin(columns[at], dirt.codes[at])]
    if len(columns) >= max(len(numbers) / 4, 2) and _share_an_end(values, columns):
        table = dirt.blanked(values) if dirt else values
        table = table if len(numbers) == table.shape[1] else table[:, numbers]
        if rows := wild_rows(table, share).tolist():
            dirt = attrs.evolve(dirt, rows=rows)
            table = dirt.blanked(values)
            columns = {at: _sorted(table[:, at]) for at in columns}
    cells = {}
    for at, column in columns.items():
        far: list[float] = []
        for side in (1, -1):
            count, odds = wild_tail(column, side, share)
            far += column[::-side][:count].tolist() if odds >= ENOUGH else []
        if far:
            cells[at] = np.setdiff1d(np.flatnonzero(np.isin(values[:, at], far)), dirt.rows)
    if not cells:
        return dirt
    touched = np.unique(np.concatenate(list(cells.values())))
    table = dirt.blanked(values) if dirt else values
    rest, scores = standard_scores(table, touched, numbers)
    for at, found in cells.items():
        own = scores[np.searchsorted(touched, found)]
        place = numbers.index(at)
        real = in_a_run(table[:, at], found) | np.array(
            [borne_out(rest, row, place) for row in own], bool
        )
        # A value that is data takes the tail of its column that far.
        data = own[real, place]
        low, high = GAP * data.min(initial=0), GAP * data.max(initial=0)
        cells[at] = found[(own[:, place] < low) | (own[:, place] > high)]
    return attrs.evolve(dirt, cells={at: found for at, found in cells.items() if len(found)})


def _share_an_end(values: Floats, columns: dict[int, Floats]) -> bool:
    """Whether one row holds an end of two columns, as a wild row does."""
    rows = [
        int((values[:, at] == end).argmax())
        for at, column in columns.items()
        for end in {*column[:1].tolist(), *column[-1:].tolist()}
    ]
    return len(set(rows)) < len(rows)
