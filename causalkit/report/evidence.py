"""What is known about each edge, and which edges are too weak or unsure to show."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Self

import attrs

from causalkit.analysis.wording import counted
from causalkit.data.data import Data
from causalkit.errors import OptionError, listed
from causalkit.experiments.usual import usual_notes
from causalkit.graph.edges import Edge
from causalkit.graph.graph import Graph
from causalkit.graph.names import in_name_order
from causalkit.options import check_share
from causalkit.output import printable
from causalkit.report.numbers import percent
from causalkit.report.sizes import Partials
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
    curved: Collection[str] = ()  # the variables that follow curves, for want of rows to show it
    sizes: Mapping[Edge, float] = attrs.Factory(dict)  # by which weak edges are hidden
    curves: Collection[Edge] = ()  # whose coefficients would mislead

    def measuring(
        self, data: Data, graph: Graph, edges: Sequence[Edge], sizes: bool = False
    ) -> Self:
        """With the strengths of these edges, and if asked their sizes. A curve has no sign."""
        edges = [edge for edge in edges if edge.mark != NEAR_MISS]
        found, partials = strengths(data, graph, edges), Partials(data, graph)
        lost = set() if data.has_rows else set(self.curved)
        unknown = {x for x in edges if not lost.isdisjoint(x[1:2] if x.mark == "-->" else x[:2])}
        if [edge for edge in unknown if found.pop(edge, None)]:
            names = listed(in_name_order(lost), most=4)
            caption = f"Edges into {names} may be curves, which need the table (--data)."
            found.captions = [*found.captions, printable(caption)]
        edges = [edge for edge in edges if edge not in unknown]
        curves = partials.curved(edges if sizes else found)
        measured = {edge: max(-low, high) for edge, (low, high) in found.items()} | curves
        for edge in edges if sizes else ():
            if edge not in measured and (size := partials.straight(edge)) is not None:
                measured[edge] = size
        bent = {edge for edge in curves if found.pop(edge, None)}
        return attrs.evolve(self, strengths=found, sizes=measured, curves=bent)

    def shares(self, edge: Edge) -> Shares | None:
        return least(self.supports, edge)

    def direction_unsure(self, edge: Edge) -> bool:
        return edge[:2] in self.ties or direction_unsure(self.supports, edge)

    def size(self, edge: Edge) -> float | None:
        return self.sizes.get(edge)

    def strongest_first(self, edges: Iterable[Edge]) -> list[Edge]:
        return sorted(edges, key=lambda edge: -self.sizes.get(edge, 0.0))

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
    if structure.subject in data.adjusted_names:
        held.append(f"differences between each {structure.subject!r}")
    held += structure.removed
    adjusted = [f"Adjusted for {'; '.join(held)}."] if held else []
    return list(map(printable, adjusted + [f"Coefficients: {note}" for note in usual_notes(data)]))
