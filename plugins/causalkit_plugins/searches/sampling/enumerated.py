"""Exact, independent draws for a small table, by summing over subsets of its variables.

This is the dynamic programme of Koivisto and Sood (2004). Sets of variables are bit masks. The
sums are whole-array work, which needs no compiler.
"""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

import causalkit as ck
from causalkit_plugins.searches.shared.edge_prices import edge_costs, edge_price
from causalkit_plugins.searches.shared.pace import Pace

_UNLIKELY = 16.0  # nits; a family that is this improbable is not worth an exact price
_WORTH_THREADS = 3e-6  # seconds a family, which Python takes to list it
_MOST_REFINED = (1500, 1200, 300)  # families, in each round


class Draws(NamedTuple):
    parents: ck.Ints  # [draw, child], a mask
    weights: ck.Floats


@cache
def members(mask: int) -> tuple[int, ...]:
    return tuple(v for v in range(mask.bit_length()) if mask >> v & 1)


def as_pattern(masks: list[int]) -> ck.Pattern:
    return ck.Pattern(len(masks), [(a, b) for b, mask in enumerate(masks) for a in members(mask)])


class Enumeration:
    """The cost of every family, and draws from the posterior that they define."""

    def __init__(
        self, problem: ck.Problem, scorer: ck.BoundScorer, pilots: Sequence[ck.Pattern]
    ) -> None:
        self._p, self._scorer = problem.data.p, scorer
        self._edge_cost = edge_costs(scorer)
        self._sizes = np.bitwise_count(np.arange(2**self._p)).astype(np.int64)
        self._costs = _every_cost(problem, scorer.screen)
        self._edges = self._p
        if scorer.screen is not scorer:
            self._refine(problem, pilots)

    def _refine(self, problem: ck.Problem, pilots: Sequence[ck.Pattern]) -> None:
        """Keep only the families that are worth an exact price.

        A screen is better at choosing parents within an order than at choosing the order. So first
        come the families that are best within some order, and the pilots'. Any other is taken to be
        as far from its screened cost as the best of them inside it, and the likeliest follow.
        """
        screened, exact = self._costs, np.full(self._costs.shape, np.nan)
        sets, rng = np.arange(2**self._p), np.random.default_rng(0)
        close = self._scorer.screen.formula is not None  # then its own ranking will do
        for stage, most in enumerate([sum(_MOST_REFINED)] if close else _MOST_REFINED):
            self.draw(rng, 50)
            likely = self._family_probabilities().round(3)
            priced = screened + edge_price(self._edge_cost, self._edges, self._p) * self._sizes
            if stage == 0 and not close:
                # Two parents may pay only together, which the screen need not see.
                wanted = np.isfinite(screened) & (
                    (_best_subsets(priced) == sets) | (self._sizes < 3)
                )
                likely[range(self._p), np.isfinite(screened).argmax(axis=1)] = np.inf
                for pilot in pilots:
                    at = range(self._p), [sum(1 << a for a in each) for each in pilot.parents]
                    wanted[at], likely[at] = True, np.inf
            else:
                wanted = np.isnan(exact) & (likely > -_UNLIKELY)
            kept = np.flatnonzero(wanted)[np.argsort(-likely[wanted], kind="stable")[:most]]
            if (found := _refined(problem, self._scorer, *np.divmod(kept, 2**self._p))) is None:
                return
            exact.flat[kept] = found
            if close:
                self._costs = exact
                break
            known = np.isfinite(exact)
            errors = np.subtract(exact, screened, out=np.zeros(exact.shape), where=known)
            nearest = _best_subsets(np.where(known, priced, np.inf))
            guessed = screened + np.take_along_axis(errors, nearest, axis=1)
            self._costs = np.where(np.isnan(exact), guessed, exact)
        self._costs[np.isnan(exact)] = np.inf

    def draw(self, rng: np.random.Generator, count: int) -> Draws:
        """Weighted draws.

        The sums need a fixed price for an edge. Draws at several prices are pooled, and weighted
        to the scorer's true cost of the edge count, until enough of them carry weight.
        """
        prices, totals, batches = [], [], []
        while True:
            prices.append(edge_price(self._edge_cost, self._edges, self._p))
            sums = _Sums(self._costs + prices[-1] * self._sizes)
            totals.append(sums.forward[-1])
            batches.append(sums.draw(rng, count))
            parents = np.concatenate(batches)
            counts, where = np.unique(self._sizes[parents].sum(axis=1), return_inverse=True)
            proposed = np.logaddexp.reduce(-np.outer(counts, prices) - totals, axis=1)
            logs = (-self._scorer.edge_cost(counts) - proposed)[where]
            weights = np.exp(logs - logs.max())
            weights /= weights.sum()
            if count * (weights**2).sum() < 1.5 or len(prices) == 8:
                self._edges = round(float(counts[where] @ weights))
                return Draws(parents, weights)
            self._edges = int(counts[where[logs.round(6).argmax()]])

    def best(self, draws: Draws) -> ck.Pattern:
        costs = self._costs[np.arange(self._p), draws.parents].sum(axis=1)
        costs += self._scorer.edge_cost(self._sizes[draws.parents].sum(axis=1))
        return as_pattern(draws.parents[np.argmax(costs < costs.min() + ck.MARGIN)].tolist())

    def _family_probabilities(self) -> ck.Floats:
        """The log posterior probability of each family."""
        costs = self._costs + edge_price(self._edge_cost, self._edges, self._p) * self._sizes
        sums, sets = _Sums(costs), np.arange(2**self._p)
        bits = 1 << np.arange(self._p)[:, None]
        # With sets counted from the end of the order, the forward sum is the backward one.
        backward = _forward(sums.within[-1][np.arange(self._p)[:, None], (sets ^ sets[-1]) & ~bits])
        around = sums.forward + backward[(sets | bits) ^ sets[-1]]
        around[(sets & bits) > 0] = -np.inf
        return np.asarray(_subset_sums(around[:, ::-1])[-1][:, ::-1] - costs - sums.forward[-1])


