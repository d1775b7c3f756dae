"""Reading experiments: from a column, a dict of tables, and targets in each of their forms."""

import numpy as np
import pandas as pd
import polars as pl
import pytest

import causalkit as ck

TARGETS = {"control": (), "ko": ("a",), "both": ("a", "b")}


@pytest.fixture
def frame():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.standard_normal((90, 2)), columns=["a", "b"])
    table["kind"] = rng.choice(["x", "y", "z"], 90)
    return table.assign(env=np.repeat(list(TARGETS), 30))


def rows_by_label(data):
    found = data.environments
    return [found.labels[code] for code in found.codes]


def test_the_column_is_no_variable_and_follows_the_rows(frame):
    data = ck.Data.read(frame, environment="env", targets=TARGETS)
    assert data.names == ("a", "b", "kind")
    assert rows_by_label(data) == list(frame.env)
    assert rows_by_label(data.select(["b"]).take([0, 89, 89])) == ["control", "both", "both"]
    assert rows_by_label(data.adjusting_for(["kind"])) == list(frame.env)
    assert data.pooled().environments is None


def test_a_dict_of_tables_is_read_as_one(frame, tmp_path):
    parts = {label: frame[frame.env == label].drop(columns="env") for label in TARGETS}
    parts["ko"] = pl.DataFrame(parts["ko"][["kind", "a", "b"]].to_dict("list"))
    parts["both"].to_csv(path := tmp_path / "both.csv", index=False)
    data, whole = ck.Data.read(parts | {"both": path}), ck.Data.read(frame, environment="env")
    assert rows_by_label(data) == list(frame.env)
    assert data.levels == whole.levels
    np.testing.assert_allclose(data.values, whole.values)
    with pytest.raises(ck.DataError, match="Only one of the tables 'control' and 'ko' has 'b'"):
        ck.Data.read(parts | {"ko": parts["ko"].drop("b")})


@pytest.mark.parametrize(
    "text",
    [
        "env,target,kind\ncontrol,,\nko,a,hard\nboth,a,soft\nboth,b,soft\n",
        "\ufeffTargets;Condition\r\n;Control\r\nA;ko\r\na+b;both\r\n",
        "Targets, plate 1\n\nenvironment,target\ncontrol,\nko,a\nboth,a\nBOTH,b\n",
        "control\tnone\nko\ta\nboth\ta\tb\n",
        '{"control": [], "ko": "a", "both": ["b", "a"]}',
    ],
)
def test_targets_in_a_file(frame, tmp_path, text):
    (path := tmp_path / "targets.csv").write_text(text, newline="")
    assert ck.Data.read(frame, environment="env", targets=str(path)).environments.targets == TARGETS


def test_targets_in_a_column(frame):
    frame["set"] = frame.env.map({"control": None, "ko": "a", "both": "a;b"})
    assert ck.Data.read(frame, environment="env", targets="set").environments.targets == TARGETS
    alone = ck.Data.read(frame, targets="set", exclude="env").environments
    assert alone.targets == {"(blank)": (), "a": ("a",), "a;b": ("a", "b")}


def test_numbered_environments_match_their_keys(frame):
    frame["env"] = np.repeat([0.0, 1.0, 2.0], 30)
    data = ck.Data.read(frame, environment="env", targets={0: [], 2.0: "b"})
    assert data.environments.targets == {"0": (), "2": ("b",)}


def test_a_knockout_is_no_wild_cell_or_code_but_a_slip_still_is():
    rng = np.random.default_rng(1)
    table = pd.DataFrame(rng.normal(10, 1, (600, 3)), columns=list("abc")).assign(env="control")
    table.loc[0, ["a", "env"]] = -300, "one"
    table.loc[1:20, ["b", "env"]] = 99, "set"
    table.loc[50, "c"] = 1000
    holes = np.argwhere(np.isnan(ck.Data.read(table, environment="env").values))
    assert holes.tolist() == [[50, 2]]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"environment": "envs"}, "Unknown column 'envs'"),
        ({"targets": {"ko": ["a"]}}, "need --environment"),
        ({"environment": "env", "targets": {"knock": ["a"]}}, "Unknown environment 'knock'"),
        ({"environment": "env", "targets": {"ko": ["q"]}}, "of 'ko': Unknown column 'q'"),
        ({"environment": "env", "targets": ["a"]}, "maps each environment"),
        ({"environment": "env", "targets": "absent.csv"}, "Cannot read absent.csv"),
        ({"environment": "env", "adjust": "env"}, "names environments"),
    ],
)
def test_mistakes_are_named(frame, options, message):
    with pytest.raises(ck.CausalKitError, match=message):
        ck.Data.read(frame, **options)
