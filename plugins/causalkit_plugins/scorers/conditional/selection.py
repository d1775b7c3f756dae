"""The mechanisms that `mml-adaptive` weighs for columns of any kind, fitted to a first DAG."""

from collections.abc import Sequence
from functools import partial
from typing import get_args

import attrs
import numpy as np

import causalkit as ck
from causalkit_plugins.scorers import background
from causalkit_plugins.scorers.additive.scorer import Additive, LackOfFit, lack_of_fit, scales_of
from causalkit_plugins.scorers.coarsening import coarsened
from causalkit_plugins.scorers.conditional.scorer import by_message, by_tables, regressions
from causalkit_plugins.scorers.conditional.screen import NAME, joining, learnt, screen
from causalkit_plugins.scorers.discrete.logit import Form, Logit, suits
from causalkit_plugins.scorers.edge_code import EdgeCode
from causalkit_plugins.scorers.encoding.holes import allowing_for_holes, without_surcharge
from causalkit_plugins.scorers.encoding.table import encoding_of
from causalkit_plugins.scorers.mixture import mixed
from causalkit_plugins.scorers.noise.curvature import needs_additive

_SLACK = 3.0  # nits; about how far the screen's priors are from the exact ones, for one parent
_BINS = (2, 3, 5)  # into which a table may cut its ordered parents: each about doubles its rows
_SLOPE_SDS = (0.5, 1.0, 2.0, 4.0)  # from odds that a parent doubles, to those that it settles
_MOST_CHILDREN = 3  # by which a variable with no parents is judged
# Curves take passes over the rows, and are approximations that more rows would only show up.
_CURVED_CELLS, _CURVED_ROWS = 400_000, (3000, 5000)
_MOST_NAMED = 10  # variables, in a note
_NEGLIGIBLE = 0.5  # nits, at an edge that only just pays


def adapted(
    also: Sequence[ck.ScorerLike], curves: bool | None, problem: ck.Problem, pilot: ck.Pattern
) -> ck.BoundScorer:
    """With `curves` of None, the pilot's residuals decide whether to offer them."""
    data = problem.data
    if curves is None:
        curves = not data.ranked and needs_additive(data, pilot, problem.candidates)
    curves = curves and not data.view(encoding_of).discrete.all()
    most = int(np.clip(_CURVED_CELLS // data.p, *_CURVED_ROWS))
    if curves and data.row_count > most:
        problem.note(f"Curves were fitted to {most:,} of the {data.rows_used:,} rows.")
        data = data.take(np.sort(np.random.default_rng(0).permutation(data.row_count)[:most]))
    scales = scales_of(data) if curves else []
    scorer = mixture_of(data, pilot, scales, others := joining(also, data))
    finish = partial(_finished, scorer, scales, others)
    if not scales:
        return finish(problem, pilot)
    return ck.BoundScorer(problem.scorer.name, attrs.evolve(scorer, adapt=finish), data)


def mixture_of(
    data: ck.Data, pilot: ck.Pattern | None, scales: list[Additive], others: list[ck.BoundScorer]
) -> ck.Compiled:
    """A continuous child has regressions or `scales`. A discrete one has tables and a logit."""

    def bound(parts: Sequence[ck.Compiled]) -> list[ck.BoundScorer]:
        return [ck.BoundScorer(NAME, each, data) for each in parts]

    encoding = data.view(encoding_of)
    parts, weights = [each.exact(scales[-1]) for each in scales], [1 / 2] * len(scales)
    screens = bound([each.screen() for each in scales]) + [each.screen for each in others]
    if encoding.discrete.any() or not scales:
        model = data.view(by_message)
        parts.append(regressions(learnt(model, data, pilot), continuous=not scales).compiled())
        weights.append(1.0)
        cheap = screen(data, screens, pilot, continuous=not scales)
    else:
        cheap = allowing_for_holes(NAME, mixed(screens), data)
    if encoding.discrete.any():
        cuts = _BINS[:1] if encoding.unordered.all() else _BINS
        parts += [
            learnt(by_tables(model, bins, fine=True), data, pilot).compiled() for bins in cuts
        ]
        weights += [1 / len(cuts) / 2] * len(cuts)
        parts += (logits := [each.compiled() for each in _logits(data, pilot)])
        weights += [1 / 2] * len(logits)
    weights = [each / (1 + len(others)) for each in (*weights, *[1.0] * len(others))]
    exact = mixed([*bound(parts), *others], weights, bound([cheap])[0], _SLACK)
    return allowing_for_holes(NAME, attrs.evolve(exact, edge_cost=EdgeCode(data.p)), data)


def taken_by(
    others: list[ck.BoundScorer], mixture: ck.BoundScorer, dag: ck.Pattern
) -> dict[int, ck.BoundScorer]:
    """The children for which one of `others` has over half of the mixture's posterior weight."""
    if not others:
        return {}
    whole, *own = (
        each.costs(range(len(dag)), dag.parents) for each in (without_surcharge(mixture), *others)
    )
    wins = np.array(own) + np.log(1 + len(others)) < whole + np.log(2) - ck.MARGIN
    return {child: others[at] for at, child in np.argwhere(wins).tolist()}


def _finished(
    scorer: ck.Compiled,
    scales: list[Additive],
    others: list[ck.BoundScorer],
    problem: ck.Problem,
    pilot: ck.Pattern,
) -> ck.BoundScorer:
    """Coarsened by what the mechanisms miss at the pilot."""
    data = scales[0].data if scales else problem.data
    bound, misfit = (
        ck.BoundScorer(problem.scorer.name, scorer, data),
        LackOfFit(np.zeros(data.p), 0.0),
    )
    problem.details["noise"] = "gaussian"
    taken = taken_by(others, bound, pilot)
    if scales:
        misfit = lack_of_fit(scales, taken, problem, pilot)
    for other in others:
        if names := [data.names[child] for child, each in taken.items() if each is other]:
            more = f" and {len(names) - _MOST_NAMED} more" * (len(names) > _MOST_NAMED)
            shown = ", ".join(names[:_MOST_NAMED]) + more
            problem.note(f"The scorer {other.name!r} gives the best fit to {shown}.")
    power = background.power_of_rows(data, pilot, problem.candidates, misfit.typical)
    background.report(problem, data.row_count, power)
    if (1 - power) * np.log(data.row_count) + misfit.proxy_gains.max() < _NEGLIGIBLE:
        return bound
    return ck.BoundScorer(bound.name, coarsened(bound, power, *misfit), data)


def _logits(data: ck.Data, pilot: ck.Pattern | None) -> list[Logit]:
    """One form for each child, and one size of slopes for all: those that fit the pilot best.

    A variable with no parents there is judged by its children, which may prove to be its parents.
    """
    encoding = data.view(by_message).encoding
    if pilot is None:
        unordered = suits(encoding, "labels") & encoding.unordered
        forms = [
            Logit(data, "labels", unordered, 1.0),
            Logit(data, "order", suits(encoding, "order"), 1.0),
        ]
        return [each for each in forms if each.takes.any()]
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
    by_sd = [[attrs.evolve(each, slope_sd=sd) for each in forms] for sd in _SLOPE_SDS]
    totals = [sum(own[np.isfinite(own)].sum() for own in map(costs, each)) for each in by_sd]
    return by_sd[int(np.argmin(np.round(totals, 4)))]
