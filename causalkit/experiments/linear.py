"""A `Formula` over several environments, in which every family chooses its own changes."""

import math
from collections.abc import Collection
from functools import cache
from typing import NamedTuple, Self

import attrs
import numpy as np

from causalkit.arrays import Bools, Floats, Ints, read_only
from causalkit.data.data import Data
from causalkit.experiments.design import Design
from causalkit.experiments.drift import Drift, weigh_drifting
from causalkit.experiments.moments import Grouped, grouped, within
from causalkit.experiments.regression import Verdict, Weighing, new_weighing, verdict_in, weigh
from causalkit.graph.pattern import Pattern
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
_NEVER = 100.0  # nits against a change that is not allowed for
_DRIFTS = (0.0, 0.025, 0.05, 0.1, 0.15, 0.2, 0.3, 0.45, 0.7)  # that are tried, for each kind
_NO_DRIFT, _DRIFT_PRICE = Drift(0.0, 0.0, 0.0), 3 * math.log(len(_DRIFTS))  # nits, to name one


class _Workspace(NamedTuple):
    moments: Grouped
    starts: Ints  # of each child in `watched` and `prices`
    watched: Ints
    prices: Floats
    tails: Floats
    drift: Drift
    cache: FamilyCache
    formula: Linear
    pooled: Linear  # this and the next screen the additions
    within: Linear
    weighing: Weighing
    members: Ints
    moves: Ints
    marks: Bools  # all true, and then the additions that pass a screen


@attrs.frozen(eq=False)
class LinearModel:
    """The linear Gaussian model of a table's environments."""

    data: Data
    design: Design
    moments: Grouped
    tails: Floats  # half the excess kurtosis of what the other variables leave of each
    drift: Drift | None = None

    @classmethod
    def of(cls, data: Data, design: Design) -> Self:
        rows = data.rows[design.order[design.starts[-2] :]][:5000]  # of the largest environment
        rows = rows - rows.mean(axis=0)
        if len(rows) > 2 * data.p:
            rows = rows @ np.linalg.inv(rows.T @ rows + 1e-6 * len(rows) * np.eye(data.p))
        return cls(data, design, grouped(data.rows[design.order], design.counts), tails_of(rows))

    def verdict(self, child: int, parents: Collection[int], watch: Bools) -> Verdict:
        """Which of the environments in `watch` a family changes in."""
        watched, prices = self._priced(child, watch)
        members = np.array([*sorted(parents), child])
        return weighed(self.moments, members, watched, prices, self.tails[child], self.drift)

    def _priced(self, child: int, watch: Bools) -> tuple[Ints, Floats]:
        """The environments to weigh, and the log odds against a change in each."""
        prices = np.where(watch, self.design.prices[child], np.inf)
        if self.drift:
            return np.arange(len(prices)), np.minimum(prices - self.design.margins[child], _NEVER)
        return np.flatnonzero(np.isfinite(prices)), prices[np.isfinite(prices)]

    def likeliest_drift(self, dag: Pattern) -> Drift | None:
        """For the families of a DAG. None if they are likelier with none."""

        @cache
        def saved(drift: Drift | None) -> float:
            model, anywhere = (
                attrs.evolve(self, drift=drift),
                np.ones(len(self.design.labels), bool),
            )
            return sum(model.verdict(*family, anywhere).saved for family in enumerate(dag.parents))

        drift = self.drift or Drift(0.2, 0.1, 0.1)
        for field in 2 * Drift._fields:
            drift = max((drift._replace(**{field: each}) for each in _DRIFTS), key=saved)
        return drift if saved(drift) > max(saved(None), saved(_NO_DRIFT)) + _DRIFT_PRICE else None

    def scorer(self, base: BoundScorer, watch: Bools) -> Compiled:
        """`base`, with the changes that `watch` allows, as [variable, environment]."""
        p, priced = self.data.p, [self._priced(*each) for each in enumerate(watch)]
        watched, prices = map(np.concatenate, zip(*priced, strict=True))
        starts = np.cumsum([0, *(len(each) for each, _ in priced)])
        most = int(np.diff(starts).max())
        known = new_cache(p, min(int(math.log2(p)) + 13, 21))
        shared = (
            self.moments,
            starts,
            watched,
            prices,
            self.tails,
            self.drift or _NO_DRIFT,
            known,
        )
        correlations = self.data.correlation, within(self.moments)

        def workspace() -> _Workspace:
            formula = base.linear(p)
            pooled, apart = (_screen(formula, each, self.data.n) for each in correlations)
            weighing = new_weighing(most, min(p, _MOST_PARENTS + 1))
            members, moves = np.zeros((2, 2 * p + 2), dtype=np.int64)
            marks = np.ones((2, p), dtype=bool)
            return _Workspace(*shared, formula, pooled, apart, weighing, members, moves, marks)

        return Compiled(
            kernel=_with_drift if self.drift else _with_changes,
            workspace=workspace,
            steps=150 + (2000 if self.drift else 200) * len(watched) / p,
            needs_rows=True,
            edge_cost=base.traits.edge_cost,
            dag_cost=base.traits.dag_cost,
        )


def weighed(
    moments: Grouped,
    members: Ints,
    watched: Ints,
    prices: Floats,
    tails: float,
    drift: Drift | None = None,
) -> Verdict:
    """`weigh` or `weigh_drifting`, from Python."""
    work = new_weighing(len(watched), len(members))
    steps = (len(watched) + 1) * (200 + 5 * len(members) ** 2) * (5 if drift else 1)
    saved = runner(_saved, steps)(moments, members, watched, prices, float(tails), drift, work)
    return verdict_in(work, watched, len(moments.starts) - 1, saved)


@kernel(inline=True)
def _saved(
    moments: Grouped,
    members: Ints,
    watched: Ints,
    prices: Floats,
    tails: float,
    drift: Drift | None,
    work: Weighing,
) -> float:
    """Only the branch that is taken gets compiled, as numba knows whether an argument is None."""
    if drift is None:
        return weigh(moments, members, watched, prices, tails, work)
    return weigh_drifting(moments, members, watched, prices, drift, work)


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
    _price(work, None, child, parents, toggles, costs)


@kernel
def _with_drift(work: _Workspace, child: int, parents: Ints, toggles: Ints, costs: Floats) -> None:
    _price(work, work.drift, child, parents, toggles, costs)


@kernel
def _price(
    work: _Workspace, drift: Drift | None, child: int, parents: Ints, toggles: Ints, costs: Floats
) -> None:
    """An addition that gains next to nothing, pooled or not, is priced as gaining nothing."""
    size, count, passed = len(parents), len(toggles), work.marks[1]
    costs[count] = _cost(work, drift, child, toggled(parents, toggles, count, work.members))
    if count <= size + _FEW_ADDITIONS:
        for i in range(count):
            costs[i] = _cost(work, drift, child, toggled(parents, toggles, i, work.members))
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
            costs[i] = _cost(work, drift, child, toggled(parents, toggles, i, work.members))


@kernel
def _cost(work: _Workspace, drift: Drift | None, child: int, size: int) -> float:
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
        family, tails = members[: size + 1], work.tails[child]
        saved = _saved(work.moments, family, watched, prices, tails, drift, work.weighing)
        variance *= math.exp(-2 * saved / work.moments.starts[-1])
    cost = formula_cost(work.formula, child, size, variance, logdet)
    remember(work.cache, CHEAP, key, cost)
    return cost
