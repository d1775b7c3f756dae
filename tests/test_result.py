import json
import re
from pathlib import Path

import numpy as np
import pytest

import causalkit as ck
from oracles.toy_parts import (
    NAMES,
    bic,
    collider_data,
    collider_rows,
    in_order,
    returning,
    strong,
    write_table,
)

DATA = collider_data()
KNOWN = ck.Knowledge(required=[("a", "e")], forbidden=[("d", "b")])

pytestmark = pytest.mark.filterwarnings("ignore:The saved recipe cannot run again")


def talkative(problem):
    problem.note("A note.")
    problem.remark(2, 0, "A remark.")
    problem.flag_tie(1, 2)
    problem.report_probabilities({(2, 0): (0.1, 0.6, 0.2)})
    problem.details.update(type="counts", counts=np.arange(2))
    return returning(("a", "c"), ("b", "c"), ("a", "e"))(problem)


@pytest.fixture
def result():
    algorithm = ck.Algorithm(talkative, within=ck.Algorithm(in_order, filters=strong))
    return ck.discover(DATA.select(NAMES[::-1]), algorithm, knowledge=KNOWN, seed=7)


def test_what_a_search_reports_reaches_the_user_by_name(result):
    assert result.ties == [("b", "c")] and "A note." in result.notes
    assert result.probability("a", "c") == (0.6, 0.1, 0.2)
    assert result.probability("c", "a") == (0.1, 0.6, 0.2)
    assert result.probability("d", "e").adjacent == 0
    summary = result.summary()
    for line in ("a --> c +0.90", "a --> e .*imposed", "b --> c .*tie", "No edges: d"):
        assert re.search(line, summary)


@pytest.mark.parametrize(
    ("a", "b", "words"),
    [
        ("c", "a", "A remark."),
        ("a", "c", "0.60 for a --> c"),
        ("e", "a", "Knowledge requires a --> e"),
        ("b", "d", "Knowledge rules out d --> b"),
        ("c", "b", "Only a tie"),
        ("a", "b", "earlier search's graph"),
    ],
)
def test_explain_gives_the_recorded_reason_before_and_after_saving(result, a, b, words):
    assert words in result.explain(a, b)
    assert words in ck.Result.from_dict(result.to_dict()).explain(a, b)


def test_explain_names_the_filter_and_its_grounds():
    def weak(links):
        return strong(links)

    weak.describe = lambda links: [f"r is {r:.3f}" for r in links.r]
    said = ck.discover(DATA, ck.Algorithm(in_order, filters=weak)).explain("a", "b")
    assert f"'weak' drops a --> b: r is {np.corrcoef(collider_rows().T)[0, 1]:.3f}." in said


def test_explain_prices_a_link_as_regression_does():
    def cost(*parents):
        rows = collider_rows()
        x = np.column_stack([np.ones(500), rows[:, parents]])
        return 250 * np.log(np.linalg.lstsq(x, rows[:, 3])[1][0]) + np.log(500) * len(parents)

    result = ck.discover(DATA, ck.Algorithm(in_order, scorer=bic))
    assert f"Removing it would cost {cost() - cost(2):.2f} nits" in result.explain("c", "d")
    said = result.explain("a", "d")
    assert f"Adding a --> d would cost {cost(0, 2) - cost(2):.2f} nits" in said
    assert "close the cycle d --> a --> c --> d" in said
    assert "collider a --> c <-- b" in result.explain("a", "c")


def test_explain_refuses_unknown_and_repeated_names(result):
    with pytest.raises(ck.GraphError, match=r"Unknown variable 'A'. Did you mean 'a'"):
        result.explain("A", "b")
    with pytest.raises(ck.GraphError, match="two different"):
        result.explain("a", "a")


