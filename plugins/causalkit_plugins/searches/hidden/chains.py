"""Walks among linear models with hidden causes, from a DAG."""

from collections.abc import Iterator
from copy import deepcopy

import numpy as np

import causalkit as ck
from causalkit.kernels import runner
from causalkit_plugins.searches.confounding.graphs import Mixed, confoundable
from causalkit_plugins.searches.confounding.message import Code
from causalkit_plugins.searches.confounding.model import Model, attach, new_model
from causalkit_plugins.searches.confounding.prior import code_for
from causalkit_plugins.searches.hidden.fitting import BARRED, HELD, OUT, new_work
from causalkit_plugins.searches.hidden.moves import DRAWS, HINTS, TEAM, Walker, walk

# All were tuned on the hidden workloads, with seeds that the benchmark does not use.
_MOVES = 3  # a variable, between two draws
_FEWEST_MOVES = 60  # or one a pair
_HEAT, _WARM_UP = 1.5, 8  # a walk starts so hot, and takes so many rounds before its first draw
_SPARE_LINKS, _SPARE_OFFERS = 10, 16
_STEPS_A_MOVE = 20_000
_MOVES_A_CALL = 1500  # a few tenths of a second, in large districts


class Chain:
    """One walk. It depends only on the seed and its `number`."""

    def __init__(self, problem: ck.Problem, code: Code, start: Model, number: int) -> None:
        p, most_links = start.links.shape
        self.problem, self.code, self.rng = problem, code, problem.rng(3, number)
        model, kept, best = (deepcopy(start) for _ in range(3))
        work = new_work(_rules(problem), most_links + _SPARE_OFFERS)
        hints, team = np.zeros((p, HINTS), dtype=np.int64), np.zeros(TEAM, dtype=np.int64)
        quiet = np.zeros(len(work.offers))
        self.walker = Walker(model, kept, best, np.full(2, np.inf), work, hints, team, quiet)

    def advance(self, heat: float, rounds_to_come: int = 1) -> None:
        p, width = len(self.code.moments), len(self.walker.quiet)
        moves = max(_MOVES * p, min(_FEWEST_MOVES, p * (p - 1) // 2))
        for part in np.array_split(self.rng.random((moves, DRAWS)), 1 + moves // _MOVES_A_CALL):
            noise = self.rng.logistic(size=(p, width))
            if not self.problem.expired():
                steps = _STEPS_A_MOVE * moves * rounds_to_come
                runner(walk, steps)(self.walker, self.code, float(heat), part, noise)

    def warm_up(self, rounds_to_come: int) -> ck.Floats:
        """Cool to a heat of 1, learning the prior as the DAG's spurious arrows go."""
        for step in range(_WARM_UP):
            self.advance(_HEAT ** max(1 - 2 * step / _WARM_UP, 0), rounds_to_come)
            sizes, self.walker.lengths[1] = _arrow_sizes(self.walker.best), np.inf
            self.code = code_for(self.code.moments, self.code.rows, sizes)
        return sizes

    def draws(self, code: Code, count: int) -> Iterator[Mixed]:
        self.code, self.walker.lengths[1] = code, np.inf
        for _ in range(count):
            self.advance(1.0)
            if self.problem.expired():
                return
            yield graph_of(self.walker.kept)


def sample(
    problem: ck.Problem, moments: ck.Floats, rows: float, dag: ck.Pattern, chains: int, draws: int
) -> tuple[list[Mixed], Mixed]:
    """The chains' draws, under a prior that they learn together; and the best graph seen."""
    moments = np.array(moments, order="C")
    start = model_of(dag, moments, problem.max_parents)
    code = code_for(moments, rows, _arrow_sizes(start))
    walks = [Chain(problem, code, start, number) for number in range(chains)]
    learnt = problem.map(lambda chain: chain.warm_up(chains * draws), walks)
    sizes = np.sort(np.concatenate(learnt))[chains // 2 :: chains]
    code = code_for(moments, rows, sizes)

    def run(chain: Chain) -> list[Mixed]:
        found = []
        for graph in chain.draws(code, draws):
            found.append(graph)
            if chain is walks[0]:
                problem.progress("Weighing hidden causes", len(found), draws)
        return found

    found = [graph for each in problem.map(run, walks) for graph in each]
    best = min((chain.walker for chain in walks), key=lambda each: round(each.lengths[1], 6)).best
    return found, graph_of(best)


def model_of(dag: ck.Pattern, moments: ck.Floats, max_parents: int) -> Model:
    """A DAG, fitted by least squares."""
    p, most = len(dag), max(map(len, dag.parents))
    limit = 2 * p if max_parents == p - 1 else max_parents
    model = new_model(p, max(min(most + _SPARE_LINKS, limit), most, 1))
    for v, parents in enumerate(map(sorted, dag.parents)):
        weights = np.linalg.lstsq(moments[np.ix_(parents, parents)], moments[parents, v])[0]
        model.variance[v] = max(1 - float(weights @ moments[parents, v]), ck.LEAST_VARIANCE)
        for parent, weight in zip(parents, weights.tolist(), strict=True):
            attach(model, v, parent, weight)
    return model


def graph_of(model: Model) -> Mixed:
    p, (v, at) = len(model.size), _filled(model)
    links = list(zip(model.links[v, at].tolist(), v.tolist(), strict=True))
    arrows = frozenset((u, v) for u, v in links if u < p)
    return Mixed(arrows, frozenset((u - p, v) for u, v in links if 0 <= u - p < v))


def _filled(model: Model) -> tuple[ck.Ints, ...]:
    return np.nonzero(np.arange(model.links.shape[1]) < model.size[:, None])


def _arrow_sizes(model: Model) -> ck.Floats:
    v, at = _filled(model)
    sizes = abs(model.weights[v, at]) / np.sqrt(model.variance[v])
    return np.asarray(sizes[model.links[v, at] < len(model.size)])


def _rules(problem: ck.Problem) -> ck.Ints:
    rules = np.where(np.hstack([problem.candidates.T, confoundable(problem)]), OUT, BARRED)
    rules[:, : problem.data.p][problem.required.T] = HELD
    return np.ascontiguousarray(rules, dtype=np.int8)
