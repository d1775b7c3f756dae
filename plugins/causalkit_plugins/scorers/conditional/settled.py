"""`mml-adaptive` with its choices made once, to be prepared on several sets of rows."""

from collections.abc import Sequence
from typing import Literal

import attrs
import numpy as np

import causalkit as ck
from causalkit_plugins.scorers import background
from causalkit_plugins.scorers.additive.scorer import LackOfFit, lack_of_fit, scales_of
from causalkit_plugins.scorers.coarsening import coarsened
from causalkit_plugins.scorers.conditional.screen import NAME, joining
from causalkit_plugins.scorers.conditional.selection import mixture_of, taken_by
from causalkit_plugins.scorers.noise import learning
from causalkit_plugins.scorers.noise.curvature import needs_additive, nonlinear_variables


@attrs.frozen(eq=False)
class Settled:
    """Every set of rows is coarsened alike, or some children's parents would count for more."""

    also: Sequence[ck.ScorerLike]
    model: Literal["linear", "shaped", "curves"]
    power: float
    lack: LackOfFit  # for one row; named `misfit`, it would be read as that trait

    def prepare(self, data: ck.Data) -> ck.Scorer:
        if self.model == "shaped":
            rows = background.effective_rows(data, self.power)
            return ck.bind("scorer", "mml-noise", data.with_moments(n=rows)).part  # type: ignore[no-any-return]
        others = joining(self.also, data)
        scorer = mixture_of(data, None, scales_of(data) if self.model == "curves" else [], others)
        misfit = _times(self.lack, data.row_count)
        return coarsened(ck.BoundScorer(NAME, scorer, data), self.power, *misfit)


def settled(
    also: Sequence[ck.ScorerLike],
    shapes: bool,
    problem: ck.Problem,
    pilot: ck.Pattern,
    usual: ck.Data,
    rows: int,
) -> Settled:
    """Judged on the `usual` rows, for a search of so many `rows`."""
    model: Literal["linear", "shaped", "curves"] = "linear"
    if shapes and not usual.ranked:
        if problem.scorer.formula:  # so the linear Gaussian model has failed already
            shaped, pilot = _fits_lingam(usual, pilot, problem)
            model = "shaped" if shaped else "curves"
        elif needs_additive(usual, pilot, problem.candidates):
            model = "curves"
    misfit = LackOfFit(np.zeros(usual.p), 0.0)
    if model == "curves" and (scales := scales_of(usual)):
        taken = {}
        if others := joining(also, usual):
            mixture = ck.BoundScorer(NAME, mixture_of(usual, None, scales, others), usual)
            taken = taken_by(others, mixture, pilot)
        misfit = lack_of_fit(scales, taken, problem, pilot)
    own = background.power_of_rows(usual, pilot, problem.candidates, misfit.typical)
    power = 1 / (1 + (1 / own - 1) * rows / usual.row_count)
    background.report(problem, rows, power)
    return Settled(also, model, power, _times(misfit, 1 / usual.row_count))


def _times(misfit: LackOfFit, factor: float) -> LackOfFit:
    """Misfits grow with the rows."""
    return LackOfFit(misfit.proxy_gains * factor, misfit.typical * factor)


def _fits_lingam(data: ck.Data, dag: ck.Pattern, problem: ck.Problem) -> tuple[bool, ck.Pattern]:
    """Whether a linear model with non-Gaussian noise fits, and the DAG as that directs it."""
    noise, dag = learning.non_gaussian(data, dag, problem) if data.has_moments else (None, dag)
    if not noise:
        return False, dag
    curved = nonlinear_variables(data, dag, problem.candidates, outliers=True)
    return not (curved.any() or noise.looks_nonparanormal(dag)), dag
