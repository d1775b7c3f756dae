"""The batch that scorers see."""

from collections.abc import Callable, Collection, Sequence
from functools import cached_property
from itertools import chain
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from causalkit.arrays import Floats, Ints, read_only
from causalkit.data.data import Data
from causalkit.data.views.codes import Codes
from causalkit.errors import DataError, OptionError, listed
from causalkit.kernels.compile import runner
from causalkit.kernels.counting import Counter, fill_tables, new_counter
from causalkit.parts.kinds import codes_of
from causalkit.parts.least_squares import Regressions, regress_each
from causalkit.parts.pool import Pool


class Toggles(NamedTuple):
    """A batch that is one child's `base` parents with each of `variables` added or removed.

    Its last family has the base itself.
    """

    base: Ints
    variables: Ints


class Families:
    """Children, each with a set of parents. Attributes have one entry a family. `of` makes one.

    Variables are numbered by their position in `data.names`, and numbers are standardised.

    Attributes:
        data: The table.
        child, size: Each family's child, and its number of parents.
        toggles: None, unless the batch is one child's `toggles.base` parents with each of
            `toggles.variables` added or removed. The base itself then comes last.

    Example:
        >>> data = ck.Data.read(ck.example())
        >>> ck.Families.of(data, [10, 10], [[], [2]]).residual_variance.round(2).tolist()
        [1.0, 0.66]
    """

    def __init__(
        self,
        data: Data,
        child: Ints,
        size: Ints,
        parents: Callable[[], Sequence[Collection[int]]],
        ridge: Floats,
        regressions: tuple[Floats, Floats] | None = None,
        toggles: Toggles | None = None,
    ) -> None:
        self.data, self.toggles = data, toggles
        self.child, self.size = read_only(child), read_only(size)
        self._list_parents, self._ridge = parents, ridge
        if regressions is not None:
            self.residual_variance, self.logdet = map(read_only, regressions)

    @classmethod
    def of(
        cls,
        data: Data,
        children: ArrayLike,
        parents: Sequence[Collection[int]],
        ridge: ArrayLike = 0.0,
    ) -> Self:
        """The batch of these children with these parents."""
        size = np.array([len(each) for each in parents], dtype=np.int64)
        ridges = np.full(len(data.names), ridge, dtype=float)
        return cls(data, np.array(children, dtype=np.int64), size, lambda: parents, ridges)

    def __len__(self) -> int:
        return len(self.child)

    @cached_property
    def n(self) -> int:
        """The number of rows."""
        return self.data.n

    @cached_property
    def parents(self) -> NDArray[np.object_]:
        """Each family's parents, as a sorted integer array of its own length."""
        sets = (read_only(np.array(sorted(each), dtype=np.int64)) for each in self._list_parents())
        return read_only(np.fromiter(sets, dtype=object, count=len(self)))

    @cached_property
    def flat(self) -> tuple[Ints, Ints, Ints]:
        """For a kernel, `children, ends, parents`: family i has `parents[ends[i]:ends[i + 1]]`."""
        parents = np.fromiter(chain.from_iterable(self._list_parents()), dtype=np.int64)
        check_positions(self.data, self.size, self.child, parents)
        return self.child, read_only(np.append(0, self.size.cumsum())), read_only(parents)

    # Numbers

    @cached_property
    def regressions(self) -> list[Regressions]:
        """The least-squares fits, with the scorer's ridge: a group for each number of parents."""
        sets = list(map(sorted, self._list_parents()))
        return list(regress_each(self.data.correlation, self.child, sets, self._ridge))

    @cached_property
    def coefficients(self) -> NDArray[np.object_]:
        """Each family's standardised coefficients, in the order of its `parents`."""
        found = np.empty(len(self), dtype=object)
        for group in self.regressions:
            for at, row in zip(group.at.tolist(), read_only(group.coefficients), strict=True):
                found[at] = row
        return read_only(found)

    @cached_property
    def residual_variance(self) -> Floats:
        """The share of the child's variance that its parents leave unexplained."""
        return self._gathered(lambda group: group.residual_variance)

    @cached_property
    def logdet(self) -> Floats:
        """The log determinant of the parents' correlation matrix, with the scorer's ridge."""
        return self._gathered(lambda group: group.logdet)

    def _gathered(self, of_group: Callable[[Regressions], Floats]) -> Floats:
        values = np.empty(len(self))
        for group in self.regressions:
            values[group.at] = of_group(group)
        return read_only(values)

    @cached_property
    def residuals(self) -> Floats:
        """One row of residuals a family. This needs the table's rows."""
        return self.residuals_in(self.data.rows.T)

    def residuals_in(self, columns: Floats) -> Floats:
        """The same, for standardised values that the caller holds: one row a variable."""
        residuals = columns[self.child]
        for group in self.regressions:
            if group.parents.size:
                used, where = np.unique(group.parents, return_inverse=True)
                weights = np.zeros((len(group.at), len(used)))
                np.put_along_axis(weights, where.reshape(len(weights), -1), group.coefficients, 1)
                residuals[group.at] -= weights @ columns[used]
        return read_only(residuals)

    # Categories

    @cached_property
    def configurations(self) -> Floats:
        """How many joint levels each family's parents could have, whether or not they occur."""
        codes, (_, _, parents) = self._codes, self.flat
        products = np.full(len(self), float(codes.strata))
        np.multiply.at(products, np.arange(len(self)).repeat(self.size), codes.levels[parents])
        return read_only(products)

    @cached_property
    def counts(self) -> NDArray[np.object_]:
        """Each family's table of counts, with holes filled by seeded draws.

        It has a row for each configuration of the parents that occurs, and a column for each level
        of the child.
        """
        codes, (children, ends, parents) = self._codes, self.flat
        rows, widths = codes.values.shape[1], codes.levels[children]
        bounds = np.minimum(self.configurations, rows).astype(np.int64) * widths
        tables, heights = np.zeros(bounds.sum()), np.zeros(len(self), dtype=np.int64)
        with self.data.view(_counters).borrowed(lambda: new_counter(codes)) as counter:
            fill = runner(fill_tables, 2 * rows * (len(parents) + 3 * len(self)))
            fill(counter, children, ends, parents, tables, heights)
        stops, tables = (heights * widths).cumsum().tolist(), read_only(tables)
        shapes = zip(stops, heights.tolist(), widths.tolist(), strict=True)
        found = (tables[stop - q * r : stop].reshape(q, r) for stop, q, r in shapes)
        return read_only(np.fromiter(found, dtype=object, count=len(self)))

    @cached_property
    def _codes(self) -> Codes:
        codes, (children, _, parents) = self.data.view(codes_of), self.flat
        used = np.concatenate([children, parents])
        if not codes.levels[used].all():
            names = [self.data.names[at] for at in np.unique(used) if not codes.levels[at]]
            raise DataError(f"Counts need categories, and {listed(names)} has too many values.")
        return codes


def check_positions(data: Data, sizes: Ints, *positions: Ints) -> None:
    """Refuse what would take a kernel outside its arrays, since compiled code does not look."""
    for each in positions:
        if len(outside := each[(each < 0) | (each >= data.p)]):
            raise OptionError(f"Variables are numbered from 0 to {data.p - 1}, not {outside[0]}.")
    if (most := sizes.max(initial=0)) >= data.p:
        raise OptionError(f"A set has {most} members, but there are {data.p - 1} other variables.")


def _counters(data: Data) -> Pool[Counter]:
    return Pool()
