"""Separators, quoting, headers and encodings of text tables."""

import csv
import io
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import causalkit as ck
from causalkit.data.io.quoting import quoting_of
from oracles.tables import chain, said

ROWS = chain(300, 3).round(2)


def table(header, first, separator=","):
    rows = (separator.join([first(at), *map(str, row)]) for at, row in enumerate(ROWS))
    return "\n".join([separator.join(header), *rows]) + "\n"


def labels(data, name):
    return [data.levels[name][int(code)] for code in data.values[:, data.names.index(name)]]


@pytest.mark.parametrize("title", ["", "The clinic at all sites\n\n"])
@pytest.mark.parametrize("separator", "\t;|,")
def test_spaces_within_cells_do_not_split_them(separator, title, read):
    header = ("site", "age", "weight", "blood pressure")
    data = read(title + table(header, lambda at: f"Site {at % 3 + 1}", separator))
    assert data.names == header
    assert data.levels["site"] == ("Site 1", "Site 2", "Site 3")
    np.testing.assert_array_equal(data.values[:, 1:], ROWS)


@pytest.mark.parametrize("separator", [",", ", "])
@pytest.mark.parametrize("form", ["level {}", "age {}0 to 99", "{} days"])
def test_nor_do_they_where_every_cell_has_a_word_and_a_number(form, separator, read):
    cells = [[form.format(code) for code in row] for row in 1 + (ROWS > 0)]
    data = read("".join(separator.join(row) + "\n" for row in [[*"abc"], *cells]))
    assert [labels(data, name) for name in "abc"] == np.transpose(cells).tolist()


@pytest.mark.parametrize("line", ["k{} {},5", '{} "Smith,J{}"'])
def test_spaces_still_split_where_every_row_has_a_comma(line, read):
    text = "a b\n" + "".join(line.format(at % 3, at % 7) + "\n" for at in range(60))
    assert read(text).names == ("a", "b")


def test_a_tab_among_spaces_is_one_more_blank(read):
    text = "a b\tc\n" + "".join(f"{a}  {b}\t{c}\n" for a, b, c in ROWS)
    np.testing.assert_array_equal(read(text).values, ROWS)


NOTES = ["plain", "two\nlines", 'say "a", b', "x\n\n1,2,3,4\ny", "C:\\dir\\", '5" pipe']


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@settings(max_examples=15, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(seed=st.integers(0, 2**16), bare=st.booleans())
def test_quoted_cells_are_read_as_pandas_reads_them(seed, bare, ending, read, small_chunks):
    notes = np.random.default_rng(seed).choice(NOTES, len(ROWS))
    frame = pd.DataFrame(ROWS, columns=[*"abc"]).assign(note=notes)[["a", "note", "b", "c"]]
    text = frame.to_csv(index=False, lineterminator=ending)
    text = text.replace('"5"" pipe"', '5" pipe') if bare else text
    data, expected = read(text), pd.read_csv(io.StringIO(text))
    np.testing.assert_array_equal(data.select([*"abc"]).values, expected[[*"abc"]])
    assert labels(data, "note") == expected.note.tolist()


@pytest.mark.parametrize("chunked", [False, True])
@pytest.mark.parametrize("separator", " \t,")
def test_r_escapes_quotes_with_backslashes(separator, chunked, read, request):
    if chunked:
        request.getfixturevalue("small_chunks")
    notes = ['a "big" one', '5"', '"so", he said', "plain"]
    written = ['"' + note.replace('"', '\\"') + '"' for note in notes]
    header = ['"note"', '"a \\"x\\""', '"b"', '"c"']
    data = read(table(header, lambda at: f'"{at + 1}"{separator}{written[at % 4]}', separator))
    assert data.names == ("note", 'a "x"', "b", "c")
    assert labels(data, "note") == notes * 75
    np.testing.assert_array_equal(data.values[:, 1:], ROWS)


@pytest.mark.parametrize("chunked", [False, True])
@pytest.mark.parametrize("size", ["big", '5" pipe'])
def test_lines_are_counted_through_cells_of_several(size, chunked, read, request):
    if chunked:
        request.getfixturevalue("small_chunks")
    text = table(["size", "address", *"abc"], lambda at: f'{size},"{at} High St\nTown"')
    with pytest.raises(ck.DataError, match="'oops' on line 602"):
        read(text + 'big,"x\ny",1,oops,3\n')


def test_two_rows_of_header_make_one(read):
    text = table(["", "weight", "weight", "age"], lambda at: "xy"[at % 2])
    assert read("arm,Before,After,\n" + text).names == (
        "arm",
        "Before weight",
        "After weight",
        "age",
    )


@pytest.mark.parametrize(
    "header", ["colour,size\n", "colour,size\n\n", "Toys\n\ncolour,size\n", ""]
)
def test_a_table_of_words_keeps_its_first_row(header, read):
    rows = "".join(
        f"{('red', 'blue')[at % 2]},{('big', 'small')[at % 3 > 0]}\n" for at in range(30)
    )
    data = read(header + rows)
    assert data.names == (("colour", "size") if header else ("x0", "x1"))
    assert data.row_count == 30


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("cp1251", ("пол", "рост", "вес", "возраст")),
        ("cp1250", ("płeć", "wzrost", "ciężar", "wiek")),
        ("gbk", ("性别", "身高", "体重", "年龄")),
    ],
)
def test_names_that_would_be_garbled_ask_for_the_encoding(encoding, names, read):
    content = table(names, lambda at: "mf"[at % 2]).encode(encoding)
    try:
        message = said(read(content))
    except ck.DataError as error:
        message = str(error)
    assert "--encoding" in message
    assert encoding == "gbk" or "is not text in" in message
    assert read(content, encoding=encoding).names == names


