"""`causalkit compare`."""

import json
import sys
from functools import partial
from typing import Any

import click

from causalkit.cli import tell
from causalkit.cli.common_options import format_option, plugin_option
from causalkit.cli.simulate import simulation_from, simulation_options
from causalkit.cli.table_options import table_from, table_options


@click.command("compare")
@click.argument("algorithms", nargs=-1)
@click.option("--algorithm", "-a", "more", metavar="NAME", multiple=True, help="Add an algorithm.")
@click.option("--recipe", metavar="FILE", multiple=True, help="Add a TOML recipe's algorithm.")
@plugin_option
@click.option("--data", metavar="FILE", help="Use this table, and do not simulate.")
@click.option("--truth", metavar="FILE", help="The table's true graph.")
@partial(table_options, weights="--frequencies")  # a simulation's weights are coefficients
@simulation_options
@click.option("--unknown-targets", is_flag=True, help="Keep those of --experiments hidden.")
@click.option("--rows", type=int, help="Rows in each repeat.  [default: 1000, or all of --data]")
@click.option("--repeats", type=int, help="[default: 10, or 1 for all of --data]")
@click.option(
    "--against",
    type=click.Choice(["class", "dag", "either"]),
    help="The truth for errors.  [default: either for simulated columns of several types, dag if "
    "simulated noise is not Gaussian or there are experiments, else class]",
)
@click.option("--knowledge", metavar="FILE", help="What every algorithm is told.")
@format_option
@click.option("--seed", type=int, default=0, show_default=True, help="Seed of the first repeat.")
@click.option("--jobs", "n_jobs", type=int, help="Threads to use.  [default: all cores]")
@click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")
@click.option("--time-limit", type=float, metavar="SECONDS", help="For each search.")
def command(
    algorithms: tuple[str, ...],
    more: tuple[str, ...],
    recipe: tuple[str, ...],
    data: str | None,
    form: str,
    **options: Any,
) -> None:
    """Measure ALGORITHMS on tables whose graph is known.

    Each is a name with any options, as in: causalkit compare boss pc:alpha=0.05
    """
    from causalkit.cli.part_syntax import read_part
    from causalkit.evaluation.compare import Entrant, compare
    from causalkit.recipe import Recipe

    entrants: dict[str, Entrant] = {
        text: read_part("algorithm", text) for text in (*algorithms, *more)
    }
    entrants |= {path: Recipe.load(path) for path in recipe}
    model, simulation = simulation_from(options)
    simulation |= {"unknown_targets": True} if options["unknown_targets"] else {}
    settings = ("truth", "rows", "repeats", "against", "knowledge", "seed", "n_jobs", "scheduler")
    comparison = compare(
        entrants,
        None if data is None else table_from(data, options),
        model=model,
        time_limit=options["time_limit"],
        progress=sys.stderr.isatty(),
        **{name: options[name] for name in settings},
        **simulation,
    )
    for note in comparison.notes:
        tell(note)
    click.echo(json.dumps(comparison.to_dict()) if form == "json" else comparison.summary())
