"""The least and the greatest effect over the DAGs that one graph stands for."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache, cached_property
from typing import NamedTuple

import attrs
import numpy as np

from causalkit.analysis.effects.answer import ZERO, Adjustment, Range
from causalkit.analysis.effects.dags import Dags
from causalkit.analysis.effects.plans import AdjustmentPlan, Given, plan_of
from causalkit.analysis.equations import Equations, equations_of
from causalkit.analysis.parent_sets import MOST_SETS, closed, parent_sets, with_parents
from causalkit.arrays import Floats
from causalkit.data.data import Data
from causalkit.errors import GraphError
from causalkit.graph.adjustment import reached
from causalkit.graph.draws import Dag
from causalkit.graph.graph import Graph
from causalkit.graph.names import in_name_order
from causalkit.graph.pattern import Pattern
from causalkit.parts.least_squares import regress_each

ROUNDING = 1e-12  # in standard units, an effect this small is a zero that arithmetic has blurred

Solver = Callable[
    [Sequence[AdjustmentPlan]], Floats
]  # to [plan, part]: the total, direct and indirect
_Coefficients = Callable[[int, Given], dict[int, float]]  # from a child and its parents


class Ranges(NamedTuple):
    total: Range = ZERO
    direct: Range | None = ZERO
    indirect: Range | None = ZERO
    adjustments: tuple[Adjustment, ...] = ()

    def with_those(self, other: "Ranges") -> "Ranges":
        """The ranges over the DAGs of both. An equal set with another total is listed twice."""
        parts = zip(self[1:3], other[1:3], strict=True)
        direct, indirect = (a and b and _range([*a, *b]) for a, b in parts)
        total = _range([*self.total, *other.total])
        return Ranges(total, direct, indirect, _in_order([*self.adjustments, *other.adjustments]))


class Slopes:
    """For each set, the coefficient of x when any other variable is regressed on x and the set."""

    def __init__(self, covariance: Floats, x: int, given: Sequence[Sequence[int]]) -> None:
        self._covariance, self._count = covariance, len(given)
        anyone = np.zeros(len(given), dtype=np.int64)  # only the inverses are wanted
        fits = regress_each(covariance, anyone, [[x, *each] for each in given])
        self._fits = [(each.at, each.parents, each.inverse[:, 0].copy()) for each in fits]

    def on(self, y: int) -> Floats:
        values = np.zeros(self._count)
        for at, families, weights in self._fits:
            own = (weights * self._covariance[y, families]).sum(axis=1)
            values[at] = own * (families != y).all(axis=1)
        return np.where(np.abs(values) < ROUNDING, 0.0, values)


@attrs.frozen(slots=False, eq=False)
class LinearRanges:
    """The effects of a graph's linear equations. `data` has moments, and the graph's order."""

    data: Data
    graph: Graph
    member: Graph | None = None  # one of its DAGs, if that is at hand
    _totals: dict[int, dict[Dag, "_PathSums"]] = attrs.field(init=False, factory=dict)
    _causes: dict[int, tuple[list[list[int]], Slopes, Slopes]] = attrs.field(
        init=False, factory=dict
    )

    @cached_property
    def _equations(self) -> Equations:
        return equations_of(self.data, self.member or self.graph.dag())

    @property
    def _implied(self) -> Floats:
        # On these covariances, adjusting for a DAG's parents of x gives exactly that DAG's sum
        # over paths, so the effects agree with the coefficients of `fit`.
        return self._equations.implied

    @cached_property
    def _pattern(self) -> Pattern:
        return closed(self.graph)

    def ranges(self, cause: str, effect: str, unit: float) -> Ranges:
        """Over the DAGs that add no collider. A slope of 1 is an effect of `unit`."""
        data, pattern = self.data, self._pattern
        x, y = self.graph.index(cause), self.graph.index(effect)
        unit *= data.sd[y] / data.sd[x]
        sets, *slopes = self._of_cause(x)
        totals, plain = (each.on(y) for each in slopes)
        direct: Range | None = ZERO
        indirect: Range | None = _range(totals * unit)
        if y in pattern.children[x] | pattern.undecided[x]:
            direct, indirect = self._split(x, y, sets, totals, unit)
        adjustments = _adjustments(data.names, sets, totals * unit, plain * unit)
        return Ranges(_range(totals * unit), direct, indirect, adjustments)

    def _of_cause(self, x: int) -> tuple[list[list[int]], Slopes, Slopes]:
        """Its sets of parents, and its slopes given each: as implied, and in the table."""
        if not (found := self._causes.get(x)):
            sets = parent_sets(self._pattern, x, self.data.names[x])
            found = sets, Slopes(self._implied, x, sets), Slopes(self.data.correlation, x, sets)
            self._causes.clear()  # only one cause's are kept
            self._causes[x] = found
        return found

    def every_total(self) -> tuple[Floats, Floats]:
        """The ends of all the totals at once, as [cause, effect] in standard units."""
        low, high = self._equations.total.copy(), self._equations.total.copy()
        families = [
            [x, *parents]
            for x, undecided in enumerate(self._pattern.undecided)
            if undecided
            for parents in parent_sets(self._pattern, x, self.data.names[x])
        ]
        anyone = np.zeros(len(families), dtype=np.int64)  # only the inverses are wanted
        for fitted in regress_each(self._implied, anyone, families) if families else ():
            for family, weights in zip(fitted.parents, fitted.inverse[:, 0], strict=True):
                row, x = weights @ self._implied[family], family[0]
                row[family] = row[np.abs(row) < ROUNDING] = 0.0
                np.minimum(low[x], row, out=low[x])
                np.maximum(high[x], row, out=high[x])
        return low, high

    def _split(
        self, x: int, y: int, sets: list[list[int]], totals: Floats, unit: float
    ) -> tuple[Range | None, Range | None]:
        """The direct and indirect effects, which depend on the parents of x and of y together."""
        name, pattern = self.data.names[y], self._pattern
        try:
            families = parent_sets(pattern, y, name)
        except GraphError:
            return None, None
        others = [[each for each in family if each != x] for family in families]
        values = Slopes(self._implied, x, others).on(y) * [x in family for family in families]
        if len(sets) > 1 < len(families) and len(sets) * len(families) > MOST_SETS:
            return _range(values * unit), None
        direct, gaps = dict(zip(map(tuple, families), values.tolist(), strict=True)), []
        for parents, total in zip(sets, totals.tolist(), strict=True):
            decided = with_parents(pattern, x, parents) if len(families) > 1 else pattern
            gaps += [total - direct[tuple(family)] for family in parent_sets(decided, y, name)]
        return _range(values * unit), _range(gap * (abs(gap) >= ROUNDING) * unit for gap in gaps)

    def refitted(self, dags: Iterable[Dag], x: int, y: int, unit: float) -> Ranges:
        """Over DAGs on the same variables that are not equivalent: each has its own equations."""
        data, found = self.data, set()
        if x not in self._totals:  # only one cause's are kept
            self._totals.clear()
            self._totals[x] = {dag: _PathSums(self._slopes, dag, x) for dag in dags}
        for dag, totals in self._totals[x].items():
            direct = self._slopes(y, dag.parents[y])[x] if x in dag.parents[y] else 0.0
            found.add((dag.parents[x], totals[y], direct))
        sets, total, own = zip(*found, strict=True)
        unit *= data.sd[y] / data.sd[x]
        plain = Slopes(data.correlation, x, sets).on(y)
        return _of_dags(data.names, sets, *(np.array(each) * unit for each in (total, own, plain)))

    @cached_property
    def _slopes(self) -> _Coefficients:
        correlation = self.data.correlation

        @cache
        def of_family(child: int, parents: Given) -> dict[int, float]:
            (fitted,) = regress_each(correlation, np.array([child]), [parents])
            return dict(zip(parents, fitted.coefficients[0].tolist(), strict=True))

        return of_family


class _PathSums(dict[int, float]):
    """The total effect of `x` on each variable of a linear DAG, worked out when it is asked for."""

    def __init__(self, slopes: _Coefficients, dag: Dag, x: int) -> None:
        super().__init__({x: 1.0})
        self._slopes, self._dag, self._below = slopes, dag, reached(dag.children, [x])

    def __missing__(self, node: int) -> float:
        pending = [node]  # no recursion, as a chain may be longer than the stack
        while pending:
            at = pending[-1]
            steps = self._slopes(at, self._dag.parents[at]) if at in self._below else {}
            if unknown := [parent for parent in steps if parent not in self]:
                pending += unknown
            else:
                self[pending.pop()] = sum((self[a] * slope for a, slope in steps.items()), 0.0)
        return self[node]


def by_adjustment(dags: Dags, names: Sequence[str], x: int, y: int, solve: Solver) -> Ranges:
    """Over some DAGs, where the equations are no straight lines: each DAG's own estimate."""
    cases = set()
    for plan, draws in dags.plans(x, y):
        parents, has_path = dags.one_of(draws).parents, bool(draws & dags.reached(x).get(y, 0))
        cases.add((parents[x], plan, has_path, x in parents[y]))
    sets, plans, path, edge = zip(*sorted(cases), strict=True)
    if not any(path):
        return Ranges()
    plain = [plan_of(set(each) - {y}) for each in sets]
    values, checks = np.split(solve([*plans, *plain]), 2)
    total, direct = values[:, 0] * path, values[:, 1] * edge
    return _of_dags(names, sets, total, direct, checks[:, 0] * [y not in each for each in sets])


