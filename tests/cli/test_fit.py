import json
from pathlib import Path

import numpy as np
import pytest

import causalkit as ck
from oracles.saved_result import result, run

pytestmark = pytest.mark.usefixtures(result.__name__)


def test_a_saved_result_needs_no_table(result):
    assert run("fit result.json").stdout == f"{result.fit()}\n"
    said = json.loads(run("fit result.json --wishart --format json").stdout)
    assert said["chi2"] == pytest.approx(result.fit(wishart=True).chi2)


def test_a_graph_file_with_its_table():
    said = json.loads(run("fit mine.txt --data table.csv --format json").stdout)
    assert said == ck.fit("table.csv", "mine.txt").to_dict()
    assert [each["cause"] for each in said["coefficients"]] == ["bmi", "bmi", "bp"]


def test_held_out_rows_repeat_the_saved_search(result):
    said = json.loads(run("fit result.json --data table.csv --hold-out 0.5 --format json").stdout)
    assert said == ck.hold_out(result.data, "boss", share=0.5).to_dict()
    assert said["n"] == 221


def test_the_notes_of_the_search_are_repeated_on_request():
    ck.discover(ck.Data.read("table.csv", transform="rank"), "ftc").save("ranked.json")
    assert "normal score" in run("fit ranked.json --notes").stderr
    assert "normal scores" in run("fit mine.txt --data table.csv --transform rank").stdout


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("fit mine.txt", "Give its table with --data"),
        ("fit mine.txt --data table.csv --hold-out 0.3", "needs a result saved by"),
        ("fit result.json --hold-out 0.3", "Give --data too"),
        ("fit result.json --transform rank", "--transform says how to read a table"),
        ("fit table.csv", "table.csv is not a saved result"),
        ("fit absent.json", "Cannot read absent.json"),
    ],
)
def test_mistakes(line, message):
    done = run(line)
    assert (done.exit_code, done.stdout) == (2, "")
    assert message in done.stderr


def test_drawn_rows_never_replace_the_file_of_targets():
    rows = np.random.default_rng(0).normal(size=(60, 2))
    lines = (f"{a},{b},{'on' if at % 2 else 'off'}\n" for at, (a, b) in enumerate(rows))
    Path("arms.csv").write_text("a,b,arm\n" + "".join(lines))
    Path("targets.csv").write_text("environment,target\noff,\non,a\n")
    Path("ab.txt").write_text("dag { a -> b }")
    table = "--data arms.csv --environment arm --targets targets.csv"
    assert "it is an input" in run(f"fit ab.txt {table} --draw 5 -o targets.csv").stderr
