"""A table's columns as orthonormal blocks of linear and spline terms, on one scale."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple, Self

import attrs
import numpy as np

import causalkit as ck
from causalkit_plugins.scorers.additive.basis import (
    Features,
    Polyline,
    curves,
    polynomials,
    position,
)
from causalkit_plugins.scorers.constants import GAUSSIAN_ENTROPY
from causalkit_plugins.scorers.encoding.column import Column
from causalkit_plugins.scorers.encoding.table import Encoding, parameter_price

_PLAIN = 1.5  # nits, to say that a parent has no curve, no interaction and no effect on the noise
REDUNDANT = 1e-6  # the share of a feature's variance below which earlier features make it redundant


class Terms(NamedTuple):
    """What kernels read. Features have mean 0 and variance 1, and are uncorrelated in a block."""

    features: ck.Floats  # [feature, row]; an ordered column's block starts with its linear term
    gram: ck.Floats
    starts: ck.Ints
    fixed: ck.Ints  # how many of a parent's features always enter
    prices: ck.Floats  # of those
    fit_order: ck.Ints  # each parent's place when fitting: set by the data, so that no name matters
    constant: ck.Floats  # of each child; infinite for one that is not continuous
    smooth: ck.Floats  # [feature, row]: polynomials, for interactions and the noise variance
    smooth_starts: ck.Ints
    rows: float  # the effective sample size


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
            if (left := fresh @ gram @ fresh) > REDUNDANT * before[at] > 0:
                weights = np.column_stack([weights, fresh / math.sqrt(left)])
        return cls(functions, centre, weights, (features @ weights).T)

    def __call__(self, values: ck.Floats) -> ck.Floats:
        return np.asarray(((self.functions(values) - self.centre) @ self.weights).T)


@attrs.frozen(eq=False)
class Design:
    """`transforms` take each column to its normal scores, or are None if it stays as it is."""

    encoding: Encoding
    transforms: Sequence[Polyline | None]
    blocks: Sequence[Block]
    smooth: Sequence[Block]
    terms: Terms

    @classmethod
    def of(
        cls,
        encoding: Encoding,
        width: int,
        rows: float,
        gains: ck.Floats | None = None,
        plain: "Design | None" = None,
    ) -> Self:
        """With curves of up to `width` features. Columns with `gains` go by their normal scores.

        The others keep their blocks from `plain`, the same design with no gains.
        """
        columns, groups = encoding.columns, encoding.adjusted_for
        gains = np.zeros(encoding.p) if gains is None else gains
        transforms = [
            _normal_transform(each) if gain else None
            for each, gain in zip(columns, gains, strict=True)
        ]
        blocks, smooth = [], []
        for at, (column, transform) in enumerate(zip(columns, transforms, strict=True)):
            if plain and transform is None:
                blocks.append(plain.blocks[at])
                smooth.append(plain.smooth[at])
                continue
            whole, few = _functions(column, transform, width)
            blocks.append(Block.of(whole, column.values, groups))
            smooth.append(Block.of(few, column.values, None))
        features, starts, blocks = _stacked(blocks)
        polynomial, smooth_starts, smooth = _stacked(smooth)
        gram, widths = features @ features.T / encoding.rows, np.diff(starts)
        fixed = np.where(encoding.unordered, widths, np.minimum(widths, 1))
        prices = parameter_price(fixed.astype(float), round(rows)) + _PLAIN
        prices[encoding.wide] = np.inf
        constant = rows * GAUSSIAN_ENTROPY - gains * rows / encoding.rows
        for at in np.flatnonzero((gains > 0) & (widths > 0)).tolist() if groups is not None else ():
            # What the adjusted columns explain of it differs between the two scales.
            values = np.column_stack(
                [columns[at].values, blocks[at].functions(columns[at].values)[:, 0]]
            )
            shares = ck.adjusted(values, groups).var(axis=0) / values.var(axis=0)
            constant[at] += rows / 2 * math.log(shares[1] / max(shares[0], ck.LEAST_VARIANCE))
        lines = _leading(starts, fixed, range(encoding.p))
        owners = np.repeat(np.arange(encoding.p), fixed)
        related = np.bincount(owners, np.square(gram[lines][:, lines]).sum(axis=1), encoding.p)
        terms = Terms(
            fit_order=np.argsort(np.argsort(-related.round(9), kind="stable")),
            features=features,
            gram=gram,
            starts=starts,
            fixed=fixed,
            prices=prices,
            constant=np.where(encoding.discrete | (widths == 0), np.inf, constant),
            smooth=polynomial,
            smooth_starts=smooth_starts,
            rows=float(rows),
        )
        return cls(encoding, transforms, blocks, smooth, terms)

    def linear_features(self, parents: Iterable[int]) -> list[int]:
        return _leading(self.terms.starts, self.terms.fixed, parents)


def _leading(starts: ck.Ints, counts: ck.Ints, columns: Iterable[int]) -> list[int]:
    """The first few features of each column."""
    return [f for a in columns for f in range(starts[a], starts[a] + counts[a])]


def _stacked(blocks: Sequence[Block]) -> tuple[ck.Floats, ck.Ints, list[Block]]:
    """All their features, where each block starts, and the blocks as views of that one copy."""
    features = np.ascontiguousarray(np.vstack([each.features for each in blocks]))
    starts = np.cumsum([0, *(len(each.features) for each in blocks)])
    views = zip(blocks, np.split(features, starts[1:-1]), strict=True)
    return features, starts, [attrs.evolve(each, features=own) for each, own in views]


def _normal_transform(column: Column) -> Polyline:
    scores = ck.normal_scores(column.values[:, None])[:, 0]
    return Polyline(column.distinct, np.unique(scores))


def _functions(column: Column, transform: Polyline | None, width: int) -> tuple[Features, Features]:
    """Those for its main effect, and those for interactions and the noise variance."""
    if column.wide or len(column.distinct) < 2:
        return _nothing, _nothing
    if column.unordered:
        return column.features, column.features
    if column.discrete or len(column.distinct) < 3:
        return column.features, polynomials(position(column.values))
    place = position(values := column.values if transform is None else transform(column.values))
    whole, few = curves(values, place, width), polynomials(place)
    if transform is None:
        return whole, few
    return (lambda new: whole(transform(new))), (lambda new: few(transform(new)))


def _nothing(values: ck.Floats) -> ck.Floats:
    return np.zeros((len(values), 0))
