"""The columns of a table that a graph asks about."""

from collections.abc import Iterable
from typing import Any

from causalkit.data.data import Data
from causalkit.errors import DataError, GraphError, listed, unknown
from causalkit.graph.graph import Graph

_MOST_NAMED = 10
NEEDS_TABLE = "Give the table too: ck.Result.load(path, data=...), or --data."
NO_DATA = f"This result has too many variables to be saved with its moments. {NEEDS_TABLE}"


def data_for(data: Any, graph: Graph) -> Data:
    """The graph's variables, in its order, from anything that `Data.read` takes."""
    if graph.hidden:
        raise GraphError(
            f"This needs every variable in the table, but {graph.hidden[0]!r} is hidden."
        )
    return observed_data(data, graph)


def observed_data(data: Any, graph: Graph) -> Data:
    """The same, less any variables that the graph calls hidden."""
    table, nodes = Data.read(data), [name for name in graph.nodes if name not in graph.hidden]
    known, reasons = set(table.names), table.left_out_because
    if absent := [name for name in nodes if name not in known]:
        lines = [
            f"The graph needs {name!r}, left out when the table was read ({reasons[name]})."
            if name in reasons
            else unknown("variable in the graph:", name, table.names)
            for name in absent[:_MOST_NAMED]
        ]
        if graph.kind == "dag" and not set(absent) <= set(reasons):
            lines.append("If it was not measured, mark it as hidden: in dagitty, with [latent].")
        raise DataError("\n".join(lines))
    if not nodes:
        raise GraphError("The graph has no variables.")
    return table.select(nodes)


def past_of(data: Data) -> list[int]:
    """The positions of the lagged copies."""
    copies = data.copies
    return [at for at, name in enumerate(data.names) if name in copies and copies[name][1]]


def refuse_left_out(data: Data | None, names: Iterable[str]) -> None:
    """Say why a column that was asked about is no variable."""
    for name in map(str, names):
        if data is not None and name in data.left_out_because:
            reason = data.left_out_because[name]
            raise GraphError(f"{name!r} was left out of the search ({reason}).")


def refuse_categories(data: Data, answer: str) -> None:
    """Refuse to give an `answer` in the codes of levels that have no order."""
    if names := data.unordered:
        raise DataError(
            f"{answer} needs numbers, but the categories of {listed(names)} have no order. Read "
            "the table with their order (--ordinal), adjusted for them (--adjust) or without them "
            "(--exclude), and search again. In Python, those are ordinal=, adjust= and exclude=."
        )
