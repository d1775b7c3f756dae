"""A seeded sample of a table's rows, which is the same however the table is cut into blocks."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import attrs
import numpy as np

from causalkit.arrays import Floats, Ints
from causalkit.data.hashing import GOLDEN, mixed
from causalkit.data.parallel import for_each_column


class HeldRows(NamedTuple):
    values: Floats
    positions: Ints  # in the whole table
    places: Sequence[int] | Ints  # lines of a file, or rows of a frame
    tickets: Floats  # uniform draws; the sample is the rows whose ticket is under its rate

    def only(self, kept: Ints) -> "HeldRows":
        values = self.values.T.take(kept, axis=1).T  # parsers give columns, which this keeps whole
        return HeldRows(values, self.positions[kept], _array(self.places)[kept], self.tickets[kept])


def _array(places: Sequence[int] | Ints) -> Ints:
    if isinstance(places, range):
        return np.arange(places.start, places.stop, places.step)
    return np.asarray(places)


def tickets_of(rows: Ints, seed: int) -> Floats:
    """A uniform draw for each row number (SplitMix64)."""
    states = (rows.astype(np.uint64) + ((seed << 48) + 1) % 2**64) * GOLDEN
    return np.asarray(mixed(states) / 2.0**64, dtype=float)


@attrs.frozen(eq=False)
class Sample:
    """The rows whose tickets are under `rate`, in pieces."""

    pieces: tuple[HeldRows, ...] = ()
    rate: float = 1.0

    def __len__(self) -> int:
        return sum(len(rows.values) for rows in self.pieces)

    def merged(self, later: Self, offset: int = 0) -> Self:
        """These rows and those of `later`, whose positions count from `offset`."""
        rate = min(self.rate, later.rate)
        moved = (rows._replace(positions=rows.positions + offset) for rows in later._under(rate))
        return type(self)((*self._under(rate), *moved), rate)

    def thinned(self, room: float) -> Self:
        """Halve the rate until the sample fits. It then depends on the tickets alone."""
        if len(self) <= room:
            return self
        tickets, rate = np.concatenate([rows.tickets for rows in self.pieces]), self.rate
        while np.count_nonzero(tickets < rate) > room:
            rate /= 2
        return type(self)(self._under(rate), rate)

    def joined(self) -> HeldRows:
        if len(self.pieces) == 1:
            return self.pieces[0]
        parts, positions, places, tickets = zip(*self.pieces, strict=True)
        values = np.empty((len(self), parts[0].shape[1]), order="F")
        for_each_column(
            lambda at: np.concatenate([part[:, at] for part in parts], out=values[:, at]),
            values.shape,
        )
        return HeldRows(values, *map(np.concatenate, (positions, [*map(_array, places)], tickets)))

    def _under(self, rate: float) -> tuple[HeldRows, ...]:
        if rate == self.rate:
            return self.pieces
        return tuple(rows.only(np.flatnonzero(rows.tickets < rate)) for rows in self.pieces)
