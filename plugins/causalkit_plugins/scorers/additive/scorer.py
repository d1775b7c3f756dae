"""The additive mechanism as a scorer, on the columns' own scales and on their normal scores."""

import math
from collections.abc import Collection, Mapping
from functools import cached_property, partial
from typing import NamedTuple

import attrs
import numpy as np

import causalkit as ck
from causalkit_plugins.scorers.additive.design import Design
from causalkit_plugins.scorers.additive.fitted import Fitted
from causalkit_plugins.scorers.additive.residuals import Workspace, exact_costs, new_workspace
from causalkit_plugins.scorers.additive.stepwise import Screen, new_fit, screen_costs
from causalkit_plugins.scorers.constants import DECISIVE
from causalkit_plugins.scorers.encoding.table import encoding_of
from causalkit_plugins.scorers.noise import shapes
from causalkit_plugins.scorers.noise.columns import continuous
from causalkit_plugins.scorers.noise.gain import Shapes
from causalkit_plugins.scorers.noise.marginal import TELLING, marginal_gains
from causalkit_plugins.scorers.probe import Probe

_WIDEST = 12  # features of a curve: enough for a step, or for five turns
_MOST_FEATURES = 4000  # of all the curves, whose Gram matrix then takes 128 MB
_COEFFICIENTS = 20  # about, of a family with curves: their errors blur the shape of its residuals
_PROXY_SHARE = 0.25  # of a family's misfit: the most that a false parent took up, in simulations
_MOST_BONUS = 15.0  # nits; more than any edge costs


@attrs.frozen(eq=False, slots=False)
class Additive:
    """The model on one table and one scale."""

    design: Design
    shaped: ck.Bools
    data: ck.Data

    def workspace(self) -> Workspace:
        rows, terms = self.design.encoding.rows, self.design.terms
        densities = shapes.log_densities(rows, _COEFFICIENTS) * (terms.rows / rows)
        return new_workspace(terms, Shapes.of(densities, shapes.even_odds()), self.shaped)

    def screen(self) -> ck.Compiled:
        """With Gaussian noise and no interactions, which takes no pass over the rows."""
        terms, bonuses = self.design.terms, self._bonuses()

        def workspace() -> Screen:
            return Screen(terms, new_fit(len(bonuses)), bonuses, np.zeros((2, len(terms.gram))))

        return ck.Compiled(
            kernel=screen_costs, workspace=workspace, steps=500, kinds=ck.ANY_KIND, needs_rows=True
        )

    def exact(self, baseline: "Additive") -> ck.Compiled:
        """`baseline` is the model whose linear Gaussian fit could direct no edge."""
        return attrs.evolve(
            self._priced,
            telling=partial(self._telling, baseline),
            grounds=self._grounds,
            misfit=self._misfit,
            mechanism=lambda _, child, parents: self.fitted(child, parents),
        )

    @cached_property
    def _priced(self) -> ck.Compiled:
        return ck.Compiled(
            kernel=exact_costs,
            workspace=self.workspace,
            steps=40 * self.design.encoding.rows,
            kinds=ck.ANY_KIND,
            needs_rows=True,
        )

    def costs(self, dag: ck.Pattern) -> ck.Floats:
        return ck.BoundScorer("additive", self._priced, self.data).costs(
            range(len(dag)), dag.parents
        )

    def fitted(self, child: int, parents: Collection[int]) -> Fitted:
        members = np.array(sorted(parents), dtype=np.int64)
        probe = Probe(self._priced, self.data)
        probe.cost(child, parents)
        return Fitted.of(self.design, self.data.names, probe.workspace, child, members)

    def _misfit(self, child: int, parents: ck.Ints) -> float:
        fitted = self.fitted(child, parents.tolist())
        return fitted.misfit() + fitted.outlier_misfit()

    def _telling(self, baseline: "Additive", dag: ck.Pattern) -> ck.Bools:
        """How a discrete neighbour was recorded would pass for evidence, so one rules it out."""
        costs, undecided = self.costs(dag), dag.equivalence_class().undecided
        return np.array(
            [
                bool(parents and self.shaped[[child, *undecided[child]]].all())
                and costs[child] < baseline.linear_cost(child, parents) - TELLING
                for child, parents in enumerate(dag.parents)
            ]
        )

    def _grounds(self, child: int, parents: ck.Ints) -> str:
        name, fitted = self.data.names[child], self.fitted(child, parents)
        if fitted.is_linear:
            return f"the noise of {name} is not Gaussian"
        return f"{name} is best fitted by {fitted}"

    def linear_cost(self, child: int, parents: Collection[int]) -> float:
        """The cost of the linear Gaussian model, which equivalent DAGs share."""
        terms, at = self.design.terms, self.design.linear_features(parents)
        shared = terms.gram[at, terms.starts[child]]
        left = 1 - shared @ np.linalg.lstsq(terms.gram[np.ix_(at, at)], shared)[0]
        prices = terms.constant[child] + terms.prices[list(parents)].sum()
        return float(prices + terms.rows / 2 * math.log(max(float(left), ck.LEAST_VARIANCE)))

    def _bonuses(self) -> ck.Floats:
        """The screen's bonus for a parent that acts more on the noise variance than on the mean."""
        terms, n = self.design.terms, self.design.encoding.rows
        lines = terms.features[np.minimum(terms.starts[:-1], len(terms.features) - 1)]
        deviations = abs(lines) - abs(lines).mean(axis=1, keepdims=True)
        deviations /= np.maximum(deviations.std(axis=1, keepdims=True), 1e-9)

        def by_parent(correlations: ck.Floats, starts: ck.Ints) -> ck.Floats:
            sums = np.pad((terms.rows * correlations**2 / 2 - 0.5).cumsum(axis=1), [(0, 0), (1, 0)])
            return np.asarray(np.diff(sums[:, starts], axis=1))

        on_variance = by_parent(deviations @ terms.smooth.T / n, terms.smooth_starts)
        on_mean = by_parent(lines @ terms.features.T / n, terms.starts)
        excess = (
            on_variance - 2 * np.maximum(np.maximum(on_mean, on_mean.T), 0) - np.log(len(lines)) - 5
        )
        return np.asarray(np.clip(2 * excess, 0, _MOST_BONUS) * self.shaped[:, None])


