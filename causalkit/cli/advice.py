"""`causalkit advice`."""

import json
from typing import Any

import click

from causalkit.cli.common_options import format_option
from causalkit.cli.saved import graph_options, saved_from


@click.command("advice")
@graph_options
@click.option("--most", type=int, default=10, show_default=True, help="Entries in each list.")
@format_option
def command(most: int, form: str, **options: Any) -> None:
    """Rank the experiments and questions that would settle most of the result saved in FILE."""
    advice = saved_from(options).searched("Advice").advice(most)
    click.echo(json.dumps(advice.to_dict()) if form == "json" else advice.summary())
