"""The scorers of categories and of mixed columns, against literal formulas and peers."""

import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import causalkit as ck
from causalkit.kernels import Pricer, price_changes
from oracles import mixed as literal
from oracles.markov_classes import colliders, every_dag
from oracles.mixed import categories, costs, dummies, families, mixed
from oracles.score_searches import cost_of_every_dag

BIC = ck.part("bic", penalty=1)


@pytest.fixture(autouse=True)
def _plain_python(monkeypatch):
    monkeypatch.setenv("CAUSALKIT_COMPILE", "never")


@settings(max_examples=8)
@given(st.tuples(*[st.integers(2, 4)] * 4), st.floats(0.1, 20), st.integers(0, 99))
def test_categories_cost_what_the_papers_say(levels, size, seed):
    table, asked = categories(150, seed, levels), families("abcd")
    data = ck.Data.read(table, categorical=list(table))
    expected = [literal.bdeu(table, *each, size) for each in asked]
    assert costs(ck.part("bdeu", sample_size=size), data, asked) == pytest.approx(expected)
    expected = [literal.bic(table, *each, size) for each in asked]
    assert costs(ck.part("bic", penalty=size), data, asked) == pytest.approx(expected)


def test_categories_cost_what_pgmpy_says():
    scores, pandas = map(pytest.importorskip, ("pgmpy.structure_score", "pandas"))
    table, asked = categories(100), families("abcd")
    frame = pandas.DataFrame(table).astype("category")
    for ours, theirs in (
        (ck.part("bdeu", sample_size=5), scores.BDeu(frame, equivalent_sample_size=5)),
        (BIC, scores.BIC(frame)),
    ):
        expected = [-theirs.local_score(*each) for each in asked]
        assert costs(ours, ck.Data.read(table), asked) == pytest.approx(expected)


@pytest.mark.parametrize(("scorer", "formula"), [("bdeu", literal.bdeu), (BIC, literal.bic)])
def test_an_adjusted_column_is_a_parent_of_every_category(scorer, formula):
    table, asked = categories(150), families("bcd", 2)
    expected = [formula(table, child, ("a", *parents)) for child, parents in asked]
    assert costs(scorer, ck.Data.read(table, adjust=["a"]), asked) == pytest.approx(expected)


def savings(cost, asked):
    """Each family's cost less its child's with no parents."""
    found = dict(zip(asked, cost, strict=True))
    return [found[child, parents] - found[child, ()] for child, parents in asked]


@pytest.mark.parametrize("seed", range(2))
def test_bic_of_mixed_columns_is_the_conditional_gaussians(seed):
    table, asked = mixed(150, seed), families("abxyz", 4)
    expected = savings([literal.bic(table, *each) for each in asked], asked)
    found = savings(costs(BIC, ck.Data.read(table), asked), asked)
    assert found == pytest.approx(expected, abs=1e-5)


def test_a_wide_category_costs_what_all_its_dummies_would():
    table, asked = mixed(400), families("bwxy")
    codes = np.arange(400) % 40
    table |= {"w": literal.words(codes), "x": table["x"] + np.sin(codes)}
    data = ck.Data.read(table, columns=list("bwxy"), categorical=["w"])
    expected = savings([literal.bic(table, *each) for each in asked], asked)
    assert savings(costs(BIC, data, asked), asked) == pytest.approx(expected, abs=1e-5)


def test_numbers_cost_the_same_beside_a_category():
    table, asked = mixed(), families("xyz", 2)
    linear = costs("bic", ck.Data.read(table, exclude=["a", "b"]), asked)
    assert costs("bic", ck.Data.read(table), asked) == pytest.approx(linear, abs=1e-5)


@pytest.mark.parametrize(
    ("scorer", "table", "names"), [("bic", mixed(100), "abxy"), ("bdeu", categories(100), "abcd")]
)
def test_equivalent_dags_cost_the_same(scorer, table, names):
    bound, classes = ck.bind("scorer", scorer, ck.Data.read(table, columns=list(names))), {}
    for dag, cost in zip(every_dag(4), cost_of_every_dag(bound), strict=True):
        skeleton = frozenset(map(frozenset, dag))
        classes.setdefault((skeleton, frozenset(colliders(dag))), []).append(cost)
    assert bound.score_equivalent and len(classes) == 185
    assert max(map(np.ptp, classes.values())) < 1e-5


