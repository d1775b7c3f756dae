"""A test stated as a threshold, which compiled searches apply without calling Python."""

from collections.abc import Callable

import attrs
import numpy as np
from numpy.typing import ArrayLike

from causalkit.arrays import Floats, Ints
from causalkit.data.data import Data
from causalkit.parts.queries import Queries


@attrs.frozen(kw_only=True, eq=False)
class Threshold:
    """A test that reads only the strength of a partial correlation, and the size of its set.

    A test whose `prepare` returns one runs in compiled code.

    Args:
        p_value: From arrays of strengths, the absolute partial correlations, and of sizes. It falls
            as the strength grows.
        critical: From alpha and an array of sizes, the strengths whose p-value is alpha.
        data: The table whose correlations it reads, if not the one being searched.
        alpha, depth: As in `Traits`.

    Example:
        >>> blunt = ck.Threshold(
        ...     p_value=lambda strength, size: 1 - strength,
        ...     critical=lambda alpha, size: np.full(len(size), 1 - alpha),
        ...     alpha=0.2,
        ... )
        >>> len(ck.discover(ck.example(), ck.Algorithm("pc", test=blunt)).graph.edges)
        1
    """

    p_value: Callable[[Floats, Ints], ArrayLike]
    critical: Callable[[float, Ints], ArrayLike]
    data: Data | None = None
    alpha: float | None = None
    depth: int | None = None

    def __call__(self, queries: Queries) -> ArrayLike:
        if self.data is not None:
            queries = queries.on(self.data)
        return self.p_value(np.abs(queries.partial), queries.size)