@pytest.mark.parametrize(
    ("encoding", "note"),
    [
        ("cp1252", "read as Windows-1252 (cp1252), as in 'âge'. If that is garbled, give"),
        ("utf-16", "not UTF-8, and was read as UTF-16"),
    ],
)
def test_a_note_names_an_encoding_other_than_utf_8(encoding, note, read):
    names = ("sex", "âge", "°C", "µg")
    text = table(names, lambda at: "mf"[at % 2])
    data = read(text.encode(encoding))
    assert data.names == names
    assert note in said(data)
    assert "UTF" not in said(read(text)) + said(read(text.encode(encoding), encoding=encoding))


def test_the_first_accent_may_come_late(read, small_chunks):
    text = table(["town", *"abc"], lambda at: "Bern" if at < 200 else "Zürich")
    data = read(text.encode("cp1252"))
    assert data.levels["town"] == ("Bern", "Zürich")
    assert "Windows-1252" in said(data)
    with pytest.raises(ck.DataError, match="Line 302 is not UTF-8"):
        read(text.replace("town", "städte").encode() + "Zürich,1,2,3\n".encode("cp1252"))


def test_na_is_missing_among_numbers_and_a_region_among_regions(read):
    text = table(["region", *"abc"], lambda at: ("EU", "NA", "APAC")[at % 3]) + "EU,NA,1,2\n"
    data = read(text)
    assert set(data.levels["region"]) == {"EU", "NA", "APAC"}
    assert np.argwhere(np.isnan(data.values)).tolist() == [[300, 1]]


def test_every_cell_may_be_quoted(read, small_chunks):
    frame = pd.DataFrame(ROWS, columns=[*"abc"])
    np.testing.assert_array_equal(
        read(frame.to_csv(index=False, quoting=csv.QUOTE_ALL)).values, ROWS
    )


@given(st.lists(st.sampled_from(['"', '","', '"\n"', ",", "\n", "a", "b" * 31]), max_size=40))
def test_the_bits_find_the_quoting_that_a_walk_along_the_text_does(pieces):
    text = "".join(pieces) + "\n"
    inside, strays, separators, ends = False, 0, 0, []
    for at, character in enumerate(text):
        if character == '"':
            strays += (text[at + 1] if inside else text[at - 1]) in "ab"
            inside = not inside
        separators += character == "," and not inside
        ends += [at] * (character == "\n" and not inside)
    found = quoting_of(text.encode(), ",")
    assert (found.strays, found.separators) == (strays, separators)
    assert found.lines.tolist() == [text.count("\n", 0, at) for at in ends]
    assert found.end == (ends[-1] + 1 if ends else 0)


@pytest.mark.parametrize("levels", [3, 24, 25, 900])
def test_each_cell_keeps_its_level_however_many_there_are(levels, read):
    codes = np.r_[np.zeros(100, int), np.random.default_rng(0).integers(-1, levels, 6000)]
    words = [f"k{code}" if code >= 0 else "" for code in codes]
    data = read("kind,x\n" + "".join(f"{word},{at / 7}\n" for at, word in enumerate(words)))
    spelled = np.array([*data.levels["kind"], ""])
    assert spelled[np.nan_to_num(data.values[:, 0], nan=-1).astype(int)].tolist() == words


def test_a_small_table_with_words_and_holes_needs_no_polars(tmp_path):
    path = tmp_path / "table.csv"
    path.write_text(table(["site", *"abc"], lambda at: ("north", "south", "", "east")[at % 4]))
    program = (
        "import sys, causalkit as ck; data = ck.Data.read(sys.argv[1]); data.view(ck.completed);"
        "print(data.unordered, 'polars' in sys.modules)"
    )
    printed = subprocess.check_output([sys.executable, "-c", program, path], text=True)
    assert printed == "('site',) False\n"
