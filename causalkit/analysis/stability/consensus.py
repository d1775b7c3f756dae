"""One valid graph from the votes of many."""

from collections import Counter
from collections.abc import Mapping, Sequence

from causalkit.graph.edges import Edge
from causalkit.graph.graph import Graph
from causalkit.graph.knowledge import Knowledge
from causalkit.graph.pattern import Pattern

# For each pair, how many graphs hold each mark, as read from the pair's first name.
Votes = Mapping[tuple[str, str], Counter[str]]


def consensus(
    nodes: Sequence[str], votes: Votes, least: float, knowledge: Knowledge, hidden: bool
) -> Graph:
    """The pairs with over `least` votes, and the arrows that most of a pair's votes hold.

    Where the arrows make a cycle, the weakest loses its direction, or goes altogether if the
    knowledge bans its reverse. `hidden` says that the votes are those of PAGs.
    """
    edges, arrows = [], []
    for (a, b), marks in votes.items():
        if (total := marks.total()) <= least:
            continue
        if 2 * marks["-->"] > total:
            arrows.append((marks["-->"], Edge(a, b)))
        elif 2 * marks["<--"] > total:
            arrows.append((marks["<--"], Edge(b, a)))
        elif hidden:
            at_a = 2 * (marks["<--"] + marks["<-o"] + marks["<->"]) > total
            at_b = 2 * (marks["-->"] + marks["o->"] + marks["<->"]) > total
            edges.append(Edge(a, b, f"{'<' if at_a else 'o'}-{'>' if at_b else 'o'}"))
        else:
            edges.append(Edge(a, b, "---"))

    # Required arrows have every vote, and arrows with every vote make no cycle among themselves.
    arrows.sort(key=lambda arrow: -arrow[0])
    at = {name: index for index, name in enumerate(nodes)}
    causes = Pattern(len(nodes))
    for _, (a, b, _) in arrows:
        if causes.path(at[b], at[a]) is None:
            causes.orient(at[a], at[b])
            edges.append(Edge(a, b))
        elif hidden or not knowledge.ban(b, a):
            edges.append(Edge(a, b, "o-o" if hidden else "---"))

    def ancestral(edge: Edge) -> Edge:
        """An arrowhead says "no cause of the other end", which a directed path belies."""
        a, b, start, end = edge.source, edge.target, edge.mark[0], edge.mark[-1]
        start = "o" if start == "<" and causes.path(at[a], at[b]) else start
        end = "o" if end == ">" and causes.path(at[b], at[a]) else end
        return Edge(a, b, f"{start}-{end}")

    return Graph(nodes, map(ancestral, edges), "pag") if hidden else Graph(nodes, edges, "pdag")
