"""What the page can say of each pair of variables, as text that the script only arranges."""

from itertools import combinations
from typing import Any

from causalkit.graph.edges import Edge
from causalkit.output import printable
from causalkit.report.numbers import percent
from causalkit.report.page.contents import EVERY_PAIR, Contents
from causalkit.report.page.edge_sections import DIRECT, coefficient
from causalkit.report.page.experiment_sections import change_words
from causalkit.report.page.links import SYMBOLS, meaning
from causalkit.report.support import NEAR_MISS

_MORE = "For the scores and tests behind it, use result.explain or `causalkit explain`."


def pair_answers(contents: Contents) -> dict[str, dict[str, Any]]:
    """By key, for every pair of a small graph, and the edges and near misses of a large one."""
    graph, evidence = contents.graph, contents.evidence
    listed = {frozenset(edge[:2]): edge for edge in (*graph.edges, *contents.near_misses)}
    answers = {}
    for edge in listed.values():
        size, linked = evidence.size(edge), evidence.linked(edge)
        answers[contents.key(*edge[:2])] = {
            "mark": SYMBOLS[edge.mark],
            "ways": [edge.mark not in ("<->", NEAR_MISS), edge.mark in ("---", "o-o")],
            "missed": edge.mark == NEAR_MISS,
            "meaning": meaning(edge, contents),
            "figures": [[DIRECT, value]] if (value := coefficient(contents, edge)) else [],
            "brief": _brief(contents, edge),
            "strength": size and round(size, 2),
            "support": linked and round(linked, 2),
            **_grounds(contents, edge),
        }
    if contents.small and len(graph.nodes) <= EVERY_PAIR:
        for a, b in combinations(graph.nodes, 2):
            if frozenset((a, b)) not in listed:
                answers[contents.key(a, b)] = _grounds(contents, Edge(a, b, NEAR_MISS))
    return answers


def variable_answers(contents: Contents) -> list[dict[str, Any]]:
    """In the graph's order."""
    answers: list[dict[str, Any]] = [{"changes": []} for _ in contents.graph.nodes]
    for change in contents.found.changes:
        words = f"In {change.environment}: {change_words(change)}, {percent(change.probability)}."
        answers[contents.graph.index(change.variable)]["changes"].append(printable(words))
    return answers


def _brief(contents: Contents, edge: Edge) -> str:
    """An edge's figures in one line, for a list."""
    words = [] if edge.mark == NEAR_MISS else [meaning(edge, contents)]
    if value := coefficient(contents, edge):
        words.append("a curve" if edge in contents.evidence.curves else f"direct effect {value}")
    if shares := contents.evidence.shares(edge):
        words.append(f"link {percent(shares.linked)}")
        words += [] if shares.drawn is None else [f"direction {percent(shares.drawn)}"]
    return " · ".join(words)


def _grounds(contents: Contents, edge: Edge) -> dict[str, Any]:
    a, b, _ = edge
    if contents.small:
        reasons = contents.found.explain(a, b).split("\n")
    else:
        reasons = [*contents.recorded(a, b), _MORE]
    why = contents.worded(reasons[1:])  # the first only restates the edge
    return {"why": why, "shares": _shares(contents, edge)}


def _shares(contents: Contents, edge: Edge) -> list[list[str]]:
    """A row for the link and for each mark, with a column for each measure."""
    supports, (a, b, _) = contents.evidence.supports, edge
    if not supports:
        return []
    measured = [support.marks(a, b) for support in supports]
    rows = [["", *(support.title for support in supports)]]
    rows.append(["Linked", *(percent(sum(marks.values())) for marks in measured)])
    for mark, symbol in SYMBOLS.items():
        shares = [marks.get(mark, 0.0) for marks in measured]
        asked = mark == edge.mark != NEAR_MISS or (edge.mark, mark) == ("-->", "<--")
        if asked or round(max(shares), 2):
            words = "Direction undecided" if mark == "---" else printable(f"{a} {symbol} {b}")
            rows.append([words, *map(percent, shares)])
    return rows
