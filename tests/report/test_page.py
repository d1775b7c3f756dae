import re
from html import unescape

import attrs
import numpy as np
import pytest

import causalkit as ck
from causalkit.evaluation import random_model
from causalkit.recipe import Recipe
from oracles.drawn import result_of, table_of
from oracles.pages import sections, stored, written
from oracles.reported import given, mixed, pag


def test_the_figures_are_the_fit_s(found, tmp_path):
    words, fit = sections(written(found, tmp_path)), found.fit()
    rain, sun = fit.coefficients["rain", "wet"], fit.coefficients["sun", "wet"]
    assert (
        f"+ {rain:.4g} × rain − {-sun:.4g} × sun + noise|{fit.r2['wet']:.2f}" in words["equations"]
    )
    (low, high), beta = fit.intervals["rain", "wet"], fit.standardised["rain", "wet"]
    assert f"rain|{rain:.4g}|{low:.3g} to {high:.3g}|{beta:.2f}|" in words["equations"]
    assert words["equations"].count("(direction chosen)") == 1
    assert all(note in words["equations"] for note in fit.notes)
    assert f"rain → wet causes|{beta:.2f}|" in words["edges"]
    assert "kite — wind linked, direction undecided|–|" in words["edges"]
    for figure in (
        f"{fit.chi2:.1f}on {fit.df} degrees",
        f"CFI{fit.cfi:.3f}",
        f"SRMR{fit.srmr:.3f}",
    ):
        assert figure in words["fit"]
    assert str(fit.contradictions()[0]) in words["fit"]
    assert found.assumptions[0] in words["assumptions"]
    assert "not measured" in words["stability"]


def test_stability_lists_the_edges_and_their_rivals(weather, tmp_path):
    stability = ck.bootstrap(weather, "ges", resamples=10, n_jobs=1)
    result = result_of(ck.Graph(weather.names, [("wet", "rain")]), weather)
    words = sections(written(result, tmp_path, stability=stability))["stability"]
    there, back = stability.directed("wet", "rain"), stability.directed("rain", "wet")
    assert back > 0.5 and f"wet → rain|yes|100%|{there:.0%}|{back:.0%}|0%|" in words
    assert "kite and wind|no|100%|" in words


@pytest.mark.parametrize("mark", ["o-o", "---"])
def test_a_graph_with_no_dag_degrades_in_words(weather, tmp_path, mark):
    ring = ["rain", "wet", "sun", "slip", "rain"]
    graph = ck.Graph.from_edges([(*ring[i : i + 2], mark) for i in range(4)], weather.names)
    words = sections(written(result_of(graph, weather), tmp_path))
    assert "No DAG fits this graph" in words["equations"] and "no fit" in words["fit"]
    assert words["edges"].count("|") == 4 and "no coefficients" in words["graph"]


def test_a_result_without_moments_degrades_in_words(found, tmp_path):
    loaded = ck.Result.from_dict(found.to_dict() | {"moments": None})
    assert "Give the table too" in sections(written(loaded, tmp_path))["equations"]


def test_undefined_indices_are_left_out(tmp_path):
    data = ck.Data.from_rows(np.random.default_rng(0).normal(size=(10, 12)))
    words = sections(written(result_of(ck.Graph(data.names, [("x0", "x1")]), data), tmp_path))
    assert "SRMR" in words["fit"] and "RMSEA" not in words["fit"] and "nan" not in words["fit"]


def test_the_recipe_copied_from_the_page_finds_the_graph_again(hostile, tmp_path):
    toml = unescape(re.search('<pre id="toml">(.*?)</pre>', written(hostile, tmp_path), re.S)[1])
    (tmp_path / "recipe.toml").write_text(toml, "utf-8")
    again = Recipe.load(tmp_path / "recipe.toml").run(hostile.data)
    assert (again.graph, again.knowledge) == (hostile.graph, hostile.knowledge)


@pytest.mark.filterwarnings("ignore:The saved recipe")
def test_a_recipe_that_cannot_run_says_so(weather, tmp_path):
    result = ck.discover(weather, ck.Algorithm(search="ftc", filters=[lambda x: abs(x.r) > 0.3]))
    assert "cannot run" in sections(written(result, tmp_path))["recipe"]


