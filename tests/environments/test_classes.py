"""With exact moments, the graph is the interventional equivalence class, found by enumeration."""

from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import causalkit as ck
from oracles.markov_classes import every_class, shared

SIZE, ROWS = 4, 4000
NAMES = "abcd"


def skeleton(arrows):
    return {frozenset(each) for each in arrows}


def interventional_class(dag, markov_class, experiments):
    """Hauser and Bühlmann (2012), theorem 10: each experiment leaves the same skeleton."""

    def left(arrows):
        return [skeleton((a, b) for a, b in arrows if b not in each) for each in experiments]

    return shared([other for other in markov_class if left(other) == left(dag)])


def faithful_weights(dag, rng):
    """Coefficients under which no paths come near to cancelling."""
    while True:
        weights, partials = np.zeros((SIZE, SIZE)), []
        for arrow in sorted(dag):
            weights[arrow] = rng.uniform(0.5, 1) * rng.choice([-1, 1])
        paths = np.linalg.inv(np.eye(SIZE) - weights)
        for some in (each for size in (2, 3, 4) for each in combinations(range(SIZE), size)):
            precision = np.linalg.inv((paths.T @ paths)[np.ix_(some, some)])
            spread = np.sqrt(precision.diagonal())
            partials += abs(precision / spread / spread[:, None]).ravel().tolist()
        if not any(1e-9 < each < 0.1 for each in partials):
            return weights


def exact_tables(dag, experiments, cut, rng):
    """Rows whose means and covariances in each environment are the model's own."""
    weights, tables = faithful_weights(dag, rng), {}
    for number, targets in enumerate([[], *map(sorted, experiments)]):
        raw = np.column_stack([np.ones(ROWS), rng.standard_normal((ROWS, SIZE))])
        noise, own = np.linalg.qr(raw).Q[:, 1:] * ROWS**0.5, weights.copy()
        # Two shifts alone could pass for one, by chance.
        noise[:, targets] = 2 * noise[:, targets] + rng.uniform(1, 2, len(targets))
        own[:, targets] *= not cut
        tables[str(number)] = dict(
            zip(NAMES, (noise @ np.linalg.inv(np.eye(SIZE) - own)).T, strict=True)
        )
    return tables


def bic(families):
    return families.n / 2 * np.log(families.residual_variance) + np.log(families.n) * families.size


@pytest.mark.parametrize(
    "algorithm", ["auto", "exact", ck.Algorithm("exact", scorer=bic)], ids=["auto", "exact", "own"]
)
@settings(max_examples=8)
@given(
    st.sampled_from(every_class(SIZE)),
    st.lists(st.sets(st.integers(0, SIZE - 1), min_size=1, max_size=2), min_size=1, max_size=2),
    st.booleans(),
    st.booleans(),
    st.integers(0, 1000),
)
def test_the_graph_is_the_class(algorithm, markov_class, experiments, cut, known, seed):
    assert_class(algorithm, markov_class, experiments, cut, known, seed)


def assert_class(algorithm, markov_class, experiments, cut, known, seed):
    dag = markov_class[seed % len(markov_class)]
    tables = exact_tables(dag, experiments, cut, np.random.default_rng(seed))
    targets = {str(at): [NAMES[v] for v in each] for at, each in enumerate([[], *experiments])}
    result = ck.discover(tables, algorithm, targets=targets if known else {"0": []}, n_jobs=1)
    found = result.graph.to_pattern(list(NAMES))
    assert (set(found.arrows()), set(found.lines())) == interventional_class(
        dag, markov_class, experiments
    )
    changed = {(each.environment, each.variable) for each in result.changes if not each.failed}
    assert changed == {(label, name) for label, names in targets.items() for name in names}


def test_a_target_that_two_experiments_share():
    markov_class = next(x for x in every_class(SIZE) if {(0, 1), (2, 3), (3, 0)} in x)
    assert_class("exact", markov_class, [{3}, {1, 3}], cut=True, known=False, seed=861)
