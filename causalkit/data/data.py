"""A table as algorithms see it."""

from collections.abc import Sequence
from functools import cached_property
from numbers import Real
from typing import Any, Self

import attrs
import numpy as np
from numpy.typing import ArrayLike

from causalkit.arrays import Bools, Floats, Ints, read_only
from causalkit.data.cases import Cases, Estimate
from causalkit.data.collinear import check_independent
from causalkit.data.factor import Factor
from causalkit.data.limits import check_names, check_rows
from causalkit.data.matrix import correlation_of
from causalkit.data.reading import DEFAULTS, Reading
from causalkit.errors import DataError, unknown


@attrs.frozen(slots=False, eq=False, repr=False)
class Data:
    """Named variables with their moments and, on demand, their rows.

    `n` is the sample size that the moments are worth. It is below `row_count` when cells were
    missing or columns adjusted for, and above it when `rows` is a sample of a large file.
    """

    names: tuple[str, ...]
    n: int
    correlation: Floats
    sd: Floats
    mean: Floats | None = None
    notes: tuple[str, ...] = ()
    left_out: tuple[str, ...] = ()
    tiers: tuple[tuple[str, ...], ...] = ()  # of lagged copies, oldest first
    source: str | None = None
    unmeasured: tuple[tuple[str, str], ...] = ()  # pairs almost never seen in the same row
    ranked: bool = False  # the values are normal scores
    reading: Reading = DEFAULTS  # the options that it was read with
    _cases: Cases | None = None
    _columns: Ints | None = None  # where the variables are among the cases' columns
    _factor: Factor | None = None

    def __attrs_post_init__(self) -> None:
        read_only(self.correlation)

    def __repr__(self) -> str:
        return f"<Data: {self.p} variables, n = {self.n}>"

    @staticmethod
    def read(source: object, **options: Any) -> "Data":
        """Read a path, an array or a data frame. docs/data.md lists the options."""
        from causalkit.data.load import load

        return load(source, **options)

    @staticmethod
    def from_rows(rows: ArrayLike, names: Sequence[str] | None = None) -> "Data":
        """From an array with one row a case, and NaN for a missing cell.

        Unlike `read`, this takes no column for an identifier, a date or a counter.
        """
        from causalkit.data.load import load_rows

        return load_rows(rows, names)

    @classmethod
    def from_covariance(
        cls, matrix: ArrayLike, *, n: int, names: Sequence[str] | None = None
    ) -> Self:
        """From a covariance or correlation matrix of `n` rows."""
        try:
            covariance = np.asarray(matrix, dtype=float)
        except (TypeError, ValueError) as error:
            raise DataError(f"The matrix must hold only numbers: {error}.") from error
        if covariance.ndim != 2 or len(covariance) != covariance.shape[1]:
            raise DataError(f"The matrix must be square, not of shape {covariance.shape}.")
        if not isinstance(n, Real) or n % 1 != 0:
            raise DataError(f"n, the number of rows, must be a whole number, not {n!r}.")
        check_rows(int(n))
        labels = names_for(
            len(covariance), getattr(matrix, "columns", None) if names is None else names
        )
        check_names(labels)
        correlation, sd = correlation_of(covariance, labels)
        factor = check_independent(correlation, int(n), labels)
        return cls(labels, int(n), correlation, sd, factor=factor)

    @classmethod
    def from_correlation(cls, correlation: Floats, *, n: int, names: Sequence[str]) -> Self:
        """From correlations that a part has worked out itself. Nothing is checked or copied."""
        return cls(tuple(names), n, correlation, np.ones(len(names)))

    def with_moments(self, *, n: int | None = None, correlation: Floats | None = None) -> Self:
        """The same table, with another effective sample size or other correlations."""
        own = self.correlation if correlation is None else correlation
        return attrs.evolve(self, n=self.n if n is None else n, correlation=own)

    @property
    def p(self) -> int:
        """The number of variables."""
        return len(self.names)

    @cached_property
    def precision(self) -> Floats:
        """The inverse of the correlation matrix."""
        factor = self._own_factor() or Factor.of(self.correlation)
        if factor is None or not (factor is self._factor or factor.leaves(1e-13)):
            raise DataError(
                f"This needs more rows than columns, and there are {self.n} rows and {self.p} "
                "columns. The algorithm 'auto' works on such tables."
            )
        return read_only(factor.inverse())

    # Rows

    @property
    def has_rows(self) -> bool:
        return self._cases is not None

    @property
    def row_count(self) -> int:
        """The length of `rows`, without making them."""
        return len(self._held()[0].values)

    @cached_property
    def rows(self) -> Floats:
        """Complete rows, each column with mean 0 and mean square 1."""
        cases, columns = self._held()
        return read_only(cases.standardised(columns))

    @cached_property
    def filled(self) -> Bools | None:
        """Which cells of `rows` were missing and hold Gaussian draws. None if there are none."""
        if self._cases is None or self._cases.incomplete is None:
            return None
        cases, columns = self._held()
        holes: Bools = np.isnan(cases.values)[:, columns]
        return read_only(holes) if holes.any() else None

    @property
    def row_notes(self) -> tuple[str, ...]:
        """What a method that reads `rows` must tell its user."""
        notes = []
        if self._cases and self._cases.sampled_from:
            notes.append(
                f"Where rows were needed, a seeded sample served: {self.row_count:,} of "
                f"{self._cases.sampled_from:,}."
            )
        if self.filled is not None:
            notes.append(
                "Where complete rows were needed, each missing cell was filled with a seeded "
                "Gaussian draw, given the rest of its row."
            )
        return tuple(notes)

    # Parts of the table

    def select(self, names: Sequence[str]) -> Self:
        """These variables, in this order."""
        if (names := tuple(names)) == self.names:
            return self
        check_names(names)
        position = {name: index for index, name in enumerate(self.names)}
        if absent := [name for name in names if name not in position]:
            raise DataError(unknown("variable", absent[0], self.names))
        at, kept = np.array([position[name] for name in names]), set(names)
        correlation = np.empty((len(at), len(at)))
        for start in range(0, len(at), 64):  # several times as fast as np.ix_
            correlation[start : start + 64] = self.correlation[at[start : start + 64]].take(at, 1)
        factor = self._own_factor() if len(at) == self.p else None
        return attrs.evolve(
            self,
            names=names,
            correlation=correlation,
            sd=self.sd[at],
            mean=None if self.mean is None else self.mean[at],
            tiers=tuple(tuple(name for name in tier if name in kept) for tier in self.tiers),
            unmeasured=tuple(pair for pair in self.unmeasured if kept.issuperset(pair)),
            columns=at if self._columns is None else self._columns[at],
            factor=factor and factor.reordered(at, correlation),
        )

    def take(self, indices: ArrayLike) -> Self:
        """The same variables, estimated afresh from the rows at `indices`, which may repeat.

        Missing cells stay missing, so nothing leaks in from other rows. Raises DataError if a
        variable is constant or collinear in these rows.
        """
        cases, columns = self._held()
        try:
            at = np.arange(len(cases.values))[np.asarray(indices)]
        except IndexError as error:
            raise DataError(f"Cannot take these of {len(cases.values)} rows: {error}.") from error
        check_rows(at.size)
        estimate = cases.take(at.ravel(), columns).estimate(self.names)
        return attrs.evolve(self, columns=None, **fields_of(estimate))

    def _own_factor(self) -> Factor | None:
        """The factor, unless `attrs.evolve` has replaced the matrix that it belongs to."""
        return self._factor if self._factor and self._factor.matrix is self.correlation else None

    def _held(self) -> tuple[Cases, Ints]:
        if self._cases is None:
            raise DataError("This needs the rows of the table, but only its covariances are known.")
        return self._cases, np.arange(self.p) if self._columns is None else self._columns


def fields_of(estimate: Estimate) -> dict[str, Any]:
    """The arguments of `Data` that an estimate settles."""
    incomplete = estimate.cases.incomplete
    return {**estimate._asdict(), "unmeasured": incomplete.unmeasured if incomplete else ()}


def names_for(p: int, names: Sequence[object] | None) -> tuple[str, ...]:
    """The names of `p` columns: those given, or x0, x1 and so on."""
    if names is None:
        return tuple([f"x{index}" for index in range(p)])
    if len(names) != p:
        raise DataError(f"There are {len(names)} names for {p} columns.")
    return tuple(map(str, names))
