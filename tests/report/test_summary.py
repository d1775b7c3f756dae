import causalkit as ck
from causalkit.report.summary import graph_lines

GRAPH = ck.Graph.from_edges([("a", "b")])


def test_an_unsure_direction_is_shown_beside_a_sure_link():
    marks = {"-->": 0.55, "<--": 0.3, "---": 0.15}
    assert graph_lines(GRAPH, lambda a, b: marks, {"tie": [("a", "b")]})[:2] == [
        "           linked   -->   <--",
        "  a --> b    1.00  0.55  0.30  tie",
    ]


def test_no_probabilities_no_heading():
    assert graph_lines(GRAPH, lambda a, b: None, {}) == ["  a --> b", ""]


def test_a_result_prints_the_probabilities_of_its_directions():
    result = ck.discover(ck.example(), columns=["bmi", "bp", "ltg", "progression"])
    for edge, line in zip(result.graph.edges, result.summary().split("\n")[3:], strict=False):
        chance = result.probability(edge.source, edge.target)
        shares = chance.adjacent, chance.forward, chance.backward
        assert line.split()[3:] == [f"{share:.2f}" for share in shares]
