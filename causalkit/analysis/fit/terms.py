"""A mechanism in words and figures, found by asking it for predictions, so that any one will do."""

import math
from collections.abc import Sequence
from itertools import product

import numpy as np

from causalkit.analysis.effects.answer import shown
from causalkit.analysis.effects.features import basis_of
from causalkit.analysis.effects.question import label
from causalkit.analysis.fit.mechanisms import chances, values_of
from causalkit.analysis.wording import figure
from causalkit.arrays import Floats
from causalkit.data.data import Data
from causalkit.data.views.completion import completed
from causalkit.parts.mechanisms import Line, Mechanism

Rows = list[tuple[str, str]]

_CASES = 200  # that a prediction is averaged over
_MOST_ROWS, _MOST_LEVELS = 24, 6  # of a table that is printed, and of the child in one row
_QUANTILES = (0.05, 0.25, 0.5, 0.75, 0.95)
_CURVED = 0.1  # a line then keeps under 95% of the predictions' spread
_SAME = 1e-4  # of the predictions' spread


def is_line(data: Data, mechanism: Mechanism, child: int, parents: Sequence[int]) -> bool:
    """Whether the child is a number whose mean is linear in its parents' values."""
    if isinstance(mechanism, Line):
        return True
    if any(data.names[at] in data.unordered for at in parents):
        return False
    cases = _cases(data, parents)
    if (predicted := mechanism.predict(cases)).ndim == 2:
        return False
    if len(values_of(data, child)) == 2 and len(np.unique(cases, axis=0)) <= len(parents) + 1:
        return False  # any mechanism is a line through so few points
    return _bend(cases, predicted) <= _SAME**2


def is_curved(data: Data, mechanism: Mechanism, parents: Sequence[int]) -> bool:
    """Whether a straight line would misstate a number's mechanism by enough to matter."""
    predicted = mechanism.predict(cases := _cases(data, parents))
    return predicted.ndim == 1 and _bend(cases, predicted) > _CURVED


def _bend(cases: Floats, predicted: Floats) -> float:
    """The share of the predictions' variance that no line explains."""
    x, y = (cases - cases.mean(axis=0)) / (cases.std(axis=0) + 1e-300), predicted - predicted.mean()
    gaps = y - x @ np.linalg.lstsq(x, y)[0]
    return float(gaps @ gaps / (y @ y + 1e-20 * (predicted @ predicted) + 1e-300))


def terms(data: Data, mechanism: Mechanism, child: int, parents: Sequence[int]) -> Rows:
    """A table of probabilities; or for each parent a coefficient, odds ratios or a curve."""
    cases = _cases(data, parents)
    discrete = chances(data, child, mechanism.predict(cases)) is not None

    def predict(rows: Floats) -> Floats:
        found = chances(data, child, predicted := mechanism.predict(rows))
        return predicted[:, None] if found is None else found

    found, additive = Rows(), True
    for place, parent in enumerate(parents):
        grid = _grid(data, parent)
        moved = np.repeat(cases[None], len(grid), axis=0)
        moved[:, :, place] = grid[:, None]
        predicted = predict(moved.reshape(-1, len(parents))).reshape(len(grid), len(cases), -1)
        rows = _steps(data, child, parent, grid, predicted, discrete)
        additive &= bool(rows)
        found += rows or [
            (f"{data.names[parent]} = {_value(data, parent, at)}", _level(data, child, mean))
            for at, mean in zip(grid, predicted.mean(axis=1), strict=True)
        ]
    sizes = [len(values_of(data, at)) or math.inf for at in parents]
    if discrete and math.prod(sizes) <= _MOST_ROWS and not (additive and len(parents) > 1):
        cells = np.array(list(product(*(values_of(data, at) for at in parents))))
        return [
            (_cell(data, parents, cell), _level(data, child, row))
            for cell, row in zip(cells, predict(cells), strict=True)
        ]
    return found


def _steps(
    data: Data, child: int, parent: int, grid: Floats, predicted: Floats, discrete: bool
) -> Rows:
    """A parent's coefficients or odds ratios, or nothing if they are not the same everywhere."""
    if discrete:
        logs = np.log(np.maximum(predicted, 1e-300))
        predicted = logs[..., 1:] - logs[..., :1]
    gaps, name = predicted[1:] - predicted[0], data.names[parent]
    slack = _SAME * np.abs(gaps).max(initial=0) + 1e-12

    def text(values: Floats) -> str:
        if not discrete:
            return figure(values[0])
        first, *others = (_value(data, child, at) for at in values_of(data, child))
        ratios = [f"{figure(v)} for {at}" for at, v in zip(others, np.exp(values), strict=True)]
        return f"odds ratio {_some(ratios)}, against {first}"

    if not len(gaps) or np.ptp(gaps, axis=1).max() > slack:
        return []
    slopes = gaps[:, 0] / (grid[1:] - grid[0])[:, None]
    if data.levels[name] or len(grid) == 2:
        start = _value(data, parent, grid[0])
        moves = (f"{name} from {start} to {_value(data, parent, at)}" for at in grid[1:])
        return list(zip(moves, map(text, gaps[:, 0]), strict=True))
    straight = np.ptp(slopes, axis=0).max() * (grid[-1] - grid[0]) <= slack
    return [(f"{name} up by 1", text(slopes[-1]))] if straight else []


def _level(data: Data, child: int, predicted: Floats) -> str:
    if len(predicted) == 1:
        return f"mean {figure(predicted[0])}"
    pairs = zip(values_of(data, child), predicted, strict=True)
    return _some([f"{_value(data, child, at)} {share:.0%}" for at, share in pairs])


def _some(texts: list[str]) -> str:
    more = len(texts) - _MOST_LEVELS
    return ", ".join(texts[:_MOST_LEVELS]) + f" and {more} more" * (more > 0)


def _cell(data: Data, parents: Sequence[int], values: Floats) -> str:
    pairs = zip(parents, values, strict=True)
    return ", ".join(f"{data.names[at]} = {_value(data, at, value)}" for at, value in pairs)


def _value(data: Data, at: int, value: float) -> str:
    return shown(label(data, at, value)) if values_of(data, at) else figure(value)


def _grid(data: Data, at: int) -> Floats:
    if data.levels[data.names[at]]:
        return np.array(values_of(data, at)[:_MOST_ROWS])
    basis = basis_of(data, at)
    points = np.unique(np.nanquantile(basis.values, _QUANTILES, method="nearest"))
    return points if len(points) > 2 else np.unique([*points, *basis.ends])


def _cases(data: Data, parents: Sequence[int]) -> Floats:
    """Rows spread evenly through the sorted table, so that its order does not matter."""
    rows = data.view(completed)[:, parents]
    rows = rows[np.lexsort(rows.T)] if parents else rows
    return rows.take(np.linspace(0, len(rows) - 1, min(_CASES, len(rows))).astype(int), axis=0)
