"""The columns that a variable brings to a regression: a line or dummies, and then curves."""

from itertools import pairwise
from typing import Self

import attrs
import numpy as np

from causalkit.arrays import Floats
from causalkit.data.data import Data

LINE, CURVE, DETAIL = range(3)
Term = tuple[tuple[int, int], ...]  # a product of blocks, each a variable and its grade

_FEW = 12  # values; up to so many, a number's values can be named as outcomes
_SATURATED = 6  # values; up to so many, a curve may pass through each
# Harrell's five knots for a restricted cubic spline, and six more for shapes that they miss.
_KNOTS = (0.05, 0.275, 0.5, 0.725, 0.95), (0.01, 0.16, 0.39, 0.61, 0.84, 0.99)


@attrs.frozen(eq=False)
class Basis:
    """One variable's features. In the table, those of a number are orthonormal."""

    values: Floats
    few: tuple[float, ...]  # its distinct values, unless they are many
    ends: tuple[float, float]
    centre: float
    spread: float
    unordered: bool
    knots: tuple[Floats, ...] = ()  # of the curve and of its detail, in standard units
    weights: tuple[Floats, ...] = ()  # from the raw features to those of each grade

    @classmethod
    def of(cls, values: Floats, unordered: bool) -> Self:
        seen = values[~np.isnan(values)]
        distinct = np.unique(seen)
        few = tuple(distinct.tolist()) if unordered or len(distinct) <= _FEW else ()
        ends, spread = (float(distinct[0]), float(distinct[-1])), float(seen.std()) or 1.0
        basis = cls(values, few, ends, float(seen.mean()), spread, unordered)
        if unordered or len(distinct) < 3:
            return basis
        if len(distinct) <= _SATURATED:
            knots = [distinct[1:-1], np.zeros(0)]
        else:  # a pile of equal values, such as zeros, must not take all the knots
            pool = seen if len(np.unique(np.quantile(seen, _KNOTS[0]))) > 3 else distinct
            knots = [np.unique(np.quantile(pool, each)) for each in _KNOTS]
        basis = attrs.evolve(basis, knots=tuple((k - basis.centre) / spread for k in knots))
        return attrs.evolve(basis, weights=basis._orthonormal(seen))

    def block(self, grade: int, values: Floats | None = None) -> Floats:
        """[row, feature], with NaN for a hole."""
        values = self.values if values is None else values
        if self.unordered and grade == LINE:
            dummies = values[:, None] == np.array(self.few[1:])
            return np.where(np.isnan(values)[:, None], np.nan, dummies - 1 / len(self.few))
        if grade == LINE:
            return (values[:, None] - self.centre) / self.spread
        if not self.weights:
            return np.zeros((len(values), 0))
        return self._raw(values) @ self.weights[grade - 1]

    def _raw(self, values: Floats) -> Floats:
        """A constant, the line, and a feature for each knot. All are straight beyond the knots."""
        z = self.block(LINE, values)
        knots = np.concatenate(self.knots)
        bends = np.maximum(z - knots, 0)
        if not self.few or len(self.few) > _SATURATED:
            low, high = knots.min(), knots.max()
            cubes = bends * bends * bends
            bends = cubes - np.maximum(z - low, 0) ** 3 * ((high - knots) / (high - low))
            bends -= np.maximum(z - high, 0) ** 3 * ((knots - low) / (high - low))
        return np.hstack([np.ones_like(z), z, bends])

    def _orthonormal(self, seen: Floats) -> tuple[Floats, ...]:
        """Gram-Schmidt, a grade at a time, dropping whatever adds nothing."""
        raw = self._raw(seen)
        gram, found = raw.T @ raw / len(raw), [np.eye(raw.shape[1])[:, :2]]
        stops = 2 + np.cumsum([0, *map(len, self.knots)])
        for start, stop in pairwise(stops):
            new, done = np.eye(len(gram))[:, start:stop], np.hstack(found)
            left = raw @ (new := new - done @ (done.T @ gram @ new))
            sizes, axes = np.linalg.eigh(left.T @ left / len(raw))
            kept = sizes > 1e-9 * max(sizes.max(initial=0), 1e-3)
            found.append(new @ axes[:, kept] / np.sqrt(sizes[kept]))
        return tuple(found[1:])


def _bases(_: Data) -> dict[int, Basis]:
    return {}


def basis_of(data: Data, at: int) -> Basis:
    if at not in (made := data.view(_bases)):
        values = np.ascontiguousarray(data.values[:, at])
        made[at] = Basis.of(values, data.names[at] in data.unordered)
    return made[at]


def product(blocks: list[Floats]) -> Floats:
    """Every feature of one block times every feature of the next."""
    if len(blocks) == 1:
        return blocks[0]
    return (blocks[0][:, :, None] * blocks[1][:, None, :]).reshape(len(blocks[0]), -1)