def test_the_page_names_the_table_but_not_its_folder(tmp_path):
    data = attrs.evolve(
        table_of([("a", "b", 1.0)]), source=str(tmp_path / "secret" / "my data.csv")
    )
    html = written(ck.discover(data, "ges"), tmp_path)
    assert "discover 'my data.csv' --recipe" in unescape(html) and "secret" not in html


def test_a_large_graph_costs_in_proportion(tmp_path, monkeypatch):
    monkeypatch.setattr(ck.Result, "explain", None)  # each call would take in the whole graph
    sizes = []
    for variables in (160, 400):
        model = random_model(variables, seed=0)
        html = written(result_of(model.graph, model.sample(450)), tmp_path, effort=0.005)
        assert sections(html)["edges"].count("→") == len(model.graph.edges)
        sizes.append(len(html))
    assert sizes[1] < 2.7 * sizes[0] and sizes[1] < 400 * 10_000  # 10 MB at 1,000 variables


def test_the_page_flags_a_tie(weather, tmp_path):
    at = sorted(weather.names).index
    graph = ck.Graph(weather.names, [("wind", "kite")])
    result = result_of(graph, weather, lambda problem: problem.flag_tie(at("wind"), at("kite")))
    assert "decided by a tie" in sections(written(result, tmp_path))["graph"]


def test_a_model_that_fails_every_index_says_so_first(weather, found, tmp_path):
    wrong = result_of(ck.Graph(weather.names, [("rain", "kite")]), weather)
    fit, words = wrong.fit(), sections(written(wrong, tmp_path))
    assert fit.rmsea > 0.06 and fit.cfi < 0.95 and fit.srmr > 0.08
    assert next(iter(words)) == "summary" and "Do not rely on this graph" in words["summary"]
    worst = fit.contradictions()[0]
    for section in ("summary", "notes", "fit"):
        assert "fails every usual measure" in words[section]
        assert f"between {worst.a} and {worst.b}" in words[section]
    assert words["fit"].count("poor") == 3
    right = sections(written(found, tmp_path))
    assert "It fits the table by the usual measures" in right["summary"]
    assert "rain appears to raise wet" in right["summary"] and "poor" not in right["fit"]
    assert "sun appears to lower wet" in right["summary"]
    assert "kite and wind rise together, but" in right["summary"]


def test_link_and_direction_have_their_own_figures(tmp_path):
    words = sections(written(mixed(), tmp_path))
    assert re.search(
        r"salary → left may cause; direction unsure\|.*?\|98%\|61% reversed 37%\|", words["edges"]
    )
    assert re.search(
        r"commute → left may cause; link unsure\|.*?\|72%\|70% reversed 2%\|", words["edges"]
    )
    assert "commute and department|45%|" in words["edges"] and "age and left" not in words["edges"]
    assert "probability): 4 of 5" in words["summary"] and "direction: 3 of 5" in words["summary"]
    assert "salary appears" not in words["summary"]


def test_an_arrow_that_resamples_reverse_is_not_called_a_cause(weather, tmp_path):
    stability = ck.bootstrap(weather, "ges", resamples=5, n_jobs=1)
    result = given(
        ck.Graph(weather.names, [("wet", "rain")]), weather, {("wet", "rain"): (1, 0, 0)}
    )
    html = written(result, tmp_path, stability=stability)
    back = stability.directed("rain", "wet")
    assert "wet → rain may cause; direction unsure" in sections(html)["edges"]
    pair = stored(html)["pairs"][f"{result.graph.index('wet')},{result.graph.index('rain')}"]
    assert back > 0.5 and ["wet ← rain", "0%", f"{back:.0%}"] in pair["shares"]


