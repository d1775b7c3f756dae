"""`causalkit report`."""

import sys
from typing import Any

import click

from causalkit.cli.saved import saved_from, saved_options
from causalkit.output import check_target
from causalkit.report.targets import check_page_name


@click.command("report")
@saved_options
@click.option("--output", "-o", metavar="FILE", required=True, help="The HTML file to write.")
@click.option("--effort", default=1.0, help="Scales the work spent on effects.  [default: 1]")
def command(output: str, effort: float, **options: Any) -> None:
    """Write one offline page about the saved result in FILE."""
    saved = saved_from(options)
    check_target(output, saved.inputs)
    check_page_name(output)
    saved.searched("A report").report(output, effort=effort, progress=sys.stderr.isatty())
