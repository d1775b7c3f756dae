"""The tests of categories and of mixed columns, against literal formulas, peers and chance."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import special, stats

import causalkit as ck
from causalkit.evaluation import random_model
from oracles.mixed import categories, dummies, g_squared, mixed, p_values, queries, tally, words


@pytest.fixture
def _plain_python(monkeypatch):
    monkeypatch.setenv("CAUSALKIT_COMPILE", "never")


plain = pytest.mark.usefixtures("_plain_python")


@plain
@settings(max_examples=8)
@given(st.tuples(*[st.integers(2, 4)] * 4), st.integers(0, 99))
def test_g2_is_the_textbook_formula(levels, seed):
    table, asked = categories(150, seed, levels), queries("abcd")
    expected = [stats.chi2.sf(*g_squared(table, *each)) for each in asked]
    found = p_values("g2", ck.Data.read(table, categorical=list(table)), asked)
    np.testing.assert_allclose(found, expected, 1e-8)


@plain
def test_g2_is_pgmpys():
    tests, pandas = map(pytest.importorskip, ("pgmpy.ci_tests", "pandas"))
    # pgmpy applies Yates' correction to any stratum of two by two, and this table has none.
    table, asked = categories(600, levels=(3, 4, 3, 3)), queries("abcd", 1)
    theirs = tests.GSq(pandas.DataFrame(table))
    expected = [theirs.run_test(x, y, list(z))[1] for x, y, z in asked]
    np.testing.assert_allclose(p_values("g2", ck.Data.read(table), asked), expected, 1e-8)


@plain
@pytest.mark.parametrize("test", ["g2", "likelihood-ratio"])
def test_an_adjusted_column_is_always_given(test):
    table, asked = categories(150), queries("bcd", 1)
    expected = p_values(test, ck.Data.read(table), [(x, y, ("a", *z)) for x, y, z in asked])
    np.testing.assert_allclose(p_values(test, ck.Data.read(table, adjust=["a"]), asked), expected)


def mean_g_squared(table, x, y, given):
    """Over all the permutations of y within strata, cell by cell."""
    strata, mean = tally(table, given), 0.0
    for (*z, _), a in tally(table, (*given, x)).items():
        for (*other, _), b in tally(table, (*given, y)).items():
            if z == other:
                k, n = np.arange(min(a, b) + 1), strata[(*z,)]
                mean += 2 * stats.hypergeom.pmf(k, n, a, b) @ special.xlogy(k, k * n / (a * b))
    return mean


@plain
@pytest.mark.parametrize(("rows", "tolerance"), [(40, 1e-3), (400, 2e-3)])
def test_the_default_refers_g2_to_its_mean_over_permutations(rows, tolerance):
    table, asked = categories(rows), [("a", "b", ()), ("a", "d", ("c",)), ("b", "d", ("a", "c"))]
    found = p_values("likelihood-ratio", ck.Data.read(table, categorical=list(table)), asked)
    statistics = [g_squared(table, *each)[0] for each in asked]
    means = [mean_g_squared(table, *each) for each in asked]
    np.testing.assert_allclose(special.chdtriv(1 - found, statistics), means, tolerance)


@plain
def test_mixed_columns_get_the_p_values_of_statsmodels_manova():
    manova = pytest.importorskip("statsmodels.multivariate.manova").MANOVA
    linear = pytest.importorskip("statsmodels.regression.linear_model").OLS
    table, expected = mixed(60), []
    asked = [(x, y, z) for x, y, z in queries("abxyz") if {x, y, *z} - {"a", "b"}]
    for x, y, z in asked:
        own, small, full = dummies(table, [x])[:, 1:], dummies(table, z), dummies(table, (*z, y))
        if own.shape[1] == 1:
            expected.append(linear(own, full).fit().compare_f_test(linear(own, small).fit())[1])
        else:
            added = np.eye(full.shape[1])[small.shape[1] :]
            tested = manova(own, full).mv_test([("y", added)])["y"]["stat"]
            expected.append(tested.loc["Wilks' lambda", "Pr > F"])
    data = ck.Data.read(table, categorical=["a", "b"])
    for order in (asked, [(y, x, z) for x, y, z in asked]):
        np.testing.assert_allclose(p_values("likelihood-ratio", data, order), expected, 1e-6)


KINDS = {
    "number": lambda rng, n: rng.normal(size=n),
    "flag": lambda rng, n: rng.permutation(n) % 2,
    "scale": lambda rng, n: rng.permutation(n) % 5,
    "spike": lambda rng, n: (rng.permutation(n) % 3 == 0) * rng.lognormal(size=n),
    "few": lambda rng, n: words(rng.permutation(n) % 3),
    "many": lambda rng, n: words(rng.permutation(n) % (n // 6)),
}


@pytest.mark.parametrize("rows", [12, 60, 400, 5000])
def test_the_default_keeps_its_level_on_independent_columns(rows, monkeypatch):
    monkeypatch.setenv("CAUSALKIT_COMPILE", "always")
    rng, kinds = np.random.default_rng(0), dict(KINDS)
    if rows > 1800:
        kinds["many"] = lambda rng, n: words(rng.permutation(n) % 300)
    found = {}
    # A small table cannot hold many numbers, and a large one is slow with many wide categories.
    tables, copies = {12: (10, 3), 60: (2, 6)}.get(rows, (1, 9))
    for _ in range(tables):
        table = {
            (kind, i): kinds[kind](rng, rows)
            for kind in kinds
            for i in range(3 if (kind, rows) == ("many", 5000) else copies)
        }
        pairs = [(x, y) for x in table for y in table if x < y and x[1] and y[1]]
        named = {"{}_{}".format(*key): column for key, column in table.items()}
        data = ck.Data.read(named, categorical=[n for n in named if n[:3] in ("few", "man")])
        for given_ in ((), ("few_0",), ("few_0", "flag_0"), ("number_0",)):
            asked = [("{}_{}".format(*x), "{}_{}".format(*y), given_) for x, y in pairs]
            for (x, y), p in zip(pairs, p_values("likelihood-ratio", data, asked), strict=True):
                found.setdefault((x[0], y[0], given_), []).append(p < 0.05)
    # No kind of query rejects too often, by a binomial test that allows for their number.
    for kind, rejected in found.items():
        chance = stats.binom.sf(sum(rejected) - 1, len(rejected), 0.05)
        assert chance > 0.01 / len(found), kind
    assert 0.025 < np.mean([each for rejected in found.values() for each in rejected]) < 0.065


@plain
@pytest.mark.parametrize("counted", [True, False])
def test_holes_in_a_mediator_leave_its_ends_independent(counted):
    rng, found = np.random.default_rng(0), []
    for _ in range(20):
        x, z, y = rng.normal(size=(3, 200))
        z += x
        if counted:
            x, z = np.digitize(x, [-0.5, 0.5]), np.digitize(z, [-0.7, 0.7]).astype(float)
        y = np.digitize(y + z, [0.3, 1.7]) if counted else y + z
        z[rng.random(200) < np.where(x > x.mean(), 0.75, 0.25)] = np.nan
        data = ck.Data.read({"x": x, "y": y, "z": z}, categorical=list("xyz") * counted)
        found += [*p_values("likelihood-ratio", data, [("x", "y", ["z"])])]
    assert np.less(found, 0.05).sum() <= 3  # which chance exceeds once in 60 times


@plain
def test_a_nearly_empty_column_changes_no_other_edge():
    rows, rng = random_model(5, weights=(0.5, 1), seed=1).sample(300), np.random.default_rng(0)
    sparse = np.where(rng.random(300) < 0.88, np.nan, rng.normal(size=300))
    clean, found = (ck.discover(each, "pc").graph for each in (rows, np.c_[rows, sparse]))
    assert "x5" in found.nodes and found.edges == clean.edges


@plain
def test_two_wide_categories_stay_linked_given_a_number():
    rng = np.random.default_rng(0)
    county = rng.permutation(900) % 60
    state = np.where(rng.random(900) < 0.8, county % 30, rng.integers(30, size=900))
    table = {"u": words(county), "v": words(state), "w": words(rng.permutation(900) % 30)}
    data = ck.Data.read(table | {"x": rng.normal(size=900)}, categorical=list("uvw"))
    linked, apart = p_values("likelihood-ratio", data, [("u", "v", "x"), ("u", "w", "x")])
    assert linked < 1e-50 and apart > 0.01
