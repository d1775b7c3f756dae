"""Experiments: errors, targets and speed against other tools, real tables, and the advice.

    interventions.py [PART ...]

The parts are accuracy, real, sites, advice and speed. `real` needs BENCHMARK_DATA.
"""

import os
import statistics
import sys
from functools import partial
from pathlib import Path

import numpy as np
from experiment_rivals import RIVALS, answer, as_arrays, workload
from harness import SEEDS, heading, median, row, timed

import causalkit as ck
from causalkit.evaluation import errors, experiments, random_model, shd

# Variables, degree, rows of each experiment, and what is done to a target.
CELLS = [
    (*size, kind)
    for size in [(20, 2, 100), (20, 4, 200), (50, 3, 100)]
    for kind in ("cut", "shift")
]
TOLD = {True: ("GIES", "GIES, penalty 2", "UT-IGSP"), False: ("UT-IGSP", "permscore")}
ALGORITHM = os.environ.get("BENCHMARK_ALGORITHM", "auto")
FEWEST_ERRORS = 3  # of the best rival, for a cell to count in the mean ratio


def ours(drawn, known, algorithm=ALGORITHM, **options):
    targets = drawn.targets if known else None
    return ck.discover(
        drawn.table, algorithm, environment="environment", targets=targets, **options
    )


def target_counts(drawn, result):
    """The targets that are true and found, true, and found."""
    true = {(name, label) for label, names in drawn.targets.items() for name in names}
    found = {(each.variable, each.environment) for each in result.changes}
    return np.array([len(true & found), len(true), len(found)])


def open_edges(model, drawn):
    """Those that the interventional class leaves undirected, as would any number of rows."""
    dag = model.graph.to_pattern()
    settled = dag.equivalence_class()
    targets = {model.names.index(name) for each in drawn.targets.values() for name in each}
    for arrow in filter(targets.intersection, dag.arrows()):
        settled.orient(*arrow)
    settled.propagate()
    return list(settled.lines())


def mistakes_in(found, model, drawn):
    """The SHD to the DAG; and the same, with any mark right on an edge that must stay open."""
    differ = found != model.graph.to_adjacency()
    whole = int(np.triu(differ | differ.T).sum())
    excused = [(a, b) for a, b in open_edges(model, drawn) if found[a, b] or found[b, a]]
    return whole, whole - sum(bool(differ[a, b] or differ[b, a]) for a, b in excused)


def accuracy():
    """The true class is the best that a graph can do without guessing. `dag()` does guess."""
    for known in (True, False):
        title = f"Mean SHD with {'known' if known else 'unknown'} targets"
        columns = "Ours", "True class", "Our dag()", "Ours, open edges aside"
        heading(title, "Cell", *columns, "Best rival", "Open edges aside", "F1 of targets")
        # A rival that is not told the targets may be run by a user who knows them.
        entrants = [(name, told) for told in {known, False} for name in TOLD[told]]
        ratios = [], [], [], []
        for cell in CELLS:
            own, theirs, counts = [], {each: [] for each in entrants}, 0
            for seed in SEEDS:
                model, drawn = workload(*cell, seed)
                result = ours(drawn, known)
                whole, aside = mistakes_in(adjacency(result.graph), model, drawn)
                guessed = shd(model.graph, result.graph.dag())
                own.append((whole, len(open_edges(model, drawn)), guessed, aside))
                counts += target_counts(drawn, result)
                for each in entrants:
                    theirs[each].append(mistakes_in(answer(*each, cell, seed)[1], model, drawn))
            means = np.mean(own, axis=0).tolist()
            best = [min((np.mean(theirs[x], axis=0)[at], x[0]) for x in entrants) for at in (0, 1)]
            for mean, (least, _), each in zip(means, [best[0]] * 3 + best[1:], ratios, strict=True):
                if least >= FEWEST_ERRORS:
                    each.append(max(mean, 1 / len(SEEDS)) / least)
            f1 = "" if known else float(2 * counts[0] / counts[1:].sum())
            row(", ".join(map(str, cell)), *means, *(f"{x:.1f}, {name}" for x, name in best), f1)
        row("Ratio to the best rival", *map(statistics.geometric_mean, ratios), "", "", "")


def adjacency(graph):
    """With an undirected edge both ways."""
    found = np.zeros((len(graph.nodes),) * 2, dtype=bool)
    for a, b, mark in graph.edges:
        found[graph.index(a), graph.index(b)] = True
        found[graph.index(b), graph.index(a)] = mark == "---"
    return found


def real():
    if "BENCHMARK_DATA" not in os.environ:
        return
    import polars

    heading("Real experiments", "Table", "Targets", "SHD", "F1 of adjacencies", "F1 of arrows")
    for name, logged in (("light-tunnel-experiments", False), ("sachs-conditions", True)):
        folder = Path(os.environ["BENCHMARK_DATA"], name)
        table, truth = polars.read_csv(folder / "data.csv.gz"), ck.read_graph(folder / "truth.csv")
        table = table.with_columns(polars.exclude("env").log()) if logged else table
        for targets in (folder / "targets.csv", None):
            result = ck.discover(table, ALGORITHM, environment="env", targets=targets)
            found = errors(truth, result.graph)
            told = "known" if targets else "unknown"
            row(name, told, found.shd, found.adjacency_f1, found.arrowhead_f1)


