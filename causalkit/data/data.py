"""A table as algorithms see it."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any, Self

import attrs
import numpy as np
from numpy.typing import ArrayLike

from causalkit.arrays import Bools, Floats, Ints, read_only
from causalkit.data.cases import Cases
from causalkit.data.columns.encoding import variables_of
from causalkit.data.columns.scan import Columns
from causalkit.data.columns.streaming import scanned
from causalkit.data.io.frames import open_in_memory
from causalkit.data.io.sources import blamed_on, opened, path_of
from causalkit.data.io.stacked import ENVIRONMENT, SERIES, holds_tables, lists_tables
from causalkit.data.reading import DEFAULTS, Reading, option
from causalkit.data.square import Matrix, chosen_part
from causalkit.data.table import names_for
from causalkit.data.variables import Variables
from causalkit.data.views.covariance import given_moments
from causalkit.data.views.moments import Moments
from causalkit.errors import DataError, OptionError, listed

_READ = {each.alias: each.name for each in attrs.fields(Variables) if each.init}


@attrs.frozen(slots=False, eq=False, repr=False)
class Data(Variables):
    """Named variables with their kinds, levels and values, and their moments on demand.

    The moments take a two-valued or ordinal variable as its codes. Asking for them raises a
    `DataError` if a variable is `unordered`, constant or collinear.

    Attributes:
        names: The variables, in the order of every array's columns.
        notes: What was done to the table.
        left_out_because: For each column that is not a variable, the reason.
        declared_numeric, adjusted_names: The columns named in `numeric=`, and those adjusted for.
        structure: The `subject`, `time` and `weights` columns, what was `removed` from the
            numbers, and the variables that are `fixed` for each subject.
        tiers: The lagged copies, oldest first.
        ranked: Whether the numbers are normal scores.
        source: The file's path.

    Example:
        >>> import causalkit as ck
        >>> data = ck.Data.read({"dose": [1, 4, 2, 8], "cured": ["no", "yes", "no", "yes"]})
        >>> data.kinds["cured"], data.levels["cured"]
        ('category', ('no', 'yes'))
        >>> round(float(data.correlation[0, 1]), 2)
        0.84
    """

    _given: Moments | None = None  # moments that need no estimating
    _origin: "tuple[Data, Ints] | None" = None  # the table that this was selected from, and where
    _saved_rows: int | None = None  # `rows_used`, in the table of a saved result

    def __repr__(self) -> str:
        rows = f"{self.row_count} rows" if self.has_rows else f"n = {self.n}"
        return f"<Data: {self.p} variables, {rows}>"

    def __getstate__(self) -> dict[str, Any]:
        """A pickle keeps the moments, though no other view."""
        made = self._made()
        return self.__dict__ | ({"_given": made, "_origin": None} if made else {})

    @staticmethod
    def read(source: object, **options: Any) -> "Data":
        """Read a table.

        Args:
            source: A path, an open file, a 2-D array, a data frame or a dict of columns. A dict
                of such tables has one for each environment, and a list one for each subject.
            **options: Those of docs/data.md, such as `exclude`, `categorical` and `lags`.

        Example:
            >>> import causalkit as ck
            >>> ck.Data.read(ck.example(), categorical=["sex"]).levels["sex"]
            ('1', '2')
        """
        if holds_tables(source):
            options["environment"] = options.get("environment") or ENVIRONMENT
        if lists_tables(source):
            options["subject"] = options.get("subject") or SERIES
        reading = Reading.of(options)
        if isinstance(source, Data):
            if reading != DEFAULTS:
                raise OptionError(
                    f"This is already a Data, so {listed(options)} cannot apply to it."
                )
            return source
        path = path_of(source)
        with blamed_on(path):
            return data_of(scan_source(source, reading), reading, path)

    @staticmethod
    def from_rows(
        rows: ArrayLike,
        names: Sequence[str] | None = None,
        *,
        keep_codes: bool = False,
        keep_wild: bool = False,
    ) -> "Data":
        """From an array. Unlike `read`, this keeps every row, and takes no number for a key.

        Args:
            rows: One row a case, with NaN for a missing cell.
            names: One for each column. The default is x0, x1 and so on.
            keep_codes: Read codes for missing, such as -999, as values.
            keep_wild: Keep wild cells and rows.

        Example:
            >>> import causalkit as ck
            >>> ck.Data.from_rows([[0, 5], [1, 3], [2, 4], [3, 9]], ["id", "y"]).names
            ('id', 'y')
        """
        table = open_in_memory(rows, DEFAULTS)
        if names is not None:
            new = dict(zip(table.names, names_for(len(table.names), names), strict=True))
            declared = {new[name]: levels for name, levels in table.declared.items()}
            table = attrs.evolve(table, names=tuple(map(str, names)), declared=declared)
        reading = Reading(keep_codes=keep_codes, keep_wild=keep_wild)
        whole = attrs.evolve(reading, columns=table.names, keep_repeats=True)
        return data_of(scanned(table, whole), reading, None)

    @classmethod
    def from_covariance(
        cls, matrix: ArrayLike, *, n: int, names: Sequence[str] | None = None
    ) -> Self:
        """From a covariance or correlation matrix.

        Args:
            matrix: Square and positive definite. One triangle may be NaN.
            n: The number of rows that it came from.
            names: One for each variable. The default is a frame's own, or x0, x1 and so on.

        Example:
            >>> import causalkit as ck
            >>> ck.Data.from_covariance([[1, 0.4], [0.4, 4]], n=250).sd.tolist()
            [1.0, 2.0]
        """
        labels, moments = given_moments(matrix, n, names)
        return cls(labels, given=moments)

    @classmethod
    def from_correlation(cls, correlation: Floats, *, n: int, names: Sequence[str]) -> Self:
        """From correlations that a part has worked out itself. Nothing is checked or copied."""
        return cls(tuple(names), given=Moments(n, correlation, np.ones(len(names))))

    def with_moments(self, *, n: int | None = None, correlation: Floats | None = None) -> Self:
        """The same table, with another effective sample size or other correlations."""
        moments = attrs.evolve(self._moments, n=self.n if n is None else n)
        if correlation is not None:
            moments = attrs.evolve(moments, correlation=correlation, factor=None)
        return attrs.evolve(self, given=moments, origin=None)

    @cached_property
    def n(self) -> int:
        """The sample size that the moments are worth, or `row_count` if there can be none.

        It is below `row_count` when cells are missing or columns adjusted for, and above it when
        the rows are a sample of a large file.
        """
        cases = self._cases
        if self._given or cases is None:
            return self._given.n if self._given else self.rows_used
        if not self.unordered and (cases.holes or cases.totals or cases.is_adjusted):
            with suppress(DataError):
                return self._moments.n
        return len(cases)

    @property
    def rows_used(self) -> int:
        """How many of the table's rows went into this, with or without holes."""
        if (cases := self._cases) is None:
            return self._saved_rows or self._moments.n
        return cases.totals.count if cases.totals else len(cases)

    @property
    def correlation(self) -> Floats:
        """The correlations, after any adjusting."""
        return self._moments.correlation

    @property
    def sd(self) -> Floats:
        """The standard deviations, after any adjusting."""
        return self._moments.sd

    @property
    def mean(self) -> Floats | None:
        """The means. None for a covariance matrix."""
        return self._moments.mean

    @cached_property
    def precision(self) -> Floats:
        """The inverse of the correlation matrix."""
        return read_only(self._moments.precision())

    @cached_property
    def rows(self) -> Floats:
        """Complete, adjusted rows, each column with mean 0 and mean square 1."""
        _ = self.cases  # refuses a table with no rows
        return read_only(self._moments.rows())

    @cached_property
    def filled(self) -> Bools | None:
        """Which cells of `rows` were missing and hold Gaussian draws. None if there are none."""
        self._refuse_unordered()
        if self._cases is None or not self._cases.holes:
            return None
        holes: Bools = np.isnan(self._cases.values(self._columns))
        return read_only(holes) if holes.any() else None

    @property
    def has_moments(self) -> bool:
        """Whether the moments can be had. This makes them, if so."""
        with suppress(DataError):
            return self._moments is not None
        return False

    @property
    def moments_made(self) -> bool:
        """Whether the moments have been given or asked for. This does not make them."""
        return self._made() is not None

    @property
    def moment_notes(self) -> tuple[str, ...]:
        """What is done to get the moments, such as EM. Empty if they cannot be had."""
        return self._moments.notes if self.has_moments else ()

    @property
    def row_notes(self) -> tuple[str, ...]:
        """What a method that reads `rows` must tell its user."""
        notes = []
        if self._cases is not None and self._cases.totals:
            notes.append(
                f"Where rows were needed, a seeded sample served: {self.row_count:,} of "
                f"{self._cases.totals.count:,}."
            )
        if not self.unordered and self.filled is not None:
            notes.append(
                "Where complete rows were needed, each missing cell was filled with a seeded "
                "Gaussian draw, given the rest of its row."
            )
        return tuple(notes)

    @property
    def _moments(self) -> Moments:
        return self._given or self.view(Data._estimate)

    def _made(self) -> Moments | None:
        return self._given or self._views.get(Data._estimate)

    def _estimate(self) -> Moments:
        self._refuse_unordered()
        if (cases := self._cases) is None:
            raise DataError(
                "This result was saved without moments: it has too many variables, or they have "
                "none. Give the table too: ck.Result.load(path, data=...), or --data."
            )
        if self._origin:
            # EM learns from every column, so with holes a part defers to the whole if it can.
            whole, at = self._origin
            if self.p == whole.p or whole.moments_made or (cases.holes and whole.has_moments):
                return whole._moments.select(at)
        with blamed_on(self.source):
            own = cases if self._columns is None else cases.only(self._columns)
            return Moments.of(own, self.names)

    def _refuse_unordered(self) -> None:
        if self.unordered:
            raise DataError(
                f"This needs numbers, but the categories of {listed(self.unordered)} have no "
                f"order. Give their order with {option('ordinal')}, adjust for them with "
                "--adjust, or leave them out with --exclude."
            )

    def _selected(self, names: tuple[str, ...], at: Ints, **changes: Any) -> Self:
        if made := self._made():
            return super()._selected(names, at, given=made.select(at), origin=None, **changes)
        return super()._selected(names, at, origin=(self, at), **changes)

    def _with_cases(self, cases: Cases, **changes: Any) -> Self:
        return super()._with_cases(cases, given=None, origin=None, **changes)


def scan_source(source: object, reading: Reading) -> Columns | Matrix:
    """A source after its one pass."""
    with opened(source, reading) as table:
        return table if isinstance(table, Matrix) else scanned(table, reading)


def data_of(content: Columns | Matrix, reading: Reading, path: str | None) -> Data:
    """The data in a source that has had its pass."""
    if isinstance(content, Columns):
        read = variables_of(content)
        fields = {alias: getattr(read, name) for alias, name in _READ.items()}
        fields.update(source=path, reading=reading)
        return Data(**fields)
    matrix, left_out = chosen_part(content, reading)
    data = Data.from_covariance(matrix.values, n=matrix.n, names=matrix.names)
    return attrs.evolve(
        data, notes=matrix.notes, left_out_because=left_out, source=path, reading=reading
    )
