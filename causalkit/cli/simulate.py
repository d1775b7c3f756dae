"""`causalkit simulate`, and the options that describe a simulation."""

import json
from typing import TYPE_CHECKING, Any

import click

from causalkit.cli.common_options import Command, check_outputs, input_files
from causalkit.cli.table_output import table_bytes, table_suffix
from causalkit.errors import OptionError
from causalkit.output import write_file

if TYPE_CHECKING:
    from causalkit.evaluation.workloads import ModelLike


_NOISES = ("gaussian", "uniform", "exponential", "laplace", "gumbel", "student", "mixed")
_RANGE: dict[str, Any] = {"type": float, "nargs": 2, "metavar": "LOW HIGH"}
_OPTIONS: dict[str, tuple[dict[str, Any], str]] = {
    "variables": ({"type": int}, "Observed variables.  [default: 10]"),
    "types": (
        {"metavar": "TYPES"},
        "Types to take in turn, from number,category,scale,count,flag,amount.",
    ),
    "levels": ({**_RANGE, "type": int}, "Levels of a category.  [default: 2 5]"),
    "tables": ({"type": float}, "Share of categories that follow tables.  [default: 0.5]"),
    "curves": (
        {"type": click.Choice(["smooth", "saturating", "threshold", "interacting", "spread"])},
        "How numbers follow their parents.  [default: along lines]",
    ),
    "degree": ({"type": float}, "Mean number of neighbours.  [default: 4]"),
    "graph": ({"type": click.Choice(["random", "scale-free"])}, "[default: random]"),
    "hubs": ({"type": click.Choice(["causes", "effects"])}, "If scale-free.  [default: causes]"),
    "weights": (_RANGE, "Sizes of the coefficients.  [default: 0.25 1]"),
    "variances": (_RANGE, "Variances of the noise.  [default: 0.5 2]"),
    "noise": ({"type": click.Choice(_NOISES)}, "[default: gaussian]"),
    "hidden": ({"type": int}, "Hidden common causes.  [default: 0]"),
    "reach": ({"type": int}, "The most children of a hidden cause.  [default: 2]"),
    "standardised": ({"is_flag": True}, "Keep variance and R2 from rising along the order."),
    "experiments": ({"type": int}, "Add an experiment on each of so many variables."),
    "rows_each": ({"type": int}, "Rows of each experiment.  [default: 200]"),
    "intervention": ({"type": click.Choice(["cut", "shift"])}, "Of each target.  [default: cut]"),
    "cohen": ({"is_flag": True}, "Use the generator of Cohen et al. (1994)."),
    "model": ({"metavar": "FILE"}, "Use the model in this JSON or BIF file."),
}


def simulation_options(command: Command) -> Command:
    for name, (settings, text) in reversed(_OPTIONS.items()):
        flag = f"--{name.replace('_', '-')}"
        command = click.option(flag, default=None, help=text, **settings)(command)
    return command


def simulation_from(options: dict[str, Any]) -> tuple["ModelLike | None", dict[str, Any]]:
    """The model that the simulation options name, if any, and those for a random one."""
    from causalkit.evaluation.generators import cohen_model
    from causalkit.evaluation.workloads import VARIABLES

    given = {name: options[name] for name in _OPTIONS if options[name] is not None}
    if given.pop("cohen", False):
        variables = given.pop("variables", VARIABLES)
        return lambda seed: cohen_model(variables, seed=seed), given
    return given.pop("model", None), given


@click.command("simulate")
@simulation_options
@click.option("--rows", type=int, default=1000, show_default=True, help="Rows to draw.")
@click.option("--seed", type=int, default=0, show_default=True, help="Seed of model and rows.")
@click.option("--output", "-o", metavar="FILE", help="A .csv, .tsv or .parquet file for the rows.")
@click.option("--truth", metavar="FILE", help="Write the true graph, hidden variables included.")
@click.option("--save-model", metavar="FILE", help="Write the whole model, as .json or .bif.")
@click.option("--targets", "targets_file", metavar="FILE", help="Write the experiments' targets.")
def command(
    rows: int,
    seed: int,
    output: str | None,
    truth: str | None,
    save_model: str | None,
    targets_file: str | None,
    **options: Any,
) -> None:
    """Draw rows from a model whose graph is known."""
    from causalkit.evaluation.interventions import experiments
    from causalkit.evaluation.network import model_text
    from causalkit.evaluation.workloads import model_maker, plan_in
    from causalkit.graph.formats import write_graph

    inputs = input_files(options)
    outputs = {"--output": output, "--truth": truth, "--save-model": save_model}
    check_outputs(outputs | {"--targets": targets_file}, inputs)
    suffix = table_suffix(output)
    given, simulation = simulation_from(options)
    if not (plan := plan_in(simulation)) and targets_file:
        raise OptionError("--targets writes those of --experiments: give their number.")
    model = model_maker(given, simulation)(seed)
    saved = model_text(model, save_model) if save_model else ""
    drawn = experiments(model, rows=rows, seed=seed, **plan) if plan else None
    frame = drawn.table if drawn else model.frame(model.values(rows, seed))
    content = table_bytes(frame, suffix)
    if drawn and targets_file:
        write_file(targets_file, _targets_text(drawn.targets, targets_file), inputs)
    if truth:
        write_graph(model.full_graph, truth, inputs=inputs)
    if save_model:
        write_file(save_model, saved, inputs)
    if output:
        write_file(output, content, inputs)
    else:
        click.echo(content, nl=False)


def _targets_text(targets: dict[str, list[str]], path: str) -> str:
    from causalkit.graph.formats.cells import to_cell, write_rows

    if path.lower().endswith(".json"):
        return json.dumps(targets) + "\n"
    rows = [(label, *map(to_cell, names)) for label, names in targets.items()]
    return write_rows([("environment", "target"), *((*row, "")[:2] for row in rows)])