class _Sums:
    """Log sums of exp(-cost): over the subsets of each set, and over the orders of each set."""

    def __init__(self, costs: ck.Floats) -> None:
        self.within = _subset_sums(-costs)
        self.forward = _forward(self.within[-1])
        if self.forward[-1] == -np.inf:
            raise ck.PartError("The scorer rules out every graph that the knowledge allows.")

    def draw(self, rng: np.random.Generator, count: int) -> ck.Ints:
        p = len(self.within) - 1
        bits, draws = 1 << np.arange(p), np.arange(count)
        left, before = np.full(count, 2**p - 1), np.zeros((count, p), dtype=np.int64)
        for _ in range(p):  # choose who is last among those left
            rest = left[:, None] & ~bits
            logs = self.forward[rest] + self.within[-1][np.arange(p), rest]
            chances = np.exp(
                np.where(rest < left[:, None], logs, -np.inf) - self.forward[left, None]
            )
            chances = chances.cumsum(axis=1)
            last = (chances > rng.random((count, 1)) * chances[:, -1:]).argmax(axis=1)
            left = before[draws, last] = rest[draws, last]
        parents, offsets = before, np.arange(p) << p
        for v in reversed(range(p)):  # keep or drop each earlier variable as a parent
            without = parents & ~(1 << v)
            odds = self.within[v].take(without + offsets) - self.within[v + 1].take(
                parents + offsets
            )
            parents = np.where(rng.random((count, p)) < np.exp(odds), without, parents)
        return parents


def _subset_sums(logs: ck.Floats) -> list[ck.Floats]:
    """Entry j sums, for each set, over the sets that differ by dropping variables below j."""
    stages = [np.ascontiguousarray(logs)]
    for v in range(len(logs)):
        halves = stages[-1].reshape(len(logs), -1, 2, 2**v).copy()
        np.logaddexp(halves[:, :, 0], halves[:, :, 1], out=halves[:, :, 1])
        stages.append(halves.reshape(logs.shape))
    return stages


