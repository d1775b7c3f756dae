"""`causalkit explain`."""

from typing import Any

import click

from causalkit.cli.saved import saved_from, saved_options


@click.command("explain")
@saved_options
@click.argument("a")
@click.argument("b")
def command(a: str, b: str, **options: Any) -> None:
    """Say why A and B are linked as they are, or not, in the result saved in FILE."""
    click.echo(saved_from(options).searched("An explanation").explain(a, b))
