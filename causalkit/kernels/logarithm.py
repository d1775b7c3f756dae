"""A logarithm that the compiler can vectorise, unlike a call into the maths library."""

import math
from collections.abc import Callable

import numpy as np

from causalkit.kernels.compile import compiled_as

_ROOT_HALF = int(np.float64(math.sqrt(0.5)).view(np.int64))
_SERIES = tuple(2 / odd for odd in range(19, 0, -2))


def _by_series() -> Callable[[float], float]:
    def log(x: float) -> float:
        # x = m 2^e with m near 1, and ln m = 2 artanh((m - 1) / (m + 1)).
        bits = np.float64(x).view(np.int64)
        exponent = (bits - _ROOT_HALF) >> 52
        mantissa = np.int64(bits - (exponent << 52)).view(np.float64)
        ratio = (mantissa - 1) / (mantissa + 1)
        total = 0.0
        for coefficient in _SERIES:
            total = total * (ratio * ratio) + coefficient
        return total * ratio + exponent * math.log(2)

    return log


@compiled_as(_by_series)
def log(x: float) -> float:
    """The natural logarithm, right to rounding error, in a form that the compiler can vectorise.

    Args:
        x: A positive, finite number. Nothing checks that.

    Example:
        >>> round(log(2.0), 3)
        0.693
    """
    return math.log(x)
