"""`causalkit new-plugin`."""

import shlex
from pathlib import Path

import click

from causalkit.output import printable
from causalkit.parts.protocols import KINDS, PartKind


@click.command("new-plugin")
@click.argument("name")
@click.option("--kind", type=click.Choice(KINDS), default="filter", show_default=True)
def command(name: str, kind: PartKind) -> None:
    """Start a plugin package in the new folder NAME, with one part and its test."""
    from causalkit.authoring.scaffold import write_package

    for file in write_package(Path(name), kind):
        click.echo(printable(f"Wrote {file}"))
    click.echo(printable(f'Next: cd {shlex.quote(name)} && pip install -e ".[test]" && pytest'))
