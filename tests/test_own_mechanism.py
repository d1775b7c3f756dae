"""A user's scorer joins the default algorithm, and carries through to fits and effects."""

from pathlib import Path

import numpy as np
import pytest

import causalkit as ck
from causalkit import testing
from oracles.authoring import run, workbench  # noqa: F401

PLUGIN = Path(__file__).parent / "oracles" / "poisson_plugin.py"
CHAIN = ck.Graph.from_edges([("c", "b"), ("b", "a")]).edges

pytestmark = pytest.mark.usefixtures("workbench")


def rate(parent):
    return 0.5 * (1 + parent) ** 1.2


@pytest.fixture(scope="module")
def counts():
    rng = np.random.default_rng(1000)
    c = rng.poisson(1.5, 600)
    b = rng.poisson(rate(c))
    return {"a": rng.poisson(rate(b)), "b": b, "c": c}


def test_it_directs_a_chain_of_counts_and_gives_their_effect(counts):
    ck.load_plugin(PLUGIN)
    assert ck.discover(counts).graph.edges != CHAIN  # which has no collider
    result = ck.discover(counts, also="poisson")
    assert result.graph.edges == CHAIN
    assert "b is best stated by a Poisson regression" in result.explain("c", "b")

    fit, grid = result.fit(), np.arange(4.0)
    assert {str(each) for each in fit.mechanisms.values()} == {"a Poisson regression"}
    assert fit.mechanisms["b"].predict(grid[:, None]) == pytest.approx(rate(grid), rel=0.15)
    assert fit.sample(4000, do={"c": 3})["b"].mean() == pytest.approx(rate(3), rel=0.15)

    low, high = result.effect("c", "b").interval
    assert 0 < low < np.mean(rate(counts["c"] + 1) - rate(counts["c"])) < high
    assert result.effect("a", "c").estimate == 0


def test_commands_on_a_saved_result_load_the_plugin(counts):
    rows = np.column_stack([*counts.values()])
    np.savetxt("counts.csv", rows, "%d", ",", header="a,b,c", comments="")
    Path("poisson.py").write_text(PLUGIN.read_text())
    run("discover counts.csv --plugin poisson.py --set also=poisson -o saved.json")
    with_it = "saved.json --data counts.csv --plugin poisson.py"
    assert "b ~ a Poisson regression" in run(f"fit {with_it}")
    assert "Raising c by 1" in run(f"effect {with_it} c b")


def test_it_conforms():
    ck.load_plugin(PLUGIN)
    testing.check("scorer", "poisson", examples=4)


def test_a_mixture_that_holds_it_is_known_to_call_python(counts):
    ck.load_plugin(PLUGIN)
    data = ck.Data.read(counts)
    assert ck.bind("scorer", ck.part("mixture", scorers="mml"), data).in_kernels
    assert not ck.bind("scorer", ck.part("mixture", scorers=["mml", "poisson"]), data).in_kernels
