"""Answers for a table with a category whose levels have no order."""

import json
from html import unescape
from pathlib import Path

import attrs
import numpy as np
import pytest

import causalkit as ck
from causalkit.report.evidence import Evidence
from causalkit.report.strength import strengths
from causalkit.report.styles import NEUTRAL, Stroke, by_evidence
from oracles.authoring import workbench  # noqa: F401


def columns(rows=400):
    """dose --> level --> pain <-- site, and treated --> level."""
    rng = np.random.default_rng(0)
    site, treated = rng.integers(3, size=rows), rng.integers(2, size=rows)
    dose, noise = rng.normal(size=rows), rng.normal(size=(2, rows))
    level = 2 * dose - treated + noise[0]
    return {
        "site": np.array(["east", "north", "west"])[site].tolist(),
        "treated": np.array(["no", "yes"])[treated].tolist(),
        "dose": dose,
        "level": level,
        "pain": level + np.array([0, 3, 1])[site] + noise[1],
    }


COLUMNS = columns()
DATA = ck.Data.read(COLUMNS)
ARROWS = [("dose", "level"), ("treated", "level"), ("level", "pain"), ("site", "pain")]
DAG = ck.Graph(DATA.names, ARROWS)


def known(problem):
    return ck.Graph(problem.data.names, ARROWS)


known.kinds = ("number", "ordinal", "category")


def slopes():
    """Those of level on dose and treated, by least squares."""
    design = np.column_stack([COLUMNS["dose"], np.equal(COLUMNS["treated"], "yes"), np.ones(400)])
    return np.linalg.lstsq(design, COLUMNS["level"], rcond=None)[0][:2]


def test_each_arm_is_set_against_the_first():
    site = ck.effect(DATA, DAG, "site", "pain")
    assert [each.change for each in site.contrasts] == [("east", "north"), ("east", "west")]
    assert [each.estimate for each in site.contrasts] == pytest.approx([3, 1], abs=0.25)
    between = ck.effect(DATA, DAG, "site", "pain", change=("west", "NORTH"))
    assert between.estimate == pytest.approx(site.estimate - site.contrasts[1].estimate)
    assert between.low == between.high == pytest.approx(between.estimate)


def test_a_table_of_all_effects_has_no_figure_for_a_category():
    everything = ck.total_effects(DATA, DAG)
    assert np.isnan(everything["site", "pain"].low) and everything["pain", "site"] == (0, 0)
    assert everything["dose", "pain"].low == pytest.approx(2, abs=0.15)


@pytest.mark.parametrize("graph", [DAG, DAG.cpdag()])
def test_an_effect_that_no_category_enters_is_the_regressions(graph):
    dose, treated = (ck.effect(DATA, graph, cause, "level") for cause in ("dose", "treated"))
    assert [dose.low, treated.high] == pytest.approx(slopes())
    assert treated.notes == ("In 'treated', 'no' is 0 and 'yes' is 1.",)
    assert ck.effect(DATA, graph, "pain", "dose").total == (0, 0)


def test_a_category_may_show_that_an_edge_of_a_pag_hides_no_cause():
    pag = ck.Graph.from_edges([("site", "dose", "<->"), ("dose", "level")])
    slope = np.polyfit(COLUMNS["dose"], COLUMNS["level"], 1)[0]
    assert ck.effect(DATA, pag, "dose", "level").low == pytest.approx(slope)


def test_the_ways_out_work():
    order = ck.Data.read(COLUMNS, ordinal={"site": ["east", "west", "north"]})
    fit = ck.fit(order, DAG)
    assert fit.coefficients["site", "pain"] == pytest.approx(1.5, abs=0.15)
    assert "In 'site', one unit is one step along 'east', 'west', 'north'." in fit.notes
    adjusted = ck.fit(ck.Data.read(COLUMNS, adjust=["site"]), ck.Graph.from_edges(ARROWS[:3]))
    assert adjusted.coefficients["level", "pain"] == pytest.approx(1, abs=0.05)


