"""Whether `auto`'s probabilities and arrows can be believed, on its own ground and off it."""

import sys
from itertools import combinations, product

import numpy as np
from curves import curved
from harness import FIRST_SEED, SEEDS, heading, row, workload

import causalkit as ck
from causalkit.evaluation import Model, random_model

WELL_FILLED = 200  # claims in a tenth


def from_bge_prior(p, rows, seed, density=0.3):
    """A DAG and its moments, drawn from exactly the prior of `bge` with its default options."""
    rng, scale = np.random.default_rng(seed), 0.5
    names = [f"x{i}" for i in rng.permutation(p)]
    edges, variances = [], {}
    for place, child in enumerate(names):
        parents = [name for name in names[:place] if rng.random() < density]
        variances[child] = scale / rng.chisquare(3 + len(parents))
        edges += [(a, child, rng.normal() * (variances[child] / scale) ** 0.5) for a in parents]
    model = Model.from_edges(edges, nodes=sorted(names), variances=variances)
    table = model.sample(rows, seed=seed + 10**6)
    return model, table.T @ table


def claims(result, truth):
    """Each pair's probability of being adjacent and of each arrow, and whether it came true."""
    for a, b in combinations(truth.nodes, 2):
        chance, mark = result.probability(a, b), truth.mark(a, b)
        yield chance.adjacent, mark is not None
        yield chance.forward, mark == "-->"
        yield chance.backward, mark == "<--"