@pytest.mark.parametrize(
    ("scorer", "table"), [("bic", mixed(80)), ("mml", mixed(80)), ("bdeu", categories(80))]
)
def test_a_batch_of_toggles_costs_what_its_families_do(scorer, table):
    bound = ck.bind("scorer", scorer, ck.Data.read(table))
    pricer = Pricer(bound, ~np.eye(bound.data.p, dtype=bool), bound.data.p)
    for child, base in families(range(bound.data.p), 2):
        cost, count = price_changes(pricer.prices, child, np.array(base, int), len(base), np.inf)
        sets = [{*base} ^ {each} for each in pricer.prices.moves[:count].tolist()]
        assert count == bound.data.p - 1
        assert cost + pricer.prices.deltas[:count] == pytest.approx(
            bound.costs([child] * count, sets)
        )


@pytest.mark.parametrize("scorer", ["bic", "mml", "bdeu"])
def test_a_result_survives_pickling_once_it_has_explained(scorer):
    result = ck.discover(categories(80), ck.Algorithm("exact", scorer=scorer))
    explanation = result.explain("c", "d")
    assert pickle.loads(pickle.dumps(result)).explain("c", "d") == explanation


@pytest.mark.parametrize(("child", "parents"), [(4, []), (0, [-1]), (0, [9]), (0, [1] * 30)])
def test_no_kernel_is_sent_outside_its_arrays(child, parents):
    data = ck.Data.read(categories(80))
    with pytest.raises(ck.OptionError, match=r"from 0 to 3|30 members"):
        ck.bind("scorer", "bdeu", data).costs([child], [parents])
    with pytest.raises(ck.OptionError, match=r"from 0 to 3|30 members"):
        ck.bind("test", "g2", data)(ck.Queries.of(data, [child], [2], [parents]))


# Mechanisms


def fitted(scorer, table, child, parents):
    """The mechanism, its parents' values, and the child's levels."""
    data = ck.Data.read(table)
    at = [data.names.index(name) for name in parents]
    mechanism = ck.bind("scorer", scorer, data).mechanism(data.names.index(child), at)
    return mechanism, data.values[:, at], np.array(data.levels[child])


@pytest.mark.parametrize("scorer", ["bic", "mml"])
@pytest.mark.parametrize(("names", "parents"), [("xyz", "xz"), ("abxy", "abx"), ("ay", "")])
def test_a_numbers_mechanism_is_least_squares(scorer, names, parents):
    table = {name: column for name, column in mixed().items() if name in names}
    mechanism, values, _ = fitted(scorer, table, "y", parents)
    design = dummies(table, parents)
    means = design @ np.linalg.lstsq(design, table["y"])[0]
    assert mechanism.predict(values) == pytest.approx(means)
    noise = mechanism.sample(values.repeat(30, axis=0), np.random.default_rng(0)) - means.repeat(30)
    assert stats.kstest(noise / (table["y"] - means).std(), "norm").pvalue > 0.01


@pytest.mark.parametrize(("scorer", "prior"), [("bic", 0), ("bdeu", 1 / 36)])
def test_a_categorys_mechanism_is_its_frequencies(scorer, prior):
    table = categories()
    mechanism, values, levels = fitted(scorer, table, "c", "ab")
    counts = literal.tally(table, "abc")
    pairs = zip(table["a"], table["b"], strict=True)
    expected = np.array([[counts[a, b, c] + prior for c in levels] for a, b in pairs])
    expected = expected / expected.sum(axis=1, keepdims=True)
    assert mechanism.predict(values) == pytest.approx(expected, abs=1e-9)
    for row in range(3):
        draws = mechanism.sample(values[[row] * 4000], np.random.default_rng(row)).astype(int)
        assert np.bincount(draws, minlength=3) / 4000 == pytest.approx(expected[row], abs=0.03)


@pytest.mark.parametrize("tabled", ["", "b"])
def test_a_category_of_numbers_is_a_linear_discriminant(tabled):
    table = mixed()
    mechanism, values, levels = fitted("bic", table, "a", tabled + "xy")
    numbers, design = np.column_stack([table["x"], table["y"]]), dummies(table, "a" + tabled)
    slopes = np.linalg.lstsq(design, numbers)[0]
    noise = stats.multivariate_normal(cov=np.cov((numbers - design @ slopes).T, ddof=0))
    counts, odds = literal.tally(table, "a" + tabled), []
    for level in levels:
        design[:, 1:3] = level == np.unique(table["a"])[1:]
        prior = [counts[(level, *(table[name][i] for name in tabled))] for i in range(300)]
        odds.append(prior * noise.pdf(numbers - design @ slopes))
    assert mechanism.predict(values) == pytest.approx((odds / np.sum(odds, axis=0)).T, abs=1e-8)
