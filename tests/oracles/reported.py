"""Results to report on, whose graphs and probabilities are known because no search found them."""

from functools import cache

import numpy as np

import causalkit as ck
from causalkit.evaluation import random_model

# Each pair's probabilities: of the arrow as written, of its reverse, and of an undecided edge.
PAY = {
    ("age", "salary"): (0.98, 0.01, 0.01),
    ("department", "salary"): (0.99, 0.01, 0.0),
    ("salary", "left"): (0.61, 0.37, 0.0),
    ("commute", "left"): (0.7, 0.02, 0.0),
    ("age", "age squared"): (0.97, 0.0, 0.0),
    ("department", "commute"): (0.3, 0.15, 0.0),  # a near miss
    ("age", "left"): (0.05, 0.0, 0.0),
}


def staff(rows=300):
    rng = np.random.default_rng(0)
    age, department = rng.normal(40, 8, rows), rng.integers(3, size=rows)
    salary = 2400 * age + 15_000 * (department == 1) + rng.normal(0, 9000, rows)
    commute = rng.normal(30, 6, rows)
    left = (100_000 - salary) / 15_000 + (commute - 30) / 20 + rng.logistic(size=rows) > 0
    return {
        "age squared": (age - 40) ** 2 + rng.normal(0, 30, rows),
        "age": age,
        "department": np.array(["sales", "legal", "stores"])[department],
        "salary": salary,
        "commute": commute,
        "left": np.where(left, "yes", "no"),
    }


def given(graph, data, probabilities=None, **settings):
    """The result of a search that returns this very graph."""

    def fixed(problem):
        at = problem.data.names.index
        if probabilities:
            problem.report_probabilities({(at(a), at(b)): x for (a, b), x in probabilities.items()})
        return graph

    fixed.kinds = ("number", "ordinal", "category")
    return ck.discover(data, ck.Algorithm(fixed), **settings)


@cache
def mixed():
    data = ck.Data.read(staff())
    graph = ck.Graph(data.names, [pair for pair, shares in PAY.items() if sum(shares) > 0.5])
    return given(graph, data, PAY)


@cache
def series():
    rng, rows = np.random.default_rng(0), np.zeros((300, 3))
    for step in range(1, len(rows)):
        price, sales, _ = rows[step - 1]
        rows[step] = rng.normal(size=3) + np.array([0.5 * price + 0.4 * sales, -0.5 * price, 0])
        rows[step, 2] += 0.8 * rows[step, 1]
    return ck.discover(dict(zip(["price", "sales", "stock"], rows.T, strict=True)), "pc", lags=1)


@cache
def pag():
    a, b, hidden, e, *noise = np.random.default_rng(0).normal(size=(7, 600))
    c = a + b + hidden + noise[0] / 2
    return ck.discover(
        {"a": a, "b": b, "c": c, "d": hidden + e / 2 + noise[1] / 2, "e": e, "f": c + 3 * noise[2]},
        "fci",
    )


@cache
def wide():
    model = random_model(300, degree=2, seed=0)
    return given(model.graph, ck.Data.from_rows(model.sample(400), model.names))


def shown(result):
    """The graph less the edges between lagged copies, which only repeat others."""
    graph = result.graph
    return ck.Graph.from_edges([x for x in graph.edges if ":" not in x.target], graph.nodes)


RESULTS = {"mixed": mixed, "series": series, "pag": pag, "wide": wide}
