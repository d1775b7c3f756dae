"""The syntax of dagitty."""

import re
from contextlib import suppress
from itertools import product

import attrs

from causalkit.errors import GraphError
from causalkit.graph.edges import Kind
from causalkit.graph.formats.building import MOST_EDGES, at_line, build
from causalkit.graph.formats.stand_ins import encoded, stand_ins
from causalkit.graph.graph import Graph

MOST_NESTED = 100

_MARKS = {
    "->": "-->",
    "<->": "<->",
    "--": "---",
    "@->": "o->",
    "@-@": "o-o",
    "<-": "<--",
    "<-@": "<-o",
    "@--": "o--",
    "--@": "--o",
}
_QUOTED = r'"(?:\\"|[^"])*+"'
_NAME = re.compile(rf"{_QUOTED}|-?[\w.]+")
_TOKEN = re.compile("|".join([*sorted(_MARKS, key=len, reverse=True), _NAME.pattern, r"[^\s;,]"]))
_HEAD = re.compile(
    rf"\s*+(?:strict\s+)?(dag|pdag|mag|pag|graph|digraph)\b\s*+(?:{_NAME.pattern})?\s*+(?=\{{)",
    re.IGNORECASE,
)
_RESERVED = ("", "graph", "node", "constructor", "__proto__")  # names that dagitty refuses
_HIDDEN = {"latent", "l", "unobserved", "u"}
_DOT_ONLY = {"dir", "arrowhead", "arrowtail", "shape"}


def recognise(text: str) -> bool:
    return bool(_HEAD.match(text))


def read(text: str) -> Graph:
    head = _HEAD.match(text)
    parser = _Parser(text, head.end() if head else 0)
    nodes = parser.statements(depth=0)
    declared = head[1].lower() if head else "dag"
    kind: Kind | None = "pag" if declared in ("mag", "pag") else None
    if declared == "dag" and {mark for *_, mark in parser.edges} <= {"-->", "<--", "<->"}:
        kind = "dag"
    graph = build(nodes, parser.edges, kind, parser.originals, parser.hidden)
    if declared == "pdag" and graph.kind == "dag":
        with suppress(GraphError):
            return attrs.evolve(graph, kind="cpdag")
    return graph


class _Parser:
    def __init__(self, text: str, start: int) -> None:
        self.text, self._tokens = text, _TOKEN.finditer(text, start)
        self.edges: list[tuple[str, str, str]] = []
        self.originals: dict[str, str] = {}
        self.hidden: dict[str, None] = {}
        self.token, self._place = "", 0  # the token is empty at the end of the text
        self._advance()

    def statements(self, depth: int) -> dict[str, None]:
        """Read to the end of a group, and return the names in it."""
        if depth > MOST_NESTED:
            raise self._error(f"braces are nested over {MOST_NESTED} deep.")
        names: dict[str, None] = {}
        while not self._take("}" if depth else ""):
            left = self._operand(depth)
            if self._take("="):  # an option of the whole graph, such as its bounding box
                self._name()
                continue
            names |= left
            attributes = self._attributes()
            if _HIDDEN.intersection(attributes):
                self.hidden |= left
            if (original := attributes.get("original")) is not None:
                self.originals |= dict.fromkeys(left, original)
            while mark := _MARKS.get(self.token):
                self._advance()
                right = self._operand(depth)
                if len(self.edges) + len(left) * len(right) > MOST_EDGES:
                    raise self._error(f"the graph has over {MOST_EDGES:,} edges.")
                self.edges += product(left, right, [mark])
                names |= (left := right)
                self._attributes()
        return names

    def _operand(self, depth: int) -> dict[str, None]:
        return self.statements(depth + 1) if self._take("{") else {self._name(): None}

    def _attributes(self) -> dict[str, str]:
        found = {}
        while self._take("["):
            while not self._take("]"):
                key = self._name()
                if key in _DOT_ONLY:  # read as dagitty, its undecided edges would become arrows
                    raise self._error(f"{key!r} belongs to DOT, which is written but not read.")
                found[key] = self._name() if self._take("=") else ""
        return found

    def _name(self) -> str:
        token = self.token
        if not _NAME.fullmatch(token):
            raise self._error(f"expected a name, not {repr(token) if token else 'the end'}.")
        self._advance()
        return token[1:-1].replace('\\"', '"') if token[0] == '"' else token

    def _take(self, token: str) -> bool:
        if found := self.token == token:
            self._advance()
        return found

    def _advance(self) -> None:
        match = next(self._tokens, None)
        self.token, self._place = (match[0], match.start()) if match else ("", self._place)

    def _error(self, problem: str) -> GraphError:
        return at_line(self.text.count("\n", 0, self._place) + 1, problem)


def write(graph: Graph) -> str:
    name = stand_ins(graph.nodes, _allowed)
    quoted = {old: '"' + new.replace('"', '\\"') + '"' for old, new in name.items()}
    operator = {mark: symbol for symbol, mark in _MARKS.items()}
    lines = [
        quoted[old] + (f" [original={encoded(old)}]" if new != old else "")
        for old, new in name.items()
    ]
    lines += [f"{quoted[name]} [latent]" for name in graph.hidden]
    lines += [f"{quoted[a]} {operator[mark]} {quoted[b]}" for a, b, mark in graph.drawn_edges]
    kind = "dag" if graph.confounded else graph.kind.removeprefix("c")
    return "\n".join([kind + " {", *lines, "}\n"])


def _allowed(name: str) -> bool:
    return name.isprintable() and "\\" not in name and name not in _RESERVED
