"""What a user gets from experiments: arrows, changes, reasons, and the same after saving."""

import json

import numpy as np
import pytest

import causalkit as ck
from causalkit.evaluation import Model, experiments
from causalkit.experiments.design import Design
from causalkit.experiments.invariance import Invariance
from oracles.authoring import run

CHAIN = Model.from_edges([("a", "b", 0.8), ("b", "c", 0.8)], ["a", "b", "c", "d"])
ARROWS = {("a", "b", "-->"), ("b", "c", "-->")}


def bic(families):
    return families.n / 2 * np.log(families.residual_variance) + np.log(families.n) * families.size


OWN = ck.Algorithm("exact", scorer=bic)


def trial(targets=("a",), algorithm="exact", told=None, **options):
    drawn = experiments(CHAIN, targets, rows=400, **options)
    told = drawn.targets if told is None else told
    return drawn, ck.discover(
        drawn.table, algorithm, environment="environment", targets=told or None
    )


def sites(draw, *labels, rows=400):
    rng = np.random.default_rng(0)
    return {label: draw(label, rng, lambda: rng.standard_normal(rows)) for label in labels}


def changed(result):
    return {(each.variable, each.environment) for each in result.changes if not each.failed}


@pytest.mark.parametrize(
    "algorithm", ["auto", "boss", "ges", "tabu", OWN], ids=["auto", "boss", "ges", "tabu", "own"]
)
@pytest.mark.parametrize("told", [None, {}], ids=["known", "unknown"])
def test_an_experiment_directs_a_chain_and_is_named(algorithm, told):
    _, result = trial(["b"], algorithm, told, intervention="shift")
    assert set(result.graph.edges) == ARROWS
    assert [str(each) for each in result.changes] == ["b in set b: shifted (1.00)"]
    assert "in 'set b', b changed and a did not respond" in result.explain("a", "b")
    assert "in 'set b', b changed and c followed it as usual" in result.explain("b", "c")


@pytest.mark.parametrize("algorithm", ["auto", OWN], ids=["auto", "own"])
def test_a_failed_target_and_a_stray_change_are_named_and_direct_nothing(algorithm):
    _, result = trial(["d"], algorithm, {"control": [], "set d": ["a"]})
    assert {edge.mark for edge in result.graph.edges} == {"---"}
    found = {each.variable: (each.failed, each.off_target) for each in result.changes}
    assert found == {"a": (True, False), "d": (False, True)}
    assert any("show no change" in note and "'a' in 'set d'" in note for note in result.notes)
    assert "Changes off target: 'd' in 'set d'." in result.notes


def test_sites_that_do_not_differ_say_so():
    result = ck.discover({"x": CHAIN.sample(300, 1), "y": CHAIN.sample(300, 2)})
    assert not result.changes
    assert {edge.mark for edge in result.graph.edges} == {"---"}
    assert "No mechanism was seen to differ between the environments." in result.notes


def test_a_knockout_that_is_constant_works_with_any_scorer():
    def draw(label, rng, noise):
        a = noise()
        b = 0 * a - 2 if label == "knockout" else a + noise()
        return {"a": a, "b": b, "c": b + noise()}

    for algorithm in ("exact", OWN):
        result = ck.discover(sites(draw, "control", "knockout"), algorithm)
        assert set(result.graph.edges) == ARROWS
        assert [(each.variable, each.kind) for each in result.changes] == [("b", "cut")]


def test_one_row_for_each_knockout():
    rows = [CHAIN.values(1, at, {name: lambda x: 0 * x - 8}) for at, name in enumerate("abc")]
    table = dict(zip("abcd", np.vstack([CHAIN.sample(200), *rows]).T, strict=True))
    result = ck.discover(table | {"ko": ["none"] * 200 + list("abc")}, targets="ko")
    assert set(result.graph.edges) == ARROWS
    assert changed(result) == {("a", "a"), ("b", "b"), ("c", "c")}


def test_categories_change_too():
    def draw(label, rng, noise):
        dose = noise()
        push = 1.5 * (label == "trial")
        level = np.digitize(dose + noise() / 2 + push, [-0.6, 0.6])
        return {"dose": dose, "state": np.array(["x", "y", "z"])[level], "pain": level + noise()}

    result = ck.discover(sites(draw, "usual", "trial"), "exact")
    assert set(result.graph.edges) == {("dose", "state", "-->"), ("state", "pain", "-->")}
    assert changed(result) == {("state", "trial")}


