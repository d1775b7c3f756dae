"""Variables as blocks of features, and the one Gram matrix that prices any family of them."""

from collections.abc import Sequence
from typing import Any, Self

import attrs
import numpy as np
from numpy.typing import NDArray

from causalkit.arrays import LEAST_VARIANCE, Floats, Ints, read_only
from causalkit.data.groups import Projection, compact
from causalkit.data.scatter import Scatter

_MOST_DUMMIES = 24  # past this, the widest category is reduced to the contrasts that can matter


@attrs.frozen(eq=False)
class Blocks:
    """The correlations of features that come in blocks: dummies, a spline basis, or one column.

    Attributes:
        gram: The correlations of all the features, less what any adjusted columns explain.
        starts: Block b has the features from `starts[b]` up to `starts[b + 1]`.
        freedom: Each block's degrees of freedom. That is its width, except for a wide category.
        n: The rows, less one for each dummy that was adjusted for.

    Example:
        >>> import numpy as np, causalkit as ck
        >>> x = np.linspace(-1, 1, 9)
        >>> ck.Blocks.of([np.column_stack([x, x**2]), np.arange(9) % 4]).widths.tolist()
        [2, 3]
    """

    gram: Floats
    starts: Ints
    freedom: Ints
    n: int

    @property
    def widths(self) -> Ints:
        return np.diff(self.starts)

    @classmethod
    def empty(cls, blocks: int, n: int = 0) -> Self:
        """So many blocks with no features, for a kernel that will regress on none."""
        starts, freedom = (read_only(np.zeros(size, np.int64)) for size in (blocks + 1, blocks))
        return cls(read_only(np.zeros((1, 1))), starts, freedom, n)

    @classmethod
    def of(cls, blocks: Sequence[NDArray[Any]], adjusted_for: Ints | None = None) -> Self:
        """From floats, with one row a case, or from a category's integer codes, which give dummies.

        `adjusted_for` is that of the `Data`.
        """
        rows = len(blocks[0])
        labels = {at: compact(each) for at, each in enumerate(blocks) if each.dtype.kind in "iu"}
        # Reducing a block is exact only against features that are all there, so only one is.
        widest = max(labels, key=lambda at: labels[at].max(), default=None)
        wide = widest if widest is not None and labels[widest].max() > _MOST_DUMMIES else None
        features = [
            np.zeros((rows, 0)) if at == wide else _dummies(labels[at]) if at in labels else each
            for at, each in enumerate(each.reshape(rows, -1) for each in blocks)
        ]
        given = Projection(rows, adjusted_for)
        freedom = np.array([each.shape[1] for each in features])
        if wide is not None:
            codes, freedom[wide] = labels[wide], labels[wide].max()
            features[wide] = _reduced(codes, np.hstack(features, dtype=float), adjusted_for, given)
        starts = np.cumsum([0, *(each.shape[1] for each in features)])
        scatter = Scatter.of(joined := np.hstack(features, dtype=float))
        before = scatter.products.diagonal().copy()
        if adjusted_for is not None:
            scatter = Scatter.of(given.residuals(joined))
        squares = scatter.products.diagonal()
        # A feature with no variation left stands as one that is unrelated to all the others.
        varies = squares > LEAST_VARIANCE**0.5 * before
        scale = varies / np.sqrt(np.where(varies, squares, 1))
        gram = scatter.products * (scale * scale[:, None])
        np.fill_diagonal(gram, 1.0)
        return cls(read_only(gram), read_only(starts), read_only(freedom), rows + 1 - given.rank)


def _reduced(codes: Ints, others: Floats, adjusted_for: Ints | None, given: Projection) -> Floats:
    """Features of a wide category that explain as much of the others as all its dummies would."""
    if adjusted_for is None:
        return np.asarray(_contrasts(codes, others)[codes])
    explained = given.residuals(others)
    explained -= Projection(len(codes), [*adjusted_for, codes]).residuals(others)
    basis, sizes, _ = np.linalg.svd(explained / others.std(axis=0).clip(LEAST_VARIANCE), False)
    return np.asarray(basis[:, sizes > 1e-7 * len(codes) ** 0.5])


def _dummies(codes: Ints) -> NDArray[Any]:
    return np.asarray(codes[:, None] == np.arange(1, codes.max() + 1))


def _contrasts(codes: Ints, others: Floats) -> Floats:
    """Scores for each level that span the other features' means by level.

    A regression of those features on these scores leaves just what one on all the dummies would.
    """
    counts = np.bincount(codes)
    spread = np.maximum(others.std(axis=0), LEAST_VARIANCE)
    sums = np.zeros((len(counts), others.shape[1]))
    np.add.at(sums, codes, (others - others.mean(axis=0)) / spread)
    root = np.sqrt(counts)[:, None]
    basis, sizes, _ = np.linalg.svd(sums / root, full_matrices=False)
    scores: Floats = basis[:, sizes > 1e-7 * len(codes) ** 0.5] / root
    return scores
