"""`causalkit new-plugin`."""

import shlex
from pathlib import Path

import click

from causalkit.output import printable
from causalkit.parts.protocols import KINDS, PartKind


@click.command("new-plugin")
@click.argument("name")
@click.option("--kind", type=click.Choice(KINDS), default="filter", show_default=True)
@click.option(
    "--takes",
    type=click.Choice(["numbers", "categories", "any"]),
    help="The columns that a scorer or a test takes.  [default: numbers]",
)
def command(name: str, kind: PartKind, takes: str | None) -> None:
    """Start a plugin package in the new folder NAME, with one part and its test."""
    from causalkit.authoring.scaffold import write_package

    for file in write_package(Path(name), kind, takes):
        click.echo(printable(f"Wrote {file}"))
    click.echo(printable(f'Next: cd {shlex.quote(name)} && pip install -e ".[test]" && pytest'))
