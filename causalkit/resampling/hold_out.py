"""Confidence intervals, from rows that had no say in the graph."""

from functools import cached_property
from typing import Any

import attrs
import numpy as np

from causalkit.algorithm import AlgorithmLike
from causalkit.analysis.effects import Range
from causalkit.analysis.fit import ByArrow, Fit
from causalkit.analysis.fit.fitted import ends_of
from causalkit.analysis.graph_data import refuse_categories
from causalkit.arrays import Ints
from causalkit.data.data import Data
from causalkit.defaults import DEFAULT_ALGORITHM
from causalkit.discovery import discover, take_table_options
from causalkit.errors import DataError
from causalkit.experiments.usual import usual_rows
from causalkit.options import check_share
from causalkit.parts.run import Run
from causalkit.result import Result

_GROUPS = 30  # of the jackknife; more would narrow an interval by under 5%
_FEWEST_ROWS = 10


@attrs.frozen(slots=False, eq=False, repr=False, kw_only=True)
class HeldOut(Fit):
    """The fit, on held-out rows, of the graph that the other rows chose. `hold_out` makes one.

    Attributes:
        result: The search of the other rows.
        level: Of the confidence intervals.
        intervals: A (low, high) pair for each coefficient, at [cause, effect].

    Example:
        >>> held = ck.hold_out(ck.example(), "pc", columns=["bmi", "bp"])
        >>> held.result.data.n, held.n
        (309, 133)
    """

    result: Result
    level: float
    _errors: ByArrow[float]
    intervals: ByArrow[Range]

    @cached_property
    def standard_errors(self) -> ByArrow[float]:
        """By the jackknife, which needs neither a true graph nor Gaussian noise."""
        return self._errors

    def is_linear(self, name: str) -> bool:
        """True: the intervals are those of straight lines."""
        return True

    def _caveat(self) -> str:
        return (
            f"{self.result.data.row_count:,} rows chose the graph, and {self.data.row_count:,} "
            f"others gave these figures. Low and high bound a {100 * self.level:g}% confidence "
            "interval for that coefficient of that equation. They do not show that it is causal."
        )

    def _spread(self) -> dict[str, ByArrow[float]]:
        return super()._spread() | ends_of(self.intervals)


def hold_out(
    data: Any,
    algorithm: AlgorithmLike = DEFAULT_ALGORITHM,
    *,
    share: float = 0.3,
    level: float = 0.95,
    seed: int = 0,
    **options: Any,
) -> HeldOut:
    """Search without a share of the rows, and then fit the graph on those.

    The split and the search are one call, so the rows behind an interval cannot have chosen the
    graph.

    Args:
        data: A table, in any form that `discover` takes.
        algorithm: A name, a `part` or an `Algorithm`.
        share: Of the rows, to hold out.
        level: Of the confidence intervals.
        seed: Of the split and of the search.
        **options: Those of `discover`.

    Example:
        >>> held = ck.hold_out(ck.example(), "pc", columns=["bmi", "bp"])
        >>> low, high = held.intervals["bmi", "bp"]
        >>> 0 < low < high
        True
    """
    from scipy.special import stdtrit

    check_share("share", share)
    check_share("level", level)
    table = Data.read(data, **take_table_options(algorithm, options))
    refuse_categories(table, "An interval for each coefficient")
    searched, held = _split(table, share, Run(seed).seed)
    result = discover(_part(table, searched), algorithm, seed=seed, **options)
    graph = result.graph if result.graph.kind == "pag" else result.dag()
    held = held[np.isin(held, usual_rows(table, result.changes))]
    groups = _jackknife_groups(table, held)
    fitted = Fit(_part(table, held), graph)
    without_each = [
        list(Fit(_part(table, np.setdiff1d(held, group)), graph).coefficients.values())
        for group in groups
    ]
    spread = np.sqrt((len(groups) - 1) * np.var(without_each, axis=0))
    errors = ByArrow(zip(fitted.coefficients, spread.tolist(), strict=True))
    t = float(stdtrit(len(groups) - 1, (1 + level) / 2))
    intervals = ByArrow(
        (arrow, Range(value - t * errors[arrow], value + t * errors[arrow]))
        for arrow, value in fitted.coefficients.items()
    )
    return HeldOut(
        fitted.data, result.graph, result=result, level=level, errors=errors, intervals=intervals
    )


def _split(table: Data, share: float, seed: int) -> tuple[Ints, Ints]:
    """The rows to search and the rows to hold out."""
    count, clusters, rng = table.row_count, table.clusters, np.random.default_rng(seed)
    cut, gap = count - round(share * count), 0
    if clusters is None:
        order = rng.permutation(count)
    elif table.dependence.by_subject:
        rank = rng.permutation(clusters.max() + 1)[clusters]
        order = np.argsort(rank, kind="stable")
        cut = int(np.count_nonzero(rank < min(rank[order[min(cut, count - 1)]], rank.max() - 1)))
    else:  # neighbours in time share values, so they stay together, with a gap between the parts
        order, gap = np.argsort(clusters, kind="stable"), table.lags
    if min(cut - gap, count - cut) < _FEWEST_ROWS:
        raise DataError(
            f"Holding out {count - cut} of {count} rows leaves one part with under {_FEWEST_ROWS}."
        )
    return order[: cut - gap], order[cut:]


def _jackknife_groups(table: Data, held: Ints) -> list[Ints]:
    """Runs of the held rows, none of which splits a subject."""
    units = np.arange(len(held))
    if table.clusters is not None and table.dependence.by_subject:
        units = np.cumsum(np.diff(table.clusters[held], prepend=table.clusters[held[0]]) != 0)
    firsts = [each[0] for each in np.array_split(np.unique(units), min(_GROUPS, units[-1] + 1))]
    return np.split(held, units.searchsorted(firsts[1:]))


def _part(table: Data, rows: Ints) -> Data:
    try:
        part = table.take(np.sort(rows))
        part.correlation  # noqa: B018  (finds a constant or collinear column now)
    except DataError as error:
        raise DataError(f"A part of {len(rows):,} rows cannot stand alone. {error}") from error
    return part
