"""A table of frequencies as the table that it stands for."""

from collections.abc import Iterator

import attrs
import numpy as np

from causalkit.arrays import Ints
from causalkit.data.io.rows.remarks import numbers_in
from causalkit.data.io.rows.stage import rows_of
from causalkit.data.table import Block, Table
from causalkit.errors import DataError

MOST_CELLS = 500_000_000  # of the expanded table, which streams by in about half a minute
_BLOCK_CELLS = 2**21


def expanded(table: Table, column: str) -> Table:
    """Each row as many times as `column` says, in blocks, so that a long one can be sampled."""
    notes: list[str] = []

    def blocks(wanted: list[int]) -> Iterator[Block]:
        at, given, total = wanted.index(table.names.index(column)), 0, 0
        for block in table.blocks(wanted):
            ends = _frequencies(block, at, column, table.place, len(wanted), total).cumsum()
            count, step = int(ends[-1]) if len(ends) else 0, _BLOCK_CELLS // len(wanted) + 1
            given, total = given + len(ends), total + count
            for start in range(0, count, step):
                rows = np.arange(start, min(start + step, count))
                yield rows_of(block, ends.searchsorted(rows, side="right"))
        if given and not total:
            raise DataError(f"The weights in {column!r} are all 0.")
        notes[:] = [*table.notes, f"By {column!r}, the {given:,} rows stand for {total:,}."]

    return attrs.evolve(table, blocks=blocks, notes=notes, in_memory=False, partitions=None)


def _frequencies(block: Block, at: int, name: str, place: str, width: int, before: int) -> Ints:
    weights = numbers_in(block, at).astype(float)
    with np.errstate(invalid="ignore"):
        faulty = ~((weights >= 0) & (np.abs(weights - weights.round()) < 1e-6))
    faulty &= ~np.isnan(block.values).all(axis=1)
    if faulty.any():
        row = int(faulty.argmax())
        empty = np.isnan(block.values[row, at])
        cell = "empty" if empty else "a word" if np.isnan(weights[row]) else f"{weights[row]:g}"
        raise DataError(
            f"The weight {name!r} is {cell} {place.format(block.places[row])}. Weights are "
            "frequencies: whole numbers from 0. Survey weights cannot be used."
        )
    if (before + np.nansum(weights)) * width > MOST_CELLS:
        raise DataError(
            f"The weights in {name!r} stand for over {MOST_CELLS // width:,} rows, the limit for "
            f"{width} columns. Divide them by a common factor."
        )
    return np.asarray(np.nan_to_num(weights).round(), dtype=np.int64)
