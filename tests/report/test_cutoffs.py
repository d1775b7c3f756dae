"""How a picture shows doubt, and what it leaves out."""

import numpy as np
import pytest

import causalkit as ck
from causalkit.report.evidence import Evidence
from causalkit.report.styles import NEUTRAL
from oracles.authoring import run
from oracles.drawn import Drawn
from oracles.reported import mixed, pag, staff


def sizes(result):
    graph, data = result.graph, result.data
    return Evidence().measuring(data, graph, graph.edges, sizes=True).sizes


def test_an_unsure_direction_is_hollow_and_has_its_figure():
    drawn = Drawn(mixed().plot())
    heads = {edge[:2]: line.marks[0][1]["fill"] for edge, line in drawn.lines.items()}
    assert [pair for pair, fill in heads.items() if fill == "#ffffff"] == [("salary", "left")]
    assert drawn.labels["salary", "left", "-->"].endswith("this way 61%")
    assert drawn.labels["commute", "left", "-->"].endswith("link 72%")
    assert "link 98%, as drawn 61%, reversed 37%" in drawn.line("salary", "left").title
    assert "direction unsure" in drawn.footer


def test_near_misses_are_dotted_and_only_on_request():
    result = mixed()
    drawn, miss = Drawn(result.plot(near_misses=True)), ("commute", "department", "...")
    assert set(drawn.lines) == {*result.plot().edges, miss}
    assert "stroke-dasharray" in drawn.lines[miss].style and not drawn.lines[miss].marks
    assert drawn.labels[miss] == "link 45%" and "near miss" in drawn.footer
    assert miss in result.plot(near_misses=True, around="commute").edges


def test_weak_and_unsure_edges_are_hidden_and_counted(found):
    beta = found.fit().standardised
    picture = found.plot(min_strength=0.5)
    assert {frozenset(x[:2]) for x in picture.edges} == {
        frozenset(pair) for pair, value in beta.items() if abs(value) >= 0.5
    }
    assert f"Not drawn: {4 - len(picture.edges)} edge" in Drawn(picture).footer
    sure = mixed().plot(min_support=0.9)
    assert set(mixed().graph.edges) - set(sure.edges) == {("commute", "left", "-->")}
    assert "1 edge with a link under 90%" in Drawn(sure).footer


def test_a_category_s_size_is_the_root_of_its_partial_r2():
    table = staff()
    dummies = table["department"][:, None] == np.unique(table["department"])
    with_it, without = (
        np.linalg.lstsq(np.column_stack([table["age"], rest]), table["salary"])[1][0]
        for rest in (dummies, np.ones(len(dummies)))
    )
    size = sizes(mixed())["department", "salary", "-->"]
    assert size == pytest.approx((1 - with_it / without) ** 0.5, abs=1e-5)


def test_a_curve_has_no_sign_and_is_not_weak():
    curve = "age", "age squared", "-->"
    assert abs(np.corrcoef(staff()["age"], staff()["age squared"])[0, 1]) < 0.3
    drawn = Drawn(mixed().plot(min_strength=0.8))
    assert drawn.labels[curve] == "curve" and drawn.lines[curve].style["stroke"] == NEUTRAL
    assert list(Drawn(mixed().plot()).labels.values()).count("curve") == 1


def test_a_pag_s_sizes_are_partial_correlations():
    result = pag()
    inverse = np.linalg.inv(result.data.select(["a", "c", "b", "d"]).correlation)
    expected = abs(inverse[0, 1]) / (inverse[0, 0] * inverse[1, 1]) ** 0.5
    assert sizes(result)["a", "c", "o->"] == pytest.approx(expected, abs=1e-5)


def test_a_picture_says_what_was_adjusted_for():
    result = ck.discover(staff(), "pc", adjust=["department"], exclude=["left"])
    for each in (result, ck.Result.from_dict(result.to_dict())):
        assert "Adjusted for 'department'" in Drawn(each.plot()).footer


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"min_support": 90}, "at most 1"),
        ({"min_strength": -1}, "at least 0"),
        ({"min_support": 0.5}, "needs probabilities or resamples"),
        ({"near_misses": True}, "needs probabilities or resamples"),
        ({"min_strength": 0.1}, "needs the table"),
        ({"min_strength": 0.1, "against": ck.Graph("ab", [])}, "takes no cut-off"),
    ],
)
def test_mistakes_are_named(options, words):
    with pytest.raises(ck.OptionError, match=words):
        ck.plot(ck.Graph.from_edges([("a", "b")]), **options)


def test_the_command_takes_the_same_cut_offs(tmp_path):
    run("discover table.csv -a ges --bootstrap 3 --jobs 1 -o result.json")
    run("plot result.json -o out.svg --min-strength 0.6 --min-support 0.5 --near-misses")
    picture = ck.Result.load("result.json").plot(
        min_strength=0.6, min_support=0.5, near_misses=True
    )
    assert (tmp_path / "out.svg").read_text("utf-8") == picture.svg and "Not drawn" in picture.svg
