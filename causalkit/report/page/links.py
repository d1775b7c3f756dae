"""Edges and variables in words, and as buttons that choose them."""

from causalkit.graph.edges import Edge
from causalkit.report.markup import Markup, name, tag
from causalkit.report.page.contents import Contents
from causalkit.report.styles import MEANINGS
from causalkit.report.support import NEAR_MISS

SYMBOLS = {"-->": "→", "<--": "←", "---": "—", "<->": "↔", "o->": "o→", "<-o": "←o", "o-o": "o–o"}
SYMBOLS[NEAR_MISS] = "and"


def meaning(edge: Edge, contents: Contents) -> str:
    """What an edge says, and no more firmly than its figures allow."""
    if edge.mark == NEAR_MISS:
        return "near miss: not in the graph"
    evidence = contents.evidence
    shares = evidence.shares(edge)
    doubts = ["link"] * bool(shares and shares.link_unsure)
    doubts += ["direction"] * evidence.direction_unsure(edge)
    words = "may cause" if doubts and edge.mark == "-->" else MEANINGS[edge.mark]
    if edge[:2] in contents.toss_ups:
        words = "linked, but the evidence for each direction is about even"
    if edge in contents.confounded:
        words = "linked, perhaps only by a hidden common cause"
    return words + f"; {' and '.join(doubts)} unsure" * bool(doubts)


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