def calibration(label, cases):
    said, true = np.array([claim for case in cases for claim in claims(*case)]).T
    tenths = [np.minimum(said * 10 // 1, 9) == tenth for tenth in range(10)]
    gaps = [true[at].mean() - said[at].mean() if at.sum() >= WELL_FILLED else None for at in tenths]
    worst = max(abs(gap) for gap in gaps if gap is not None)
    row(label, *("" if gap is None else f"{gap:+.2f}" for gap in gaps), f"{worst:.3f}")


def proper_cases(p, rows, count, search, density=0.3):
    """The scorer is BGe in the prior's own units: standardising is no part of a proper prior."""
    for seed in range(FIRST_SEED, FIRST_SEED + count):
        model, scatter = from_bge_prior(p, rows, seed, density)
        data = ck.Data.from_covariance(scatter + 0.5 * np.eye(p), n=rows, names=model.names)
        bge = ck.bind("scorer", "bge", data).formula
        log_variances = np.log(data.sd**2 / rows)

        def scorer(families, bge=bge, logs=log_variances):
            k = families.size
            logdet = families.logdet + [logs[each].sum() for each in families.parents]
            variance = np.log(families.residual_variance) + logs[families.child]
            price = np.log((1 - density) / density)
            return bge.variance[k] * variance + logdet / 2 + bge.constant[k] + price * k

        yield ck.discover(data, ck.Algorithm(search, scorer=scorer), n_jobs=1), model.graph.cpdag()


def workload_cases(p, rows, count, algorithm, **model):
    for seed in range(FIRST_SEED, FIRST_SEED + count):
        table, dag = workload(p, 4, rows, seed, **model)
        yield ck.discover(table, algorithm), dag if "noise" in model else dag.cpdag()


def calibrations():
    tenths = [f"{tenth / 10:.1f}" for tenth in range(10)]
    heading("How often claims come true, less their probability", "From", *tenths, "Worst")
    exact, chains = ck.part("sample", effort=0.2), ck.part("sample", exact_up_to=1, effort=0.5)
    calibration("BGe's prior, 6 variables, exact", proper_cases(6, 30, 1500, exact))
    calibration("BGe's prior, 6 variables, chains", proper_cases(6, 30, 1500, chains))
    for name in ("mml-average", "auto"):
        calibration(f"`{name}`, 20 variables, 100 rows", workload_cases(20, 100, 60, name))
        calibration(f"`{name}`, 50 variables, 200 rows", workload_cases(50, 200, 40, name))
    laplace = workload_cases(20, 100, 60, "auto", noise="laplace")
    calibration("`auto`, 20 variables, 100 rows, Laplace", laplace)


def with_outliers(table, rng):
    return table + 8 * rng.normal(size=table.shape) * (rng.random(table.shape) < 0.01)


def coarsened(table, rng):
    return np.where(rng.random(table.shape[1]) < 0.4, np.clip(table.round(), -2, 2), table)


def linear(spoil=lambda table, rng: table, **options):
    def draw(rows, seed):
        model = random_model(20, degree=3, seed=seed, **options)
        table = model.sample(rows, seed)
        table = (table - table.mean(axis=0)) / table.std(axis=0)
        return spoil(table, np.random.default_rng(seed)), model.full_graph

    return draw


def bent(form, noise, spoil=lambda table, rng: table, **options):
    def draw(rows, seed):
        table, model = curved(form, noise, 20, seed, rows, **options)
        return spoil(table, np.random.default_rng(seed)), model.full_graph

    return draw


def distorted(table, rng):
    ways = [np.exp, np.tanh, lambda x: x**3, lambda x: np.exp(x / 3), lambda x: x]
    return np.column_stack([ways[rng.integers(len(ways))](each) for each in table.T])


def blurred(table, rng):
    return table + 0.4 * rng.normal(size=table.shape)


def multiplied(rows, seed):
    """A mechanism that `auto` lacks: the largest of the parents' effects, times skewed noise."""
    rng, dag = np.random.default_rng(seed), random_model(20, degree=3, seed=seed).graph
    pattern, table = dag.to_pattern(), np.zeros((rows, 20))
    for child in pattern.causal_order():
        parents = sorted(pattern.parents[child])
        effects = table[:, parents] * rng.choice([-1, 1], len(parents))
        column = np.tanh(effects.max(axis=1, initial=-1) + rng.normal(size=rows) / 2)
        column = (2 + column) * rng.gamma(30, size=rows)
        table[:, child] = (column - column.mean()) / column.std()
    return table, dag


HIDDEN = {"hidden": 4, "reach": 3}
GROUPS = {
    "Linear, Gaussian": linear(),
    "Linear, exponential": linear(noise="exponential"),
    "Curved": bent("smooth", "gumbel"),
    "Curved and weak": bent("saturating", "student", weights=(0.15, 0.6)),
    "Hidden causes, Gaussian": linear(**HIDDEN),
    "Hidden causes, exponential": linear(noise="exponential", **HIDDEN),
    "Hidden causes, curved": bent("smooth", "gaussian", hidden=4),
    "Distorted, Gaussian": linear(distorted),
    "Distorted, exponential": linear(distorted, noise="exponential"),
    "Distorted, curved": bent("saturating", "gaussian", distorted),
    "1% outliers": linear(with_outliers),
    "40% of columns cut to 5 values": linear(coarsened),
    "Errors of measurement": linear(blurred, noise="uniform"),
    "Maxima, with multiplied noise": multiplied,
}


def sure_arrows(groups=GROUPS):
    """An arrow is right if its source is a cause of its target, direct or not."""
    columns = "Arrows", "At 0.9 or more", "Of those, right", "Sure by the mechanisms"
    heading(f"Sure arrows in {2 * len(SEEDS)} tables of 30 edges", "Data", *columns)
    for label, draw in groups.items():
        counts = np.zeros(4, dtype=int)
        for rows, seed in product((500, 3000), SEEDS):
            table, dag = draw(rows, seed)
            result = ck.discover(table)
            for a, b, _ in (edge for edge in result.graph.edges if edge.mark == "-->"):
                sure = result.probability(a, b).forward >= 0.9
                shaped = [a, b] in result.details["directed_by_shape"]
                counts += 1, sure, sure and dag.path(a, b) is not None, sure and shaped
        row(label, *counts[:2], f"{counts[2] / max(counts[1], 1):.0%}", counts[3])


def pure_noise():
    heading("Edges found among 100 independent columns, in 20 tables", "Rows", "Noise", "Mean")
    for rows, noise in ((50, "gaussian"), (200, "gaussian"), (1000, "gaussian"), (200, "laplace")):
        seeds = range(FIRST_SEED, FIRST_SEED + 20)
        tables = (random_model(100, degree=0, noise=noise).sample(rows, seed) for seed in seeds)
        row(rows, noise, float(np.mean([len(ck.discover(each).graph.edges) for each in tables])))


def main(*chosen):
    for part in (calibrations, sure_arrows, pure_noise):
        if not chosen or part.__name__ in chosen:
            part()


if __name__ == "__main__":
    main(*sys.argv[1:])
