"""The options that say how to read a table, for each command that takes one."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import click

from causalkit.cli.common_options import Command

if TYPE_CHECKING:
    from causalkit.data.data import Data


_PREFIX = "table_"  # keeps these apart from a command's other options


def _names(_: click.Context, __: click.Parameter, given: tuple[str, ...]) -> list[str] | None:
    """Names between commas. One that holds a comma goes in double quotes, as in a CSV file."""
    import csv

    rows = csv.reader((each.replace("\n", " ") for each in given), skipinitialspace=True)
    return [name.strip() for row in rows for name in row if name.strip()] or None


def _orders(
    context: click.Context, parameter: click.Parameter, given: tuple[str, ...]
) -> dict[str, list[str]] | None:
    """Names between commas, or one name with its levels, as in size=small,medium,large."""
    orders: dict[str, list[str]] = {}
    for each in given:
        name, equals, levels = each.partition("=")
        if equals and not name.count('"') % 2:
            *others, last = _names(context, parameter, (name,)) or [""]
            orders |= {other: [] for other in others}
            orders[last] = _names(context, parameter, (levels,)) or []
        else:
            orders |= {name: [] for name in _names(context, parameter, (each,)) or ()}
    return orders or None


def _lags(_: click.Context, __: click.Parameter, given: str | None) -> int | str | None:
    return int(given) if given and given.removeprefix("-").isdecimal() else given


NAMES: dict[str, Any] = {"metavar": "A,B", "multiple": True, "callback": _names}
_OPTIONS: dict[str, dict[str, Any]] = {
    "--columns": {**NAMES, "help": "Use only these columns."},
    "--exclude": {**NAMES, "help": "Leave out these columns."},
    "--adjust": {**NAMES, "help": "Adjust the others for these groupings, such as a site."},
    "--categorical": {**NAMES, "help": "These columns are categories, though coded as numbers."},
    "--ordinal": {
        "metavar": "A[=LOW,HIGH]",
        "multiple": True,
        "callback": _orders,
        "help": "This column has ordered levels. List them if they are words.",
    },
    "--numeric": {**NAMES, "help": "These columns are plain numbers."},
    "--categories": {
        "type": click.Choice(["keep", "adjust"]),
        "help": "Keep text columns as variables, or adjust for them.  [default: keep]",
    },
    "--missing": {
        "type": click.Choice(["em", "complete"]),
        "help": "Use every cell, or only complete rows.  [default: em]",
    },
    "--missing-values": {**NAMES, "help": "More spellings of missing, such as -999."},
    "--keep-codes/--no-keep-codes": {
        "default": None,
        "help": "Read far codes, such as -999, as values.",
    },
    "--keep-wild/--no-keep-wild": {"default": None, "help": "Keep wild cells and rows."},
    "--transform": {"type": click.Choice(["rank"]), "help": "Normal scores, for skewed columns."},
    "--keep-repeats/--no-keep-repeats": {"default": None, "help": "Count every copy of a row."},
    "--lags": {"metavar": "K|auto", "callback": _lags, "help": "Add lagged copies of each series."},
    "--time": {**NAMES, "help": "The column that orders the rows, or the parts of a date."},
    "--subject": {"metavar": "COLUMN", "help": "The column that groups the rows."},
    "--weights": {"metavar": "COLUMN", "help": "How many cases each row stands for."},
    "--environment": {"metavar": "COLUMN", "help": "Names each row's experiment or site."},
    "--targets": {"metavar": "FILE|COLUMN", "help": "What was set from outside in each of those."},
    "--n": {"type": int, "help": "The table is a covariance matrix of this many rows."},
    "--separator": {"metavar": "CHARACTER", "help": "What separates cells, or 'tab'."},
    "--decimal": {"type": click.Choice([".", ","]), "help": "The decimal mark."},
    "--header/--no-header": {"default": None, "help": "Whether the first row holds names."},
    "--skip": {"type": int, "metavar": "LINES", "help": "Lines above the table."},
    "--encoding": {"help": "The file's encoding, such as cp1251."},
    "--sheet": {"metavar": "NAME", "help": "The sheet of a workbook.  [default: the largest]"},
    "--max-rows": {"type": int, "help": "Hold at most this many rows, as a sample."},
}


def table_options(command: Command, weights: str = "--weights") -> Command:
    """`weights` renames that flag, for a command which has another use for it."""
    for flag, settings in reversed(_OPTIONS.items()):
        name = flag.removeprefix("--").partition("/")[0].replace("-", "_")
        option = click.option(weights if name == "weights" else flag, _PREFIX + name, **settings)
        command = option(command)
    return command


def reading_options(options: dict[str, Any]) -> dict[str, Any]:
    """The table options among a command's, by their names in `Data.read`."""
    return {
        name.removeprefix(_PREFIX): value
        for name, value in options.items()
        if name.startswith(_PREFIX)
    }


def table_from(
    file: str, options: dict[str, Any], stored: Mapping[str, Any] | None = None
) -> "Data":
    """Read `file` as the table options among `options` say, and otherwise as `stored` do."""
    from causalkit.data.data import Data

    given = {name: each for name, each in reading_options(options).items() if each is not None}
    return Data.read(file, **{**(stored or {}), **given})
