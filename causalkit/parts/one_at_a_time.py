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
    """One entry of `Links`, as `each_link` hands it over.

    Example:
        >>> def strong(link: ck.Link) -> bool:
        ...     return abs(link.r) > 0.8
        >>> found = ck.discover(ck.example(), ck.Algorithm("ges", filters=ck.each_link(strong)))
        >>> len(found.graph.edges)
        1
    """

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
    """One entry of `Families`, as `each_family` hands it over.

    Example:
        >>> def size(family: ck.Family) -> int:
        ...     return len(family.parents)
        >>> ck.each_family(size)(ck.Families.of(ck.Data.read(ck.example()), [10], [[2, 3]]))
        [2]
    """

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
    """One entry of `Queries`, as `each_query` hands it over.

    Example:
        >>> def size(query: ck.Query) -> int:
        ...     return len(query.given)
        >>> ck.each_query(size)(ck.Queries.of(ck.Data.read(ck.example()), [0], [10], [[2, 3]]))
        [2]
    """

    x: int
    y: int
    given: Ints
    size: int
    partial: float
    residuals: tuple[Floats, Floats]


def each_link(
    judge: Callable[Concatenate[Link, _Options], _Answer],
) -> Callable[Concatenate[Links, _Options], list[_Answer]]:
    """Make a filter or a precedence of a function of one `Link`.

    Args:
        judge: Gives a filter's bool or a precedence's float. Its later parameters are options.

    Example:
        >>> strong = ck.each_link(lambda link: abs(link.r) > 0.8)
        >>> len(ck.discover(ck.example(), ck.Algorithm("ges", filters=strong)).graph.edges)
        1
    """
    part = _batched(judge, Link)
    vars(part).setdefault("one_by_one", True)
    return part


def each_family(
    cost: Callable[Concatenate[Family, _Options], _Answer],
) -> Callable[Concatenate[Families, _Options], list[_Answer]]:
    """Make a scorer of a function of one `Family`.

    Args:
        cost: Gives the family's cost in nits. Its later parameters are options.

    Example:
        >>> aic = ck.each_family(lambda one: one.n / 2 * np.log(one.residual_variance) + one.size)
        >>> ck.bind("scorer", aic, ck.Data.read(ck.example())).costs([10], [[2]]).round().tolist()
        [-92.0]
    """
    return _batched(cost, Family)


def each_query(
    p_value: Callable[Concatenate[Query, _Options], _Answer],
) -> Callable[Concatenate[Queries, _Options], list[_Answer]]:
    """Make an independence test of a function of one `Query`.

    Args:
        p_value: Gives the query's p-value. Its later parameters are options.

    Example:
        >>> weak = ck.each_query(lambda query: float(abs(query.partial) < 0.1))
        >>> weak(ck.Queries.of(ck.Data.read(ck.example()), [0, 0], [10, 10], [[], [2, 3]]))
        [0.0, 1.0]
    """
    return _batched(p_value, Query)


def _batched(function: Callable[..., _Answer], item: type[_Item]) -> Callable[..., list[_Answer]]:
    @wraps(function)
    def part(batch: Any, /, *given: Any, **options: Any) -> list[_Answer]:
        return [function(item(batch, index), *given, **options) for index in range(len(batch))]

    return part
