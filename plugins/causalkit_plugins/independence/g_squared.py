"""The G² statistic of two categories within strata, and its degrees of freedom."""

import math
from typing import NamedTuple

import numpy as np

import causalkit as ck
from causalkit.kernels import Counter, count_family, count_margin, kernel, new_counter

_LARGE = 10.0  # an expected count from which a series gives its share of G² to within 0.002
_COUNTS = 64  # a count that is expected to be under `_LARGE` stays under this
_FIRST, _NEXT, _SIZE = range(3)  # rows of `Tables.lists`


class Tables(NamedTuple):
    """One thread's room for G²."""

    counter: Counter
    lists: ck.Ints  # for each stratum, a linked list of the totals of x's levels
    xlogx: ck.Floats
    permuted: bool  # whether the degrees of freedom are G²'s mean over permutations


def new_tables(codes: ck.Codes, permuted: bool) -> Tables:
    counts = np.arange(_COUNTS, dtype=float)
    lists = np.zeros((3, codes.values.shape[1]), dtype=np.int64)
    return Tables(new_counter(codes), lists, counts * np.log(np.maximum(counts, 1)), permuted)


@kernel
def g_squared(tables: Tables, x: int, members: ck.Ints) -> tuple[float, float]:
    """Of x and the last member, given the rest. Only levels that occur in a stratum are free.

    In sparse tables G² runs well above (rows - 1)(columns - 1). Its mean over permutations within
    strata serves better (Tsamardinos and Borboudakis 2010), and here is worked out, not sampled.
    """
    counter, lists, y, given = tables.counter, tables.lists, members[-1], members[:-1]
    joint = _cost(counter, count_family(counter, x, members, 0)[0])
    cells, strata = count_margin(counter, x, given)
    statistic = 2 * (_cost(counter, cells) - joint)
    for stratum in range(strata):
        lists[_FIRST, stratum] = -1
    for i in range(cells):
        stratum = counter.configuration[i]
        lists[_NEXT, i], lists[_SIZE, i] = lists[_FIRST, stratum], counter.size[i]
        lists[_FIRST, stratum] = i
    freedom = 0.0 if tables.permuted else float(strata - cells)
    for j in range(count_margin(counter, y, given)[0]):
        stratum = counter.configuration[j]
        i, rows = lists[_FIRST, stratum], counter.total[stratum]
        freedom -= not tables.permuted
        while i >= 0:
            a, b = lists[_SIZE, i], counter.size[j]
            freedom += _mean_share(tables.xlogx, a, b, rows) if tables.permuted else 1.0
            i = lists[_NEXT, i]
    return statistic, freedom


@kernel(inline=True)
def _cost(counter: Counter, cells: int) -> float:
    cost = 0.0
    for i in range(cells):
        size = counter.size[i]
        cost += size * math.log(counter.total[counter.configuration[i]] / size)
    return cost


@kernel(inline=True)
def _mean_share(xlogx: ck.Floats, a: int, b: int, rows: int) -> float:
    """The mean of 2 k ln(k / expected), for the hypergeometric k of a cell with these totals."""
    if a == rows or b == rows:
        return 0.0
    expected = a / rows * b
    if expected >= _LARGE:  # Taylor's series, up to the fourth moment
        spread = (1 - a / rows) * (rows - b) / (rows - 1)  # the variance over the mean
        skew = (1 - 2 * a / rows) * (rows - 2 * b) / (rows - 2)
        return spread + spread * (spread / 2 - skew / 3) / expected
    weight, total, mean = 1.0, 0.0, 0.0
    for k in range(max(a + b - rows, 0), _COUNTS):
        total, mean = total + weight, mean + weight * xlogx[k]
        weight *= (a - k) * (b - k) / ((k + 1) * (rows - a - b + k + 1))
        if weight < 1e-10 * total:
            break
    return 2 * (mean / total - expected * math.log(expected))
