"""A result's graph as text."""

from collections.abc import Callable, Collection, Mapping

from causalkit.graph.graph import Graph
from causalkit.output import printable

_MARKS = {
    "---": "a --- b: linked, but the direction is undecided.",
    "<->": "a <-> b: neither causes the other; they share a hidden cause.",
    "o->": "a o-> b: b does not cause a.",
    "o-o": "a o-o b: either may cause the other, or they share a hidden cause.",
}


def graph_lines(
    graph: Graph,
    probabilities: Callable[[str, str], Mapping[str, float] | None],
    flags: Mapping[str, Collection[tuple[str, str]]],
) -> list[str]:
    """One line an edge, with its probabilities and the `flags` that list it; then a legend.

    `probabilities` gives those of a pair's marks, if there are any.
    """
    edges = [printable(str(edge)) for edge in graph.edges]
    width, lines, shares = max(map(len, edges), default=0), [], None
    is_pag = graph.kind == "pag"
    for text, (a, b, mark) in zip(edges, graph.edges, strict=True):
        labels = []
        if (shares := probabilities(a, b)) is not None:
            labels.append(f"{sum(shares.values()):6.2f}")
            labels += [f"{shares.get(x, 0):.2f}" for x in ([mark] if is_pag else ["-->", "<--"])]
        labels += [flag for flag, arrows in flags.items() if (a, b) in arrows]
        lines.append(f"  {text:<{width}}  {'  '.join(labels)}".rstrip())
    if shares is not None:
        lines.insert(0, f"  {'':<{width}}  linked  {'mark' if is_pag else ' -->   <--'}")
    linked = {name for edge in graph.edges for name in edge[:2]}
    if alone := [name for name in graph.nodes if name not in linked]:
        lines.append(printable(f"  No edges: {', '.join(alone)}"))
    marks = {edge.mark for edge in graph.edges}
    lines += ["", *(words for mark, words in _MARKS.items() if mark in marks)]
    if flags.get("toss-up"):
        lines.append("toss-up: data like these could direct it, but these do not say which way.")
    if shares is not None:
        second = "the mark shown" if is_pag else "each direction"
        lines.append(f"The numbers are the probabilities of a link, and of {second}.")
    return lines
