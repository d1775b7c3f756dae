"""The bootstrap: its speed, the ways to resample, and how often its ranges hold the true effect.

`main` measures speed. For the figures that need no quiet machine, run this file with the arguments
`schemes ALGORITHM` or `ranges`.
"""

import sys
from collections import Counter
from itertools import combinations, product

import numpy as np
import peers
from harness import FIRST_SEED, SEEDS, heading, median, row, timed, workload

import causalkit as ck
from causalkit.analysis.stability.resamples import Resampler, Scheme
from causalkit.evaluation import random_model

RESAMPLES = 200


def flop_loop(resampler, restarts):
    return [
        peers.flop(np.ascontiguousarray(resampler.draw(index).rows), restarts=restarts)
        for index in range(RESAMPLES)
    ]


def score_gaps(resampler, stability, matrices):
    """For each resample, our BIC less flopsearch's, as a share of it."""
    for index, (graph, matrix) in enumerate(zip(stability.graphs(), matrices, strict=True)):
        data = resampler.draw(index)
        total = ck.bind("scorer", "bic", data).total
        ours, theirs = (
            total(each.dag().to_pattern(data.names)) for each in (graph, peers.flop_graph(matrix))
        )
        yield (ours - theirs) / abs(theirs)


def main():
    heading(
        f"{RESAMPLES} resamples of boss: 50 variables, degree 4, 1,000 rows",
        *("restarts, flopsearch", "restarts, boss", "flopsearch loop, s", "boss, s", "ratio"),
        *("boss on one thread, s", "one-thread ratio", "gain from threads"),
        *("resamples as good", "better"),
    )
    ck.bootstrap(workload(50, 4, 1000, 0)[0], "boss", 20)
    for theirs, ours in ((0, 0), (20, 20)):
        times, gaps = [], []
        for seed in SEEDS:
            table, _ = workload(50, 4, 1000, seed)
            data = ck.Data.read(table)
            resampler = Resampler(data, Scheme.of(data, None, False, seed))
            peer, matrices = timed(flop_loop, resampler, theirs)
            threads, stability = timed(ck.bootstrap, table, "boss", RESAMPLES, seed, restarts=ours)
            one, _ = timed(ck.bootstrap, table, "boss", RESAMPLES, seed, restarts=ours, n_jobs=1)
            times.append((peer, threads, peer / threads, one, peer / one, one / threads))
            gaps += score_gaps(resampler, stability, matrices)
        quality = np.mean(np.array(gaps) <= 1e-6), np.mean(np.array(gaps) < -1e-6)
        row(theirs, ours, *map(median, zip(*times, strict=True)), *map(float, quality))


def halved(data, algorithm, resamples, seed):
    """The classical bootstrap, with each resample said to have half of its rows."""
    resampler, votes = Resampler(data, Scheme.of(data, None, True, seed)), Counter()
    for index in range(resamples):
        resample = resampler.draw(index).with_moments(n=data.n // 2)
        votes.update(frozenset(edge[:2]) for edge in ck.discover(resample, algorithm).graph.edges)
    return lambda a, b: votes[frozenset((a, b))] / resamples


def single(data, algorithm, resamples, seed):
    graph = ck.discover(data, algorithm).graph
    return lambda a, b: float(graph.edge(a, b) is not None)


def resampled(**options):
    return lambda *arguments: ck.bootstrap(*arguments, n_jobs=1, **options).adjacent


WAYS = {
    "one search of all the rows": single,
    "with replacement": resampled(replace=True),
    "with replacement, n halved": halved,
    "half of the rows": resampled(fraction=0.5),
    "three quarters (the default)": resampled(),
    "nine tenths": resampled(fraction=0.9),
}


def schemes(algorithm="boss"):
    heading(
        f"{algorithm}: 20 variables, 40 true edges",
        *("resamples", "false edges in each", "true edges missed in each"),
        *("wrong pairs in the consensus", "squared error of the shares", "false with 0.8+"),
    )
    cases = list(
        product(((100, (0.25, 1)), (500, (0.05, 0.6))), range(FIRST_SEED, FIRST_SEED + 10))
    )
    for label, way in WAYS.items():
        figures = []
        for (rows, weights), seed in cases:
            model = random_model(20, weights=weights, seed=seed)
            adjacent = way(ck.Data.read(model.sample(rows, seed)), algorithm, 50, seed)
            pairs = list(combinations(model.names, 2))
            share = np.array([adjacent(*pair) for pair in pairs])
            true = np.array([model.graph.edge(*pair) is not None for pair in pairs])
            wrong, squared = (share > 0.5) != true, (share - true) ** 2
            parts = (share[~true], 1 - share[true], wrong, squared, share[~true] >= 0.8)
            figures.append([each.sum() for each in parts])
        row(label, *(f"{mean:.1f}" for mean in np.mean(figures, axis=0)))


def total_effects(model):
    direct = np.zeros((len(model.names),) * 2)
    for (a, b), coefficient in model.coefficients.items():
        direct[model.graph.index(a), model.graph.index(b)] = coefficient
    return np.linalg.inv(np.eye(len(direct)) - direct)


def held(rows, weights, seed):
    """For some pairs of a model: the true effect in standard units, and whether it is in range."""
    model = random_model(10, degree=3, weights=weights, seed=seed)
    truth, sd = total_effects(model), np.sqrt(model.covariance().diagonal())
    stability = ck.bootstrap(model.sample(rows, seed), "boss", 100, seed, n_jobs=1)
    pairs = np.random.default_rng(seed).permutation(np.argwhere(~np.eye(10, dtype=bool)))
    caused = abs(truth[*pairs.T]) > 1e-9
    for i, j in [*pairs[caused][:6], *pairs[~caused][:2]]:
        found = stability.effect(f"x{i}", f"x{j}")
        yield abs(truth[i, j]) * sd[i] / sd[j], found.low - 1e-9 <= truth[i, j] <= found.high + 1e-9


def ranges():
    heading(
        "How often the 95% range holds the true total effect: boss, 10 variables, degree 3",
        *("rows", "coefficients", "no effect", "under 0.2 in standard units", "0.2 or more"),
    )
    for rows, weights in product((100, 1000), ((0.25, 1), (0.05, 0.6))):
        seeds = range(FIRST_SEED, FIRST_SEED + 25)
        size, hit = np.transpose([each for seed in seeds for each in held(rows, weights, seed)])
        groups = (hit[np.digitize(size, [1e-9, 0.2]) == group] for group in range(3))
        cells = (f"{group.mean():.0%} of {len(group)}" for group in groups)
        row(rows, "{} to {}".format(*weights), *cells)


if __name__ == "__main__":
    name, *arguments = sys.argv[1:] or ["speed"]
    {"speed": main, "schemes": schemes, "ranges": ranges}[name](*arguments)
