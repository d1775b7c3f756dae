"""How many effects a page works out. A count, unlike a clock, gives the same page everywhere."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import permutations

import numpy as np

from causalkit.data.data import Data
from causalkit.report.page.contents import EVERY_PAIR, Contents

Pair = tuple[str, str]

# One unit is an effect among complete numbers in 1,000 rows, about 2.5 ms. A logit and the filling
# of holes were timed against that. A narrow table gets enough for every pair of a survey of 28
# items with holes; a wide one, whose pairs could never all be had, enough for most of its edges.
_NARROW, _WIDE, _LOGIT, _HOLES = 10_000, 4000, 4, 6


def affordable(contents: Contents, pairs: Iterable[Pair]) -> list[Pair]:
    """The first of these that the page's effort pays for."""
    if (data := contents.data) is None:
        return []
    left = contents.effort * (_NARROW if data.p <= EVERY_PAIR else _WIDE)
    unit, chosen = _unit(data), []
    for cause, effect in pairs:
        logit = effect in data.unordered or len(data.levels[effect]) == 2
        left -= unit * (_LOGIT if logit and data.has_rows else 1)
        if left < 0:
            break
        chosen.append((cause, effect))
    return chosen


def _unit(data: Data) -> float:
    rows, holes = (data.row_count, np.isnan(data.values).any()) if data.has_rows else (0, False)
    wide = 1 + max(data.p - EVERY_PAIR, 0) / 500  # the likely graphs are searched for each pair
    return (0.5 + rows / 2000) * wide * (_HOLES if holes else 1)


def by_interest(contents: Contents) -> Iterator[Pair]:
    """(cause, effect): the edges, strongest first, then ever longer chains, then all the rest."""
    seen, causes = set[Pair](), defaultdict[str, list[str]](list)
    edges = contents.evidence.strongest_first(contents.graph.edges)
    for a, b, mark in edges:
        causes[b] += [a] * (mark != "<->")
        causes[a] += [b] * (mark[0] == mark[-1] != ">")
    level = [(a, b) for x in edges for a, b in (x[:2], x[1::-1]) if a in causes[b]]
    extra = [pair for x in (*edges, *contents.near_misses) for pair in (x[:2], x[1::-1])]
    rest = permutations(contents.graph.nodes, 2) if len(contents.graph.nodes) <= EVERY_PAIR else ()

    def fresh(pairs: Iterable[Pair]) -> Iterator[Pair]:
        for a, b in pairs:
            if a != b and (a, b) not in seen and not contents.window.lag(b):
                seen.add((a, b))
                yield a, b

    while level := list(fresh(level)):
        yield from level
        level = [(earlier, b) for a, b in level for earlier in causes[a]]
    yield from fresh([*extra, *rest])
