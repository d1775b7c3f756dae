"""A `Formula` over several environments, in which every family chooses its own changes."""

import math
from collections.abc import Collection
from functools import cached_property
from typing import NamedTuple

import attrs
import numpy as np

from causalkit.arrays import Bools, Floats, Ints, read_only
from causalkit.data.data import Data
from causalkit.experiments.design import Design
from causalkit.experiments.moments import Grouped, grouped, within
from causalkit.experiments.regression import Verdict, Weighing, new_weighing, verdict_in, weigh
from causalkit.kernels import formulas
from causalkit.kernels.compile import kernel, runner
from causalkit.kernels.family_cache import (
    CHEAP,
    FamilyCache,
    family_key,
    new_cache,
    recall,
    remember,
)
from causalkit.kernels.formulas import Linear, formula_cost, regress_changes, regress_family
from causalkit.kernels.handles import toggled
from causalkit.parts.bound_scorer import BoundScorer
from causalkit.parts.compiled import Compiled

_MOST_PARENTS = 40  # of a family that may change; a larger one is priced on the pooled rows
_FEW_ADDITIONS = 30  # which are all weighed: a search of so few variables takes no time


class _Workspace(NamedTuple):
    moments: Grouped
    starts: Ints  # of each child in `watched` and `prices`
    watched: Ints
    prices: Floats
    tails: Floats
    cache: FamilyCache
    formula: Linear
    pooled: Linear  # this and the next screen the additions
    within: Linear
    weighing: Weighing
    members: Ints
    moves: Ints
    marks: Bools  # all true, and then the additions that pass a screen


@attrs.frozen(slots=False, eq=False)
class Lines:
    """The linear Gaussian model of a table's environments."""

    data: Data
    design: Design

    @cached_property
    def moments(self) -> Grouped:
        return grouped(self.data.rows[self.design.order], self.design.counts)

    @cached_property
    def tails(self) -> Floats:
        """Half the excess kurtosis of what the others leave of each, in the largest environment."""
        rows = self.data.rows[self.design.order[self.design.starts[-2] :]][:5000]
        rows = rows - rows.mean(axis=0)
        if len(rows) > 2 * self.data.p:
            rows = rows @ np.linalg.inv(rows.T @ rows + 1e-6 * len(rows) * np.eye(self.data.p))
        return tails_of(rows)

    def verdict(self, child: int, parents: Collection[int], watch: Bools) -> Verdict:
        """Which of the environments in `watch` a family changes in."""
        watched = np.flatnonzero(watch & np.isfinite(self.design.prices[child]))
        members = np.array([*sorted(parents), child])
        prices = self.design.prices[child, watched]
        return weighed(self.moments, members, watched, prices, self.tails[child])[1]

    def scorer(self, base: BoundScorer, watch: Bools) -> Compiled:
        """`base`, with the changes that `watch` allows, as [variable, environment]."""
        p, watch = self.data.p, watch & np.isfinite(self.design.prices)
        starts, watched = np.append(0, watch.sum(axis=1).cumsum()), np.nonzero(watch)[1].copy()
        most = int(np.diff(starts).max())
        cache = new_cache(p, min(int(math.log2(p)) + 13, 21))
        shared = self.moments, starts, watched, self.design.prices[watch], self.tails, cache
        correlations = self.data.correlation, within(self.moments)

        def workspace() -> _Workspace:
            formula = base.linear(p)
            pooled, apart = (_screen(formula, each, self.data.n) for each in correlations)
            weighing = new_weighing(most, min(p, _MOST_PARENTS + 1))
            members, moves = np.zeros((2, 2 * p + 2), dtype=np.int64)
            marks = np.ones((2, p), dtype=bool)
            return _Workspace(*shared, formula, pooled, apart, weighing, members, moves, marks)

        return Compiled(
            kernel=_with_changes,
            workspace=workspace,
            steps=150 + 200 * len(watched) / p,
            needs_rows=True,
            edge_cost=base.traits.edge_cost,
            dag_cost=base.traits.dag_cost,
        )


def weighed(
    moments: Grouped, members: Ints, watched: Ints, prices: Floats, tails: float
) -> tuple[float, Verdict]:
    """`weigh`, from Python."""
    work = new_weighing(len(watched), len(members))
    steps = (len(watched) + 1) * (200 + 5 * len(members) ** 2)
    saved = runner(weigh, steps)(moments, members, watched, prices, float(tails), work)
    return saved, verdict_in(work, watched, len(moments.starts) - 1)


def tails_of(residuals: Floats) -> Floats:
    """Half of each column's excess kurtosis, less two standard errors of a Gaussian one's."""
    squares = np.square(residuals)
    kurtosis = np.square(squares).mean(axis=0) / np.maximum(squares.mean(axis=0) ** 2, 1e-300)
    return np.asarray(np.maximum(kurtosis - 3 - 2 * math.sqrt(24 / len(residuals)), 0) / 2)


def _screen(formula: Linear, correlation: Floats, n: int) -> Linear:
    """Lets through a parent that gains more than the least at which any search takes one."""
    p, terms = len(correlation), np.zeros(formula.terms.shape)
    price = formula_cost(formula, 0, 1, 1.0, 0.0) - formula_cost(formula, 0, 0, 1.0, 0.0)
    terms[formulas.VARIANCE] = n / 2
    terms[formulas.CONSTANT] = max(min(price, math.log(p)) - 1.5, 0.0) * np.arange(p + 1)
    return formulas.new_linear(read_only(np.ascontiguousarray(correlation)), terms, 0.0, p)


@kernel
def _with_changes(
    work: _Workspace, child: int, parents: Ints, toggles: Ints, costs: Floats
) -> None:
    """An addition that gains next to nothing, pooled or not, is priced as gaining nothing."""
    size, count, passed = len(parents), len(toggles), work.marks[1]
    costs[count] = _cost(work, child, toggled(parents, toggles, count, work.members))
    if count <= size + _FEW_ADDITIONS:
        for i in range(count):
            costs[i] = _cost(work, child, toggled(parents, toggles, i, work.members))
        return
    for v in range(len(passed)):
        passed[v] = False
    for screen in range(1 + (work.starts[child + 1] > work.starts[child])):
        linear = work.within if screen else work.pooled
        for i in range(
            regress_changes(linear, child, parents, size, work.marks[0], 0.0, True, work.moves)
        ):
            passed[work.moves[i]] = True
    idle = costs[count] + formula_cost(work.formula, child, size + 1, 1.0, 0.0)
    idle -= formula_cost(work.formula, child, size, 1.0, 0.0)
    for i in range(count):
        costs[i] = idle
        if passed[toggles[i]]:
            costs[i] = _cost(work, child, toggled(parents, toggles, i, work.members))


@kernel
def _cost(work: _Workspace, child: int, size: int) -> float:
    """The formula, at the residual variance that would fit the rows as well as the changes do."""
    members, first, last = work.members, work.starts[child], work.starts[child + 1]
    key = family_key(work.cache, child, members, size)
    cost = recall(work.cache, CHEAP, key)
    if not math.isnan(cost):
        return cost
    variance, logdet = regress_family(work.formula, child, members, size)
    if last > first and size <= _MOST_PARENTS:
        members[size] = child
        watched, prices = work.watched[first:last], work.prices[first:last]
        tails = work.tails[child]
        saved = weigh(work.moments, members[: size + 1], watched, prices, tails, work.weighing)
        variance *= math.exp(-2 * saved / work.moments.starts[-1])
    cost = formula_cost(work.formula, child, size, variance, logdet)
    remember(work.cache, CHEAP, key, cost)
    return cost
