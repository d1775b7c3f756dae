"""What it costs to state a family's coefficients under a learnt prior on their sizes."""

import math
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

import attrs
import numpy as np

import causalkit as ck
from causalkit.kernels import invert_factor, kernel, regress
from causalkit_plugins.scorers.linear.sizes.learning import component_densities

# The table runs over ln(1 + t), and over ln of the factor by which co-parents inflate a variance.
_T_STEP, _T_POINTS = 0.1, 100
_INFLATION_STEP, _INFLATION_POINTS = 0.6, 24


class SizeTable(NamedTuple):
    """One thread's view of a `SizePrior`. With no costs, the prior plays no part."""

    correlation: ck.Floats
    rows: int
    costs: ck.Floats
    factor: ck.Floats
    work: ck.Floats


def no_sizes() -> SizeTable:
    matrix = np.zeros((1, 1))
    return SizeTable(matrix, 0, np.zeros((0, 0)), matrix, matrix)


@attrs.frozen(eq=False)
class SizePrior:
    """Laplace's approximation, with each coefficient's prior blurred by its standard error.

    The coefficients of a family cost `price` each, less its `gains`. Where small coefficients are
    rare, an edge that barely shows costs more, and so do the wrong graphs that need such edges.
    """

    data: ck.Data
    price: float
    costs: ck.Floats  # of one coefficient, beyond the price

    @classmethod
    def of(cls, data: ck.Data, weights: ck.Floats) -> "SizePrior":
        inflation = _INFLATION_STEP * np.arange(_INFLATION_POINTS)[:, None]
        t, errors = np.expm1(_T_STEP * np.arange(_T_POINTS)), np.exp(inflation / 2) / data.n**0.5
        far_out = 1e-3 * errors / (1 + (t * errors) ** 2)  # sizes beyond the grid
        density = component_densities(t[None], errors) @ weights + far_out
        costs = inflation / 2 - np.log(math.sqrt(2 * math.pi) * density)
        price = float(np.interp(3.5, t, costs[0]))  # of an edge that is only just worth having
        return cls(data, price, costs - price)

    def gains(self, children: ck.Ints, parents: Sequence[Collection[int]]) -> ck.Floats:
        gains = np.zeros(len(children))
        for fitted in ck.Families.of(self.data, children, parents).regressions:
            inflation = abs(np.einsum("ijj->ij", fitted.inverse))
            variance = fitted.residual_variance[:, None]
            costs = _cost(self.costs, self.data.n, fitted.coefficients, variance, inflation)
            gains[fitted.at] = -np.sum(costs, axis=1) - fitted.logdet / 2
        return gains

    def table(self) -> SizeTable:
        depth = self.data.p + 2
        factor, work = np.empty((depth, depth)), np.empty((2, depth))
        return SizeTable(
            np.ascontiguousarray(self.data.correlation), self.data.n, self.costs, factor, work
        )


@kernel(inline=True)
def _cost(costs: ck.Floats, rows: int, slope: Any, variance: Any, inflation: Any) -> Any:
    """Interpolate in the table, for one coefficient or for arrays of them."""
    t = abs(slope) * np.sqrt(rows / variance / inflation)
    row = np.minimum(
        np.maximum(np.log(inflation) / _INFLATION_STEP, 0.0), _INFLATION_POINTS - 1.001
    )
    column = np.minimum(np.log(1 + t) / _T_STEP, _T_POINTS - 1.001)
    i, j = np.int64(row), np.int64(column)
    down, right = row - i, column - j
    upper = costs[i, j] + right * (costs[i, j + 1] - costs[i, j])
    lower = costs[i + 1, j] + right * (costs[i + 1, j + 1] - costs[i + 1, j])
    return upper + down * (lower - upper)


@kernel
def size_gain(table: SizeTable, child: int, parents: ck.Ints, size: int) -> float:
    """As `SizePrior.gains`, for one family."""
    if not len(table.costs):
        return 0.0
    slopes, inflation = table.work[0], table.work[1]
    variance, logdet = regress(table.correlation, child, parents, size, table.factor, 0.0)
    invert_factor(table.factor, size, slopes, inflation)
    gain = -logdet / 2
    for i in range(size):
        gain -= _cost(table.costs, table.rows, slopes[i], variance, inflation[i])
    return gain
