"""Pictures of a graph over lagged copies: without its repeats, or with one node a series."""

from collections.abc import Collection, Sequence

from causalkit.data.data import Data
from causalkit.graph.edges import Edge
from causalkit.graph.graph import Graph
from causalkit.graph.lagged import Window, summary_of
from causalkit.output import printable
from causalkit.report.evidence import Evidence
from causalkit.report.styles import NEUTRAL, Link, Styled, by_evidence
from causalkit.report.support import NEAR_MISS
from causalkit.report.view import View, choose_view

REPEATS = "x:1 is x one step earlier. Edges repeat at every step, and are shown once."


def window_of(data: Data | None) -> Window:
    return Window(data.copies if data else {})


def without_repeats(window: Window, edges: Sequence[Edge]) -> list[Edge]:
    return [edge for edge in edges if window.latest(*edge[:2]) == edge[:2]]


def worth_drawing(
    window: Window, graph: Graph, edges: Sequence[Edge], asked: Collection[str] = ()
) -> list[str]:
    """The present variables, and the copies that the edges reach."""
    kept = {*asked, *(name for edge in edges for name in edge[:2])}
    return [name for name in graph.nodes if name in kept or not window.lag(name)]


def lags_in_words(lags: Sequence[int]) -> str:
    later = [str(lag) for lag in lags if lag]
    words = ["same step"] * (0 in lags) + [f"lag {', '.join(later)}"] * bool(later)
    return "; ".join(words)


def summary_picture(
    window: Window,
    graph: Graph,
    edges: Sequence[Edge],
    evidence: Evidence,
    around: Sequence[str] = (),
    steps: int = 1,
    most: int | None = None,
) -> tuple[View, Styled]:
    """Of these `edges`. A link looks like its surest lag, and has a sign if they all agree."""
    real = [edge for edge in edges if edge.mark != NEAR_MISS]
    summary = summary_of(Graph(graph.nodes, real, "pag" if graph.kind == "pag" else "pdag"), window)
    between = [edge for edge in summary.edges if edge.source != edge.target]
    view = choose_view(summary.nodes, (edge[:2] for edge in between), around, steps, most)
    own = {a: f"own past: {lags_in_words(lags)}" for a, b, _, lags in summary.edges if a == b}
    shown = [edge for edge in between if {*edge[:2]} <= {*view.nodes}]
    behind = [
        [graph.edge(window.shifted(a, lag) or a, b) for lag in lags] for a, b, _, lags in shown
    ]
    styled = by_evidence([edge for each in behind for edge in each if edge], evidence, False)
    looks, links = {link.edge: link for link in styled.links}, []
    for edge, lagged in zip(shown, behind, strict=True):
        parts = [looks[each] for each in lagged if each]
        strokes = [part.stroke for part in parts]
        stroke = max(strokes, key=lambda each: (not each.hollow, each.opacity, each.width))
        if len({each.colour for each in strokes}) > 1:
            stroke = stroke._replace(colour=NEUTRAL)
        title = printable(". ".join(part.title for part in parts))
        label = tuple(lags_in_words(edge.lags).split("; "))
        links.append(Link(Edge(*edge[:3]), stroke, title, label, binding=False))
    caption = "One box a series. A link is drawn as its surest lag, and is grey if its lags differ."
    return view._replace(remarks=own), Styled(links, styled.key, [caption, *styled.captions])
