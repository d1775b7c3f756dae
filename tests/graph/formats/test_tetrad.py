"""Tetrad's files, as its versions write them."""

import pytest

import causalkit as ck
from causalkit.graph.formats.knowledge import read_knowledge


@pytest.mark.parametrize(
    "shares",
    [
        "nil:0.0 ta:0.9 at:0.1",
        "dd nl nil:0.0 ta:0.97 at:0.01 ca:0.0 ac:0.01 cc:1.0E-2 aa:0.0 tt:0.0",
        "ta:0,9 at:0,1 pl",
        "[a --> b]:0.9000;[no edge]:0.1000",
    ],
)
def test_a_bootstraps_shares_follow_an_edge(shares, tmp_path):
    text = f"Graph Nodes:\na;b;ta:1\n\nGraph Edges:\n1. a --> b {shares}\n2. b --> ta:1 {shares}\n"
    (tmp_path / "graph.txt").write_text(text)
    edges = ck.read_graph(tmp_path / "graph.txt").edges
    assert set(edges) == {("a", "b", "-->"), ("b", "ta:1", "-->")}


@pytest.mark.parametrize(
    ("lines", "tiers"),
    [
        ("1 age\n2 *", [{"age"}, {"lab1", "lab2", "y"}]),
        ("2 *\n1 age", [{"age"}, {"lab1", "lab2", "y"}]),
        ("1 age\n2 *\n3 y", [{"age"}, {"lab1", "lab2"}, {"y"}]),
        ("1 lab*\n2 *", [{"lab1", "lab2"}, {"age", "y"}]),
        ("1 lab1\n2 lab*", [{"lab1"}, {"lab2"}]),
        ("1 age y\n2 y", [{"age"}, {"y"}]),
    ],
)
def test_a_star_takes_the_variables_that_nothing_narrower_places(lines, tiers, tmp_path):
    (tmp_path / "rules.txt").write_text("/knowledge\naddtemporal\n" + lines)
    knowledge = read_knowledge(tmp_path / "rules.txt", ["age", "lab1", "lab2", "y"])
    assert [set(tier) for tier in knowledge.tiers] == tiers
