"""Format 2, and the files in format_1/, which the release that wrote format 1 saved."""

import contextlib
import copy
import json
from functools import cache, reduce
from operator import getitem
from pathlib import Path

import attrs
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import causalkit as ck
from causalkit.storage.plain import from_plain, to_plain

OLD = Path(__file__).with_name("format_1")
TABLE = OLD / "clinic.csv"
EDGES = ["age --> weight", "smoker --> weight", "weight --> pressure"]
SITES = ["north", "south", "east"]


def edges(result):
    return sorted(map(str, result.graph.edges))


@pytest.mark.parametrize("table", [None, TABLE])
def test_an_old_result_answers_as_it_did(table):
    result = ck.Result.load(OLD / "clinic.json", table)
    assert (edges(result), result.data.n) == (EDGES, 118)
    assert result.effect("smoker", "pressure").low == pytest.approx(7.5231063211819755)
    assert "p-value for their independence is 2.5e-15" in result.explain("age", "weight")
    assert set(result.data.kinds.values()) == {"number"}
    assert result.data.declared_numeric == ("smoker", "age", "weight", "pressure")
    again = ck.Result.from_dict(json.loads(json.dumps(result.to_dict())), TABLE)
    assert again.data.adjusted_names == ("site",)


@pytest.mark.parametrize("name", ["clinic.json", "clinic.toml"])
def test_an_old_recipe_reads_its_table_as_it_did(name, tmp_path):
    ck.Recipe.load(OLD / name).save(tmp_path / "new.toml")
    saved = json.loads((OLD / "clinic.json").read_text())["moments"]
    for path in (OLD / name, tmp_path / "new.toml"):
        result = ck.Recipe.load(path).run(TABLE)
        assert (edges(result), result.data.adjusted_names) == (EDGES, ("site",))
        np.testing.assert_allclose(result.data.correlation[3, :3], saved["correlation"][3])


@pytest.mark.parametrize(("format", "p"), [(1, 4), (2, 5)])
def test_the_format_of_a_recipe_written_by_hand_decides_what_text_is(format, p, tmp_path):
    (tmp_path / "recipe.toml").write_text(f'format = {format}\nalgorithm = "pc"')
    assert ck.Data.read(TABLE, **ck.Recipe.load(tmp_path / "recipe.toml").table_options).p == p


@pytest.mark.parametrize("ordinal", [["age"], {"site": SITES, "age": []}, {"type": ["a", "b"]}])
def test_a_recipe_keeps_the_kinds_that_were_declared(ordinal, tmp_path):
    options = {"ordinal": ordinal, "categorical": ["smoker"], "numeric": ["weight"]}
    ck.Recipe("pc", table_options=options).save(tmp_path / "recipe.toml")
    assert ck.Recipe.load(tmp_path / "recipe.toml").table_options == options


@pytest.mark.parametrize("ordinal", [{}, {"site": SITES}])
def test_a_result_keeps_kinds_and_levels_and_any_moments_but_no_rows(ordinal):
    data = ck.Data.read(TABLE, ordinal=ordinal, numeric="age")
    found = ck.discover(TABLE, "pc", ordinal={"site": SITES})
    text = json.dumps(attrs.evolve(found, data=data).to_dict())
    loaded = ck.Result.from_dict(json.loads(text)).data
    for field in ("kinds", "levels", "unordered", "left_out_because", "declared_numeric", "n"):
        assert getattr(loaded, field) == getattr(data, field)
    assert (loaded.has_rows, loaded.has_moments, loaded.rows_used) == (False, bool(ordinal), 120)
    assert "P17" not in text


JUNK = [None, True, -1, 0, 2.5, 1e308, 10**400, np.nan, "", "age", "\ud800", [], [[]], [1], {}]
JUNK += [["age", "age"], {"a": 1}, {"type": "x"}, ...]


@cache
def saved_results():
    knowledge = ck.Knowledge(tiers=[["age"], ["weight"]])
    options = {"ordinal": {"site": SITES}, "knowledge": knowledge}
    found = ck.discover(TABLE, "pc", **options)
    resampled = attrs.evolve(found, stability=ck.bootstrap(TABLE, "pc", resamples=3, **options))
    others = [ck.discover(TABLE, name, **options) for name in ("fci", "ftc", "auto")]
    saved = [each.to_dict() for each in (resampled, *others)]
    return [*saved, json.loads((OLD / "clinic.json").read_text())]


def places(value, at=()):
    """The path to each field, and to the last item of each list."""
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value))[-1:]:
            yield (*at, key)
            yield from places(value[key], (*at, key))


def use_damaged(saved, place, junk):
    """`...` as the junk removes the field."""
    saved = copy.deepcopy(saved)
    holder = reduce(getitem, place[:-1], saved)
    if junk is ...:
        del holder[place[-1]]
    else:
        holder[place[-1]] = junk
    try:
        result = ck.Result.from_dict(saved)
    except ck.CausalKitError:
        return
    uses = [result.summary, result.to_dict, lambda: result.plot().svg]
    uses += [lambda: result.explain("age", "weight"), lambda: result.explain("smoker", "pressure")]
    for use in uses:
        with contextlib.suppress(ck.CausalKitError):
            use()


@settings(max_examples=300)
@given(st.data(), st.sampled_from(JUNK))
def test_a_damaged_result_works_or_gives_an_error_of_ours(data, junk):
    saved = saved_results()[data.draw(st.integers(0, 4))]
    use_damaged(saved, data.draw(st.sampled_from(list(places(saved)))), junk)


@pytest.mark.parametrize(
    ("lines", "lost"),
    [("format = 1", 0), ("format = 2", 2), ("format = 2\ntable.keep_wild = true", 1)],
)
def test_only_a_recipe_of_format_2_sets_cells_aside(lines, lost, tmp_path):
    rows = np.random.default_rng(0).normal(size=(500, 3))
    rows[3, 0], rows[9, 1] = -999, 500
    (tmp_path / "recipe.toml").write_text(f'algorithm = "pc"\n{lines}')
    result = ck.Recipe.load(tmp_path / "recipe.toml").run(rows)
    again = ck.Result.from_dict(result.to_dict(), rows)
    assert np.isnan(result.data.values).sum() == np.isnan(again.data.values).sum() == lost


def test_a_graph_among_a_recipes_options_keeps_its_hidden_causes():
    edges = [("u", "a"), ("a", "b"), ("a", "b", "<->")]
    graph = ck.Graph.from_edges(edges, kind="dag", hidden=["u"])
    assert from_plain(to_plain(graph)) == graph
