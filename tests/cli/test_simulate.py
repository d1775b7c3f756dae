import io
import json

import numpy as np
import pytest
from click.testing import CliRunner

import causalkit as ck
from causalkit.cli import commands
from causalkit.evaluation import cohen_model, random_model


@pytest.fixture
def simulate(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda line: CliRunner().invoke(commands, ["simulate", *line.split()])


def rows_in(result):
    assert result.exit_code == 0, result.output
    return np.loadtxt(io.StringIO(result.stdout), delimiter=",", skiprows=1)


def test_the_rows_are_the_librarys(simulate):
    line = "--variables 5 --degree 2 --noise laplace --weights 1 2 --standardised --rows 5 --seed 3"
    model = random_model(5, degree=2, noise="laplace", weights=(1, 2), standardised=True, seed=3)
    assert (rows_in(simulate(line)) == model.sample(5, seed=3)).all()
    assert (rows_in(simulate("--cohen --variables 6 --rows 4")) == cohen_model(6).sample(4)).all()


@pytest.mark.parametrize("name", ["rows.csv", "rows.tsv", "rows.parquet"])
def test_its_files_can_be_read_back(simulate, name):
    result = simulate(f"--hidden 1 --rows 50 -o {name} --truth truth.txt --save-model model.json")
    assert (result.exit_code, result.output) == (0, "")
    model = random_model(10, hidden=1)
    assert ck.read_graph("truth.txt") == model.full_graph
    assert ck.Data.read(name).correlation == pytest.approx(np.corrcoef(model.sample(50).T))
    assert (rows_in(simulate("--model model.json --rows 50")) == model.sample(50)).all()


def test_a_name_stays_text_in_a_spreadsheet(simulate, tmp_path):
    (tmp_path / "model.json").write_text(json.dumps({"edges": [["=1+1", "a,b", 1]]}))
    assert simulate("--model model.json --rows 1").stdout.startswith('\'=1+1,"a,b"\n')


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("--model model.json --truth model.json", "it is an input"),
        ("--model model.json --degree 3", "'degree' would be ignored"),
        ("--cohen --model model.json", "'model' would be ignored"),
        ("--model absent.json", "Cannot read absent.json"),
        ("-o same.csv --truth ./same.csv", "a file of their own"),
        ("-o rows.xlsx", "Cannot write rows as .xlsx"),
        ("--truth truth.txt -o nowhere/rows.csv", "no folder"),
        ("--save-model model.bif --truth truth.txt", "BIF cannot hold a linear model"),
        ("--levels 2 3", "`types` too"),
        ("--types number,flag --noise laplace", "'noise'"),
        ("--rows 0 --truth truth.txt", "rows must be"),
    ],
)
def test_a_refusal_writes_nothing(simulate, tmp_path, line, said):
    saved = json.dumps({"edges": [["a", "b", 1]]})
    (tmp_path / "model.json").write_text(saved)
    result = simulate(line)
    assert (result.exit_code, result.stdout) == (2, "")
    assert said in result.stderr
    assert [path.read_text() for path in tmp_path.iterdir()] == [saved]


def test_a_discrete_network_goes_through_bif_as_text(simulate):
    first = simulate("--types category --tables 1 --levels 3 3 --rows 30 --save-model net.bif")
    cells = {cell for line in first.stdout.splitlines()[1:] for cell in line.split(",")}
    assert cells == {"a", "b", "c"}
    assert simulate("--model net.bif --rows 30").stdout == first.stdout


def test_a_label_stays_text_in_a_spreadsheet(simulate, tmp_path):
    text = "variable x { type discrete [1] { =1+1 }; } probability (x) { table 1; }"
    (tmp_path / "net.bif").write_text(text)
    assert simulate("--model net.bif --rows 1").stdout == "x\n'=1+1\n"
