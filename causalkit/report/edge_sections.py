"""The parts of the page that list edges: all of the graph's, and their stability."""

from collections.abc import Callable, Collection, Mapping

from causalkit.analysis.effects import Range
from causalkit.graph.graph import Edge, Graph
from causalkit.report.lettering import counted
from causalkit.report.markup import Markup, bullets, name, row, table, tag
from causalkit.report.strength import Strengths, format_range
from causalkit.report.styles import MEANINGS, Resampled, Support

SYMBOLS = {"-->": "→", "---": "—", "<->": "↔", "o->": "o→", "o-o": "o–o"}
_WORTH_LISTING = 0.2  # the share of resamples that a pair needs, if the graph does not join it


def _written(a: str, symbol: str, b: str) -> Markup:
    return Markup(name(a) + tag("span", f" {symbol} ", class_="mark") + name(b))


def _share(value: float) -> Markup:
    return Markup(tag("meter", value=f"{value:.2f}", aria_hidden="true") + f"{value:.0%}")


def _strength(edge: Edge, strengths: Mapping[Edge, Range]) -> str:
    if edge.mark == "-->" and edge in strengths:
        return format_range(strengths[edge])
    return "–"


def edge_section(graph: Graph, strengths: Strengths, support: Support | None) -> list[str]:
    """One row for each edge, in the graph's order, which the page's script relies on."""
    if not graph.edges:
        return [tag("p", "No two variables are linked.")]
    columns: dict[str, Callable[[Edge], str]] = {
        "Edge": lambda edge: tag(
            "button", _written(edge.source, SYMBOLS[edge.mark], edge.target), class_="link"
        ),
        "Meaning": lambda edge: MEANINGS[edge.mark],
    }
    lead = "Choose an edge to see why it is in the graph."
    if strengths:
        columns["Standardised coefficient"] = lambda edge: _strength(edge, strengths)
    if strengths and any(edge.mark == "---" for edge in graph.edges):
        lead += (
            " An undirected edge has no coefficient of its own. A range covers the directions "
            "that the graph leaves open, and is not a confidence interval."
        )
    if support:
        columns[support.meaning.capitalize()] = lambda edge: _share(support.of(*edge[:2]))
    rows = [row(cell(edge) for cell in columns.values()) for edge in graph.edges]
    lead = " ".join([lead, *strengths.captions])
    return [tag("p", lead), table(list(columns), rows, "worded")]


def stability_section(
    graph: Graph, stability: Resampled | None, told: Collection[str]
) -> list[str]:
    """`told` holds the notes that the page has already."""
    if stability is None:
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
    nodes = set(graph.nodes)
    rivals = [
        (a, b, None)
        for a, b, share, *_ in stability.pairs
        if share >= _WORTH_LISTING and {a, b} <= nodes and not graph.edge(a, b)
    ]
    rows = []
    for a, b, mark in sorted([*graph.edges, *rivals], key=lambda x: -stability.adjacent(*x[:2])):
        there, back, linked = (
            stability.directed(a, b),
            stability.directed(b, a),
            stability.adjacent(a, b),
        )
        shares = (f"{share:z.0%}" for share in (there, back, linked - there - back))
        cells = [_written(a, SYMBOLS[mark] if mark else "and", b), "yes" if mark else "no"]
        rows.append(row([*cells, _share(linked), *shares], class_="" if mark else "absent"))
    lead = (
        f"The search was run again on {counted(stability.resamples, 'resample')} of the rows. "
        f"Listed are the graph's edges, and other pairs linked in at least {_WORTH_LISTING:.0%} "
        "of them. A stable edge can still be wrong if an assumption fails."
    )
    heads = ["Pair", "In the graph", "Linked", "Left → right", "Left ← right", "Other marks"]
    new = [note for note in stability.notes if note not in told]
    notes = tag("div", bullets(new), class_="aside") if new else ""
    return [tag("p", lead), table(heads, rows, "worded") if rows else "", notes]
