"""How sure each link and each direction is, by probabilities and by resamples."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import combinations
from typing import Any, NamedTuple, Protocol, runtime_checkable

from causalkit.analysis.wording import counted
from causalkit.errors import OptionError
from causalkit.graph.edges import Edge
from causalkit.graph.graph import Graph
from causalkit.graph.names import in_name_order

SURE = 0.9  # the level at which the benchmarks check that arrows are right
NEAR = 0.2  # the share from which a pair is a near miss, as in the summary of a bootstrap
NEAR_MISS = "..."  # the mark of such a pair, also as in that summary
_ANY_MARK = ""


@runtime_checkable
class Resampled(Protocol):
    """What `ck.bootstrap` returns, as far as pictures and reports need it."""

    @property
    def resamples(self) -> int: ...
    @property
    def pairs(self) -> Sequence[tuple[str, str, float, float, float]]: ...
    @property
    def notes(self) -> Sequence[str]: ...
    @property
    def name(self) -> str: ...
    def marks(self, a: str, b: str) -> dict[str, float]: ...
    def to_dict(self) -> dict[str, Any]: ...


class Shares(NamedTuple):
    """An edge's share as a link, with its own mark, and the other way round, where those apply."""

    linked: float
    drawn: float | None = None
    reversed: float | None = None

    @property
    def link_unsure(self) -> bool:
        return round(self.linked, 2) < SURE

    @property
    def direction_unsure(self) -> bool:
        """Whether the mark is in doubt, supposing that there is a link."""
        return self.drawn is not None and round(self.drawn / (self.linked or 1), 2) < SURE


class Support(NamedTuple):
    """One measure of how sure a graph is."""

    marks: Callable[[str, str], Mapping[str, float]]  # the share of each, read from the first name
    pairs: Callable[[], Iterable[tuple[str, str]]]  # those that may have a share
    title: str = "Probability"
    meaning: str = "probability"

    def linked(self, a: str, b: str) -> float:
        return sum(self.marks(a, b).values())

    def of(self, edge: Edge) -> Shares:
        marks = self.marks(*edge[:2])
        linked = sum(marks.values())
        if edge.mark in ("---", NEAR_MISS) or _ANY_MARK in marks:
            return Shares(linked)
        one_way = edge.mark in ("-->", "o->")
        back = marks.get("<--", 0.0) + marks.get("<-o", 0.0)
        return Shares(linked, marks.get(edge.mark, 0.0), back if one_way else None)


def supports_of(
    graph: Graph,
    probability: Callable[[str, str], float] | Support | None,
    stability: Resampled | None,
) -> list[Support]:
    """The measures that there are. A plain function gives only the probability of a link."""
    found = []
    if isinstance(probability, Support):
        found.append(probability)
    elif probability is not None:
        pairs = graph.nodes
        found.append(
            Support(lambda a, b: {_ANY_MARK: probability(a, b)}, lambda: combinations(pairs, 2))
        )
    if stability is not None:
        if not isinstance(stability, Resampled):
            raise OptionError(f"stability must be what ck.bootstrap returns, not {stability!r}.")
        meaning = f"stability over {counted(stability.resamples, 'resample')}"
        found.append(
            Support(stability.marks, lambda: (x[:2] for x in stability.pairs), "Stability", meaning)
        )
    return found


def least(supports: Sequence[Support], edge: Edge) -> Shares | None:
    """An edge is only as sure as its worst measure says."""
    if not supports:
        return None
    shares = [support.of(edge) for support in supports]
    known = [each for each in shares if each.drawn is not None] or shares
    doubter = min(known, key=lambda each: (not each.direction_unsure, each.drawn or 0.0))
    return doubter._replace(linked=min(each.linked for each in shares))


def direction_unsure(supports: Sequence[Support], edge: Edge) -> bool:
    return any(support.of(edge).direction_unsure for support in supports)


def near_misses_of(graph: Graph, supports: Sequence[Support]) -> list[Edge]:
    """The pairs with no edge that any measure links often enough, likeliest first."""
    rank = {name: index for index, name in enumerate(in_name_order(graph.nodes))}
    best: dict[Edge, float] = {}
    for support in supports:
        for pair in support.pairs():
            if rank.keys() >= set(pair) and not graph.edge(*pair):
                a, b = sorted(pair, key=rank.__getitem__)
                if (share := round(support.linked(a, b), 6)) >= NEAR:
                    edge = Edge(a, b, NEAR_MISS)
                    best[edge] = max(share, best.get(edge, 0.0))
    return sorted(best, key=lambda edge: (-best[edge], rank[edge.source], rank[edge.target]))
