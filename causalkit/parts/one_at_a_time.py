"""Wrappers that turn a function of one link, family or query into a part."""

from collections.abc import Callable
from functools import wraps
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec, TypeVar

import numpy as np

from causalkit.arrays import Floats, Ints
from causalkit.data.data import Data
from causalkit.parts.families import Families
from causalkit.parts.links import Links
from causalkit.parts.queries import Queries

_Options = ParamSpec("_Options")
_Answer = TypeVar("_Answer")


class _Item:
    """One item of a batch. The batch works out each attribute once, for all its items."""

    data: Data
    n: int

    def __init__(self, batch: object, index: int) -> None:
        self._batch, self._index = batch, index

    if not TYPE_CHECKING:  # so that a misspelt attribute is a type error

        def __getattr__(self, name):
            if name.startswith("_"):
                raise AttributeError(name)
            values = getattr(self._batch, name)
            if type(values) is tuple:
                return tuple(each[self._index] for each in values)
            return values[self._index] if isinstance(values, np.ndarray) else values


class Link(_Item):
    """One entry of `Links`."""

    cause: int
    effect: int
    r: float
    beta: float
    r2: float
    size: int
    unique: float
    standard_error: float
    partial: float


class Family(_Item):
    """One entry of `Families`."""

    child: int
    parents: Ints
    size: int
    residual_variance: float
    logdet: float
    coefficients: Floats
    residuals: Floats
    counts: Floats
    configurations: float


class Query(_Item):
    """One entry of `Queries`."""

    x: int
    y: int
    given: Ints
    size: int
    partial: float
    residuals: tuple[Floats, Floats]


def each_link(
    judge: Callable[Concatenate[Link, _Options], _Answer],
) -> Callable[Concatenate[Links, _Options], list[_Answer]]:
    """Make a filter or a precedence of a function of one `Link`."""
    part = _batched(judge, Link)
    vars(part).setdefault("one_by_one", True)
    return part


def each_family(
    cost: Callable[Concatenate[Family, _Options], _Answer],
) -> Callable[Concatenate[Families, _Options], list[_Answer]]:
    """Make a scorer of a function of one `Family`."""
    return _batched(cost, Family)


def each_query(
    p_value: Callable[Concatenate[Query, _Options], _Answer],
) -> Callable[Concatenate[Queries, _Options], list[_Answer]]:
    """Make an independence test of a function of one `Query`."""
    return _batched(p_value, Query)


def _batched(function: Callable[..., _Answer], item: type[_Item]) -> Callable[..., list[_Answer]]:
    @wraps(function)
    def part(batch: Any, /, *given: Any, **options: Any) -> list[_Answer]:
        return [function(item(batch, index), *given, **options) for index in range(len(batch))]

    return part
