"""Files as people really save them give the clean file's result, or a message with the cause."""

import bz2
import gzip
import io
import lzma
import re
import zipfile

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import causalkit as ck
from causalkit.text import read_text
from oracles.tables import assert_moments, by_name, chain, csv_text, said

ROWS = (chain(120) * [1, 1, 5000, 1]).round(2)
NAMES = ("größe", "NA", "income", "d")
CLEAN = csv_text(by_name(ROWS, NAMES))
HEADER, *LINES = CLEAN.splitlines()
FRAME = pd.DataFrame(ROWS, columns=NAMES)
GERMAN = CLEAN.replace(",", ";").replace(".", ",")


def lines(*parts):
    return "\n".join(parts) + "\n"


def cells(spell, separator=","):
    return csv_text({name: [spell(x) for x in FRAME[name]] for name in NAMES}, separator)


def zipped(**members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def written(write, **options):
    buffer = io.BytesIO()
    write(buffer, **options)
    return buffer.getvalue()


ORDINARY = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "spaces": CLEAN.replace(",", " "),
    "runs of spaces": cells(lambda x: f"{x:12}", " "),
    "spaces and decimal commas": GERMAN.replace(";", " "),
    "space after commas": CLEAN.replace(",", ", "),
    "space before quotes": cells(lambda x: f' "{x}"'),
    "decimal commas": GERMAN,
    "quoted decimal commas": cells(lambda x: f'"{x}"'.replace(".", ",")),
    "thousands commas": cells(lambda x: f'"{x:,}"'),
    "thousands points": cells(lambda x: f"{x:,}".translate(str.maketrans(",.", ".,")), ";"),
    "thousands spaces": cells(lambda x: f"{x:,}".translate(str.maketrans(",.", "\xa0,")), ";"),
    "currency": cells(lambda x: f"${x}"),
    "per cent": cells(lambda x: f"{x * 100:.0f}%"),
    "true minus": CLEAN.replace("-", "−"),
    "all quoted": FRAME.to_csv(index=False, quoting=1),
    "windows lines": CLEAN.replace("\n", "\r\n"),
    "mac lines": CLEAN.replace("\n", "\r"),
    "no last newline": CLEAN.rstrip(),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
    "utf-16 big-endian": ("\ufeff" + CLEAN).encode("utf-16-be"),
    "cp1252": GERMAN.encode("cp1252"),
    "title": lines("Survey, second wave", "", HEADER, *LINES),
    "long title": lines("A survey of many people", HEADER, *LINES).replace(",", " "),
    "title of numbers": lines("2024", HEADER, *LINES),
    "padded title": lines("Survey,,,", "Exported,2024-01-01,,", ",,,", HEADER, *LINES),
    "group names": lines("Body,,Money,Other", HEADER, *LINES),
    "comments": lines("# a, b, c and d", "// more", HEADER, *LINES[:70], "# pause", *LINES[70:]),
    "commented header": "# " + CLEAN,
    "commented header with spaces": "# " + CLEAN.replace(",", " "),
    "separator line": "sep=;\n" + GERMAN,
    "empty rows": lines(HEADER, "", *LINES[:70], "", "  ", ",,,", *LINES[70:], ",,,", ""),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "trailing separators in rows": lines(HEADER, *(line + "," for line in LINES)),
    "trailing separator in header": lines(HEADER + ",", *LINES),
    "pandas labels": FRAME.set_axis(range(500, 380, -1)).to_csv(),
    "pandas labels twice": FRAME.reset_index(names="Unnamed: 0").to_csv(),
    "R labels": lines(HEADER, *(f'"{at + 1}",{line}' for at, line in enumerate(LINES))),
    "R names": lines(HEADER, *(f'"r {at}",{x}' for at, x in enumerate(LINES))).replace(",", " "),
    "total": lines("who," + HEADER, *(f"p{at},{x}" for at, x in enumerate(LINES)), "Total,9,9,9,9"),
    "unlabelled total": CLEAN + ",".join(f"{x:.2f}" for x in ROWS.sum(axis=0)),
    "units": lines(HEADER, "cm,kg,USD,s", *LINES),
    "broken lines in a cell": FRAME.assign(note=[f'{at}\n"a", b' for at in range(120)]).to_csv(),
    "stray quotes": lines(HEADER + ",size", *(f'{x},pipe{at}"' for at, x in enumerate(LINES))),
    "gzip": gzip.compress(CLEAN.encode()),
    "bzip2": bz2.compress(CLEAN.encode()),
    "xz": lzma.compress(CLEAN.encode()),
    "zstandard": pa.compress(CLEAN.encode(), "zstd", asbytes=True),
    "zip": zipped(table=CLEAN),
    "parquet": written(FRAME.set_axis([f"r{at}" for at in range(120)]).to_parquet),
    "arrow": written(pl.from_pandas(FRAME).write_ipc),
    "arrow stream": written(pl.from_pandas(FRAME).write_ipc_stream),
    "parquet in a zip": zipped(table=written(FRAME.to_parquet)),
    "excel": written(FRAME.to_excel, startrow=2, startcol=1, engine="xlsxwriter"),
}


