"""A table's columns as the codes and blocks that kernels read."""

import math
from collections.abc import Sequence
from functools import cached_property

import attrs
import numpy as np

import causalkit as ck
from causalkit_plugins.scorers.constants import DECISIVE
from causalkit_plugins.scorers.encoding.column import Column
from causalkit_plugins.scorers.encoding.scales import rescaled

_GLANCE = 64  # rows in which a column with few values, or with a spike, is sure to repeat itself
USUAL_SIGNAL = 0.5  # what a parent explains over what it leaves, beforehand
# Moments have one sample size, which the emptiest column sets. Once it has under this share of a
# typical column's cells, every other edge would lose too much.
_UNEVEN = 2 / 3


def encoding_of(data: ck.Data) -> "Encoding":
    """For `data.view`."""
    values = np.ascontiguousarray(data.view(ck.completed).T)
    return Encoding(
        [
            Column.of(column, data.kinds[name], name in data.declared_numeric)
            for name, column in zip(data.names, values, strict=True)
        ],
        data.names,
        data.adjusted_for,
        data.dependence.worth,
    )


def rescaled_encoding_of(data: ck.Data) -> "Encoding":
    """The same, with each skewed number on the scale that suits it."""
    plain = data.view(encoding_of)
    columns = rescaled(plain.columns)
    if all(each.scale.origin is None for each in columns):
        return plain
    plain.refuse_collinear()
    return Encoding(columns, plain.names, plain.adjusted_for, plain.worth)


def is_linear(data: ck.Data, nonlinear: bool = False) -> bool:
    """Whether correlations say all that the conditional Gaussian model would.

    That is so with no category of over two levels, at most one column in tables, and no column
    far emptier than the rest. With `nonlinear`, each column with few values must act linearly.
    Numbers whose moments come from more rows than were kept always count as linear.
    """
    if not data.has_rows and (data.unordered or not data.has_moments):
        raise ck.DataError("Categories need the table itself: give it with data=, or --data.")
    if data.unordered or not data.has_rows:
        return not data.unordered
    if data.rows_used > data.row_count:
        return True  # the moments are of every row, and so many rows make any correlation Gaussian
    if data.filled is not None:
        shares = data.view(observed_shares)
        if shares.min() < _UNEVEN * np.median(shares):
            return False
    if not (suspects := data.view(_repeating)):
        return True
    values = data.select(suspects).values.T
    columns = [
        Column.of(column[~np.isnan(column)], data.kinds[name], numeric=False)
        for name, column in zip(suspects, values, strict=True)
    ]
    if sum(each.tabled for each in columns) > 1:
        return False
    if not nonlinear or not any(each.discrete and not each.unordered for each in columns):
        return True
    return bool(data.view(encoding_of).nonlinear_gains.max() < DECISIVE + 2 * math.log(data.p))


def observed_shares(data: ck.Data) -> ck.Floats:
    """The share of each column's cells that are not missing. For `data.view`."""
    return np.asarray(np.maximum((~np.isnan(data.values)).sum(axis=0), 1) / data.row_count)


def _repeating(data: ck.Data) -> list[str]:
    """The columns that may be discrete, from a few rows."""
    rows = np.linspace(0, data.row_count - 1, min(_GLANCE, data.row_count)).astype(np.int64)
    glance = np.sort(data.take(rows).values, axis=0)
    seen = len(glance) - np.isnan(glance).sum(axis=0)
    repeats = 4 * (glance[1:] == glance[:-1]).sum(axis=0) >= seen - 4
    names = (data.names[at] for at in np.flatnonzero(repeats))
    return [name for name in names if name not in data.declared_numeric]


def parameter_price(freedom: ck.Floats, rows: int, signal: float = USUAL_SIGNAL) -> ck.Floats:
    """The gain in log likelihood at which so many coefficients break even, under Zellner's prior.

    Together they are expected to explain `signal` times the noise, but each no less than chance.
    """
    g = np.maximum(rows * signal / np.maximum(freedom, 1), 1)
    return np.asarray(freedom / 2 * np.log1p(g) * (1 + 1 / g))


