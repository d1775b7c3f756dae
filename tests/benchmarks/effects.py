"""How often an effect's interval holds the truth, how wide it is, and what it costs in time.

python tests/benchmarks/effects.py [coverage|width|speed|dagitty] [words of the cells' names]
"""

import os
import subprocess
import sys
import time
from itertools import combinations, permutations
from pathlib import Path

import numpy as np
from harness import SEEDS, heading, row

import causalkit as ck
from causalkit.evaluation import random_model
from causalkit.graph.formats import parse_graph

sys.path.append(str(Path(__file__).parents[1]))
from oracles.structural import Structural

ROWS, PAIRS, WEAK = 500, 30, (0.05, 0.3)
CELLS = {
    "strong edges": {},
    "strong edges, tiers": {"tiers": 3},
    "weak edges": {"weights": WEAK},
    "weak edges, tiers": {"weights": WEAK, "tiers": 3},
    "mixed columns": {"categories": 0.5},
    "mixed columns, tiers": {"categories": 0.5, "tiers": 3},
    "curves": {"curves": True},
    "curves, tiers": {"curves": True, "tiers": 3},
    "curves, from -1 to 1": {"curves": True, "change": (-1, 1)},
    "20% missing": {"missing": 0.2},
    "20% missing, tiers": {"missing": 0.2, "tiers": 3},
    "boss": {"algorithm": "boss"},
    "pc, tiers": {"algorithm": "pc", "tiers": 3},
}


def search(table, algorithm, knowledge):
    return ck.discover(table, algorithm, knowledge=knowledge, n_jobs=1)


def cases(rows=ROWS, tiers=0, missing=0, algorithm="auto", **options):
    """Random pairs that the knowledge leaves open, with their model and its search."""
    for seed in SEEDS:
        model = Structural(seed, **options)
        known = ck.Knowledge(tiers=np.array_split(model.names, tiers) if tiers else ())
        result = search(model.sample(rows, seed, missing), algorithm, known)
        pairs = [(a, b) for a, b in permutations(model.names, 2) if not known.precedes(b, a)]
        for at in np.random.default_rng(seed).permutation(len(pairs))[:PAIRS]:
            yield model, result, *pairs[at]


def regression(data, given, answer):
    """The textbook interval from least squares on the complete rows."""

    def block(name, values=None):
        values = data.select([name]).values if values is None else values
        levels = np.arange(1, len(data.levels[name]))
        return np.where(np.isnan(values), np.nan, values == levels) if len(levels) else values

    def code(name, value):
        return data.levels[name].index(value) if data.levels[name] else value

    y = data.select([answer.effect]).values[:, 0]
    x = np.hstack([*map(block, [answer.cause, *given]), np.ones((len(y), 1))])
    seen = ~np.isnan(x.sum(axis=1) + y)
    y = y if answer.outcome is None else y == code(answer.effect, answer.outcome)
    ends = np.array([[code(answer.cause, value)] for value in answer.change or (0, 1)], float)
    step = np.diff(block(answer.cause, ends), axis=0)[0]
    step, x, y = np.pad(step, (0, x.shape[1] - len(step))), x[seen], y[seen]
    inverse = np.linalg.pinv(x.T @ x)
    beta = inverse @ x.T @ y
    error = np.sqrt(np.sum((y - x @ beta) ** 2) / (len(y) - x.shape[1]) * step @ inverse @ step)
    return step @ beta + np.array([-1.96, 1.96]) * error


def plain(result, answer):
    """Regression on the cause's parents in the graph that was found."""
    try:
        dag = result.dag()
    except ck.GraphError:  # only its arrows can be used
        dag = result.graph
    if dag.path(answer.effect, answer.cause):
        return 0.0, 0.0
    return regression(result.data, dag.parents(answer.cause), answer)


def optimal(dag, cause, effect):
    """The adjustment set of least variance."""
    causal = {effect} | {v for v in dag.nodes if dag.path(cause, v) and dag.path(v, effect)}
    return sorted({parent for v in causal for parent in dag.parents(v)} - causal - {cause})


def coverage(wanted):
    columns = "Covered", "Where there is an effect"
    heading("95% intervals, 500 rows", "Tables", "Pairs", *columns, "Plain regression", columns[1])
    for name in filter(wanted, CELLS):
        options, found = dict(CELLS[name]), []
        change = options.pop("change", None)
        for model, result, cause, effect in cases(**options):
            answer = result.effect(cause, effect, change)
            truth = model.effect(cause, effect, answer.change, answer.outcome)
            both = answer.interval, plain(result, answer)
            found.append([truth != 0, *(low <= truth <= high for low, high in both)])
        real, *covered = np.transpose(found)
        shares = [f"{share:.1%}" for each in covered for share in (each.mean(), each[real].mean())]
        row(name, str(len(found)), *shares)


