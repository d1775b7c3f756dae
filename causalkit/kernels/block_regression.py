"""Regressions of one block of features on others, from their Gram matrix alone."""

import math
from typing import NamedTuple

import numpy as np

from causalkit.arrays import Floats, Ints
from causalkit.data.views.blocks import Blocks
from causalkit.kernels.compile import kernel
from causalkit.kernels.regression import extend_factor

_RIDGE = 1e-10  # keeps redundant features, as of nested categories, from dividing by zero
# A child's feature that is explained more fully than this gains nothing more. Far above the ridge,
# so that spreading a coefficient over copies of a parent is worth nothing.
_LEAST_LEFT = 1e-7


class BlockFactor(NamedTuple):
    """One thread's room to regress blocks in, from `new_factor`.

    It keeps the Cholesky factor of the last parents.

    Example:
        >>> new_factor(ck.Blocks.of([np.arange(6.0), np.arange(6) % 3])).starts.tolist()
        [0, 1, 3]
    """

    gram: Floats
    starts: Ints
    factor: Floats
    features: Ints  # those in the factor; the last entry is their number


def new_factor(blocks: Blocks) -> BlockFactor:
    """Room for one thread to call `regress_blocks`.

    Args:
        blocks: The `ck.Blocks` to regress on each other.

    Example:
        >>> new_factor(ck.Blocks.of([np.arange(6.0), np.arange(6) % 3])).gram.shape
        (3, 3)
    """
    size = len(blocks.gram) + int(blocks.widths.max()) + 1
    features = np.zeros(size + 1, dtype=np.int64)
    return BlockFactor(blocks.gram, blocks.starts, np.empty((size, size)), features)


@kernel
def regress_blocks(work: BlockFactor, child: int, parents: Ints, widths: Ints) -> float:
    """The log determinant of the covariances that the parents' blocks leave the child's.

    For a child with one feature, that is the log of its residual variance. Work is saved when
    `parents` begins as it did in the call before, so an addition at the end costs only its own
    features.

    Args:
        work: From `new_factor`.
        child: The block to explain.
        parents: The blocks that explain it.
        widths: Block b enters with its first `widths[b]` features.

    Example:
        >>> x = np.linspace(-1, 1, 9)
        >>> blocks = ck.Blocks.of([np.column_stack([x, x**2]), abs(x)])
        >>> logdet = regress_blocks(new_factor(blocks), 1, np.array([0]), blocks.widths)
        >>> float(np.exp(logdet).round(2))
        0.07
    """
    features, known, size = work.features, work.features[-1], 0
    for parent in parents:
        for feature in range(work.starts[parent], work.starts[parent] + widths[parent]):
            if size >= known or features[size] != feature:
                extend_factor(work.gram, features, size, work.factor, feature, _RIDGE)
                features[size], known = feature, 0
            size += 1
    features[-1] = size
    logdet, product = 0.0, 1.0
    for feature in range(work.starts[child], work.starts[child] + widths[child]):
        left = extend_factor(work.gram, features, size, work.factor, feature, _RIDGE)
        product *= max(left, _LEAST_LEFT)
        if product < 1e-200:
            logdet, product = logdet + math.log(product), 1.0
        features[size] = feature
        size += 1
    return logdet + math.log(product)
