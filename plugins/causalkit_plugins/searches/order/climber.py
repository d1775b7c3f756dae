"""One thread's share of an order search."""

from contextlib import suppress
from functools import partial

import numpy as np

import causalkit as ck
from causalkit.kernels import Callback, Pricer, runner
from causalkit_plugins.searches.order.memo import FULL, HEADER, NOWHERE, SIZE, Memo
from causalkit_plugins.searches.order.schedule import Phase
from causalkit_plugins.searches.order.slide import MODULUS, anneal
from causalkit_plugins.searches.order.store import Store
from causalkit_plugins.searches.order.walk import FIRST, RANDOM, Walk, new_walk
from causalkit_plugins.searches.shared.optimum import Optimum

_MARGIN = 1.5  # nits by which the price of an edge may yet fall, as more edges are found


class _OutOfTime(Exception):
    pass


class Climber:
    """Anneals from one optimum to another. Its memory changes its speed, never its answer."""

    def __init__(
        self,
        problem: ck.Problem,
        scorer: ck.BoundScorer,
        allowed: ck.Bools,
        store: Store,
        steps: float,
    ) -> None:
        p = problem.data.p
        self._problem, self._anneal = problem, runner(anneal, steps)
        self._pricer = Pricer(scorer, allowed, problem.max_parents)
        self._store, self._by_formula = store, scorer.screen.formula is not None
        # So many slides or pricings take about 20 ms, after which we look at the clock.
        self._budget = max(1, int(0.02 / scorer.seconds) // max(p, 100))
        # One slide may price many families, and nothing says how slow a scorer in Python is.
        self._stride = self._budget if scorer.in_kernels and scorer.screen.in_kernels else 1
        self._clock = Callback(partial(_look_at_the_clock, problem, self._pricer))

    def climb(
        self, start: Optimum, price: float, phase: Phase, rng: np.random.Generator, first: int = 0
    ) -> Optimum:
        """Carry out a phase with edges at `price`, or as much of it as there is time for."""
        if self._problem.expired():
            return start
        least, price = price + min(phase.surcharge, 0) - _MARGIN, price + phase.surcharge
        if self._by_formula:  # then a long list of additions costs more than pricing afresh
            least = price - abs(price) / 16
        walk = new_walk(start.order, price)
        walk.state[[RANDOM, FIRST]] = rng.integers(1, MODULUS), first
        while True:
            with self._store.memo(price, least, self._clock.address, self._stride) as memo:
                finished = self._anneal_in(memo, walk, start, phase)
                now = _optimum(walk, memo) if walk.family.all() else start
                if finished and now is start:
                    now = _unfinished(walk, memo, start)
            if finished:
                return now
            self._store.replace(memo, stuck=np.array_equal(now.parents, start.parents))
            start, walk.family[:], walk.touches[:] = now, 0, 0

    def _anneal_in(self, memo: Memo, walk: Walk, start: Optimum, phase: Phase) -> bool:
        """False if the memo runs out of room first."""
        arguments = start.ends, start.parents, phase.temperatures, phase.reach, self._budget
        while self._store.extend(memo):
            while not memo.state[FULL]:
                done = self._anneal(walk, memo, self._pricer.prices, *arguments)
                self._pricer.check()
                with suppress(_OutOfTime):
                    self._clock.reraise()
                if done or self._problem.expired():
                    return True
        return False


def _look_at_the_clock(problem: ck.Problem, pricer: Pricer, *_: int) -> None:
    pricer.check()
    if problem.expired():
        raise _OutOfTime


def _unfinished(walk: Walk, memo: Memo, start: Optimum) -> Optimum:
    """The start, with the families that there was time to choose. No variable has moved yet."""
    chosen, priced = _optimum(walk, memo), walk.family != NOWHERE
    either = zip(chosen.families, start.families, priced.tolist(), strict=True)
    families = [new if is_priced else old for new, old, is_priced in either]
    return Optimum.of(start.order.tolist(), families, np.where(priced, chosen.costs, start.costs))


def _optimum(walk: Walk, memo: Memo) -> Optimum:
    sizes = memo.items[walk.family + SIZE]
    ends = np.concatenate([[0], sizes.cumsum()])
    places = np.arange(ends[-1]) + (walk.family + HEADER - ends[:-1]).repeat(sizes)
    return Optimum(walk.order.copy(), ends, memo.items[places], memo.costs[walk.family])
