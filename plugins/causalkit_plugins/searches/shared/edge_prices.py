"""A scorer's cost of the edge count, as one price for every edge."""

from collections.abc import Callable
from functools import cache

import causalkit as ck


def edge_costs(scorer: ck.BoundScorer) -> Callable[[int], float]:
    return cache(lambda edges: float(scorer.edge_cost([edges])[0]))


def edge_price(edge_cost: Callable[[int], float], edges: int, variables: int) -> float:
    """The slope of the cost of the edge count, about `edges`."""
    pairs = variables * (variables - 1) // 2
    low, high = max(min(edges, pairs) - 1, 0), min(edges + 1, pairs)
    return (edge_cost(high) - edge_cost(low)) / max(high - low, 1)
