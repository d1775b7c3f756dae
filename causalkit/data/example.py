"""Small real tables to try things on. A text file beside each gives its source and licence."""

from pathlib import Path
from typing import Literal

from causalkit.errors import OptionError


def example(name: Literal["diabetes", "penguins"] = "diabetes") -> Path:
    """The path of a small real table that ships with causalkit.

    Args:
        name: "diabetes" is 442 patients, all in numbers, whose `progression` was measured a year
            after the rest (Efron, Hastie, Johnstone and Tibshirani 2004). "penguins" is 344 birds,
            with categories and missing cells (Gorman, Williams and Fraser 2014).

    Example:
        >>> ck.Data.read(ck.example()).names[:3]
        ('age', 'sex', 'bmi')
        >>> ck.Data.read(ck.example("penguins")).levels["species"]
        ('Adelie', 'Chinstrap', 'Gentoo')
    """
    if name not in ("diabetes", "penguins"):
        raise OptionError(f"The examples are 'diabetes' and 'penguins', not {name!r}.")
    return Path(__file__).with_name(f"{name}.csv")
