"""The regression that answers one question, from the rows or else from the moments."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import compress
from typing import Self

import attrs
import numpy as np

from causalkit.analysis.effects import pooling
from causalkit.analysis.effects.design import Design
from causalkit.analysis.effects.features import basis_of, determining
from causalkit.analysis.effects.plans import AdjustmentPlan, Given
from causalkit.analysis.effects.question import Question
from causalkit.analysis.effects.regression import from_moments, from_rows
from causalkit.analysis.effects.selection import with_terms
from causalkit.analysis.effects.variance import Estimates
from causalkit.analysis.graph_data import NEEDS_TABLE
from causalkit.arrays import Floats
from causalkit.data.data import Data
from causalkit.errors import DataError, GraphError, listed

# Plans, where each takes a logit or many fillings of holes. So much work takes a few seconds.
_FEWEST_SLOW, _MOST_SLOW, _WORK = 6, 24, 10**9
_RIVAL = 0.2  # the share at which a second plan has a say in the curves
_BENT = 2  # standard errors between a line's answer and the curves', past which the line is wrong


@attrs.frozen(slots=False, eq=False)
class OutcomeModel:
    data: Data
    question: Question
    plans: Counter[AdjustmentPlan]  # the likeliest first
    design: Design | None  # None without rows or plans

    @classmethod
    def of(cls, data: Data, question: Question, plans: Counter[AdjustmentPlan]) -> Self:
        plans = Counter(dict(plans.most_common()))
        if not data.has_rows or not plans:
            return cls(data, question, plans, None)
        design = _over(Design(data, question, ()), list(plans))
        if design.classes or design.filling_count:
            size = len(design.columns(next(iter(plans)).direct)) * (len(design.classes) or 1)
            work = data.row_count * size**2 * (design.filling_count or 1)
            plans = pooling.fewer(plans, min(max(_WORK // work, _FEWEST_SLOW), _MOST_SLOW))
        (best, _), *rest = plans.most_common(2)
        rivals = [plan.given for plan, count in rest if count >= _RIVAL * plans.total()]
        design = with_terms(_over(design, list(plans)), [best.given, best.direct, *rivals])
        return cls(data, question, plans, design)

    @property
    def likeliest(self) -> Given:
        return next(iter(self.plans)).given

    @cached_property
    def unit(self) -> float | None:
        """The leading effect if the slope is 1. None if the outcome's level is no line's."""
        levels, own = self.question.levels, self.data.levels[self.data.names[self.question.y]]
        if levels and len(own) != 2:
            return None
        return self.question.per_slope

    @cached_property
    def estimates(self) -> Estimates:
        return self._solved(list(self.plans), errors=True)

    def _solved(self, plans: Sequence[AdjustmentPlan], errors: bool) -> Estimates:
        if self.design:
            return from_rows(_over(self.design, [*self.plans, *plans]), plans, errors)
        fixed = {self.data.names[self.question.x], self.data.names[self.question.y]}
        if self.unit is None or not self.data.has_moments or fixed & {*self.data.structure.fixed}:
            raise DataError(f"This effect needs the rows, which a result lacks. {NEEDS_TABLE}")
        return from_moments(self.data, self.question, plans, self.unit)

    def solve(self, plans: Sequence[AdjustmentPlan]) -> Floats:
        """[plan, part]: the leading effect under any plans."""
        plans = [AdjustmentPlan(plan.given, plan.direct) for plan in plans]
        distinct = list(dict.fromkeys(plans))
        return self._solved(distinct, errors=False).mean[list(map(distinct.index, plans)), :, 0]

    def pooled(self, first: float) -> pooling.Pooled:
        if not self.plans:
            return pooling.nothing(len(self.question.changes) * len(self.question.outcomes))
        if first:
            self._check_separable()
        counts, level = list(self.plans.values()), self.question.confidence
        return pooling.pooled(self.estimates, counts, first, self._splits, level)

    def _check_separable(self) -> None:
        """A cause that follows from what is held fixed cannot move, so no rows show its effect."""
        if not self.design:
            return
        data, question = self.data, self.question
        x, y = basis_of(data, question.x), basis_of(data, question.y)
        usual = y.spread * (1 if x.unordered else abs(question.step) / x.spread)
        vague = self.estimates.scale[:, 0].max(axis=1) > usual  # only these are worth a look
        fixing, draws = dict[str, None](), 0
        for plan in compress(self.plans, vague):
            if found := determining(data, question.x, plan.given):
                fixing, draws = fixing | dict.fromkeys(found), draws + self.plans[plan]
        if draws >= (1 - question.confidence) / 2 * self.plans.total():
            cause, effect = data.names[question.x], data.names[question.y]
            raise GraphError(
                f"The effect of {cause!r} on {effect!r} is not identified: {cause!r} follows from "
                f"{listed(fixing)}, so the table cannot tell their effects apart. Leave out any "
                "column that only restates it, with --exclude (exclude=)."
            )

    @property
    def _splits(self) -> bool:
        """Between two stated values, the parts are defined only if the mediators add up."""
        best, x = next(iter(self.plans)), self.question.x
        crossed = {
            term[1][0]
            for term in (self.design.terms if self.design else ())
            if len(term) > 1 and term[0][0] == x and not self.question.settings[0].relative
        }
        return all(plan.split for plan in self.plans) and crossed <= set(best.given)

    def is_straight(self, numbers: Data) -> bool:
        """Whether lines, from the moments of some of the variables, give nearly this answer."""
        design, names = self.design, self.data.names
        if not design or not (design.terms or design.classes) or self.unit is None:
            return True
        at = {name: index for index, name in enumerate(numbers.names)}
        given = tuple(at[names[each]] for each in self.likeliest if names[each] in at)
        x, y = at[names[self.question.x]], at[names[self.question.y]]
        asked = attrs.evolve(self.question, x=x, y=y)
        line = from_moments(numbers, asked, [AdjustmentPlan(given, given)], self.unit).mean[0, 0, 0]
        mean, scale = (each[0, 0, 0] for each in self.estimates)
        return bool(abs(line - mean) <= _BENT * scale)

    def size(self, estimates: Sequence[float]) -> float:
        """The spread that the cause gives the outcome, as a share of the outcome's own."""
        data, question = self.data, self.question
        if not any(estimates):
            return 0.0
        effects = np.reshape(estimates, (len(question.changes), -1))
        if not data.has_rows:
            spreads = data.sd[question.x] / data.sd[question.y]
            return float(abs(estimates[0] / question.step) * spreads)
        x, y = basis_of(data, question.x), basis_of(data, question.y)
        if x.unordered:
            counts = [np.sum(x.values == each.value) for each in question.settings]
            moved = np.cov(np.vstack([0 * effects[:1], effects]).T, fweights=counts, ddof=0)
            variance = np.trace(np.atleast_2d(moved))
        else:
            variance = np.square(effects * x.spread / question.step).sum()
        shares = np.array([np.mean(y.values[~np.isnan(y.values)] == at) for at in question.levels])
        return float(np.sqrt(variance / ((shares * (1 - shares)).sum() or y.spread**2)))

    @property
    def notes(self) -> Iterator[str]:
        if not (design := self.design):
            if self.data.mean is not None:  # a table had the rows, as a covariance matrix never did
                yield f"With no rows, this assumes straight lines and even noise. {NEEDS_TABLE}"
            return
        names, x = self.data.names, self.question.x
        own = [term for term in design.terms if term[0][0] == x]
        if any(len(term) == 1 for term in own) and self.question.settings[0].relative:
            yield (
                f"The effect of {names[x]} follows a curve, and this is its average over the rows. "
                "For one part of the curve, state the change: change=(a, b)."
            )
        if others := dict.fromkeys(names[term[1][0]] for term in own if len(term) > 1):
            yield f"The effect varies with {listed(others)}, and this is its average."


def _over(design: Design, plans: Sequence[AdjustmentPlan]) -> Design:
    return design.over({at for plan in plans for at in plan.direct})
