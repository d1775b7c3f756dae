"""Naming a part in the running process."""

from __future__ import annotations

import inspect
import re
from collections.abc import Callable
from functools import partial, update_wrapper
from typing import TYPE_CHECKING, Any, Concatenate, Literal, TypeAlias, TypeVar, overload

from causalkit.algorithm import Algorithm
from causalkit.errors import OptionError, PartError, unknown
from causalkit.options import signature
from causalkit.parts.protocols import KINDS, PartKind, Preparable
from causalkit.registry import Entry, registry

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from causalkit.graph.graph import Graph
    from causalkit.parts.families import Families
    from causalkit.parts.links import Links
    from causalkit.parts.problem import Problem
    from causalkit.parts.queries import Queries

    _In = TypeVar("_In")
    _Out = TypeVar("_Out")
    _Made: TypeAlias = Callable[[_In], _Out] | Preparable[Callable[[_In], _Out]]
    _Offer: TypeAlias = (
        Callable[Concatenate[_In, ...], _Out] | _Made[_In, _Out] | Callable[..., _Made[_In, _Out]]
    )
    _OnLinks = TypeVar("_OnLinks", bound=_Offer[Links, ArrayLike])
    _Scorer = TypeVar("_Scorer", bound=_Offer[Families, ArrayLike])
    _Test = TypeVar("_Test", bound=_Offer[Queries, ArrayLike])
    _Search = TypeVar("_Search", bound=_Offer[Problem, Graph])
    _Algorithm = TypeVar("_Algorithm", bound=Algorithm | Callable[..., Algorithm])


@overload
def register(
    kind: Literal["filter", "precedence"], name: str
) -> Callable[[_OnLinks], _OnLinks]: ...
@overload
def register(kind: Literal["scorer"], name: str) -> Callable[[_Scorer], _Scorer]: ...
@overload
def register(kind: Literal["test"], name: str) -> Callable[[_Test], _Test]: ...
@overload
def register(kind: Literal["search"], name: str) -> Callable[[_Search], _Search]: ...
@overload
def register(kind: Literal["algorithm"], name: str) -> Callable[[_Algorithm], _Algorithm]: ...
def register(kind: PartKind, name: str) -> Callable[[Any], Any]:
    """Name a part in this process. Registering the name again replaces the part.

    A function's parameters after the batch are the part's options. A class, a function that needs
    no batch, and a function registered as an algorithm are factories: they return the part.

    Args:
        kind: "filter", "precedence", "scorer", "test", "search" or "algorithm".
        name: One word, which no plugin has taken for that kind.

    Example:
        >>> @ck.register("filter", "strong")
        ... def strong(links, threshold: float = 0.8):
        ...     return abs(links.r) > threshold
        >>> len(ck.discover(ck.example(), ck.Algorithm("ges", filters="strong")).graph.edges)
        1
    """
    if kind not in KINDS:
        raise OptionError(unknown("kind of part", kind, KINDS))
    if not isinstance(name, str) or not re.fullmatch(r"[\w.+-]+", name):
        raise OptionError(f"A part's name is one word, such as 'my-filter', not {name!r}.")

    def add(part: Any) -> Any:
        if not (callable(part) or hasattr(part, "prepare") or isinstance(part, Algorithm)):
            raise OptionError(f"Cannot register {part!r}: a part is a function, object or class.")
        known = registry()
        if taken := [each for each in known.offers(kind, name) if each.origin != known.origin]:
            raise PartError(
                f"The {kind} {name!r} is defined by both {taken[0].origin!r} and "
                f"{known.origin!r}. Choose another name."
            )
        if _is_factory(kind, part):
            known.add(Entry(kind, name, part, known.origin))
        else:
            known.add(Entry(kind, name, _factory_of(part), known.origin, part))
        return part

    return add


def _is_factory(kind: PartKind, given: Any) -> bool:
    if isinstance(given, type) or (kind == "algorithm" and callable(given)):
        return True
    if not inspect.isfunction(given):
        return False
    first = next(iter(signature(given).parameters.values()), None)
    return first is None or first.kind is first.KEYWORD_ONLY or first.default is not first.empty


def _factory_of(part: Any) -> Callable[..., Any]:
    def factory(**options: Any) -> Any:
        return update_wrapper(partial(part, **options), part) if options else part

    options = list(signature(part).parameters.values())[1:] if inspect.isfunction(part) else []
    factory.__doc__ = part.__doc__
    vars(factory)["__signature__"] = inspect.Signature(options)
    return factory
