"""Time series with two lags: errors and time against tigramite's PCMCI+ (linear, level 0.01)."""

import statistics
import sys
from pathlib import Path

import numpy as np
from harness import FIRST_SEED, heading, median, row, timed

import causalkit as ck

sys.path.insert(0, str(Path(__file__).parents[1]))
from oracles.series import copy_of, errors, random_series

# Series, steps, the range of their memory, and whether the links are curved.
CELLS = [
    (10, 300, (0.3, 0.6), False),
    (10, 1000, (0.65, 0.95), False),
    (20, 500, (0.3, 0.95), False),
    (50, 300, (0.3, 0.95), False),
    (10, 500, (0.3, 0.95), True),
]


def pcmci_plus(frame):
    from tigramite.data_processing import DataFrame
    from tigramite.independence_tests.parcorr import ParCorr
    from tigramite.pcmci import PCMCI

    search = PCMCI(DataFrame(frame.to_numpy()), ParCorr())
    marks, names = search.run_pcmciplus(tau_max=2, pc_alpha=0.01)["graph"], list(frame)
    return [
        (copy_of(names[a], lag), names[b], "-->" if marks[a, b, lag] == "-->" else "---")
        for a, b, lag in np.argwhere((marks != "") & (marks != "<--"))
    ]


def ours(algorithm):
    return lambda frame: ck.discover(frame, algorithm, lags=2, n_jobs=1).graph.edges


def main(seeds=10, *cells):
    methods = {"PCMCI+": pcmci_plus, "auto": ours("auto"), "boss": ours("boss")}
    heading("Mean SHD (median seconds), on one thread", "Series", "Steps", "Links", *methods)
    for count, steps, memory, curved in [CELLS[int(at)] for at in cells] or CELLS:
        found = {name: [] for name in methods}
        for seed in range(FIRST_SEED, FIRST_SEED + int(seeds)):
            frame, arrows = random_series(count, steps, memory, seed, curved)
            for name, method in methods.items():
                if name != "PCMCI+" and seed == FIRST_SEED:
                    method(frame)  # compiles
                seconds, edges = timed(method, frame)
                found[name].append((errors(edges, arrows, directed=curved), seconds))
        both = (zip(*each, strict=True) for each in found.values())
        cells = (f"{statistics.mean(shd):.1f} ({median(times):.3f})" for shd, times in both)
        row(count, steps, "curved" if curved else "lines", *cells)


if __name__ == "__main__":
    main(*sys.argv[1:])
