"""Edges and their marks, and the one way in which a graph lists them."""

from collections.abc import Iterable, Sequence, Set, Sized
from typing import Literal, NamedTuple

from causalkit.errors import GraphError
from causalkit.graph.names import in_name_order
from causalkit.graph.pattern import Pattern

Kind = Literal["dag", "cpdag", "pdag", "pag"]

KINDS = {
    "dag": "a DAG",
    "cpdag": "an equivalence class (CPDAG)",
    "pdag": "a partly directed graph (PDAG)",
    "pag": "a partial ancestral graph (PAG)",
}
MARKS: dict[str, tuple[str, ...]] = {
    "dag": ("-->",),
    "cpdag": ("-->", "---"),
    "pdag": ("-->", "---"),
    "pag": ("-->", "<->", "o->", "o-o"),
}
_MIRRORED = {"-->": "<--", "o->": "<-o", "<--": "-->", "<-o": "o->"}


def mirrored(mark: str) -> str:
    """A mark as read from its other end."""
    return _MIRRORED.get(mark, mark)


class Edge(NamedTuple):
    """One edge.

    Args:
        source: The name of one end.
        target: That of the other.
        mark: "-->", "---", "<->", "o->" or "o-o", read from `source` to `target`.

    Example:
        >>> print(ck.Edge("rain", "wet"))
        rain --> wet
    """

    source: str
    target: str
    mark: str = "-->"

    def __str__(self) -> str:
        return f"{self.source} {self.mark} {self.target}"


def ends_of(edges: Iterable[Sequence[str]]) -> list[str]:
    """The nodes that some edges join, in name order."""
    return in_name_order({name for edge in edges for name in edge[:2]})


def tidy_edges(edges: Iterable[Sequence[str]]) -> tuple[Edge, ...]:
    """Write each edge one way and list it once, so that equal graphs have equal edges."""
    tidy = set()
    for given in edges:
        if isinstance(given, str | Set) or not isinstance(given, Sized) or len(given) not in (2, 3):
            raise GraphError(f"An edge is (source, target) or (source, target, mark): {given!r}.")
        a, b, mark = str(given[0]), str(given[1]), given[2] if len(given) == 3 else "-->"
        tidy.add((b, a, mirrored(mark)) if mark in ("<--", "<-o") else (a, b, mark))
    names = ends_of(tidy)
    rank = {name: index for index, name in enumerate(names)}
    return _listed(((rank[a], rank[b], mark) for a, b, mark in tidy), names)


def pattern_edges(pattern: Pattern, nodes: Sequence[str]) -> tuple[Edge, ...]:
    """The tidy edges of a pattern whose variables are `nodes`."""
    names = in_name_order(nodes)
    rank = [*map({name: index for index, name in enumerate(names)}.__getitem__, nodes)]
    ranked = [(rank[a], rank[b], "-->") for a, b in pattern.arrows()]
    ranked += [(rank[a], rank[b], "---") for a, b in pattern.lines()]
    return _listed(ranked, names)


def _listed(ranked: Iterable[tuple[int, int, str]], names: Sequence[str]) -> tuple[Edge, ...]:
    """In order, and with the earlier name first where the mark is alike at both ends."""
    once = {(a, b, mark) if a < b or mark in _MIRRORED else (b, a, mark) for a, b, mark in ranked}
    return tuple(Edge(names[a], names[b], mark) for a, b, mark in sorted(once))
