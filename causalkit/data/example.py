"""A small real table to try things on."""

from pathlib import Path


def example() -> Path:
    """The path of a table of 442 diabetes patients (Efron, Hastie, Johnstone and Tibshirani 2004).

    Ten columns were measured at baseline, and `progression` one year later.

    Example:
        >>> ck.Data.read(ck.example()).names[:3]
        ('age', 'sex', 'bmi')
    """
    return Path(__file__).with_name("diabetes.csv")
