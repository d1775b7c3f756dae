"""`hidden=True` against other routes to a PAG, and against `auto` when nothing is hidden.

As a script, an argument picks one table: `accuracy`, `unconfounded`, `optimum` or `speed`.
"""

import statistics
import sys
from pathlib import Path

import numpy as np
import peers
from harness import FIRST_SEED, HIDDEN_CELLS, SEEDS, heading, hidden_workload, median, row, timed

import causalkit as ck


def sure_arrows(result, dag):
    """For each `-->` at 0.9 or more, whether its source is a cause."""
    arrows = (edge[:2] for edge in result.graph.edges if edge.mark == "-->")
    return [bool(dag.path(*pair)) for pair in arrows if result.marks(*pair)["-->"] >= 0.9]


def accuracy():
    rivals = "PAG of `boss`", "`fci`", "andrey's GFCI"
    heading(
        "Errors against the true PAG",
        *("Variables", "Degree", "Rows", "`hidden=True`", *rivals, "Sure arrows", "True causes"),
    )
    means = []
    for cell in HIDDEN_CELLS:
        errors, sure = [], []
        for seed in SEEDS:
            table, dag = hidden_workload(*cell, seed)
            result = ck.discover(table, hidden=True)
            truth = peers.marks(ck.true_pag(dag, result.graph.nodes))
            others = ck.true_pag(ck.discover(table, "boss").dag()), ck.discover(table, "fci").graph
            found = [*map(peers.marks, (result.graph, *others))]
            found.append(peers.andrey_marks(peers.andrey("gfci", table)))
            errors.append([peers.errors(truth, each) for each in found])
            sure += sure_arrows(result, dag)
        means.append(np.mean(errors, axis=0))
        row(*cell, *means[-1].tolist(), len(sure), float(np.mean(sure)))
    ratios = (statistics.geometric_mean(each[0] / each[k] for each in means) for k in (1, 2, 3))
    row("Ratio to each", "", "", "", *ratios, "", "")


def unconfounded():
    heading(
        "With no hidden cause: wrong adjacencies",
        *("Weights", "`hidden=True`", "`auto`", "True edges", "`<->` in 50 variables"),
    )
    for weights in ((0.25, 1), (0, 1)):
        counts = []
        for cell in HIDDEN_CELLS[:6]:
            for seed in SEEDS:
                table, dag = hidden_workload(*cell, seed, hidden=0, weights=weights)
                graphs = ck.discover(table, hidden=True).graph, ck.discover(table).graph, dag
                ours, auto, true = (peers.marks(graph).keys() for graph in graphs)
                shared = sum(edge.mark == "<->" for edge in graphs[0].edges)
                counts.append([len(ours ^ true), len(auto ^ true), len(true), shared, cell[0]])
        *wrong, shared, variables = np.sum(counts, axis=0).tolist()
        row(f"{weights[0]} to {weights[1]}", *wrong, 50 * shared / variables)


def optimum():
    sys.path.append(str(Path(__file__).parents[1]))
    from oracles import hidden

    heading("Against every graph", "Variables", "Tables", "Best graph found", "Legal PAG")
    for variables, tables in ((3, 20), (4, 30), (5, 50)):
        best = legal = 0
        for seed in range(FIRST_SEED, FIRST_SEED + tables):
            rows = (500, 2000, 10_000)[seed % 3]
            table, _ = hidden_workload(variables, 1.2 + seed % 2 * 0.4, rows, seed, hidden=1)
            result, shortfall = hidden.shortfall(table)
            best, legal = best + (shortfall < 0.01), legal + hidden.is_legal(result.graph)
        row(variables, tables, best, legal)


def speed():
    heading("Seconds, at degree 3 and 1,000 rows", "Variables", "`hidden=True`", "`auto`", "Ratio")
    for hidden in (True, False):
        ck.discover(hidden_workload(50, 3, 1000, 0)[0], hidden=hidden)  # compiles
    for variables in (50, 200):
        tables = (hidden_workload(variables, 3, 1000, seed)[0] for seed in SEEDS)
        runs = [[timed(ck.discover, x, hidden=each)[0] for each in (True, False)] for x in tables]
        row(variables, *map(median, zip(*runs, strict=True)), median(a / b for a, b in runs))


if __name__ == "__main__":
    for name in sys.argv[1:] or ["accuracy", "unconfounded", "optimum", "speed"]:
        globals()[name]()
