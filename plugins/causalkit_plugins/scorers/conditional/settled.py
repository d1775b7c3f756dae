"""`mml-adaptive` with its choices made once, to be prepared on several sets of rows."""

from collections.abc import Sequence
from typing import Literal

import attrs
import numpy as np

import causalkit as ck
from causalkit_plugins.scorers import background
from causalkit_plugins.scorers.additive.scorer import Survey, scales_of, surveyed
from causalkit_plugins.scorers.coarsening import coarsened
from causalkit_plugins.scorers.conditional.screen import NAME, joining
from causalkit_plugins.scorers.conditional.selection import mixture_of, taken_by
from causalkit_plugins.scorers.noise import learning
from causalkit_plugins.scorers.noise.curvature import beyond_lines, curved_rows


@attrs.frozen(eq=False)
class Settled:
    """Every set of rows is coarsened alike, or some children's parents would count for more."""

    also: Sequence[ck.ScorerLike]
    model: Literal["lines", "shaped", "curves"]
    power: float
    survey: Survey  # for one row

    def prepare(self, data: ck.Data) -> ck.Scorer:
        if self.model == "shaped":
            rows = background.effective_rows(data, self.power)
            return ck.bind("scorer", "mml-noise", data.with_moments(n=rows)).part  # type: ignore[no-any-return]
        others = joining(self.also, data)
        scorer = mixture_of(data, None, scales_of(data) if self.model == "curves" else [], others)
        survey = _times(self.survey, data.row_count)
        return coarsened(ck.BoundScorer(NAME, scorer, data), self.power, *survey)


def settled(
    also: Sequence[ck.ScorerLike],
    shapes: bool,
    problem: ck.Problem,
    pilot: ck.Pattern,
    usual: ck.Data,
    rows: int,
) -> Settled:
    """Judged on the `usual` rows, for a search of so many `rows`."""
    model: Literal["lines", "shaped", "curves"] = "lines"
    if shapes and not usual.ranked:
        if problem.scorer.formula:  # so Gaussian lines have failed already
            shaped, pilot = _shaped_lines(usual, pilot, problem)
            model = "shaped" if shaped else "curves"
        elif beyond_lines(usual, pilot, problem.candidates):
            model = "curves"
    survey = Survey(np.zeros(usual.p), 0.0)
    if model == "curves" and (scales := scales_of(usual)):
        taken = {}
        if others := joining(also, usual):
            mixture = ck.BoundScorer(NAME, mixture_of(usual, None, scales, others), usual)
            taken = taken_by(others, mixture, pilot)
        survey = surveyed(scales, taken, problem, pilot)
    own = background.power_of_rows(usual, pilot, problem.candidates, survey.typical)
    power = 1 / (1 + (1 / own - 1) * rows / usual.row_count)
    background.report(problem, rows, power)
    return Settled(also, model, power, _times(survey, 1 / usual.row_count))


def _times(survey: Survey, factor: float) -> Survey:
    """Misfits grow with the rows."""
    return Survey(survey.stand_ins * factor, survey.typical * factor)


def _shaped_lines(data: ck.Data, dag: ck.Pattern, problem: ck.Problem) -> tuple[bool, ck.Pattern]:
    """Whether lines suffice once the noise has a shape, and the DAG as that directs it."""
    noise, dag = learning.non_gaussian(data, dag, problem) if data.has_moments else (None, dag)
    if not noise:
        return False, dag
    curved = curved_rows(data, dag, problem.candidates, strays=True)
    return not (curved.any() or noise.looks_distorted(dag)), dag
