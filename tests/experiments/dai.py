"""The experiments of Dai, Korb, Wallace and Wu (1997): small samples and weak links."""

from itertools import product

import numpy as np
import page
from stand_ins import WEAK_LINK_MODELS, weak_link_model

import causalkit as ck
from causalkit.evaluation import equivalent, errors, omitted_arrows, omitted_edges

ROWS = (10, 50, 100, 200, 500, 1000, 2000, 5000)
ALGORITHMS = {"mml-ci": {"strength": 1, "density": 0.5}, "pc": {"alpha": 0.05}, "auto": {}}
AUTO_STRIDE = 5  # auto is no part of the paper, and on every sample it would take most of the time
STYLES = {"mml-ci": ("#0072b2", "o-"), "pc": ("#d55e00", "s-"), "auto": ("#555555", "^:")}
MEASURES = ("Model recovered", "Edges omitted", "Arrows omitted", "False edges")
STRENGTHS = (0.08, 0.10, 0.12, 0.14, 0.16)
VARIED = (6, "6b")  # the models whose link b --> c takes each of those strengths


def cell(which, rows, samples):
    """For each algorithm, the mean of each measure, and then the share of samples linking b, c."""
    number, bc = which
    model = weak_link_model(number, bc=bc) if bc else weak_link_model(number)
    seeds = range(10_000 * rows, 10_000 * rows + samples)
    tables = [ck.Data.from_rows(model.sample(rows, seed), model.names) for seed in seeds]
    means = []
    for name, options in ALGORITHMS.items():
        used = tables[:: AUTO_STRIDE if name == "auto" else 1]
        graphs = (ck.discover(data, name, n_jobs=1, **options).graph for data in used)
        means.append(np.mean([measure(model.graph, graph) for graph in graphs], axis=0))
    return means


def measure(truth, graph):
    return (
        equivalent(truth, graph),
        omitted_edges(truth, graph),
        omitted_arrows(truth, graph),
        errors(truth, graph).extra,
        "c" in graph.nodes and graph.edge("b", "c") is not None,
    )


def by_rows(label, curves, form="{:.0%}"):
    """A table of `curves`, which gives an array indexed [algorithm, rows] for each name.

    It has only the paper's two algorithms.
    """
    rows = [
        [name, f"`{algorithm}`", *map(form.format, curve)]
        for name, each in curves.items()
        for algorithm, curve in zip(ALGORITHMS, each, strict=True)
        if algorithm != "auto"
    ]
    return page.table([label, "Algorithm", *(f"{count:,}" for count in ROWS)], rows)


def plot(found, path):
    """A row of panels for each model, and a column for each measure."""
    from matplotlib.figure import Figure
    from matplotlib.ticker import PercentFormatter

    figure = Figure(figsize=(10, 1.45 * len(found) + 0.9), layout="constrained")
    grid = figure.subplots(len(found), len(MEASURES), sharex=True, sharey="col")
    for panels, (title, measures) in zip(grid, found.items(), strict=True):
        panels[0].set_ylabel(title)
        for panel, curves in zip(panels, measures, strict=False):
            for (algorithm, (colour, style)), curve in zip(STYLES.items(), curves, strict=True):
                panel.semilogx(ROWS, curve, style, color=colour, label=algorithm, markersize=3)
            panel.set_xticks([10, 100, 1000], ["10", "100", "1,000"])
            panel.grid(alpha=0.3)
            panel.spines[["top", "right"]].set_visible(False)
    for panel, title in zip(grid[0], MEASURES, strict=True):
        panel.set_title(title, fontsize=11)
    for panel in grid[0, :3]:
        panel.set_ylim(-0.04, 1.04)
        panel.yaxis.set_major_formatter(PercentFormatter(1))
    figure.supxlabel("Rows", fontsize=10)
    figure.legend(handles=grid[0, 0].lines, loc="outside upper center", ncols=3, frameon=False)
    path.parent.mkdir(exist_ok=True)
    figure.savefig(path, dpi=90)


def main(arguments=None):
    options = page.options(__doc__, arguments)
    plain = {number: (number, links.get("bc")) for number, links in WEAK_LINK_MODELS.items()}
    models = dict.fromkeys([*plain.values(), *product(VARIED, STRENGTHS)])
    cells = page.run(cell, product(models, ROWS, [options.samples]), options.jobs)
    found = {  # indexed [measure, algorithm, rows]
        model: np.array([cells[model, rows, options.samples] for rows in ROWS]).T
        for model in models
    }
    pooled = np.mean([found[model] for model in plain.values()], axis=0)
    means = by_rows("Measure", dict(zip(MEASURES[1:], pooled[1:4], strict=True)), "{:.2f}")
    tables = {
        "Recovery": by_rows("Model", {number: found[model][0] for number, model in plain.items()})
    }
    plots = {"sample-size": {f"Model {number}": found[model] for number, model in plain.items()}}
    for number in VARIED:
        curves = {f"{bc:.2f}": found[number, bc] for bc in STRENGTHS}
        linked = {bc: each[-1] for bc, each in curves.items()}
        tables[f"Weak link in {number}"] = by_rows("Strength", linked)
        plots[f"weak-link-{number}"] = {f"b → c at {bc}": each for bc, each in curves.items()}
    page.publish({"Errors": means}, options.update)
    page.show(tables)
    for name, curves in plots.items() if options.update else ():
        plot(curves, options.update / "images" / f"{name}.png")


if __name__ == "__main__":
    main()
