"""On a first run, the chains' kernels are compiled elsewhere while the first DAG is found here."""

import math
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from functools import partial

import numpy as np

import causalkit as ck
from causalkit.kernels import compile_ahead
from causalkit_plugins.searches.sampling.chain import Chain
from causalkit_plugins.searches.sampling.moves import advance

_MOST_ROWS, _MOST_VARIABLES = 1000, 40  # enough for a scorer to find its kernels worth compiling
_STEPS_A_VARIABLE = 1e6  # about what the chains take at 20 variables, as `runner` counts


def rehearsing(problem: ck.Problem, effort: float) -> AbstractContextManager[None]:
    def rehearsal() -> Callable[[], None]:
        data, corner = problem.data, None
        if problem.scorer.traits.adapt and data.has_rows:
            rows = np.linspace(0, data.row_count - 1, min(data.row_count, _MOST_ROWS), dtype=int)
            corner = data.select(data.names[:_MOST_VARIABLES]).take(rows)
        return partial(_rehearse, problem.scorer.name, corner)

    if problem.n_jobs == 1:
        return nullcontext()
    return compile_ahead(advance, effort * _STEPS_A_VARIABLE * problem.data.p, rehearsal)


def _rehearse(scorer: str, corner: ck.Data | None) -> None:
    pair = ck.Data.from_correlation(np.eye(2), n=10, names=["a", "b"])
    ck.discover(pair, ck.Algorithm(_step, scorer="mml"))
    if corner is not None:
        ck.discover(corner, ck.Algorithm(_adapt, scorer=scorer), n_jobs=1)


def _step(problem: ck.Problem) -> ck.Graph:
    chain = Chain(problem, problem.scorer, problem.rng(0), math.inf)
    chain.move_to(ck.Pattern(problem.data.p))
    chain.run(1)
    return ck.Graph(problem.data.names, [])


def _adapt(problem: ck.Problem) -> ck.Graph:
    problem.adapt(ck.Pattern(problem.data.p))
    return ck.Graph(problem.data.names, [])