@pytest.mark.parametrize("way", [None, "small_chunks", "before_polars"])
@pytest.mark.parametrize("kind", ORDINARY)
def test_an_ordinary_file_reads_as_the_clean_one(kind, way, read, request):
    if way:
        request.getfixturevalue(way)
    data = read(ORDINARY[kind])
    assert data.names == NAMES
    assert_moments(data, ROWS)
    assert "issing" not in said(data)


def edited(line, text):
    return lines(HEADER, "", *LINES[: line - 3], text, *LINES[line - 2 :])


BAD = {
    "The file is empty": "\n \n",
    "Too few rows: 0": HEADER,
    "Too few rows: 3": lines(HEADER, *LINES[:3]),
    "Duplicate column names: 'd'": CLEAN.replace("income", "d "),
    "'NA' holds numbers, but also 'oops' on line 110": edited(110, "1,oops,2,3"),
    "'d' holds numbers, but also '-inf' on line 111": edited(111, "1,2,3,-Infinity"),
    "'d' holds numbers, but also 'inf' on line 122": CLEAN + "1,2,3,1e999\n",
    "'größe' holds numbers, but also '#DIV/0!' on line 122": CLEAN + "#DIV/0!,2,3,4\n",
    "but also '1.5' on line 122": GERMAN + "1.5;2;3;4\n",
    "but also '0.13 kg' on line 2": cells(lambda x: f"{x} kg"),
    "Line 122 has 3 cells where 4": CLEAN + "1,2,3\n",
    "Line 100 has 5 cells where 4": edited(100, "1,2,3,4,5"),
    "quotation mark on line 100 is never closed": edited(100, '1,2,"3,4'),
    "'1.234' on line 2 may have": "a;b\n" + "1.234;5\n987;6\n" * 9,
    "may have a decimal mark or a thousands mark": "a;b\n" + "1,234;5\n" * 9,
    "Only one column": CLEAN.replace(",", ":"),
    "not supported": FRAME.to_json(orient="records"),
    "not text": bytes(range(256)) * 2,
    "Cannot read the file": gzip.compress(CLEAN.encode())[:-40],
    "Cannot read the table": ORDINARY["parquet"][:-40],
    "must hold one table": zipped(one=CLEAN, two=CLEAN),
    "the limit is 50,000": "x," * 50_001 + "x\n" + "1," * 50_001 + "1\n",
}


@pytest.mark.parametrize("chunked", [False, True])
@pytest.mark.parametrize("message", BAD)
def test_a_bad_file_is_refused_with_its_cause(message, chunked, read, request):
    if chunked:
        request.getfixturevalue("small_chunks")
    with pytest.raises(ck.DataError, match=r"(?s)table\.csv.*" + re.escape(message)):
        read(BAD[message])


def test_a_missing_file_and_a_folder_are_named(tmp_path):
    for path in (tmp_path / "absent.csv", tmp_path):
        with pytest.raises(ck.DataError, match=re.escape(str(path)) + ": Cannot read"):
            ck.Data.read(path)


@pytest.mark.parametrize(
    "word", ["", "NA", "n/a", "NaN", "null", "*", "?", ".", "-", "#N/A", "None"]
)
@pytest.mark.parametrize("column", [0, 3])
def test_the_usual_spellings_of_missing(word, column, read):
    frame = FRAME.copy()
    frame.iloc[7, column] = np.nan
    filled = read(frame.to_csv(index=False, na_rep=word)).filled
    assert np.argwhere(filled).tolist() == [[7, column]]


def test_a_file_with_no_header_keeps_its_first_row_and_says_so(read):
    data = read(lines(*LINES))
    assert data.names == ("x0", "x1", "x2", "x3")
    assert_moments(data, ROWS)
    assert "read as data" in said(data)
    assert read(lines(",,,4", *LINES)).row_count == 121
    assert read(lines(*(f"r{at},{line}" for at, line in enumerate(LINES)))).n == 120


@pytest.mark.parametrize("header", ["0,1,2,3", "2001,2002,2003,2004"])
def test_numbers_that_run_like_labels_are_a_header(header, read):
    data = read(lines(header, *LINES))
    assert data.names == tuple(header.split(","))
    assert "read as column names" in said(data)
    assert read(lines(header, *LINES), header=False, keep_wild=True).n == 121


