import re
from html import unescape
from pathlib import Path

import pytest

import causalkit as ck
from oracles.authoring import run, workbench  # noqa: F401


@pytest.fixture(autouse=True)
def result(workbench):  # noqa: F811
    found = ck.discover("table.csv", "ges")
    found.save("result.json")
    found.export("graph.dagitty")
    return found


def test_a_saved_result_gives_the_same_page(result):
    run("report result.json --data table.csv -o cli.html")
    result.report("python.html")
    assert Path("cli.html").read_bytes() == Path("python.html").read_bytes()


def test_a_saved_bootstrap_is_reported():
    run("discover table.csv -a ges --bootstrap 5 --jobs 1 -o stable.json")
    run("report stable.json -o out.html")
    assert "run again on 5 resamples" in Path("out.html").read_text("utf-8")


@pytest.mark.parametrize("target", ["result.json", "table.csv"])
def test_an_input_is_not_written_over(target):
    before = Path(target).read_bytes()
    assert "it is an input" in run(f"report result.json --data table.csv -o {target}", status=2)
    assert Path(target).read_bytes() == before


def test_a_bare_graph_is_refused():
    assert "holds only a graph" in run("report graph.dagitty -o out.html", status=2)


def test_a_page_is_not_written_over_a_table():
    before = Path("table.csv").read_bytes()
    assert "must end in .html" in run("report result.json -o table.csv", status=2)
    assert "must end in .html" in run("discover table.csv --report other.csv", status=2)
    assert Path("table.csv").read_bytes() == before


def instructions(file):
    """Saves the page's recipe, and returns the page and what it says to run."""
    page = Path(file).read_text("utf-8")
    toml, *commands = map(unescape, re.findall("<pre[^>]*>(.*?)</pre>", page, re.DOTALL))
    Path("recipe.toml").write_text(toml, "utf-8")
    return page, commands


def test_the_page_s_command_gives_the_page_back():
    run("discover table.csv -a ges --bootstrap 3 --jobs 1 --seed 2 --report first.html")
    page, [command] = instructions("first.html")
    run(command.removeprefix("causalkit "))
    assert "--bootstrap 3" in command and Path("report.html").read_text("utf-8") == page


def test_python_gives_back_a_page_that_no_command_can(result):
    stability = ck.bootstrap("table.csv", "ges", 3, seed=4, fraction=0.5, n_jobs=1)
    result.report("first.html", stability=stability, effort=0.001)
    page, [_, script] = instructions("first.html")
    exec(script, {})
    assert Path("report.html").read_text("utf-8") == page


def test_a_bad_effort_is_refused():
    assert "effort must be" in run("report result.json -o out.html --effort -1", status=2)