def test_the_assumptions_hold_the_knowledge_and_the_test(weather, tmp_path):
    rules = {
        "exogenous": (["rain"], "No other variable causes 'rain'"),
        "outcomes": (["slip"], "No other variable is caused by 'slip'"),
        "tiers": ([["sun", "wind"], ["kite"]], "order: 'sun', 'wind'; then 'kite'"),
        "closed_tiers": ([0], "no edges among 'sun', 'wind'"),
        "required": ([("rain", "wet")], "imposed, not found: rain → wet"),
        "forbidden": ([("wet", "sun")], "ruled out: wet → sun"),
        "nonadjacent": ([("kite", "wet")], "no edge: kite and wet"),
    }
    assert rules.keys() == {each.name for each in attrs.fields(ck.Knowledge) if each.init}
    knowledge = ck.Knowledge(**{key: rule for key, (rule, _) in rules.items()})
    result = ck.discover(weather, "pc", alpha=0.02, knowledge=knowledge)
    words = sections(written(result, tmp_path))["assumptions"]
    assert [said for _, said in rules.values() if said not in words] == []
    assert "test likelihood-ratio, at a level of 0.02" in words


@pytest.mark.parametrize("result", [mixed, pag])
def test_numbers_are_written_as_people_do(result, tmp_path):
    html = written(result(), tmp_path)
    text = " ".join(sections(html).values()) + str(stored(html)["pairs"])
    assert not re.findall(r"\de[+-]\d|is 0\.(?!\d)|\bnan\b|\b1 (?:edges|pairs|notes)", text)


def test_changes_and_advice_are_the_library_s(tmp_path):
    rng = np.random.default_rng(0)
    dose, noise, c, d = rng.normal(size=(4, 400))
    site = np.repeat(["<north>", "south"], [250, 150])
    level = dose + noise + 2 * (site == "south")
    table = {"dose": dose, "level": level, "c": c, "d": c + d, "site": site}
    result = ck.discover(table, "ges", environment="site", targets={"<north>": [], "south": ["d"]})
    html = written(result, tmp_path)
    words, changes, advice = sections(html), result.changes, result.advice()
    assert {x.variable: x.failed for x in changes} == {"d": True, "level": False}
    for change in changes:
        said = "no change was seen" if change.failed else r"\(off target\)"
        row = rf"south.*{said}: {change.variable} {change.probability:.0%}"
        assert re.search(row, words["changes"])
        [line] = stored(html)["variables"][result.graph.index(change.variable)]["changes"]
        assert line.endswith(f"{change.probability:.0%}.")
    assert "1 variable behaved differently" in words["summary"] and advice.questions
    for a, b, gain, yes, *_ in advice.questions:
        assert f"Does {a} come before {b}? If so, forbid {b} → {a}" in words["what-next"]
        assert f"|{yes:.0%}|{gain:.1f}|" in words["what-next"]
    assert all(f"{x}|{gain:.1f}|" in words["what-next"] for x, gain in advice.experiments)
    assert not {"changes", "what-next"} & sections(written(pag(), tmp_path)).keys()


def test_toss_ups_and_hidden_causes_are_told_apart_from_other_lines(weather, tmp_path):
    at = sorted(weather.names).index
    lines = {
        ("kite", "wind"): (0, 0, 1),
        ("rain", "wet"): (0.48, 0.5, 0.02),
        ("slip", "sun"): (0, 0, 1),
    }

    def record(problem):
        problem.report_probabilities({(at(a), at(b)): x for (a, b), x in lines.items()})
        problem.details["confounded"] = [["sun", "slip"]]

    graph = ck.Graph.from_edges([(*pair, "---") for pair in lines], weather.names)
    words = sections(written(result_of(graph, weather, record), tmp_path, effort=0))
    assert "kite — wind linked, direction undecided|" in words["edges"]
    assert "each direction is about even|–|100%|→ 48%, ← 50%|" in words["edges"]
    assert "slip — sun linked, perhaps only by a hidden common cause" in words["edges"]
    assert "may lie behind 1 link" in words["summary"]


def test_a_centred_table_has_no_intercepts_of_rounding_error(tmp_path):
    x, e = np.random.default_rng(0).normal(size=(2, 100))
    table = {"x": x - x.mean(), "y": x + e - (x + e).mean()}
    words = sections(written(ck.discover(table, "pc", exogenous=["x"]), tmp_path, effort=0))
    assert f"y = {np.polyfit(x, x + e, 1)[0]:.4g} × x + noise" in words["equations"]
