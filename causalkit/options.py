"""Checking a part's options against its factory's signature, and a function's numbers."""

import inspect
import math
import operator
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from numbers import Integral, Real
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin

import attrs

from causalkit.errors import OptionError, unknown

_SCALARS: dict[object, tuple[type, str]] = {
    float: (Real, "a number"),
    int: (Integral, "a whole number"),
    bool: (bool, "true or false"),
    str: (str, "text"),
    NoneType: (NoneType, "none"),
}
_LISTS = (list, Sequence, Collection, Iterable)


class Word(str):
    """Text from a command line, whose type depends on the option that it is given to."""

    def typed(self, annotation: Any) -> Any:
        """The number, bool or None that the word spells, unless the option wants text."""
        value: Any = {"true": True, "false": False, "none": None}.get(self.lower(), str(self))
        for number in (float, int):
            with suppress(ValueError):
                value = number(self)
        wants_text = _mismatch(value, annotation) and not _mismatch(str(self), annotation)
        return str(self) if wants_text else value


def signature(factory: Callable[..., Any]) -> inspect.Signature:
    read = _signature if isinstance(factory, Hashable) else _signature.__wrapped__
    return read(factory)


@lru_cache(maxsize=512)
def _signature(factory: Callable[..., Any]) -> inspect.Signature:
    try:
        return inspect.signature(factory, eval_str=True)
    except (NameError, AttributeError, TypeError):  # a type that only type checkers can see
        return inspect.signature(factory)


def parameters(factory: Callable[..., Any]) -> dict[str, inspect.Parameter]:
    """A factory's named options."""
    return {
        name: each
        for name, each in signature(factory).parameters.items()
        if each.kind not in (each.VAR_KEYWORD, each.VAR_POSITIONAL)
    }


def check_options(
    label: str, factory: Callable[..., Any], options: Mapping[str, Any]
) -> dict[str, Any]:
    """The options to call a factory with. One part stands for a list of it, as in `Algorithm`.

    An option that is unknown, missing or of the wrong type is refused.
    """
    named, checked = parameters(factory), dict(options)
    for name, value in options.items():
        if name not in named:
            if all(
                each.kind != each.VAR_KEYWORD for each in signature(factory).parameters.values()
            ):
                raise OptionError(unknown(f"option of {label}:", name, named))
        elif wanted := _mismatch(value, annotation := _wanted(named[name], value)):
            takes_parts = not _mismatch([object()], annotation)  # no plain type allows that
            if value is None or not takes_parts:
                raise OptionError(
                    f"The option {name!r} of {label} must be {wanted}, not {value!r}."
                )
            checked[name] = [value]
    for name, each in named.items():
        if each.default is each.empty and name not in options:
            raise OptionError(f"The option {name!r} of {label} has no default: give it a value.")
    return checked


def check_count(name: str, value: object, least: int, most: float = math.inf) -> None:
    if (
        isinstance(value, bool)
        or not isinstance(value, Integral)
        or not least <= int(value) <= most
    ):
        limit = f" to {most:,}" if most < math.inf else ""
        raise OptionError(f"{name} must be a whole number from {least}{limit}, not {value!r}.")


def check_share(name: str, value: object, *, zero: bool = False, one: bool = False) -> None:
    """Refuse all but a number between 0 and 1. `zero` and `one` let in the ends."""
    number = float(value) if isinstance(value, Real) else math.nan
    if not (0 < number < 1 or (zero and number == 0) or (one and number == 1)):
        low, high = "at least" if zero else "above", "at most" if one else "below"
        raise OptionError(f"{name} must be {low} 0 and {high} 1, not {value!r}.")


def _wanted(option: inspect.Parameter, value: object) -> Any:
    """An option's annotation. Without one, a default that is a number still rules out text."""
    numeric = option.annotation is option.empty and type(option.default) in (int, float)
    return float if numeric and isinstance(value, str) else option.annotation


def alternatives(annotation: Any) -> tuple[Any, ...]:
    """The members of a union, or the annotation alone."""
    return get_args(annotation) if get_origin(annotation) in (Union, UnionType) else (annotation,)


def item_type(annotation: Any) -> Any:
    """The type of each item, if the annotation allows a list of like items. Otherwise None."""
    for each in alternatives(annotation):
        origin, items = get_origin(each), get_args(each)
        if items and (origin in _LISTS or (origin is tuple and items[-1] is ...)):
            return items[0]
    return None


def _mismatch(value: Any, annotation: Any) -> str | None:
    """What was wanted instead, if the annotation is a plain one and the value does not fit."""
    if len(members := alternatives(annotation)) > 1:
        wanted = [_mismatch(value, each) for each in members]
        return " or ".join(map(str, wanted)) if all(wanted) else None
    if get_origin(annotation) is Literal:
        choices = get_args(annotation)
        fits = isinstance(value, Hashable) and value in choices
        return None if fits else " or ".join(map(repr, choices))
    if item := item_type(annotation):
        if isinstance(value, str) or not isinstance(value, Iterable):
            return "a list"
        items = value if isinstance(value, Collection) else ()  # an iterator can be read only once
        return next(
            (f"a list, each {why}" for each in items if (why := _mismatch(each, item))), None
        )
    if isinstance(annotation, type) and annotation in _SCALARS:
        kind, words = _SCALARS[annotation]
        fits = isinstance(value, kind) and isinstance(value, bool) == (annotation is bool)
        return None if fits and value == value else words
    return None


def bounded(
    default: Any = attrs.NOTHING,
    *,
    at_least: float = -math.inf,
    above: float = -math.inf,
    at_most: float = math.inf,
    below: float = math.inf,
) -> Any:
    """An attrs field for a numeric option with limits. None always passes.

    Args:
        default: The option's value if none is given. Without one, the option is required.
        at_least, above, at_most, below: The limits. A value outside them is an `OptionError`.

    Example:
        >>> import attrs
        >>> @attrs.frozen
        ... class Strong:
        ...     threshold: float = ck.bounded(0.2, at_least=0)
        >>> Strong(-1)
        Traceback (most recent call last):
        causalkit.errors.OptionError: threshold must be at least 0, not -1.
    """
    limits = [
        (operator.ge, at_least, "at least"),
        (operator.gt, above, "above"),
        (operator.le, at_most, "at most"),
        (operator.lt, below, "below"),
    ]

    def check(_: object, field: "attrs.Attribute[Any]", value: Any) -> None:
        for holds, limit, words in limits:
            if isinstance(value, Real) and not holds(value, limit):
                wanted = "finite" if math.isinf(limit) else f"{words} {limit:g}"
                raise OptionError(f"{field.name} must be {wanted}, not {value!r}.")

    return attrs.field(default=default, validator=check)
