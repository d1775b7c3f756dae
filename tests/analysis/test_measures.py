import math
from pathlib import Path

import pytest

import causalkit as ck
from causalkit.registry import Registry
from oracles.authoring import workbench  # noqa: F401

DAG = ck.Graph.from_edges([("bmi", "bp"), ("bmi", "progression")])
PLUGIN = """
import causalkit as ck

def per_row(data, dag):
    "Fewer is better."
    return %s

@ck.hookimpl
def causalkit_measures():
    return {"%s": per_row}
"""


def load(answer, name="edges_a_row"):
    Path("measure.py").write_text(PLUGIN % (answer, name))
    ck.load_plugin("measure.py")


def test_a_plugins_measure_is_listed_wherever_the_fit_is():
    load("len(dag.edges) / data.n")
    fit = ck.fit(ck.example(), DAG)
    assert fit.measures["edges_a_row"].value == fit.to_dict()["measures"]["edges_a_row"] == 2 / 442
    assert "\nEdges a row 0.004525\n" in fit.summary()
    ck.discover(fit.data, "pc").report("page.html")
    assert "fewer is better" in Path("page.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(("answer", "error"), [("1 / 0", "ZeroDivision"), ("None", "TypeError")])
def test_a_measure_that_fails_is_named(answer, error):
    load(answer)
    with pytest.raises(ck.PartError, match=f"The measure 'edges_a_row' raised {error}"):
        ck.fit(ck.example(), DAG).summary()


def test_a_measure_that_two_plugins_claim_names_both():
    load("1", "message_length")
    with pytest.raises(ck.PartError, match=r"both 'causalkit_plugins' and 'measure\.py'"):
        ck.fit(ck.example(), DAG).summary()


def test_a_fit_needs_no_plugin(monkeypatch):
    monkeypatch.setattr("causalkit.analysis.fit.measures.registry", Registry)
    fit = ck.fit(ck.example(), DAG)
    assert math.isnan(fit.message_length) and "Message length" not in fit.summary()
