import json

import pytest

import causalkit as ck
from oracles.saved_result import result, run

pytestmark = pytest.mark.usefixtures(result.__name__)


def test_a_saved_result_needs_no_table(result):
    saved = ck.Result.load("result.json").effect("bmi", "bp")
    assert run("effect result.json bmi bp").stdout == f"{saved}\n"
    assert "assumes straight lines" in str(saved)
    with_rows = run("effect result.json bmi bp --data table.csv --change 22 30").stdout
    assert with_rows == f"{result.effect('bmi', 'bp', change=(22, 30))}\n"


def test_one_name_ranks_its_causes(result):
    assert run("effect result.json bp --data table.csv").stdout == f"{result.total_effects('bp')}\n"
    assert run("effect result.json bp --change 1 2").exit_code == 2


def test_a_graph_file_with_its_table():
    said = json.loads(run("effect mine.txt bmi progression --data table.csv --format json").stdout)
    coefficients = ck.fit("table.csv", "mine.txt").coefficients
    assert said["direct"]["low"] == pytest.approx(coefficients["bmi", "progression"])
    assert said["low"] == pytest.approx(said["direct"]["low"] + said["indirect"]["high"])


def test_a_tie_is_flagged():
    found = ck.discover(ck.Data.read("table.csv").select(["bmi", "bp"]), "ftc")
    found.save("tied.json")
    assert "only a tie decided" in run("effect tied.json bmi bp").stdout


def test_saved_resamples_give_a_stability_range():
    run("discover table.csv --algorithm ftc --bootstrap 10 --jobs 1 --output steady.json")
    assert "stability range" in run("effect steady.json bmi bp --data table.csv").stdout
    said = json.loads(run("effect steady.json bmi bp --format json").stdout)
    assert (
        said["stability"]["high"]
        == ck.Result.load("steady.json").stability.effect("bmi", "bp").high
    )
    other_rows = run("effect steady.json bmi bp --data table.csv --max-rows 100")
    assert (other_rows.exit_code, "no stability range" in other_rows.stderr) == (0, True)


def test_an_effect_that_is_not_identified_is_an_error(tmp_path):
    (tmp_path / "pag.txt").write_text("pag { bmi @-> bp }")
    done = run("effect pag.txt bmi bp --data table.csv")
    assert (done.exit_code, done.stdout) == (2, "")
    assert "not identified" in done.stderr
