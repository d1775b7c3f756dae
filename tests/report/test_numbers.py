import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from causalkit.report.numbers import amount, without_exponents
from oracles.pages import value_of


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (2400.0, "2,400"),
        (-1794.3, "−1,794"),
        (999.7, "1,000"),
        (0.5, "0.5"),
        (-0.0, "0"),
        (0.00001234, "0.0000123"),
        (3.2e9, "3,200,000,000"),
        (-3.9e-14, "−3.9 × 10⁻¹⁴"),
        (float("nan"), "unknown"),
    ],
)
def test_amounts(value, text):
    assert amount(value) == text


@settings(max_examples=60, derandomize=True)
@given(st.floats(1e-6, 9e14), st.sampled_from([1, -1]))
def test_an_amount_reads_back_to_three_digits(size, sign):
    assert value_of(amount(sign * size)) == pytest.approx(sign * size, rel=0.005)


def test_only_numbers_lose_their_exponents():
    text = "2.4e+03 dollars, p = 1e-05. Not x1e-05 or '1e-05'."
    assert without_exponents(text) == "2,400 dollars, p = 0.00001. Not x1e-05 or '1e-05'."
