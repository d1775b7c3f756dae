"""The arguments of the commands that start from a saved result or a graph file."""

import sys
from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import click

from causalkit.cli import tell
from causalkit.cli.common_options import Command, input_files, plugin_option
from causalkit.cli.table_options import reading_options, table_from, table_options
from causalkit.errors import DataError, OptionError

if TYPE_CHECKING:
    from causalkit.data.data import Data
    from causalkit.graph.graph import Graph
    from causalkit.result import Result


class Saved(NamedTuple):
    """What a command was given. `result` is None for a graph file."""

    graph: "Graph"
    result: "Result | None"
    table: "Data | None"  # from --data, with all its columns
    inputs: tuple[str, ...]  # files not to write over, FILE first
    all_notes: bool = False  # whether the search's notes have been told

    @property
    def data(self) -> "Data":
        """The table if one was given, or else the moments that the result holds."""
        if self.result is not None:
            return self.result.data
        if self.table is None:
            raise DataError(f"{self.inputs[0]} holds only a graph. Give its table with --data.")
        return self.table

    @property
    def ties(self) -> list[tuple[str, str]]:
        return self.result.ties if self.result else []

    def tell_notes(self, about: Sequence[str] = (), told: Collection[str] = ()) -> None:
        """Give the notes that are new, or `about` some variables, and count the search's others.

        Those in `told` are part of the answer already.
        """
        searched = self.result.notes if self.result else []
        if self.table is not None and self.table.moments_made:
            for note in self.table.moment_notes:
                if note not in searched:
                    tell(note)
        if self.all_notes:
            return
        if self.result and not self.result.complete:
            tell("The time limit stopped the search that found this graph.")
        rest = [note for note in searched if note not in told]
        bearing = [note for note in rest if any(repr(name) in note for name in about)]
        for note in bearing:
            tell(note)
        if count := len(rest) - len(bearing):
            other = "other " * (count < len(searched))
            tell(f"The search left {count} {other}note{'s' * (count > 1)}: see --notes.")

    def searched(self, purpose: str) -> "Result":
        """The result, for a `purpose` that a bare graph cannot serve."""
        if self.result is None:
            raise OptionError(
                f"{purpose} needs a result saved by `causalkit discover --output`, "
                f"and {self.inputs[0]} holds only a graph."
            )
        return self.result


def graph_options(command: Command) -> Command:
    """The argument FILE, and --from."""
    read_as = click.option(
        "--from", "read_as", metavar="FORMAT", help="The format of a graph file, if it is unclear."
    )
    return click.argument("file")(read_as(command))


def saved_options(command: Command) -> Command:
    """Those, --notes, --plugin, and --data with the options for reading it."""
    data = click.option("--data", metavar="FILE", help="The table. A graph file needs one.")
    notes = click.option("--notes", is_flag=True, help="Repeat all the notes of the search.")
    return graph_options(notes(plugin_option(data(table_options(command)))))


def saved_from(options: dict[str, Any]) -> Saved:
    """Open what the options above name."""
    from causalkit.graph.formats import parse_graph
    from causalkit.graph.formats.saved import as_result
    from causalkit.result import Result
    from causalkit.text import decode, read_text

    file, source = options["file"], options.get("data")
    given = [name for name, value in reading_options(options).items() if value is not None]
    if given and not source:
        raise OptionError(f"--{given[0].replace('_', '-')} says how to read a table: give --data.")
    if file == "-":
        file = "Standard input"
        text = decode(sys.stdin.buffer.read(), file)
    else:
        text = read_text(file)
    graph = parse_graph(text, options["read_as"], file)
    saved = as_result(text)
    stored = Result.from_dict(saved).table_options if saved and source else {}
    table = table_from(source, options, stored) if source else None
    result = Result.from_dict(saved, table) if saved else None
    searched, all_notes = result.notes if result else [], bool(options.get("notes"))
    new = [note for note in table.notes if note not in searched] if table else []
    for note in searched * all_notes + new:
        tell(note)
    return Saved(graph, result, table, input_files(options | {"file": file}), all_notes)
