import re

import numpy as np
import pytest

import causalkit as ck
from causalkit.report.styles import NEGATIVE, POSITIVE
from oracles.drawn import Drawn
from oracles.pages import sections, written
from oracles.reported import series, shown


def test_the_summary_picture_has_cycles_lags_and_each_series_own_past():
    drawn = Drawn(series().plot(summary=True))
    labels = {"price sales": "lag 1", "sales price": "lag 1", "sales stock": "same step"}
    assert {f"{a} {b}": label for (a, b, _), label in drawn.labels.items()} == labels
    assert drawn.line("price", "sales").style["stroke"] == NEGATIVE
    assert drawn.line("sales", "price").style["stroke"] == POSITIVE
    assert {name: words[:-1] for name, words in drawn.names.items()} == {
        "price": ["own past: lag 1"],
        "sales": [],
        "stock": [],
    }


def test_repeats_are_shown_once(tmp_path):
    result = series()
    assert result.plot().edges == shown(result).edges != result.graph.edges
    assert "stock:1" not in result.plot().nodes and result.plot(around="stock:1").nodes
    words = sections(written(result, tmp_path))
    assert "4 pairs of variables" in words["summary"] and words["edges"].count("→") == 4
    assert "price 1 step earlier appears to lower sales" in words["summary"]
    assert "No knowledge was given" in words["assumptions"]
    for a, b, _, lags in result.summary_graph().edges:
        assert re.search(
            rf"{a} → {b}\|{'lag 1' if lags == (1,) else 'same step'}\|", words["series"]
        )


def test_a_summary_needs_lags(found):
    with pytest.raises(ck.OptionError, match="read with lags"):
        found.plot(summary=True)


def test_a_picture_says_that_subjects_were_allowed_for():
    rng, patient = np.random.default_rng(0), np.arange(200) // 5
    a, b = rng.normal(size=(2, 200)) + 2 * rng.normal(size=40)[patient]
    result = ck.discover({"patient": patient, "a": a, "b": b}, "pc", subject="patient")
    assert "differences between each 'patient'" in Drawn(result.plot()).footer
