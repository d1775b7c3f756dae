"""These tests need the package to be installed."""

import json
import subprocess
import sys

import numpy as np
import pytest
from causalkit_example.lasso import coefficients
from causalkit_example.student import StudentT
from scipy import optimize, stats

import causalkit as ck
from causalkit import testing
from causalkit.evaluation import Model, random_model
from causalkit.kernels import Pricer, price_changes

PARTS = {
    "filter": "lasso",
    "precedence": "skew",
    "scorer": "student-t",
    "test": "robust",
    "search": "anneal",
    "algorithm": "heavy-tails",
}
CHAIN = [("x2", "x0", 0.8), ("x0", "x1", -0.8)]


def causalkit(line):
    command = [sys.executable, "-m", "causalkit", *line.split(), "--format", "json"]
    return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)


@pytest.mark.parametrize("kind", PARTS)
def test_each_part_conforms(kind):
    testing.check(kind, PARTS[kind], examples=10)


def test_the_command_line_lists_the_parts():
    listed = [part for part in causalkit("plugins") if part["origin"] == "causalkit_example"]
    assert {part["kind"]: part["name"] for part in listed} == PARTS


@pytest.mark.parametrize(
    ("options", "noise", "edges"),
    [
        ("--algorithm heavy-tails", "laplace", {"x2 --> x0", "x0 --> x1"}),
        (
            "--search ftc --filter lasso:strength=3 --filter beta --precedence skew",
            "exponential",
            {"x2 --> x0", "x0 --> x1"},
        ),
        ("--algorithm pc --test robust", "gaussian", {"x0 --- x2", "x0 --- x1"}),
    ],
)
def test_the_command_line_finds_a_chain(options, noise, edges, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = Model.from_edges(CHAIN, noise=noise).sample(3000)
    np.savetxt("chain.csv", rows, delimiter=",", header="x0,x1,x2", comments="")
    found = causalkit(f"discover chain.csv {options}")["edges"]
    assert {"{source} {mark} {target}".format(**edge) for edge in found} == edges


def test_the_lasso_meets_its_conditions_of_optimality():
    correlation = np.corrcoef(random_model(12).sample(200).T)
    causes, r = np.arange(1, 12), correlation[0, 1:]
    beta = coefficients(correlation, causes, r, 0.05)
    slopes = r - correlation[1:, 1:] @ beta
    assert 1 < np.count_nonzero(beta) < 11 and np.abs(slopes).max() < 0.05 + 1e-7
    assert slopes[beta != 0] == pytest.approx(0.05 * np.sign(beta[beta != 0]), abs=1e-7)


def test_student_t_reaches_the_likelihood_that_scipy_does():
    x, noise = stats.t.rvs(4, size=(2, 300), random_state=0)
    y = x + noise
    best = optimize.minimize(
        lambda w: -stats.t.logpdf(y, 4, w[0] + w[1] * x, np.exp(w[2])).sum(), [0, 1, 0]
    )
    constant = -300 * stats.t.logpdf(0, 4)
    misfits, _ = StudentT().fit(y[None], x[None, None], np.ones((1, 300)))
    assert misfits[0] + constant == pytest.approx(best.fun, abs=1e-5)


def test_a_warm_start_changes_no_cost():
    data = ck.Data.from_rows(random_model(8, noise="laplace").sample(300))
    warm, cold = (ck.bind("scorer", "student-t", data) for _ in range(2))
    pricer, base = Pricer(warm, ~np.eye(8, dtype=bool), 7), [1, 2]
    cost, count = price_changes(pricer.prices, 0, np.array(base), 2, np.inf)
    sets = [{*base} ^ {each} for each in pricer.prices.moves[:count].tolist()]
    expected = [cold.costs([0], [each])[0] for each in sets]
    assert count > 2 and cost + pricer.prices.deltas[:count] == pytest.approx(expected, abs=1e-6)


def test_the_robust_test_keeps_its_level_where_fishers_does_not():
    rng = np.random.default_rng(0)
    rows = rng.normal(size=(500, 40)) * rng.exponential(size=(500, 1))
    data = ck.Data.from_rows(rows)
    queries = ck.Queries.of(data, *np.triu_indices(40, 1), [[]] * 780)
    ours, fishers = (
        (ck.bind("test", x, data)(queries) < 0.05).mean() for x in ("robust", "fisher-z")
    )
    assert 0.02 < ours < 0.08 and fishers > 0.2


@pytest.mark.parametrize("seed", range(3))
def test_annealing_finds_the_optimum_of_a_small_table(seed):
    rows = random_model(5, degree=2, seed=seed).sample(300)
    ours, exact = (ck.discover(rows, ck.Algorithm(x, scorer="mml")) for x in ("anneal", "exact"))
    assert ours.score == pytest.approx(exact.score)
