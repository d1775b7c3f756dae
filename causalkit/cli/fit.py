"""`causalkit fit`."""

import json
from typing import TYPE_CHECKING, Any

import click

from causalkit.cli.saved import Saved, saved_from, saved_options
from causalkit.errors import OptionError

if TYPE_CHECKING:
    from causalkit.analysis.fit import Fit


@click.command("fit")
@saved_options
@click.option(
    "--hold-out",
    "share",
    type=float,
    metavar="SHARE",
    help="For confidence intervals: search again without this share of the rows of --data, "
    "such as 0.3, and fit on those.",
)
@click.option("--wishart", is_flag=True, help="Chi-square with n - 1, as LISREL has it.")
@click.option("--format", "form", type=click.Choice(["text", "json"]), default="text")
def command(share: float | None, wishart: bool, form: str, **options: Any) -> None:
    """Fit the equations of the saved result or graph in FILE."""
    import attrs

    from causalkit.analysis.fit import fit

    saved = saved_from(options)
    if share is None:
        fitted = fit(saved.data, saved.graph, wishart=wishart)
    else:
        fitted = attrs.evolve(_held_out(saved, share), wishart=wishart)
    saved.tell_notes(told=fitted.notes)
    click.echo(json.dumps(fitted.to_dict()) if form == "json" else fitted.summary())


def _held_out(saved: Saved, share: float) -> "Fit":
    from causalkit.resampling.hold_out import hold_out

    result = saved.searched("--hold-out")
    if saved.table is None:
        raise OptionError("--hold-out splits the rows, which a result lacks. Give --data too.")
    return hold_out(
        result.data, result.algorithm, share=share, seed=result.seed, knowledge=result.knowledge
    )
