"""SPSS, Stata and SAS files."""

import gzip
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pyreadstat
import pytest

import causalkit as ck
from oracles.panels import Model
from oracles.tables import said

RANDOM = np.random.default_rng(0)
FRAME = pd.DataFrame(
    {
        "income": RANDOM.normal(50, 9, 90).round(1),
        "party": np.tile([1, 2, 3], 30),
        "health": RANDOM.integers(1, 4, 90),
        "trust": RANDOM.integers(0, 11, 90),
    }
)
LABELS = {
    "party": {1: "Left", 2: "None", 3: "Right", 4: "Other"},
    "health": {1: "poor", 2: "fair", 3: "good"},
    "trust": {0: "none", 10: "complete"},
}
HOLES = {"income": 4, "health": 7, "trust": 8}


def check(data, health):
    assert dict(data.kinds) == {
        "income": "number",
        "party": "category",
        "health": health,
        "trust": "number",
    }
    assert data.levels["party"] == ("Left", "None", "Right")
    assert data.levels["health"] == ("poor", "fair", "good")
    np.testing.assert_array_equal(data.values, coded(dict.fromkeys(HOLES, np.nan)) - [0, 1, 1, 0])


def coded(codes, kind=float):
    frame = FRAME.astype(kind)
    for name, row in HOLES.items():
        frame.loc[row, name] = codes[name]
    return frame


@pytest.fixture(params=[{}, {"compress": True}, {"row_compress": True}], ids=str)
def spss(request, tmp_path):
    pyreadstat.write_sav(
        coded({"income": 55.55, "health": 4, "trust": 11}),
        tmp_path / "survey",
        variable_value_labels=LABELS | {"health": LABELS["health"] | {4: "refused"}},
        missing_ranges={"income": [55.55], "health": [4], "trust": [{"lo": 11, "hi": 19}]},
        variable_measure={"health": "ordinal", "party": "nominal", "trust": "ordinal"},
        **request.param,
    )
    return tmp_path / "survey"


def test_spss(spss, read):
    data = ck.Data.read(spss)
    check(data, "ordinal")
    assert "declares missing" in said(data)
    check(read(gzip.compress(spss.read_bytes())), "ordinal")


def test_options_apply_to_labelled_columns(spss):
    data = ck.Data.read(spss, columns=["party", "trust"], numeric="party", missing_values="Right")
    np.testing.assert_array_equal(data.values[:3, 0], [1, 2, np.nan])
    assert set(data.left_out) == {"income", "health"}
    with pytest.raises(ck.OptionError, match="Did you mean 'income'"):
        ck.Data.read(spss, columns=["incme"])


@pytest.mark.parametrize("version", [8, 12, 13, 15])
def test_stata(version, tmp_path):
    codes = {"income": "a", "health": "b", "trust": "z"}
    pyreadstat.write_dta(
        coded(codes, object),
        tmp_path / "survey",
        version=version,
        variable_value_labels=LABELS | {"health": LABELS["health"] | {"b": "refused"}},
        missing_user_values={name: [code] for name, code in codes.items()},
    )
    check(ck.Data.read(tmp_path / "survey"), "category")


def test_stata_as_pandas_writes_it(tmp_path):
    town = pd.Categorical(np.tile(["Zürich", "Bern", "Genf"], 30))
    frame = FRAME.assign(town=town, day=pd.date_range("2024-01-01", periods=90))
    frame.to_stata(tmp_path / "survey", write_index=False, convert_dates={"day": "td"}, version=118)
    data = ck.Data.read(tmp_path / "survey")
    assert data.names == (*FRAME, "town")
    assert data.levels["town"] == ("Bern", "Genf", "Zürich")


def test_labelled_text_and_labels_that_are_alike(tmp_path):
    labels = {"sex": {"f": "Female", "m": "Male"}, "party": {1: "Other", 2: "Other", 3: "Right"}}
    frame = FRAME.assign(sex=["m", "f", "x"] * 30)
    pyreadstat.write_sav(
        frame, tmp_path / "survey", variable_value_labels=labels, missing_ranges={"sex": ["x"]}
    )
    data = ck.Data.read(tmp_path / "survey")
    assert data.levels["party"] == ("Other 1", "Other 2", "Right")
    assert data.levels["sex"] == ("Female", "Male")
    np.testing.assert_array_equal(data.values[:3, -1], [1, 0, np.nan])


@pytest.mark.parametrize("version", [5, 8])
def test_sas_transport(version, tmp_path):
    frame = coded(dict.fromkeys(HOLES, np.nan))
    pyreadstat.write_xport(frame, tmp_path / "survey", file_format_version=version)
    np.testing.assert_allclose(ck.Data.read(tmp_path / "survey").values, frame)


def test_sas():
    """The readstat program made this file from `FRAME`, since pyreadstat writes none."""
    data = ck.Data.read(Path(__file__).with_name("survey.sas7bdat.gz"))
    assert data.names == tuple(FRAME)
    np.testing.assert_array_equal(data.values, FRAME)


def test_a_damaged_file_is_named(spss, read):
    with pytest.raises(ck.DataError, match=r"table\.csv: Cannot read this SPSS file"):
        read(spss.read_bytes()[:300])


def test_pandas_is_not_needed(tmp_path):
    pyreadstat.write_sav(FRAME, tmp_path / "survey", variable_value_labels=LABELS)
    code = (
        "import sys; sys.modules['pandas'] = sys.modules['pyarrow'] = None; import causalkit;"
        "print(*causalkit.Data.read(sys.argv[1]).levels['party'])"
    )
    command = [sys.executable, "-c", code, tmp_path / "survey"]
    assert subprocess.check_output(command, text=True) == "Left None Right\n"


def test_a_transport_file_that_is_cut_short_is_refused(tmp_path, read):
    pyreadstat.write_xport(FRAME, tmp_path / "survey")
    with pytest.raises(ck.DataError, match="cut short"):
        read((tmp_path / "survey").read_bytes()[:-123])


def test_choosing_columns_keeps_the_subject(tmp_path):
    model = Model(1)
    pyreadstat.write_sav(model.grouped(30, 10), tmp_path / "survey")
    data = ck.Data.read(tmp_path / "survey", columns=model.names)
    assert data.adjusted_names == ("patient_id",)
