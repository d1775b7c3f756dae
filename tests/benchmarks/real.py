"""`auto` and the peers on real tables, from the folder that BENCHMARK_DATA names."""

import os
from pathlib import Path

import numpy as np
import peers
from accuracy import RIVALS, remembered, rival_marks
from curves import public
from harness import heading, row

import causalkit as ck

TABLES = {
    "Sachs": ("sachs/sachs.2005.continuous.txt", "sachs/truth.csv"),
    "light tunnel": ("light-tunnel/uniform_reference.csv", "light-tunnel/truth_varying.csv"),
    "airfoil": (
        "airfoil-self-noise/airfoil-self-noise.continuous.txt",
        "airfoil-self-noise/airfoil-self-noise.knowledge.txt",
    ),
    "auto-mpg": (
        "auto-mpg/auto-mpg.data.mixed.max.3.categories.txt",
        "auto-mpg/auto-mpg.knowledge.txt",
    ),
}


def read(name):
    """The standardised rows, and the true graph or the tiers."""
    table, truth = (Path(os.environ["BENCHMARK_DATA"], file) for file in TABLES[name])
    if truth.suffix == ".csv":
        graph = ck.read_graph(truth)
        return ck.Data.read(table, columns=graph.nodes), graph
    data = ck.Data.read(table)
    return data, ck.discover(data, "ftc", knowledge=truth).knowledge


@remembered
def peer_marks(rival, name):
    return rival_marks(rival, np.array(read(name)[0].rows))


def f1(truth, found):
    return 2 * len(truth & found) / (len(truth) + len(found))


def measures(marks, data, truth):
    """F1 of adjacencies and of arrowheads, or arrows with the tiers less those against them."""
    name = dict(zip(peers.names(data.names), data.names, strict=True))
    arrows = {(name[a], name[b]) for (a, b), mark in marks.items() if mark[2] == ">"}
    arrows |= {(name[b], name[a]) for (a, b), mark in marks.items() if mark[0] == "<"}
    if isinstance(truth, ck.Graph):
        true_arrows = {edge[:2] for edge in truth.edges}
        pairs = {frozenset((name[a], name[b])) for a, b in marks}
        return [f1(set(map(frozenset, true_arrows)), pairs), f1(true_arrows, arrows)]
    tier = {each: number for number, members in enumerate(truth.tiers) for each in members}
    return [int(sum(np.sign(tier[b] - tier[a]) for a, b in arrows))]


def syntren(method):
    """Mean F1 of adjacencies and of arrowheads, over five simulated tables of gene expression."""
    scores = []
    for number in range(1, 6):
        table, truth = public("syntren", number)
        data = ck.Data.from_rows(table, keep_codes=True, keep_wild=True)
        if method == "auto":
            marks = peers.marks(ck.discover(table).graph)
        else:
            marks = rival_marks(method, np.array(data.rows))
        scores.append(measures(marks, data, truth))
    return np.mean(scores, axis=0).tolist()


def main():
    if "BENCHMARK_DATA" not in os.environ:
        return
    scores = {method: syntren(method) for method in ("auto", *RIVALS)}
    for name in TABLES:
        data, truth = read(name)
        graph = ck.discover(data).graph
        numbered = ck.Graph.from_pattern(graph.to_pattern(data.names), peers.names(data.names))
        scores["auto"] += measures(peers.marks(numbered), data, truth)
        for rival in RIVALS:
            scores[rival] += measures(peer_marks(rival, name), data, truth)
    table = np.array(list(scores.values())).round(9)
    ranks = ((table[:, None] < table).sum(axis=1) + (table[:, None] <= table).sum(axis=1) + 1) / 2
    kinds = ("adjacencies", "arrowheads")
    columns = [f"{name}, {kind}" for name in ("Syntren", "Sachs", "Light tunnel") for kind in kinds]
    heading("Real tables", "Method", *columns, "Airfoil", "Auto-mpg", "Mean F1", "Mean rank")
    for (method, values), rank in zip(scores.items(), ranks, strict=True):
        fractions = [f"{each:.2f}" for each in (*values[:6], np.mean(values[:6]))]
        row(method, *fractions[:6], *values[6:], fractions[6], f"{rank.mean():.1f}")


if __name__ == "__main__":
    main()
