"""Small charts: a curve with its band, and estimates with their intervals on one scale."""

import math
from collections.abc import Sequence

import numpy as np

from causalkit.arrays import Floats
from causalkit.report.lettering import measure
from causalkit.report.numbers import amount, percent
from causalkit.report.scene import Box, Group, Path, Scene, Shape, Text
from causalkit.report.styles import NEUTRAL, POSITIVE

_WIDTH, _HEIGHT, _LETTERS = 340.0, 150.0, 11.0  # it fills the answer's width on a phone
_RULE = "#dde2e9"


def ticks(low: float, high: float, most: int) -> list[float]:
    """Round numbers from `low` to `high`: multiples of 1, 2 or 5 times a power of ten."""
    power = 10.0 ** math.floor(math.log10((high - low) / most))
    step = next(power * x for x in (1, 2, 5, 10) if (high - low) / (power * x) <= most)
    return [step * at for at in range(math.ceil(low / step), math.floor(high / step) + 1)]


def _written(values: list[float], shares: bool = False) -> list[str]:
    """With just the digits that tell them apart."""
    if shares and len(whole := list(map(percent, values))) == len(set(whole)):
        return whole
    for digits in range(3, 16):
        words = [amount(100 * x, digits) + "%" if shares else amount(x, digits) for x in values]
        if len(set(words)) == len(words):
            break
    return words


def _padded(low: float, high: float) -> tuple[float, float]:
    room = (high - low) / 20 if high - low > 1e-9 * abs(high) else abs(high) / 20 or 0.05
    return low - room, high + room


def curve(grid: Floats, mean: Floats, low: Floats, high: Floats, shares: bool) -> Scene:
    """`mean` along `grid`, in its band. With `shares`, the heights are probabilities."""
    banded = bool(np.isfinite([low, high]).all())
    heights = np.concatenate([mean, low, high] if banded else [mean])
    bottom, top = _padded(float(heights.min()), float(heights.max()))
    levels = [x for x in ticks(bottom, top, 5) if not shares or 0 <= x <= 1]
    labels = _written(levels, shares)
    left = max((measure(each, _LETTERS) for each in labels), default=0.0) + 6
    first, last, width = float(grid[0]), float(grid[-1]), _WIDTH - left - 4

    def point(x: float, y: float) -> complex:
        across, down = (x - first) / (last - first), (top - y) / (top - bottom)
        return complex(left + width * across, _HEIGHT * down)

    def through(xs: Sequence[float], ys: Sequence[float]) -> Path:
        return tuple((point(x, y),) for x, y in zip(xs, ys, strict=True))

    items: list[Shape | Text] = []
    for level, label in zip(levels, labels, strict=True):
        items.append(Shape(through([first, last], [level, level]), _RULE))
        start = point(first, level) - measure(label, _LETTERS) - 4 + 0.35j * _LETTERS
        items.append(Text(start, label, _LETTERS, NEUTRAL, False))
    longest = max(measure(each, _LETTERS) for each in _written(ticks(first, last, 6)))
    marks = ticks(first, last, max(min(int(width / (longest + 14)), 6), 3))
    for mark, label in zip(marks, _written(marks), strict=True):
        foot, half = point(mark, bottom), measure(label, _LETTERS) / 2
        items.append(Shape(((foot,), (foot + 4j,)), NEUTRAL))
        middle = complex(min(foot.real, _WIDTH - half), foot.imag + 5 + _LETTERS)
        items.append(Text(middle, label, _LETTERS, NEUTRAL))
    items.append(Shape(through([first, last], [bottom, bottom]), NEUTRAL))
    xs = grid.tolist()
    if banded:
        band = through(xs + xs[::-1], low.tolist() + high[::-1].tolist())
        items.append(Shape(band, fill=POSITIVE, opacity=0.18))
    items.append(Shape(through(xs, mean.tolist()), POSITIVE, 2.0))
    return Scene(Box(-6j, complex(_WIDTH, _HEIGHT + 28)), [Group(items)])


def on_one_scale(rows: Sequence[Sequence[float]]) -> list[list[float]]:
    """Each row's estimate, low and high as percentages of a width."""
    values = [x for row in rows for x in row if math.isfinite(x)]
    start, end = _padded(min(values), max(values))

    def place(value: float) -> float:
        return round(100 * min(max((value - start) / (end - start), 0), 1), 1)

    return [[place(row[0] if math.isnan(x) else x) for x in row] for row in rows]
