"""The two routes to draws of graphs with hidden causes. Both start from the scorer's best DAG."""

import math

import numpy as np

import causalkit as ck
from causalkit_plugins.searches.confounding.graphs import Mixed
from causalkit_plugins.searches.hidden.linearity import linear_moments
from causalkit_plugins.searches.sampling import posterior
from causalkit_plugins.searches.sampling.tally import pattern_of

_BY_LINES = (
    "Straight lines account for the links, so hidden causes were weighed by those. The marks rest "
    "on correlations alone: no curve or shape of the noise directs an edge."
)
_BY_TESTS = (
    "The likelihood of hidden causes is for linear tables only. So the graphs are the scorer's "
    "DAGs, each with its triangles tested for a hidden cause, which finds fewer."
)


def draw_graphs(problem: ck.Problem, effort: float, chains: int) -> tuple[list[Mixed], Mixed]:
    """Draws from the posterior, of which there are none if time runs out; and the best graph."""
    scorer, dag = posterior.adapted_start(problem, effort / 2)
    start = Mixed(frozenset(dag.arrows()), frozenset())
    p = problem.data.p  # few variables have few graphs, and many make each draw slow
    draws = math.ceil(effort * min(8 * p, 60, max(1000 / p, 8)))  # from each chain
    if problem.expired():
        return [], start
    if moments := linear_moments(problem, scorer, dag):
        from causalkit_plugins.searches.hidden.chains import sample

        if scorer.telling(dag).any() or not scorer.screen.formula:
            problem.note(_BY_LINES)
        problem.details["method"] = "likelihood"
        return sample(problem, *moments, dag, chains, draws)
    from causalkit_plugins.searches.hidden.targeted import TriangleTests

    problem.note(_BY_TESTS)
    problem.details["method"] = "tests"
    tally = posterior.from_start(problem, scorer, dag, effort, chains)
    if isinstance(tally, ck.Pattern):
        return [], start
    codes, shares = zip(*tally.classes(), strict=True)
    steps = (np.arange(chains * draws) + 0.5) / (chains * draws)  # systematic resampling
    tester, rng, found = TriangleTests(problem, scorer), problem.rng(3), []
    for at in np.searchsorted(np.cumsum(shares), steps).tolist():
        if problem.expired():
            break
        found.append(tester.mixed(pattern_of(codes[at].tolist(), len(dag)).extended(), rng))
    return found, found[0] if found else start
