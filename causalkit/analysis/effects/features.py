"""The columns that a variable brings to a regression: a line or dummies, and then curves."""

from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise
from typing import Self

import attrs
import numpy as np

from causalkit.arrays import Bools, Floats, read_only
from causalkit.data.data import Data

LINE, CURVE, DETAIL = range(3)
Term = tuple[tuple[int, int], ...]  # a product of blocks, each a variable and its grade

_FEW = 12  # values; up to so many, a number's values can be named as outcomes
_SATURATED = 6  # values; up to so many, a curve may pass through each
# Harrell's five knots for a restricted cubic spline, and six more for shapes that they miss.
_KNOTS = (0.05, 0.275, 0.5, 0.725, 0.95), (0.01, 0.16, 0.39, 0.61, 0.84, 0.99)
_EXACT = 1e-6  # standard deviations; a residual under this is rounding
_MOST_KEPT_ROWS = 20_000  # of features that are kept for the next question; more would fill memory


@attrs.frozen(slots=False, eq=False)
class Basis:
    """One variable's features. In the table, those of a number are orthonormal."""

    values: Floats
    few: tuple[float, ...]  # its distinct values, unless they are many
    ends: tuple[float, float]
    centre: float
    spread: float
    unordered: bool
    knots: tuple[Floats, ...] = ()  # of the curve and of its detail, in standard units
    _kept: dict[int, Floats] = attrs.field(init=False, factory=dict)

    @classmethod
    def of(cls, values: Floats, unordered: bool) -> Self:
        seen = values[~np.isnan(values)]
        ordered = np.sort(seen)
        distinct = ordered[np.diff(ordered, prepend=-np.inf) > 0]
        few = tuple(distinct.tolist()) if unordered or len(distinct) <= _FEW else ()
        ends, spread = (float(distinct[0]), float(distinct[-1])), float(seen.std()) or 1.0
        basis = cls(values, few, ends, float(seen.mean()), spread, unordered)
        if unordered or len(distinct) < 3:
            return basis
        if len(distinct) <= _SATURATED:
            knots = [distinct[1:-1], np.zeros(0)]
        else:  # a pile of equal values, such as zeros, must not take all the knots
            knots = _knots(ordered)
            knots = knots if len(knots[0]) > 3 else _knots(distinct)
        return attrs.evolve(basis, knots=tuple((k - basis.centre) / spread for k in knots))

    @cached_property
    def holes(self) -> Bools:
        return np.isnan(self.values)

    def block(self, grade: int, values: Floats | None = None) -> Floats:
        """[row, feature], with NaN for a hole: in the table, or at other `values`."""
        if values is not None or len(self.values) > _MOST_KEPT_ROWS:
            return self._block(grade, self.values if values is None else values)
        if grade not in self._kept:
            self._kept[grade] = read_only(np.asfortranarray(self._block(grade, self.values)))
        return self._kept[grade]

    def _block(self, grade: int, values: Floats) -> Floats:
        if self.unordered and grade == LINE:
            dummies = values[:, None] == np.array(self.few[1:])
            return np.where(np.isnan(values)[:, None], np.nan, dummies - 1 / len(self.few))
        if grade == LINE:
            return (values[:, None] - self.centre) / self.spread
        if not self.knots:
            return np.zeros((len(values), 0))
        return self._raw(values).T @ self._weights[grade - 1]

    def _raw(self, values: Floats) -> Floats:
        """[feature, row]: a constant, the line and one a knot. All are straight past the ends."""
        z, knots = (values - self.centre) / self.spread, np.concatenate(self.knots)
        bends = np.maximum(z - knots[:, None], 0)
        if not self.few or len(self.few) > _SATURATED:
            bends *= bends * bends
            along = ((knots - knots.min()) / np.ptp(knots))[:, None]
            bends -= bends[knots.argmin()] * (1 - along) + bends[knots.argmax()] * along
        return np.vstack([np.ones_like(z), z, bends])

    @cached_property
    def _weights(self) -> tuple[Floats, ...]:
        """From the raw features to each grade's, by Gram-Schmidt. What adds nothing is dropped."""
        raw = self._raw(self.values[~self.holes]).T
        gram, found = raw.T @ raw / len(raw), [np.eye(raw.shape[1])[:, :2]]
        stops = 2 + np.cumsum([0, *map(len, self.knots)])
        for start, stop in pairwise(stops):
            new, done = np.eye(len(gram))[:, start:stop], np.hstack(found)
            left = raw @ (new := new - done @ (done.T @ gram @ new))
            sizes, axes = np.linalg.eigh(left.T @ left / len(raw))
            kept = sizes > 1e-9 * max(sizes.max(initial=0), 1e-3)
            found.append(new @ axes[:, kept] / np.sqrt(sizes[kept]))
        return tuple(found[1:])


def _knots(ordered: Floats) -> list[Floats]:
    places = np.arange(len(ordered))
    return [np.unique(np.interp(np.multiply(at, places[-1]), places, ordered)) for at in _KNOTS]


def _bases(_: Data) -> dict[int, Basis]:
    return {}


def basis_of(data: Data, at: int) -> Basis:
    if at not in (made := data.view(_bases)):
        values = np.ascontiguousarray(data.values[:, at])
        made[at] = Basis.of(values, data.names[at] in data.unordered)
    return made[at]


def determining(data: Data, x: int, given: Sequence[int]) -> list[str]:
    """Those of `given` from which x, or one of its levels, follows exactly in the complete rows."""
    own, *blocks = (basis_of(data, at).block(LINE) for at in (x, *given))
    both = np.hstack([own, *blocks])
    both = both[~np.isnan(both).any(axis=1)]
    if not given or len(both) <= both.shape[1]:
        return []
    own, others = np.hsplit(both - both.mean(axis=0), [own.shape[1]])
    beta = np.linalg.lstsq(others, own, rcond=_EXACT)[0]
    _, sizes, axes = np.linalg.svd(own - others @ beta, full_matrices=False)
    used = (np.abs(beta @ axes[sizes < _EXACT * len(own) ** 0.5].T) > _EXACT**0.5).any(axis=1)
    owners = np.repeat(given, [each.shape[1] for each in blocks])
    return [data.names[at] for at in np.unique(owners[used])]


def product(blocks: list[Floats]) -> Floats:
    """Every feature of one block times every feature of the next."""
    if len(blocks) == 1:
        return blocks[0]
    products = blocks[0].T[:, None] * blocks[1].T
    return products.reshape(-1, products.shape[2]).T


def side_by_side(blocks: Sequence[Floats]) -> Floats:
    """As `np.hstack`, but with each column whole in memory, which is several times as fast."""
    shape = len(blocks[0]), sum(each.shape[1] for each in blocks)
    return np.concatenate(blocks, axis=1, out=np.empty(shape, order="F"))