def by_one_set(given: Sequence[str], value: float, direct: bool, indirect: bool) -> Ranges:
    """Where there may be hidden causes, an edge beside another path need be no direct effect."""
    total, adjustments = Range(value, value), (Adjustment(tuple(given), value, value),)
    if direct and indirect:
        return Ranges(total, None, None, adjustments)
    return Ranges(total, total if direct else ZERO, total if indirect else ZERO, adjustments)


def _of_dags(
    names: Sequence[str],
    sets: Sequence[Sequence[int]],
    total: Floats,
    direct: Floats,
    plain: Floats,
) -> Ranges:
    adjustments = _adjustments(names, sets, total, plain)
    return Ranges(_range(total), _range(direct), _range(total - direct), adjustments)


def _adjustments(
    names: Sequence[str], sets: Sequence[Sequence[int]], totals: Floats, plain: Floats
) -> tuple[Adjustment, ...]:
    return _in_order(
        Adjustment(tuple(in_name_order(names[each] for each in given)), total + 0.0, slope + 0.0)
        for given, total, slope in zip(sets, totals.tolist(), plain.tolist(), strict=True)
    )


def _in_order(adjustments: Iterable[Adjustment]) -> tuple[Adjustment, ...]:
    distinct = {(float(f"{each.total:.7g}"), each.given): each for each in adjustments}
    return tuple(distinct[key] for key in sorted(distinct))


def _range(values: Iterable[float]) -> Range:
    ordered = sorted(map(float, values))
    return Range(ordered[0] + 0.0, ordered[-1] + 0.0)
