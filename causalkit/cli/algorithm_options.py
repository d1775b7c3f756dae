"""The options that choose and compose an algorithm."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import click

from causalkit.cli.common_options import Command, plugin_option
from causalkit.defaults import DEFAULT_ALGORITHM
from causalkit.errors import OptionError

if TYPE_CHECKING:
    from causalkit.algorithm import AlgorithmLike
    from causalkit.recipe import Recipe


_SLOTS = {
    "search": "Use this search. Without --algorithm, empty slots take the search's defaults.",
    "precedence": "Use this precedence.",
    "scorer": "Use this scorer.",
    "test": "Use this independence test.",
    "start": "Start from this algorithm's graph.",
    "within": "Join only pairs that this algorithm joins.",
}


def algorithm_options(command: Command) -> Command:
    """Add the options that `recipe_from` reads."""
    options = [
        click.option(
            "--algorithm",
            "-a",
            metavar="NAME",
            help=f"See `causalkit plugins`.  [default: {DEFAULT_ALGORITHM}]",
        ),
        click.option(
            "--set", metavar="KEY=VALUE", multiple=True, help="Set an option of the algorithm."
        ),
        click.option("--hidden", is_flag=True, help="Allow for hidden common causes: a PAG."),
        click.option(
            "--filter",
            metavar="PART",
            multiple=True,
            help="Add a filter. A PART is a name with any options, as in NAME:KEY=VALUE.",
        ),
        *(click.option(f"--{slot}", metavar="PART", help=text) for slot, text in _SLOTS.items()),
        click.option("--recipe", metavar="FILE", help="Run a TOML recipe, or a saved result's."),
        plugin_option,
    ]
    for option in reversed(options):
        command = option(command)
    return command


def recipe_from(options: dict[str, Any]) -> "Recipe":
    """The recipe that the algorithm options among `options` describe."""
    import attrs

    from causalkit.algorithm import SLOTS, Algorithm, as_algorithm
    from causalkit.cli.part_syntax import read_part
    from causalkit.recipe import Recipe

    name, file, settings = options["algorithm"], options["recipe"], options["set"]
    if options["hidden"]:
        settings = (*settings, "hidden=true")
    if name is not None and file is not None:
        raise OptionError("Give --algorithm or --recipe, not both.")
    if file is not None:
        recipe = Recipe.load(file)
    elif name is None and options["search"] is not None:
        search = read_part("search", options["search"], settings)
        recipe, settings = Recipe(Algorithm(search)), ()
        options = options | {"search": None}
    else:
        recipe = Recipe(
            read_part("algorithm", DEFAULT_ALGORITHM if name is None else name, settings)
        )
        settings = ()
    algorithm = _with_settings(recipe.algorithm, settings)
    changes = {
        slot: read_part(SLOTS[slot], options[slot]) for slot in _SLOTS if options[slot] is not None
    }
    if changes or options["filter"]:
        base = as_algorithm(algorithm)
        added = [read_part("filter", text) for text in options["filter"]]
        algorithm = attrs.evolve(base, filters=[*base.filters, *added], **changes)
    return attrs.evolve(recipe, algorithm=algorithm)


def _with_settings(algorithm: "AlgorithmLike", settings: Sequence[str]) -> "AlgorithmLike":
    """A recipe's algorithm with `--set` applied. A composition's options are its search's."""
    import attrs

    from causalkit.algorithm import Algorithm
    from causalkit.cli.part_syntax import with_settings

    if not isinstance(algorithm, Algorithm):
        return with_settings("algorithm", algorithm, settings)
    return attrs.evolve(algorithm, search=with_settings("search", algorithm.search, settings))
