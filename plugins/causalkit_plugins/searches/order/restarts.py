"""A first descent, then rounds of restarts from the best DAG so far."""

import operator
from collections.abc import Callable
from functools import partial

import numpy as np

import causalkit as ck
from causalkit.kernels import RULED_OUT
from causalkit_plugins.searches.order import schedule
from causalkit_plugins.searches.order.climber import Climber
from causalkit_plugins.searches.order.store import Store
from causalkit_plugins.searches.shared.edge_prices import edge_costs, edge_price
from causalkit_plugins.searches.shared.optimum import Optimum, best_of_both, in_causal_order
from causalkit_plugins.searches.shared.threads import per_thread

_ROUND = 8  # restarts from one optimum; fixed, so that the answer does not depend on the threads
_PATIENCE, _MOST = 24, 80  # restarts, by default
_LARGE = 100  # variables
_REPRICINGS = 8


def best_dag(
    problem: ck.Problem,
    scorer: ck.BoundScorer,
    start: ck.Pattern,
    restarts: int | None,
    streams: Callable[..., np.random.Generator] | None = None,
) -> ck.Pattern:
    """The cheapest DAG that the search finds from `start`, which must obey the knowledge.

    `streams` stands in for `problem.rng`.
    """
    if problem.expired():
        return start
    # A restart shakes every part of the graph at once, so a large graph needs no more of them.
    usual = _MOST if problem.data.p <= _LARGE else _PATIENCE
    most = usual if restarts is None else restarts
    patience = _PATIENCE if restarts is None else most
    searcher = _Searcher(problem, scorer, patience, streams or problem.rng)
    spread = map if scorer.holds_the_gil else problem.map
    # A restart from a random order needs no optimum, so one keeps a second thread busy meanwhile.
    early = [n for n in range(min(_ROUND, most)) if schedule.is_afresh(problem.data.p, n)]
    jobs = [
        partial(searcher.first, start, not early),
        *(partial(searcher.afresh, n) for n in early),
    ]
    (best, *waiting), done, last_gain = spread(operator.call, jobs), 0, 0
    while done < min(most, last_gain + patience) and not problem.expired():
        problem.progress("Searching orders", done, min(most, last_gain + patience))
        numbers, before = range(done, min(done + _ROUND, most)), best.total(searcher.edge_cost)
        due = [n for n in reversed(numbers) if n not in early]  # the slowest first
        for found in [*waiting, *spread(partial(searcher.restart, best), due)]:
            best = best_of_both(best, found, searcher.edge_cost)
        done, waiting = done + len(numbers), []
        if best.total(searcher.edge_cost) < before - ck.MARGIN:
            last_gain = done
    return best.pattern()


def _spare_parent(scorer: ck.BoundScorer) -> float:
    """What a parent that explains nothing costs, judged by the first variable's least correlate."""
    if not scorer.reads_moments:
        return 0.0  # in a table of counts, one that splits no cell may cost nothing at all
    correlations = abs(scorer.association[0])
    stranger, n = int(correlations.round(6).argmin()), scorer.n
    if stranger == 0:
        return 0.0
    alone, joined = np.minimum(scorer.costs([0, 0], [[], [stranger]]), RULED_OUT).tolist()
    return float(joined - alone - n / 2 * np.log1p(ck.LEAST_VARIANCE - correlations[stranger] ** 2))


class _Searcher:
    """Runs restarts. Each depends only on the seed, its number and the optimum that it is given."""

    def __init__(
        self,
        problem: ck.Problem,
        scorer: ck.BoundScorer,
        restarts: int,
        streams: Callable[..., np.random.Generator],
    ) -> None:
        self._streams = streams
        self.problem, self.scorer, self.edge_cost = problem, scorer, edge_costs(scorer)
        self.n, self.p = scorer.n, scorer.data.p
        self._required = ck.Pattern(self.p, ck.pairs_in(problem.required))
        steps, store = self.p**2.5 * (1200 + 250 * restarts), Store(problem.required)
        self._climber = per_thread(
            partial(Climber, problem, scorer, problem.allowed_to_score, store, steps)
        )
        self._spare = _spare_parent(scorer) if restarts else 0.0

    def first(self, dag: ck.Pattern, alone: bool) -> Optimum:
        """The first local optimum. A DAG that is given is improved, not rebuilt.

        `alone` says that the other threads are idle.
        """
        phases, edges = schedule.descent(self.n), self.p
        if dag.parents != self._required.parents:
            phases, edges = phases[-1:], sum(map(len, dag.parents))
        costly = self.scorer.in_kernels and not self.scorer.screen.formula and self.p > _LARGE
        start, threads = self._start(dag, self._lateness()), self.problem.n_jobs
        return self._follow(
            start, phases, edges, self._streams(0), threads if alone and costly else 1
        )

    def restart(self, best: Optimum, number: int) -> Optimum:
        if self.problem.expired():
            return best
        if schedule.is_afresh(self.p, number):
            return self.afresh(number)
        rng = self._streams(0, number)
        spare = self._spare + edge_price(self.edge_cost, len(best.parents), self.p)
        nearby = max(len(best.parents) + int(rng.integers(-2, 3)), 0)
        return self._follow(best, schedule.shake(self.n, self.p, spare, number), nearby, rng)

    def afresh(self, number: int) -> Optimum:
        """From a random order, with an edge priced as in a graph of random density."""
        rng = self._streams(0, number)
        start = self._start(self._required, rng.random(self.p))
        return self._follow(start, schedule.descent(self.n), int(rng.integers(5 * self.p)), rng)

    def _follow(
        self,
        start: Optimum,
        phases: list[schedule.Phase],
        edges: int,
        rng: np.random.Generator,
        threads: int = 1,
    ) -> Optimum:
        """Climb through the phases, with an edge priced at first as one among `edges`.

        Any further `threads` make the same climbs, each beginning its sweeps elsewhere. Their
        optima are dropped, but the memo keeps the families that they price.
        """

        def climb(phase: schedule.Phase) -> Optimum:
            def own(number: int) -> Optimum:
                stream = np.random.default_rng(number) if number else rng
                return self._climber().climb(
                    start, price, phase, stream, number * self.p // threads
                )

            return self.problem.map(own, range(threads))[0]

        price = edge_price(self.edge_cost, edges, self.p)
        for phase in phases:
            start = climb(phase)
        for _ in range(_REPRICINGS):  # the edges that were found change what the next one costs
            old, price = price, edge_price(self.edge_cost, len(start.parents), self.p)
            if abs(price - old) < 0.02:
                break
            start = climb(schedule.descent(self.n)[-1])
        return start

    def _start(self, dag: ck.Pattern, lateness: ck.Floats) -> Optimum:
        families = [sorted(parents) for parents in dag.parents]
        preferred = np.lexsort((lateness.round(6), self.problem.tier)).tolist()
        unpriced = np.full(self.p, RULED_OUT)
        return Optimum.of(in_causal_order(families, preferred), families, unpriced)

    def _lateness(self) -> ck.Floats:
        """How late each variable starts. With no precedence, the most correlated go first."""
        if not self.problem.has("precedence"):
            correlation = self.scorer.association
            return np.asarray(-np.einsum("ij,ij->i", correlation, correlation))
        links = self.problem.links()
        totals = np.bincount(links.effect, self.problem.precedence(links), self.p)
        return totals / np.maximum(np.bincount(links.effect, minlength=self.p), 1)
