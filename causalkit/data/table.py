"""What every reader hands over: column names, and the rows as blocks of floats.

A word is held as a number made from its hash. So one array carries every kind of column, and
blocks that were read apart, even on different machines, agree on their codes.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from itertools import islice
from typing import Any, NamedTuple, Self

import attrs
import numpy as np

from causalkit.arrays import Floats
from causalkit.data.limits import MOST_LEVELS
from causalkit.errors import DataError

MOST_SPELLINGS = 4 * MOST_LEVELS  # each level in a few letter cases


class Cell(NamedTuple):
    """A cell to point at in a message."""

    place: int  # a line of a file, or a row of a frame
    text: str


@attrs.frozen
class Words:
    """The cells of one column that are neither numbers nor missing."""

    count: int
    first: Cell
    codes: dict[str, float]  # of the first `MOST_SPELLINGS` spellings
    counts: dict[str, int]  # of the same

    def merged(self, later: Self) -> Self:
        codes = dict(islice((self.codes | later.codes).items(), MOST_SPELLINGS))
        counts = Counter(self.counts)
        counts.update(later.counts)
        kept = {word: counts[word] for word in codes}
        return type(self)(self.count + later.count, self.first, codes, kept)


@attrs.frozen
class Levels:
    """The values of a column that holds categories."""

    labels: tuple[str, ...] = ()
    ordered: bool = False
    codes: tuple[float, ...] = ()  # each label's number in a block; none if cells hold the labels


BOOLEAN = Levels(("False", "True"), codes=(0.0, 1.0))


class Source(NamedTuple):
    """What a block with words was made from, so that it can be made again without some rows."""

    text: dict[int, Any]  # the `Text` of each column that has words
    parse: Callable[[Iterable[Any], int, Sequence[int]], "Block"]  # `Cells.joined`


@attrs.frozen(eq=False)
class Block:
    """Consecutive rows, with NaN for a missing cell."""

    values: Floats
    places: Sequence[int]  # of each row
    words: dict[int, Words] = attrs.Factory(dict)  # by column
    source: Source | None = None  # only where there are words

    def without(self, missing_values: Sequence[str]) -> Self:
        """With the numbers among `missing_values`, such as -999, made missing."""
        numbers = []
        for text in missing_values:
            with suppress(ValueError):
                numbers.append(float(text))
        if not numbers:
            return self
        return attrs.evolve(
            self, values=np.where(np.isin(self.values, numbers), np.nan, self.values)
        )


@attrs.frozen(eq=False)
class Table:
    """A source, opened. Readers take the positions of the wanted columns, and parse only those."""

    names: tuple[str, ...]
    blocks: Callable[[list[int]], Iterable[Block]]
    place: str = "in row {} (counting from 0)"
    notes: Sequence[str] = ()  # complete once the blocks are read
    declared: Mapping[str, Levels] = attrs.Factory(dict)  # categories, by the source's own word
    in_memory: bool = False  # one block, which may be the user's own array
    named: bool = True  # false for a bare array, whose names say nothing
    partitions: Callable[[list[int]], list[Any]] | None = None  # Dask's delayed blocks
    index: Mapping[str, Floats] = attrs.Factory(dict)  # a frame's row labels, by level and place
    dated: tuple[str, ...] = ()  # the levels that hold days


def names_for(p: int, names: Sequence[object] | None) -> tuple[str, ...]:
    """The names of `p` columns: those given, or x0, x1 and so on."""
    if names is None:
        return tuple([f"x{index}" for index in range(p)])
    if len(names) != p:
        raise DataError(f"There are {len(names)} names for {p} columns.")
    return tuple(map(str, names))


def headings(labels: Iterable[object]) -> tuple[str, ...]:
    """Column labels as names, with one for each label that is blank."""
    return tuple(
        str(label) or (f"column {at + 1}" if at else "row labels")
        for at, label in enumerate(labels)
    )
