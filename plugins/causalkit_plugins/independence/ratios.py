"""Likelihood ratios for independence, from counts or from blocks, and their p-values."""

import math
from typing import NamedTuple

import numpy as np

import causalkit as ck
from causalkit.kernels import BlockFactor, kernel, new_factor, regress_blocks, runner
from causalkit_plugins.independence.g_squared import Tables, g_squared, new_tables
from causalkit_plugins.scorers.encoding.table import observed_shares


class BlockRoom(NamedTuple):
    factor: BlockFactor
    widths: ck.Ints
    freedom: ck.Ints
    rows: int


class Ratios:
    """A test by G² where all of a query's variables have codes, and by Wilks' Λ elsewhere."""

    def __init__(
        self, codes: ck.Codes, blocks: ck.Blocks, widths: ck.Ints, freedom: ck.Ints, permuted: bool
    ) -> None:
        self._codes, self._permuted = codes, permuted
        self._blocks, self._sizes = blocks, (widths, freedom)
        self._idle: list[tuple[Tables, BlockRoom, ck.Ints]] = []  # one for each thread at work

    def __getstate__(self) -> dict[str, object]:
        return {**vars(self), "_idle": []}

    def __call__(self, queries: ck.Queries) -> ck.Floats:
        from scipy.special import chdtrc, fdtrc

        p, rows = self._codes.values.shape
        try:
            work = self._idle.pop()
        except IndexError:
            blocks = BlockRoom(new_factor(self._blocks), *self._sizes, self._blocks.n)
            work = new_tables(self._codes, self._permuted), blocks, np.zeros(p, dtype=np.int64)
        found = np.zeros((len(queries), 3))
        runner(_ratios, 12 * rows * len(queries))(*work, *queries.flat, found)
        self._idle.append(work)
        statistic, freedom, left = np.maximum(found, 0).T
        statistic *= seen_share(queries)
        p_values = np.ones(len(queries))
        chi, f = (freedom > 0) & (left == 0), (freedom > 0) & (left > 0)
        p_values[chi] = chdtrc(freedom[chi], statistic[chi])
        p_values[f] = fdtrc(freedom[f], left[f], statistic[f])
        return p_values


def seen_share(queries: ck.Queries) -> ck.Floats:
    """About what share of the rows each query rests on. Filled cells are no further evidence."""
    shares, (x, y, _, given) = queries.data.view(observed_shares), queries.flat
    least = np.ones(len(queries))
    np.minimum.at(least, np.arange(len(queries)).repeat(queries.size), shares[given])
    return shares[x] * shares[y] * least


@kernel
def _ratios(
    tables: Tables,
    blocks: BlockRoom,
    scratch: ck.Ints,
    x: ck.Ints,
    y: ck.Ints,
    ends: ck.Ints,
    given: ck.Ints,
    found: ck.Floats,
) -> None:
    """Each query's statistic and its degrees of freedom: one number for G², and two for F."""
    levels = tables.counter.levels
    for i in range(len(x)):
        size, coded = ends[i + 1] - ends[i], levels[x[i]] > 0
        members = scratch[: size + 1]
        for j in range(size + 1):
            members[j] = given[ends[i] + j] if j < size else y[i]
            coded &= levels[members[j]] > 0
        if coded:
            found[i, 0], found[i, 1] = g_squared(tables, x[i], members)
        else:
            found[i, 0], found[i, 1], found[i, 2] = wilks(blocks, x[i], members)


@kernel
def wilks(blocks: BlockRoom, x: int, members: ck.Ints) -> tuple[float, float, float]:
    """As Rao's (1951) F: exact for Gaussian noise, if either block has under three features."""
    own, other = float(blocks.freedom[x]), float(blocks.freedom[members[-1]])
    rows, freedom = blocks.rows - 1.0, own * other
    for member in members[:-1]:
        rows -= blocks.freedom[member]
    if freedom == 0 or rows < own + other:
        return 0.0, 0.0, 0.0
    before = regress_blocks(blocks.factor, x, members[:-1], blocks.widths)
    after = regress_blocks(blocks.factor, x, members, blocks.widths)
    root = math.sqrt((freedom**2 - 4) / (own**2 + other**2 - 5)) if freedom > 2 else 1.0
    left = (rows - (own + other + 1) / 2) * root - freedom / 2 + 1
    return math.expm1((before - after) / root) * left / freedom, freedom, left