def test_a_curve_does_not_change_when_its_parent_moves():
    def draw(label, rng, noise):
        x = noise() + 1.5 * (label == "moved")
        return {"x": x, "y": np.tanh(2 * x) + noise() / 4}

    assert changed(ck.discover(sites(draw, "usual", "moved"), OWN)) == {("x", "moved")}


def test_a_faint_batch_effect_is_no_change_unless_it_is_stated():
    def draw(label, rng, noise):
        return {"x": noise() + 0.06 * (label == "late"), "y": noise()}

    tables = sites(draw, "early", "late", rows=30_000)
    assert not changed(ck.discover(tables, "exact"))
    assert changed(ck.discover(tables, "exact", targets={"late": "x"})) == {("x", "late")}


@pytest.mark.parametrize(
    "algorithm",
    ["exact", ck.Algorithm("exact", scorer=ck.part("mixture", scorers=["mml"]))],
    ids=["formula", "other"],
)
def test_a_saved_result_keeps_its_changes_and_prices(algorithm):
    drawn, result = trial(["b"], algorithm)
    saved = json.loads(json.dumps(result.to_dict()))
    assert ck.Result.from_dict(saved, drawn.table).explain("a", "b") == result.explain("a", "b")
    bare = ck.Result.from_dict(saved)
    assert bare.changes == result.changes
    assert "give the table too" in bare.explain("a", "b")


def test_resamples_keep_the_environments():
    drawn = experiments(CHAIN, ["b"], rows=300)
    options = {"environment": "environment", "targets": drawn.targets, "n_jobs": 1}
    stability = ck.bootstrap(drawn.table, "exact", resamples=8, **options)
    assert stability.marks("a", "b")["-->"] == 1


def test_a_search_with_no_scorer_refuses():
    with pytest.raises(ck.OptionError, match="'pc' has no scorer"):
        trial(algorithm="pc")


