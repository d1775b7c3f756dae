"""How a simulated variable of each type follows from its parents."""

import math
from collections.abc import Callable, Mapping
from typing import Any, ClassVar, Literal, TypeAlias, get_args

import attrs
import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from causalkit.arrays import Floats, Ints
from causalkit.errors import OptionError, unknown
from causalkit.evaluation.model import NOISES

Column: TypeAlias = Literal["number", "category", "scale", "count", "flag", "amount"]
Columns: TypeAlias = Mapping[str, Floats]

_ROUNDING = 0.02  # what probabilities printed to two decimals may miss a sum of 1 by
_MOST_LOG_MEAN = 20.0  # keeps a count's mean within what numpy's Poisson draws take
_FUNCTIONS: dict[str, Callable[[Floats], Floats]] = {
    "cos": np.cos,
    "tanh": np.tanh,
    "step": np.sign,
}


def _floats(values: ArrayLike) -> Floats:
    array = np.array(values, dtype=float)
    if not np.isfinite(array).all():
        raise OptionError("A mechanism holds a value that is not a finite number.")
    return array


def _arrays(by_name: Mapping[str, ArrayLike]) -> dict[str, Floats]:
    return {name: _floats(values) for name, values in by_name.items()}


def _labels(labels: Any) -> tuple[str, ...]:
    return tuple(map(str, labels))


@attrs.frozen(eq=False)
class Table:
    """A category with a row of probabilities for each configuration of its parents.

    The last parent varies fastest. One that is not a category counts as the interval between its
    `cuts` that it falls in.
    """

    levels: tuple[str, ...] = attrs.field(converter=_labels)
    parents: tuple[str, ...] = attrs.field(converter=_labels)
    probabilities: Floats = attrs.field(converter=_floats)
    cuts: Mapping[str, Floats] = attrs.field(converter=_arrays, factory=dict)

    @property
    def column(self) -> Column:
        return "category"

    def check(self, causes: "Mechanisms") -> None:
        shape = math.prod(self._sizes(causes)), len(self.levels)
        if self.probabilities.shape != shape:
            raise OptionError(f"Its table needs the shape {shape}, not {self.probabilities.shape}.")
        sums = self.probabilities.sum(axis=1)
        if (self.probabilities < 0).any() or (abs(sums - 1) > _ROUNDING).any():
            raise OptionError("Each row of its table must be probabilities that sum to 1.")

    def draw(self, causes: "Mechanisms", values: Columns, rows: int, rng: Generator) -> Floats:
        configuration = np.zeros(rows, dtype=np.intp)
        for name, size in zip(self.parents, self._sizes(causes), strict=True):
            cuts = self.cuts.get(name)
            level = values[name] if cuts is None else np.searchsorted(cuts, values[name])
            configuration = configuration * size + level.astype(np.intp)
        return _choose(self.probabilities[configuration], rng).astype(float)

    def _sizes(self, causes: "Mechanisms") -> list[int]:
        sizes = []
        for name in self.parents:
            if (name in self.cuts) == bool(causes[name].levels):
                raise OptionError(f"Its parent {name!r} must be either a category or cut.")
            sizes.append(len(causes[name].levels) or len(self.cuts[name]) + 1)
        return sizes


@attrs.frozen(eq=False)
class Additive:
    """A variable that depends on its parents through a sum, s: `intercept` plus their effects.

    `weights[parent]` is [level, sum], or [1, sum]; see `effect`. A category has one sum for
    each level, and any other column one. With e normal of standard deviation `noise`:

    - a number is s + e;
    - a category takes each level with odds exp(s);
    - a scale is 1 plus the number of `cuts` below s + e, and a flag is that number;
    - a count is Poisson with mean exp(s);
    - an amount is 0 if s + e is below its one cut, and else exp(s + e') for a second draw e'.
    """

    column: Column
    weights: Mapping[str, Floats] = attrs.field(converter=_arrays)
    intercept: Floats = attrs.field(converter=_floats)
    noise: float = attrs.field(converter=float, default=1.0)
    cuts: Floats = attrs.field(converter=_floats, default=())
    levels: tuple[str, ...] = attrs.field(converter=_labels, default=())

    @property
    def parents(self) -> tuple[str, ...]:
        return tuple(self.weights)

    def check(self, causes: "Mechanisms") -> None:
        if self.column not in get_args(Column):
            raise OptionError(unknown("type of column", self.column, get_args(Column)))
        if bool(self.levels) != (self.column == "category"):
            raise OptionError("A category needs levels, and no other column has them.")
        sums = len(self.levels) or 1
        if self.intercept.shape != (sums,) or not 0 <= self.noise < math.inf:
            raise OptionError(f"It needs {sums} intercepts, and noise of at least 0.")
        if self.column in ("flag", "amount") and self.cuts.shape != (1,):
            raise OptionError("It needs one cut.")
        if self.cuts.ndim != 1 or (np.diff(self.cuts) < 0).any():
            raise OptionError("Its cuts must be a list of rising numbers.")
        _check_weights(self.weights, causes, sums)

    def draw(self, causes: "Mechanisms", values: Columns, rows: int, rng: Generator) -> Floats:
        sums = np.tile(self.intercept, (rows, 1))
        for name, weights in self.weights.items():
            sums += effect(causes[name], values[name], weights)
        if self.column == "category":
            return _choose(np.exp(sums - sums.max(axis=1, keepdims=True)), rng).astype(float)
        signal = sums[:, 0]
        if self.column == "count":
            return rng.poisson(np.exp(np.minimum(signal, _MOST_LOG_MEAN))).astype(float)
        noisy = rng.normal(signal, self.noise)
        if self.column == "number":
            return noisy
        passed: Floats = np.searchsorted(self.cuts, noisy).astype(float)
        if self.column == "amount":
            return passed * rng.lognormal(signal, self.noise)
        return passed + (self.column == "scale")


