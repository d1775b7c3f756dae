"""Running a greedy search's kernel a burst at a time."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

import causalkit as ck
from causalkit.kernels import RULED_OUT
from causalkit_plugins.searches.shared.pace import Pace


class Burst(NamedTuple):
    """One call of a kernel, after which Python sees to signals, progress and the time limit."""

    pricings: int  # the most families to price; each move prices at least one
    edge_prices: ck.Floats  # of one more edge; the entry in the middle is for the present count
    cheapest_edge: float
    steps: int  # the work, as `runner` counts it


def bursts(problem: ck.Problem, stage: str, degrees: ck.Ints) -> Iterator[Burst]:
    """Bursts until time is up. The kernel keeps `degrees`, the counts of parents, up to date."""
    p, scorer = problem.data.p, problem.scorer
    most = max(min(12 * p, int(0.04 / scorer.seconds) // p), 2)  # about 40 ms at most
    pace, predictable = Pace(), scorer.in_kernels and scorer.screen.in_kernels
    while not problem.expired():
        pricings = most if predictable else min(pace.size, most)
        edges = int(degrees.sum())
        problem.progress(stage, edges)
        low, high = edges - most - 1, edges + most + 2
        counts = np.arange(max(low, 0), min(high, p * (p - 1) // 2) + 1)
        prices = np.diff(np.minimum(scorer.edge_cost(counts), RULED_OUT))
        if not len(prices):  # a single variable
            return
        prices = prices.take(np.arange(low, high) - counts[0], mode="clip")
        with pace.timing(pricings):
            yield Burst(pricings, prices, float(prices.min()), 40 * pricings * p)
