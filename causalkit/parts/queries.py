"""The batch that independence tests see."""

from collections.abc import Collection, Sequence
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from causalkit.arrays import LEAST_VARIANCE, Floats, Ints, read_only
from causalkit.data.data import Data
from causalkit.parts.families import Families, check_positions
from causalkit.parts.least_squares import sweep


class Queries:
    """Is `x` independent of `y`, given a set of `size` others? Attributes have one entry a query.

    Variables are numbered by their position in `data.names`. `of` makes a batch from lists.

    Args:
        data: The table.
        x, y: Each query's pair.
        size: The size of its set.
        sets: Each row begins with the members of its query's set. The rest is ignored.

    Example:
        >>> data = ck.Data.read(ck.example())
        >>> ck.Queries.of(data, [0, 0], [10, 10], [[], [2, 3]]).partial.round(2).tolist()
        [0.19, 0.02]
    """

    def __init__(self, data: Data, x: Ints, y: Ints, size: Ints, sets: Ints) -> None:
        self.data = data
        self.x, self.y, self.size = (read_only(each.view()) for each in (x, y, size))
        self._sets = sets

    @classmethod
    def of(cls, data: Data, x: ArrayLike, y: ArrayLike, given: Sequence[Collection[int]]) -> Self:
        """The batch of these pairs given these sets."""
        size = np.array([len(each) for each in given], dtype=np.int64)
        sets = np.zeros((len(size), size.max(initial=0)), dtype=np.int64)
        sets[np.arange(sets.shape[1]) < size[:, None]] = [v for each in given for v in each]
        return cls(data, np.array(x, dtype=np.int64), np.array(y, dtype=np.int64), size, sets)

    def on(self, data: Data) -> Self:
        """The same queries, about another table of the same variables."""
        return type(self)(data, self.x, self.y, self.size, self._sets)

    def __len__(self) -> int:
        return len(self.x)

    @cached_property
    def n(self) -> int:
        """The number of rows."""
        return self.data.n

    @cached_property
    def given(self) -> NDArray[np.object_]:
        """Each query's set, as a sorted integer array of its own length."""
        rows = zip(self._sets, self.size.tolist(), strict=True)
        sets = (read_only(np.sort(row[:size])) for row, size in rows)
        return read_only(np.fromiter(sets, dtype=object, count=len(self)))

    @property
    def flat(self) -> tuple[Ints, Ints, Ints, Ints]:
        """For a kernel, `x, y, ends, given`: query i has the set `given[ends[i]:ends[i + 1]]`."""
        given = self._sets[np.arange(self._sets.shape[1]) < self.size[:, None]]
        check_positions(self.data, self.size, self.x, self.y, given)
        return self.x.copy(), self.y.copy(), np.append(0, self.size.cumsum()), given

    @cached_property
    def partial(self) -> Floats:
        """The correlation of x and y once each is regressed on the set. It is never quite 1."""
        correlation, partial = self.data.correlation, np.empty(len(self))
        for size in np.flatnonzero(np.bincount(self.size)).tolist():
            at = np.flatnonzero(self.size == size)
            variables = np.vstack([self._sets[at, :size].T, self.x[at], self.y[at]])
            left = correlation[variables[:, None], variables]
            for _ in range(size):
                left = sweep(left)[0]
            variances = np.maximum(left[[0, 1], [0, 1]], LEAST_VARIANCE)
            partial[at] = left[0, 1] / np.sqrt(variances[0] * variances[1])
        return read_only(np.clip(partial, LEAST_VARIANCE - 1, 1 - LEAST_VARIANCE))

    @cached_property
    def residuals(self) -> tuple[Floats, Floats]:
        """For x and for y, one row a query: what regression on the set leaves. This needs rows."""
        x, y = (Families.of(self.data, each, list(self.given)) for each in (self.x, self.y))
        return x.residuals, y.residuals
