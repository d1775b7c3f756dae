"""The graph on the page: its pictures, its key and its controls."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from causalkit.analysis.wording import counted
from causalkit.graph.edges import Edge
from causalkit.graph.names import in_name_order
from causalkit.report.drawing import draw_links, draw_sample, with_margin
from causalkit.report.evidence import table_captions
from causalkit.report.markup import Markup, tag
from causalkit.report.page.contents import SMALL_VARIABLES, Contents
from causalkit.report.picture import MOST_LABELLED
from causalkit.report.series import REPEATS, worth_drawing
from causalkit.report.styles import Styled, by_evidence
from causalkit.report.support import NEAR_MISS
from causalkit.report.svg import to_svg
from causalkit.report.view import BEYOND, View, choose_view

_MOST_NEIGHBOURS = 40  # in the picture of one variable; its answer lists them all
_HELP = (
    "Choose a variable to see what drives it, or an edge to see why it is there.",
    "Name any two variables to see whether they are linked, and the effect of each on the other.",
)


def pictures_of(contents: Contents) -> dict[str, dict[str, Any]]:
    """The "main" picture, the same with "misses", and if it is partial, each variable's own."""
    graph = contents.graph
    most = SMALL_VARIABLES if contents.small else None
    nodes = worth_drawing(contents.window, graph, [*contents.edges, *contents.near_misses])
    view = choose_view(nodes, (edge[:2] for edge in contents.edges), (), 1, most)
    edges = view.among(contents.edges)
    pictures = {"main": _picture(contents, view, edges)}
    if misses := view.among(contents.near_misses):
        pictures["misses"] = _picture(contents, view, [*edges, *misses])
    if len(view.nodes) < len(nodes):
        pictures |= _neighbourhoods(contents)
    return pictures


def _picture(
    contents: Contents, view: View, edges: Sequence[Edge], hurried: bool = False
) -> dict[str, Any]:
    real = sum(edge.mark != NEAR_MISS for edge in edges)
    links = by_evidence(edges, contents.evidence, real <= MOST_LABELLED).links
    description = f"{counted(len(view.nodes), 'variable')} and {counted(real, 'edge')}"
    return {
        "svg": to_svg(with_margin(draw_links(view, links, hurried)), description),
        "caption": view.caption,
        "n": list(map(contents.graph.index, view.nodes)),
        "e": [contents.key(*edge[:2]) for edge in edges],
    }


def _neighbourhoods(contents: Contents) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each holds one variable's own edges, so that all together grow only as the graph does."""
    graph = contents.graph
    own, missed = defaultdict[str, list[Edge]](list), defaultdict[str, list[Edge]](list)
    for lists, edges in ((own, graph.edges), (missed, contents.near_misses)):
        for edge in edges:
            lists[edge.source].append(edge)
            lists[edge.target].append(edge)
    for at, centre in enumerate(graph.nodes):
        strongest = contents.evidence.strongest_first(own[centre])
        edges = [*strongest, *missed[centre]][:_MOST_NEIGHBOURS]
        nodes = in_name_order({centre, *(name for edge in edges for name in edge[:2])})
        shown = dict.fromkeys(nodes, 0)
        for edge in strongest[:_MOST_NEIGHBOURS]:
            shown[edge.source] += 1
            shown[edge.target] += 1
        beyond = {name: more for name in nodes if (more := len(own[name]) - shown[name])}
        caption = f"Only the edges of {centre} are drawn." + BEYOND * bool(beyond)
        yield str(at), _picture(contents, View(nodes, [centre], beyond, caption), edges, True)


def viewer_section(contents: Contents, pictures: dict[str, dict[str, Any]]) -> list[str]:
    main = pictures["main"]
    frame = tag(
        "div",
        tag("div", *_zoom_buttons(), class_="zoom"),
        tag("div", Markup(main["svg"]), id="canvas", tabindex="0", aria_label="The graph"),
        tag(
            "p",
            tag("span", main["caption"], id="caption"),
            " ",
            tag("span", id="hidden"),
            " ",
            tag("span", id="beyond"),
        ),
        _key(contents),
        class_="frame",
    )
    panel = tag(
        "aside",
        tag("button", "Close", id="close"),
        tag(
            "div",
            *(tag("p", line, class_="help") for line in _HELP),
            id="panel",
            aria_live="polite",
        ),
    )
    return [
        tag("noscript", tag("p", "Scripts are off, so this page cannot answer questions.")),
        tag("div", *_finders(), *_cutoffs(contents), class_="tools"),
        tag("div", frame, panel, class_="viewer"),
    ]


def _zoom_buttons() -> Iterator[Markup]:
    for action, symbol, words in (
        ("closer", "+", "Zoom in"),
        ("further", "−", "Zoom out"),
        ("whole", "Fit", "Fit the whole picture in the frame"),
    ):
        yield tag("button", symbol, id=action, title=words, aria_label=words)


def _finders() -> Iterator[Markup]:
    for key, words in (("find", "Find a variable"), ("other", "and another")):
        field = tag(
            "input", id=key, type="search", placeholder=words, aria_label=words, autocomplete="off"
        )
        yield tag("div", field, tag("ul", class_="matches"), class_="finder")


def _cutoffs(contents: Contents) -> Iterator[Markup]:
    """A control for each figure that the edges have."""
    evidence, edges = contents.evidence, contents.edges
    for key, words, of in (
        ("strength", "Hide weaker than ", evidence.size),
        ("support", "Hide less sure than ", evidence.linked),
    ):
        if any(of(edge) is not None for edge in edges):
            slider = tag(
                "input",
                id=key,
                type="range",
                min="0",
                max="1",
                step="0.01",
                value="0",
                autocomplete="off",
            )
            yield tag("label", tag("span", words, tag("output")), slider, class_="slider")
    if contents.near_misses:
        box = tag("input", id="misses", type="checkbox", autocomplete="off")
        yield tag("label", box, f" Near misses ({len(contents.near_misses):,})")


def _key(contents: Contents) -> Markup:
    """Outside the picture, so that it stays in view and wraps."""
    edges = [*contents.edges, *contents.near_misses]
    labelled = len(contents.edges) <= MOST_LABELLED or not contents.small
    styled = by_evidence(edges, contents.evidence, labelled)
    notes = [*table_captions(contents.usual), *[REPEATS] * bool(contents.window.lags)]
    return key_of(styled._replace(captions=[*notes, *styled.captions]))


def key_of(styled: Styled) -> Markup:
    entries = [
        tag("span", Markup(to_svg(draw_sample(stroke), "")), words)
        for group in styled.key
        for stroke, words in group
    ]
    return tag("div", tag("p", *entries), tag("p", " ".join(styled.captions)), class_="key")