def test_options_override_every_guess(read):
    assert_moments(read(CLEAN.replace(",", ":"), separator=":"), ROWS)
    assert_moments(read(CLEAN.replace(",", "\t"), separator="tab"), ROWS)
    assert_moments(read(lines("w,x,y,z", HEADER, *LINES), skip=1), ROWS)
    assert read(lines(*LINES), header=True).n == 119
    assert "рост" in read(CLEAN.replace("größe", "рост").encode("cp1251"), encoding="cp1251").names
    doubtful = "a;b\n1,100;5\n1,300;3\n1,200;9\n1,400;4\n"
    assert read(doubtful, decimal=",").mean[0] == pytest.approx(1.25)
    assert read(doubtful, decimal=".").mean[0] == pytest.approx(1250)
    for word in ("-999", "refused"):
        assert read(CLEAN + f"1,2,3,{word}\n", missing_values=word).filled.sum() == 1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"exlude": "d"}, "Did you mean 'exclude'"),
        ({"columns": ["incme"]}, "Did you mean 'income'"),
        ({"exclude": NAMES}, "Every column"),
        ({"separator": ";;"}, "one character"),
        ({"encoding": "rot13"}, "Unknown encoding"),
        ({"missing": "mean"}, "'em' or 'complete'"),
        ({"lags": -1}, "at least 0"),
        ({"subject": "d", "time": "d"}, "only once"),
        ({"adjust": "income"}, "too many"),
    ],
)
def test_bad_options(options, message, read):
    with pytest.raises(ck.OptionError, match=message):
        read(CLEAN, **options)


def test_a_workbook_keeps_every_digit_and_offers_its_sheets(read):
    buffer, tiny = io.BytesIO(), chain() * 1e-12
    with pd.ExcelWriter(buffer, engine="xlsxwriter") as book:
        pd.DataFrame({"about": ["the study"]}).to_excel(book, sheet_name="cover")
        FRAME.to_excel(book, sheet_name="main", index=False)
        pd.DataFrame(by_name(tiny)).to_excel(book, sheet_name="tiny", index=False)
    assert "Read the largest sheet, 'main'" in said(read(buffer.getvalue()))
    assert_moments(read(buffer.getvalue(), sheet="tiny"), tiny)
    with pytest.raises(ck.OptionError, match="Did you mean 'tiny'"):
        read(buffer.getvalue(), sheet="tny")


def test_open_files_are_read_and_left_open():
    for file in (io.StringIO(CLEAN), io.BytesIO(ORDINARY["gzip"]), io.BytesIO(ORDINARY["excel"])):
        assert_moments(ck.Data.read(file), ROWS)
        assert not file.closed


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("text", ["é\n", "°C µg €\n\x1b[0m\n", ""])
def test_read_text(text, encoding, tmp_path):
    (tmp_path / "file").write_bytes(text.replace("\n", "\r\n").encode(encoding))
    assert read_text(tmp_path / "file") == text


PIECES = [*',;\t "\n\n\r#\0é*', "1", "2.5", "-3,5", "1e308", "a", "NA", "inf", "id", "/covariance"]
SEEDS = ["a,b,c\n1,2,x\n3,1,y\n4,7,x\n0,5,y\n2,2,x\n", "9\na b c\n1\n.2 1\n.1 .3 1\n", ""]


@settings(max_examples=400)
@given(
    st.sampled_from(SEEDS),
    st.lists(st.tuples(st.integers(0, 40), st.integers(0, 3), st.sampled_from(PIECES)), max_size=9),
    st.sampled_from([{}, {}, {"n": 9}, {"lags": 1}, {"header": False}, {"skip": 1}]),
)
@pytest.mark.filterwarnings("error")
def test_damaged_files_raise_only_our_errors(text, edits, options):
    for at, cut, piece in edits:
        text = text[:at] + piece + text[at + cut :]
    try:
        data = ck.Data.read(io.BytesIO(text.encode()), **options)
    except ck.CausalKitError as error:
        assert len(str(error)) < 1000
    else:
        assert not data.has_moments or np.abs(data.correlation).max() <= 1 + 1e-9


def test_the_example():
    data = ck.Data.read(ck.example())
    assert (data.n, data.p, data.notes) == (442, 11, ())
    assert data.mean[-1] == pytest.approx(152.133, abs=1e-3)


def test_a_last_row_whose_label_recurs_is_data(read):
    rated = (f"{('poor', 'good', 'average')[at % 3]},{line}" for at, line in enumerate(LINES))
    assert read(lines("rating," + HEADER, *rated)).row_count == 120
