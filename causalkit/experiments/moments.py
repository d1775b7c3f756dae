"""Each environment's means and scatter, as kernels read them."""

from typing import NamedTuple

import numpy as np

from causalkit.arrays import Floats, Ints
from causalkit.kernels.compile import kernel

_FEW_ROWS = 8  # up to which a scatter is summed when it is needed, as fast as it could be fetched
_MOST_STORED = 2**26  # entries of the stored scatters: half a gigabyte


class Grouped(NamedTuple):
    """Columns with mean 0 over all rows. The smallest environments come first."""

    starts: Ints
    pooled: Floats  # the scatter of all rows
    means: Floats  # [column, environment]
    scatters: Floats  # [column, column, environment], of the last so many, about their own means
    centred: Floats  # [column, row] of the others, less their own means


def grouped(rows: Floats, counts: Ints) -> Grouped:
    """`rows` are standardised, and come an environment at a time."""
    starts, width = np.append(0, counts.cumsum()), rows.shape[1]
    means = np.add.reduceat(rows, starts[:-1]) / counts[:, None]
    centred = rows - means.repeat(counts, axis=0)
    first = max(int((counts <= _FEW_ROWS).sum()), len(counts) - _MOST_STORED // width**2)
    scatters = np.empty((len(counts) - first, width, width))
    for at, scatter in enumerate(scatters, first):
        own = centred[starts[at] : starts[at + 1]]
        np.matmul(own.T, own, out=scatter)
    few = centred[: starts[first]]
    pooled = scatters.sum(axis=0) + few.T @ few + (means.T * counts) @ means
    return Grouped(
        starts, pooled, *map(np.ascontiguousarray, (means.T, scatters.transpose(1, 2, 0), few.T))
    )


@kernel(inline=True)
def scatter_in(moments: Grouped, a: int, b: int, environment: int) -> float:
    """The sum of products of two columns about their means in one environment."""
    slot = environment - (len(moments.starts) - 1 - moments.scatters.shape[2])
    if slot >= 0:
        return float(moments.scatters[a, b, slot])
    total = 0.0
    for row in range(moments.starts[environment], moments.starts[environment + 1]):
        total += moments.centred[a, row] * moments.centred[b, row]
    return total


def within(moments: Grouped) -> Floats:
    """The correlations about each environment's own means. Single rows make one group."""
    counts = np.diff(moments.starts)
    apart = moments.means[:, counts > 1]
    scatter = moments.pooled - (apart * counts[counts > 1]) @ apart.T
    scatter += 1e-9 * moments.starts[-1] * np.eye(len(scatter))  # a column may be only ever set
    spread = np.sqrt(scatter.diagonal())
    return np.asarray(scatter / spread / spread[:, None])