def test_the_commands(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run("simulate --variables 4 --degree 1 --experiments 2 -o rows.csv --targets set.csv")
    printed = run(
        "discover rows.csv -a exact --environment environment --targets set.csv -o r.json"
    )
    assert "Changed mechanisms" in printed
    assert json.loads(run("advice r.json --format json")).keys() >= {"experiments", "questions"}
    line = "compare exact --variables 4 --experiments 4 --unknown-targets --repeats 1 --jobs 1"
    assert "DAG" in run(line)
    assert "give the number of `experiments`" in run("simulate --rows-each 5", status=2)


@pytest.mark.parametrize("algorithm", ["exact", OWN], ids=["formula", "own"])
def test_subjects_across_environments_are_allowed_for_and_those_within_one_hide_shifts(algorithm):
    drawn = experiments(CHAIN, ["b"], rows=400, rows_each=400, intervention="shift")
    levels = np.random.default_rng(0).normal(0, 2, (80, 4))

    def search(subjects):
        table = drawn.table.to_pandas().assign(patient=subjects)
        table[list("abcd")] += levels[subjects]
        return ck.discover(table, algorithm, environment="environment", subject="patient")

    crossed = search(np.arange(800) % 80)
    assert set(crossed.graph.edges) == ARROWS
    assert changed(crossed) == {("b", "set b")}
    assert any("hides any shift" in note for note in search(np.arange(800) // 10).notes)


def test_equations_and_effects_leave_out_the_rows_where_a_mechanism_changed(tmp_path):
    drawn, result = trial(["a", "b"], "auto", rows_each=1000)
    saved = ck.Result.from_dict(result.to_dict())
    data = ck.Data.read(drawn.table, environment="environment", targets=drawn.targets)
    for fit in (result.fit(), saved.fit(), ck.fit(data, CHAIN.graph)):
        assert fit.coefficients["a", "b"] == pytest.approx(0.8, abs=0.1)
    for effect in (
        result.effect("a", "c"),
        saved.effect("a", "c"),
        ck.effect(data, CHAIN.graph, "a", "c"),
    ):
        assert effect.estimate == pytest.approx(0.64, abs=0.12)
    assert "1,400 rows of 'control', 'set a'" in str(result.effect("a", "c"))
    held = ck.hold_out(data, "exact")
    assert held.intervals["a", "b"].low < 0.8 < held.intervals["a", "b"].high
    result.report(tmp_path / "page.html")
    assert "2,400 rows" in (tmp_path / "page.html").read_text()


def test_the_default_finds_a_curve_that_no_line_shows_and_saves_its_choice():
    def draw(label, rng, noise):
        x, z = noise(), noise() + 2 * (label == "trial")
        return {"x": x, "y": x**2 + noise() / 2, "z": z}

    result = ck.discover(tables := sites(draw, "control", "trial", rows=150))
    assert set(result.graph.edges) == {("x", "y", "-->")}
    assert changed(result) == {("z", "trial")}
    saved = ck.Result.from_dict(json.loads(json.dumps(result.to_dict())), tables)
    assert saved.explain("x", "y") == result.explain("x", "y")


def test_a_parent_that_only_tells_sites_apart_is_set_aside_before_changes_are_judged():
    rng, levels = np.random.default_rng(0), np.repeat([0, 1.5, -1, 0.5, 2], 200)
    x, noise, z = rng.standard_normal((3, 1000))
    table = {"x": levels + x, "y": levels + noise + z**2, "z": z, "site": levels}
    data = ck.Data.read(table, environment="site")
    dag = ck.Pattern(3, [(0, 1), (2, 1)])
    assert Invariance(data, Design.of(data))._real_parents(1, dag) == [2]


def test_a_change_off_target_must_stand_out_above_the_drift():
    rng = np.random.default_rng(0)
    sites = np.arange(6).repeat(400)
    rows = rng.standard_normal((2400, 6)) + rng.normal(0, 0.3, (6, 6))[sites]
    rows[sites == 5, 0] += 4
    table = dict(zip("abcdef", rows.T, strict=True)) | {"site": sites}

    def found(targets):
        data = ck.Data.read(table, environment="site", targets=targets)
        design = Design.of(data)
        odds = np.array([each.odds for each in Invariance(data, design).changes(ck.Pattern(6))])
        assert odds[0, design.labels.index("5")] > 0
        return (odds > 0).sum()

    assert 2 * found(dict.fromkeys(range(6), ())) < found(None)


def test_turning_edges_comes_to_an_end_with_no_more_changes_than_before():
    rng, sites = np.random.default_rng(2), np.arange(4).repeat(200)
    noise, shifts = rng.standard_normal((800, 3)), rng.normal(0, 2, (4, 3))
    rows = (noise + (shifts * (rng.random((4, 3)) < 0.6))[sites]).cumsum(axis=1)
    data = ck.Data.read(dict(zip("abc", rows.T, strict=True)) | {"site": sites}, environment="site")
    judge, dag = Invariance(data, Design.of(data)), ck.Pattern(3, [(0, 1), (0, 2), (1, 2)])
    before = sum((judge.verdict(*family).odds > 0).sum() for family in enumerate(dag.parents))
    assert 0 < sum((each.odds > 0).sum() for each in judge.changes(dag)) <= before


def test_a_parent_that_its_own_experiment_moves_far_cannot_stand_in_for_a_shift():
    rng, levels = np.random.default_rng(0), np.repeat([0, 1.5, -1, 2, -2, 0, 0], 200)
    x, noise, z = rng.standard_normal((3, 1400))
    table = {"x": x + 40 * (levels == 1.5), "y": levels + noise + z, "z": z}
    data = ck.Data.read(table | {"site": np.arange(7).repeat(200)}, environment="site")
    dag = ck.Pattern(3, [(0, 1), (2, 1)])
    assert Invariance(data, Design.of(data))._real_parents(1, dag) == [2]


def test_the_default_directs_an_edge_by_skewed_noise_beside_an_experiment():
    def draw(label, rng, noise):
        x, own = rng.exponential(size=(2, 400))
        return {"x": x, "y": x + own, "z": noise() + 2 * (label == "trial")}

    result = ck.discover(sites(draw, "control", "trial"))
    assert set(result.graph.edges) == {("x", "y", "-->")}
    assert changed(result) == {("z", "trial")}