def test_json_both_ways(result, tmp_path):
    result.save(tmp_path / "result.json")
    loaded = ck.Result.load(tmp_path / "result.json")
    assert (
        loaded.to_dict() == result.to_dict() == json.loads((tmp_path / "result.json").read_text())
    )
    assert (loaded.graph, loaded.seed, loaded.knowledge) == (result.graph, 7, KNOWN)
    assert loaded.details == {"type": "counts", "counts": [0, 1]}
    assert loaded.summary() == result.summary()
    assert loaded.data.correlation == pytest.approx(result.data.correlation)
    assert not loaded.data.has_rows
    assert ck.Result.load(tmp_path / "result.json", DATA).data.has_rows
    with pytest.raises(ck.DataError, match=r"lacks .*'e'"):
        ck.Result.load(tmp_path / "result.json", DATA.select(NAMES[:4]))


def test_a_result_of_format_1_still_loads_and_runs():
    path = Path(__file__).with_name("result_format_1.json")
    loaded = ck.Result.load(path)
    assert list(map(str, loaded.graph.edges)) == ["a --> c", "a --> e", "b --> c", "c --> d"]
    assert (loaded.seed, loaded.knowledge, loaded.data.n) == (7, KNOWN, 500)
    assert "nits" in loaded.explain("c", "d")
    assert ck.Recipe.load(path).run(DATA).recipe == json.loads(path.read_text())["recipe"]


@pytest.mark.parametrize("junk", [None, 5, "text", [1], [[1, 2]], {"a": 1}])
def test_a_damaged_result_gives_an_error_of_ours_or_still_works(junk):
    saved = json.loads(Path(__file__).with_name("result_format_1.json").read_text())
    refused = set()
    for key in saved:
        try:
            loaded = ck.Result.from_dict(saved | {key: junk})
            loaded.summary(), loaded.explain("a", "b"), loaded.to_dict()
        except ck.CausalKitError:
            refused.add(key)
    assert refused >= {"format", "edges", "recipe"}


@pytest.mark.parametrize(
    ("text", "message"),
    [("", "not JSON"), ("[]", "no 'format'"), ('{"format": 3}', "format 3"), ("[" * 10**5, "JSON")],
    ids=["empty", "list", "newer", "deep"],
)
def test_a_file_that_is_no_result_is_named(text, message, tmp_path):
    (tmp_path / "odd.json").write_text(text)
    with pytest.raises(ck.DataError, match=f"odd.json.*{message}"):
        ck.Result.load(tmp_path / "odd.json")


def test_saving_spares_the_table(tmp_path):
    table = write_table(tmp_path / "t.csv")
    with pytest.raises(ck.CausalKitError, match="it is an input"):
        ck.discover(table, ck.Algorithm(in_order)).save(table)


def test_a_column_name_cannot_command_the_terminal():
    data = ck.Data.from_covariance(np.eye(2), n=50, names=["a\x1b[2J", "b"])
    result = ck.discover(data, ck.Algorithm(in_order))
    assert "\x1b" not in result.summary() + result.explain(*data.names)


def test_a_column_that_was_left_out_is_called_so():
    frame = {"same": [1.0] * DATA.row_count, "a": DATA.rows[:, 0], "c": DATA.rows[:, 2]}
    result = ck.discover(frame, "ftc")
    for ask in (result.explain, result.effect):
        with pytest.raises(ck.GraphError, match="'same' was left out"):
            ask("same", "c")


def test_details_that_json_cannot_hold_are_blamed_on_the_search():
    def search(problem):
        problem.details["seen"] = {1, 2}
        return ck.Graph(problem.data.names, ())

    with pytest.warns(UserWarning), pytest.raises(ck.PartError, match="no JSON value"):
        ck.discover(DATA, ck.Algorithm(search)).to_dict()


def test_a_slot_given_as_an_option_says_how_to_change_a_part():
    with pytest.raises(ck.OptionError, match=r"evolve\(ck.Algorithm.named\('ges'\), scorer="):
        ck.discover(DATA, "ges", scorer="bic")


def test_a_loaded_result_does_not_write_over_its_table(tmp_path):
    table = Path(write_table(tmp_path / "table.csv"))
    before = table.read_bytes()
    for _ in range(2):
        ck.discover(table, "ftc").save(tmp_path / "saved.result")
    loaded = ck.Result.load(tmp_path / "saved.result")
    for write in (loaded.save, loaded.report, loaded.plot, loaded.export):
        with pytest.raises(ck.CausalKitError):
            write(table)
    assert table.read_bytes() == before
