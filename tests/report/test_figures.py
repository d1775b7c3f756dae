"""The answers that a page stores are the library's, and tell nothing of any one row."""

import re
from itertools import permutations

import numpy as np
import pytest

import causalkit as ck
from causalkit.report.page.charts import ticks
from oracles.pages import sections, stored, value_of, written
from oracles.reported import given, mixed, pag, series, staff


@pytest.fixture(scope="module")
def page_of(tmp_path_factory):
    made = {}

    def page(result):
        if result not in made:
            made[result] = written(result, tmp_path_factory.mktemp("page"))
        return made[result]

    return page


def key(result, a, b):
    return f"{result.graph.index(a)},{result.graph.index(b)}"


def figures(row):
    ends = row[2].split(" to ")
    return [value_of(each) for each in (row[1], ends[0], ends[-1])]


@pytest.mark.parametrize("make", [mixed, series, pag])
def test_every_effect_and_ranking(make, page_of):
    result, compared = make(), 0
    facts = stored(page_of(result))
    outcomes = [name for name in result.graph.nodes if ":" not in name]
    for cause, outcome in permutations(result.graph.nodes, 2):
        if outcome not in outcomes:
            continue
        answer = facts["effects"][key(result, cause, outcome)]
        try:
            effect = result.effect(cause, outcome)
        except ck.GraphError as error:
            assert answer == {"notes": [str(error)]}
            continue
        expected = {"total": (effect.estimate, effect.interval), **effect.parts}
        slack = max(map(abs, effect.interval)) / 1000
        assert [row[0].lower() for row in answer["parts"][1:]] == list(expected)
        rows = answer["parts"][1:] + answer["contrasts"][1:]
        contrasts = [each[2:] for each in effect.contrasts if len(effect.contrasts) > 1]
        for row, (estimate, interval) in zip(rows, [*expected.values(), *contrasts], strict=True):
            assert figures(row) == pytest.approx([estimate, *interval], rel=0.006, abs=slack)
            compared += 1
    assert compared > 20
    for outcome in outcomes:
        rows = facts["drivers"][result.graph.index(outcome)]["rows"]
        assert [(facts["names"][at], size) for at, size, *_ in rows] == [
            (each.cause, f"{each.size:.2f}") for each in result.total_effects(on=outcome)
        ]
        assert [row[2] for row in rows] == sorted((row[2] for row in rows), reverse=True)


def test_a_curve_read_off_its_axes_is_the_response(page_of):
    result = mixed()
    [chart] = stored(page_of(result))["mechanisms"][key(result, "age", "age squared")]["charts"]
    labels = re.findall(
        r'<text x="(.*?)" y="(.*?)"[^>]*?( text-anchor="middle")?>(.*?)<', chart["svg"]
    )
    across = [(float(x), value_of(text)) for x, _, centred, text in labels if centred]
    up = [(float(y) - 0.35 * 11, value_of(text)) for _, y, centred, text in labels if not centred]
    *_, band, line = (
        np.array(re.findall(r"-?[\d.]+", path), dtype=float).reshape(-1, 2)
        for path in re.findall('<path d="(.*?)"', chart["svg"])
    )
    to_x, to_y = (np.poly1d(np.polyfit(*zip(*each, strict=True), 1)) for each in (across, up))
    response = result.fit().response("age", "age squared")
    assert to_x(line[:, 0]) == pytest.approx(response.grid, abs=0.1)
    assert to_y(line[:, 1]) == pytest.approx(response.mean[:, 0], abs=1)
    assert to_y(band[:, 1]) == pytest.approx([*response.low[:, 0], *response.high[::-1, 0]], abs=1)


def test_levels_are_the_response(page_of):
    result = mixed()
    [chart] = stored(page_of(result))["mechanisms"][key(result, "department", "salary")]["charts"]
    _, _, mean, low, high = result.fit().response("department", "salary")
    shown = [list(map(value_of, re.findall(r"[\d,.]+", words))) for _, words, _ in chart["rows"]]
    assert shown == pytest.approx(np.hstack([mean, low, high]), abs=0.5)


@pytest.mark.parametrize("ends", [(0, 1), (-3e-7, 4e-7), (1e9, 1e9 + 3), (-0.2, 17_000)])
def test_ticks_are_few_and_inside(ends):
    marks = ticks(*ends, 5)
    assert 2 <= len(marks) <= 6 and ends[0] <= marks[0] < marks[-1] <= ends[1]


def test_the_page_holds_no_rows(page_of):
    html = page_of(mixed())
    text = " ".join(sections(html).values()) + str(stored(html))
    seen = set(re.findall(r"\d+", text.replace(",", "")))
    assert sum(f"{cell:.0f}" in seen for cell in staff()["salary"]) <= 2  # of 300, by chance


def test_a_low_effort_keeps_the_strongest_edges_and_says_so(tmp_path):
    result = mixed()
    facts = stored(written(result, tmp_path, effort=0.00016))
    strongest = {key(result, "age", "salary"), key(result, "age", "age squared")}
    assert facts["effects"].keys() == strongest and "--effort" in facts["unknown"]


@pytest.mark.filterwarnings("ignore:The saved recipe")
def test_a_saved_result_says_which_answers_need_the_table(tmp_path):
    result = ck.Result.from_dict(mixed().to_dict())
    html = written(result, tmp_path)
    assert "--data" in str(stored(html)["effects"][key(result, "department", "salary")])


def test_the_form_of_the_model_and_a_contradicted_mixed_table(page_of, tmp_path):
    forms = {str(mixed().fit().mechanisms[name]) for name in ("salary", "left")}
    assert all(form in sections(page_of(mixed()))["assumptions"] for form in forms)
    wrong = given(ck.Graph(mixed().graph.nodes, [("department", "salary")]), mixed().data)
    words = sections(written(wrong, tmp_path, effort=0))["summary"]
    assert "Do not rely" in words and "plainly contradicts" in words


def test_a_series_is_not_blamed_for_the_links_in_its_past(page_of):
    assert "It fits the table by the usual measures" in sections(page_of(series()))["summary"]


def test_a_report_tells_its_progress_and_refuses_a_bad_effort(tmp_path):
    told = []
    written(series(), tmp_path, effort=0.0002, progress=lambda *step: told.append(step))
    assert told[:2] == [("effects", 0, 3), ("effects", 1, 3)] and told[-1][0] == "mechanisms"
    with pytest.raises(ck.OptionError, match="effort must be"):
        written(series(), tmp_path, effort="high")
