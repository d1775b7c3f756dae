"""What must hold for every bundled algorithm. test_conformance.py covers small random tables."""

import json
import os
import subprocess
import sys
from functools import cache
from itertools import permutations

import attrs
import numpy as np
import pytest
from hypothesis import given, settings

import causalkit as ck
from causalkit import testing
from causalkit.evaluation import random_model
from oracles.bundled import bundled, ids
from oracles.toy_parts import bic

ALGORITHMS = bundled("algorithm")
every_algorithm = pytest.mark.parametrize("algorithm", ALGORITHMS, ids=ids)
BY_MOMENTS = {"fbd", "ftc", "lingam", "mml-ci"}
MODEL = random_model(9, degree=3, noise="uniform", seed=1)
ROWS = MODEL.sample(400)
NAMES = MODEL.names


def noise(columns, rows=1000):
    return np.random.default_rng(0).normal(size=(columns, rows))


def find(columns, algorithm, **rules):
    return ck.discover(
        np.column_stack(columns), algorithm, knowledge=ck.Knowledge(**rules), n_jobs=1
    )


def pairings():
    """Each search with each part that it accepts, one slot at a time."""
    data = ck.Data.from_rows(ROWS)
    offers = {
        "filters": [*bundled("filter"), lambda links: abs(links.r) > 0.2],
        "precedence": [*bundled("precedence"), lambda links: links.unique],
        "scorer": [*bundled("scorer"), bic],
        "test": [*bundled("test"), lambda queries: abs(queries.partial) < 0.2],
        "start": ["ftc", "pc", "fci"],
        "within": ["ftc", "fci"],
    }
    for search in bundled("search"):
        uses = {*ck.bind("search", search, data).part.uses, "within"}
        for slot in sorted(uses):
            for part in offers[slot]:
                algorithm = ck.Algorithm(search, **{slot: part})
                yield pytest.param(algorithm, id=f"{search.name}-{slot}-{ids(part)}")


SMALL = ck.Data.from_rows(ROWS[:, :5])
THREE_VALUED = ck.Data.from_rows(np.digitize(SMALL.rows[:120], [-0.5, 0.5]))
COUNTING = {"bdeu", "g2", "mml-logit", "mml-table"}  # whose work is on discrete columns


@pytest.mark.parametrize("algorithm", list(pairings()))
@settings(max_examples=3)
@given(knowledge=testing.knowledge(SMALL.names).filter(lambda rules: rules.names))
def test_every_search_takes_every_part_it_accepts(algorithm, knowledge):
    data = THREE_VALUED if COUNTING & {ids(algorithm.scorer), ids(algorithm.test)} else SMALL
    try:
        result = ck.discover(data, algorithm, knowledge=knowledge, n_jobs=1)
    except ck.KnowledgeError:
        assert algorithm.search.name == "fbd"  # which refuses a required arrow out of its sink
        return
    assert knowledge.violation(result.graph) is None
    assert result.explain("x0", "x1").count("\n") and "cannot be asked" not in result.explain(
        "x2", "x3"
    )
    json.dumps(attrs.evolve(result, chosen="any").to_dict(), allow_nan=False)


@cache
def reference(algorithm):
    return ck.discover(ROWS, algorithm, n_jobs=1).graph


@every_algorithm
def test_order_units_offsets_and_threads_change_nothing(algorithm):
    order = np.random.default_rng(0).permutation(9)
    changed = ROWS * [1e-8, 1, 1e6, 1, 1, 3, 1, 1, 1] + [0, 1e9, 0, -1e9, 0, 0, 5, 0, 0]
    data = ck.Data.from_rows(changed[:, order], [NAMES[i] for i in order])
    assert ck.discover(data, algorithm, n_jobs=3).graph == reference(algorithm)
    assert reference(algorithm).edges


@every_algorithm
def test_compiling_changes_nothing(algorithm, monkeypatch):
    graphs = []
    for mode in ("always", "never"):
        monkeypatch.setenv("CAUSALKIT_COMPILE", mode)
        graphs.append(ck.discover(ROWS[:, :6], algorithm, n_jobs=1).graph)
    assert graphs[0] == graphs[1]


@every_algorithm
def test_a_saved_result_runs_again(algorithm, tmp_path):
    result = ck.discover(SMALL, algorithm, seed=3, knowledge=ck.Knowledge(tiers=[["x3"], ["x1"]]))
    result.save(tmp_path / "result.json")
    ck.Recipe(result.algorithm, seed=3, knowledge=result.knowledge).save(tmp_path / "parts.toml")
    assert ck.Result.load(tmp_path / "result.json", SMALL).explain("x0", "x1") == result.explain(
        "x0", "x1"
    )
    for file in ("result.json", "parts.toml"):
        assert ck.Recipe.load(tmp_path / file).run(SMALL).graph == result.graph


