"""Categories and mixed columns: errors and speed against andrey, bnlearn and pyagrum.

    categorical.py [PART [CELL ...]]

The parts are accuracy, independent, holes, boss, tabu and auto. `rivals` only fills the file of the
rivals' answers, and `recorded` is `accuracy` with no rival run anew. A cell may be the start of a
name, as `alarm` or `mixed/20`, or any other of that form, as `hepar2/1000`.
"""

import os
import statistics
import sys
from functools import partial

import numpy as np
from harness import FIRST_SEED, SEEDS, heading, median, row, timed
from rivals import RIVALS, as_graph, standings
from typed_tables import DISCRETE, MIXED, TYPES, errors, independent, is_discrete, table

import causalkit as ck

ACCURACY_SEEDS = range(FIRST_SEED, FIRST_SEED + int(os.environ.get("BENCHMARK_SEEDS", "10")))
ALGORITHM = os.environ.get("BENCHMARK_ALGORITHM", "auto")
TIMED = [cell for cell in DISCRETE if not cell.startswith("pigs")] + ["mixed/20/1000", MIXED[-2]]
LADDER = (0, 2, 4, 8, 16, 32, 64)
FEWEST_ERRORS = 3  # of the best rival, for a cell to count in the mean ratio


def our_errors(cell, seed, algorithm=ALGORITHM, missing=0.0):
    frame, dag = table(cell, seed)
    if missing:
        frame = frame.mask(np.random.default_rng([seed, 3]).random(frame.shape) < missing)
    return errors(cell, dag, ck.discover(frame, algorithm).graph.edges)


def best_rival(scores):
    """The rival with the fewest errors, each pair being compared on the seeds that both ran."""
    ran = sorted((name for name in scores if scores[name]), key=lambda name: -len(scores[name]))
    best = ran[0]
    for name in ran[1:]:
        shared = scores[name].keys() & scores[best].keys()
        if sum(scores[name][seed] - scores[best][seed] for seed in shared) < 0:
            best = name
    return best


def rivals(cells, run=True):
    heading("The rivals' mean SHD", "Cell", "Rival", "Seeds", "SHD", "Stopped")
    for cell in cells:
        scores, stopped = standings(
            cell, ACCURACY_SEEDS, run, os.environ.get("BENCHMARK_RIVAL", "")
        )
        for name, own in scores.items():
            mean = statistics.fmean(own.values()) if own else ""
            row(cell, name, len(own), mean, stopped.get(name, ""))


def accuracy(cells, run=True):
    for group, discrete in (("discrete networks", True), ("mixed columns", False)):
        columns = "Cell", "Seeds", "Ours", "Best rival", "Its seeds", "Its SHD", "Ratio on those"
        heading(f"Mean SHD of `{ALGORITHM}` on {group}", *columns)
        ratios = []
        for cell in (cell for cell in cells if is_discrete(cell) == discrete):
            ours = {seed: our_errors(cell, seed) for seed in ACCURACY_SEEDS}
            scores, rival = standings(cell, ACCURACY_SEEDS, run)[0], ["none"] + [""] * 3
            if any(scores.values()):
                theirs = scores[name := best_rival(scores)]
                mean, ratio = statistics.fmean(theirs.values()), ""
                if mean >= FEWEST_ERRORS:  # no errors at all count as one, or the mean would be 0
                    ratio = max(sum(ours[seed] for seed in theirs), 1) / sum(theirs.values())
                    ratios.append(ratio)
                rival = [name, len(theirs), mean, ratio]
            row(cell, len(ours), statistics.fmean(ours.values()), *rival)
        if ratios:
            mean = statistics.geometric_mean(ratios)
            print(f"\nGeometric mean of {len(ratios)} ratios: {mean:.2f}. Worst: {max(ratios):.2f}")


def false_edges(types):
    sizes = (12, 44, 300, 5000)
    title = f"Mean edges of `{ALGORITHM}` on 100 independent columns"
    heading(title, "Type", *(f"{rows:,} rows" for rows in sizes))
    for column in types:
        means = []
        for rows in sizes:
            frames = (independent(column, rows, seed) for seed in ACCURACY_SEEDS)
            graphs = (ck.discover(frame, ALGORITHM).graph for frame in frames)
            means.append(statistics.fmean(len(graph.edges) for graph in graphs))
        row(column, *means)


