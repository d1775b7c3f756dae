"""Whether a part takes a table's columns, and the table as a part that counts sees it."""

import numpy as np

from causalkit.arrays import Floats, Ints, read_only
from causalkit.data.data import Data
from causalkit.data.views.codes import Codes
from causalkit.errors import DataError, listed

MOST_VALUES = 20  # of a number that can stand as a category: room for any scale or coded answer


class CategoryError(DataError):
    """A part that takes only numbers met these unordered `columns`."""

    columns: tuple[str, ...] = ()


def check_kinds(label: str, kinds: frozenset[str], data: Data) -> None:
    """Refuse a table that the part called `label` cannot take, and give the ways out."""
    if "category" not in kinds and data.unordered:
        first = data.unordered[0]
        error = CategoryError(
            f"{label} takes only numbers, and {listed(data.unordered)} "
            f"{'are categories' if data.unordered[1:] else 'is a category'} with no order "
            f"({listed(data.levels[first], most=4)}). Use the default algorithm, which takes any "
            "column. Or give the levels an order (--ordinal), adjust for the column if nothing in "
            "the table causes it (--adjust), or leave it out (--exclude). In Python these are "
            "ordinal=, adjust= and exclude=. A part of your own declares its `kinds`."
        )
        error.columns = tuple(data.unordered)
        raise error
    if "number" not in kinds:
        uncoded = np.compress(data.view(codes_of).levels == 0, data.names).tolist()
        if uncoded:
            raise DataError(
                f"{label} takes only categories, or numbers with at most {MOST_VALUES} values, and "
                f"{listed(uncoded)} {'have' if uncoded[1:] else 'has'} more. Use the default "
                "algorithm, which takes any column. Or cut the numbers into ranges, name the "
                "column in --categorical, or leave it out with --exclude."
            )


def _completed(data: Data) -> Floats:
    from causalkit.data.views.completion import completed

    return data.view(completed)


def codes_of(data: Data) -> Codes:
    """A table's columns as `Codes`, with holes filled by `completed`. Call it through `data.view`.

    A category keeps its own codes. A number with at most 20 values has them in rising order, and
    any other has none.

    Args:
        data: A table with rows.

    Example:
        >>> data = ck.Data.read(ck.example()).select(["sex", "bmi"])
        >>> data.view(ck.codes_of).levels.tolist()
        [2, 0]
    """
    values = _completed(data)
    columns: list[Ints | None] = []
    levels = [len(data.levels[name]) for name in data.names]
    for at, column in enumerate(values.T):
        if levels[at]:
            columns.append(column.astype(np.int64))
        elif len(np.unique(column[:1000])) > MOST_VALUES or len(np.unique(column)) > MOST_VALUES:
            columns.append(None)
        else:
            distinct, codes = np.unique(column, return_inverse=True)
            columns.append(codes)
            levels[at] = len(distinct)
    return Codes.of(columns, len(values), data.adjusted_for, levels)


def association_of(data: Data) -> Floats:
    """Correlations that exist for any kinds of column, and that no label or unit changes.

    An unordered category stands as the indicator of its commonest level: the first such to occur.
    """
    values = np.array(_completed(data))
    for at in (data.names.index(name) for name in data.unordered):
        codes = values[:, at].astype(np.int64)
        values[:, at] = codes == codes[np.bincount(codes)[codes].argmax()]
    values -= values.mean(axis=0)
    values /= np.maximum(np.sqrt(np.einsum("ij,ij->j", values, values)), 1e-300)
    return read_only(values.T @ values)
