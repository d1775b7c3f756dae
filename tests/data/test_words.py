"""Reading many spellings at once must agree with reading each alone."""

import numpy as np
import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st

import causalkit as ck
from causalkit.data.words import code_of, missing_words, number_in, plain_codes

PIECES = [*"0123459 ,.-/:+$%eEqQwmTx_\té\0", "2024", "12", "Mar", "may", "Mon", "th", "inf", "NA"]
PIECES += ["none", "null", "-999", "2024-03-31", "31 Mar 2024"]


@settings(max_examples=200, deadline=None, derandomize=True)
@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=5).map("".join), max_size=30))
def test_a_plain_word_has_its_own_code(cells):
    for cell, code in zip(cells, plain_codes(cells, missing_words()), strict=True):
        if not np.isnan(code):
            assert code == code_of(cell.strip().strip("\0"))
            assert number_in(cell, ".") is number_in(cell, ",") is None
            assert cell.lower() not in missing_words()


def test_usual_identifiers_are_plain():
    cells = ["C00123", "Customer 17", "ann@example.org", "3f2a9c1e-77b0-4d1c-9a55-0e1f2a3b4c5d"]
    assert plain_codes(cells, missing_words()).tolist() == list(map(code_of, cells))


def test_many_subjects_are_told_apart_in_any_spelling():
    rng = np.random.default_rng(0)
    who = [form.format(at) for form in ("pat{}", "PAT{}", " Pat{}.") for at in range(600)]
    table = pd.DataFrame(rng.normal(size=(1800, 2)), columns=["x", "y"]).assign(patient_id=who)
    subjects = ck.Data.read(table).dependence.subjects.reshape(3, 600)
    assert (subjects == subjects[0]).all() and len({*subjects[0]}) == 600


def test_levels_with_digits_are_in_the_order_of_their_numbers():
    doses = ("0.25 g", "0.5 g", "40-79 g", "80-119 g", "120+ g")
    table = {"dose": doses[::-1] * 20, "y": np.random.default_rng(0).normal(size=100)}
    assert ck.Data.read(table).levels["dose"] == doses


def test_a_number_for_each_district_is_an_identifier():
    rng = np.random.default_rng(0)
    table = {"district": 61000 + rng.permutation(900)[:100], "school": rng.integers(8, 18, 100)}
    data = ck.Data.read(table | {"y": rng.normal(size=100)})
    assert data.left_out_because == {"district": "an identifier"}
