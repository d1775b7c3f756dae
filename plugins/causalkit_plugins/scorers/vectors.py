"""Loops over rows that the compiler vectorises."""

import causalkit as ck
from causalkit.kernels import kernel


@kernel(reorder_sums=True)
def dot(a: ck.Floats, b: ck.Floats, count: int) -> float:
    total = 0.0
    for i in range(count):
        total += a[i] * b[i]
    return total


@kernel
def fill(target: ck.Floats, value: float, count: int) -> None:
    for i in range(count):
        target[i] = value


@kernel
def add(target: ck.Floats, weight: float, source: ck.Floats, count: int) -> None:
    if weight != 0:
        for i in range(count):
            target[i] += weight * source[i]


@kernel(inline=True)
def exp(x: float) -> float:
    """To 1e-12 for x up to 8, as a series that is squared eight times. This vectorises."""
    y = (x if x > -40 else -40.0) / 256
    y = y * (1 + y * (1 / 2 + y * (1 / 6 + y * (1 / 24 + y * (1 / 120 + y * (1 / 720)))))) + 1
    y *= y
    y *= y
    y *= y
    y *= y
    y *= y
    y *= y
    y *= y
    return y * y
