"""The marginal likelihoods of tables and logit models, against closed forms and quadrature."""

import numpy as np
import pytest
from scipy import special, stats

import causalkit as ck

WORDS = np.array(["a", "b", "c"])


def cost(part, table, child, parents):
    data = ck.Data.read(table)
    at = data.names.index
    return ck.bind("scorer", part, data).costs([at(child)], [list(map(at, parents))])[0]


@pytest.mark.parametrize("rows", [30, 6000])
@pytest.mark.parametrize("scorer", ["mml", "mml-table"])
def test_a_table_is_dirichlet_multinomial_averaged_over_concentrations(scorer, rows):
    rng = np.random.default_rng(0)
    x = rng.integers(2, size=rows)
    y = np.where(rng.random(rows) < 0.7, x, rng.integers(3, size=rows))
    counts = [np.bincount(y[x == level], minlength=3) for level in range(2)]
    orders = sum(
        special.gammaln(each.sum() + 1) - special.gammaln(each + 1).sum() for each in counts
    )
    logs = [
        sum(stats.dirichlet_multinomial.logpmf(each, [weight] * 3, each.sum()) for each in counts)
        for weight in np.geomspace(1 / 64, 8, 8)
    ]
    expected = orders - special.logsumexp(logs, b=1 / 8)
    assert cost(scorer, {"x": WORDS[x], "y": WORDS[y]}, "y", ["x"]) == pytest.approx(expected)


def test_a_table_with_no_parents_may_be_nearly_uniform():
    y = np.random.default_rng(0).integers(3, size=500)
    counts, weights = np.bincount(y), [*np.geomspace(1 / 64, 8, 8), 64, 512, 4096]
    orders = special.gammaln(501) - special.gammaln(counts + 1).sum()
    logs = [stats.dirichlet_multinomial.logpmf(counts, [weight] * 3, 500) for weight in weights]
    expected = orders - special.logsumexp(logs, b=[1 / 8] * 7 + [1 / 32] * 4)
    assert cost("mml-table", {"x": y[::-1], "y": WORDS[y]}, "y", []) == pytest.approx(expected)


def by_quadrature(y, x, scores, slope=1.0, points=21):
    """The model that `mml-logit` documents, on a grid of six standard errors around its mode."""
    levels, shares = y.max() + 1, np.bincount(y) / len(y)
    basis = np.linalg.svd(np.eye(levels) - 1 / levels)[0][:, :-1]
    scores = basis if scores is None else scores[:, None]
    sds = np.array([2.0] * (levels - 1) + [slope] * scores.shape[1])
    values, group = np.unique((x - x.mean()) / x.std(), return_inverse=True)
    counts = np.zeros((len(values), levels))
    np.add.at(counts, (group, y), 1)

    def log_joint(weights):
        intercepts, slopes = weights[:, : levels - 1] @ basis.T, weights[:, levels - 1 :] @ scores.T
        logits = np.log(shares) + intercepts[:, None] + values[:, None] * slopes[:, None]
        fit = (counts * special.log_softmax(logits, axis=2)).sum(axis=(1, 2))
        return fit + stats.norm.logpdf(weights, scale=sds).sum(axis=1)

    from scipy.optimize import minimize

    best = minimize(lambda weights: -log_joint(weights[None])[0], np.zeros(len(sds)))
    root, axis = np.linalg.cholesky(best.hess_inv), np.linspace(-6, 6, points)
    grid = np.stack(np.meshgrid(*[axis] * len(sds)), axis=-1).reshape(-1, len(sds))
    volume = np.linalg.det(root) * (axis[1] - axis[0]) ** len(sds)
    return -special.logsumexp(log_joint(best.x + grid @ root.T)) - np.log(volume)


