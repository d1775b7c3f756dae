import gzip
import json

import numpy as np
import pytest
from click.testing import CliRunner
from scipy import stats

from causalkit.cli import commands
from oracles.tables import by_name, chain, csv_text

ROWS = chain(100)
SKEWED = np.exp(2 * ROWS[:, 0])
TABLE = by_name(ROWS) | {
    "id": range(100),
    "site": ["x", "y", "z", "z"] * 25,
    "cost": SKEWED,
    "gaps": ["NA"] * 10 + chain(90, seed=1)[:, 0].tolist(),
}


def run(*arguments, table=TABLE):
    content = csv_text(table) if isinstance(table, dict) else table
    return CliRunner().invoke(commands, arguments, input=content)


def line_of(name, result):
    return next(line.split() for line in result.stdout.splitlines() if line.startswith(name + " "))


def test_check_shows_each_column_and_decision():
    result = run("check", "-")
    assert result.exit_code == 0
    _, mean, sd, skew, outliers, use = line_of("cost", result)
    expected = [SKEWED.mean(), SKEWED.std(ddof=1), stats.skew(SKEWED)]
    assert [float(mean), float(sd), float(skew)] == pytest.approx(expected, rel=0.02)
    far = abs(SKEWED - np.median(SKEWED)) > 5 * stats.median_abs_deviation(SKEWED, scale="normal")
    assert (int(outliers), use) == (far.sum(), "number")
    assert line_of("gaps", result)[1] == "10.0%"
    for words in ("a row counter", "category: x, y, z", "skewed: 'cost'.", "Ready to search: 7"):
        assert words in result.stdout


def test_check_shows_the_columns_and_then_what_is_wrong():
    result = run("check", "-", "--adjust=site", table=TABLE | {"twice": 2 * ROWS[:, 1]})
    assert result.exit_code == 2
    assert line_of("twice", result)
    assert "'twice' follows from 'b'" in result.stderr


def test_check_refuses_the_mixed_tables_that_discover_refuses():
    rare = np.arange(100) % 10 == 0
    flags = by_name(ROWS) | {"rare": rare * 1, "usual": np.where(rare, "no", "yes").tolist()}
    summed = TABLE | {"sum": ROWS[:, 0] + ROWS[:, 1]}
    for table, status in ((flags, 0), (summed, 2)):
        assert run("check", "-", table=table).exit_code == status
        assert run("discover", "-", table=table).exit_code == status
    assert "skewed" not in run("check", "-", table=flags).stdout


def test_check_on_a_covariance_file():
    result = run("check", "-", table="50\na b\n4\n1 9\n")
    assert line_of("b", result) == ["b", "3", "number"]
    assert "sample size of 50" in result.stdout


def test_a_name_cannot_command_the_terminal():
    result = run("check", "-", table=TABLE | {"\x1b]0;x\x07": [1] * 100})
    assert result.exit_code == 0
    assert "\x1b" not in result.output


def test_discover_takes_table_options_and_compressed_input_and_tells_its_decisions():
    table = gzip.compress(csv_text(TABLE | {'"x, y"': SKEWED**2}).encode())
    options = ["--exclude", 'cost,"x, y"', "--exclude", "d,site", "--missing", "complete"]
    result = run("discover", "-", "--algorithm", "ftc", "--format", "json", *options, table=table)
    assert json.loads(result.stdout)["nodes"] == ["a", "b", "c", "gaps"]
    assert "complete rows were used: 90 of 100" in result.stderr


def test_a_missing_file_is_a_short_error(tmp_path):
    result = run("check", str(tmp_path / "absent.csv"))
    assert (result.exit_code, result.stderr.count("\n")) == (2, 1)
    assert "absent.csv" in result.stderr


@pytest.mark.parametrize("code", [-999, 99])
def test_a_code_for_missing_is_set_aside_unless_it_is_kept(code):
    table = by_name(ROWS) | {"dose": [code, "NA", *chain(98, seed=1)[:, 0].tolist()]}
    output = run("check", "-", table=table).stdout
    assert f"code for missing: {code} in 'dose' (on line 2)" in output
    assert "number, with 1 set aside" in output and "2.0%" in output
    for option in (f"--missing-values={code}", "--keep-codes"):
        output = run("check", "-", option, table=table).stdout
        assert "Ready" in output and "aside" not in output


def test_nines_at_the_end_of_a_range_are_ordinary():
    table = by_name(ROWS) | {"age": [99, *[20 + 7 * at % 60 for at in range(99)]]}
    output = run("check", "-", table=table).stdout
    assert "Ready" in output and "aside" not in output


def test_a_name_with_a_comma_is_shown_as_it_must_be_typed():
    table = csv_text(by_name(ROWS)).replace("d", '"cost, net"', 1)
    assert """'"cost, net"'""" in run("check", "-", "--exclude", "cost, net", table=table).stderr
    assert run("check", "-", "--exclude", '"cost, net"', table=table).exit_code == 0


def test_one_column():
    assert "a graph needs two" in run("check", "-", table="a\n1\n3\n2\n7\n5\n").stderr


def test_kinds_are_declared_on_the_command_line():
    table = TABLE | {"arm": [1, 2, 3, 4] * 25, "grade": [1, 5, 10, 1, 5] * 20}
    options = ["--ordinal", "grade,site=z,x,y", "--categorical", "arm", "--numeric", "id"]
    result = run("check", "-", *options, table=table)
    uses = {name: " ".join(line_of(name, result)[1:]) for name in ("site", "grade", "arm")}
    assert uses == {
        "site": "ordinal: z < x < y",
        "grade": "ordinal: 1 < 5 < 10",
        "arm": "category: 1, 2, 3, 4",
    }
    assert line_of("id", result)[-1] == "number"
    assert "only numbers refuse 'arm'" in result.stdout
