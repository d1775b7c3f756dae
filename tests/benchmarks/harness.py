"""What every benchmark shares: workloads, timing and tables.

A benchmark is a module in this folder with a `main()` that prints Markdown. `run.py` runs them.
"""

import os
import statistics
import time

import numpy as np

from causalkit.evaluation import random_model

# Figures are reported on seeds from 1,000 up. Tune on others, by setting BENCHMARK_SEED.
FIRST_SEED = int(os.environ.get("BENCHMARK_SEED", "1000"))
SEEDS = range(FIRST_SEED, FIRST_SEED + int(os.environ.get("BENCHMARK_SEEDS", "5")))


def workload(variables, degree, rows, seed, **model):
    """Standardised rows from a random linear model, and its DAG."""
    truth = random_model(variables, degree=degree, seed=seed, **model)
    table = np.asarray(truth.sample(rows, seed=seed))
    table -= table.mean(axis=0)
    table /= table.std(axis=0)
    return table, truth.graph


# Variables, degree and rows of the workloads with hidden causes.
HIDDEN_CELLS = [(20, 2, 1000), (20, 4, 1000), (20, 3, 10_000), (50, 2, 500), (50, 4, 2000)]
HIDDEN_CELLS += [(50, 3, 10_000), (100, 3, 1000)]


def hidden_workload(variables, degree, rows, seed, **model):
    """Rows with a fifth as many hidden causes, of 2 or 3 children each, and the whole DAG."""
    model = {"hidden": variables // 5, "reach": 3, "standardised": True} | model
    truth = random_model(variables, degree=degree, seed=seed, **model)
    return truth.sample(rows, seed=seed), truth.full_graph


def timed(call, *args, **kwargs):
    """The seconds that a call takes, and its answer."""
    time.sleep(0.1)  # lets the threads of the call before go idle
    start = time.perf_counter()
    answer = call(*args, **kwargs)
    return time.perf_counter() - start, answer


def median(values):
    return statistics.median(values)


def figure(value):
    """Three significant digits, with no exponent."""
    if not isinstance(value, float):
        return str(value)
    return np.format_float_positional(value, 3, fractional=False, trim="-")


def heading(title, *columns):
    print(f"\n### {title}\n")
    row(*columns)
    row(*["---"] * len(columns))


def row(*cells):
    print("|", " | ".join(map(figure, cells)), "|", flush=True)
