"""What every reader does with the names and marks that it has found."""

from collections.abc import Iterable, Mapping
from urllib.parse import unquote

from causalkit.errors import GraphError
from causalkit.graph.edges import Kind
from causalkit.graph.graph import Graph

MOST_EDGES = 2_000_000


def at_line(number: int, problem: str) -> GraphError:
    return GraphError(f"Line {number}: {problem}")


def build(
    nodes: Iterable[str],
    edges: list[tuple[str, str, str]],
    kind: Kind | None = None,
    originals: Mapping[str, str] | None = None,
    hidden: Iterable[str] = (),
) -> Graph:
    """The graph on `nodes` and the edges' ends. `originals` holds encoded names by stand-in."""
    for a, b, mark in edges:
        if mark in ("o--", "--o") or (mark == "---" and kind == "pag"):
            raise GraphError(f"The edge {a} {mark} {b} stands for selection bias: not supported.")
    real = {name: unquote(original) for name, original in (originals or {}).items()}
    names = dict.fromkeys([*nodes, *(name for edge in edges for name in edge[:2])])
    return Graph.from_edges(
        [(real.get(a, a), real.get(b, b), mark) for a, b, mark in edges],
        [real.get(name, name) for name in names],
        kind,
        [real.get(name, name) for name in hidden],
    )
