"""On a first run, a second process compiles what comes after the first DAG is found."""

import math
import os
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from functools import partial

import numpy as np

import causalkit as ck
from causalkit.kernels import Pricer, compile_ahead


def in_background(problem: ck.Problem, chains: bool) -> AbstractContextManager[None]:
    """A scorer that adapts is likely to take up logit models and curves, if the table has them.

    The screens are left to the first process, which needs them first.
    """
    scorer, jobs = problem.scorer, list[Callable[[], None]]()
    if scorer.traits.adapt and problem.data.has_rows:
        if "number" in problem.data.kinds.values():
            jobs.append(_curves)
        if chains:
            jobs.append(partial(_sample, _redraw))
        jobs.insert(len(jobs) if scorer.formula else 0, _logits)  # numbers may still have a flag
    if problem.n_jobs == 1 or not (chains or jobs):
        return nullcontext()
    return compile_ahead(partial(_compile, chains, jobs))


def _compile(chains: bool, jobs: list[Callable[[], None]]) -> None:
    if chains:
        _sample(_step)
    os.environ["CAUSALKIT_COMPILE"] = "always"
    for job in jobs:
        job()


def _logits() -> None:
    from causalkit_plugins.scorers.discrete.logit import Logit

    data = ck.Data.read(_numbers() > 0)
    _load(Logit(data, "labels", np.ones(data.p, dtype=bool), 1.0).compiled(), data)


def _curves() -> None:
    from causalkit_plugins.scorers.additive.scorer import scales_of

    model = scales_of(data := ck.Data.read(_numbers()))[0]
    _load(model.exact(model), data)


def _numbers() -> ck.Floats:
    return np.random.default_rng(0).normal(size=(100, 3))


def _load(scorer: ck.Compiled, data: ck.Data) -> None:
    Pricer(ck.bind("scorer", scorer, data), ~np.eye(data.p, dtype=bool), 1)


def _sample(search: ck.Search) -> None:
    pair = ck.Data.from_correlation(np.eye(2), n=10, names=["a", "b"])
    ck.discover(pair, ck.Algorithm(search, scorer="mml"), n_jobs=1)


def _step(problem: ck.Problem) -> ck.Graph:
    from causalkit_plugins.searches.sampling.chain import new_chains

    [chain] = new_chains(problem, problem.scorer, 0, [problem.rng(0)], math.inf)
    chain.move_to(ck.Pattern(2))
    chain.run(1)
    return ck.Graph(problem.data.names, [])


def _redraw(problem: ck.Problem) -> ck.Graph:
    from causalkit_plugins.searches.sampling.orders import redrawn
    from causalkit_plugins.searches.shared.optimum import Optimum

    redrawn(problem, problem.scorer, [Optimum.of([0, 1], [[], []], np.zeros(2))], 1)
    return ck.Graph(problem.data.names, [])
