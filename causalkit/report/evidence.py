"""What is known about each edge, and which edges are too weak or unsure to show."""

from collections.abc import Collection, Mapping, Sequence
from typing import Self

import attrs

from causalkit.data.data import Data
from causalkit.errors import OptionError, listed
from causalkit.graph.graph import Edge, Graph
from causalkit.options import check_share
from causalkit.output import printable
from causalkit.report.numbers import counted, percent
from causalkit.report.sizes import sizes_of
from causalkit.report.strength import Strengths, strengths
from causalkit.report.support import NEAR_MISS, Shares, Support, direction_unsure, least

NO_SUPPORT = (
    "needs probabilities or resamples, and there are none. Search with the default algorithm, or "
    "with --bootstrap (in Python, give stability=)."
)


@attrs.frozen
class Evidence:
    """`strengths` is None where there is no table."""

    strengths: Strengths | None = None
    supports: Sequence[Support] = ()
    ties: Collection[tuple[str, str]] = ()
    sizes: Mapping[Edge, float] = attrs.Factory(dict)

    def measuring(
        self, data: Data, graph: Graph, edges: Sequence[Edge], sizes: bool = False
    ) -> Self:
        """With the strengths of these edges, and if asked the sizes of all."""
        found = strengths(data, graph, [edge for edge in edges if edge.mark != NEAR_MISS])
        return attrs.evolve(
            self, strengths=found, sizes=sizes_of(data, graph, found) if sizes else {}
        )

    def shares(self, edge: Edge) -> Shares | None:
        return least(self.supports, edge)

    def direction_unsure(self, edge: Edge) -> bool:
        return edge[:2] in self.ties or direction_unsure(self.supports, edge)

    def size(self, edge: Edge) -> float | None:
        return self.sizes.get(edge)

    def linked(self, edge: Edge) -> float | None:
        return shares.linked if (shares := self.shares(edge)) else None


def cut(
    edges: Sequence[Edge], evidence: Evidence, min_strength: float, min_support: float
) -> tuple[list[Edge], list[str]]:
    """The edges that pass, and a caption for the rest. One with no figure cannot fail on it."""
    check_share("min_strength", min_strength, zero=True, one=True)
    check_share("min_support", min_support, zero=True, one=True)
    if min_strength and edges and all(evidence.size(edge) is None for edge in edges):
        raise OptionError("min_strength needs the table (data=, or --data) to measure the edges.")
    if min_support and not evidence.supports:
        raise OptionError(f"min_support {NO_SUPPORT}")
    rules = []
    if min_strength:
        rules.append((evidence.size, min_strength, f"strength under {min_strength:g}"))
    if min_support:
        rules.append((evidence.linked, min_support, f"link under {percent(min_support)}"))
    kept = [
        edge
        for edge in edges
        if all((value := of(edge)) is None or round(value, 2) >= floor for of, floor, _ in rules)
    ]
    hidden = sum(edge.mark != NEAR_MISS for edge in set(edges) - set(kept))
    why = " or ".join(words for *_, words in rules)
    return kept, [f"Not drawn: {counted(hidden, 'edge')} with a {why}."] if hidden else []


def table_captions(data: Data | None) -> list[str]:
    """What was held fixed in the table, without which its graph would be misread."""
    if data is None:
        return []
    structure = data.structure
    held = (
        [listed(names)]
        if (names := [x for x in data.adjusted_names if x != structure.subject])
        else []
    )
    if structure.subject:
        held.append(f"differences between each {structure.subject!r}")
    held += structure.removed
    return [printable(f"Adjusted for {'; '.join(held)}.")] if held else []