def drifting(model, seed):
    """Nine batches of 800 rows, all slightly different. In each of seven, a variable is shifted."""
    rng, dag, tables = np.random.default_rng(seed), model.graph.to_pattern(), {}
    for batch, target in enumerate([None, None, *rng.permutation(model.names)[:7]]):
        columns = tables[str(batch)] = {}
        for name in (model.names[at] for at in dag.causal_order()):
            noise = rng.normal(0.3 * rng.standard_t(4), np.exp(rng.normal(0, 0.15)), 800)
            columns[name] = noise * model.variances[name] ** 0.5 + 2 * (name == target)
            for cause in model.graph.parents(name):
                slope = model.coefficients[cause, name] * rng.normal(1, 0.2)
                columns[name] += slope * columns[cause]
    return tables


def selecting(model, seed, blur):
    """Two sites that share out 2,000 rows by a variable with causes, plus noise."""
    rng, rows = np.random.default_rng(seed), model.sample(2000, seed)
    chosen = rng.choice([at for at, name in enumerate(model.names) if model.graph.parents(name)])
    high = rows[:, chosen] + blur * rng.logistic(size=len(rows)) > 0
    return {"high": model.frame(rows[high]), "low": model.frame(rows[~high])}


def sites():
    heading("Sites that mislead, mean errors", "Sites", "Missing", "Extra", "Reversed", "Changes")
    makers = {
        "Drifting, with 7 changes": drifting,
        "Divided at a cutoff, with none": partial(selecting, blur=0),
        "Divided by chance and a variable, with none": partial(selecting, blur=0.5),
        "One table, for comparison": lambda model, seed: model.frame(model.sample(2000, seed)),
    }
    for title, make in makers.items():
        figures = []
        for seed in SEEDS:
            model = random_model(11, degree=2.4, standardised=True, seed=seed)
            result = ck.discover(make(model, seed), ALGORITHM)
            found = errors(model.graph, result.graph)
            turned = sum(result.graph.mark(a, b) == "<--" for a, b, _ in model.graph.edges)
            figures.append((found.missing, found.extra, turned, len(result.changes)))
        row(title, *np.mean(figures, axis=0).tolist())


def experiments_needed(model, seed, choose):
    """How many experiments it takes to direct every edge, each chosen from the last result."""
    done = []
    while True:
        # The same rows for a target whenever it is tried, and enough to leave few other errors.
        tables = {"control": model.frame(model.sample(5000, seed))}
        for name in done:
            drawn = experiments(
                model, [name], rows=1, rows_each=1000, seed=seed + model.names.index(name)
            )
            tables[name] = drawn.table[1:].drop("environment")
        if done:
            result = ck.discover(
                tables, ALGORITHM, targets={"control": []} | {x: [x] for x in done}
            )
        else:
            result = ck.discover(tables["control"], ALGORITHM)
        if not shd(model.graph, result.graph) or len(done) == len(model.names):
            return len(done)
        done.append(choose(result, [name for name in model.names if name not in done]))


def advice():
    def advised(result, untried):
        ranked = [each.variable for each in result.advice(most=len(result.graph.nodes)).experiments]
        return next(name for name in [*ranked, *untried] if name in untried)

    def any_variable(result, untried):
        return untried[rng.integers(len(untried))]

    def any_undecided(result, untried):
        ends = {name for edge in result.graph.edges if edge.mark == "---" for name in edge[:2]}
        return any_variable(result, [name for name in untried if name in ends] or untried)

    columns = "Advised", "Random", "Random end of an undirected edge"
    heading("Mean experiments to reach the true DAG", "Variables, degree", *columns)
    for variables, degree in [(10, 2), (15, 3), (20, 2)]:
        means = []
        for choose in (advised, any_variable, any_undecided):
            rng = np.random.default_rng(0)
            models = {
                s: random_model(variables, degree=degree, standardised=True, seed=s) for s in SEEDS
            }
            means.append(statistics.fmean(experiments_needed(models[s], s, choose) for s in SEEDS))
        row(f"{variables}, {degree}", *means)


def speed(*names):
    heading(
        "Median seconds on one thread", "Ours", "Seconds", "SHD", "Rival", "Seconds", "SHD", "Ratio"
    )
    races = [("boss", True, "GIES", (200, 4, 100, "cut")), ("auto", False, "permscore", CELLS[4])]
    for algorithm, known, rival, cell in races:
        if names and algorithm not in names:
            continue
        ours(workload(*cell, 0)[1], known, algorithm, n_jobs=1)  # compiles
        figures = []
        for seed in SEEDS:
            model, drawn = workload(*cell, seed)
            own, result = timed(ours, drawn, known, algorithm, n_jobs=1)
            theirs, (found, _) = timed(RIVALS[rival], *as_arrays(model, drawn))
            counted = shd(model.graph, result.graph), mistakes_in(found, model, drawn)[0]
            figures.append((own, counted[0], theirs, counted[1]))
        own, mistakes, theirs, their_mistakes = map(median, zip(*figures, strict=True))
        row(algorithm, own, mistakes, rival, theirs, their_mistakes, theirs / own)


if __name__ == "__main__":
    parts = {each.__name__: each for each in (accuracy, real, sites, advice, speed)}
    for part in sys.argv[1:] or parts:
        name, *arguments = part.split(":")
        parts[name](*arguments)