def _best_subsets(costs: ck.Floats) -> ck.Ints:
    """For each child and set, the subset that costs least."""
    p = len(costs)
    least, best = costs.round(6), np.tile(np.arange(2**p), (p, 1))
    for v in range(p):
        low, at = least.reshape(p, -1, 2, 2**v), best.reshape(p, -1, 2, 2**v)
        np.copyto(at[:, :, 1], at[:, :, 0], where=low[:, :, 0] <= low[:, :, 1])
        np.minimum(low[:, :, 0], low[:, :, 1], out=low[:, :, 1])
    return best


def _forward(steps: ck.Floats) -> ck.Floats:
    """For each set, the sum over its orders, given `steps[v, set]` for v following a set."""
    p, sets = len(steps), np.arange(steps.shape[1])
    sizes, total = np.bitwise_count(sets), np.zeros(len(sets))
    for size in range(1, p + 1):
        layer = sets[sizes == size]
        lasts = np.nonzero(layer[:, None] >> np.arange(p) & 1)[1].reshape(-1, size)
        rests = layer[:, None] ^ (1 << lasts)
        total[layer] = np.logaddexp.reduce(total[rests] + steps[lasts, rests], axis=1)
    return total


def _every_cost(problem: ck.Problem, scorer: ck.BoundScorer) -> ck.Floats:
    """[child, set of parents]: infinite where the knowledge or the filters rule it out."""
    p, allowed, required = problem.data.p, problem.allowed_to_score, problem.required
    costs = np.full((p, 2**p), np.inf)
    threads = _threads(problem, scorer)

    def price(first: int) -> None:
        own = allowed & (np.arange(p) % threads == first)  # the others get just their least family
        for children, masks, batch in scorer.every_family(own, required, problem.max_parents):
            below = masks & (1 << children) - 1
            costs[children, below | (masks ^ below) << 1] = batch
            if problem.expired():  # then at least the required arrows make a DAG
                least = [np.flatnonzero(each).tolist() for each in required.T]
                costs[range(p), (1 << np.arange(p)) @ required] = scorer.costs(range(p), least)
                break

    problem.map(price, range(threads))
    return costs


def _threads(problem: ck.Problem, scorer: ck.BoundScorer) -> int:
    return problem.n_jobs if scorer.in_kernels and scorer.seconds > _WORTH_THREADS else 1


def _refined(
    problem: ck.Problem, scorer: ck.BoundScorer, children: ck.Ints, masks: ck.Ints
) -> ck.Floats | None:
    """These families' exact costs, or None if time runs out."""
    costs = np.full(len(masks), np.nan)

    def price(share: ck.Ints) -> None:
        pace = Pace()
        while len(share) and not problem.expired():
            at, share = np.split(share, [len(share) if scorer.in_kernels else pace.size])
            with pace.timing(len(at)):
                costs[at] = scorer.costs(children[at], [*map(members, masks[at].tolist())])

    threads = _threads(problem, scorer)
    problem.map(price, [np.arange(first, len(masks), threads) for first in range(threads)])
    return None if np.isnan(costs).any() else costs


def by_class(draws: Draws, fixed: ck.Bools) -> Draws:
    """One draw for each class, with the weight of all. The `fixed` arrows tell classes apart."""
    parents, p = draws.parents, draws.parents.shape[1]
    bits = 1 << np.arange(p)
    neighbours = parents.copy()
    for child in range(p):
        neighbours |= (parents[:, child, None] >> np.arange(p) & 1) << child
    decided = parents & (bits @ fixed)
    for cause in range(p):  # its arrows into colliders
        strangers = parents & ~(neighbours[:, cause, None] | bits[cause])
        decided |= np.where(strangers > 0, parents & bits[cause], 0)
    keys = (neighbours << p | decided) @ np.random.default_rng(0).integers(2**62, size=p)
    _, first, where = np.unique(keys, return_index=True, return_inverse=True)
    return Draws(parents[first], np.asarray(np.bincount(where, draws.weights), dtype=float))
