"""The parts of the page that list edges: all of the graph's, and their stability."""

from collections.abc import Callable, Sequence
from functools import partial

from causalkit.analysis.wording import counted
from causalkit.graph.edges import Edge
from causalkit.report.markup import Markup, bullets, row, table, tag
from causalkit.report.numbers import percent
from causalkit.report.page.contents import Contents
from causalkit.report.page.links import edge_button, meaning
from causalkit.report.strength import format_range
from causalkit.report.styles import CURVED
from causalkit.report.support import NEAR, NEAR_MISS, Support

DIRECT = "Direct effect, standardised"


def coefficient(contents: Contents, edge: Edge) -> str:
    """An undirected edge has none of its own."""
    if edge in contents.evidence.curves:
        return CURVED
    known = edge.mark == "-->" and edge in contents.strengths
    return format_range(contents.strengths[edge]) if known else ""


def _link(support: Support, edge: Edge) -> str:
    return percent(support.of(edge).linked)


def _direction(support: Support, edge: Edge) -> str:
    _, drawn, back = support.of(edge)
    if edge.mark == "---":
        there, other = (support.marks(*edge[:2]).get(mark, 0.0) for mark in ("-->", "<--"))
        return (
            tag("small", f"→ {percent(there)}, ← {percent(other)}")
            if round(there + other, 2)
            else "–"
        )
    if drawn is None:
        return "–"
    return Markup(
        percent(drawn)
        + (tag("small", f" reversed {percent(back)}") if back and round(back, 2) else "")
    )


def _listing(
    contents: Contents, title: str, edges: Sequence[Edge], columns: dict[str, Callable[[Edge], str]]
) -> Markup:
    rows = []
    for edge in edges:
        words = tag("small", " " + meaning(edge, contents)) * (edge.mark != NEAR_MISS)
        first = Markup(edge_button(contents, edge) + words)
        rows.append(row([first, *(cell(edge) for cell in columns.values())]))
    return table([title, *columns], rows)


def edge_section(contents: Contents) -> list[str]:
    edges, strengths, supports = (
        contents.edges,
        contents.strengths,
        contents.evidence.supports,
    )
    columns: dict[str, Callable[[Edge], str]] = {}
    lead = ["Choose an edge to see why it is in the graph."]
    if strengths or contents.evidence.curves:
        columns[DIRECT] = lambda edge: coefficient(contents, edge) or "–"
        lead.append("A direct effect leaves out whatever passes through other variables.")
    if strengths and any(edge.mark == "---" for edge in edges):
        lead.append(
            "An undirected edge has no coefficient of its own. A range covers the directions "
            "that the graph leaves open, and is not a confidence interval."
        )
    for support in supports:
        columns[f"{support.title} of the link"] = partial(_link, support)
        columns[f"{support.title} of the direction"] = partial(_direction, support)
    parts: list[str] = [tag("p", "No two variables are linked.")]
    if edges:
        lead += strengths.captions
        parts = [tag("p", " ".join(lead)), _listing(contents, "Edge", edges, columns)]
    if contents.near_misses:
        links = {title: cell for title, cell in columns.items() if title.endswith("link")}
        parts += [
            tag("h3", "Near misses"),
            tag("p", f"The likeliest pairs that have no edge, if they reach {percent(NEAR)}."),
            _listing(contents, "Pair", contents.near_misses, links),
        ]
    return parts


def stability_section(contents: Contents) -> list[str]:
    if (stability := contents.stability) is None:
        return [
            tag(
                "p",
                "Stability was not measured. To see how often each edge comes back when the rows "
                "are resampled, add ",
                tag("code", "--bootstrap 200"),
                " to the command, or in Python give the report ",
                tag("code", "stability=ck.bootstrap(...)"),
                ".",
            )
        ]
    rows = []
    for edge in [*contents.edges, *contents.near_misses]:
        marks = stability.marks(*edge[:2])
        linked, there, back = sum(marks.values()), marks.get("-->", 0.0), marks.get("<--", 0.0)
        shares = map(percent, (linked, there, back, linked - there - back))
        present = "no" if edge.mark == NEAR_MISS else "yes"
        rows.append((round(linked, 9), row([edge_button(contents, edge), present, *shares])))
    rows.sort(key=lambda each: -each[0])
    lead = (
        f"The search was run again on {counted(stability.resamples, 'resample')} of the rows. "
        "Listed are the graph's edges and its near misses. A stable edge can still be wrong if an "
        "assumption fails."
    )
    heads = ["Pair", "In the graph", "Linked", "Left → right", "Left ← right", "Other marks"]
    new = [note for note in stability.notes if note not in contents.found.notes]
    notes = tag("div", bullets(new), class_="aside") if new else ""
    return [tag("p", lead), table(heads, [each for _, each in rows]) if rows else "", notes]
