from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import causalkit as ck
from causalkit.analysis.stability.consensus import consensus


def agreed(votes, hidden=False, **knowledge):
    votes = {tuple(pair): Counter(marks) for pair, marks in votes.items()}
    graph = consensus("abc", votes, 5, ck.Knowledge(**knowledge), hidden)
    return {str(edge) for edge in graph.edges}


@pytest.mark.parametrize(
    ("marks", "edge"),
    [
        ({"-->": 5}, None),
        ({"-->": 4, "<--": 2}, "a --> b"),
        ({"<--": 4, "---": 3}, "b --> a"),
        ({"-->": 3, "<--": 3}, "a --- b"),
        ({"-->": 4, "<--": 3, "---": 2}, "a --- b"),
        ({"-->": 3, "o->": 3, "o-o": 4}, "a o-> b"),
        ({"<--": 3, "<->": 3, "o-o": 4}, "b o-> a"),
        ({"<-o": 3, "o->": 3, "<->": 4}, "a <-> b"),
        ({"<-o": 5, "o->": 5}, "a o-o b"),
    ],
)
def test_a_mark_needs_a_majority(marks, edge):
    assert agreed({"ab": marks}, hidden="o" in "".join(marks)) == {edge} - {None}


CYCLE = {"ab": {"-->": 6}, "bc": {"-->": 8}, "ac": {"<--": 7}}


def test_the_weakest_arrow_of_a_cycle_gives_way():
    assert agreed(CYCLE) == {"b --> c", "c --> a", "a --- b"}
    assert agreed(CYCLE, hidden=True) == {"b --> c", "c --> a", "a o-o b"}
    assert agreed(CYCLE, forbidden=[("b", "a")]) == {"b --> c", "c --> a"}


def test_no_arrowhead_points_at_an_ancestor():
    chain = {"ab": {"-->": 6}, "bc": {"-->": 8}, "ac": {"<->": 7}}
    assert agreed(chain, hidden=True) == {"a --> b", "b --> c", "a o-> c"}
    chain = {"ab": {"<--": 6}, "bc": {"<--": 8}, "ac": {"<->": 7}}
    assert agreed(chain, hidden=True) == {"b --> a", "c --> b", "c o-> a"}


@given(st.integers(0, 999), st.sampled_from([0, 0.2, 0.5]))
def test_the_consensus_of_any_dags_obeys_the_knowledge(seed, threshold):
    def any_dag(problem):
        dag, rng = problem.start(problem.allowed), problem.rng()
        for a, b in rng.permutation(np.argwhere(problem.allowed)).tolist():
            if not dag.path(b, a):
                dag.orient(a, b)
        return ck.Graph.from_pattern(dag, problem.data.names, "dag")

    rng = np.random.default_rng(seed)
    pairs = [(f"x{a}", f"x{b}") for a, b in rng.permutation(np.argwhere(1 - np.eye(5)))]
    knowledge = ck.Knowledge(required=pairs[:1], forbidden=pairs[1:9])
    stability = ck.bootstrap(
        rng.normal(size=(30, 5)), ck.Algorithm(any_dag), 7, seed, knowledge=knowledge, n_jobs=1
    )
    assert knowledge.violation(stability.consensus(threshold)) is None
