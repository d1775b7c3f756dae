"""Reading tables: missing cells, arrays against np.corrcoef, and a 2 GB file against polars."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import polars as pl
from harness import SEEDS, heading, median, row, timed, workload

import causalkit as ck
from causalkit.evaluation import random_model, shd

FILE_BYTES = float(os.environ.get("BENCHMARK_FILE_BYTES", "2e9"))


def with_holes(table, mechanism, rng, share=0.2):
    """Blank a share of the cells, by chance alone or by the value in a column that stays whole."""
    p, chance = table.shape[1], np.full(table.shape, share)
    if mechanism == "by another column":
        whole = p // 5
        chance[:, :whole] = 0
        drivers = table[:, np.arange(whole, p) % whole]
        chance[:, whole:] = 2 * share * p / (p - whole) / (1 + np.exp(-2 * drivers))
    return np.where(rng.random(table.shape) < chance, np.nan, table)


def missing_cells():
    ways = {
        "Full table": lambda full, _: full,
        "Default (EM)": lambda _, holed: holed,
        "Complete rows": lambda _, holed: ck.Data.read(holed, missing="complete"),
        "Mean filling": lambda _, holed: np.where(np.isnan(holed), np.nanmean(holed, 0), holed),
    }
    heading("20% of cells missing: mean SHD (false edges)", "Variables", "Rows", "Missing", *ways)
    for p, n in [(10, 500), (20, 1000)]:
        for mechanism in ("by chance", "by another column"):
            results = {way: [] for way in ways}
            for seed in range(SEEDS.start, SEEDS.start + 2 * len(SEEDS)):
                full, truth = workload(p, 4 if p > 10 else 2, n, seed)
                holed = with_holes(full, mechanism, np.random.default_rng(seed))
                for way, make in ways.items():
                    try:
                        found = ck.discover(make(full, holed)).graph
                    except ck.DataError:  # too few complete rows: no edge is found
                        found = ck.Graph.from_edges([], nodes=truth.nodes)
                    false = sum(not truth.edge(a, b) for a, b, _ in found.edges)
                    results[way].append((shd(truth.cpdag(), found), false))
            means = ("{:.1f} ({:.1f})".format(*np.mean(each, axis=0)) for each in results.values())
            row(p, n, mechanism, *means)


def arrays():
    heading("Reading an array", "Rows", "Variables", "np.corrcoef, ms", "Data.read, ms", "Ratio")
    for n, p in [(1000, 20), (1000, 1000), (5000, 2000), (1_000_000, 100)]:
        table = np.random.default_rng(SEEDS.start).standard_normal((n, p))
        ck.Data.read(table[:200])
        times = [
            (timed(np.corrcoef, table, rowvar=False)[0], timed(ck.Data.read, table)[0])
            for _ in SEEDS
        ]
        theirs, ours = map(median, zip(*times, strict=True))
        row(n, p, theirs * 1e3, ours * 1e3, ours / theirs)


# A child's peak memory starts at its parent's, so a small process launches the one that counts.
LAUNCHER = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def process(*arguments):
    """The seconds and peak gigabytes of a Python process."""
    command = [sys.executable, "-c", LAUNCHER, sys.executable, *arguments]
    seconds, peak = map(float, subprocess.check_output(command).split())
    return seconds, peak * (1 if sys.platform == "darwin" else 1024) / 1e9


def large_file():
    heading(
        "A large CSV of 100 columns, whole process", "Command", "GB read", "s", "Peak GB", "Ratio"
    )
    model = random_model(100, degree=4, seed=SEEDS.start)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "large.csv"
        with path.open("wb") as file:
            while (written := file.tell()) < FILE_BYTES:  # fresh rows, as copies would count once
                rows = np.asarray(model.sample(20_000, seed=written))
                block = pl.DataFrame(rows, schema=model.graph.nodes)
                file.write(block.write_csv(include_header=not written).encode())
            os.fsync(file.fileno())
        commands = {
            "polars.read_csv": ["-c", "import polars, sys; polars.read_csv(sys.argv[1])", path],
            "discover --algorithm ftc": ["-m", "causalkit", "discover", path, "--algorithm", "ftc"],
        }
        runs = np.median([[process(*each) for each in commands.values()] for _ in SEEDS], axis=0)
        for name, (seconds, peak) in zip(commands, runs, strict=True):
            row(name, path.stat().st_size / 1e9, seconds, peak, seconds / runs[0, 0])


def main(*chosen):
    for part in (missing_cells, arrays, large_file):
        if not chosen or part.__name__ in chosen:
            part()


if __name__ == "__main__":
    main(*sys.argv[1:])
