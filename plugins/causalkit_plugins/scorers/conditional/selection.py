"""The mechanisms that `mml-adaptive` weighs for columns of any kind, fitted to a first DAG."""

from collections.abc import Sequence
from typing import get_args

import attrs
import numpy as np

import causalkit as ck
from causalkit_plugins.scorers.conditional.scorer import by_message, by_tables, regressions
from causalkit_plugins.scorers.conditional.screen import NAME, learnt, screen
from causalkit_plugins.scorers.discrete.logit import Form, Logit, suits
from causalkit_plugins.scorers.edge_code import EdgeCode
from causalkit_plugins.scorers.encoding.holes import allowing_for_holes
from causalkit_plugins.scorers.linear.noise import learning
from causalkit_plugins.scorers.linear.noise.columns import Columns
from causalkit_plugins.scorers.linear.pilot import SHAPED
from causalkit_plugins.scorers.linear.refined import refined
from causalkit_plugins.scorers.mixture import mixed

_SLACK = 3.0  # nits; about how far the screen's priors are from the exact ones, for one parent
_BINS = (2, 3, 5)  # into which a table may cut its ordered parents: each about doubles its rows
_SLOPE_SDS = (0.5, 1.0, 2.0, 4.0)  # from odds that a parent doubles, to those that it settles
_MOST_CHILDREN = 3  # by which a variable with no parents is judged


def adapted(
    problem: ck.Problem, pilot: ck.Pattern, others: Sequence[ck.BoundScorer], shapes: bool
) -> ck.Compiled:
    """A regression for each continuous child. A discrete one has tables, and a logit model."""
    data = problem.data
    model, cheap = data.view(by_message), screen(data, others, pilot)
    encoding, parts, weights = model.encoding, [], []
    if encoding.discrete.any():
        cuts = _BINS[:1] if encoding.unordered.all() else _BINS
        parts += [learnt(by_tables(model, bins, fine=True), pilot).compiled() for bins in cuts]
        parts += [each.compiled() for each in _logits(data, pilot)]
        weights += [1 / len(cuts)] * len(cuts) + [1.0] * (len(parts) - len(cuts))
    lines = regressions(learnt(model, pilot)).compiled(EdgeCode(data.p))
    bound = [*(ck.BoundScorer(NAME, each, data) for each in (lines, *parts)), *others]
    # Of ours, a continuous child has one mechanism to choose from, and a discrete one two.
    weights = [1.0, *(each / 2 for each in weights), *[1.0] * len(others)]
    weights = [each / (1 + len(others)) for each in weights]
    exact = mixed(bound, weights, ck.BoundScorer(NAME, cheap, data), _SLACK)
    exact = allowing_for_holes(NAME, exact, data)
    problem.details["noise"] = "gaussian"
    if not shapes or others or data.ranked or (~encoding.discrete).sum() < 2:
        return exact
    reversible = problem.candidates.T & ~problem.required
    verdict, _, noise = learning.shapes_in(Columns.among(encoding, data), pilot, reversible)
    if noise is None:
        return exact
    problem.details["noise"] = verdict
    problem.note(SHAPED)
    return refined(ck.BoundScorer(NAME, exact, data), noise=noise)


def _logits(data: ck.Data, pilot: ck.Pattern) -> list[Logit]:
    """One form for each child, and one size of slopes for all: those that state the pilot best.

    A variable with no parents there is judged by its children, which may prove to be its parents.
    """
    encoding = data.view(by_message).encoding
    sets = [
        parents or sorted(children)[:_MOST_CHILDREN]
        for parents, children in zip(pilot.parents, pilot.children, strict=True)
    ]

    def costs(logit: Logit) -> ck.Floats:
        return ck.BoundScorer(NAME, logit.compiled(), data).costs(range(data.p), sets)

    forms = [Logit(data, form, suits(encoding, form), 1.0) for form in get_args(Form)]
    if (encoding.discrete & ~encoding.unordered).any():
        by_form = np.array([costs(each) for each in forms])
        best = (by_form <= by_form.min(axis=0) + ck.MARGIN).argmax(axis=0)
        forms = [attrs.evolve(x, takes=x.takes & (best == at)) for at, x in enumerate(forms)]
    forms = [each for each in forms if each.takes.any()]
    sized = [[attrs.evolve(each, slope_sd=sd) for each in forms] for sd in _SLOPE_SDS]
    totals = [sum(own[np.isfinite(own)].sum() for own in map(costs, each)) for each in sized]
    return sized[int(np.argmin(np.round(totals, 4)))]
