"""`causalkit fit`."""

import json
from typing import TYPE_CHECKING, Any

import click

from causalkit.cli.common_options import check_outputs, format_option
from causalkit.cli.saved import Saved, saved_from, saved_options
from causalkit.cli.table_output import table_bytes, table_suffix
from causalkit.errors import OptionError
from causalkit.output import write_file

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
@click.option("--draw", type=click.IntRange(1), metavar="ROWS", help="Draw rows from the model.")
@click.option("--do", multiple=True, metavar="NAME=VALUE", help="Set a variable in those rows.")
@click.option("--seed", type=int, default=0, show_default=True, help="Seed of those rows.")
@click.option("--output", "-o", metavar="FILE", help="A .csv, .tsv or .parquet file for them.")
@click.option("--save-model", metavar="FILE", help="Write a discrete model as .bif.")
@format_option
def command(share: float | None, wishart: bool, form: str, **options: Any) -> None:
    """Fit the mechanisms of the saved result or graph in FILE."""
    import attrs

    from causalkit.analysis.fit import Fit, fit

    saved = saved_from(options)
    _check_outputs(options, saved.inputs)
    fitted: Fit
    if share is None and saved.result:
        fitted = saved.result.fit(wishart=wishart)
    elif share is None:
        fitted = fit(saved.data, saved.graph, wishart=wishart)
    else:
        fitted = attrs.evolve(_held_out(saved, share), wishart=wishart)
    saved.tell_notes(told=fitted.notes)
    if options["save_model"]:
        write_file(options["save_model"], fitted.to_bif(), saved.inputs)
    if options["draw"]:
        frame = fitted.sample(options["draw"], options["seed"], _settings(options["do"], saved))
        content = table_bytes(frame, table_suffix(options["output"]))
        if not options["output"]:
            click.echo(content, nl=False)
            return
        write_file(options["output"], content, saved.inputs)
    click.echo(json.dumps(fitted.to_dict()) if form == "json" else fitted.summary())


def _check_outputs(options: dict[str, Any], inputs: tuple[str, ...]) -> None:
    if (options["do"] or options["output"]) and not options["draw"]:
        raise OptionError("--do and --output are for the rows of --draw, which was not given.")
    if not (options["save_model"] or ".bif").lower().endswith(".bif"):
        raise OptionError("--save-model writes BIF, so name a .bif file.")
    table_suffix(options["output"])
    check_outputs({"--output": options["output"], "--save-model": options["save_model"]}, inputs)


def _settings(given: tuple[str, ...], saved: Saved) -> dict[str, str]:
    """A name or a level may hold = too, so the longest name that fits is taken."""
    settings = {}
    for each in given:
        if "=" not in each:
            raise OptionError(f"Write --do as NAME=VALUE, not {each!r}.")
        names = [name for name in saved.graph.nodes if each.startswith(f"{name}=")]
        name = max(names, key=len, default=each.partition("=")[0])
        settings[name] = each[len(name) + 1 :]
    return settings


def _held_out(saved: Saved, share: float) -> "Fit":
    from causalkit.resampling.hold_out import hold_out

    result = saved.searched("--hold-out")
    if saved.table is None:
        raise OptionError("--hold-out splits the rows, which a result lacks. Give --data too.")
    return hold_out(
        result.data, result.algorithm, share=share, seed=result.seed, knowledge=result.knowledge
    )