def width(wanted):
    columns = "To the true graph's", "To its optimal set's", "Plain regression's to the first"
    heading("Ratios of widths, 2,000 rows in a known order", "Tables", "Covered", *columns)
    for name in filter(wanted, ("strong edges", "weak edges", "mixed columns", "curves")):
        widths, covered = [], []
        for model, result, cause, effect in cases(2000, tiers=10, **CELLS[name]):
            answer = result.effect(cause, effect)
            known = ck.effect(result.data, model.dag, cause, effect).interval
            best = regression(result.data, optimal(model.dag, cause, effect), answer)
            widths.append(np.diff([answer.interval, known, best, plain(result, answer)])[:, 0])
            truth = model.effect(cause, effect, answer.change, answer.outcome)
            covered.append(answer.interval.low <= truth <= answer.interval.high)
        ours, known, best, usual = np.transpose(widths)
        ratios = [f"{np.mean(each):.2f}" for each in (ours / known, ours / best, usual / known)]
        row(name, f"{np.mean(covered):.1%}", *ratios)


def speed(wanted):
    """The first effect of a result, which also pays for what later ones share."""
    heading("Time on one thread", "Variables", "Search", "First effect", "Next effect")
    for variables in (size for size in (20, 200, 1000) if wanted(f"{size} variables")):
        times = []
        for seed in (0, *SEEDS[: 2 if variables > 200 else 5]):  # the first warms up
            model = random_model(variables if seed else min(variables, 50), seed=seed)
            rows, clock = model.sample(1000, seed), [time.perf_counter()]
            result = ck.discover(rows, n_jobs=1)
            clock.append(time.perf_counter())
            for edge in result.graph.edges[:2]:
                result.effect(edge.source, edge.target)
                clock.append(time.perf_counter())
            times.append(np.diff(clock))
        seconds = [f"{each:.3f} s" for each in np.median(times[1:], axis=0)]
        row(f"{variables:,}", *seconds)


_DAGITTY = """
for (text in readLines(file("stdin"))) {
  sets <- dagitty::adjustmentSets(dagitty::dagitty(text), "x", "y", type = "minimal")
  cat(length(sets), sapply(sets, paste, collapse = ","), "\\n", sep = ";")
}
"""


def dagitty(_):
    """Needs R with dagitty: RSCRIPT names its Rscript."""
    rng, texts, ours = np.random.default_rng(SEEDS[0]), [], []
    while len(texts) < 500:
        names = rng.permutation(["x", "y", *"abcdefghij"[: rng.integers(2, 11)]]).tolist()
        lines = [f"{a} -> {b}" for a, b in combinations(names, 2) if rng.random() < 0.35]
        lines += [f"{a} <-> {b}" for a, b in combinations(names, 2) if rng.random() < 0.05]
        lines += [f"{name} [latent]" for name in names if name < "x" and rng.random() < 0.25]
        graph = parse_graph(text := "dag { " + " ".join(names + lines) + " }")
        if graph.path("x", "y") and (graph.hidden or graph.confounded):
            data = ck.Data.from_covariance(np.eye(len(names)), n=100, names=names)
            texts.append(text)
            try:
                ours.append(set(ck.effect(data, graph, "x", "y").adjustments[0].given))
            except ck.GraphError:
                ours.append(None)
    command = [os.environ.get("RSCRIPT", "Rscript"), "-e", _DAGITTY]
    said = subprocess.run(
        command, input="\n".join(texts), capture_output=True, text=True, check=True
    )
    agreed = 0
    for given, line in zip(ours, said.stdout.splitlines(), strict=True):
        count, *sets = line.split(";")
        sets = [set(each.split(",")) - {""} for each in sets[: int(count)]]
        agreed += not sets if given is None else given in sets
    heading("Beside dagitty", "Graphs", "Refused", "The same refusal, or one of its minimal sets")
    row(len(texts), ours.count(None), agreed)


if __name__ == "__main__":
    for part in (coverage, width, speed, dagitty):
        if sys.argv[1:2] in ([], [part.__name__]):
            part(lambda name: not sys.argv[2:] or any(word in name for word in sys.argv[2:]))
