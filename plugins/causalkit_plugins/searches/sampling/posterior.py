"""The two routes to a posterior. Each first finds one good DAG, for the scorer to adapt to."""

import math

import numpy as np

import causalkit as ck
from causalkit_plugins.searches.sampling.enumerated import Enumeration, as_pattern, by_class
from causalkit_plugins.searches.sampling.tally import Tally

_CLASS_WORK = 60_000  # classes that are worked out, times the square of the number of variables


def exactly(problem: ck.Problem, effort: float) -> Tally | ck.Pattern:
    p, rng, pilot = problem.data.p, problem.rng(2), ck.Pattern(problem.data.p)
    if problem.scorer.traits.adapt:
        first = Enumeration(problem, problem.scorer.screen)
        pilot = first.best(first.draw(rng, 100))
        if problem.expired():
            return pilot
    scorer = problem.adapt(pilot)
    sums = Enumeration(problem, scorer)
    draws = sums.draw(rng, math.ceil(effort * max(3000, 600_000 / p**2)))
    if problem.expired():  # the sums leave out the families that there was no time for
        return pilot if problem.scorer.traits.adapt else sums.best(draws)
    telling = scorer.telling(sums.best(draws))
    fixed = problem.required | ~problem.candidates.T | telling | telling[:, None]
    fixed |= scorer.traits.settles is not None
    parents, weights = by_class(draws, fixed)
    if len(weights) > (most := math.ceil(effort * _CLASS_WORK / p**2)):  # systematic resampling
        marks = np.floor(weights.cumsum() * most + rng.random())
        weights = np.diff(marks, prepend=0.0)
    tally = Tally(problem, telling)
    for masks, weight in zip(parents[weights > 0].tolist(), weights[weights > 0], strict=True):
        tally.add(as_pattern(masks), float(weight))
    problem.details.update(chains=0, draws=len(draws.weights), agree=True)
    return tally


def by_chains(problem: ck.Problem, effort: float, chains: int) -> Tally | ck.Pattern:
    return from_start(problem, *adapted_start(problem, effort), effort, chains)


def adapted_start(problem: ck.Problem, effort: float) -> tuple[ck.BoundScorer, ck.Pattern]:
    """The scorer as it adapts to the order search's DAG, and a good DAG under it."""
    from causalkit_plugins.searches.order.restarts import best_dag

    p, allowed = problem.data.p, problem.allowed_to_score
    restarts = 4 * min(round(effort * 400 / max(p, 100)), 20)
    start = best_dag(problem, problem.scorer.screen, problem.start(allowed), restarts)
    scorer = problem.scorer if problem.expired() else problem.adapt(start)
    if scorer is not problem.scorer:
        start = best_dag(problem, scorer.screen, start, restarts // 2)
    return scorer, start


def from_start(
    problem: ck.Problem, scorer: ck.BoundScorer, start: ck.Pattern, effort: float, chains: int
) -> Tally | ck.Pattern:
    from causalkit_plugins.searches.sampling.convergence import Effort, run_chains

    p = problem.data.p
    draws = math.ceil(effort * min(max(400 / math.sqrt(p), 10), 100))
    spacing = p * (60 if scorer.screen.formula else 20 if scorer.screen.in_kernels else 10)
    return run_chains(problem, scorer, start, Effort(chains, draws, spacing))
