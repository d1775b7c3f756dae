"""What was done to the table is seen once, and where it matters."""

from pathlib import Path

import pytest

import causalkit as ck
from oracles.saved_result import run


@pytest.fixture
def result(tmp_path, monkeypatch):
    """Of a table with a constant column, a two-valued one and holes, saved as result.json."""
    monkeypatch.chdir(tmp_path)
    lines = ["bmi,bp,sex,clinic"]
    values = ck.Data.read(ck.example()).select(["bmi", "bp", "sex"]).values
    for at, (bmi, bp, sex) in enumerate(values):
        lines.append(f"{bmi if at % 4 else ''},{bp},{'female' if sex == 1 else 'male'},7")
    Path("table.csv").write_text("\n".join(lines))
    found = ck.discover("table.csv", "pc")
    found.save("result.json")
    assert len(found.notes) >= 2
    return found


def test_printing_shows_each_note_and_the_true_count_of_rows(result):
    assert result.data.n < 442
    for each in (result, ck.Result.load("result.json")):
        assert str(each).startswith("pc: 442 rows,") and "From 442 rows" in each._repr_html_()
        assert str(each).endswith("\n".join(f"Note: {note}" for note in result.notes))
        assert str(each.fit()).startswith(f"442 rows (worth {result.data.n}),")


def test_the_command_line_gives_each_note_once(result):
    done = run("discover table.csv -a pc")
    assert "Note:" not in done.stdout
    assert done.stderr.splitlines() == [f"Note: {note}" for note in result.notes]


@pytest.mark.parametrize("table", ["", "--data table.csv"])
def test_a_later_command_counts_the_notes_unless_it_is_asked_for_them(result, table):
    (line,) = run(f"fit result.json {table}").stderr.splitlines()
    assert line.endswith("see --notes.")
    assert run(f"explain result.json bmi bp {table}").stderr == ""
    told = run(f"fit result.json --notes {table}").stderr
    assert told.splitlines() == [f"Note: {note}" for note in result.notes]


def test_an_effect_repeats_only_the_notes_on_its_variables(result):
    saved = result.to_dict() | {"notes": ["On 'bmi'.", "On 'sex'.", "On 'bmi2'."]}
    ck.Result.from_dict(saved).save("result.json")
    assert run("effect result.json bmi bp").stderr.splitlines() == [
        "Note: On 'bmi'.",
        "Note: The search left 2 other notes: see --notes.",
    ]


def test_a_table_that_is_read_another_way_gives_its_new_notes(result):
    assert "normal score" in run("fit result.json --data table.csv --transform rank").stderr


@pytest.mark.parametrize(
    "line",
    [
        "explain result.json clinic bp",
        "effect result.json bp clinic",
        "effect result.json bp clinic --data table.csv",
        "plot result.json -o a.svg --around clinic",
        "fit mine.txt --data table.csv",
    ],
)
def test_a_column_that_was_left_out_is_explained(result, line):
    Path("mine.txt").write_text("dag { clinic -> bp }")
    done, reason = run(line), result.data.left_out_because["clinic"]
    assert done.exit_code == 2
    assert "'clinic'" in done.stderr and f"({reason})" in done.stderr.splitlines()[-1]
