import numpy as np
import pytest

import causalkit as ck
from causalkit.evaluation import random_model

MODEL = random_model(9, degree=2, hidden=3, reach=3, seed=5)
ROWS = (rows := MODEL.sample(500)) / rows.std(axis=0)
PAG = ck.true_pag(MODEL.full_graph, MODEL.names)


def test_the_indices_are_lavaans_for_the_exported_model():
    fit = ck.fit(ROWS, PAG)  # against lavaan 0.7.2
    indices = fit.chi2, fit.df, fit.srmr, fit.cfi, fit.rmsea, fit.bic
    expected = 26.456901, 23, 0.027351, 0.997739, 0.017338, 11368.56689
    assert indices == pytest.approx(expected, abs=1e-5)
    shared = {("x1", "x5"): -0.215553, ("x5", "x6"): -0.027949}
    assert fit.error_correlations == pytest.approx(shared, abs=1e-5)
    assert "x1 <-> x5" in fit.summary() and "are not effects" in fit.summary()
    model = ck.write_graph(PAG, format="lavaan")
    assert "\nx1 ~~ x5\n" in model and "0*x5" not in model


def test_the_true_pag_is_contradicted_by_nothing():
    data = ck.Data.from_covariance(MODEL.covariance(), n=10**6, names=MODEL.names)
    fit = ck.fit(data, PAG)
    assert fit.chi2 < 1e-3 and all(abs(each.partial) < 1e-9 for each in fit.contradictions())
    less = ck.Graph(PAG.nodes, [edge for edge in PAG.edges if edge[:2] != ("x1", "x5")], "pag")
    assert {*ck.fit(data, less).contradictions(1)[0][:2]} == {"x1", "x5"}


def test_what_needs_the_hidden_causes_is_refused():
    with pytest.raises(ck.GraphError, match="x1 <-> x5"):
        ck.fit(ROWS, PAG).sample(5)
    with pytest.raises(ck.GraphError, match="need not be causal"):
        ck.fit(ROWS, ck.Graph(["x0", "x5"], [("x0", "x5", "o-o")], "pag")).sample(5, do={"x0": 1})
    looped = ck.Graph(["x0", "x1", "x2"], [("x0", "x1"), ("x1", "x2"), ("x0", "x2", "<->")], "pag")
    with pytest.raises(ck.GraphError, match="not ancestral"):
        ck.fit(ROWS, looped)


def test_held_out_rows_fit_a_pag():
    held = ck.hold_out(ROWS, "fci")
    assert held.graph.kind == "pag" and np.isfinite([*held.intervals.values()]).all()
