"""Opening whatever a user gives as a table."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import attrs

from causalkit.data.io.frames import open_in_memory
from causalkit.data.io.rows.stage import cases_only
from causalkit.data.io.stacked import ENVIRONMENT, holds_tables, stacked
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
        if isinstance(source, str | os.PathLike) or hasattr(source, "readline"):
            from causalkit.data.io.files import open_file

            table = open_file(source, reading, files)
        else:
            table = open_in_memory(source, reading)
        yield cases_only(table, reading) if isinstance(table, Table) else table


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
