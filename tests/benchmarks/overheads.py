"""What causalkit adds around a search: starting up, compiling, surveys, long tables, threads."""

import os
import shutil
import subprocess
import sys
import tempfile
import tracemalloc
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from curves import curved
from harness import SEEDS, heading, median, row, timed, workload
from surveys import SURVEYS, survey
from typed_tables import table as typed_table

import causalkit as ck
import causalkit_plugins
from causalkit.evaluation import random_network

BIN = Path(sys.executable).parent


def process(*command, **environment):
    run = partial(subprocess.run, check=True, capture_output=True, env=os.environ | environment)
    return timed(run, command)[0]


def against(label, ours, peer, theirs, runs=11):
    pairs = [(ours(), process(*theirs)) for _ in range(runs)]
    seconds, their_seconds = map(median, zip(*pairs, strict=True))
    row(label, seconds, peer, their_seconds, seconds / their_seconds)


def starting():
    heading("Whole processes", "Work", "Seconds", "Against", "Its seconds", "Ours over its")
    with tempfile.TemporaryDirectory() as folder:
        just_installed(folder)

        def ours(*command):
            return partial(process, *command, PYTHONPATH=folder, NUMBA_CACHE_DIR=folder)

        numpy = "`import numpy`", [sys.executable, "-c", "import numpy"]
        if "BENCHMARK_DATA" in os.environ:
            sachs = Path(os.environ["BENCHMARK_DATA"], "sachs", "sachs.2005.continuous.txt")
            andrey = "`andrey run pc`", [BIN / "andrey", "run", "pc", "--data", sachs]
            discover = ours(BIN / "causalkit", "discover", sachs)
            against("`causalkit discover` on Sachs, first run", discover, *andrey, runs=1)
            against("`causalkit discover` on Sachs", discover, *andrey)
        against("`causalkit --help`", ours(BIN / "causalkit", "--help"), *numpy)
        against("`import causalkit`", ours(sys.executable, "-P", "-c", "import causalkit"), *numpy)


def just_installed(folder):
    """A copy of the packages as pip leaves them: with bytecode, but with no compiled kernels."""
    for package in (ck, causalkit_plugins):
        source, skipped = Path(package.__file__).parent, shutil.ignore_patterns("__pycache__")
        shutil.copytree(source, Path(folder, source.name), ignore=skipped)
    subprocess.run([sys.executable, "-m", "compileall", "-q", folder], check=True)


def compiling():
    heading("Whole processes on 30 columns", "Algorithm", "Table", "First run", "Later runs")
    with tempfile.TemporaryDirectory() as folder:
        just_installed(folder)
        for kind, noise in (("Gaussian", "gaussian"), ("Laplace", "laplace")):
            rows = workload(30, 4, 1000, SEEDS[0], noise=noise)[0]
            pd.DataFrame(rows).add_prefix("x").to_csv(Path(folder, f"{kind}.csv"), index=False)
        for kind, cell in (("mixed", "all/30/1000"), ("categories", "insurance/1000")):
            typed_table(cell, SEEDS[0])[0].to_csv(Path(folder, f"{kind}.csv"), index=False)
        rows = curved("smooth", "gaussian", 30, SEEDS[0])[0]
        pd.DataFrame(rows).add_prefix("x").to_csv(Path(folder, "curves.csv"), index=False)
        types = ["number", "number", "category", "scale", "flag"]
        network = random_network(30, types=types, curves="smooth", seed=SEEDS[0])
        network.sample(1000, seed=SEEDS[0]).write_csv(Path(folder, "mixed with curves.csv"))
        jobs = [("auto", each.stem) for each in sorted(Path(folder).glob("*.csv"))]
        for name, kind in jobs + [(name, "Gaussian") for name in ("boss", "ges", "pc")]:
            command = [BIN / "causalkit", "discover", Path(folder, f"{kind}.csv")]
            own = {"PYTHONPATH": folder, "NUMBA_CACHE_DIR": tempfile.mkdtemp(dir=folder)}
            run = partial(process, *command, "--algorithm", name, CAUSALKIT_COMPILE="auto", **own)
            row(f"`{name}`", kind, run(), run())


def surveys():
    heading("`causalkit discover` on surveys, once compiled", "Table", "Rows", "Columns", "Seconds")
    with tempfile.TemporaryDirectory() as folder:
        just_installed(folder)
        command = BIN / "causalkit", "discover", Path(folder, "survey.csv")
        run = partial(process, *command, CAUSALKIT_COMPILE="auto", PYTHONPATH=folder)
        for name, columns in SURVEYS["standard"].items():
            (frame := survey(name, *columns)[0]).to_csv(command[-1], index=False)
            row(name, *frame.shape, median([run() for _ in range(3)]))


def long_tables():
    columns = ["Seconds", "`np.corrcoef`, then the search", "Ratio", "Memory over the table's"]
    heading("A million rows of 100 variables", "Algorithm", *columns)
    tables = (workload(100, 4, 10**6, seed)[0] for seed in SEEDS)
    runs = {name: [] for name in ("boss", "ftc", "pc", "ges", "mml-average")}
    for table in tables:
        for name, times in runs.items():

            def by_hand(table=table, name=name):
                matrix = np.corrcoef(table, rowvar=False)
                ck.discover(ck.Data.from_covariance(matrix, n=len(table)), name)

            if not times:
                by_hand()  # compiles
            times.append((timed(ck.discover, table, name)[0], timed(by_hand)[0]))
    for name, times in runs.items():
        tracemalloc.start()
        ck.discover(table, name)
        extra = tracemalloc.get_traced_memory()[1] / table.nbytes
        tracemalloc.stop()
        ours, theirs = map(median, zip(*times, strict=True))
        row(f"`{name}`", ours, theirs, ours / theirs, f"{extra:.0%}")


def threads():
    heading("A second thread", "Work", "One thread", "Two", "Gain")
    work = {
        "`boss`, 200 variables": (200, partial(ck.discover, algorithm="boss")),
        "`boss`, 500 variables": (500, partial(ck.discover, algorithm="boss")),
        "`mml-average`, 50 variables": (50, partial(ck.discover, algorithm="mml-average")),
        "`mml-average`, 200 variables": (200, partial(ck.discover, algorithm="mml-average")),
        "20 resamples of `boss`, 50 variables": (
            50,
            partial(ck.bootstrap, algorithm="boss", resamples=20),
        ),
    }
    for label, (p, call) in work.items():
        tables = [workload(p, 4, 1000, seed)[0] for seed in SEEDS]
        call(tables[0])
        one, two = (
            median([timed(call, each, n_jobs=jobs)[0] for each in tables]) for jobs in (1, 2)
        )
        row(label, one, two, one / two)


def main(*chosen):
    for part in (starting, compiling, surveys, long_tables, threads):
        if not chosen or part.__name__ in chosen:
            part()
        os.environ["CAUSALKIT_COMPILE"] = "always"


if __name__ == "__main__":
    main(*sys.argv[1:])
