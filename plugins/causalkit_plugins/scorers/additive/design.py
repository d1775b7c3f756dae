"""A table's columns as orthonormal blocks of lines and curves, on one scale."""

import math
from collections.abc import Sequence
from typing import NamedTuple, Self

import attrs
import numpy as np

import causalkit as ck
from causalkit_plugins.scorers.additive.basis import Features, Polyline, curves, polynomials
from causalkit_plugins.scorers.encoding.column import Column
from causalkit_plugins.scorers.encoding.table import Encoding, parameter_price

_GAUSSIAN_ENTROPY = math.log(2 * math.pi * math.e) / 2
_PLAIN = 1.5  # nits, to say that a parent has no curve, no interaction and no effect on size
_REDUNDANT = 1e-6  # the share of a feature's variance below which the ones before it say it all


class Terms(NamedTuple):
    """What kernels read. Features have mean 0 and variance 1, and are uncorrelated in a block."""

    features: ck.Floats  # [feature, row]; an ordered column's block starts with its line
    gram: ck.Floats
    starts: ck.Ints
    fixed: ck.Ints  # how many of a parent's features always enter
    prices: ck.Floats  # of those
    turns: ck.Ints  # in which parents are fitted: by the data, so that no name matters
    constant: ck.Floats  # of each child; infinite for one that is not continuous
    smooth: ck.Floats  # [feature, row]: the few that make interactions and the noise's size
    smooth_starts: ck.Ints
    rows: float  # that they count as


@attrs.frozen(eq=False)
class Block:
    """Some functions of a column, made orthonormal on its rows in their order."""

    functions: Features
    centre: ck.Floats
    weights: ck.Floats
    features: ck.Floats  # of its own rows, after any adjusting

    @classmethod
    def of(cls, functions: Features, values: ck.Floats, groups: ck.Ints | None) -> Self:
        features = functions(values)
        centre = features.mean(axis=0)
        features = features - centre
        before = np.square(features).mean(axis=0)
        features = ck.adjusted(features, groups) if len(centre) else features
        gram, weights = features.T @ features / len(values), np.zeros((len(centre), 0))
        for at, unit in enumerate(np.eye(len(centre))):
            fresh = unit - weights @ (gram[at] @ weights)
            if (left := fresh @ gram @ fresh) > _REDUNDANT * before[at] > 0:
                weights = np.column_stack([weights, fresh / math.sqrt(left)])
        return cls(functions, centre, weights, (features @ weights).T)

    def __call__(self, values: ck.Floats) -> ck.Floats:
        return np.asarray(((self.functions(values) - self.centre) @ self.weights).T)


@attrs.frozen(eq=False)
class Design:
    """`warps` take each column to its normal scores, or are None for one that stays as it is."""

    encoding: Encoding
    warps: Sequence[Polyline | None]
    blocks: Sequence[Block]
    smooth: Sequence[Block]
    terms: Terms

    @classmethod
    def of(
        cls, encoding: Encoding, width: int, rows: float, gains: ck.Floats | None = None
    ) -> Self:
        """With curves of up to `width` features. Columns with `gains` go by their normal scores."""
        columns, groups = encoding.columns, encoding.adjusted_for
        gains = np.zeros(encoding.p) if gains is None else gains
        warps = [_warp(each) if gain else None for each, gain in zip(columns, gains, strict=True)]
        blocks, smooth = [], []
        for column, warp in zip(columns, warps, strict=True):
            whole, few = _functions(column, warp, width)
            blocks.append(Block.of(whole, column.values, groups))
            smooth.append(Block.of(few, column.values, None))
        widths = np.array([len(each.features) for each in blocks])
        fixed = np.where(encoding.unordered, widths, np.minimum(widths, 1))
        prices = parameter_price(fixed.astype(float), round(rows)) + _PLAIN
        prices[[each.wide for each in columns]] = np.inf
        constant = rows * _GAUSSIAN_ENTROPY - gains * rows / encoding.rows
        for at in np.flatnonzero((gains > 0) & (widths > 0)).tolist() if groups is not None else ():
            # What the adjusted columns explain of it differs between the two scales.
            values = np.column_stack(
                [columns[at].values, blocks[at].functions(columns[at].values)[:, 0]]
            )
            shares = ck.adjusted(values, groups).var(axis=0) / values.var(axis=0)
            constant[at] += rows / 2 * math.log(shares[1] / max(shares[0], ck.LEAST_VARIANCE))
        features = np.ascontiguousarray(np.vstack([each.features for each in blocks]))
        gram, starts = features @ features.T / encoding.rows, np.append(0, widths.cumsum())
        lines = np.concatenate([np.arange(a, a + k) for a, k in zip(starts, fixed, strict=False)])
        owners = np.repeat(np.arange(encoding.p), fixed)
        related = np.bincount(owners, np.square(gram[lines][:, lines]).sum(axis=1), encoding.p)
        terms = Terms(
            turns=np.argsort(np.argsort(-related.round(9), kind="stable")),
            features=features,
            gram=gram,
            starts=starts,
            fixed=fixed,
            prices=prices,
            constant=np.where(encoding.discrete | (widths == 0), np.inf, constant),
            smooth=np.ascontiguousarray(np.vstack([each.features for each in smooth])),
            smooth_starts=np.cumsum([0, *(len(each.features) for each in smooth)]),
            rows=float(rows),
        )
        return cls(encoding, warps, blocks, smooth, terms)


def _warp(column: Column) -> Polyline:
    scores = ck.normal_scores(column.values[:, None])[:, 0]
    return Polyline(column.distinct, np.unique(scores))


def _functions(column: Column, warp: Polyline | None, width: int) -> tuple[Features, Features]:
    """Those for its main effect, and those for interactions and the noise's size."""
    if column.wide or len(column.distinct) < 2:
        return _nothing, _nothing
    if column.unordered:
        return column.features, column.features
    if column.discrete or len(column.distinct) < 3:
        line = column.features
        return line, polynomials(column.values)
    if warp is None:
        return curves(column.values, width), polynomials(column.values)
    whole, few = curves(scores := warp(column.values), width), polynomials(scores)
    return (lambda new: whole(warp(new))), (lambda new: few(warp(new)))


def _nothing(values: ck.Floats) -> ck.Floats:
    return np.zeros((len(values), 0))
