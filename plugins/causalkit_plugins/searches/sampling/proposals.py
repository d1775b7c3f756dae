"""The edges that a chain proposes often: those that are there, or could be added cheaply."""

from collections.abc import Callable
from itertools import count

import numpy as np

import causalkit as ck
from causalkit.kernels import Pricer, price_changes, runner
from causalkit_plugins.searches.sampling.state import PARENTS, State

PLAUSIBLE = 6.0  # nits that an edge may add and still be proposed often
_MOST_LIKELY = 20  # such causes for each variable
_MOST_KEPT = 200  # for each family, of which some come after its child


class Proposals:
    """Chains share one, since they keep returning to the same families."""

    def __init__(
        self, problem: ck.Problem, pricer: Callable[[], Pricer], edge_price: float
    ) -> None:
        self._pricer = pricer  # of the screen, for the calling thread
        self._problem, self._ceiling, self._calls = problem, PLAUSIBLE - edge_price, count()
        self._causes: dict[tuple[int, ...], ck.Ints] = {}  # the parents; then the best additions

    def pairs(self, state: State) -> ck.Ints:
        """Each cause, followed by its effect."""
        p, sizes, pricer = len(state.times), state.counts[PARENTS], self._pricer()
        prices = pricer.prices
        changes, found = runner(price_changes, 20 * p * p), [sizes[:0]] * p
        families = state.ends[PARENTS, :, : sizes.max()].tolist()
        backwards = next(self._calls) % 2  # so that two threads begin with different families
        for child in reversed(range(p)) if backwards else range(p):
            size = int(sizes[child])
            key = child, *sorted(families[child][:size])
            if key not in self._causes:
                if self._problem.expired():
                    break
                parents = np.array(key[1:], dtype=np.int64)
                _, end = changes(prices, child, parents, size, self._ceiling)
                best = np.argsort(prices.deltas[size:end].round(4), kind="stable")[:_MOST_KEPT]
                pricer.check()
                self._causes[key] = np.append(parents, prices.moves[size + best])
            found[child] = self._causes[key]
        causes, effects = np.concatenate(found), np.arange(p).repeat(list(map(len, found)))
        earlier = state.times[causes] < state.times[effects]
        causes, effects = causes[earlier], effects[earlier]
        places = np.arange(len(effects)) - effects.searchsorted(effects)
        kept = places < sizes[effects] + _MOST_LIKELY
        return np.column_stack([causes[kept], effects[kept]]).ravel()
