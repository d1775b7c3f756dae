"""How each edge looks, and the key that explains it."""

from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple, Protocol, TypeAlias, runtime_checkable

from causalkit.analysis.effects import ROUNDING, Range
from causalkit.graph.graph import Edge, Graph
from causalkit.output import printable
from causalkit.report.strength import Strengths, format_range

# Blue and orange stay apart for colour-blind readers, and differ in lightness for print.
POSITIVE, NEGATIVE, NEUTRAL, FAINT = "#1c5a99", "#dd6b20", "#4a5568", "#aab2bd"
FIRST, SECOND, CHANGED = "#00876c", "#c2185b", "#b7860b"
_DASHES = (5.0, 3.0)

MEANINGS = {
    "-->": "causes",
    "---": "linked, direction undecided",
    "<->": "share a hidden cause",
    "o->": "causes, or shares a hidden cause",
    "o-o": "either direction, or a hidden cause",
}


@runtime_checkable
class Resampled(Protocol):
    """What `ck.bootstrap` returns, as far as pictures and reports need it."""

    @property
    def resamples(self) -> int: ...
    @property
    def pairs(self) -> Sequence[tuple[str, str, float, float, float]]: ...
    @property
    def notes(self) -> Sequence[str]: ...
    def adjacent(self, a: str, b: str) -> float: ...
    def directed(self, a: str, b: str) -> float: ...


class Support(NamedTuple):
    """How sure each link is, from 0 to 1, and what that number is."""

    of: Callable[[str, str], float]
    meaning: str


class Stroke(NamedTuple):
    mark: str = "-->"
    colour: str = NEUTRAL
    width: float = 1.3
    opacity: float = 1.0
    dashes: tuple[float, ...] = ()
    hollow: bool = False


Entry: TypeAlias = tuple[Stroke, str]


class Link(NamedTuple):
    edge: Edge
    stroke: Stroke
    title: str
    label: str = ""
    binding: bool = True  # whether its arrow decides which end is drawn higher


class Styled(NamedTuple):
    links: list[Link]
    key: list[list[Entry]]  # in groups, each of which stays on one line if it can
    captions: list[str]


def _opacity(share: float) -> float:
    return 0.15 + 0.85 * min(share, 1.0)  # rounded shares can sum to just over 1


def _sign(strength: Range | None) -> str:
    if strength and strength.low > 0:
        return POSITIVE
    return NEGATIVE if strength and strength.high < 0 else NEUTRAL


def _mark_key(edges: Sequence[Edge]) -> list[Entry]:
    marks = {edge.mark for edge in edges}
    if marks == {"-->"}:
        return []
    return [(Stroke(mark), words) for mark, words in MEANINGS.items() if mark in marks]


def by_evidence(
    edges: Sequence[Edge],
    strengths: Strengths | None,
    support: Support | None,
    ties: Collection[tuple[str, str]],
    labelled: bool,
) -> Styled:
    """Colour for sign, width for strength and opacity for support. No data, no `strengths`."""
    links = []
    for edge in edges:
        strength, tied = strengths.get(edge) if strengths else None, edge[:2] in ties
        stroke, facts, label = Stroke(edge.mark, _sign(strength), hollow=tied), [str(edge)], ""
        if strength:
            least = max(strength.low, -strength.high, 0)
            stroke = stroke._replace(width=0.9 + 2.7 * min(least, 1))
            if edge.mark == "-->":
                label = format_range(strength)
                facts.append(f"standardised coefficient {label}")
        if support:
            stroke = stroke._replace(opacity=_opacity(share := support.of(*edge[:2])))
            facts.append(f"{support.meaning} {share:.0%}")
        links.append(Link(edge, stroke, printable("; ".join(facts)), label if labelled else ""))
    key, captions = [_mark_key(edges)], []
    if strengths:
        signs = {POSITIVE: "positive", NEGATIVE: "negative", NEUTRAL: "no sign known"}
        used = {link.stroke.colour for link in links}
        key.append([(Stroke("---", c, 2.6), words) for c, words in signs.items() if c in used])
        shown_by = "Widths and numbers" if any(link.label for link in links) else "Widths"
        caption = f"{shown_by} show standardised coefficients"
        if any(high - low > ROUNDING for low, high in strengths.values()):
            caption += "; if undecided directions allow a range, the width is its weakest"
        captions.append(caption + ".")
    elif strengths is not None and edges and not strengths.captions:
        captions.append("This graph gives its edges no coefficients, so they show no sign.")
    captions += strengths.captions if strengths is not None else []
    if any(link.stroke.hollow for link in links):
        key[0].append((Stroke(hollow=True), "direction decided by a tie"))
    if support and edges:
        key.append([(Stroke("---", NEUTRAL, 2.6, _opacity(s)), f"{s:.0%}") for s in (1, 0.6, 0.2)])
        captions.append(f"Opacity shows the {support.meaning}.")
    return Styled(links, key, captions)


def by_difference(
    first: Graph, second: Graph, shown: Collection[str], names: tuple[str, str]
) -> Styled:
    """What the graphs share is faint. Edges of the first are solid, and of the second dashed."""
    shared = set(first.edges) & set(second.edges)
    pairs = [{frozenset(edge[:2]) for edge in graph.edges} for graph in (first, second)]
    both = Stroke("---", FAINT, 1.1)
    only = Stroke("---", FIRST, 2.0), Stroke("---", SECOND, 2.0, dashes=_DASHES)
    links = []
    for side, graph in enumerate((first, second)):
        for edge in graph.edges:
            if edge.source not in shown or edge.target not in shown or (side and edge in shared):
                continue
            stroke, words = only[side], f"only in {names[side]}"
            if edge in shared:
                stroke, words = both, "in both"
            elif frozenset(edge[:2]) in pairs[1 - side]:
                stroke, words = stroke._replace(colour=CHANGED), f"as marked in {names[side]}"
            title = printable(f"{edge}; {words}")
            links.append(Link(edge, stroke._replace(mark=edge.mark), title, binding=not side))
    changed = len(pairs[0] & pairs[1]) - len(shared)
    key = [(both, f"in both ({len(shared):,})")]
    for side in (0, 1):
        key.append((only[side], f"only in {names[side]} ({len(pairs[side] - pairs[1 - side]):,})"))
    key.append((only[0]._replace(colour=CHANGED), f"marked differently ({changed:,})"))
    caption = f"A pair marked differently is solid as in {names[0]}, dashed as in {names[1]}."
    return Styled(
        links, [key, _mark_key([link.edge for link in links])], [caption] if changed else []
    )