TIED_CHAIN = """
import numpy as np
import causalkit as ck
from oracles.bundled import bundled

names = ["x1", "pear", "apple", "x0", "fig"]
rows = np.random.default_rng(0).normal(size=(500, 5))
white = np.linalg.qr(rows - rows.mean(axis=0)).Q
chain = 0.6 ** abs(np.subtract.outer(range(5), range(5)))
data = ck.Data.from_rows(white @ np.linalg.cholesky(chain).T, names)
for algorithm in bundled("algorithm"):
    result = ck.discover(data, algorithm, knowledge=ck.Knowledge(tiers=[{"x1", "pear", "fig"}]))
    print(result.to_dict(), result.graph.kind == "pag" or result.dag())
"""


def test_a_tied_chain_gives_one_output_whatever_the_hash_seed():
    outputs = {
        subprocess.check_output(
            [sys.executable, "-c", TIED_CHAIN],
            env=os.environ | {"PYTHONHASHSEED": seed, "PYTHONPATH": os.pathsep.join(sys.path)},
        )
        for seed in ("1", "2")
    }
    assert len(outputs) == 1


@every_algorithm
def test_exact_dependence_is_diagnosed_by_name(algorithm):
    x, other = noise(2)
    dummies = np.eye(3)[np.arange(1000) % 3].T
    refused = [[x, 0.5 * x, 0.8 * x, other]]
    if algorithm.name in BY_MOMENTS:
        refused.append([*dummies, other])
    else:  # which counts flags, so that their sum stops nothing
        edges = find([*dummies, other], algorithm).graph.edges
        assert {name for edge in edges for name in edge[:2]} == {"x0", "x1", "x2"}
    for columns in refused:
        with pytest.raises(ck.DataError) as caught:
            find(columns, algorithm)
        assert [f"x{i}" in str(caught.value) for i in range(4)] == [True, True, True, False]


@every_algorithm
def test_a_constant_column_is_left_out_and_named(algorithm):
    a, b = noise(2)
    result = find([a, a + b, np.ones(1000)], algorithm)
    assert result.graph.nodes == ("x0", "x1") and result.graph.edge("x0", "x1")
    assert any("x2" in note for note in result.notes)


@every_algorithm
def test_more_columns_than_rows_run_or_are_refused_with_an_alternative(algorithm):
    try:
        graph = ck.discover(noise(30, 20).T, algorithm, n_jobs=1, time_limit=1).graph
    except ck.CausalKitError as error:
        others = [f"'{each.name}'" for each in ALGORITHMS if each != algorithm]
        others += ["the default algorithm"] * (algorithm.name != "auto")
        assert any(other in str(error) for other in others)
        assert "rows" in str(error) or "30" in str(error)
    else:
        assert len(graph.nodes) == 30 and max(len(graph.parents(x)) for x in graph.nodes) < 19


@every_algorithm
def test_independent_columns_give_a_nearly_empty_graph(algorithm):
    graph = find(noise(10), algorithm).graph
    assert len(graph.nodes) == 10 and len(graph.edges) <= 2


@pytest.mark.parametrize("algorithm", ["auto", "boss", "ges", "tabu", "exact", "pc", "mml-ci"])
def test_a_collider_with_two_children_is_found_under_any_labels(algorithm):
    a, b, c, d, e = noise(5, 10_000)
    c = a + b + c / 4
    covariance = np.cov([a, b, c, c + d / 4, c + e / 4])
    for names in list(permutations("ABCDE"))[:: 1 if algorithm == "pc" else 13]:
        data = ck.Data.from_covariance(covariance, n=10_000, names=names)
        truth = {(names[i], names[j], "-->") for i, j in [(0, 2), (1, 2), (2, 3), (2, 4)]}
        assert set(ck.discover(data, algorithm, n_jobs=1).graph.edges) == truth


@every_algorithm
def test_a_required_arrow_between_independent_columns_is_marked_imposed(algorithm):
    result = find(noise(3), algorithm, required=[("x2", "x0")])
    assert result.graph.mark("x2", "x0") == "-->" and "imposed" in result.summary()


@every_algorithm
@pytest.mark.parametrize("rules", [{"forbidden": [("x1", "x0")]}, {"tiers": [["x0"], ["x1"]]}])
def test_a_ban_on_one_direction_leaves_the_other(algorithm, rules):
    a, b = noise(2)
    graph = find([a + b, a], algorithm, **rules).graph
    assert graph.mark("x0", "x1") == ("o->" if graph.kind == "pag" else "-->")


@every_algorithm
def test_a_misspelt_name_is_refused_with_the_nearest(algorithm):
    with pytest.raises(ck.KnowledgeError, match="Did you mean 'x0'"):
        find(noise(2), algorithm, forbidden=[("X0", "x1")])
