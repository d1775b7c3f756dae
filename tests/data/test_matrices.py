"""Covariance and correlation matrices, and the public tables."""

import re

import numpy as np
import pandas as pd
import pytest

import causalkit as ck
from oracles.tables import said

NAMES = ("sleep", "NA", "output")
MATRIX = np.array([[1, 0.42, -0.1], [0.42, 2.25, 0.9], [-0.1, 0.9, 4]])
FRAME = pd.DataFrame(MATRIX, NAMES, NAMES)
TETRAD = "250\nsleep\tNA\toutput\n1.\n.42\t2.25\n-.10\t.90\t4.00\n"
FORMS = {
    "triangle": (TETRAD, None),
    "spaces": (TETRAD.replace("\t", "   "), None),
    "marked": ("/Covariance\n\n// typed in\n" + TETRAD.replace("\n", "\t\r\n"), None),
    "quoted": (re.sub(r"\S+", r'"\g<0>"', TETRAD), None),
    "square": ("250\n" + FRAME.to_csv(index=False, sep="\t"), None),
    "with knowledge": (TETRAD + "\n/knowledge\naddtemporal\n1 sleep\n2 NA\n", None),
    "utf-16": (TETRAD.encode("utf-16"), None),
    "another size": (TETRAD.replace("250", "9"), 250),
    "labelled": (FRAME.to_csv(), 250),
    "labelled by R": (FRAME.to_csv(index_label=False, sep=" "), 250),
    "unlabelled": (FRAME.to_csv(index=False), 250),
    "decimal commas": (FRAME.to_csv(sep=";", decimal=","), 250),
    "upper triangle": (FRAME.where(np.tri(3).T > 0).to_csv(), 250),
    "short rows": (",sleep,NA,output\nsleep,1\nNA,.42,2.25\noutput,-.1,.9,4\n", 250),
    "bare short rows": (TETRAD[4:], 250),
}


def assert_is_the_matrix(data):
    assert (data.names, data.n, data.has_rows) == (NAMES, 250, False)
    np.testing.assert_allclose(data.correlation * data.sd * data.sd[:, None], MATRIX)


@pytest.mark.parametrize("form", FORMS)
def test_every_layout(form, read):
    content, n = FORMS[form]
    assert_is_the_matrix(read(content, n=n))


def test_from_memory():
    assert_is_the_matrix(ck.Data.read(FRAME, n=250))
    assert_is_the_matrix(ck.Data.from_covariance(FRAME, n=250))
    assert_is_the_matrix(ck.Data.from_covariance(MATRIX.tolist(), n=250, names=np.array(NAMES)))


def test_names_with_spaces_and_a_choice_of_variables(read):
    data = read(TETRAD.replace("sleep", "hours slept"), exclude="NA")
    assert (data.names, data.left_out) == (("hours slept", "output"), ("NA",))
    assert data.correlation[0, 1] == pytest.approx(-0.05)


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (TETRAD.replace(".90", "x"), {}, "Line 5 has 'x'"),
        (TETRAD.replace(".90\t", ""), {}, "Line 5, for 'output', needs 3 numbers and has 2"),
        (TETRAD[: TETRAD.index("-")], {}, "3 names, but the matrix has 2 rows"),
        (TETRAD.replace("2.25", "0"), {}, "variance of 'NA' is not positive"),
        (TETRAD.replace(".90", "2.9"), {}, "fails first at 'output', given 'sleep', 'NA'"),
        (TETRAD.replace(".90", "nan"), {}, "no finite value for 'NA' and 'output'"),
        (TETRAD.replace("250", "2"), {}, "Too few rows"),
        (TETRAD, {"transform": "rank"}, "needs rows"),
        ("9\na b\n1\n1 1\n", {}, "'b' follows from 'a'"),
        ("9\na b\n1 .5\n.4 1\n", {}, "not symmetric: for 'a' and 'b'"),
        ("a,b\n1,2\n3,4\n5,6\n7,9\n", {"n": 9}, "not square"),
        (FRAME.to_csv(), {}, "looks like a covariance.*--n"),
        (FRAME.to_csv().replace("2.25", "x"), {"n": 9}, "'x' on line 3"),
    ],
)
def test_bad_matrices(content, options, message, read):
    with pytest.raises(ck.CausalKitError, match=message):
        read(content, **options)


@pytest.mark.parametrize(
    ("matrix", "options", "message"),
    [
        (MATRIX[:2], {"n": 9}, "square"),
        (MATRIX, {"n": 9.5}, "whole number"),
        (MATRIX, {"n": 9, "names": "ab"}, "2 names for 3 columns"),
        (MATRIX, {"n": 9, "names": "aba"}, "Duplicate"),
    ],
)
def test_bad_arguments(matrix, options, message):
    with pytest.raises(ck.DataError, match=message):
        ck.Data.from_covariance(matrix, **options)


@pytest.mark.parametrize(
    ("pattern", "n", "p"),
    [
        ("abalone/*.mixed.*", 4177, 9),
        ("airfoil*/*.continuous.txt", 1503, 6),
        ("auto-mpg/*.data.*", 392, 8),
        ("cites/*.cov.txt", 164, 7),
        ("hitters/*", 263, 20),
        ("lead/*", 221, 7),
        ("light-tunnel/uniform*", 10_000, 22),
        ("sachs/*.continuous.txt", 7466, 11),
        ("spartina/*", 45, 15),
        ("tetrad-cov/pub.txt", 162, 7),
        ("tetrad-cov/quotes*", 45, 15),
        ("tetrad-cov/spartina*", 45, 15),
    ],
)
def test_public_tables_that_run(pattern, n, p, public_data):
    data = ck.Data.read(next(public_data.glob(pattern)))
    assert (data.n, data.p) == (n, p)


@pytest.mark.parametrize("folder", ["residential-building", "cystic-fibrosis"])
def test_public_tables_run_once_the_advice_is_taken(folder, public_data):
    path = next((public_data / folder).iterdir())
    with pytest.raises(ck.DataError, match="collinear") as refusal:
        _ = ck.Data.read(path).correlation
    advised = re.findall(r"'(.+?)'", str(refusal.value).splitlines()[-1])
    data = ck.Data.read(path, exclude=advised)
    assert data.p == 77 if folder == "residential-building" else "Missing cells" in said(data)


def test_galtons_families(public_data):
    path = next((public_data / "galton-stature").iterdir())
    with pytest.raises(ck.DataError, match=r"(?s)'family'.*'136A' on line 892.*--exclude"):
        ck.Data.read(path)
    assert ck.Data.read(path, exclude="family").p == 4
