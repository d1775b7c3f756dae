"""The hooks through which plugins hand over their parts.

A part's hook returns `{name: factory}`. A factory takes the part's options as keywords and returns
the part. The first line of its docstring is the part's summary in `causalkit plugins`.

In place of a factory may stand its place, as "module:name", which is imported on first use.
"""

# mypy: disable-error-code="empty-body"
from collections.abc import Callable, Mapping
from typing import Any, SupportsFloat, TypeAlias, TypeVar

import pluggy

from causalkit.data.data import Data
from causalkit.graph.graph import Graph
from causalkit.parts.protocols import (
    Filter,
    IndependenceTest,
    Precedence,
    Preparable,
    Scorer,
    Search,
)

_Thing = TypeVar("_Thing")
Offer: TypeAlias = _Thing | str  # or its place
_Factories: TypeAlias = Mapping[str, Offer[Callable[..., _Thing | Preparable[_Thing]]]]
Measure = Callable[[Data, Graph], SupportsFloat]

hookspec = pluggy.HookspecMarker("causalkit")
hookimpl = pluggy.HookimplMarker("causalkit")


@hookspec
def causalkit_filters() -> _Factories[Filter]:
    """Filters, which say whether each link may exist."""


@hookspec
def causalkit_precedences() -> _Factories[Precedence]:
    """Precedences, which say which link goes first."""


@hookspec
def causalkit_scorers() -> _Factories[Scorer]:
    """Scorers, which say what a child's parents cost."""


@hookspec
def causalkit_tests() -> _Factories[IndependenceTest]:
    """Independence tests, which give a p-value for each query."""


@hookspec
def causalkit_searches() -> _Factories[Search]:
    """Searches, which consult the other parts and return a graph."""


@hookspec
def causalkit_algorithms() -> Mapping[str, Offer[Callable[..., Any]]]:
    """Algorithms, which are named recipes of parts. Each factory returns an `Algorithm`."""


@hookspec
def causalkit_measures() -> Mapping[str, Offer[Measure]]:
    """Measures of a fitted DAG, as `{name: function(data, dag)}`, which `Fit` lists with its own.

    The answer is a number, or an object whose `float` is one and whose `str` says more.
    """