def symmetric(rng, rows):
    half = rng.normal(size=rows // 2)
    return np.concatenate([half, -half])


@pytest.mark.parametrize(("levels", "slope"), [(2, 1.0), (2, 3.0), (3, 1.0)])
def test_a_logit_of_labels(levels, slope):
    rng = np.random.default_rng(1)
    x = symmetric(rng, 60)
    y = (np.outer(x, [0, 1, -1][:levels]) + rng.gumbel(size=(60, levels))).argmax(axis=1)
    ours = cost(ck.part("mml-logit", slope=slope), {"x": x, "y": WORDS[y]}, "y", ["x"])
    assert ours == pytest.approx(by_quadrature(y, x, None, slope, 13), abs=0.06)


@pytest.mark.parametrize("form", ["line", "order"])
def test_a_logit_of_a_scale(form):
    rng = np.random.default_rng(2)
    x = symmetric(rng, 100)
    y = np.digitize(x + rng.normal(size=100), [-0.5, 0.7])
    values = np.array([0.0, 1.0, 2.0])
    if form == "order":
        values = stats.norm.ppf((np.bincount(y).cumsum() - (np.bincount(y) - 1) / 2) / 101)
    scores = (values - values[y].mean()) / values[y].std()
    ours = cost(ck.part("mml-logit", form=form), {"x": x, "y": y}, "y", ["x"])
    as_density = -100 * np.log(y.std())
    assert ours == pytest.approx(by_quadrature(y, x, scores) + as_density, abs=0.06)


def test_a_fitted_logit_predicts_and_draws_as_the_truth_does():
    rng = np.random.default_rng(3)
    x, arm = symmetric(rng, 2000), rng.integers(3, size=2000)
    y = x + np.array([0, 1, -1])[arm] + rng.logistic(size=2000) > 0
    data = ck.Data.read({"arm": WORDS[arm], "x": 10 + 3 * x, "y": y})
    fitted = ck.bind("scorer", "mml-logit", data).mechanism(2, [0, 1])
    cases = np.array([[0, 10.0], [1, 13.0], [2, 7.0]])
    assert fitted.predict(cases)[:, 1] == pytest.approx(special.expit([0, 2, -2]), abs=0.04)
    drawn = fitted.sample(cases.repeat(4000, axis=0), rng).reshape(3, -1).mean(axis=1)
    assert drawn == pytest.approx(fitted.predict(cases)[:, 1], abs=0.03)


def test_a_skewed_child_is_stated_on_the_scale_that_suits_it():
    rng = np.random.default_rng(4)
    x = symmetric(rng, 1000)
    y = np.exp(x + rng.normal(size=1000) / 2)
    table = {"x": x, "y": y, "arm": WORDS[rng.integers(3, size=1000)]}
    truth = -stats.lognorm.logpdf(y, 0.5, scale=np.exp(x)).sum() - 1000 * np.log(y.std())
    assert cost("mml", table, "y", ["x"]) == pytest.approx(truth, abs=25)


def by_laplace(y, features, scores=None):
    """Laplace's approximation, with a coefficient for every level and a general optimiser."""
    from scipy.optimize import minimize

    levels, shares = y.max() + 1, np.bincount(y) / len(y)
    through = np.eye(levels) if scores is None else scores[:, None]
    slopes = np.einsum("ij,ks->iksj", features, through).reshape(len(y), levels, -1)
    design = np.concatenate([np.tile(np.eye(levels), (len(y), 1, 1)), slopes], axis=2)
    precision = np.append(np.full(levels, 1 / 4), np.ones(slopes.shape[2]))

    def terms(weights):
        logs = special.log_softmax(np.log(shares) + design @ weights, axis=1)
        centred = design - np.einsum("ik,ikw->iw", np.exp(logs), design)[:, None]
        hessian = np.einsum("ik,ikv,ikw->vw", np.exp(logs), centred, centred) + np.diag(precision)
        value = precision @ weights**2 / 2 - logs[range(len(y)), y].sum()
        return value, precision * weights - centred[range(len(y)), y].sum(axis=0), hessian

    best = minimize(lambda weights: terms(weights)[:2], 0 * precision, jac=True, method="BFGS")
    return best.fun + (np.linalg.slogdet(terms(best.x)[2])[1] - np.log(precision).sum()) / 2


@pytest.mark.parametrize("form", ["labels", "line"])
@pytest.mark.parametrize(("parents", "effect"), [(1, 0.0), (4, 0.5), (2, 30.0)])
def test_a_logit_with_many_levels_and_parents(form, parents, effect):
    """The last case is nearly separable, where the discriminant is a poor start."""
    rng = np.random.default_rng(4)
    x = np.column_stack([symmetric(rng, 300) for _ in range(parents)])
    x = (x - x.mean(axis=0)) / x.std(axis=0)
    latent = effect * x.sum(axis=1) + rng.logistic(size=300)
    y = np.digitize(latent, np.quantile(latent, [0.05, 0.3, 0.6, 0.9]))
    table = {f"x{at}": column for at, column in enumerate(x.T)}
    values = WORDS[0] + y.astype(str).astype(object) if form == "labels" else y
    ours = cost(ck.part("mml-logit", form=form), table | {"y": values}, "y", list(table))
    if form == "labels":
        assert ours == pytest.approx(by_laplace(y, x), abs=0.03)
    else:
        expected = by_laplace(y, x, (np.arange(5) - y.mean()) / y.std()) - 300 * np.log(y.std())
        assert ours == pytest.approx(expected, abs=0.03)


def test_the_screen_sees_a_parent_of_a_rating_among_curves():
    rng = np.random.default_rng(5)
    x = rng.normal(size=500)
    rating = np.digitize(x + rng.normal(size=500), [-1.2, -0.4, 0.4, 1.2])
    data = ck.Data.read({"rating": rating, "x": x, "y": x**2 + rng.normal(size=500)})
    scorer = ck.bind("scorer", "mml-additive", data)
    exact, screened = (-np.diff(each.costs([0, 0], [[], [1]])) for each in (scorer, scorer.screen))
    assert exact > 100 and screened == pytest.approx(exact, rel=0.15)
