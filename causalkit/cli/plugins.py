"""`causalkit plugins`."""

import json
import shutil
import textwrap
from collections.abc import Iterator
from itertools import groupby
from typing import TYPE_CHECKING

import click

from causalkit.cli.common_options import plugin_option
from causalkit.errors import OptionError, unknown
from causalkit.output import printable
from causalkit.parts.protocols import KINDS

if TYPE_CHECKING:
    from causalkit.authoring.catalogue import Description


@click.command("plugins")
@click.argument("name", required=False)
@click.option("--kind", type=click.Choice(KINDS), help="Only parts of this kind.")
@plugin_option
@click.option("--format", "form", type=click.Choice(["text", "json", "markdown"]), default="text")
def command(name: str | None, kind: str | None, plugin: tuple[str, ...], form: str) -> None:
    """List the parts and algorithms, or show those called NAME in full."""
    import attrs

    from causalkit.authoring.catalogue import as_markdown, catalogue

    offered = [part for part in catalogue() if kind in (None, part.kind)]
    parts = [part for part in offered if name in (None, part.name)]
    if name is not None and not parts:
        raise OptionError(unknown(kind or "part", name, (part.name for part in offered)))
    if form == "json":
        text = json.dumps([attrs.asdict(part) for part in parts], indent=2)
    elif form == "markdown":
        text = as_markdown(parts)
    else:
        text = "\n".join(_listing(parts) if name is None else _in_full(parts)).rstrip()
    click.echo("\n".join(map(printable, text.split("\n"))))


def _wrapped(text: str, first: str) -> list[str]:
    width = max(min(shutil.get_terminal_size((100, 0)).columns, 100), len(first) + 20)
    rest = " " * len(first)
    lines = textwrap.wrap(
        text, width, initial_indent=first, subsequent_indent=rest, break_on_hyphens=False
    )
    return lines or [first.rstrip()]


def _listing(parts: "list[Description]") -> Iterator[str]:
    width = max((len(part.name) for part in parts), default=0) + 4
    for heading, of_kind in groupby(parts, key=lambda part: part.heading):
        by_origin = sorted(of_kind, key=lambda part: part.origin)
        for origin, group in groupby(by_origin, key=lambda part: part.origin):
            yield f"{heading}, from {origin}"
            for part in group:
                yield from _wrapped(part.summary, f"  {part.name}".ljust(width))
                if part.options:
                    yield from _wrapped(", ".join(part.settings), " " * width + "Options: ")
            yield ""
    yield "`causalkit plugins NAME` shows one in full."


def _in_full(parts: "list[Description]") -> Iterator[str]:
    for part in parts:
        yield f"The {part.kind} {part.name!r}, from {part.origin}\n"
        if part.doc:
            yield textwrap.indent(part.doc, "  ") + "\n"
        yield from _wrapped(", ".join(part.settings) or "none", "  options: ")
        for name, value in part.declares.items():
            yield from _wrapped(value, f"  {name}: ")
        yield ""
