"""Arrays and data frames."""

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from causalkit.data.data import names_for
from causalkit.data.limits import check_names
from causalkit.data.reading import Reading
from causalkit.data.table import Block, Table
from causalkit.errors import DataError, listed

if TYPE_CHECKING:
    import polars as pl

_NUMERIC = "fiub"  # numpy's kinds
_BATCH_CELLS = 2**21


def open_in_memory(source: Any, reading: Reading) -> Table:
    """Open anything but a file."""
    library = type(source).__module__.partition(".")[0]
    if library in ("dask", "dask_expr") and hasattr(source, "columns"):
        from causalkit.data.io.dask import open_dask

        return open_dask(source, reading)
    if hasattr(source, "iloc") and source.ndim == 2:
        return open_pandas(source, reading)
    if library == "polars" and hasattr(source, "lazy"):
        return open_polars(source, reading)
    if isinstance(source, Mapping):
        return _open_columns(list(source), list(source.values()), reading)
    if hasattr(source, "__arrow_c_stream__") and not hasattr(source, "dtype"):
        return open_polars(_from_arrow(source), reading)
    return _open_array(source, reading)


def _open_array(source: Any, reading: Reading) -> Table:
    try:
        array = np.asarray(source)
    except ValueError as error:
        raise DataError("The rows of the table differ in length.") from error
    if array.dtype.names and array.ndim == 1:
        return _open_columns(array.dtype.names, [array[at] for at in array.dtype.names], reading)
    if array.ndim != 2:
        found = f"an array of shape {array.shape}" if array.ndim else type(source).__name__
        raise DataError(f"The data must be a path, a 2-D array or a data frame, not {found}.")
    names = names_for(array.shape[1], None)
    if array.dtype.kind not in _NUMERIC:
        return _open_columns(names, list(array.T), reading)
    if array.dtype.kind == "b" or array.dtype == np.float16:
        array = array.astype(np.float32)
    if type(source) is not np.ndarray and isinstance(source, np.ma.MaskedArray):
        array = np.where(source.mask, np.nan, array)

    def blocks(wanted: list[int]) -> Iterator[Block]:
        values = array if len(wanted) == len(names) else array.take(wanted, axis=1)
        yield Block(values, range(len(values))).without(reading.missing_values)

    return Table(names, blocks, in_memory=True, named=False)


def open_pandas(frame: Any, reading: Reading) -> Table:
    names = _names(frame.columns)
    return Table(
        names,
        lambda wanted: [pandas_block(frame, wanted, reading)],
        notes=_boolean_notes(names, [kind.kind == "b" for kind in frame.dtypes], reading),
        categorical=_categories(frame),
        in_memory=True,
    )


def _names(labels: Any) -> tuple[str, ...]:
    return tuple(
        str(label) or (f"column {at + 1}" if at else "row labels")
        for at, label in enumerate(labels)
    )


def _boolean_notes(names: Sequence[str], is_boolean: list[bool], reading: Reading) -> list[str]:
    found = [names[at] for at in reading.wanted(names) if is_boolean[at]]
    return [f"In {listed(found)}, False is 0 and True is 1."] if found else []


def _categories(frame: Any) -> frozenset[str]:
    kinds = zip(_names(frame.columns), frame.dtypes, strict=True)
    return frozenset(name for name, kind in kinds if hasattr(kind, "categories"))


def pandas_block(frame: Any, wanted: list[int], reading: Reading) -> Block:
    if len(wanted) < frame.shape[1]:
        frame = frame.iloc[:, wanted]
    kinds = list(frame.dtypes)
    if all(isinstance(kind, np.dtype) and kind.kind in _NUMERIC for kind in kinds):
        block = Block(frame.to_numpy(dtype=float), range(len(frame)))
        return block.without(reading.missing_values)
    columns = []
    for (_, column), kind in zip(frame.items(), kinds, strict=True):
        if kind.kind in _NUMERIC:
            columns.append(column.to_numpy(dtype=float, na_value=np.nan))
        elif isinstance(kind, np.dtype) and kind.kind in "mM":
            columns.append(column.to_numpy())
        else:
            columns.append(column.astype(object).where(column.notna(), None).to_numpy())
    return _block(_frame_of(columns), 0, reading)


def _open_columns(names: Sequence[object], columns: list[Any], reading: Reading) -> Table:
    lengths = {len(column) if hasattr(column, "__len__") else None for column in columns}
    if len(lengths) > 1 or None in lengths:
        raise DataError("The columns must be sequences of one length.")
    labels, frame = _names(names), _frame_of(columns)
    check_names(labels)
    return open_polars(frame.rename(dict(zip(frame.columns, labels, strict=True))), reading)


def _frame_of(columns: list[Any]) -> "pl.DataFrame":
    import polars as pl

    def series(cells: Any) -> pl.Series:
        kind = cells.dtype.kind if isinstance(cells, np.ndarray) and cells.ndim == 1 else "O"
        if kind == "c":
            raise DataError("The table holds complex numbers.")
        if kind in _NUMERIC:
            return pl.Series(cells.astype(float, copy=False))
        if kind in "mM":
            return pl.Series(cells.astype(f"{kind}8[us]"))
        return pl.Series([None if cell is None else str(cell) for cell in cells], dtype=pl.String)

    return pl.DataFrame({str(at): series(cells) for at, cells in enumerate(columns)})


def _from_arrow(source: Any) -> "pl.DataFrame":
    import polars as pl

    try:
        return pl.DataFrame(source)
    except (pl.exceptions.PolarsError, TypeError, ValueError) as error:
        raise DataError(f"Cannot read this Arrow table: {error}") from error


def open_polars(frame: "pl.DataFrame | pl.LazyFrame", reading: Reading) -> Table:
    """A lazy frame, as of a Parquet file, is read a batch at a time."""
    import polars as pl

    def blocks(wanted: list[int]) -> Iterator[Block]:
        if isinstance(frame, pl.DataFrame):
            yield _block(frame[:, wanted], 0, reading)
            return
        start, size = 0, max(_BATCH_CELLS // len(wanted), len(wanted))
        try:
            for batch in frame.select(pl.nth(wanted)).collect_batches(chunk_size=size):
                yield _block(batch, start, reading)
                start += len(batch)
        except pl.exceptions.PolarsError as error:
            raise _unreadable(error) from error

    try:
        schema = frame.collect_schema()
    except pl.exceptions.PolarsError as error:
        raise _unreadable(error) from error
    names = _names(schema)
    notes = _boolean_notes(names, [kind == pl.Boolean for kind in schema.values()], reading)
    return Table(names, blocks, notes=notes, in_memory=isinstance(frame, pl.DataFrame))


def _unreadable(error: Exception) -> DataError:
    return DataError(f"Cannot read the table: {str(error).splitlines()[0]}")


def _block(frame: "pl.DataFrame", start: int, reading: Reading) -> Block:
    from causalkit.data.io.cells import Cells

    cells = Cells(reading.decimal or ".", reading.missing_values)
    return cells.block(frame, range(start, start + len(frame)))
