"""The formats by name, and the doors by which a graph comes in and goes out."""

import os
import sys
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple, TypeAlias

from numpy.typing import ArrayLike

from causalkit.errors import CausalKitError, GraphError, OptionError, unknown
from causalkit.graph.edges import Kind
from causalkit.graph.formats import (
    bif,
    dagitty,
    drawings,
    edge_list,
    lavaan,
    matrices,
    matrix_file,
    saved,
    tetrad,
)
from causalkit.graph.graph import Graph
from causalkit.output import PathLike, check_target, write_file
from causalkit.text import read_text

GraphLike: TypeAlias = Graph | PathLike

_TABLE_EXTENSIONS = (".csv", ".tsv", ".txt", ".dat", ".xlsx", ".xls", ".ods", ".parquet", ".gz")


class _Format(NamedTuple):
    write: Callable[[Graph], str]
    extensions: tuple[str, ...] = ()
    read: Callable[[str], Graph] | None = None
    recognise: Callable[[str], object] | None = None


FORMATS = {
    "json": _Format(saved.write, (".json",), saved.read, saved.recognise),
    "tetrad": _Format(tetrad.write, (".txt", ".tetrad"), tetrad.read, tetrad.recognise),
    "bif": _Format(bif.write, (".bif",), bif.read, bif.recognise),
    "dagitty": _Format(dagitty.write, (".dagitty", ".dag"), dagitty.read, dagitty.recognise),
    "edges": _Format(edge_list.write, (".csv",), edge_list.read, edge_list.recognise),
    "dot": _Format(drawings.dot, (".dot", ".gv")),
    "graphml": _Format(drawings.graphml, (".graphml",)),
    "mermaid": _Format(drawings.mermaid, (".mmd", ".mermaid")),
    "lavaan": _Format(lavaan.write, (".lav", ".lavaan")),
} | {
    name: _Format(partial(matrix_file.write, name), read=partial(matrix_file.read, name))
    for name in matrices.CONVENTIONS
}


def read_graph(
    source: PathLike | ArrayLike,
    format: str | None = None,
    *,
    nodes: Sequence[str] | None = None,
    kind: Kind | None = None,
) -> Graph:
    """Read a saved result, Tetrad text, dagitty, an edge list or a matrix.

    Args:
        source: A file, or a matrix as an array.
        format: Only a matrix needs one: the tool whose convention it follows.
        nodes: The names of an array's rows.
        kind: Overrides the kind that the edges suggest.

    Example:
        >>> ck.read_graph([[0, 1], [0, 0]], "networkx", nodes=["rain", "wet"])
        <dag on 2 nodes: 'rain --> wet'>
    """
    if isinstance(source, str | os.PathLike):
        if nodes is not None:
            raise OptionError("`nodes` names the rows of an array. A file holds its own names.")
        graph = parse_graph(read_text(source), format, os.fspath(source))
    else:
        graph = matrices.from_matrix(source, format, nodes)
    return Graph.from_edges(graph.drawn_edges, graph.nodes, kind, graph.hidden) if kind else graph


def parse_graph(text: str, format: str | None = None, label: str = "The text") -> Graph:
    """The graph in the text of a file, which messages call `label`."""
    if format is None:
        fitting = (
            name for name, each in FORMATS.items() if each.recognise and each.recognise(text)
        )
        format = next(fitting, None)
    if format is None:
        raise GraphError(
            f"{label} is not a saved result, Tetrad's graph text, dagitty, or an edge list with a "
            "header such as source,target. If it is a matrix, name its convention as the format "
            f"(--from): {', '.join(matrices.CONVENTIONS)}. If it is a table, find its graph "
            "first: causalkit discover TABLE --output result.json"
        )
    read = _named(format).read
    if read is None:
        raise OptionError(f"The format {format!r} can be written, but not read.")
    try:
        graph = read(text)
    except GraphError as error:
        raise GraphError(f"{label}: {error}") from None
    if not graph.nodes:
        raise GraphError(f"{label}: The graph has no variables.")
    return graph


def write_graph(
    graph: Graph,
    path: PathLike | None = None,
    format: str | None = None,
    *,
    inputs: Iterable[PathLike] = (),
) -> str:
    """A graph as another tool's text.

    Args:
        graph: The graph to write.
        path: A file to write the text to, as well as returning it.
        format: By default, the one that the path's extension stands for.
        inputs: Files that must not be written over.

    Example:
        >>> text = ck.write_graph(ck.Graph.from_edges([("rain", "wet")]), "graph.dagitty")
        >>> ck.read_graph("graph.dagitty")
        <dag on 2 nodes: 'rain --> wet'>
    """
    if format is None:
        suffix = Path(path or "").suffix.lower()
        format = next((name for name, each in FORMATS.items() if suffix in each.extensions), None)
    if format is None:
        raise OptionError(f"Name the format to write: {', '.join(FORMATS)}.")
    graph = as_graph(graph)
    if format not in ("dagitty", "json") and (beside := graph.drawn_edges[len(graph.edges) :]):
        raise GraphError(f"Only dagitty and json can hold {beside[0]} beside an arrow.")
    text = _named(format).write(graph)
    if path is not None:
        check_target(path, inputs)
        if _may_be_a_table(Path(path), format, text):
            raise CausalKitError(
                f"Will not write over {path}: it holds no graph, and may be a table. "
                "Choose another name, or delete it first."
            )
        write_file(path, text)
    return text


def _may_be_a_table(path: Path, format: str, replacement: str) -> bool:
    """Graphs share extensions with tables, and a saved result does not know its table's path."""
    if path.suffix.lower() not in _TABLE_EXTENSIONS or not path.is_file():
        return False
    try:
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            text = file.read(max(2 * len(replacement), 2**20))
    except OSError:
        return True
    if FORMATS[format].read is None and text.split("\n")[0] == replacement.split("\n")[0]:
        return False
    for each in (None, *matrices.CONVENTIONS):
        with suppress(GraphError):
            return not parse_graph(text, each).nodes
    return bool(text.strip())


def as_graph(given: object) -> Graph:
    """A graph, from itself, its file or its networkx form."""
    if isinstance(given, Graph):
        return given
    if isinstance(given, str | os.PathLike):
        return read_graph(given)
    if "networkx" in sys.modules and isinstance(given, sys.modules["networkx"].Graph):
        return Graph.from_networkx(given)
    raise GraphError(
        f"Expected a ck.Graph or a graph file, not {type(given).__name__}. Use result.graph, or "
        "ck.Graph.from_edges([(cause, effect), ...])."
    )


def _named(format: str) -> _Format:
    if format not in FORMATS:
        raise OptionError(unknown("graph format", format, FORMATS))
    return FORMATS[format]
