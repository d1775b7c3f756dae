"""The pairs that no set of observed variables separates: those that an inducing path joins."""

from itertools import combinations

from causalkit.graph.pattern import Pair, Pattern


def inseparable_pairs(dag: Pattern, observed: int) -> tuple[list[int], set[Pair]]:
    """Each node's ancestors and itself, as bits; and the pairs, with the lower number first.

    The hidden nodes come last. Two variables are inseparable if, among their ancestors, hidden
    causes connect one to the other or to a child of the other (Hu and Evans 2020).
    """
    ancestors = [0] * len(dag)
    sources: dict[int, set[int]] = {}  # the nodes that reach each by way of hidden ones only
    for v in dag.causal_order():
        ancestors[v], sources[v] = 1 << v, set(dag.parents[v])
        for parent in dag.parents[v]:
            ancestors[v] |= ancestors[parent]
            if parent >= observed:
                sources[v] |= sources[parent]
    reached: dict[int, set[int]] = {}
    for v in range(observed):
        for source in sources[v]:
            if source >= observed:
                reached.setdefault(source, set()).add(v)

    def district(start: int, among: int) -> set[int]:
        found, queue = {start}, [start]
        for v in queue:
            for source in sources[v] & reached.keys():
                fresh = [u for u in reached[source] - found if among >> u & 1]
                found.update(fresh)
                queue += fresh
        return found

    pairs: set[Pair] = set()
    confounded = set().union(*reached.values())
    for y in range(observed):
        for member in district(y, ancestors[y]) if y in confounded else (y,):
            ends = (x for x in (member, *sources[member]) if y != x < observed)
            pairs.update((x, y) if x < y else (y, x) for x in ends)
    while confounded:
        confounded -= (whole := district(min(confounded), -1))
        for x, y in combinations(sorted(whole), 2):
            if (x, y) not in pairs and y in district(x, ancestors[x] | ancestors[y]):
                pairs.add((x, y))
    return ancestors, pairs
