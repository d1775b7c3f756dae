"""Errors of `auto` against the best of six rival settings, picked after the fact in each cell.

The rivals take a quarter of an hour. Their errors are kept in the folder that BENCHMARK_CACHE
names, if it is set. The published networks need BENCHMARK_DATA: a folder that holds
ecoli70/network.json and magic-niab/network.json.
"""

import os
import sys
from pathlib import Path
from typing import NamedTuple

import attrs
import joblib
import numpy as np
import peers
from harness import FIRST_SEED, heading, row, workload

import causalkit as ck
from causalkit.evaluation import Model, random_model

SEEDS = range(FIRST_SEED, FIRST_SEED + int(os.environ.get("BENCHMARK_SEEDS", "20")))
VARIANTS = {
    "": {},
    "scale-free": {"graph": "scale-free"},
    "weak": {"weights": (0.1, 0.5)},
    "standardised": {"standardised": True},
}
LAWS = {  # of the weights' sizes, other than the simulator's own
    "0.1 to 1.5": lambda rng: rng.uniform(0.1, 1.5),
    "normal": lambda rng: abs(rng.normal(0, 0.7)),
    "log-uniform": lambda rng: 0.1 * 20 ** rng.random(),
}
RIVALS = ("flopsearch 1", "flopsearch 2", "xges", "boss", "pc", "direct_lingam")
remembered = joblib.Memory(os.environ.get("BENCHMARK_CACHE"), verbose=0).cache


class Cell(NamedTuple):
    variables: int | str  # or the name of a published network
    degree: int | None
    rows: int
    variant: str = ""
    noise: str = "gaussian"

    def __str__(self):
        size = f"{self.variables}, degree {self.degree}" if self.degree else self.variables
        noise = "" if self.noise == "gaussian" else self.noise
        return ", ".join(filter(None, [size, f"{self.rows} rows", self.variant, noise]))

    def draw(self, seed):
        """Rows, and the marks that a perfect method would find."""
        if self.variant in LAWS:
            model, rng = (
                random_model(self.variables, degree=self.degree, seed=seed),
                np.random.default_rng(seed),
            )
            weights = {
                x: np.sign(w) * LAWS[self.variant](rng) for x, w in model.coefficients.items()
            }
            table, dag = (
                attrs.evolve(model, coefficients=weights).sample(self.rows, seed),
                model.graph,
            )
            table = (table - table.mean(axis=0)) / table.std(axis=0)
        elif self.degree:
            options = VARIANTS[self.variant] | {"noise": self.noise}
            table, dag = workload(self.variables, self.degree, self.rows, seed, **options)
        else:
            model = Model.load(Path(os.environ["BENCHMARK_DATA"], self.variables, "network.json"))
            table = model.sample(self.rows, seed=seed)
            table = (table - table.mean(axis=0)) / table.std(axis=0)
            dag = ck.Graph.from_pattern(model.graph.to_pattern(model.names), peers.names(table.T))
        return table, peers.marks(dag.cpdag() if self.noise == "gaussian" else dag)


GROUPS = {
    "Gaussian": [
        Cell(10, 2, 50),
        Cell(10, 4, 200),
        Cell(20, 2, 100),
        Cell(20, 4, 100),
        Cell(20, 4, 5000),
        Cell(20, 8, 500),
        Cell(20, 4, 500, "weak"),
        Cell(20, 4, 200, "standardised"),
        Cell(50, 4, 100),
        Cell(50, 8, 1000),
        Cell(50, 4, 500, "scale-free"),
        Cell(50, 4, 1000, "weak"),
        Cell(50, 4, 1000, "standardised"),
        Cell(100, 2, 200, "scale-free"),
        Cell(100, 4, 500),
        Cell(200, 4, 1000),
    ],
    "Non-Gaussian": [
        Cell(10, 2, 50, "", "exponential"),
        Cell(10, 4, 200, "", "uniform"),
        Cell(10, 4, 1000, "", "mixed"),
        Cell(20, 4, 100, "", "uniform"),
        Cell(20, 4, 200, "", "laplace"),
        Cell(20, 4, 500, "", "mixed"),
        Cell(20, 2, 5000, "", "laplace"),
        Cell(20, 8, 500, "", "exponential"),
        Cell(20, 4, 500, "weak", "laplace"),
        Cell(20, 4, 200, "standardised", "exponential"),
        Cell(50, 4, 500, "", "exponential"),
        Cell(50, 8, 1000, "", "laplace"),
        Cell(50, 4, 500, "scale-free", "uniform"),
        Cell(50, 2, 200, "standardised", "mixed"),
        Cell(100, 4, 500, "", "mixed"),
        Cell(200, 2, 500, "", "uniform"),
    ],
    "Other weights": [
        Cell(*size, law) for law in LAWS for size in ((10, 3, 200), (20, 4, 500), (50, 4, 300))
    ],
    "Published networks": [
        Cell(name, None, rows) for name in ("ecoli70", "magic-niab") for rows in (200, 1000)
    ],
}


def rival_marks(rival, table):
    if rival.startswith("flopsearch"):
        return peers.marks(peers.flop_graph(peers.flop(table, rival.split()[1], restarts=20)))
    return peers.andrey_marks(peers.andrey(rival, table))


@remembered
def rival_errors(rival, cell, seed):
    table, truth = Cell(*cell).draw(seed)
    return peers.errors(truth, rival_marks(rival, table))


def best_rival(cell):
    """The rival with the least mean SHD. One that is far behind after three seeds runs no more."""

    def means(rivals, seeds):
        errors = {
            each: [rival_errors(each, tuple(cell), seed) for seed in seeds] for each in rivals
        }
        return {rival: float(np.mean(values)) for rival, values in errors.items()}

    early = means(RIVALS, SEEDS[:3])
    close = [rival for rival, mean in early.items() if mean <= 2 * min(early.values()) + 10]
    return min(means(close, SEEDS).items(), key=lambda item: item[1])


def our_errors(cell):
    cases = (cell.draw(seed) for seed in SEEDS)
    return [peers.errors(truth, peers.marks(ck.discover(table).graph)) for table, truth in cases]


def main(groups=tuple(GROUPS)):
    for group in groups:
        if group == "Published networks" and "BENCHMARK_DATA" not in os.environ:
            continue
        heading(group, "Variables and rows", "Best rival", "Its SHD", "`auto`", "± error", "Ratio")
        ratios = []
        for cell in GROUPS[group]:
            (rival, theirs), errors = best_rival(cell), our_errors(cell)
            ours, spread = float(np.mean(errors)), np.std(errors, ddof=1) / len(errors) ** 0.5
            # One cell without an error would make the whole mean zero.
            ratios += [max(ours, 0.5) / theirs] if theirs >= 3 else []
            ratio = f"{ours / theirs:.2f}" if theirs >= 3 else "easy"
            row(cell, rival, theirs, ours, f"{spread:.1f}", ratio)
        row("Geometric mean", "", "", "", "", f"**{np.exp(np.mean(np.log(ratios))):.2f}**")


if __name__ == "__main__":
    main(sys.argv[1:] or tuple(GROUPS))
