"""Environments that a column decides are no experiments on it."""

import json

import numpy as np
import pytest

import causalkit as ck

ROWS = 2000


def marks(result):
    return set(map(str, result.graph.edges))


@pytest.mark.parametrize(
    "algorithm",
    ["auto", ck.Algorithm("exact", scorer=ck.part("mixture", scorers=["mml"]))],
    ids=["formula", "other"],
)
def test_a_treatment_that_follows_a_collider_keeps_its_causes_and_its_effect(algorithm):
    rng = np.random.default_rng(0)
    age, diet, *noise = rng.standard_normal((4, ROWS))
    risk = age + diet + noise[0]
    treated = risk + 2 * rng.logistic(size=ROWS) > 0
    table = {"age": age, "diet": diet, "risk": risk, "pain": risk + 2 * treated + noise[1]}
    table["arm"] = np.where(treated, "drug", "none")
    result = ck.discover(table, algorithm, environment="arm")
    assert marks(result) == {"age --> risk", "diet --> risk", "risk --> pain"}
    assert [each.variable for each in result.changes] == ["pain"]
    assert any("environment depends on 'risk'" in note for note in result.notes)
    saved = ck.Result.from_dict(json.loads(json.dumps(result.to_dict())), table)
    assert saved.explain("risk", "pain") == result.explain("risk", "pain")


def chain(draw, shift=0):
    rng = np.random.default_rng(0)
    a, *noise = draw(rng, (4, ROWS))
    b = a + noise[0] + shift
    return {"a": a, "b": b, "c": b + noise[1], "dose": noise[2]}, rng.standard_normal(ROWS)


@pytest.mark.parametrize(
    ("draw", "blur"),
    [(lambda rng, size: rng.exponential(size=size), 0), (np.random.Generator.standard_normal, 0.5)],
    ids=["cutoff", "blurred"],
)
def test_sites_that_divide_a_column_direct_nothing(draw, blur):
    table, noise = chain(draw)
    site = table["b"] + blur * noise > np.median(table["b"])
    result = ck.discover(table | {"site": site}, "exact", environment="site")
    assert marks(result) == {"a --- b", "b --- c"}
    assert not result.changes


@pytest.mark.parametrize("shift", [1, 20])
def test_sites_that_move_a_column_still_do(shift):
    site = np.arange(ROWS) % 2
    table, _ = chain(np.random.Generator.standard_normal, shift * site)
    result = ck.discover(table | {"site": site}, "exact", environment="site")
    assert marks(result) == {"a --> b", "b --> c"}


def test_a_change_off_target_that_may_be_the_assignment_is_named_and_directs_nothing():
    table, noise = chain(np.random.Generator.standard_normal)
    treated = table["b"] + 3 * noise > 0
    table |= {"dose": table["dose"] + 2 * treated, "arm": np.where(treated, "drug", "none")}
    result = ck.discover(table, "exact", environment="arm", targets={"none": [], "drug": ["dose"]})
    assert marks(result) == {"a --- b", "b --- c"}
    assert {x.variable: x.off_target for x in result.changes} == {"b": True, "dose": False}
    assert any("may depend on 'b'" in note for note in result.notes)
