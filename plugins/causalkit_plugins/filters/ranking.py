"""Putting precedences in order, so that rounding error never decides."""

import numpy as np

import causalkit as ck


def ranks(values: ck.Floats) -> ck.Ints:
    """0 for the highest value, 1 for the next, and so on. Values within the margin share a rank.

    Below 1 the margin is relative, so that tiny values, such as p-values, keep their order.
    """
    order = np.argsort(-values)
    falling = values[order]
    higher, lower = falling[:-1], falling[1:]
    margin = ck.MARGIN * np.minimum(np.maximum(abs(higher), abs(lower)), 1)
    rank = np.zeros(len(values), dtype=np.int64)
    rank[order[1:]] = np.cumsum(lower < higher - margin)
    return rank


def best_first(values: ck.Floats) -> ck.Ints:
    """The places of `values`, highest first. Tied ones stay in their order."""
    return np.argsort(ranks(values), kind="stable")
