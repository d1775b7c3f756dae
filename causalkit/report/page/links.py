"""Edges and variables in words, and as buttons that choose them."""

from causalkit.graph.graph import Edge
from causalkit.report.evidence import Evidence
from causalkit.report.markup import Markup, name, tag
from causalkit.report.page.contents import Contents
from causalkit.report.styles import MEANINGS
from causalkit.report.support import NEAR_MISS

SYMBOLS = {"-->": "→", "<--": "←", "---": "—", "<->": "↔", "o->": "o→", "<-o": "←o", "o-o": "o–o"}
SYMBOLS[NEAR_MISS] = "and"


def meaning(edge: Edge, evidence: Evidence) -> str:
    """What an edge says, and no more firmly than its figures allow."""
    if edge.mark == NEAR_MISS:
        return "near miss: not in the graph"
    shares = evidence.shares(edge)
    doubts = ["link"] * bool(shares and shares.link_unsure)
    doubts += ["direction"] * evidence.direction_unsure(edge)
    if not doubts:
        return MEANINGS[edge.mark]
    words = "may cause" if edge.mark == "-->" else MEANINGS[edge.mark]
    return f"{words}; {' and '.join(doubts)} unsure"


def choosing(contents: Contents, names: tuple[str, ...], *words: str) -> Markup:
    """A button that shows the answer about one variable, or about two."""
    key = ",".join(str(contents.graph.index(each)) for each in names)
    return tag("button", *words, class_="link", data_choose=key)


def variable_button(contents: Contents, variable: str) -> Markup:
    return choosing(contents, (variable,), name(variable))


def edge_button(contents: Contents, edge: Edge) -> Markup:
    a, b, mark = edge
    symbol = tag("span", f" {SYMBOLS[mark]} ", class_="mark")
    return choosing(contents, (a, b), name(a), symbol, name(b))
