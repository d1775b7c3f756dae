"""Edges that only variables beyond the neighbours can remove, as hidden causes may bring about.

If any set separates x and y then D-SEP(x, y) does (Spirtes, Glymour and Scheines 2000): what x
reaches by paths of colliders, all of them ancestors of x or y. The same goes for D-SEP(y, x). So an
edge that outlived PC's search is in doubt only if both sets reach beyond the neighbours. Then
neither x nor y is the other's ancestor, for the D-SEP of the later one would be just its parents.
"""

from itertools import accumulate

import numpy as np

import causalkit as ck
from causalkit_plugins.searches.constraint.colliders import Evidence, draw_colliders
from causalkit_plugins.searches.constraint.skeleton import Skeleton
from causalkit_plugins.searches.constraint.tester import Pools


def thin_by_possible_d_sep(skeleton: Skeleton, evidence: list[Evidence]) -> bool:
    """Test the edges in doubt given subsets of Possible-D-SEP, and say whether any went.

    `evidence` is on the skeleton's unshielded triples.
    """
    tester, doubtful, lists = skeleton.tester, [], []
    # Even where an edge is false, these marks tell the truth about ancestors: a variable whose
    # addition makes a pair dependent is an ancestor of neither, and one that is needed to separate
    # them is an ancestor of one (Claassen and Heskes 2011).
    marks = skeleton.marks()
    retested = [each for each in evidence if each.sets_without or each.sets_with]
    draw_colliders(marks, retested, "max-p", tester.problem.expired)
    ck.orient(marks, "local", expired=tester.problem.expired)
    for x, y in skeleton.open_edges().tolist():
        if tester.problem.expired():
            return False
        # Where even the neighbours had too many subsets, more variables are of no use.
        if not {x, y} <= tester.crowded and (pools := _possible_d_seps(marks, x, y)):
            doubtful.append((x, y))
            lists += [sorted(pool, key=marks.rank.__getitem__) for pool in pools]
    if not doubtful:
        return False
    bounds = np.array([0, *accumulate(map(len, lists))])
    both = Pools(np.array([v for pool in lists for v in pool]), bounds)
    edges, sides = np.array(doubtful), np.arange(len(lists)).reshape(-1, 2)
    size = 0
    while tester.has_sets(both, size := size + 1):
        left = ~skeleton.separate(edges, size, both, sides)
        edges, sides = edges[left], sides[left]
    return len(edges) < len(doubtful)


def _possible_d_seps(marks: ck.Marks, x: int, y: int) -> list[set[int]] | None:
    """Supersets of D-SEP(x, y) and D-SEP(y, x), unless the neighbours hold one of them."""
    if y not in _spouses(marks, x):
        return None
    ancestors = {x: _possible_ancestors(marks, x, y), y: _possible_ancestors(marks, y, x)}
    either, pools = ancestors[x] | ancestors[y], []
    for near, far in ((x, y), (y, x)):
        # The first collider has an arrowhead from `near`, so it is an ancestor of `far`.
        steps = [(near, z) for z in _spouses(marks, near) & ancestors[far]]
        seen = set(steps)
        for before, node in steps:
            for after in (marks.around[node] & either) - marks.children[node]:
                if after != before and not marks.is_noncollider(before, node, after):
                    step = node, after
                    if step not in seen and after not in marks.parents[node]:
                        steps.append(step)
                    seen.add(step)
        beyond = {node for _, node in seen} - marks.around[near]
        if not beyond:
            return None
        pools.append(beyond | (marks.around[near] & either))
    return pools


def _spouses(marks: ck.Marks, node: int) -> set[int]:
    """The neighbours whose edge may have two arrowheads."""
    return marks.around[node] - marks.parents[node] - marks.children[node]


def _possible_ancestors(marks: ck.Marks, node: int, barred: int) -> set[int]:
    found, layer = {node, barred}, {node}
    while layer:
        layer = {a for b in layer for a in marks.around[b] if b not in marks.into[a]} - found
        found |= layer
    return found - {node, barred}
