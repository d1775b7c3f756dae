"""Options that several commands have."""

import os
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeVar

import click

from causalkit.errors import OptionError
from causalkit.output import check_target

Command = TypeVar("Command", bound=Callable[..., Any])


def _load_plugins(_: click.Context, __: click.Parameter, paths: tuple[str, ...]) -> tuple[str, ...]:
    for path in paths:
        from causalkit.registry import load_plugin

        load_plugin(path)
    return paths


format_option = click.option(
    "--format", "form", type=click.Choice(["text", "json"]), default="text", help="What to print."
)
plugin_option = click.option(
    "--plugin",
    metavar="FILE",
    multiple=True,
    callback=_load_plugins,
    help="Run this Python file and use its parts.",
)


def input_files(options: Mapping[str, Any]) -> tuple[str, ...]:
    """The files that a command's options name for reading. It never writes over one."""
    names = ("file", "data", "knowledge", "recipe", "model", "table_targets", "against")
    return tuple(filter(None, (*map(options.get, names), *options.get("plugin", ()))))


def check_outputs(outputs: Mapping[str, str | None], inputs: Iterable[str]) -> None:
    """Before any work, refuse the files that cannot be written. The keys are their flags."""
    flags: dict[str, str] = {}
    for flag, path in outputs.items():
        if path:
            check_target(path, inputs)
            if (other := flags.setdefault(os.path.realpath(path), flag)) != flag:
                raise OptionError(f"{other} and {flag} each need a file of their own.")
