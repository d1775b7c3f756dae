"""The rules that a part must keep, and the error that says which one it broke."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TypeAlias

import numpy as np

from causalkit.data.data import Data
from causalkit.errors import CausalKitError, DataError
from causalkit.testing.case import Case

RULES = {
    "valid output": "it runs, and returns a valid graph or one valid value an item",
    "untouched inputs": "it changes nothing that it is given",
    "repeatability": "the same input gives the same output, with any number of threads",
    "empty batches": "an empty batch gives an empty answer",
    "relabelling": "the order of the variables does not matter",
    "labels": "the labels of a category, and so the order of its levels, do not matter",
    "units": "the units and offsets of plain numbers do not matter",
    "batching": "an answer does not depend on the rest of the batch",
    "rows": "unless it declares needs_rows, a covariance matrix serves as well as the rows",
    "score equivalence": "it declares score_equivalent, so equivalent DAGs cost the same",
    "knowledge": "its graph obeys the knowledge",
    "filters": "it uses filters, so it adds no link that they drop",
    "time limit": "with no time left, it still returns a valid graph",
}

# A rule's name, and a function that raises `Breach` if the part does not keep it.
Trial: TypeAlias = tuple[str, Callable[[], object]]


class Breach(Exception):
    """What a part did wrong."""


class ConformanceError(CausalKitError, AssertionError):
    """A part broke `rule`. `data` and `knowledge` are the smallest input found that shows it.

    Example:
        >>> try:
        ...     check("filter", lambda links: links.cause < links.effect)
        ... except ConformanceError as error:
        ...     print(error.rule)
        relabelling
    """

    def __init__(self, part: str, rule: str, what: str, case: Case) -> None:
        super().__init__(
            f"{part} breaks the rule {rule!r}: {RULES[rule]}.\n{what}\nSmallest input: {case}."
        )
        self.rule, self.data, self.knowledge = rule, case.table(), case.knowledge


def _attributes(holder: object) -> dict[str, object]:
    """A table's arrays are made on demand, so they are made now to be watched."""
    if not isinstance(holder, Data):
        return vars(holder)
    made = {}
    with suppress(DataError):  # categories have no moments
        for name in ("values", "correlation", "sd", "mean", "rows", "precision"):
            made[name] = getattr(holder, name)
    return made


@contextmanager
def unchanged(*inputs: object) -> Iterator[None]:
    """Raise `Breach` if the block changes, or tries to change, an array that `inputs` hold."""
    held = [
        (each, name, value.copy())
        for each in inputs
        for name, value in _attributes(each).items()
        if isinstance(value, np.ndarray) and value.dtype != object
    ]
    try:
        yield
    except CausalKitError as error:
        if "read-only" in str(error):
            raise Breach(f"It writes to an array that other parts share. {error}") from error
    for each, name, before in held:
        if not np.array_equal(getattr(each, name), before, equal_nan=before.dtype.kind == "f"):
            raise Breach(f"It changed {type(each).__name__}.{name}.")
