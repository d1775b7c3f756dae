"""Sources that hold a covariance or correlation matrix, not rows."""

import attrs
import numpy as np

from causalkit.arrays import Floats
from causalkit.data.reading import Reading, option
from causalkit.data.table import Table
from causalkit.errors import DataError, OptionError, unknown


@attrs.frozen(eq=False)
class Matrix:
    names: tuple[str, ...]
    values: Floats  # NaN where a triangle is left out
    n: int
    notes: tuple[str, ...] = ()


def labelled_matrix(table: Table, n: int) -> Matrix:
    """The matrix in a square table, which may have a first column of labels."""
    p = len(table.names)
    blocks, count = [], 0
    for block in table.blocks(list(range(p))):
        blocks.append(block)
        if (count := count + len(block.values)) > p:
            break
    if not count or count not in (p, p - 1):
        raise DataError(
            f"{option('n')} is for a covariance or correlation matrix, and this is not square."
        )
    for block in blocks:
        for column, words in block.words.items():
            if column >= p - count:
                where = table.place.format(words.first.place)
                raise DataError(f"The matrix has {words.first.text!r} {where}, not a number.")
    values = np.concatenate([block.values[:, p - count :] for block in blocks], dtype=float)
    return Matrix(table.names[p - count :], values, n, tuple(table.notes))


def refuse_matrix(values: Floats) -> None:
    """A matrix that was searched as if it were rows would give a graph that means nothing."""
    n, p = values.shape
    if n > 1 and n in (p, p - 1):
        square = values[:64, p - n :][:, :64].astype(float)
        mirrored = np.where(np.isnan(square), square.T, square)
        if (square.diagonal() > 0).all() and np.allclose(mirrored, mirrored.T, atol=0):
            raise DataError(
                "This looks like a covariance or correlation matrix. Say how many rows it came "
                f"from, with {option('n')}."
            )


def chosen_part(matrix: Matrix, reading: Reading) -> tuple[Matrix, dict[str, str]]:
    """The matrix of the wanted variables, and why each other one is left out."""
    by_row = "lags", "time", "subject", "weights"
    for name in ("adjust", "transform", "categorical", "ordinal", *by_row):
        if getattr(reading, name):
            raise OptionError(f"{option(name)} needs rows, and this is a covariance matrix.")
    named = reading.columns + reading.exclude + reading.numeric
    if absent := [name for name in named if name not in matrix.names]:
        raise OptionError(unknown("variable", absent[0], matrix.names))
    at = reading.wanted(matrix.names)
    names = tuple(matrix.names[index] for index in at)
    n = matrix.n if reading.n is None else reading.n
    part = Matrix(names, matrix.values[at][:, at], n, matrix.notes)
    return part, reading.unwanted(matrix.names)
