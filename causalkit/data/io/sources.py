"""Opening whatever a user gives as a table."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import attrs

from causalkit.data.io.frames import open_in_memory
from causalkit.data.io.rows.stage import cases_only
from causalkit.data.io.stacked import ENVIRONMENT, SERIES, holds_tables, lists_tables, stacked
from causalkit.data.io.weights import expanded
from causalkit.data.reading import Reading, option
from causalkit.data.square import Matrix
from causalkit.data.table import Table
from causalkit.errors import DataError


def path_of(source: object) -> str | None:
    """The path of a source that is a file. '-' is standard input."""
    return os.fspath(source) if isinstance(source, str | os.PathLike) and source != "-" else None


@contextmanager
def opened(source: Any, reading: Reading) -> Iterator[Table | Matrix]:
    """A path, an open file, an array or a data frame. What is opened here is closed here."""
    with ExitStack() as files:
        if holds_tables(source):
            own = attrs.evolve(reading, environment=None)
            tables = {str(key): files.enter_context(opened(x, own)) for key, x in source.items()}
            yield stacked(tables, reading.environment or ENVIRONMENT)
            return
        if lists_tables(source):
            own, parts = attrs.evolve(reading, subject=None), map(_with_its_dates, source)
            tables = {str(at): files.enter_context(opened(x, own)) for at, x in enumerate(parts)}
            yield stacked(tables, reading.subject or SERIES, "subject")
            return
        if isinstance(source, str | os.PathLike) or hasattr(source, "readline"):
            from causalkit.data.io.files import open_file

            table = open_file(source, reading, files)
        else:
            table = open_in_memory(source, reading)
        if isinstance(table, Table):
            table = cases_only(table, reading)
            if reading.weights in table.names:
                table = expanded(table, str(reading.weights))
        yield table


def _with_its_dates(table: Any) -> Any:
    """A pandas frame whose index holds dates, with them as a column."""
    index = getattr(table, "index", None)
    dated = hasattr(index, "to_timestamp") or hasattr(index, "to_period")
    return table.reset_index(names=table.index.name or "date") if dated else table


@contextmanager
def blamed_on(path: str | None) -> Iterator[None]:
    """Name the file in each error about its table."""
    try:
        yield
    except MemoryError as error:
        raise DataError(
            f"The table does not fit in memory. Choose fewer columns with {option('columns')}."
        ) from error
    except DataError as error:
        if path and path not in str(error):
            raise DataError(f"{path}: {error}") from error.__cause__
        raise
