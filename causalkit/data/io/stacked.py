"""A dict or a list of tables as one table, with a column that says which each row is from."""

import os
from collections.abc import Iterator, Mapping

import attrs
import numpy as np

from causalkit.data.square import Matrix
from causalkit.data.table import Block, Levels, Table
from causalkit.errors import DataError, listed

ENVIRONMENT = "environment"  # that column's name, unless the user gives one
SERIES = "series"  # the same, for a list


def holds_tables(source: object) -> bool:
    """Whether this maps names to tables, and not to columns."""
    return isinstance(source, Mapping) and bool(source) and all(map(_is_table, source.values()))


def lists_tables(source: object) -> bool:
    """Whether this is a list of tables, and not of rows."""
    return isinstance(source, list | tuple) and bool(source) and all(map(_is_table, source))


def _is_table(value: object) -> bool:
    if isinstance(value, str | os.PathLike):
        return isinstance(value, os.PathLike) or "." in value
    if isinstance(value, Mapping):  # a column may be a mapping too, from row labels to cells
        return bool(value) and np.ndim(next(iter(value.values()))) == 1
    shape: tuple[int, ...] = getattr(value, "shape", ())
    return "columns" in dir(type(value)) or (len(shape) == 2 and shape[1] > 1)


def stacked(
    tables: Mapping[str, Table | Matrix], column: str, option: str = "environment"
) -> Table:
    """The rows of each in turn. Columns are matched by name."""
    parts = {label: each for label, each in tables.items() if isinstance(each, Table)}
    if matrices := [label for label in tables if label not in parts]:
        raise DataError(
            f"Tables are joined by their rows, but {listed(matrices)} holds covariances."
        )
    (first, names), *_ = ((label, each.names) for label, each in parts.items())
    declared: dict[str, Levels] = {}
    for label, table in parts.items():
        if odd := sorted(set(names) ^ set(table.names)):
            raise DataError(f"Only one of the tables {first!r} and {label!r} has {listed(odd)}.")
        for name, levels in table.declared.items():
            if (known := declared.setdefault(name, levels)) != levels and known.codes:
                raise DataError(f"The table {label!r} codes the levels of {name!r} differently.")
    if column in names:
        raise DataError(
            f"The tables have a column {column!r} already. Call the one that tells them apart "
            f"something else, with {option}=."
        )
    declared[column] = Levels(tuple(parts), codes=tuple(map(float, range(len(parts)))))
    notes: list[str] = []

    def blocks(wanted: list[int]) -> Iterator[Block]:
        """The new column is the last, and is always wanted."""
        chosen = [names[at] for at in wanted[:-1]]
        for code, (label, table) in enumerate(parts.items()):
            place = {name: at for at, name in enumerate(table.names)}
            own = [place[name] for name in chosen]
            back, ahead = np.argsort(np.argsort(own)), np.argsort(own).tolist()
            for block in table.blocks(sorted(own)):
                codes = np.full(len(block.values), float(code))
                yield attrs.evolve(
                    block,
                    values=np.column_stack([block.values[:, back], codes]),
                    words={ahead[at]: each for at, each in block.words.items()},
                    source=None,
                )
            notes.extend(f"In {label!r}: {note}" for note in table.notes)

    places = {each.place for each in parts.values()}
    place = f"{places.pop() if len(places) == 1 else 'in row or line {}'} of its table"
    return Table((*names, column), blocks, place, notes, declared)
