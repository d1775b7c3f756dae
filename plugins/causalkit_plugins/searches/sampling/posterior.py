"""The two routes to a posterior. Each first finds one good DAG, for the scorer to adapt to."""

import math
from collections.abc import Callable

import numpy as np

import causalkit as ck
from causalkit_plugins.searches.sampling.enumerated import Draws, Enumeration, as_pattern, by_class
from causalkit_plugins.searches.sampling.tally import Tally

_PILOT_DRAWS = 200
_MOST_ROUNDS = 5
_MOST_CLASSES, _REDRAWS = 1500, 3000  # which leave a probability a standard error of about 0.015
_CLASS_WORK = 60_000  # classes that are worked out, times the square of the number of variables


def _streams(*key: int) -> np.random.Generator:
    """For the pilots. The model that a scorer adapts to must not depend on the user's seed."""
    return np.random.default_rng(key)


def _adapted(
    problem: ck.Problem, search: Callable[[ck.BoundScorer, list[ck.Pattern]], ck.Pattern]
) -> tuple[ck.BoundScorer, list[ck.Pattern]]:
    """The scorer once it has finished adapting, and its pilots."""
    scorer, pilots = problem.scorer, list[ck.Pattern]()
    while scorer.traits.adapt and len(pilots) < _MOST_ROUNDS:
        # A formula's refinements are cheap enough to search by.
        pilots.append(search(scorer if pilots and scorer.screen.formula else scorer.screen, pilots))
        if problem.expired():
            break
        if len(pilots) > 1:  # a screen may be far off
            pilots[-1] = _cheapest(scorer, pilots)
        scorer = problem.adapt(pilots[-1], scorer if len(pilots) > 1 else None)
    return scorer, pilots


def _cheapest(scorer: ck.BoundScorer, dags: list[ck.Pattern]) -> ck.Pattern:
    return min(reversed(dags), key=lambda dag: round(scorer.total(dag), 4))


def exactly(problem: ck.Problem, effort: float) -> Tally | ck.Pattern:
    def best(sums: Enumeration) -> ck.Pattern:
        return sums.best(sums.draw(_streams(2), _PILOT_DRAWS))

    p, rng = problem.data.p, problem.rng(2)
    scorer, pilots = _adapted(problem, lambda *given: best(Enumeration(problem, *given)))
    if pilots and problem.expired():
        return pilots[-1]
    dag = best(sums := Enumeration(problem, scorer, pilots))
    draws = sums.draw(rng, math.ceil(effort * max(3000, 600_000 / p**2)))
    if problem.expired():  # the sums leave out the families that there was no time for
        return pilots[-1] if pilots else dag
    problem.details.update(chains=0, agree=True)
    return _tallied(Tally(problem, scorer, dag, scorer.telling(dag)), draws, effort, rng)


def _tallied(tally: Tally, draws: Draws, effort: float, rng: np.random.Generator) -> Tally:
    """An empty tally, filled with these draws' classes or a sample of them."""
    problem, telling = tally.problem, tally.telling
    fixed = problem.required | ~problem.candidates.T | telling | telling[:, None]
    fixed |= tally.scorer.traits.settles is not None
    parents, weights = by_class(draws, fixed)
    most = math.ceil(
        effort * (_CLASS_WORK / len(telling) ** 2 if tally.scorer.screen.formula else _MOST_CLASSES)
    )
    if len(weights) > most:  # systematic resampling
        weights = np.diff(np.floor(weights.cumsum() * most + rng.random()), prepend=0.0)
    for masks, weight in zip(parents[weights > 0].tolist(), weights[weights > 0], strict=True):
        tally.add(as_pattern(masks), float(weight))
    problem.details["draws"] = len(draws.weights)
    return tally


def by_chains(problem: ck.Problem, effort: float, chains: int) -> Tally | ck.Pattern:
    return from_start(problem, *adapted_start(problem, effort), effort, chains)


def adapted_start(problem: ck.Problem, effort: float) -> tuple[ck.BoundScorer, ck.Pattern]:
    """The scorer once it has adapted, and the order search's best DAG by its screen."""
    from causalkit_plugins.searches.order.restarts import best_dag

    restarts = 4 * min(round(effort * 400 / max(problem.data.p, 100)), 20)

    def search(stage: ck.BoundScorer, pilots: list[ck.Pattern]) -> ck.Pattern:
        if stage.screen is not stage:
            return best_dag(problem, stage, pilots[-1], min(restarts, 4), _streams)
        start = problem.start(problem.allowed_to_score)
        return best_dag(problem, stage, start, restarts // (1 + bool(pilots)), _streams)

    scorer, pilots = _adapted(problem, search)
    if not pilots:
        start = search(scorer.screen, [])
        fitted = scorer.traits.settles and scorer.screen is not scorer  # to an earlier round's DAG
        return scorer, search(scorer, [start]) if fitted else start
    start = best_dag(problem, scorer.screen, pilots[-1], restarts // 2, _streams)
    if len(pilots) > 1 and not problem.expired():
        start = _cheapest(scorer, [pilots[-1], start])
    return scorer, start


def from_start(
    problem: ck.Problem, scorer: ck.BoundScorer, start: ck.Pattern, effort: float, chains: int
) -> Tally | ck.Pattern:
    from causalkit_plugins.searches.sampling.convergence import Effort, run_chains
    from causalkit_plugins.searches.sampling.orders import MOST_VARIABLES, redrawn
    from causalkit_plugins.searches.shared.optimum import Optimum

    p = problem.data.p
    draws = math.ceil(effort * min(max(400 / math.sqrt(p), 10), 100))
    free = max(int(problem.candidates.any(axis=0).sum()), 1)  # a lagged copy has no parents to try
    spacing = free * (60 if scorer.screen.formula else 20 if scorer.screen.in_kernels else 10)
    plan = Effort(chains, draws, spacing)
    if p > MOST_VARIABLES or scorer.screen.formula or scorer.screen is scorer:
        return run_chains(problem, scorer, start, plan, _streams)
    # Exact prices are too dear for long chains. So short ones only find the families that matter.
    met: list[Optimum] = []
    tally = run_chains(problem, scorer, start, plan, _streams, met)
    if isinstance(tally, ck.Pattern) or problem.expired():
        return tally
    again = redrawn(problem, scorer, met, math.ceil(effort * _REDRAWS))
    return _tallied(
        Tally(problem, scorer, tally.best, tally.telling), again, effort, problem.rng(3)
    )