def test_only_the_edges_of_an_unordered_category_have_no_sign_and_no_width():
    found = strengths(DATA, DAG, DAG.edges)
    sd = np.std([COLUMNS["dose"], np.equal(COLUMNS["treated"], "yes")], axis=1)
    assert [edge.source for edge in found] == ["dose", "level", "treated"]
    assert [found[name, "level", "-->"].low for name in ("dose", "treated")] == pytest.approx(
        slopes() * sd / COLUMNS["level"].std()
    )
    styled = by_evidence(DAG.edges, Evidence(found), labelled=True)
    of_site = [(link.stroke, link.label) for link in styled.links if link.edge.source == "site"]
    assert of_site == [(Stroke(colour=NEUTRAL), ())]
    assert "treated from 'no' to 'yes'" in styled.captions[1] and "'site'" in styled.captions[2]


def test_a_number_beside_a_category_has_its_coefficient_with_the_levels_held_fixed():
    level, pain = COLUMNS["level"], COLUMNS["pain"]
    dummies = np.equal.outer(COLUMNS["site"], ["east", "north", "west"])
    slope = np.linalg.lstsq(np.column_stack([level, dummies]), pain)[0][0]
    found = strengths(DATA, DAG, DAG.edges)["level", "pain", "-->"]
    assert found == pytest.approx([slope * level.std() / pain.std()] * 2, abs=1e-3)


def test_collinear_numbers_cost_a_picture_only_its_signs():
    data = ck.Data.read({**COLUMNS, "pain": COLUMNS["dose"] + COLUMNS["level"]}, exclude=["site"])
    assert len(ck.plot(ck.Graph.from_edges(ARROWS[:3]), data=data).edges) == 3


@pytest.mark.parametrize("reload", [False, True])
def test_a_result_prints_draws_and_reports(reload):
    ck.register("search", "known")(known)
    result = ck.discover(DATA, ck.Algorithm("known"))
    if reload:
        result = ck.Result.from_dict(json.loads(json.dumps(result.to_dict())))
    assert str(result).startswith("known: 400 rows, 5 variables, 4 edges")
    assert "From 400 rows" in result._repr_html_() and len(result.plot().edges) == 4
    assert ("(--data)" in result.plot().svg) == reload
    assert "site --> pain" in result.export(format="tetrad") + result.explain("site", "pain")
    result.report("page.html")
    page = unescape(Path("page.html").read_text(encoding="utf-8"))
    assert ("There are no equations. This fit needs the rows" in page) == reload
    assert ("site from east to north" in page) != reload


@pytest.mark.parametrize("exclude", [[], ["site"]], ids=["three levels", "two levels"])
def test_resamples_get_no_moments_that_the_search_does_not_ask_for(exclude):
    dose = np.where(np.arange(400) % 9, COLUMNS["dose"], np.nan)
    seen = []

    def search(problem):
        seen.append((problem.data.row_count, problem.data.moments_made))
        return ck.Graph(problem.data.names, ARROWS[:3])

    search.kinds = known.kinds
    data = ck.Data.read({**COLUMNS, "dose": dose}, exclude=exclude)
    assert ck.bootstrap(data, ck.Algorithm(search), 3).directed("dose", "level") == 1
    assert seen == [(300, False)] * 3


def test_a_stability_range_is_given_where_the_effect_is():
    stability = ck.bootstrap(DATA, ck.Algorithm(known), 20)
    found = stability.effect("dose", "level")
    assert 1.8 < found.low < slopes()[0] < found.high < 2.2
    assert 1.7 < stability.effect("dose", "pain").low < 2.1
    saved = attrs.evolve(ck.discover(DATA, ck.Algorithm(known)), stability=stability)
    with pytest.warns(UserWarning), pytest.raises(ck.DataError, match="needs the table"):
        ck.Result.from_dict(saved.to_dict()).stability.effect("dose", "level")


def test_a_page_with_resamples_has_each_note_once():
    stability = ck.bootstrap(DATA, ck.Algorithm(known), 2)
    ck.discover(DATA, ck.Algorithm(known)).report("page.html", stability=stability)
    page = unescape(Path("page.html").read_text(encoding="utf-8"))
    assert [page.count(note) for note in stability.notes] == [1]


def test_a_resample_that_the_search_refuses_is_drawn_again():
    rows = np.column_stack([np.random.default_rng(0).normal(size=(40, 3)), np.eye(40)[:, 1:10]])
    rows[1:, 2] = rows[1:, 1]
    assert ck.bootstrap(rows, "pc", 8).adjacent("x1", "x2") == 1
