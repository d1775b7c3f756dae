"""The report: one HTML page that needs no network and no other file."""

import base64
import hashlib
import json
import shlex
from collections.abc import Callable, Iterable
from importlib.resources import files
from pathlib import Path

from causalkit.data.data import Data
from causalkit.output import printable
from causalkit.report.edge_sections import edge_section, stability_section
from causalkit.report.findings import Findings, headline
from causalkit.report.fit_sections import fit_sections
from causalkit.report.markup import Markup, bullets, preformatted, tag
from causalkit.report.picture import Picture, plot, support_from
from causalkit.report.strength import Strengths, strengths
from causalkit.report.styles import Resampled

# A graph up to this size is drawn whole, since the page zooms. Only then are the search's parts
# asked about each edge, as one answer takes time that grows with the whole graph.
_SMALL_VARIABLES, _SMALL_EDGES = 150, 400


def page(
    found: Findings,
    data: Data | None,
    recipe: str,
    recorded: Callable[[str, str], Iterable[str]],
    probability: Callable[[str, str], float] | None = None,
    stability: Resampled | None = None,
) -> str:
    """The page's HTML. `recipe` is TOML, and `recorded` explains a pair without computing."""
    graph, support = found.graph, support_from(stability, probability)
    small = len(graph.nodes) <= _SMALL_VARIABLES and len(graph.edges) <= _SMALL_EDGES
    picture = plot(
        graph,
        data=data,
        most=_SMALL_VARIABLES if small else None,
        stability=stability,
        probability=probability,
        ties=found.ties,
    )
    source = Path(data.source).name if data and data.source else None
    measured = strengths(data, graph, graph.edges) if data else Strengths()
    sections: dict[str, list[str]] = {
        "Graph": [_viewer(picture, len(graph.nodes))],
        "Notes": _listed(found.notes, "There are no notes on the data or the search."),
        "Assumptions": _listed(found.assumptions, "This search states no assumptions."),
        "Edges": edge_section(graph, measured, support),
        **fit_sections(data, graph),
        "Stability": stability_section(graph, stability, found.notes),
        "Recipe": _recipe(recipe, source, found),
    }
    if small:
        reasons = [found.explain(a, b).split("\n") for a, b, _ in graph.edges]
    else:
        more = "For the scores and tests behind it, use result.explain or `causalkit explain`."
        reasons = [[*map(printable, recorded(a, b)), more] for a, b, _ in graph.edges]
    at = {edge: index for index, edge in enumerate(graph.edges)}
    facts = {
        "names": list(map(printable, graph.nodes)),
        "ends": [[graph.index(a), graph.index(b)] for a, b, _ in graph.edges],
        "reasons": [lines[1:] for lines in reasons],  # the first only restates the edge
        "drawn": {"n": list(map(graph.index, picture.nodes)), "e": [at[e] for e in picture.edges]},
    }
    lead = headline(found, data)
    return _document(
        f"Causal graph of {source}" if source else "Causal graph", lead, sections, facts
    )


def _listed(lines: list[str], otherwise: str) -> list[str]:
    return [bullets(lines) if lines else tag("p", otherwise)]


def _viewer(picture: Picture, variables: int) -> Markup:
    buttons = [
        tag("button", symbol, id=action, title=words, aria_label=words)
        for action, symbol, words in (
            ("closer", "+", "Zoom in"),
            ("further", "−", "Zoom out"),
            ("whole", "Reset", "Show the whole picture"),
        )
    ]
    help_ = ["Click an edge to see why it is there, or a variable to see its edges."]
    help_.append("Drag to pan. To zoom, pinch, or hold Ctrl and scroll.")
    if len(picture.nodes) < variables:
        help_.append("Part of the graph is drawn. Type any variable's name to follow its edges.")
    finder = '<input id="find" type="search" placeholder="Find a name" aria-label="Variable">'
    panel = tag(
        "div", *(tag("p", line, class_="help") for line in help_), id="panel", role="status"
    )
    return tag(
        "div",
        tag("div", Markup(picture.svg), id="canvas", tabindex="0"),
        tag("aside", tag("div", Markup(finder), *buttons, class_="tools"), panel),
        class_="viewer",
    )


def _recipe(recipe: str, source: str | None, found: Findings) -> list[str]:
    # What cannot be shown or copied gets TOML's escape. It occurs only in strings.
    shown = "".join(c if c.isprintable() or c == "\n" else f"\\U{ord(c):08X}" for c in recipe)
    command = f"causalkit discover {shlex.quote(source or 'table.csv')} --recipe recipe.toml"
    versions = ", ".join(f"{package} {version}" for package, version in found.versions.items())
    cautions = [f"Found with {versions}."]
    if 'type = "unregistered"' in recipe:
        cautions.append("A part had no registered name, so the recipe cannot run until it has one.")
    if not found.complete:
        cautions.append("The time limit stopped this search, so a full run may find another graph.")
    return [
        tag("p", "To find this graph again, save these lines as ", tag("code", "recipe.toml"), ":"),
        preformatted(shown, id="toml"),
        tag("p", "Then run this:"),
        preformatted(command),
        tag("p", " ".join(cautions), class_="aside"),
    ]


def _document(title: str, lead: str, sections: dict[str, list[str]], facts: object) -> str:
    style, script = (
        files(__package__).joinpath(f"page.{x}").read_text("utf-8") for x in ("css", "js")
    )
    # The browser itself then refuses any other script, and any request to the network.
    style_hash, script_hash = (
        base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()
        for text in (style, script)
    )
    policy = (
        f"default-src 'none'; style-src 'sha256-{style_hash}'; script-src 'sha256-{script_hash}'"
    )
    head = tag(
        "head",
        Markup('<meta charset="utf-8">'),
        Markup(f'<meta http-equiv="Content-Security-Policy" content="{policy}">'),
        Markup('<meta name="viewport" content="width=device-width, initial-scale=1">'),
        tag("title", title),
        tag("style", Markup(style)),
    )
    parts = [
        tag("section", tag("h2", heading), *content, id=heading.lower())
        for heading, content in sections.items()
    ]
    # Only a "<" can end a script element early, and JSON can escape it.
    stored = Markup(json.dumps(facts, separators=(",", ":")).replace("<", "\\u003c"))
    body = tag(
        "body",
        tag("header", tag("h1", title), tag("p", lead)),
        tag("nav", *(tag("a", heading, href=f"#{heading.lower()}") for heading in sections)),
        tag("main", *parts),
        tag("script", stored, type="application/json", id="facts"),
        tag("script", Markup(script)),
    )
    return f"<!DOCTYPE html>\n{tag('html', head, body, lang='en')}\n"
