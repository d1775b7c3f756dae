"""Subjects, sites, repeated rows and frequencies."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from hypothesis import given, settings
from hypothesis import strategies as st

import causalkit as ck
from causalkit.analysis.stability.resamples import Resampler, Scheme
from oracles.panels import Model, days
from oracles.tables import said


def edges(result):
    return set(map(str, result.graph.edges))


def two_levels(groups=60, size=10, seed=1):
    """age --> a --> b, and height --> weight among four columns that are fixed for each patient."""
    rng, codes = np.random.default_rng(seed), np.repeat(range(groups), size)
    age, height, other, *means = rng.normal(size=(6, groups))[:, codes]
    a, b, c = means + rng.normal(size=(3, len(codes)))
    fixed = {"age": age, "height": height, "weight": height + 0.6 * other}
    fixed["sex"] = rng.choice(["f", "m"], groups)[codes]
    varying = {"a": a + 1.5 * age, "b": b + 0.7 * (a + 1.5 * age), "c": c}
    return pd.DataFrame({"patient_id": codes, **fixed, **varying})


@pytest.mark.parametrize(
    ("groups", "size", "name", "algorithm"),
    [(50, 20, "patient_id", "auto"), (20, 50, "site_id", "auto"), (3000, 2, "firm", "boss")],
)
def test_differences_between_groups_make_no_edges(groups, size, name, algorithm):
    model = Model(1)
    table = model.grouped(groups, size, name).sample(frac=1, random_state=0)
    assert model.mistakes(ck.discover(table, algorithm).graph) == (0, 0)
    assert model.mistakes(ck.discover(table, "boss", exclude=name).graph)[0] > 5


@pytest.mark.parametrize("groups", [15, 120])
def test_the_moments_are_those_of_least_squares_with_dummies(groups):
    table = Model(2, 3).grouped(groups, 5)
    data = ck.Data.read(table.assign(patient_id="P" + table.patient_id.astype(str)))
    fits = [smf.ols(f"{name} ~ C(patient_id)", table).fit() for name in data.names]
    np.testing.assert_allclose(data.correlation, np.corrcoef([each.resid for each in fits]))
    np.testing.assert_allclose(data.sd**2, [each.scale for each in fits])
    assert data.n == fits[0].df_resid + 1


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.lists(st.integers(1, 12), min_size=1, max_size=3), st.integers(0, 99))
def test_adjusting_agrees_with_dummies(levels, seed):
    rng = np.random.default_rng(seed)
    codes, values = np.array([rng.integers(0, each, 40) for each in levels]), rng.random((40, 2))
    dummies = np.hstack([each[:, None] == np.unique(each) for each in codes]).astype(float)
    left = values - dummies @ np.linalg.lstsq(dummies, values)[0]
    np.testing.assert_allclose(ck.adjusted(values, codes), left, atol=1e-9)
    assert ck.Blocks.of([values], codes).n == 41 - np.linalg.matrix_rank(dummies)


def test_nor_do_groups_of_uneven_size_and_spread():
    model = Model(2)
    sizes = model.rng.geometric(0.2, 250)
    codes = np.repeat(range(250), sizes)
    noise = model.noise(len(codes)) * model.rng.lognormal(0, 0.5, (250, 1))[codes]
    table = model.frame(noise, model.noise(250)[codes], patient_id=codes)
    assert model.mistakes(ck.discover(table).graph) == (0, 0)


@pytest.mark.parametrize(
    ("groups", "size", "spread"), [(200, 5, 0.3), (300, 3, 0.5), (5, 200, 0.02)]
)
def test_nor_do_trends_that_differ_between_subjects(groups, size, spread):
    model = Model(1)
    table = model.growing(groups, size, spread)
    result = ck.discover(table.sample(frac=0.97, random_state=0))
    assert "each subject's own trend" in said(result.data)
    assert model.mistakes(result.graph) == (0, 0)


def test_own_trends_leave_what_least_squares_with_a_slope_for_each_does():
    table = Model(2, 3).growing(60, 5, 1).drop([3, 4, 7, 8, 9, 12])
    data = ck.Data.read(table)
    dummies, values = pd.get_dummies(table.patient_id, dtype=float), table[list(data.names)]
    design = np.hstack([dummies, dummies.mul(table.visit, axis=0)])
    weights, _, rank, _ = np.linalg.lstsq(design, values)
    np.testing.assert_allclose(data.correlation, (values - design @ weights).corr())
    assert data.n == pytest.approx(len(table) - rank + 1, abs=1)


def test_a_treatment_that_starts_on_the_way_keeps_its_effect_beside_own_trends():
    model = Model(3, 3)
    table = model.growing(300, 8, 0.5)
    slope, chance = model.rng.normal(size=(2, 300)).repeat(8, axis=1)
    treated = (table.visit >= 4) & (slope + chance > 0)
    y = 2 * treated + slope * table.visit + model.noise(2400)[:, 0]
    result = ck.discover(table.assign(treated=treated, y=y), "boss", outcomes=["y"])
    assert result.effect("treated", "y").estimate == pytest.approx(2, abs=0.6)  # three errors


@pytest.mark.parametrize("memory", [0, 0.6, 1])
def test_memory_is_not_taken_for_trends(memory):
    assert not ck.Data.read(Model(4).growing(100, 8, 0, memory)).dependence.own_trends


def test_many_groups_with_holes():
    model = Model(2)
    table = model.grouped(250, 4)
    table[model.names] = table[model.names].mask(model.noise(1000) > 1.3)
    assert model.mistakes(ck.discover(table, "boss").graph) == (0, 0)


def test_choosing_columns_keeps_the_subject_and_crossed_groups_are_adjusted_for():
    model = Model(3)
    table = model.grouped(50, 20).assign(rater_id=np.tile(range(20), 50))
    table[model.names] += np.tile(model.rng.normal(size=(20, 1)), (50, 1))
    data = ck.Data.read(table, columns=model.names)
    assert set(data.adjusted_names) == {"patient_id", "rater_id"}
    assert model.mistakes(ck.discover(data, "boss").graph) == (0, 0)


def test_years_of_school_are_no_school():
    rng = np.random.default_rng(0)
    years = rng.binomial(20, 0.6, 2000)
    table = {"school": years, "wage": years / 3 + rng.normal(size=2000), "z": rng.random(2000)}
    assert "school" in ck.Data.read(table).names


def test_an_idle_identifier_or_date_changes_nothing():
    model = Model(4)
    plain = model.frame(model.noise(300))
    for keys in ({"date": days(300)}, {"id": np.arange(300) // 6}, {"when": days(30).repeat(10)}):
        data = ck.Data.read(plain.assign(**keys))
        assert data.n == 300
        np.testing.assert_array_equal(data.values, plain)


def test_a_few_repeat_visits_do_not_cost_the_other_rows():
    table = Model(5).grouped(500, 2)
    data = ck.Data.read(table[(table.index % 2 == 0) | (table.index < 120)])
    assert (data.n, data.adjusted_names) == (500, ())


def test_a_column_that_is_fixed_counts_once_a_subject(tmp_path):
    table = two_levels()
    table.loc[table.index % 10 > 0, "age"] = np.nan  # asked only at the first visit
    result = ck.discover(table)
    assert edges(result) == {"age --> a", "a --- b", "height --- weight"}
    assert result.probability("height", "age").adjacent < 0.5 < result.probability("age", "a")[0]
    assert "one row for each 'patient_id': 60" in result.explain("age", "a")
    assert ck.discover(table.ffill(), "boss", exclude="patient_id").graph.edge("sex", "height")
    result.save(tmp_path / "r.json")
    loaded = ck.Result.load(tmp_path / "r.json")
    assert loaded.data.structure == result.data.structure
    assert loaded.data.structure.fixed == ("age", "height", "weight", "sex")


def test_knowledge_can_put_a_fixed_column_last():
    assert "a --> age" in edges(ck.discover(two_levels(), "boss", outcomes=["age"]))


def test_too_few_subjects_give_a_fixed_column_no_edge():
    result = ck.discover(two_levels(5, 60), "boss", subject="patient_id")
    assert edges(result) == {"a --- b"}
    assert "No edge was sought" in " ".join(result.notes)


def test_an_effect_between_subjects_has_the_interval_of_their_means():
    table = two_levels()[["patient_id", "age", "a", "c"]]
    found = ck.discover(table, "boss").effect("age", "a")
    oracle = smf.ols("a ~ age", table.groupby("patient_id").mean()).fit()
    assert found.estimate == pytest.approx(oracle.params["age"], rel=0.05)
    assert found.interval == pytest.approx(tuple(oracle.conf_int().loc["age"]), rel=0.1)


def test_resamples_and_held_out_rows_take_whole_subjects():
    table = Model(6, 3).grouped(40, 7).sample(frac=1, random_state=0)
    data = ck.Data.read(table)
    resample = Resampler(data, Scheme.of(data, None, False, 0)).draw(0)
    assert sorted(np.bincount(resample.clusters, minlength=40)) == [0] * 10 + [7] * 30
    held = ck.hold_out(data, "boss")
    assert set(held.data.clusters).isdisjoint(held.result.data.clusters)
    assert held.data.row_count + held.result.data.row_count == 280


@pytest.mark.parametrize("form", [pd.DataFrame, np.asarray])
def test_copies_of_rows_are_no_new_evidence(form):
    model = Model(7)
    once = model.frame(model.noise(1000)).round(2)
    copies = form(pd.concat([once] * 5).sample(frac=1, random_state=0))
    data = ck.Data.read(copies)
    assert data.n == 1000
    np.testing.assert_allclose(data.correlation, once.corr(), atol=1e-12)
    assert "each counts once" in said(data)
    assert ck.Data.read(copies, keep_repeats=True).n == 5000


def test_repeats_that_chance_explains_all_count():
    rng = np.random.default_rng(0)
    factors = pd.DataFrame(rng.integers(0, 5, (2000, 4))).astype(str)
    common = rng.normal(size=(3000, 1))
    for table in (
        rng.normal(size=(2000, 2)).round(1),
        pd.get_dummies(factors, drop_first=True),
        (common + 0.4 * rng.normal(size=(3000, 12))).round().clip(-2, 2),
        rng.lognormal(size=(2000, 4)) * (rng.random((2000, 1)) < 0.3),
    ):
        assert ck.Data.read(table, keep_wild=True).row_count == len(table)


@pytest.mark.parametrize(("columns", "copies"), [(4, 1), (14, 1), (14, 2), (14, 1.05)])
def test_a_glance_at_a_long_table_of_categories_tells_copies_from_chance(columns, copies):
    rows = np.random.default_rng(0).integers(5, size=(20_000, columns))
    table = np.resize(rows, (int(copies * len(rows)), columns))
    kept = len(np.unique(rows, axis=0)) if copies > 1 else len(rows)
    assert ck.Data.read(table).row_count == kept


def counted():
    rng = np.random.default_rng(0)
    a = rng.choice(["x", "y", "z"], 900)
    b = np.where(rng.random(900) < 0.3 + 0.4 * (a == "x"), "yes", "no")
    table = pd.DataFrame({"a": a, "b": b, "c": rng.choice(["p", "q"], 900)})
    return table.value_counts().reset_index(name="cases")


@pytest.mark.parametrize("name", ["cases", "Freq"])
def test_frequencies_give_the_expanded_table(name, tmp_path):
    table = counted()
    whole = ck.Data.read(table.loc[table.index.repeat(table.cases), ["a", "b", "c"]])
    table.rename(columns={"cases": name}).to_csv(tmp_path / "t.csv", index=False)
    data = ck.Data.read(tmp_path / "t.csv", weights="cases" if name == "cases" else None)
    assert (data.names, data.levels, data.structure.weights) == (whole.names, whole.levels, name)
    np.testing.assert_array_equal(data.values, whole.values)


def test_frequencies_past_what_can_be_held():
    rng = np.random.default_rng(0)
    rows, counts = rng.normal(size=(50, 2)), rng.integers(0, 400, 50)
    data = ck.Data.read({"a": rows[:, 0], "b": rows[:, 1], "w": counts}, weights="w", max_rows=500)
    assert data.n == counts.sum()
    np.testing.assert_allclose(data.sd**2, np.cov(rows.T, fweights=counts).diagonal())


@pytest.mark.parametrize(
    ("cell", "message"),
    [(1.5, "is 1.5 in row 3"), (-1, "is -1 in"), (np.nan, "is empty"), (1e12, "the limit")],
)
def test_weights_that_are_no_frequencies(cell, message):
    table = counted().astype({"cases": float})
    table.loc[3, "cases"] = cell
    with pytest.raises(ck.DataError, match=message):
        ck.Data.read(table, weights="cases")