@attrs.frozen(eq=False)
class Curved:
    """A number that follows its parents along curves: `intercept` + Σ heights f(s) + noise.

    Each s is one of the `offsets` plus the parents' effects, with `weights[parent]` as in
    `Additive`. The `function` f is "cos", "tanh" or "step". The noise has the given `shape`, and
    the standard deviation `noise` times exp(Σ spreads tanh(s)).
    """

    function: str
    weights: Mapping[str, Floats] = attrs.field(converter=_arrays)
    offsets: Floats = attrs.field(converter=_floats)
    heights: Floats = attrs.field(converter=_floats)
    spreads: Floats = attrs.field(converter=_floats)
    intercept: float = attrs.field(converter=float, default=0.0)
    noise: float = attrs.field(converter=float, default=1.0)
    shape: str = "gaussian"

    column: ClassVar[Column] = "number"
    levels: ClassVar[tuple[str, ...]] = ()

    @property
    def parents(self) -> tuple[str, ...]:
        return tuple(self.weights)

    def check(self, causes: "Mechanisms") -> None:
        if self.function not in tuple(_FUNCTIONS):
            raise OptionError(unknown("function", self.function, _FUNCTIONS))
        if self.shape not in tuple(NOISES):
            raise OptionError(unknown("noise", self.shape, NOISES))
        if not self.offsets.shape == self.heights.shape == self.spreads.shape == (self._sums,):
            raise OptionError("It needs as many heights and spreads as offsets.")
        _check_weights(self.weights, causes, self._sums)

    @property
    def _sums(self) -> int:
        return self.offsets.size

    def terms(self, causes: "Mechanisms", values: Columns, rows: int) -> tuple[Floats, Floats]:
        """Each f(s) and tanh(s), as [row, sum]."""
        sums = np.tile(self.offsets, (rows, 1))
        for name, weights in self.weights.items():
            sums += effect(causes[name], values[name], weights)
        return _FUNCTIONS[self.function](sums), np.tanh(sums)

    def draw(self, causes: "Mechanisms", values: Columns, rows: int, rng: Generator) -> Floats:
        bent, bounded = self.terms(causes, values, rows)
        noise = self.noise * np.exp(bounded @ self.spreads) * NOISES[self.shape](rng, rows)
        return np.asarray(self.intercept + bent @ self.heights + noise)


def _check_weights(weights: Mapping[str, Floats], causes: "Mechanisms", sums: int) -> None:
    for name, each in weights.items():
        if each.shape != (shape := (len(causes[name].levels) or 1, sums)):
            raise OptionError(f"The weights of its parent {name!r} need the shape {shape}.")


Mechanism: TypeAlias = Table | Additive | Curved
Mechanisms: TypeAlias = Mapping[str, Mechanism]


def effect(cause: Mechanism, values: Floats, weights: Floats) -> Floats:
    """What a parent adds to each sum, as [row, sum].

    A category adds its level's row of `weights`. A count or an amount acts through log(1 + x), so
    that chains of them do not explode, and any other column through its value.
    """
    if cause.levels:
        return weights[values.astype(np.intp)]
    return (np.log1p(values) if cause.column in ("count", "amount") else values)[:, None] * weights


def to_plain(mechanism: Mechanism) -> dict[str, Any]:
    """A mechanism as JSON values."""
    return attrs.asdict(
        mechanism,
        value_serializer=lambda _, __, value: (
            value.tolist() if isinstance(value, np.ndarray) else value
        ),
    )


def from_plain(plain: Mapping[str, Any]) -> Mechanism:
    if "function" in plain:
        return Curved(**plain)
    return Table(**plain) if "probabilities" in plain else Additive(**plain)


def _choose(odds: Floats, rng: Generator) -> Ints:
    """One level for each row, in proportion to its odds."""
    below = odds.cumsum(axis=1)
    levels: Ints = (below <= rng.random((len(odds), 1)) * below[:, -1:]).sum(axis=1)
    return levels
