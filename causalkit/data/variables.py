"""A table's variables as they were read: their kinds, levels and values."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from threading import RLock
from typing import Any, Literal, Self, TypeVar

import attrs
import numpy as np
from numpy.typing import ArrayLike

from causalkit.arrays import Floats, Ints, read_only
from causalkit.data.cases import Cases, group_codes
from causalkit.data.environments import Environments
from causalkit.data.limits import check_groups, check_names
from causalkit.data.reading import DEFAULTS, Reading, option
from causalkit.data.structure import Dependence, Structure
from causalkit.data.table import Levels
from causalkit.errors import DataError, unknown

Kind = Literal["number", "ordinal", "category"]
ADJUSTED = "adjusted for"  # the reason that such a column is left out

_View = TypeVar("_View")


class _Views(dict[Callable[..., Any], Any]):
    """What has been made from a table, by the function that made it. A pickle drops it all."""

    def __init__(self) -> None:
        self.locks: dict[Callable[..., Any], RLock] = {}

    def __reduce__(self) -> tuple[type, tuple[()]]:
        return type(self), ()


@attrs.frozen(slots=False, eq=False, repr=False)
class Variables:
    """All of a `Data` but its moments. A view needs no more than this."""

    names: tuple[str, ...]
    notes: tuple[str, ...] = ()
    left_out_because: Mapping[str, str] = attrs.Factory(dict)
    tiers: tuple[tuple[str, ...], ...] = ()  # of lagged copies, oldest first
    source: str | None = None
    ranked: bool = False  # the numbers are normal scores
    reading: Reading = DEFAULTS  # the options that it was read with
    declared_numeric: tuple[str, ...] = ()
    adjusted_names: tuple[str, ...] = ()
    structure: Structure = attrs.Factory(Structure)
    _labelled: Mapping[str, Levels] = attrs.Factory(dict)  # the variables that are no numbers
    _cases: Cases | None = None
    _columns: Ints | None = None  # where the variables are among the cases' columns
    _views: _Views = attrs.field(factory=_Views, init=False)

    @property
    def p(self) -> int:
        """The number of variables."""
        return len(self.names)

    @cached_property
    def kinds(self) -> Mapping[str, Kind]:
        """Whether each variable is a "number", "ordinal" or a "category"."""
        kinds: dict[str, Kind] = dict.fromkeys(self.names, "number")
        for name, levels in self._labelled.items():
            kinds[name] = "ordinal" if levels.ordered else "category"
        return kinds

    @cached_property
    def levels(self) -> Mapping[str, tuple[str, ...]]:
        """Each variable's labels, in the order of their codes. A number has none."""
        labels = {name: levels.labels for name, levels in self._labelled.items()}
        return {name: labels.get(name, ()) for name in self.names}

    @cached_property
    def unordered(self) -> tuple[str, ...]:
        """The categories of over two levels, which no single number can stand for."""
        found = self._labelled.items()
        return tuple(name for name, each in found if not each.ordered and len(each.labels) > 2)

    @property
    def left_out(self) -> tuple[str, ...]:
        """The table's columns that are not variables. `left_out_because` says why."""
        return tuple(self.left_out_because)

    @property
    def has_rows(self) -> bool:
        """False for a covariance matrix, and for the table of a saved result."""
        return self._cases is not None

    @property
    def row_count(self) -> int:
        """The length of `values` and of `rows`, without making them."""
        return len(self.cases)

    @cached_property
    def values(self) -> Floats:
        """[row, variable]: a number as it was read, a level as its position, NaN for a hole."""
        return read_only(self.cases.values(self._columns).astype(float, copy=False).view())

    @property
    def adjusted_for(self) -> Ints | None:
        """The codes of `adjusted_names`, as [column, row], from 0. A hole is a level."""
        groups = None if self._cases is None else self._cases.groups
        return None if groups is None else read_only(groups)

    @property
    def lags(self) -> int:
        """How many steps back the lagged copies go."""
        return max((lag for _, lag in self.copies.values()), default=0)

    @cached_property
    def copies(self) -> Mapping[str, tuple[str, int]]:
        """In a table with lags, the series and the lag of each variable that has them."""
        fixed = self.structure.fixed
        earlier = [name for tier in self.tiers[:-1] for name in tier if name not in fixed]
        found = {name: (name, 0) for tier in self.tiers[-1:] for name in tier}
        return found | {
            name: (name.rpartition(":")[0], int(name.rpartition(":")[2])) for name in earlier
        }

    @property
    def dependence(self) -> Dependence:
        return Dependence() if self._cases is None else self._cases.dependence

    @property
    def clusters(self) -> Ints | None:
        """Each row's subject or block of time, if rows are independent only across those."""
        return self.dependence.clusters

    @property
    def environments(self) -> Environments | None:
        """Each row's experiment or site, if the table was read with any."""
        return None if self._cases is None else self._cases.environments

    def pooled(self) -> Self:
        """The same rows, as if they were all from one environment."""
        if self.environments is None:
            return self
        return attrs.evolve(self, cases=attrs.evolve(self.cases, environments=None))

    @cached_property
    def unmeasured(self) -> tuple[tuple[str, str], ...]:
        """The pairs that are almost never seen in the same row."""
        if self._cases is None or not self._cases.unmeasured:
            return ()
        held = range(self.p) if self._columns is None else self._columns.tolist()
        name = dict(zip(held, self.names, strict=True))
        return tuple((name[a], name[b]) for a, b in self._cases.unmeasured if {a, b} <= name.keys())

    def view(self, make: Callable[[Self], _View]) -> _View:
        """`make(self)`, computed once for this table however many parts and threads ask.

        Args:
            make: A function of the table. It is the key, so define it once, outside any other.

        Example:
            >>> import causalkit as ck
            >>> def highest(data):
            ...     return data.values.max(axis=0)
            >>> data = ck.Data.read(ck.example())
            >>> data.view(highest) is data.view(highest)
            True
        """
        views = self._views
        if make not in views:
            with views.locks.setdefault(make, RLock()):
                if make not in views:
                    views[make] = make(self)
        made: _View = views[make]
        return made

    def select(self, names: Sequence[str]) -> Self:
        """These variables, in this order. No rows are copied.

        Args:
            names: Some of `self.names`.

        Example:
            >>> import causalkit as ck
            >>> ck.Data.read(ck.example()).select(["bmi", "age"]).names
            ('bmi', 'age')
        """
        if (names := tuple(names)) == self.names:
            return self
        check_names(names)
        return self._selected(names, self._positions(names))

    def take(self, indices: ArrayLike) -> Self:
        """The same variables and levels in some of the rows. Every view is made afresh from them.

        Args:
            indices: Positions of rows, which may repeat, or a mask.

        Example:
            >>> import causalkit as ck
            >>> ck.Data.read(ck.example()).take(range(100)).row_count
            100
        """
        cases = self.cases
        try:
            at = np.arange(len(cases))[np.asarray(indices)]
        except IndexError as error:
            raise DataError(f"Cannot take these of {len(cases)} rows: {error}.") from error
        return self._with_cases(cases.take(at.ravel(), self._columns))

    def with_values(self, values: Floats) -> Self:
        """The same variables and rows, with other cells in place of `values`."""
        return self._with_cases(self.cases.holding(values))

    def adjusting_for(self, names: Sequence[str]) -> Self:
        """The table without these variables, and adjusted for them as groupings.

        Args:
            names: Variables whose every value is a group, such as a site.

        Example:
            >>> import causalkit as ck
            >>> ck.Data.read(ck.example()).adjusting_for(["sex"]).adjusted_names
            ('sex',)
        """
        if not (names := tuple(dict.fromkeys([names] if isinstance(names, str) else names))):
            return self
        cases, notes = self.cases, list(self.notes)
        groups = cases.all_groups
        for name, column in zip(names, self.select(names).values.T, strict=True):
            groups.append(group_codes(column))
            check_groups(name, count := int(groups[-1].max()) + 1, len(cases))
            notes.append(adjusted_note(name, count))
        if cases.totals:
            notes.append(sample_note(len(cases), cases.totals.count))
        if len(names) == self.p:
            raise DataError("No column is left to search: every one would be adjusted for.")
        rest = self.select([name for name in self.names if name not in names])
        return rest._with_cases(
            attrs.evolve(cases.holding(rest.values), groups=np.array(groups)),
            notes=tuple(notes),
            left_out_because={**self.left_out_because, **dict.fromkeys(names, ADJUSTED)},
            adjusted_names=self.adjusted_names + names,
        )

    def across_subjects(self) -> Self:
        """The table not adjusted for its subjects, each of which is then a cluster."""
        cases, subject = self.cases.holding(self.values), self.structure.subject
        kept = [at for at, name in enumerate(self.adjusted_names) if name != subject]
        dependence = attrs.evolve(cases.dependence, clusters=cases.dependence.subjects)
        groups = np.array([cases.all_groups[at] for at in kept]) if kept else None
        return self._with_cases(
            attrs.evolve(cases, groups=groups, dependence=dependence),
            adjusted_names=tuple(self.adjusted_names[at] for at in kept),
        )

    def rebuilt(self, names: tuple[str, ...], cases: Cases, labelled: Mapping[str, Levels]) -> Self:
        """Other variables, made from these."""
        numeric = tuple(name for name in self.declared_numeric if name in names)
        return self._with_cases(cases, names=names, labelled=labelled, declared_numeric=numeric)

    def _selected(self, names: tuple[str, ...], at: Ints, **changes: Any) -> Self:
        kept, labelled = set(names), self._labelled
        return attrs.evolve(
            self,
            names=names,
            tiers=tuple(tuple(name for name in tier if name in kept) for tier in self.tiers),
            declared_numeric=tuple(name for name in self.declared_numeric if name in kept),
            labelled=labelled and {name: labelled[name] for name in names if name in labelled},
            columns=at if self._columns is None else self._columns[at],
            **changes,
        )

    def _with_cases(self, cases: Cases, **changes: Any) -> Self:
        return attrs.evolve(self, cases=cases, columns=None, **changes)

    def _positions(self, names: Sequence[str]) -> Ints:
        position = {name: index for index, name in enumerate(self.names)}
        if absent := [name for name in names if name not in position]:
            raise DataError(unknown("variable", absent[0], self.names))
        return np.array([position[name] for name in names])

    @property
    def cases(self) -> Cases:
        if self._cases is None:
            known = "kinds and levels" if self.unordered else "covariances"
            raise DataError(f"This needs the rows of the table, but only its {known} are known.")
        return self._cases


def adjusted_note(name: str, levels: int) -> str:
    return (
        f"The other columns are adjusted for {name!r} ({levels} levels), which is not in the graph."
    )


def sample_note(held: int, count: int) -> str:
    return (
        f"The rows were needed and do not all fit, so a seeded sample served: {held:,} of "
        f"{count:,}. To use more, set {option('max_rows')}."
    )