def scales_of(data: ck.Data) -> list[Additive]:
    """The model on the columns' own scales; then on normal scores, unless all look Gaussian."""
    encoding = data.view(encoding_of)
    if encoding.discrete.all():
        return []
    encoding.refuse_collinear()
    rows = ck.Blocks.of([encoding.columns[0].values], encoding.adjusted_for).n
    rows = round(rows * encoding.worth)
    numbers = np.flatnonzero(~encoding.discrete)
    values = np.array([encoding.columns[at].values for at in numbers.tolist()])
    values = (values - values.mean(axis=1, keepdims=True)) / values.std(axis=1, keepdims=True)
    shaped, gains = np.zeros(data.p, dtype=bool), np.zeros(data.p)
    shaped[numbers] = continuous(values)
    gains[numbers] = marginal_gains(values, shaped[numbers])
    width = int(np.clip(min(_MOST_FEATURES // data.p - 1, rows // 8), 2, _WIDEST))
    found = [Additive(Design.of(encoding, width, rows), shaped, data)]
    if gains.any():
        found.append(
            Additive(Design.of(encoding, width, rows, gains, found[0].design), shaped, data)
        )
    return found


class LackOfFit(NamedTuple):
    """What the mechanisms miss in a DAG, in nits."""

    proxy_gains: ck.Floats  # what a false parent might gain in each family
    typical: float  # of a family with parents


def lack_of_fit(
    scales: list[Additive],
    taken: Mapping[int, ck.BoundScorer],
    problem: ck.Problem,
    dag: ck.Pattern,
) -> LackOfFit:
    """A child `taken` by another scorer has that scorer's misfit. This also records the models."""
    costs = np.array([each.costs(dag) for each in scales])
    best, misfits, efficiency_loss = costs.round(6).argmin(axis=0), *np.zeros((2, len(dag)))
    children = [v for v, cost in enumerate(costs.min(axis=0)) if cost < math.inf and dag.parents[v]]
    for child in children:
        if child in taken:
            best[child], misfits[child] = 0, taken[child].misfit(child, dag.parents[child])
            continue
        fitted = scales[best[child]].fitted(child, dag.parents[child])
        misfits[child], efficiency_loss[child] = fitted.misfit(), fitted.efficiency_loss()
    problem.details["noise"] = "shaped"
    if 2 * best[children].sum() > len(children):
        problem.details["noise"] = "skew"
    elif 2 * (misfits > DECISIVE).sum() > len(children):
        problem.details["noise"] = "dependence"
    problem.note(
        "A linear Gaussian model does not fit, so each continuous variable took the curves, noise "
        "and scale that suit it best. Where those fit well, they count as evidence on directions."
    )
    return LackOfFit(
        np.maximum(_PROXY_SHARE * misfits, efficiency_loss), misfits.sum() / max(len(children), 1)
    )
