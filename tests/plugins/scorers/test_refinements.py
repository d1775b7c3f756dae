import numpy as np
import pytest
from scipy import integrate, stats

import causalkit as ck
from causalkit.evaluation import random_model
from causalkit.kernels import runner
from causalkit_plugins.scorers.linear.sizes.learning import SIZE_GRID, learn_weights
from causalkit_plugins.scorers.linear.sizes.prior import SizePrior, size_gain
from causalkit_plugins.scorers.noise import shapes
from causalkit_plugins.scorers.noise.columns import Columns
from causalkit_plugins.scorers.noise.curvature import nonlinear_variables
from causalkit_plugins.scorers.noise.gain import shape_gain
from causalkit_plugins.scorers.noise.model import Noise
from oracles.score_searches import table


def test_every_shape_is_a_standardised_density():
    densities = np.exp(shapes.log_densities(10_000) - stats.norm.entropy()) * shapes.SPACING
    assert densities.sum(axis=1) == pytest.approx(1, abs=0.002)
    assert densities @ shapes.GRID == pytest.approx(0, abs=0.02)
    assert densities @ shapes.GRID**2 == pytest.approx(1, abs=0.13)  # heavy tails leave the grid


@pytest.mark.parametrize("law", [stats.laplace(), stats.gamma(4), stats.t(6), stats.norm()])
def test_the_gain_is_the_negentropy_of_the_noise(law):
    rows = law.rvs((3000, 20), random_state=0)
    gains = Noise.uninformed(Columns.of(ck.Data.from_rows(rows))).gains(range(20), [[]] * 20)
    negentropy = stats.norm(scale=law.std()).entropy() - law.entropy()
    assert gains.mean() / 3000 == pytest.approx(negentropy, abs=0.006)


def test_kernels_give_what_the_batches_give(mode):
    rows = random_model(7, noise="mixed", seed=0).sample(150)
    rows[:, 6] = rows[:, 6] > 0
    data, rng = ck.Data.from_rows(rows), np.random.default_rng(0)
    noise, sizes = Noise.uninformed(Columns.of(data)), SizePrior.of(data, rng.dirichlet(SIZE_GRID))
    for _ in range(25):
        child, *others = rng.permutation(7)
        parents = np.array(others[: rng.integers(6)], dtype=np.int64)
        for term, function in ((noise, shape_gain), (sizes, size_gain)):
            one = runner(function, 0)(term.table(), child, parents, len(parents))
            assert one == pytest.approx(term.gains(np.array([child]), [parents])[0], abs=1e-6)


@pytest.mark.parametrize("r", [0.02, 0.1, 0.3, 0.6])
def test_a_coefficient_costs_what_integrating_over_its_prior_gives(r):
    data = ck.Data.from_covariance([[1, r], [r, 1]], n=400)
    weights = stats.norm(-1, 0.8).pdf(np.log(SIZE_GRID))
    prior = SizePrior.of(data, weights := weights / weights.sum())
    estimate = r / np.sqrt(1 - r * r)

    def weighted(size):
        density = weights @ stats.norm(SIZE_GRID, 0.17 * SIZE_GRID).pdf(abs(size)) / 2
        return density * np.exp(-400 * (size - estimate) ** 2 / 2)

    occam = integrate.quad(weighted, estimate - 0.4, estimate + 0.4, limit=200)[0]
    cost = prior.price - prior.gains(np.array([1]), [[0]])[0]
    assert cost == pytest.approx(-np.log(occam), abs=0.05)


@pytest.mark.parametrize("size", [0.15, 0.5])
def test_the_typical_size_is_learnt(size):
    model = random_model(60, degree=1, weights=(size, size), variances=(1, 1), seed=0)
    data = ck.Data.from_rows(model.sample(2000))
    weights = learn_weights(data, model.graph.to_pattern(), ~np.eye(60, dtype=bool))
    assert np.exp(weights @ np.log(SIZE_GRID)) == pytest.approx(size, rel=0.25)


def test_a_true_model_looks_straight_and_a_reversed_one_does_not():
    model = random_model(100, degree=2, noise="exponential", seed=0)
    data, dag = ck.Data.from_rows(model.sample(1000)), model.graph.to_pattern()
    every = ~np.eye(100, dtype=bool)
    assert not nonlinear_variables(data, dag, every).any()
    assert (
        nonlinear_variables(data, ck.Pattern(100, [(b, a) for a, b in dag.arrows()]), every).sum()
        > 50
    )


def test_the_noise_scorer_directs_edges_in_any_search_but_only_with_cause():
    for noise in ("uniform", "gaussian"):
        model = random_model(5, degree=1.6, noise=noise, seed=3)
        result = ck.discover(model.sample(800), ck.Algorithm("exact", scorer="mml-noise"))
        truth = model.graph if noise == "uniform" else model.graph.cpdag()
        assert result.graph.edges == truth.edges
    assert model.graph.edges != model.graph.cpdag().edges
    with pytest.raises(ck.DataError, match="needs the rows"):
        moments = ck.Data.from_covariance(table(3, 0).correlation, n=50)
        ck.discover(moments, ck.Algorithm("order", scorer="mml-noise"))
