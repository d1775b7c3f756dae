"""`auto` on curved tables, against the best rival that installs; and how often it is rightly sure.

The public tables need BENCHMARK_DATA, and the rivals' errors are kept as in `accuracy`.
"""

import os
import sys
from itertools import product
from pathlib import Path

import numpy as np
import peers
from accuracy import remembered, rival_marks
from harness import SEEDS, heading, median, row, timed

import causalkit as ck
from causalkit.evaluation import random_network

FORMS = ("smooth", "saturating", "threshold", "interacting", "spread")
NOISES = ("gaussian", "exponential", "student")
CELLS = [*product(FORMS, NOISES, [20]), ("smooth", "gumbel", 50), ("saturating", "laplace", 200)]
RIVALS = ("flopsearch 2", "flopsearch 4", "flopsearch 8", "pc", "direct_lingam")


def curved(form, noise, variables, seed, rows=1000, **options):
    """Rows and their model. Each parent's effect is from half to twice the size of the noise."""
    shape = {"types": ["number"], "degree": 3, "weights": (0.5, 2)} | options
    model = random_network(variables, curves=form, noise=noise, seed=seed, **shape)
    return model.values(rows, seed), model


def public(name, number):
    """One of five tables, with its columns named by position, and its DAG."""
    folder = Path(os.environ["BENCHMARK_DATA"], name, str(number))
    table = np.genfromtxt(folder / "data.csv.gz", delimiter=",", names=True)
    names = dict(zip(table.dtype.names, peers.names(table.dtype.names), strict=True))
    edges = [(names[a], names[b]) for a, b, _ in ck.read_graph(folder / "truth.csv").edges]
    return np.array(table.tolist()), ck.Graph(list(names.values()), edges)


def case(cell, seed):
    if cell == "gaussian-process":
        return public(cell, seed)
    table, model = curved(*cell, seed)
    return table, model.graph


@remembered
def rival_errors(rival, cell, seed):
    table, dag = case(cell, seed)
    return peers.errors(peers.marks(dag), rival_marks(rival, table / table.std(axis=0)))


def accuracy():
    heading("Curves: mean SHD from the DAG", "Cell", "Best rival", "Its SHD", "`auto`")
    totals = np.zeros(2)
    for cell in [*CELLS, *["gaussian-process"] * ("BENCHMARK_DATA" in os.environ)]:
        seeds = range(1, 6) if cell == "gaussian-process" else SEEDS
        rivals = RIVALS if cell not in CELLS or cell[2] <= 50 else RIVALS[:3]
        theirs = {x: np.mean([rival_errors(x, cell, seed) for seed in seeds]) for x in rivals}
        cases = (case(cell, seed) for seed in seeds)
        ours = [
            peers.errors(peers.marks(dag), peers.marks(ck.discover(table).graph))
            for table, dag in cases
        ]
        best = min(theirs, key=theirs.get)
        row(cell, best, *(means := [float(theirs[best]), float(np.mean(ours))]))
        totals += means if cell in CELLS else 0
    row("All simulated", "", *totals)


def speed():
    heading("50 curved variables, seconds", "flopsearch, 100 restarts", "`auto`", "Ratio")
    tables = [curved("smooth", "gaussian", 50, seed)[0] for seed in SEEDS]
    ck.discover(tables[0])
    times = [(timed(peers.flop, x, restarts=100)[0], timed(ck.discover, x)[0]) for x in tables]
    theirs, ours = map(median, zip(*times, strict=True))
    row(theirs, ours, ours / theirs)


def main(*chosen):
    for part in (accuracy, speed):
        if not chosen or part.__name__ in chosen:
            part()


if __name__ == "__main__":
    main(*sys.argv[1:])
