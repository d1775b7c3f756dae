"""The rules about long paths, numbered as in Zhang (2008)."""

from collections.abc import Callable, Iterable, Iterator
from itertools import combinations, product

from causalkit.graph.pag.marks import Marks, Triple
from causalkit.graph.pag.rules import Claim

# For each (x, z, y): whether what separates x from y omits z, or None if that is not known.
ColliderTest = Callable[[list[Triple]], Iterable[bool | None]]


class DiscriminatingPaths:
    """R4: on a path d *-> ... <-> a <-* b o-* c that discriminates b, the tests settle b's marks.

    Everything between d and b is a collider and a parent of c, and d is not adjacent to c. So b is
    a collider if what separates d from c omits it, and otherwise b --> c.
    """

    def __init__(self, are_colliders: ColliderTest) -> None:
        self._are_colliders = are_colliders
        self._known: dict[Triple, bool | None] = {}

    def __call__(self, marks: Marks) -> Iterator[Claim]:
        paths = [
            (d, a, b, c)
            for b, others in marks.open_ends()
            for c in others
            for a in sorted(marks.parents[c] & marks.around[b])
            if b in marks.into[a]
            for d in _far_ends(marks, a, b, c)
        ]
        if new := sorted({(d, b, c) for d, _, b, c in paths} - self._known.keys()):
            self._known.update(zip(new, self._are_colliders(new), strict=True))
        for d, a, b, c in paths:
            collider = self._known[d, b, c]
            if collider is None:
                continue
            start, middle, end = marks.names[d], marks.names[b], marks.names[c]
            reason = (
                f"a path from {start} to {end} discriminates {middle}, and what separates those "
                f"two {'omits' if collider else 'holds'} {middle}"
            )
            yield Claim(b, c, not collider, reason)
            if collider:
                yield from (Claim(a, b, False, reason), Claim(c, b, False, reason))


def _far_ends(marks: Marks, a: int, b: int, c: int) -> list[int]:
    """Where the shortest discriminating paths that end in a, b, c begin."""
    layer, seen = {a}, {a, b, c}
    while layer:
        steps = [(d, node) for node in layer for d in marks.into[node] - seen]
        if ends := {d for d, _ in steps} - marks.around[c]:
            return sorted(ends)
        layer = {d for d, node in steps if d in marks.parents[c] and node in marks.into[d]}
        seen |= layer
    return []


def uncovered_paths(marks: Marks) -> Iterator[Claim]:
    """R9 and R10: a o-> c becomes a --> c where uncovered, potentially directed paths demand it.

    If a were no ancestor of c, such a path to c or to a parent of c would have to begin with an
    arrowhead at a. That is ruled out where it would make a collider at a that the tests deny.
    """
    for a, others in marks.open_ends():
        targets = [c for c in others if a in marks.into[c]]
        steps = sorted(marks.around[a] - marks.into[a])
        if not targets or len(steps) < 2:
            continue
        reach = {b: _uncovered_reach(marks, a, b) for b in steps}
        for c in targets:
            leading = [b for b in steps if c in reach[b]]
            found = [(b, c) for b in leading if marks.is_noncollider(b, a, c)]
            for one, other in () if found else combinations(sorted(marks.parents[c]), 2):
                firsts = ([b for b in steps if parent in reach[b]] for parent in (one, other))
                found += [(b, d) for b, d in product(*firsts) if marks.is_noncollider(b, a, d)]
            if found:
                middle, (left, right) = marks.names[a], (marks.names[v] for v in found[0])
                reason = (
                    f"{middle} is no collider between {left} and {right}, so it is an ancestor of "
                    f"one of them, and through either of {marks.names[c]}"
                )
                yield Claim(a, c, True, reason)


def _uncovered_reach(marks: Marks, a: int, b: int) -> set[int]:
    """Where uncovered, potentially directed paths that begin with a, b can lead."""
    steps, seen = [(a, b)], {(a, b)}
    for before, node in steps:
        for after in marks.around[node] - marks.into[node]:
            if (node, after) not in seen and marks.is_noncollider(before, node, after):
                seen.add((node, after))
                steps.append((node, after))
    return {node for _, node in steps}
