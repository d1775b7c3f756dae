"""Algorithms as plain values, to store and to read back. Reading runs no code.

A table with the key `part` is a named part with its options, one with `search` is an algorithm,
and one with `type` is a value that TOML or JSON cannot spell. Any other table is itself.
"""

import dataclasses
import math
import os
import warnings
from collections.abc import Mapping
from functools import partial
from typing import Any

import attrs
import numpy as np

from causalkit.algorithm import SLOTS, Algorithm, Part, kind_of, name_of
from causalkit.errors import OptionError, listed, unknown
from causalkit.graph.formats.saved import graph_to_dict
from causalkit.graph.graph import Graph
from causalkit.options import parameters
from causalkit.parts.protocols import PartKind
from causalkit.registry import registry

DEEPEST = 50  # levels of nesting
_TYPES = ("none", "float", "array", "graph", "table", "unregistered")


class RecipeWarning(UserWarning):
    """A recipe was saved that cannot run again."""


@attrs.frozen
class Unregistered:
    """Stands in a stored recipe for a function or object that had no registered name."""

    name: str

    @property
    def __name__(self) -> str:
        return self.name

    def refusal(self) -> OptionError:
        return OptionError(
            f"The recipe holds {self.name!r}, which was not registered when it was saved, so it "
            "cannot run again."
        )

    def prepare(self, data: object) -> None:
        raise self.refusal()


def check_depth(depth: int) -> None:
    if depth > DEEPEST:
        raise OptionError(f"Parts and lists are nested more than {DEEPEST} deep.")


def to_plain(value: Any) -> Any:
    """An algorithm, a part or an option as JSON values."""
    return _Writer().plain(value, None, 0)


def warn_if_unregistered(algorithm: object) -> None:
    """Tell whoever is saving `algorithm` if it cannot run again."""
    writer = _Writer()
    writer.plain(algorithm, None, 0)
    if writer.unregistered:
        message = (
            f"The saved recipe cannot run again: it holds {listed(writer.unregistered)}, with no "
            "registered name. Name each part with ck.register, and give it plain options."
        )
        warnings.warn(message, RecipeWarning, stacklevel=3)


class _Writer:
    def __init__(self) -> None:
        self.unregistered: list[str] = []

    def plain(self, value: Any, kind: PartKind | None, depth: int) -> Any:
        check_depth(depth)
        depth += 1
        if isinstance(value, np.generic):
            value = value.item()
        if isinstance(value, os.PathLike):
            value = os.fspath(value)
        if isinstance(value, float) and not math.isfinite(value):
            return {"type": "float", "value": str(value)}
        if value is None or isinstance(value, str | int | float):
            return value
        if isinstance(value, list | tuple):
            return [self.plain(each, kind, depth) for each in value]
        if isinstance(value, np.ndarray):
            return {"type": "array", "values": self.plain(value.tolist(), None, depth)}
        if isinstance(value, Graph):
            edges = [list(edge) for edge in value.drawn_edges]
            return {"type": "graph", **graph_to_dict(value), "edges": edges}
        if isinstance(value, Mapping):
            if all(isinstance(key, str) and key not in ("part", "search", "type") for key in value):
                return {key: self.plain(each, None, depth) for key, each in value.items()}
            return {"type": "table", "items": self.plain(list(value.items()), None, depth)}
        if isinstance(value, Algorithm):
            filled = [slot for slot in SLOTS if getattr(value, slot) not in (None, ())]
            return {slot: self.plain(getattr(value, slot), SLOTS[slot], depth) for slot in filled}
        if part := (value if isinstance(value, Part) else _by_name(value, kind)):
            return self._part(part, kind, depth)
        name = name_of(value)
        self.unregistered.append(name)
        return {"type": "unregistered", "name": name}

    def _part(self, part: Part, kind: PartKind | None, depth: int) -> Any:
        if not part.options and kind:
            return part.name
        entries = registry().offers(kind, part.name) if kind else []
        declared = parameters(entries[0].factory) if entries else {}
        kinds = {name: kind_of(each.annotation) for name, each in declared.items()}
        options = {
            key: self.plain(each, kinds.get(key), depth) for key, each in part.options.items()
        }
        if "part" in options or "options" in options:
            return {"part": part.name, "options": options}
        return {"part": part.name, **options}


def _by_name(value: Any, kind: PartKind | None) -> Part | None:
    """The name and options that make this very function, or an object like this one."""
    for entry in registry():
        if kind not in (None, entry.kind):
            continue
        if entry.part is value:
            return Part(entry.name)
        if isinstance(value, partial) and entry.part is value.func and not value.args:
            return Part(entry.name, value.keywords)
        if entry.is_made_by(type(value)) and (options := _options_held(value)) is not None:
            return Part(entry.name, options)
    return None


def _options_held(value: Any) -> dict[str, Any] | None:
    """The options that differ from their defaults. Only these two sorts of class keep them."""
    if attrs.has(type(value)):
        held = {field.alias: field.name for field in attrs.fields(type(value))}
    elif dataclasses.is_dataclass(value):
        held = {field.name: field.name for field in dataclasses.fields(value)}
    else:
        held = {}
    options = {}
    for name, declared in parameters(type(value)).items():
        if name not in held:
            return None
        given = getattr(value, held[name])
        scalar = given is None or isinstance(given, str | int | float)
        if not (scalar and given == declared.default):
            options[name] = given
    return options


def from_plain(value: Any, depth: int = 0) -> Any:
    """The inverse of `to_plain`."""
    check_depth(depth)
    if isinstance(value, list):
        return [from_plain(each, depth + 1) for each in value]
    if not isinstance(value, dict):
        return value
    if "part" in value:
        flat = {key: each for key, each in value.items() if key != "part"}
        options = flat["options"] if list(flat) == ["options"] else flat
        if not isinstance(value["part"], str) or not isinstance(options, dict):
            raise OptionError(f"A part is a name with a table of options, not {value!r}.")
        return Part(value["part"], {k: from_plain(each, depth + 1) for k, each in options.items()})
    items = {key: from_plain(each, depth + 1) for key, each in value.items()}
    if "search" in items:
        if strangers := [key for key in items if key not in SLOTS]:
            raise OptionError(unknown("slot of an algorithm:", strangers[0], SLOTS))
        return Algorithm(**items)
    try:
        return _typed(items) if "type" in items else items
    except (KeyError, TypeError, ValueError) as error:
        raise OptionError(f"A value of type {items['type']!r} is damaged: {error!r}.") from error


def _typed(items: dict[str, Any]) -> Any:
    match items["type"]:
        case "none":
            return None
        case "float":
            return float(items["value"])
        case "array":
            return np.array(items["values"])
        case "graph":
            nodes, hidden = items.get("nodes"), items.get("hidden", ())
            return Graph.from_edges(items["edges"], nodes, items.get("kind"), hidden)
        case "table":
            return {tuple(k) if isinstance(k, list) else k: each for k, each in items["items"]}
        case "unregistered":
            return Unregistered(str(items["name"]))
    raise OptionError(unknown("type of value", items["type"], _TYPES))
