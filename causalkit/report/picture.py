"""A picture of a graph: choosing what it shows, and saving or displaying it."""

import base64
from collections.abc import Callable, Iterable, Sequence
from typing import Any, Protocol, TypedDict

import attrs

from causalkit.analysis.graph_data import data_for
from causalkit.errors import OptionError
from causalkit.graph.formats import GraphLike, as_graph
from causalkit.graph.graph import Edge, Graph
from causalkit.output import PathLike, printable, write_file
from causalkit.report.drawing import draw
from causalkit.report.lettering import counted
from causalkit.report.scene import Scene
from causalkit.report.strength import strengths
from causalkit.report.styles import Resampled, Support, by_difference, by_evidence
from causalkit.report.svg import to_svg
from causalkit.report.targets import picture_format
from causalkit.report.view import choose_view

_MOST_LABELLED = 40  # edges; more numbers than this hide the shape of the graph


class HoldsGraph(Protocol):
    @property
    def graph(self) -> Graph: ...


class PlotOptions(TypedDict, total=False):
    """What a user may choose about a picture. `plot` explains each."""

    around: str | Iterable[str]
    steps: int
    most: int | None
    labels: bool | None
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

    nodes: tuple[str, ...]  # those that are drawn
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
    stability: Resampled | None = None,
    against: GraphLike | HoldsGraph | None = None,
    names: Sequence[str] = ("the first", "the second"),
    probability: Callable[[str, str], float] | None = None,
    ties: Iterable[tuple[str, str]] = (),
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
        stability: From `bootstrap`. It is shown as opacity.
        against, names: Show instead how this other graph differs, calling the two by `names`.
        probability: Of each pair, shown as opacity if there is no `stability`.
        ties: Arrows to draw with hollow heads.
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
        view = choose_view(found.nodes, (edge[:2] for edge in found.edges), centres, steps, most)
        shown = set(view.nodes)
        edges = [edge for edge in found.edges if shown.issuperset(edge[:2])]
        measured = None if data is None else strengths(data_for(data, found), found, edges)
        labelled = len(edges) <= _MOST_LABELLED if labels is None else labels
        support = support_from(stability, probability)
        styled = by_evidence(edges, measured, support, set(ties), labelled)
    else:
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


def support_from(
    stability: Resampled | None, probability: Callable[[str, str], float] | None
) -> Support | None:
    if stability is None:
        return probability and Support(probability, "probability of the link")
    if not isinstance(stability, Resampled):
        raise OptionError(f"stability must be what ck.bootstrap returns, not {stability!r}.")
    return Support(stability.adjacent, f"stability over {counted(stability.resamples, 'resample')}")
