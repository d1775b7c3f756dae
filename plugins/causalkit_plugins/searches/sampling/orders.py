"""Many draws from the families that the chains met, by sampling orders (Friedman and Koller 2003).

Given an order, the families are independent and can be summed over. So this mixes far faster than
a chain over DAGs, and asks nothing more of the scorer. Sets of variables are bit masks.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

import causalkit as ck
from causalkit.kernels import kernel, runner
from causalkit_plugins.searches.sampling.enumerated import Draws
from causalkit_plugins.searches.sampling.state import copy_without
from causalkit_plugins.searches.shared.edge_prices import edge_costs, edge_price
from causalkit_plugins.searches.shared.optimum import Optimum

MOST_VARIABLES = 30  # two masks must fit one word, in `by_class`
_BURST = 100  # sweeps between looks at the clock
_NOTHING = 1e-9  # of a sum, past which the dearer families cannot matter


class _Families(NamedTuple):
    """Those of each child in turn, the cheapest first."""

    starts: ck.Ints
    masks: ck.Ints
    costs: ck.Floats
    ratios: ck.Floats  # of the next one's probability to its own
    unions: ck.Ints  # of each child's masks


def redrawn(
    problem: ck.Problem, scorer: ck.BoundScorer, met: Sequence[Optimum], count: int
) -> Draws:
    """Weighted draws, from several of the DAGs in `met` onwards."""
    p, edges = problem.data.p, round(float(np.mean([len(each.parents) for each in met])))
    sums = (np.append(0, (1 << each.parents).cumsum())[each.ends] for each in met)
    keys = (np.diff(list(sums), axis=1) + (np.arange(p) << p)).ravel()
    keys, first = np.unique(keys, return_index=True)
    children, masks = np.divmod(keys, 1 << p)
    price = edge_price(edge_costs(scorer), edges, p)
    costs = np.concatenate([each.costs for each in met])[first] + price * np.bitwise_count(masks)
    ranks = np.lexsort((costs.round(6), children))
    masks, costs, starts = masks[ranks], costs[ranks], children.searchsorted(np.arange(p + 1))
    ratios = np.exp(np.minimum(-np.diff(costs, append=costs[-1]), 0))
    families = _Families(starts, masks, costs, ratios, np.bitwise_or.reduceat(masks, starts[:-1]))
    sweep, beginnings = runner(_sweeps, count * p * len(masks)), met[:: -(-len(met) // 4)]

    def run(number: int) -> ck.Ints:
        order, rng = beginnings[number].order.copy(), problem.rng(3, number)
        drawn = np.zeros((-(-count // len(beginnings)), p), dtype=np.int64)
        for at in range(0, len(drawn), _BURST):
            sweep(families, order, rng, np.zeros(p), drawn[at : at + _BURST])
            if problem.expired():
                return drawn[: at + _BURST]
        return drawn

    parents = np.concatenate(problem.map(run, range(len(beginnings))))
    sizes = np.bitwise_count(parents).sum(axis=1, dtype=np.int64)
    logs = price * sizes - scorer.edge_cost(sizes)  # the sums took one price for every edge
    weights = np.exp(logs - logs.max())
    return Draws(parents, weights / weights.sum())


@kernel
def _total(families: _Families, child: int, before: int, target: float) -> tuple[float, int]:
    """The log sum over the families within a set; and the one at which it passes `target`."""
    first, end = families.starts[child], families.starts[child + 1]
    while first < end and families.masks[first] & ~before:
        first += 1
    if first == end:
        return -1e30, 0
    total, weight, last = 0.0, 1.0, first
    goal = math.exp(min(target + families.costs[first], 700.0))
    for at in range(first, end):
        if not families.masks[at] & ~before:
            total, last = total + weight, at
        weight *= families.ratios[at]
        if total > goal or weight < _NOTHING:
            break
    return math.log(total) - families.costs[first], families.masks[last]


@kernel
def _sweeps(
    families: _Families, order: ck.Ints, rng: np.random.Generator, logs: ck.Floats, drawn: ck.Ints
) -> None:
    """Put each variable in turn anywhere in the order, by Gibbs sampling. Then draw a DAG."""
    p = len(order)
    for sweep in range(len(drawn)):
        for v in range(p):
            copy_without(order, p, v, order)
            before, own, passed = 0, _total(families, v, 0, math.inf)[0], 0.0
            logs[0] = top = own
            for i in range(p - 1):
                other = order[i]
                if families.unions[other] >> v & 1:
                    passed += _total(families, other, before, math.inf)[0]
                    passed -= _total(families, other, before | 1 << v, math.inf)[0]
                before |= 1 << other
                if families.unions[v] >> other & 1:
                    own = _total(families, v, before, math.inf)[0]
                logs[i + 1] = own + passed
                top = max(top, logs[i + 1])
            total = 0.0
            for i in range(p):
                logs[i] = total = total + math.exp(logs[i] - top)
            place, mark = p - 1, rng.random() * total
            while place > 0 and logs[place - 1] > mark:
                order[place], place = order[place - 1], place - 1
            order[place] = v
        before = 0
        for v in order:
            target = _total(families, v, before, math.inf)[0] + math.log(1 - rng.random())
            drawn[sweep, v], before = _total(families, v, before, target)[1], before | 1 << v
