"""Tetrad's graph text, which causal-learn also writes."""

import re
from typing import cast

from causalkit.errors import GraphError
from causalkit.graph.edges import Kind
from causalkit.graph.formats.building import at_line, build
from causalkit.graph.formats.stand_ins import encoded, stand_ins
from causalkit.graph.graph import Graph

_NODES = re.compile(r"^[ \t]*Graph Nodes:", re.MULTILINE | re.IGNORECASE)
_EDGES = re.compile(r"^[ \t]*Graph Edges:", re.MULTILINE | re.IGNORECASE)
# After an edge come its tags, and a bootstrap's shares: 'ta:0.9' or '[a --> b]:0.9', by version.
_TAG = r"[dp]d|[np]l|(?:nil|[tac]{2}):[\d.,eE-]+;?"
_EDGE = re.compile(
    rf"(?:\d+\.\s+)?(\S+)\s+([-<o]-[->o]|\.\.\.)\s+(\S+)(?:\s+(?:{_TAG}))*(?:\s+\[.*)?"
)
_MEANT_AS_EDGE = re.compile(r"^\d+\.|--|->|<-|o-o")
_BRACKETED = re.compile(r"\((.+)\)|\[(.+)\]")  # a latent or a selection variable

# Tetrad's reader passes over the blocks after the edges, so ours keeps what it needs there.
_KIND = re.compile(r"Kind: (dag|cpdag|pdag|pag)")
_ORIGINAL = re.compile(r'(\S+) = "([^"]*)"')


def recognise(text: str) -> bool:
    return bool(_NODES.search(text))


def read(text: str) -> Graph:
    start = _NODES.search(text)
    end = start and _EDGES.search(text, start.end())
    if not start or not end:
        raise GraphError("Tetrad's graph text has the headings 'Graph Nodes:' and 'Graph Edges:'.")
    listed = (name.strip() for name in re.split("[;,\n]", text[start.end() : end.start()]))
    nodes = [name[1:-1] if _BRACKETED.fullmatch(name) else name for name in listed if name]
    lines = [line.strip() for line in text[end.end() :].split("\n")]
    first, edges, rest = text.count("\n", 0, end.end()) + 1, [], []
    for at, line in enumerate(lines):
        if edge := _EDGE.fullmatch(line):
            edges += [(edge[1], edge[3], edge[2])] * (edge[2] != "...")
        elif line and at and not lines[at - 1] and not _MEANT_AS_EDGE.search(line):
            rest = lines[at:]
            break
        elif line:
            raise at_line(first + at, f"expected an edge such as '1. a --> b', not {line[:80]!r}.")
    kind = next((cast(Kind, said[1]) for said in map(_KIND.fullmatch, rest) if said), None)
    originals = {said[1]: said[2] for said in map(_ORIGINAL.fullmatch, rest) if said}
    return build(nodes, edges, kind, originals)


def write(graph: Graph) -> str:
    name = stand_ins(graph.nodes, _allowed)
    lines = ["Graph Nodes:", ";".join(name.values()), "", "Graph Edges:"]
    lines += [f"{at}. {name[a]} {mark} {name[b]}" for at, (a, b, mark) in enumerate(graph.edges, 1)]
    lines += ["", "Graph Attributes:", f"Kind: {graph.kind}"]
    if renamed := [f"{new} = {encoded(old)}" for old, new in name.items() if new != old]:
        lines += ["", "Original Names:", *renamed]
    return "\n".join(lines) + "\n"


def _allowed(name: str) -> bool:
    return name.isprintable() and bool(re.fullmatch(r"[^\s;,(\[][^\s;,]*", name))
