"""`causalkit discover`."""

import json
import os
import sys
from typing import TYPE_CHECKING, Any

import click

from causalkit.cli import tell
from causalkit.cli.algorithm_options import algorithm_options, recipe_from
from causalkit.cli.common_options import check_outputs, input_files
from causalkit.cli.table_options import NAMES, table_from, table_options
from causalkit.errors import OptionError
from causalkit.output import write_file
from causalkit.report.targets import check_page_name, picture_format

if TYPE_CHECKING:
    from causalkit.result import Result

_FORMATS = ("text", "json", "tetrad", "dagitty", "edges", "dot", "graphml", "mermaid", "lavaan")
_NOT_JSON = (".csv", ".tsv", ".txt", ".xlsx", ".parquet", ".svg", ".png", ".pdf", ".html", ".dot")


@click.command("discover")
@click.argument("file")
@algorithm_options
@click.option("--exogenous", **NAMES, help="No other column causes these, such as age.")
@click.option("--outcomes", **NAMES, help="These cause no other column.")
@click.option("--knowledge", metavar="FILE", help="What you know: a TOML or Tetrad file.")
@table_options
@click.option(
    "--format",
    type=click.Choice(_FORMATS),
    default="text",
    metavar="FORMAT",
    help=f"What to print: {', '.join(_FORMATS)}.",
)
@click.option("--output", "-o", metavar="FILE", help="Also save the result, as JSON.")
@click.option("--plot", metavar="FILE", help="Also draw the graph, as SVG, PNG or PDF.")
@click.option("--report", metavar="FILE", help="Also write an HTML report.")
@click.option(
    "--bootstrap",
    type=click.IntRange(1),
    metavar="N",
    help="See how steady edges are in N resamples.",
)
@click.option("--scheduler", metavar="ADDRESS", help="Run the resamples on this Dask cluster.")
@click.option("--seed", type=int, help="Seed of the random choices.  [default: 0]")
@click.option("--jobs", type=int, help="Threads to use.  [default: all cores]")
@click.option("--time-limit", type=float, metavar="SECONDS", help="Stop with the best so far.")
def command(**options: Any) -> None:
    """Find the causal graph of the table in FILE, or on standard input if FILE is -."""
    inputs = input_files(options)
    _check_outputs(options, inputs)
    result = _search(options)
    resampling_notes = result.stability.notes if result.stability else ()
    for note in dict.fromkeys([*result.notes, *resampling_notes]):
        tell(note)
    if options["output"] or options["format"] == "json":
        saved = json.dumps(result.to_dict())
    if options["output"]:
        write_file(options["output"], saved + "\n", inputs)
    if options["format"] == "json":
        click.echo(saved)
    elif options["format"] != "text":
        click.echo(result.export(format=options["format"]).encode(), nl=False)
    else:
        stability = f"\n\n{result.stability.summary()}" if result.stability else ""
        click.echo(result.summary(notes=False) + stability)
    if options["plot"]:
        result.plot(options["plot"])
    if options["report"]:
        result.report(options["report"], progress=sys.stderr.isatty())


def _check_outputs(options: dict[str, Any], inputs: tuple[str, ...]) -> None:
    """Refuse now what would otherwise fail after a long search."""
    check_outputs({f"--{name}": options[name] for name in ("output", "plot", "report")}, inputs)
    if os.path.splitext(options["output"] or "")[1].lower() in _NOT_JSON:
        raise OptionError(
            f"--output saves the result as JSON, which {options['output']} does not suggest. "
            "For a picture use --plot, for a page --report, and for another tool --format."
        )
    if options["plot"]:
        picture_format(options["plot"])
    if options["report"]:
        check_page_name(options["report"])
    if options["scheduler"] and not options["bootstrap"]:
        raise OptionError("--scheduler runs the resamples of --bootstrap, which was not given.")


def _search(options: dict[str, Any]) -> "Result":
    import attrs

    from causalkit.discovery import discover

    recipe = recipe_from(options)
    settings = {
        "knowledge": options["knowledge"] or recipe.knowledge,
        "seed": recipe.seed if options["seed"] is None else options["seed"],
        "n_jobs": options["jobs"],
        "time_limit": options["time_limit"],
        "progress": sys.stderr.isatty(),
    }
    roles: dict[str, Any] = {name: options[name] or () for name in ("exogenous", "outcomes")}
    table = table_from(options["file"], options, recipe.table_options)
    result = discover(table, recipe.algorithm, **settings | roles)
    if not options["bootstrap"]:
        return result
    from causalkit.resampling.bootstrap import bootstrap

    settings["knowledge"] = result.knowledge
    settings |= {"resamples": options["bootstrap"], "scheduler": options["scheduler"]}
    return attrs.evolve(result, stability=bootstrap(result.data, recipe.algorithm, **settings))
