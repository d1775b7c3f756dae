"""One Markov chain over DAGs, and the room that it needs."""

from collections.abc import Callable, Iterable
from functools import partial

import numpy as np

import causalkit as ck
from causalkit.kernels import Pricer, runner
from causalkit_plugins.searches.sampling.moves import advance
from causalkit_plugins.searches.sampling.proposals import PLAUSIBLE, Proposals
from causalkit_plugins.searches.sampling.state import EDGES, EXACT, PARENTS, State
from causalkit_plugins.searches.shared.edge_prices import edge_costs, edge_price
from causalkit_plugins.searches.shared.optimum import Optimum
from causalkit_plugins.searches.shared.pace import Pace
from causalkit_plugins.searches.shared.threads import per_thread


def new_chains(
    problem: ck.Problem,
    scorer: ck.BoundScorer,
    edges: int,
    streams: Iterable[np.random.Generator],
    steps: float,
) -> list["Chain"]:
    """One for each stream. They will take so many `steps` in all, among graphs of about `edges`."""
    limits = problem.allowed_to_score, problem.max_parents
    pricer = screen = per_thread(partial(Pricer, scorer, *limits))
    if scorer.screen is not scorer:
        screen = per_thread(partial(Pricer, scorer.screen, *limits))
    proposals = Proposals(problem, screen, edge_price(edge_costs(scorer), edges, problem.data.p))
    return [Chain(problem, scorer, pricer, proposals, rng, steps) for rng in streams]


class Chain:
    def __init__(
        self,
        problem: ck.Problem,
        scorer: ck.BoundScorer,
        pricer: Callable[[], Pricer],
        proposals: Proposals,
        rng: np.random.Generator,
        steps: float,
    ) -> None:
        self._problem, self._scorer, self.rng = problem, scorer, rng
        self._pricer, self._proposals = pricer, proposals
        self._advance = runner(advance, 50 * steps)
        self._edge_cost = edge_costs(scorer)
        self._pace = Pace()
        # Any slack gives the same posterior. A small one spares fits, and mixes more slowly.
        self._slack = PLAUSIBLE if scorer.reads_moments else 1.0

    def move_to(self, dag: ck.Pattern) -> None:
        """Continue from this DAG, and aim proposals at the edges that are plausible beside it."""
        p, edges = len(dag), sum(map(len, dag.parents))
        times = np.empty(p)
        times[dag.causal_order()] = np.sort(self.rng.random(p))
        counts = np.array([list(map(len, side)) for side in (dag.parents, dag.children)])
        ends = np.zeros((2, p, 2 * counts.max() + 6), dtype=np.int64)
        members = [v for side in (dag.parents, dag.children) for each in side for v in sorted(each)]
        ends[np.arange(ends.shape[2]) < counts[..., None]] = members
        most_edges = min(p * (p - 1) // 2, 3 * edges + 3 * p + 100)
        self._state = State(
            times=times,
            ends=ends,
            counts=counts,
            costs=np.full((2, p), np.nan),
            totals=np.array([edges, counts.max()]),
            drafts=np.zeros((4, p + 2), dtype=np.int64),
            edge_costs=self._scorer.edge_cost(np.arange(most_edges + 1)).copy(),
            required=self._problem.required,
        )
        self.aim()

    def aim(self) -> None:
        """Fit the proposals to the DAG that the chain is at."""
        state = self._state
        self._price = edge_price(self._edge_cost, int(state.totals[EDGES]), len(state.times))
        self._likely = self._proposals.pairs(state)

    def run(self, steps: int, temperature: float = 1.0) -> None:
        """Take so many steps, or as many as there is time for."""
        edge_costs, pricer = self._state.edge_costs, self._pricer()
        if temperature > 1 and not self._scorer.reads_moments:
            # Heat also lets in false edges. Counting their families is slow, so they pay for it.
            surcharge = (temperature - 1) * (self._price + PLAUSIBLE / 2)
            edge_costs = edge_costs + surcharge * np.arange(len(edge_costs))
        while not self._problem.expired():
            burst, state = min(steps, self._pace.size), self._state._replace(edge_costs=edge_costs)
            settings = self._likely, self._price, temperature, self._slack, burst
            with self._pace.timing(burst):
                left = self._advance(state, pricer.prices, self.rng, *settings)
            pricer.check()
            steps -= burst - left
            if left:
                wider = np.pad(state.ends, [(0, 0), (0, 0), (0, state.ends.shape[2])])
                self._state = self._state._replace(ends=wider)
            if not steps:
                return

    def now(self) -> Optimum:
        """The DAG that the chain is at."""
        state, counts = self._state, self._state.counts[PARENTS]
        p, widest = len(counts), counts.max()
        padded = np.where(np.arange(widest) < counts[:, None], state.ends[PARENTS, :, :widest], p)
        padded.sort()
        parents = padded[padded < p]
        costs = state.costs[EXACT].copy()
        return Optimum(state.times.argsort(), np.append(0, counts.cumsum()), parents, costs)
