"""A smooth curve down through a series of gates.

The curve is a cubic spline that gives x for each y. It starts straight, and like a thin lath it
is pinned only where it would otherwise miss a gate. A point is x + iy, and a slope is dx / dy.
"""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from causalkit.report.scene import Path

STUB = 9.0  # the straight length at each end, which carries the edge's mark
_FLATTEST_END = 1.1  # run for each unit of descent; flatter arrowheads would lie on each other
_SLACK = 1.5  # by which a gate may be missed
_SWING = 1.2  # the slope that a pin may have beyond what keeps the curve from turning back
_RELAXATIONS = 8  # rounds of Gauss-Seidel
_MOST_RETRIED = 12  # pins; with more, trying the curve without each takes too long


class Gate(NamedTuple):
    """At the height `y`, the curve must lie between `left` and `right`."""

    y: float
    left: float
    right: float


def clamp(value: float, low: float, high: float) -> float:
    return min(max(value, low), high)


def curve(start: complex, gates: Sequence[Gate], end: complex) -> tuple[Path, list[float]]:
    """A path whose first and last steps are straight, and the x at which it passes each gate."""
    pins = [start, end]
    while missed := _missed(pins, gates):
        pins = sorted(pins + missed, key=lambda pin: pin.imag)
    for pin in pins[1:-1] if len(pins) <= _MOST_RETRIED else ():
        # A later pin can make an earlier one needless, and then it only adds a wiggle.
        if not _missed(fewer := [each for each in pins if each != pin], gates):
            pins = fewer
    passed = [clamp(x, *gate[1:]) for gate, (_, x) in zip(gates, _passes(pins, gates), strict=True)]
    headings = [complex(slope, 1) for slope in _slopes(pins)]
    pins[0] += STUB * headings[0] / abs(headings[0])
    pins[-1] -= STUB * headings[-1] / abs(headings[-1])
    steps = [
        (a + out * (b - a).imag / 3, b - into * (b - a).imag / 3, b)
        for (a, out), (b, into) in pairwise(zip(pins, headings, strict=True))
    ]
    return ((start,), (pins[0],), *steps, (end,)), passed


def _slopes(pins: Sequence[complex]) -> list[float]:
    """The slope at each pin that makes the curvature continuous, by Gauss-Seidel."""
    drops = [(b - a).imag for a, b in pairwise(pins)]
    chords = [(b - a).real / (b - a).imag for a, b in pairwise(pins)]
    slopes = [chords[0], *chords]
    for _ in range(_RELAXATIONS):
        for end, inner in ((0, 1), (-1, -2)):
            slopes[end] = clamp(
                (3 * chords[end] - slopes[inner]) / 2, -_FLATTEST_END, _FLATTEST_END
            )
        for at in range(1, len(pins) - 1):
            above, below = 3 * chords[at - 1] - slopes[at - 1], 3 * chords[at] - slopes[at + 1]
            share = drops[at] / (drops[at - 1] + drops[at])
            # A free spline would swing wide of a sharp turn (the limit is Hyman's, 1983).
            low, high = sorted(chords[at - 1 : at + 1])
            least, most = 3 * min(high, 0) - _SWING, 3 * max(low, 0) + _SWING
            slopes[at] = clamp((share * above + (1 - share) * below) / 2, least, most)
    return slopes


def _passes(pins: Sequence[complex], gates: Sequence[Gate]) -> Iterator[tuple[int, float]]:
    """For each gate, the next pin and the curve's x."""
    slopes, heights = _slopes(pins), [pin.imag for pin in pins]
    for gate in gates:
        at = bisect_left(heights, gate.y)
        a, step = pins[at - 1], pins[at] - pins[at - 1]
        t = (gate.y - a.imag) / step.imag
        bend = (1 - t) * slopes[at - 1] - t * slopes[at]
        yield at, a.real + t * t * (3 - 2 * t) * step.real + t * (1 - t) * bend * step.imag


def _missed(pins: Sequence[complex], gates: Sequence[Gate]) -> list[complex]:
    """Between each two pins, a new pin at the gate that the curve misses by most."""
    worst: dict[int, tuple[float, complex]] = {}
    for (y, left, right), (at, x) in zip(gates, _passes(pins, gates), strict=True):
        inside = clamp(x, left, right)
        if abs(x - inside) > worst.get(at, (_SLACK,))[0]:
            worst[at] = abs(x - inside), complex(inside, y)
    return [pin for _, pin in worst.values()]