def holes(cells):
    shares = (0.0, 0.1, 0.2)
    heading(f"Mean SHD of `{ALGORITHM}` with cells missing", "Cell", *(f"{s:.0%}" for s in shares))
    for cell in cells:
        runs = [[our_errors(cell, seed, missing=share) for seed in SEEDS] for share in shares]
        row(cell, *map(statistics.fmean, runs))


def bic(frame, edges):
    """The one scorer of both sides' graphs: our BIC, with the standard penalty."""
    data = ck.Data.read(frame)
    dag = as_graph(edges, data.names).dag().to_pattern(data.names)
    return ck.bind("scorer", ck.part("bic", penalty=1), data).total(dag)


def speed(name, discrete_rival, mixed_rival, cells):
    """One thread each. We take the fewest restarts that reach the rival's score on most seeds."""
    heading(
        f"`{name}` against {discrete_rival} or {mixed_rival}",
        *("Cell", "Its seconds", "Our restarts", "Score reached", "Our seconds", "Ratio"),
        "Our mean score less its",
    )
    for cell in cells:
        rival = RIVALS[discrete_rival if is_discrete(cell) else mixed_rival]
        frames = [table(cell, seed)[0] for seed in SEEDS]
        seconds, answers = zip(*map(rival, frames), strict=True)
        targets = [bic(*each) for each in zip(frames, answers, strict=True)]
        ck.discover(frames[0], name)  # compiles
        for restarts in LADDER if name == "boss" else [None]:
            options = {} if restarts is None else {"restarts": restarts}
            ours = partial(ck.discover, algorithm=name, penalty=1, n_jobs=1, **options)
            runs = [timed(ours, frame) for frame in frames]
            scores = [bic(f, run[1].graph.edges) for f, run in zip(frames, runs, strict=True)]
            gaps = np.subtract(scores, targets)
            reached = int((gaps <= 1e-6 * np.abs(targets)).sum())
            if 2 * reached > len(frames):
                break
        theirs, own = median(seconds), median([taken for taken, _ in runs])
        share = f"{reached} of {len(frames)}"
        row(cell, theirs, restarts or 0, share, own, theirs / own, float(gaps.mean()))


def auto_speed(cells):
    heading(
        "`auto` against andrey's BOSS with its default score, one thread each",
        *("Cell", "Its seconds", "Our seconds", "Ratio", "Its mean SHD", "Ours"),
    )
    for cell in cells:
        rival, runs = RIVALS["andrey BOSS BDeu" if is_discrete(cell) else "andrey BOSS CG"], []
        ck.discover(table(cell, 0)[0])  # compiles
        for frame, dag in (table(cell, seed) for seed in SEEDS):
            (theirs, edges), (own, result) = rival(frame), timed(ck.discover, frame, n_jobs=1)
            counts = (errors(cell, dag, each) for each in (edges, result.graph.edges))
            runs.append((theirs, own, theirs / own, *counts))
        columns = list(zip(*runs, strict=True))
        row(cell, *map(median, columns[:3]), *map(statistics.fmean, columns[3:]))


PARTS = {
    "accuracy": (accuracy, DISCRETE + MIXED),
    "independent": (false_edges, TYPES),
    "holes": (holes, ["child/5000", "alarm/500", "alarm/5000", "mixed/20/1000", "all/20/1000"]),
    "boss": (partial(speed, "boss", "andrey BOSS BIC", "andrey BOSS DG"), TIMED),
    "tabu": (partial(speed, "tabu", "bnlearn tabu BIC", "bnlearn tabu CG"), TIMED),
    "auto": (auto_speed, TIMED),
}
ON_REQUEST = {
    "rivals": (rivals, DISCRETE + MIXED),
    "recorded": (partial(accuracy, run=False), DISCRETE + MIXED),
}


def main(part=None, *chosen):
    os.environ["CAUSALKIT_COMPILE"] = "always"
    for race, usual in [(PARTS | ON_REQUEST)[part]] if part else PARTS.values():
        named = [[c for c in usual if f"{c}/".startswith(f"{each}/")] or [each] for each in chosen]
        race([cell for cells in named for cell in cells] or usual)


if __name__ == "__main__":
    main(*sys.argv[1:])
