"""How each edge looks, and the key that explains it."""

from collections.abc import Collection, Sequence
from typing import NamedTuple, TypeAlias

from causalkit.analysis.effects import ROUNDING, Range
from causalkit.graph.edges import Edge
from causalkit.graph.graph import Graph
from causalkit.output import printable
from causalkit.report.evidence import Evidence
from causalkit.report.numbers import percent
from causalkit.report.strength import format_range
from causalkit.report.support import NEAR_MISS, SURE, direction_unsure

# Blue and orange stay apart for colour-blind readers, and differ in lightness for print.
POSITIVE, NEGATIVE, NEUTRAL, FAINT = "#1c5a99", "#dd6b20", "#4a5568", "#aab2bd"
FIRST, SECOND, CHANGED, MISSED = "#00876c", "#c2185b", "#b7860b", "#7b4fa3"
CURVED = "curve"
_DASHES = (5.0, 3.0)

MEANINGS = {
    "-->": "causes",
    "---": "linked, direction undecided",
    "<->": "share a hidden cause",
    "o->": "causes, or shares a hidden cause",
    "o-o": "either direction, or a hidden cause",
}


class Stroke(NamedTuple):
    mark: str = "-->"
    colour: str = NEUTRAL
    width: float = 1.3
    opacity: float = 1.0
    dashes: tuple[float, ...] = ()
    hollow: bool = False


_MISSED = Stroke("---", MISSED, 1.5, dashes=(1.5, 3.0))

Entry: TypeAlias = tuple[Stroke, str]


class Link(NamedTuple):
    edge: Edge
    stroke: Stroke
    title: str
    label: tuple[str, ...] = ()  # its lines
    binding: bool = True  # whether its arrow decides which end is drawn higher


class Styled(NamedTuple):
    links: list[Link]
    key: list[list[Entry]]  # in groups, each of which stays on one line if it can
    captions: list[str]


def _opacity(share: float) -> float:
    return 0.15 + 0.85 * min(share, 1.0)  # rounded shares can sum to just over 1


def _width(size: float) -> float:
    return 0.9 + 2.7 * min(size, 1)


def _sign(strength: Range | None) -> str:
    if strength and strength.low > 0:
        return POSITIVE
    return NEGATIVE if strength and strength.high < 0 else NEUTRAL


def _mark_key(edges: Sequence[Edge]) -> list[Entry]:
    marks = {edge.mark for edge in edges} - {NEAR_MISS}
    if marks == {"-->"}:
        return []
    return [(Stroke(mark), words) for mark, words in MEANINGS.items() if mark in marks]


def by_evidence(edges: Sequence[Edge], evidence: Evidence, labelled: bool) -> Styled:
    """Colour for sign, width for strength, opacity for the link and the head for its direction."""
    links = [_link(edge, evidence, labelled) for edge in edges]
    key, captions, strengths = [_mark_key(edges)], [], evidence.strengths
    if strengths:
        signs = {POSITIVE: "positive", NEGATIVE: "negative", NEUTRAL: "no sign known"}
        used = {link.stroke.colour for link in links if link.edge.mark != NEAR_MISS}
        key.append([(Stroke("---", c, 2.6), words) for c, words in signs.items() if c in used])
        numbered = labelled and any(edge.mark == "-->" and edge in strengths for edge in edges)
        caption = f"Widths{' and numbers' * numbered} show direct effects, standardised"
        if any(high - low > ROUNDING for low, high in filter(None, map(strengths.get, edges))):
            caption += "; if undecided directions allow a range, the width is its weakest"
        captions.append(caption + ".")
    elif strengths is not None and edges and not (strengths.captions or evidence.curves):
        captions.append("This graph gives its edges no coefficients, so they show no sign.")
    captions += strengths.captions if strengths is not None else []
    if hollow := [link.edge for link in links if link.stroke.hollow]:
        tied = all(edge[:2] in evidence.ties for edge in hollow)
        key[0].append(
            (Stroke(hollow=True), f"direction {'decided by a tie' if tied else 'unsure'}")
        )
    if any(edge.mark == NEAR_MISS for edge in edges):
        key[0].append((_MISSED, "near miss: not in the graph"))
    if evidence.supports and edges:
        key.append(
            [
                (Stroke("---", NEUTRAL, 2.6, _opacity(s)), f"link {percent(s)}")
                for s in (1, 0.6, 0.2)
            ]
        )
        meaning = " or ".join(support.meaning for support in evidence.supports)
        meaning += ", whichever is less" * (len(evidence.supports) > 1)
        captions.append(f"Opacity shows the link's {meaning}.")
        if any("%" in line for link in links for line in link.label):
            captions.append(f"A link or direction under {percent(SURE)} has its figure beside it.")
    return Styled(links, key, captions)


def _link(edge: Edge, evidence: Evidence, labelled: bool) -> Link:
    strength = evidence.strengths.get(edge) if evidence.strengths else None
    stroke = Stroke(edge.mark, _sign(strength), hollow=evidence.direction_unsure(edge))
    facts, label = [str(edge)], []
    if strength:
        stroke = stroke._replace(width=_width(max(strength.low, -strength.high, 0)))
        if edge.mark == "-->":
            label.append(format_range(strength))
            facts.append(f"direct effect, standardised, {label[0]}")
    elif edge in evidence.curves:
        stroke = stroke._replace(width=_width(evidence.sizes[edge]))
        label.append(CURVED)
        facts.append("a curve, which no coefficient states")
    if shares := evidence.shares(edge):
        missed = edge.mark == NEAR_MISS
        stroke = _MISSED if missed else stroke._replace(opacity=_opacity(shares.linked))
        if shares.link_unsure or missed:
            label.append(f"link {percent(shares.linked)}")
        if shares.drawn is not None and direction_unsure(evidence.supports, edge):
            label.append(
                f"{'as drawn' if shares.reversed is None else 'this way'} {percent(shares.drawn)}"
            )
    for support in evidence.supports:
        named = zip(("link", "as drawn", "reversed"), support.of(edge), strict=True)
        figures = (f"{words} {percent(share)}" for words, share in named if share is not None)
        facts.append(f"{support.meaning}: {', '.join(figures)}")
    return Link(edge, stroke, printable("; ".join(facts)), tuple(label) if labelled else ())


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
