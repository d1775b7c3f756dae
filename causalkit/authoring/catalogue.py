"""Descriptions of the registered parts, for `causalkit plugins` and for the docs."""

import inspect
import warnings
from collections.abc import Iterable
from itertools import groupby
from typing import Self

import attrs

from causalkit.algorithm import Part, name_of
from causalkit.errors import PartError
from causalkit.options import parameters
from causalkit.parts.protocols import KINDS, PartKind
from causalkit.registry import HOOKS, Entry, PluginWarning, registry

_DECLARATIONS = (
    "uses",
    "defaults",
    "assumptions",
    "kinds",
    "needs_rows",
    "one_by_one",
    "score_equivalent",
    "directed",
)


@attrs.frozen
class Description:
    """What can be said of a part without making it."""

    kind: PartKind
    name: str
    origin: str
    summary: str
    doc: str
    options: dict[str, str | None]  # each default as on a command line, or None if it has none
    declares: dict[str, str]

    @classmethod
    def of(cls, entry: Entry) -> Self:
        doc = inspect.cleandoc(entry.factory.__doc__ or "")
        options = {
            name: None if each.default is each.empty else as_argument(each.default)
            for name, each in parameters(entry.factory).items()
        }
        holder = entry.factory if entry.part is None else entry.part
        stated = {name: getattr(holder, name, None) for name in _DECLARATIONS}
        declares = {
            name: " ".join(value) if name == "assumptions" else as_argument(value)
            for name, value in stated.items()
            if value and not hasattr(value, "__get__")  # a property depends on the options
        }
        return cls(entry.kind, entry.name, entry.origin, entry.summary, doc, options, declares)

    @property
    def heading(self) -> str:
        """The plural of its kind."""
        return HOOKS[self.kind].removeprefix("causalkit_").capitalize()

    @property
    def settings(self) -> list[str]:
        return [
            f"{name} (required)" if default is None else f"{name}={default}"
            for name, default in self.options.items()
        ]


def as_argument(value: object) -> str:
    """A value as it is written on a command line."""
    if value is None or isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, dict):
        return ", ".join(f"{key}={as_argument(each)}" for key, each in value.items())
    if isinstance(value, set | frozenset):
        value = sorted(value, key=str)
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(as_argument, value))}]"
    if isinstance(value, Part):
        return f"({value.name}:{as_argument(dict(value.options))})" if value.options else value.name
    if type(value).__repr__ is object.__repr__ or inspect.isfunction(value):
        return name_of(value)  # and not its address in memory
    return str(value)


def catalogue() -> list[Description]:
    """Every registered part, algorithms first. One that cannot be imported is reported."""
    parts = []
    for entry in sorted(registry(), key=lambda entry: -KINDS.index(entry.kind)):
        try:
            parts.append(Description.of(entry))
        except PartError as error:
            warnings.warn(str(error), PluginWarning, stacklevel=2)
    return parts


def as_markdown(parts: Iterable[Description]) -> str:
    """A table for each kind."""
    lines = []
    for heading, group in groupby(parts, key=lambda part: part.heading):
        lines += ["", f"## {heading}", "", "| Name | Summary | Options |", "|---|---|---|"]
        for part in group:
            cells = f"`{part.name}`", part.summary, ", ".join(f"`{x}`" for x in part.settings)
            lines.append("| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |")
    return "\n".join(lines[1:])
