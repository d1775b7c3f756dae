"""Tables of categories, scales, counts, flags and amounts whose graph is known."""

import string
import sys
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

import causalkit as ck
from causalkit.evaluation import Network, random_network

sys.path.append(str(Path(__file__).parents[1]))
from oracles.networks import standard_bif

NETWORKS = ("child", "alarm", "water", "win95pts", "andes", "pigs")
TYPES = ("number", "category", "scale", "count", "flag", "amount")
MIXES = {
    "mixed": ("number", "category"),
    **{f"{each}s": (each, "number", each, "category") for each in TYPES[2:]},
    "all": TYPES,
}
DEGREE = 3

# A cell is "network/rows" or "mix/variables/rows".
DISCRETE = [f"{name}/{rows}" for name in NETWORKS for rows in (500, 5000)]
MIXED = ["mixed/20/300", *(f"{mix}/20/1000" for mix in MIXES), "mixed/100/1000", "all/100/1000"]


@cache
def standard_network(name):
    text = standard_bif(name)
    if text is None:
        raise SystemExit("The standard networks come with pgmpy: pip install pgmpy==1.1.2")
    return Network.from_bif(text)


def is_discrete(cell):
    return cell.split("/")[0] not in MIXES


def table(cell, seed):
    """A cell's rows as a pandas frame, and the true DAG. Any network of pgmpy's may be named."""
    name, *sizes = cell.split("/")
    if is_discrete(cell):
        network = standard_network(name)
    else:
        network = random_network(int(sizes[0]), types=MIXES[name], degree=DEGREE, seed=seed)
    return disguised(network, int(sizes[-1]), seed)


def independent(column, rows, seed, variables=100):
    """Unrelated columns of one of the TYPES."""
    network = random_network(variables, types=[column], degree=0, seed=seed)
    return disguised(network, rows, seed)[0]


def disguised(network, rows, seed):
    """Rows whose names, order of columns and labels say nothing, and the DAG in those names.

    A column that is constant in the sample is left out. Its edges count as missed.
    """
    rng, values = np.random.default_rng([seed, 2]), network.values(rows, seed)
    columns, new_name = {}, {}
    for place, at in enumerate(rng.permutation(len(network.names))):
        name, column = network.names[at], values[:, at]
        new_name[name] = f"x{place}"
        if count := len(network.levels[name]):
            labels = [f"{string.ascii_lowercase[i % 26]}_{i}" for i in rng.permutation(count)]
            column = pd.Categorical(np.array(labels)[column.astype(int)])
        elif network.types[name] in ("scale", "count", "flag"):
            column = column.astype(int)
        if np.ptp(values[:, at]):
            columns[new_name[name]] = column
    edges = [(new_name[a], new_name[b]) for a, b, _ in network.graph.edges]
    return pd.DataFrame(columns), ck.Graph(new_name.values(), edges)


def errors(cell, dag, edges):
    """The SHD of (a, b, mark) edges, which may hold a cycle.

    It is against the true class. On mixed columns, a pair that matches the DAG is right too.
    """
    found, true_class = _heads(edges), _heads(dag.cpdag().edges)
    also = true_class if is_discrete(cell) else _heads(dag.edges)
    pairs = found.keys() | true_class.keys()
    return sum(found.get(pair) not in (true_class.get(pair), also.get(pair)) for pair in pairs)


def _heads(edges):
    return {frozenset((a, b)): {"-->": b, "<--": a}.get(mark, mark) for a, b, mark in edges}
