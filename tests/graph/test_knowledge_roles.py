"""Exogenous columns and outcomes."""

from itertools import permutations

import numpy as np
import pytest

import causalkit as ck

NAMES = ("a", "b", "c", "d", "e")


def test_roles_ban_what_three_tiers_would():
    roles = ck.Knowledge(exogenous=["a", "b"], outcomes="e")
    tiers = ck.Knowledge(tiers=[["a", "b"], ["c", "d"], ["e"]])
    assert (roles.constraints(NAMES).allowed == tiers.constraints(NAMES).allowed).all()
    assert (roles.constraints(NAMES).tier == tiers.constraints(NAMES).tier).all()
    assert all(bool(roles.ban(*p)) == bool(tiers.ban(*p)) for p in permutations(NAMES, 2))
    assert "e is an outcome" in roles.violation(ck.Graph(NAMES, [("e", "c")]))
    assert ck.Knowledge(**roles.to_dict()) == roles
    assert roles.without({"a"}).exogenous == ("b",)


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ({"exogenous": ["a"], "outcomes": ["a"]}, "both exogenous and an outcome"),
        ({"exogenous": ["a"], "required": [("b", "a")]}, "a is exogenous"),
        ({"outcomes": [["a", "b"]]}, "list of names"),
    ],
)
def test_contradictions_are_refused(rules, message):
    with pytest.raises(ck.KnowledgeError, match=message):
        ck.Knowledge(**rules)


def test_keywords_add_to_a_file_and_are_saved(tmp_path):
    (path := tmp_path / "known.toml").write_text('outcomes = ["prog*"]')
    columns = ["age", "bp", "progression"]
    result = ck.discover(ck.example(), "pc", columns=columns, knowledge=path, exogenous=["age"])
    assert result.graph.path("age", "progression") == columns
    saved = ck.Result.from_dict(result.to_dict()).knowledge
    assert saved == ck.Knowledge(exogenous=["age"], outcomes=["progression"])
    with pytest.raises(ck.KnowledgeError, match="'agee'"):
        ck.discover(ck.example(), "pc", exogenous=["agee"])


def test_lagged_copies_share_the_role():
    rows = np.random.default_rng(0).normal(size=(60, 2))
    result = ck.discover(rows, "pc", lags=1, exogenous=["x0"])
    assert result.knowledge.ban("x1:1", "x0")
    assert not result.knowledge.ban("x0:1", "x0")
