"""Tables of experiments, and other tools' answers on them, kept in BENCHMARK_CACHE.

A rival takes each environment's rows, the control group first, and their targets or None. It gives
an adjacency matrix, which has a pair both ways if undirected, and any targets that it looked for.
"""

import os
import time
import warnings

import joblib
import numpy as np
import peers

from causalkit.evaluation import experiments, random_model

remembered = joblib.Memory(os.environ.get("BENCHMARK_CACHE"), verbose=0).cache


def workload(variables, degree, rows_each, intervention, seed):
    """A third of the variables are targets, beside 500 rows of controls."""
    model = random_model(variables, degree=degree, standardised=True, seed=seed)
    options = {"rows": 500, "rows_each": rows_each, "intervention": intervention}
    return model, experiments(model, variables // 3, seed=seed, **options)


def as_arrays(model, drawn):
    parts = drawn.table.partition_by("environment", include_key=False, maintain_order=True)
    targets = [{model.names.index(name) for name in each} for each in drawn.targets.values()]
    return [each.to_numpy() for each in parts], targets


def gies(tables, targets, penalty=1.0):
    rows = np.concatenate(tables)
    is_set = np.array([[v in each for v in range(rows.shape[1])] for each in targets])
    mask = is_set.repeat([len(each) for each in tables], axis=0)
    found = peers.andrey("gies", rows, interventions=mask, lambda_value=penalty)
    adjacency = np.zeros((rows.shape[1],) * 2, dtype=bool)
    for (a, b), mark in peers.andrey_marks(found).items():
        a, b = int(a[1:]), int(b[1:])
        adjacency[a, b], adjacency[b, a] = mark != "<--", mark != "-->"
    return adjacency, None


def permscore(tables, _):
    import permscore

    found = permscore.fit(tables)
    targets = [{found.targets.get(at)} - {None} for at in range(len(tables))]
    return np.asarray(found.graph) != 0, targets


def ut_igsp(tables, targets):
    import conditional_independence as tests
    from graphical_model_learning import unknown_target_igsp

    moments = tests.partial_correlation_suffstat(tables[0])
    both = tests.gauss_invariance_suffstat(tables[0], tables[1:])
    dag, found = unknown_target_igsp(
        [{"known_interventions": list(each)} for each in (targets or [()] * len(tables))[1:]],
        set(range(tables[0].shape[1])),
        tests.MemoizedCI_Tester(tests.partial_correlation_test, moments, alpha=1e-3),
        tests.MemoizedInvarianceTester(tests.gauss_invariance_test, both, alpha=1e-3),
    )
    return dag.to_amat(list(range(tables[0].shape[1])))[0] != 0, [set(), *found]


RIVALS = {
    "GIES": gies,
    "GIES, penalty 2": lambda tables, targets: gies(tables, targets, 2.0),
    "UT-IGSP": ut_igsp,
    "permscore": permscore,
}


@remembered
def answer(rival, known, cell, seed):
    """A rival's CPU seconds, graph and targets."""
    tables, targets = as_arrays(*workload(*cell, seed))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        start = time.process_time()
        found = RIVALS[rival](tables, targets if known else None)
    return time.process_time() - start, *found
