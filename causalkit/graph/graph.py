"""The graph that a search returns and a user holds."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property, partial
from typing import Any, Self

import attrs
from numpy.typing import ArrayLike

from causalkit.arrays import Bools
from causalkit.errors import GraphError, listed, unknown
from causalkit.graph import conversions
from causalkit.graph.edges import MARKS, Edge, Kind, ends_of, mirrored, pattern_edges, tidy_edges
from causalkit.graph.names import in_name_order
from causalkit.graph.pattern import Pattern


def _names(nodes: Iterable[object]) -> tuple[str, ...]:
    return tuple(map(str, nodes))


def _refuse_cycles(pattern: Pattern, nodes: Sequence[str]) -> None:
    if cycle := pattern.cycle():
        raise GraphError(f"Directed cycle: {' --> '.join(nodes[i] for i in cycle)}.")


@attrs.frozen(slots=False, repr=False)
class Graph:
    """Named nodes and marked edges, checked to be valid for their `kind`.

    Two graphs are equal when their kinds, edges and sets of nodes are.

    Args:
        nodes: The names of the variables.
        edges: Each an `Edge`, a (cause, effect) pair or a (source, target, mark) triple.
        kind: "dag", "cpdag", "pdag" or "pag".
        hidden: The nodes that no table holds.
        confounded: The pairs that a drawn DAG joins by `<->`, which `from_edges` sets. Such a graph
            has the kind "pag", but its arrows are taken to hide no other common causes.

    Example:
        >>> graph = ck.Graph(["a", "b", "c"], [("a", "b"), ("b", "c")])
        >>> graph.path("a", "c")
        ['a', 'b', 'c']
        >>> graph.cpdag()
        <cpdag on 3 nodes: 'a --- b', 'b --- c'>
    """

    nodes: tuple[str, ...] = attrs.field(converter=_names, eq=frozenset)
    edges: tuple[Edge, ...] = attrs.field(converter=tidy_edges)
    kind: Kind = "dag"
    hidden: tuple[str, ...] = attrs.field(converter=_names, eq=frozenset, default=(), kw_only=True)
    confounded: tuple[tuple[str, str], ...] = attrs.field(default=(), kw_only=True)

    def __attrs_post_init__(self) -> None:
        self._check_edges()
        for name in (*self.hidden, *(name for pair in self.confounded for name in pair)):
            self.index(name)
        _refuse_cycles(self._pattern, self.nodes)
        if self.kind == "cpdag" and not self._pattern.is_class():
            raise GraphError("These edges are not an equivalence class: their kind is 'pdag'.")

    @classmethod
    def _trusted(cls, nodes: Iterable[str], edges: tuple[Edge, ...], kind: Kind) -> Self:
        """From tidy edges that are known to be valid. Checking can cost more than a search."""
        graph = object.__new__(cls)
        vars(graph).update(nodes=_names(nodes), edges=edges, kind=kind, hidden=(), confounded=())
        return graph

    def _check_edges(self) -> None:
        if self.kind not in MARKS:
            raise GraphError(unknown("kind of graph", self.kind, MARKS))
        if len(self._positions) != len(self.nodes):
            repeated = [name for name, count in Counter(self.nodes).items() if count > 1]
            raise GraphError(f"Nodes are listed twice: {listed(repeated)}.")
        for edge in self.edges:
            if edge.mark not in MARKS[self.kind]:
                raise GraphError(f"A {self.kind} cannot hold the edge {edge}.")
            if self.index(edge.source) == self.index(edge.target):
                raise GraphError(f"The edge {edge} joins a node to itself.")
            if (other := self._by_pair[frozenset(edge[:2])]) != edge:
                raise GraphError(f"Two edges join one pair: {edge} and {other}.")

    @classmethod
    def from_edges(
        cls,
        pairs: Iterable[Sequence[str]],
        nodes: Iterable[str] | None = None,
        kind: Kind | None = None,
        hidden: Iterable[str] = (),
    ) -> Self:
        """A graph from its edges.

        Args:
            pairs: (cause, effect) pairs or (source, target, mark) triples.
            nodes: By default, those that the edges name.
            kind: By default, the first of dag, cpdag, pdag and pag that can hold the edges. With
                "dag", a `<->` edge is a hidden common cause, and may lie beside an arrow.
            hidden: The nodes that no table holds.

        Example:
            >>> ck.Graph.from_edges([("a", "b", "---")])
            <cpdag on 2 nodes: 'a --- b'>
        """
        edges = tidy_edges(pairs)
        nodes = tuple(ends_of(edges) if nodes is None else nodes)
        marks = {edge.mark for edge in edges}
        make = partial(cls, nodes, hidden=(hidden,) if isinstance(hidden, str) else tuple(hidden))
        if kind == "dag" and "<->" in marks and marks <= {"-->", "<->"}:
            confounded = tuple((a, b) for a, b, mark in edges if mark == "<->")
            arrows = {frozenset(edge[:2]) for edge in edges if edge.mark == "-->"}
            shown = [edge for edge in edges if edge.mark == "-->" or {*edge[:2]} not in arrows]
            return make(shown, "pag", confounded=confounded)
        if kind or marks <= {"-->"}:
            return make(edges, kind or "dag")
        if not marks <= {"-->", "---"}:
            return make(edges, "pag")
        try:
            return make(edges, "cpdag")
        except GraphError:
            return make(edges, "pdag")

    @property
    def drawn_edges(self) -> tuple[Edge, ...]:
        """`edges`, and the `<->` of each confounded pair that also has an arrow."""
        beside = (Edge(a, b, "<->") for a, b in self.confounded if self.mark(a, b) != "<->")
        return (*self.edges, *beside)

    @classmethod
    def from_pattern(cls, pattern: Pattern, nodes: Sequence[str], kind: Kind | None = None) -> Self:
        """From a pattern whose variables are `nodes`. The kind defaults as in `from_edges`."""
        blank = cls._trusted(nodes, (), "dag")
        blank._check_edges()
        if len(pattern) != len(nodes):
            raise GraphError(f"A pattern of {len(pattern)} does not fit {len(nodes)} nodes.")
        _refuse_cycles(pattern, blank.nodes)
        edges = pattern_edges(pattern, blank.nodes)
        if kind in (None, "dag") and not any(pattern.undecided):
            return cls._trusted(nodes, edges, "dag")
        if kind in (None, "cpdag") and pattern.is_class():
            return cls._trusted(nodes, edges, "cpdag")
        if kind in (None, "pdag"):
            return cls._trusted(nodes, edges, "pdag")
        return cls(nodes, edges, kind or "pdag")  # which says what is wrong with that kind

    def reordered(self, nodes: Sequence[str]) -> Self:
        """The same graph, with its nodes listed in another order."""
        if sorted(nodes) != sorted(self.nodes):
            raise GraphError("A new order must list the graph's own nodes, once each.")
        graph = self._trusted(nodes, self.edges, self.kind)
        vars(graph).update(hidden=self.hidden, confounded=self.confounded)
        return graph

    @classmethod
    def from_adjacency(
        cls, matrix: ArrayLike, nodes: Sequence[str], kind: Kind | None = None
    ) -> Self:
        """From a matrix that is true at [cause, effect], and both ways for an undirected edge."""
        return cls.from_edges(conversions.adjacency_edges(matrix, nodes), nodes, kind)

    @classmethod
    def from_networkx(cls, graph: Any) -> Self:
        """From a networkx graph. An edge with no `mark` is an arrow if it runs one way only."""
        edges = conversions.networkx_edges(graph)
        return cls.from_edges(edges, graph.nodes, graph.graph.get("kind"))

    def to_networkx(self) -> Any:
        """A `DiGraph` whose edges carry their `mark`. Symmetric edges run both ways."""
        return conversions.as_networkx(self.nodes, self.edges, self.kind)

    def to_pattern(self, order: Sequence[str] | None = None) -> Pattern:
        """The `-->` and `---` edges, numbered by position in `order` (by default, the nodes)."""
        at = self._positions if order is None else {name: i for i, name in enumerate(order)}
        return Pattern(
            len(at),
            arrows=((at[a], at[b]) for a, b, mark in self.edges if mark == "-->"),
            lines=((at[a], at[b]) for a, b, mark in self.edges if mark == "---"),
        )

    def to_adjacency(self) -> Bools:
        """True at [source, target] of each edge, and both ways where the mark is symmetric."""
        return conversions.as_adjacency(self._positions, self.edges)

    def index(self, node: str) -> int:
        """A node's position in `nodes`."""
        try:
            return self._positions[node]
        except KeyError:
            raise GraphError(unknown("variable", node, self.nodes)) from None

    def check_pair(self, a: str, b: str) -> None:
        """Refuse all but two different nodes."""
        if self.index(a) == self.index(b):
            raise GraphError(f"Name two different variables, not {a!r} twice.")

    def edge(self, a: str, b: str) -> Edge | None:
        """The edge between two nodes, whichever way it points."""
        self.index(a), self.index(b)
        return self._by_pair.get(frozenset((a, b)))

    def mark(self, a: str, b: str) -> str | None:
        """The mark read from `a` to `b`, so `<--` and `<-o` occur too."""
        if (edge := self.edge(a, b)) is None:
            return None
        return edge.mark if edge.source == a else mirrored(edge.mark)

    def parents(self, node: str) -> list[str]:
        """The nodes with a `-->` edge into this one, in name order."""
        return in_name_order(self.nodes[i] for i in self._pattern.parents[self.index(node)])

    def children(self, node: str) -> list[str]:
        """The nodes with a `-->` edge from this one, in name order."""
        return in_name_order(self.nodes[i] for i in self._pattern.children[self.index(node)])

    def path(self, cause: str, effect: str) -> list[str] | None:
        """A shortest chain of `-->` edges from one node to another, if there is one."""
        path = self._pattern.path(self.index(cause), self.index(effect))
        return None if path is None else [self.nodes[i] for i in path]

    def dag(self) -> "Graph":
        """One DAG that the graph stands for. Its added directions are a choice, not a finding."""
        if self.kind == "dag":
            return self
        if self.kind == "pag":
            raise GraphError(
                "A PAG allows hidden causes, so no DAG on its nodes stands for it. Use an "
                "algorithm that assumes none, such as the default one."
            )
        names = in_name_order(self.nodes)
        member = self.to_pattern(names).extended()
        if stuck := [f"{names[a]} --- {names[b]}" for a, b in member.lines()]:
            raise GraphError(
                f"No DAG fits this graph: every way to direct {listed(stuck)} makes a cycle or a "
                "collider that the graph does not have."
            )
        return Graph.from_pattern(member, names, "dag").reordered(self.nodes)

    def cpdag(self) -> "Graph":
        """The equivalence class: arrows only where all DAGs with the same independences agree."""
        if self.kind == "cpdag":
            return self
        return Graph.from_pattern(self.dag().to_pattern().equivalence_class(), self.nodes, "cpdag")

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {name: index for index, name in enumerate(self.nodes)}

    @cached_property
    def _by_pair(self) -> dict[frozenset[str], Edge]:
        return {frozenset(edge[:2]): edge for edge in self.edges}

    @cached_property
    def _pattern(self) -> Pattern:
        return self.to_pattern()

    def __repr__(self) -> str:
        return f"<{self.kind} on {len(self.nodes)} nodes: {listed(map(str, self.edges))}>"
