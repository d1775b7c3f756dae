"""Likelihood ratios for independence, from counts or from blocks, and their degrees of freedom."""

import math
from typing import NamedTuple

import numpy as np

import causalkit as ck
from causalkit.kernels import (
    BlockFactor,
    Counter,
    count_family,
    count_margin,
    kernel,
    new_counter,
    new_factor,
    regress_blocks,
    runner,
)


class _Blocks(NamedTuple):
    factor: BlockFactor
    widths: ck.Ints
    freedom: ck.Ints
    rows: int


class Ratios:
    """A test by G² where all of a query's variables have codes, and by Wilks' Λ elsewhere."""

    def __init__(
        self, codes: ck.Codes, blocks: ck.Blocks, widths: ck.Ints, freedom: ck.Ints
    ) -> None:
        self._codes, self._blocks, self._sizes = codes, blocks, (widths, freedom)
        self._idle: list[tuple[Counter, _Blocks, ck.Ints]] = []  # one for each thread at work

    def __call__(self, queries: ck.Queries) -> ck.Floats:
        from scipy.special import chdtrc

        p, rows = self._codes.values.shape
        try:
            work = self._idle.pop()
        except IndexError:
            blocks = _Blocks(new_factor(self._blocks), *self._sizes, self._blocks.n)
            work = new_counter(self._codes), blocks, np.zeros((2, max(p, rows)), dtype=np.int64)
        found = np.zeros((len(queries), 2))
        runner(_ratios, 12 * rows * len(queries))(*work, *queries.flat, found)
        self._idle.append(work)
        statistic, freedom = np.maximum(found, 0).T
        return np.where(freedom > 0, chdtrc(np.maximum(freedom, 1), statistic), 1.0)


@kernel
def _ratios(
    counter: Counter,
    blocks: _Blocks,
    scratch: ck.Ints,
    x: ck.Ints,
    y: ck.Ints,
    ends: ck.Ints,
    given: ck.Ints,
    found: ck.Floats,
) -> None:
    for i in range(len(x)):
        size, coded = ends[i + 1] - ends[i], counter.levels[x[i]] > 0
        members = scratch[0][: size + 1]
        for j in range(size + 1):
            members[j] = given[ends[i] + j] if j < size else y[i]
            coded &= counter.levels[members[j]] > 0
        if coded:
            found[i, 0], found[i, 1] = _g_squared(counter, x[i], members, scratch[1])
        else:
            found[i, 0], found[i, 1] = _wilks(blocks, x[i], members)


@kernel(inline=True)
def _cost(counter: Counter, cells: int) -> float:
    cost = 0.0
    for i in range(cells):
        cost += counter.size[i] * math.log(
            counter.total[counter.configuration[i]] / counter.size[i]
        )
    return cost


@kernel
def _g_squared(counter: Counter, x: int, members: ck.Ints, spare: ck.Ints) -> tuple[float, float]:
    """Of x and the last member, given the rest. Only levels that occur in a stratum are free."""
    y, given = members[-1], members[:-1]
    joint = _cost(counter, count_family(counter, x, members, 0)[0])
    cells, strata = count_margin(counter, x, given)
    statistic, freedom = 2 * (_cost(counter, cells) - joint), 0
    for i in range(strata):
        spare[i] = -1
    for i in range(cells):
        spare[counter.configuration[i]] += 1
    for i in range(strata):
        freedom -= spare[i]
    for i in range(count_margin(counter, y, given)[0]):
        freedom += spare[counter.configuration[i]]
    return statistic, float(freedom)


@kernel
def _wilks(blocks: _Blocks, x: int, members: ck.Ints) -> tuple[float, float]:
    """With Bartlett's (1938) correction."""
    own, other, rows = blocks.freedom[x], blocks.freedom[members[-1]], blocks.rows - 1.0
    for member in members[:-1]:
        rows -= blocks.freedom[member]
    before = regress_blocks(blocks.factor, x, members[:-1], blocks.widths)
    after = regress_blocks(blocks.factor, x, members, blocks.widths)
    return (rows - (own + other + 1) / 2) * (before - after) * (rows > own + other), float(
        own * other
    )
