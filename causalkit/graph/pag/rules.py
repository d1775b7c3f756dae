"""The marks that follow from others nearby. R1 to R10 are numbered as in Zhang (2008)."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from causalkit.graph.meek import meek_rule
from causalkit.graph.pag.marks import Marks


class Claim(NamedTuple):
    """That a *-> b, and if `tail` that a --> b."""

    a: int
    b: int
    tail: bool
    reason: str


Rule = Callable[[Marks], Iterable[Claim]]


def follow(marks: Marks, rules: Iterable[Rule], expired: Callable[[], bool]) -> bool:
    """Apply rules in rounds until they add nothing, and say whether they added anything.

    Claims of one round that contradict each other are all passed over, so none wins by its turn.
    """
    before, rank = len(marks.reasons), marks.rank
    while not expired():
        claims = [claim for rule in rules for claim in rule(marks)]
        claims.sort(key=lambda claim: (rank[claim.a], rank[claim.b]))
        heads = {(a, b) for a, b, _, _ in claims}
        tails = {(b, a) for a, b, tail, _ in claims if tail or not marks.hidden}
        drawn, refused = len(marks.reasons), []
        for a, b, tail, reason in claims:
            disputed = (a, b) in tails or (tail and (b, a) in heads)
            if disputed or not (marks.direct if tail else marks.point)(a, b, reason):
                refused.append((a, b))
        if len(marks.reasons) == drawn:
            marks.conflicts += refused
            break
    return len(marks.reasons) > before


def no_new_collider(marks: Marks) -> Iterator[Claim]:
    """R1: c *-> a o-* b, where a is no collider, gives a --> b."""
    for a, others in marks.open_ends():
        for b in others if marks.into[a] else ():
            rule, c, _ = meek_rule(marks, a, b, _into, _circle, Marks.is_noncollider, (1,))
            if rule:
                x, y, z = marks.names[c], marks.names[a], marks.names[b]
                reason = f"{x} points into {y}, which is no collider between {x} and {z}"
                yield Claim(a, b, True, reason)


def no_cycle(marks: Marks, tail: bool = True) -> Iterator[Claim]:
    """R8, and Meek's second rule: a directed path from a to b gives a --> b."""
    for a, others in marks.open_ends():
        for b in others if marks.children[a] else ():
            if marks.is_ancestor(a, b):
                reason = f"a directed path leads from {marks.names[a]} to {marks.names[b]}"
                yield Claim(a, b, tail, reason)


def no_way_back(marks: Marks) -> Iterator[Claim]:
    """R2: a --> b *-> c or a *-> b --> c, with a *-o c, gives a *-> c."""
    names = marks.names
    for c, others in marks.open_ends():
        for a in others if marks.into[c] else ():
            between = marks.children[a] & marks.into[c]
            between.update(b for b in marks.parents[c] if a in marks.into[b])
            if between:
                path = f"{names[a]} through {names[min(between)]} to {names[c]}"
                yield Claim(a, c, False, f"the marks from {path} allow no way back")


def no_collider_by_reverse(marks: Marks) -> Iterator[Claim]:
    """R3, and with no hidden causes Meek's fourth: a *-> b, where b --> a would make a collider."""
    names, (rules, fewest) = marks.names, ((3,), 2) if marks.hidden else ((3, 4), 1)
    for b, others in marks.open_ends():
        for a in others if len(marks.into[b]) >= fewest else ():
            rule, c, d = meek_rule(marks, a, b, _into, _circle, Marks.is_noncollider, rules)
            if rule:
                x, y = (c, d) if rule == 3 else (d, b)
                between = f"{names[a]} a collider between {names[x]} and {names[y]}"
                yield Claim(a, b, False, f"the reverse would make {between}")


def _into(marks: Marks, y: int) -> set[int]:
    return marks.into[y]


def _circle(marks: Marks, x: int, y: int) -> bool:
    return x in marks.circles[y]
