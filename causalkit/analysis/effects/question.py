"""What is moved, and what is measured."""

import math
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple, Self

import attrs
import numpy as np

from causalkit.analysis.effects.answer import Value
from causalkit.analysis.effects.features import Basis, basis_of
from causalkit.analysis.effects.variance import LEVEL
from causalkit.arrays import Floats
from causalkit.data.data import Data
from causalkit.errors import OptionError, listed, unknown


class Setting(NamedTuple):
    """The cause set to `value`, or moved by it from where it is."""

    value: float
    relative: bool = False

    def applied(self, values: Floats) -> Floats:
        """Each row's new value, or the one that they all share."""
        return values + self.value if self.relative else np.array([self.value])


@attrs.frozen(eq=False)
class Question:
    """Sums of the outcome's means under some settings of the cause. Levels are their positions.

    The first sum and the first of `levels` are the ones that lead the answer.
    """

    x: int
    y: int
    settings: tuple[Setting, ...]
    sums: Floats  # [sum, setting]
    levels: tuple[float, ...]  # whose probabilities are wanted; none for the mean
    changes: tuple[tuple[Value, Value] | None, ...] = ()  # each sum, as the user knows it
    outcomes: tuple[Value | None, ...] = (None,)  # the same for `levels`
    confidence: float = LEVEL

    @classmethod
    def of(cls, data: Data, x: int, y: int, change: object, outcome: object) -> Self:
        settings, changes = _settings(data, x, change)
        sums = np.column_stack([-np.ones(len(changes)), np.eye(len(changes))])
        levels = wanted_levels(data, y, outcome)
        outcomes = tuple(label(data, y, level) for level in levels) or (None,)
        return cls(x, y, settings, sums, levels, changes, outcomes)

    @property
    def step(self) -> float:
        """How far the leading change moves the cause."""
        return self.settings[1].value - self.settings[0].value

    @property
    def per_slope(self) -> float:
        """The leading effect if a line's slope is 1. The first of two levels falls as it rises."""
        return -self.step if self.levels == (0,) else self.step


def label(data: Data, at: int, value: float) -> Value:
    levels = data.levels[data.names[at]]
    return levels[int(value)] if levels else value


def wanted_levels(data: Data, y: int, outcome: object = None) -> tuple[float, ...]:
    name = data.names[y]
    if outcome is not None:
        if not data.levels[name] and data.has_rows and not basis_of(data, y).few:
            raise OptionError(f"outcome names a level, but {name!r} is a number with many values.")
        level = value_of(data, y, outcome)
        if not data.levels[name] and data.has_rows and level not in basis_of(data, y).few:
            raise OptionError(f"{name!r} is never {outcome!r}: it takes {_values(data, y)}.")
        return (level,)
    if name in data.unordered:
        return tuple(map(float, reversed(range(len(data.levels[name])))))
    return (1.0,) if len(data.levels[name]) == 2 else ()


def _settings(
    data: Data, x: int, change: object
) -> tuple[tuple[Setting, ...], tuple[tuple[Value, Value] | None, ...]]:
    name = data.names[x]
    if change is not None:
        pair = list(change) if isinstance(change, Sequence | np.ndarray) else []
        if isinstance(change, str) or len(pair) != 2:
            raise OptionError(f"change is a pair of values, (from, to), not {change!r}.")
        values = [value_of(data, x, each) for each in pair]
        if values[0] == values[1]:
            raise OptionError(f"change needs two different values of {name!r}, not {change!r}.")
    elif name in data.unordered or len(data.levels[name]) == 2:
        values = list(map(float, range(len(data.levels[name]))))
        if data.has_rows and len(seen := basis_of(data, x).few) > 1:
            values = list(seen)
    elif data.has_rows and _is_flag(basis := basis_of(data, x)):
        values = list(basis.few)
    else:
        return (Setting(0.0, True), Setting(1.0, True)), (None,)
    if name in data.unordered and data.has_rows:
        for value in set(values).difference(basis_of(data, x).few):
            raise OptionError(f"No row has {name!r} at {label(data, x, value)!r}.")
    changes = tuple((label(data, x, values[0]), label(data, x, each)) for each in values[1:])
    return tuple(map(Setting, values)), changes


def _is_flag(basis: Basis) -> bool:
    return len(basis.few) == 2 and basis.few[1] - basis.few[0] == 1


def value_of(data: Data, at: int, given: object) -> float:
    name = data.names[at]
    if not (levels := data.levels[name]):
        if not math.isfinite(number := _number(given)):
            raise OptionError(f"{name!r} is a number, so {given!r} is no value of it.")
        return number
    for matches in (
        [each == str(given) for each in levels],
        [each.casefold() == str(given).strip().casefold() for each in levels],
        [_number(each) == _number(given) for each in levels],
    ):
        if sum(matches) == 1:
            return float(matches.index(True))
    raise OptionError(unknown(f"level of {name!r}:", str(given), levels))


def _number(given: object) -> float:
    with suppress(TypeError, ValueError):
        return float(given)  # type: ignore[arg-type]
    return math.nan


def _values(data: Data, at: int) -> str:
    return listed(f"{each:g}" for each in basis_of(data, at).few)
