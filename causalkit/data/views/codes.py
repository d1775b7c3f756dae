"""Columns as small whole numbers, ready to be counted."""

from collections.abc import Sequence
from functools import cached_property
from typing import Self

import attrs
import numpy as np
from numpy.typing import NDArray

from causalkit.arrays import Ints, read_only

# Every level of a narrow variable gets a byte in each row. Past this many, a pass over the
# variable's own codes is cheaper than its share of those bytes.
_MOST_INDICATED = 24


@attrs.frozen(slots=False, eq=False)
class Codes:
    """The level of each variable in each row, counted from 0, with no holes.

    `codes_of` gives a table's own. A scorer that cuts or merges levels makes others with `of`.

    Attributes:
        values: The codes, indexed [variable, row].
        levels: Each variable's number of levels: 0 for one that has no codes.
        stratum: Each row's joint level of the columns that the table is adjusted for. Counts treat
            it as one more parent of every variable.
        strata: The number of those levels.

    Example:
        >>> import numpy as np, causalkit as ck
        >>> ck.Codes.of([np.array([0, 1, 2, 1]), None], rows=4).levels.tolist()
        [3, 0]
    """

    values: NDArray[np.uint16]
    levels: Ints
    stratum: Ints
    strata: int

    @classmethod
    def of(
        cls,
        columns: Sequence[Ints | None],
        rows: int,
        adjusted_for: Ints | None = None,
        levels: Sequence[int] | None = None,
    ) -> Self:
        """From each variable's codes, or None. `levels` may count some that no row has."""
        values = np.zeros((len(columns), rows), dtype=np.uint16)
        for at, column in enumerate(columns):
            if column is not None:
                values[at] = column
        if levels is None:
            levels = (values.max(axis=1) + 1) * np.array([each is not None for each in columns])
        stratum = np.zeros(rows, dtype=np.int64)
        for column in () if adjusted_for is None else adjusted_for:
            stratum = np.unique(stratum * (column.max() + 1) + column, return_inverse=True)[1]
        counts = read_only(np.array(levels, dtype=np.int64))
        return cls(read_only(values), counts, read_only(stratum), int(stratum.max()) + 1)

    @property
    def widest_indicated(self) -> int:
        return int(self.levels[self.levels <= _MOST_INDICATED].max(initial=1))

    @cached_property
    def distinct_rows(self) -> Ints:
        """How often each distinct row occurs, and where it first does; none if most differ."""
        weights = np.random.default_rng(0).integers(2**63, size=len(self.values) + 1)
        keys = self.stratum * weights[-1]
        for at in np.flatnonzero(self.levels > 1).tolist():
            keys += self.values[at] * weights[at]
        _, rows, sizes = np.unique(keys, return_index=True, return_counts=True)
        kept = rows.argsort()[: len(rows) * (2 * len(rows) < len(keys))]
        return np.array([sizes[kept], rows[kept]])

    @cached_property
    def indicators(self) -> tuple[Ints, NDArray[np.uint64], NDArray[np.int32]]:
        """Where each narrow variable's levels start (or -1); a byte for each of them in each row,
        eight to a word; and their totals."""
        widths = self.levels * (self.levels <= _MOST_INDICATED)
        offsets = np.where(widths > 0, widths.cumsum() - widths, -1)
        rows, width = self.values.shape[1], 8 * (int(widths.sum()) // 8 + 1)
        flags, starts = np.zeros((rows, width), dtype=np.uint8), np.arange(rows) * width
        for at in np.flatnonzero(widths).tolist():
            flags.ravel()[starts + offsets[at] + self.values[at]] = 1
        return offsets, flags.view(np.uint64), flags.sum(axis=0, dtype=np.int32)
