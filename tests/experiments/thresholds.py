"""How the default thresholds of FTC's filters fare on simulations, against others."""

from itertools import product

import numpy as np
import page
from cohen_readings import TENTH

import causalkit as ck
from causalkit.evaluation import errors, random_model

SIZES = [(10, 50), (10, 200), (10, 5000), (50, 200), (50, 1000), (200, 1000)]


def outcome(variables, rows, seed):
    """Each setting's false edges on noise, and F1 with and without the ordering by R²."""
    found = []
    for degree, standardised in [(0, False), (3, False), (3, True)]:
        model = random_model(variables, degree=degree, standardised=standardised, seed=seed)
        data = ck.Data.from_rows(model.sample(rows, seed), model.names)
        each = [
            errors(model.graph, ck.discover(data, "ftc", **given).graph) for given in ({}, TENTH)
        ]
        if degree:
            found += [[e.adjacency_f1 for e in each], [e.arrowhead_f1 for e in each]]
        else:
            found.append([e.extra for e in each])
    return found


def main(arguments=None):
    options = page.options(__doc__, arguments)
    seeds = range(1000, 1000 + options.samples)
    found = page.run(outcome, ((*size, seed) for size, seed in product(SIZES, seeds)), options.jobs)
    rows = []
    for size in SIZES:
        noise, edges, arrows, flat_edges, flat_arrows = np.nan_to_num(
            [found[*size, seed] for seed in seeds]
        ).mean(axis=0)
        both = [f"{default:.2f} ({tenth:.2f})" for default, tenth in (noise, edges, flat_edges)]
        rows.append([*size, *both, f"{arrows[0]:.2f}", f"{flat_arrows[0]:.2f}"])
    header = ["Edges on noise", "Adjacency F1", "standardised", "Arrowhead F1", "standardised"]
    text = page.table(["Variables", "Rows", *header], rows)
    page.show({"Default thresholds, and in brackets a fixed 0.1": text})


if __name__ == "__main__":
    main()
