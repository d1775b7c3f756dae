import json
import subprocess
import sys

import pytest
from click.testing import CliRunner

import causalkit as ck
from causalkit.cli import commands


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda line: CliRunner().invoke(commands, line.split())


def distances(result):
    assert result.exit_code == 0, result.output
    return [trial["shd"] for trial in json.loads(result.stdout)["trials"]]


def test_the_figures_are_the_librarys(run):
    line = (
        "compare ftc -a pc:alpha=0.2 --variables 6 --noise uniform --rows 90 --repeats 3 --seed 2"
    )
    entrants = ["ftc", ck.part("pc", alpha=0.2)]
    expected = ck.compare(entrants, variables=6, noise="uniform", rows=90, repeats=3, seed=2)
    assert distances(run(f"{line} --format json")) == [each.errors.shd for each in expected.trials]
    text = run(line).stdout
    assert text.startswith("6 variables, 90 rows, 3 repeats; errors against the true DAG")
    assert f"{expected['pc:alpha=0.2']['shd'].mean:.1f} ±" in text.split("pc:alpha=0.2")[1]


def test_simulated_files_give_the_simulations_figures(run):
    run("simulate --hidden 2 --degree 2 --rows 200 -o rows.csv --truth truth.txt")
    given = run("compare fci ftc --data rows.csv --truth truth.txt --format json")
    drawn = run("compare fci ftc --hidden 2 --degree 2 --rows 200 --repeats 1 --format json")
    assert distances(given) == distances(drawn)
    assert "'h0', 'h1', so they count as hidden" in given.stderr


def test_a_users_own_algorithm(tmp_path):
    (tmp_path / "mine.py").write_text(
        "import causalkit as ck\nck.register('filter', 'none')(lambda links: links.r > 2)\n"
    )
    (tmp_path / "mine.toml").write_text('format = 1\nsearch = "ftc"\nfilters = ["none"]\n')
    line = "-m causalkit compare --plugin mine.py --recipe mine.toml --repeats 2 --format json"
    done = subprocess.run([sys.executable, *line.split()], cwd=tmp_path, capture_output=True)
    assert json.loads(done.stdout)["algorithms"]["mine.toml"]["shd"]["mean"] == 20


def test_a_public_table(run, public_data):
    folder = public_data / "sachs"
    table, truth = folder / "sachs.2005.continuous.txt", folder / "truth.csv"
    result = run(f"compare ftc --data {table} --truth {truth} --against dag")
    assert result.stdout.startswith("11 variables, 7,466 rows, 1 repeat;"), result.output


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("compare", "at least one algorithm"),
        ("compare bos", "Did you mean 'boss'"),
        ("compare pc --truth truth.txt", "go together"),
        ("compare pc --variables 1", "variables must be"),
    ],
)
def test_a_mistake_is_named(run, line, said):
    result = run(line)
    assert (result.exit_code, result.stdout) == (2, "")
    assert said in result.stderr


def test_no_simulation_option_has_the_name_of_a_table_option():
    from causalkit.cli.compare import command

    flags = [flag for option in command.params for flag in option.opts]
    assert len(flags) == len(set(flags))
