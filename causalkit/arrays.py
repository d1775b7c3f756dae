"""Array types that the host and plugins share."""

from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.int64]
Bools: TypeAlias = NDArray[np.bool_]

# In standard units, a variance under this is rounding error: about 50 times the machine epsilon.
LEAST_VARIANCE = 1e-14

_Array = TypeVar("_Array", bound=NDArray[Any])


def read_only(array: _Array) -> _Array:
    """Lock an array that several parts see, so that none can change what another reads."""
    array.setflags(write=False)
    return array


def pairs_in(matrix: Bools) -> list[tuple[int, int]]:
    """The (row, column) of each true entry.

    Args:
        matrix: Of bools.

    Example:
        >>> ck.pairs_in(np.array([[False, True], [False, False]]))
        [(0, 1)]
    """
    rows, columns = np.divmod(np.flatnonzero(matrix), matrix.shape[1])
    return list(zip(rows.tolist(), columns.tolist(), strict=True))