class Encoding:
    """Matrices are indexed [child, parent]."""

    def __init__(
        self,
        columns: Sequence[Column],
        names: Sequence[str],
        adjusted_for: ck.Ints | None,
        worth: float,
    ) -> None:
        self.worth = worth  # the effective sample size over the rows
        self.columns, self.names, self.adjusted_for = columns, names, adjusted_for
        self.p, self.rows = len(columns), len(columns[0].values)
        self.tabled = np.array([each.tabled for each in columns])
        self.discrete = np.array([each.discrete for each in columns])
        self.unordered = np.array([each.unordered for each in columns])
        self.wide = np.array([each.wide for each in columns])

    @cached_property
    def coarse(self) -> ck.Codes:
        """Of the tabled columns."""
        codes = [each.codes(each.coarse) if each.tabled else None for each in self.columns]
        return ck.Codes.of(codes, self.rows, self.adjusted_for)

    @cached_property
    def fine(self) -> ck.Codes:
        """Of the discrete columns."""
        if self.unordered.sum() == self.discrete.sum():
            return self.coarse
        codes = [each.codes(each.fine) if each.discrete else None for each in self.columns]
        return ck.Codes.of(codes, self.rows, self.adjusted_for)

    @cached_property
    def child_block(self) -> ck.Ints:
        """A spike is regressed on as a number, but is explained as its bins: a further block."""
        spikes = self.tabled & ~self.unordered
        return np.where(spikes, self.p + spikes.cumsum() - 1, np.arange(self.p))

    @cached_property
    def blocks(self) -> ck.Blocks:
        if self.unordered.all():  # tables do everything
            return ck.Blocks.empty(self.p, self.rows)
        codes, spikes = self.coarse.values, np.flatnonzero(self.child_block >= self.p)
        parents = [
            codes[at] if each.unordered else each.features() for at, each in enumerate(self.columns)
        ]
        self.refuse_collinear()
        blocks = ck.Blocks.of([*parents, *codes[spikes]], self.adjusted_for)
        return attrs.evolve(blocks, n=round(blocks.n * self.worth))

    def refuse_collinear(self) -> None:
        """An exact sum among continuous numbers would be worth any number of nits."""
        if len(numbers := np.flatnonzero(~self.discrete).tolist()) > 1:
            correlation = np.corrcoef([self.columns[at].scaled for at in numbers])
            names = [self.names[at] for at in numbers]
            ck.Data.from_covariance(correlation, n=self.rows, names=names)

    def binned(self, bins: int, fine: bool) -> tuple[ck.Codes, ck.Ints]:
        """Every column cut into bins as a parent. Returns too where each one's codes as a child
        are: its `fine` ones, or its coarse ones."""
        if self.unordered.all():
            return self.coarse, np.arange(self.p)
        codes, places = [each.codes(each.cuts(bins)) for each in self.columns], np.arange(self.p)
        own = self.fine if fine else self.coarse
        for at in np.flatnonzero(own.levels).tolist():
            if not np.array_equal(own.values[at], codes[at]):
                places[at] = len(codes)
                codes.append(own.values[at].astype(np.int64))
        return ck.Codes.of(codes, self.rows, self.adjusted_for), places

    @cached_property
    def child_widths(self) -> ck.Ints:
        return np.where(self.tabled, self.blocks.widths[self.child_block], 1)

    @cached_property
    def child_freedom(self) -> ck.Ints:
        return np.where(self.tabled, self.blocks.freedom[self.child_block], 1)

    @cached_property
    def nonlinear_gains(self) -> ck.Floats:
        """What an ordered parent's nonlinear features save, net of their price."""
        blocks, gains = self.blocks, np.full((self.p, self.p), -np.inf)
        curving = np.flatnonzero(~self.unordered & (blocks.widths[: self.p] > 1))
        if not len(curving):
            return gains
        white = blocks.gram.copy()  # each block's features, made orthonormal in their order
        for start, stop in zip(blocks.starts[:-1], blocks.starts[1:], strict=True):
            if stop - start > 1:
                own = blocks.gram[start:stop, start:stop] + 1e-9 * np.eye(stop - start)
                weights = np.linalg.inv(np.linalg.cholesky(own))
                white[start:stop] = weights @ white[start:stop]
                white[:, start:stop] = white[:, start:stop] @ weights.T
        sums = np.pad((white**2).cumsum(axis=0).cumsum(axis=1), (1, 0))
        first, width = blocks.starts[self.child_block], np.maximum(self.child_widths, 1)[:, None]
        shared = sums[first + self.child_widths] - sums[first]
        start, stop = blocks.starts[curving], blocks.starts[curving + 1]
        line, whole = (
            np.maximum(1 - (shared[:, end] - shared[:, start]) / width, 1e-9)
            for end in (start + 1, stop)
        )
        freedom = self.child_freedom[:, None].astype(float)
        prices = [parameter_price(freedom * each, blocks.n) for each in (stop - start, 1)]
        rows = np.maximum(blocks.n - (stop - start) - 2, 0)
        gains[:, curving] = rows * width / 2 * np.log(line / whole) - prices[0] + prices[1]
        np.fill_diagonal(gains, -np.inf)
        return gains

    def whole_blocks(self, nonlinear: bool) -> ck.Bools:
        """Where a parent enters with all its features. With `nonlinear`, if that pays."""
        if nonlinear:
            return np.asarray(self.unordered | (self.nonlinear_gains > math.log(2)))
        return np.broadcast_to(self.tabled, (self.p, self.p))

    def widths(self, whole: ck.Bools) -> ck.Ints:
        """[child, block]: how many features enter, of each parent's block and of the child's."""
        widths = np.ones((self.p, len(self.blocks.widths)), dtype=np.int64)
        widths[:, : self.p] = np.where(whole, self.blocks.widths[: self.p], 1)
        widths[range(self.p), self.child_block] = self.child_widths
        return widths
