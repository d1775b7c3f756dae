"""Experiments: errors, targets and speed against other tools, real tables, and the advice.

    interventions.py [PART ...]

The parts are accuracy, real, advice and speed. `real` needs BENCHMARK_DATA.
"""

import os
import statistics
import sys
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


def mistakes_in(found, model, drawn):
    """The SHD to the DAG; and the same, but for the edges that no number of rows could direct.

    Such an edge is right in the second count if it is there at all, whatever its mark.
    """
    dag, settled = model.graph.to_pattern(), model.graph.to_pattern().equivalence_class()
    targets = {model.names.index(name) for each in drawn.targets.values() for name in each}
    for arrow in filter(targets.intersection, dag.arrows()):
        settled.orient(*arrow)
    settled.propagate()
    differ = found != model.graph.to_adjacency()
    whole = int(np.triu(differ | differ.T).sum())
    excused = [(a, b) for a, b in settled.lines() if found[a, b] or found[b, a]]
    return whole, whole - sum(bool(differ[a, b] or differ[b, a]) for a, b in excused)


def accuracy():
    for known in (True, False):
        title = f"Mean SHD with {'known' if known else 'unknown'} targets"
        columns = "Ours", "Best rival", "Its SHD", "Ratio"
        heading(title, "Cell", *columns, *(f"{x}, if directable" for x in columns), "F1 of targets")
        # A rival that is not told the targets may be run by a user who knows them.
        entrants = [(name, told) for told in {known, False} for name in TOLD[told]]
        ratios = [], []
        for cell in CELLS:
            own, theirs, counts, figures = [], {each: [] for each in entrants}, 0, []
            for seed in SEEDS:
                model, drawn = workload(*cell, seed)
                result = ours(drawn, known)
                own.append(mistakes_in(adjacency(result.graph), model, drawn))
                counts += target_counts(drawn, result)
                for each in entrants:
                    theirs[each].append(mistakes_in(answer(*each, cell, seed)[1], model, drawn))
            for at, mean in enumerate(np.mean(own, axis=0).tolist()):
                least, best = min((np.mean(theirs[x], axis=0)[at].item(), x[0]) for x in entrants)
                ratio = max(mean, 1 / len(SEEDS)) / least if least >= FEWEST_ERRORS else ""
                ratios[at].extend(filter(None, [ratio]))
                figures += mean, best, least, ratio
            f1 = "" if known else float(2 * counts[0] / counts[1:].sum())
            row(", ".join(map(str, cell)), *figures, f1)
        means = [statistics.geometric_mean(each) for each in ratios]
        row("Geometric mean", "", "", "", means[0], "", "", "", means[1], "")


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
    for part in sys.argv[1:] or ("accuracy", "real", "advice", "speed"):
        name, *arguments = part.split(":")
        {"accuracy": accuracy, "real": real, "advice": advice, "speed": speed}[name](*arguments)
