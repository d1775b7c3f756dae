"""Many DAGs walked at once, against networkx on each alone."""

from collections import Counter
from itertools import permutations

import networkx as nx
import numpy as np
import pytest

import causalkit as ck
from causalkit.analysis.effects.dags import Dags
from causalkit.graph.draws import Dag

SIZE = 7


def expected(graph, x, y):
    below, after = (nx.descendants(graph, each) | {each} for each in (x, y))
    on_paths = (below & nx.ancestors(graph, y) | {y}) - {x}
    optimal = {parent for node in on_paths for parent in graph.pred[node]} - below
    given = (set(graph.pred[x]) - after) | optimal
    return tuple(sorted(given)), tuple(sorted({*given, *graph.pred[y]} - {x})), x in after


@pytest.mark.parametrize("seed", range(3))
def test_each_draw_gets_the_plan_of_its_own_dag(seed):
    rng, counts, drawn = np.random.default_rng(seed), Counter(), []
    for count in rng.integers(1, 12, 15).tolist():
        order = rng.permutation(SIZE)
        arrows = order[np.argwhere(np.triu(rng.random((SIZE, SIZE)) < 0.4, 1))].tolist()
        counts[Dag.of(ck.Pattern(SIZE, arrows))] += count
        drawn.append((graph := nx.DiGraph(arrows), count))
        graph.add_nodes_from(range(SIZE))
    dags = Dags(counts)
    for x, y in permutations(range(SIZE), 2):
        found, wanted = Counter(), Counter()
        for plan, draws in dags.plans(x, y):
            found[plan.given, plan.direct, plan.reverse] += draws.bit_count()
            assert set(dags.one_of(draws).parents[y]) - {x} <= set(plan.direct)
        for graph, count in drawn:
            wanted[expected(graph, x, y)] += count
        assert found == wanted
