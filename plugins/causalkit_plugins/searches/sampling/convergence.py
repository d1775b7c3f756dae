"""Several chains, run until they agree."""

from collections.abc import Callable
from functools import partial, reduce

import attrs
import numpy as np

import causalkit as ck
from causalkit_plugins.searches.sampling.chain import Chain, new_chains
from causalkit_plugins.searches.sampling.tally import Tally
from causalkit_plugins.searches.shared.edge_prices import edge_costs
from causalkit_plugins.searches.shared.optimum import Optimum, best_of_both

_DOUBLINGS = 2
_SURE_ENOUGH = 0.1  # the standard error of a probability
_UNSURE_SHARE = 0.02  # of the likely edges, that may have a larger one
_LOOKS = 4  # at a chain between draws, when listing the DAGs that it passes
_SCATTER = 1.5  # a temperature


@attrs.frozen
class Effort:
    chains: int
    draws: int  # from each chain, at first
    spacing: int  # steps between draws


def run_chains(
    problem: ck.Problem,
    scorer: ck.BoundScorer,
    start: ck.Pattern,
    effort: Effort,
    streams: Callable[..., np.random.Generator],
    met: list[Optimum] | None = None,
) -> Tally | ck.Pattern:
    """The chains' draws, or the best DAG so far if time runs out before they begin.

    They look for a better start with `streams`, and then draw with the user's seed. Given `met`,
    they keep to `streams`, and list there the DAGs that they pass.
    """
    if problem.expired():
        return start
    steps = effort.draws * effort.spacing
    edges, rngs = sum(map(len, start.parents)), map(partial(streams, 2), range(effort.chains))
    chains = new_chains(problem, scorer, edges, rngs, 2 * effort.chains * steps)
    # A screen with slack may be far off. Rounds that count rows are slow, so there is one only.
    for _ in range((2 if scorer.reads_moments else 1) * (scorer.traits.slack > 0)):
        start = _annealed(problem, scorer, chains, start, steps // 2)
    telling = scorer.telling(start)
    tallies = [Tally(problem, scorer, start, telling) for _ in chains]
    for number, chain in enumerate(chains if met is None else ()):
        chain.rng = problem.rng(2, number)
    passed: list[list[Optimum]] = [[] for _ in chains]

    classes: dict[bytes, bytes] = {}  # of the DAGs seen

    def warm_up(chain: Chain) -> None:
        chain.move_to(start)
        chain.run(steps // 8, _SCATTER)  # so that agreement is not just a common start
        chain.run(steps // 8)

    def sample(number: int) -> None:
        chain = chains[number]
        chain.aim()
        for draw in range(draws):
            if met is None:
                chain.run(effort.spacing)
            for _ in range(_LOOKS * (met is not None)):
                chain.run(effort.spacing // _LOOKS)
                passed[number].append(chain.now())
            key = (dag := chain.now()).ends.tobytes() + dag.parents.tobytes()
            if key not in classes:  # now, while the other threads are in compiled code
                classes[key] = tallies[number].class_of(dag.pattern())
            tallies[number].weights[classes[key]] += 1
            if number == 0:
                problem.progress("Sampling graphs", draw, draws)
            if problem.expired():
                break

    problem.map(warm_up, chains)
    if problem.expired():
        return start
    doublings = _DOUBLINGS if met is None else 1
    for doubling in range(doublings + 1):
        draws = effort.draws << max(doubling - 1, 0)
        problem.map(sample, range(len(chains)))
        pooled = tallies[0].pooled_with(tallies[1:])
        unsure, likely = _disagreement(pooled, tallies)
        if unsure <= _UNSURE_SHARE * likely or problem.expired():
            break
    if met is not None:
        met += (dag for each in passed for dag in each)
    agree = unsure <= _UNSURE_SHARE * likely
    problem.details.update(
        chains=len(chains), draws=round(sum(pooled.weights.values())), agree=agree
    )
    if not agree:
        problem.note(
            f"The chains still disagree on {unsure} of {likely} likely pairs, whose probabilities "
            f"may be off by over {_SURE_ENOUGH}. A larger 'effort' runs them longer."
        )
    return pooled


def _annealed(
    problem: ck.Problem, scorer: ck.BoundScorer, chains: list[Chain], start: ck.Pattern, steps: int
) -> ck.Pattern:
    """The best that the chains find together. The start was found by the screen alone."""

    def anneal(chain: Chain) -> Optimum:
        chain.move_to(start)
        for temperature in (2.0, 1.5, 1.0, 0.3):
            chain.run(steps // 4, temperature)
        return chain.now()

    problem.progress("Simulated annealing", 0)
    edge_cost = edge_costs(scorer)
    ends = problem.map(anneal, chains)
    if problem.expired():  # some chains are still hot
        return start
    return reduce(lambda a, b: best_of_both(a, b, edge_cost), ends).pattern()


def _disagreement(pooled: Tally, tallies: list[Tally]) -> tuple[int, int]:
    """How many pairs have a large standard error between chains, and how many are likely."""
    pairs, shares = pooled.shares()
    each = np.zeros((len(tallies), len(pairs), 4))
    each[:, :, -1] = 1
    for own, tally in zip(each, tallies, strict=True):
        seen, values = tally.shares()
        own[np.searchsorted(pairs, seen)] = values
    errors = each.std(axis=0, ddof=1).max(axis=1) / np.sqrt(len(tallies))
    return int((errors.round(6) > _SURE_ENOUGH).sum()), int((shares[:, -1] < 0.9).sum())
