"""A picture of a graph: choosing what it shows, and saving or displaying it."""

import base64
from collections.abc import Callable, Iterable, Sequence
from typing import Any, Protocol, TypedDict

import attrs

from causalkit.analysis.graph_data import data_for
from causalkit.analysis.wording import counted
from causalkit.errors import OptionError
from causalkit.graph.edges import Edge
from causalkit.graph.formats import GraphLike, as_graph
from causalkit.graph.graph import Graph
from causalkit.output import PathLike, printable, write_file
from causalkit.report.drawing import draw
from causalkit.report.evidence import NO_SUPPORT, Evidence, cut, table_captions
from causalkit.report.scene import Scene
from causalkit.report.series import (
    REPEATS,
    summary_picture,
    window_of,
    without_repeats,
    worth_drawing,
)
from causalkit.report.styles import by_difference, by_evidence
from causalkit.report.support import Resampled, Support, near_misses_of, supports_of
from causalkit.report.svg import to_svg
from causalkit.report.targets import picture_format
from causalkit.report.view import choose_view

MOST_LABELLED = 40  # edges; more numbers than this hide the shape of the graph


class HoldsGraph(Protocol):
    @property
    def graph(self) -> Graph: ...


class PlotOptions(TypedDict, total=False):
    """What a user may choose about a picture. `plot` explains each."""

    around: str | Iterable[str]
    steps: int
    most: int | None
    labels: bool | None
    min_strength: float
    min_support: float
    near_misses: bool
    summary: bool
    stability: Resampled | None
    against: GraphLike | HoldsGraph | None
    names: Sequence[str]


@attrs.frozen(eq=False, repr=False)
class Picture:
    """A drawn graph, from `plot`. It shows itself in a notebook, and `save` writes it to a file.

    Attributes:
        nodes, edges: Those that are drawn.
        scene: The shapes and text.

    Example:
        >>> ck.plot(ck.Graph.from_edges([("rain", "wet")])).svg[:4]
        '<svg'
    """

    nodes: tuple[str, ...]
    edges: tuple[Edge, ...]
    scene: Scene
    _inputs: tuple[PathLike, ...] = ()

    @property
    def svg(self) -> str:
        return to_svg(self.scene, self._description)

    def save(self, path: PathLike) -> None:
        """Write SVG, PNG or PDF, as the name of the file says."""
        if (form := picture_format(path)) == "svg":
            write_file(path, self.svg, self._inputs)
        else:
            from causalkit.report.canvas import to_bytes

            write_file(path, to_bytes(self.scene, form), self._inputs)

    @property
    def _description(self) -> str:
        return f"{counted(len(self.nodes), 'variable')} and {counted(len(self.edges), 'edge')}"

    def __repr__(self) -> str:
        return f"<picture of {self._description}: write it with .save('graph.svg')>"

    def _repr_svg_(self) -> str:
        return self.svg

    def _repr_html_(self) -> str:
        # As an image it shrinks to fit the cell, and a notebook finds no mathematics in its names.
        source = "data:image/svg+xml;base64," + base64.b64encode(self.svg.encode()).decode()
        return f'<img alt="{self._description}" style="max-width:100%;height:auto" src="{source}">'


def plot(
    graph: GraphLike,
    path: PathLike | None = None,
    *,
    data: Any = None,
    around: str | Iterable[str] = (),
    steps: int = 1,
    most: int | None = None,
    labels: bool | None = None,
    min_strength: float = 0.0,
    min_support: float = 0.0,
    near_misses: bool = False,
    summary: bool = False,
    stability: Resampled | None = None,
    against: GraphLike | HoldsGraph | None = None,
    names: Sequence[str] = ("the first", "the second"),
    probability: Callable[[str, str], float] | Support | None = None,
    ties: Iterable[tuple[str, str]] = (),
    curved: Iterable[str] = (),
    inputs: Iterable[PathLike] = (),
) -> Picture:
    """Draw a graph with causes above effects.

    Args:
        graph: A `Graph`, or its file.
        path: Where to write it, as SVG, PNG or PDF.
        data: The table, which gives the edges their signs and strengths.
        around, steps: Keep to the variables within so many steps of those named.
        most: The most variables to draw.
        labels: Whether to print the strengths, which by default small pictures do.
        min_strength: Hide the edges that are weaker than this, on the scale of a correlation.
        min_support: Hide those whose link has a lower probability or stability.
        near_misses: Also draw, dotted, the pairs with no edge for which either is 0.2 or more.
        summary: For a table with lags, draw one node a series, with the lags on the edges.
        stability: From `bootstrap`. An unsure link is faint, and an unsure arrowhead hollow.
        against, names: Show instead how this other graph differs, calling the two by `names`.
        probability: Of each pair, that it is linked, which is shown as `stability` is.
        ties: Arrows to draw with hollow heads.
        curved: Variables that follow curves. Without rows, their causes get no coefficients.
        inputs: Files that are never written over.

    Example:
        >>> chain = ck.Graph.from_edges([("cloud", "rain"), ("rain", "wet")])
        >>> sorted(ck.plot(chain, "wet.svg", around="wet").nodes)
        ['rain', 'wet']
    """
    found = as_graph(graph)
    alone = isinstance(around, str) or not isinstance(around, Iterable)
    centres = [str(around)] if alone else list(map(str, around))
    if against is None:
        table = None if data is None else data_for(data, found)
        evidence = Evidence(None, supports_of(found, probability, stability), set(ties), {*curved})
        if near_misses and not evidence.supports:
            raise OptionError(f"near_misses {NO_SUPPORT}")
        if (window := window_of(table)).lags < summary:
            raise OptionError("summary needs a table that was read with lags.")
        missed = near_misses_of(found, evidence.supports) if near_misses else []
        edges = without_repeats(window, [*found.edges, *missed])
        if table is not None and (min_strength or summary):
            evidence = evidence.measuring(table, found, found.edges, sizes=True)
        edges, captions = cut(edges, evidence, min_strength, min_support)
        if summary:
            view, styled = summary_picture(window, found, edges, evidence, centres, steps, most)
        else:
            nodes = worth_drawing(window, found, edges, centres)
            view = choose_view(nodes, (edge[:2] for edge in edges), centres, steps, most)
            edges = view.among(edges)
            if table is not None:  # of a large graph, only what is drawn is measured
                evidence = evidence.measuring(table, found, edges)
            labelled = len(edges) <= MOST_LABELLED if labels is None else labels
            styled = by_evidence(edges, evidence, labelled)
            captions += [REPEATS] * bool(window.lags)
        styled.captions[:0] = [*table_captions(table), *captions]
    else:
        if min_strength or min_support or near_misses or summary:
            raise OptionError(
                "against compares whole graphs: it takes no cut-off, near misses or summary."
            )
        held = getattr(against, "graph", None)
        other = held if isinstance(held, Graph) else as_graph(against)
        if isinstance(names, str) or len(names) != 2:
            raise OptionError(f"names must be two names, one for each graph, not {names!r}.")
        pairs = [edge[:2] for edge in found.edges + other.edges]
        differing = [edge[:2] for edge in set(found.edges) ^ set(other.edges)]
        view = choose_view({*found.nodes, *other.nodes}, pairs, centres, steps, most, differing)
        first, second = (printable(str(name)) for name in names)
        styled = by_difference(found, other, set(view.nodes), (first, second))
    drawn = tuple(link.edge for link in styled.links)
    picture = Picture(tuple(view.nodes), drawn, draw(view, styled), tuple(inputs))
    if path is not None:
        picture.save(path)
    return picture
