"""polars frames, Arrow tables, and Parquet and Arrow files."""

import io
import json
from collections.abc import Iterator, Mapping
from contextlib import suppress
from importlib import import_module
from importlib.util import find_spec
from typing import IO, TYPE_CHECKING, Any, Literal

from causalkit.data.io.cells import Cells
from causalkit.data.io.forks import polars
from causalkit.data.reading import Reading
from causalkit.data.table import BOOLEAN, Block, Levels, Table, headings
from causalkit.errors import DataError

if TYPE_CHECKING:
    import polars as pl

_BATCH_CELLS = 2**21


def open_columnar(whole: str | bytes, form: Literal["parquet", "ipc"], reading: Reading) -> Table:
    """Open a Parquet or Arrow IPC file, from its absolute path or its bytes."""
    pl = polars()
    scan = pl.scan_parquet if form == "parquet" else pl.scan_ipc
    frame, known = scan(whole, glob=False, hive_partitioning=False), {}
    # Without this metadata, or with metadata that is damaged, the columns can still be read.
    with (
        suppress(pl.exceptions.PolarsError, OSError, ValueError, LookupError, TypeError),
        open(whole, "rb") if isinstance(whole, str) else io.BytesIO(whole) as file,
    ):
        if form == "ipc" and (table := _with_dictionaries(file)):
            return open_arrow(table, reading)
        if form == "parquet" and not reading.adjusts_text:
            known = _parquet_levels(file, whole, frame.collect_schema())
    return open_polars(frame, reading, known)


def _with_dictionaries(file: IO[bytes]) -> Any:
    """An IPC file's table, if it has categories: polars drops their order and fails on a hole."""
    if not find_spec("pyarrow"):
        return None
    reader = import_module("pyarrow.ipc").open_file(file)
    return reader.read_all() if any(map(_is_dictionary, reader.schema)) else None


def _is_dictionary(field: Any) -> bool:
    return hasattr(field.type, "index_type")


def _parquet_levels(file: IO[bytes], whole: str | bytes, schema: "pl.Schema") -> dict[str, Levels]:
    """The categories that polars reads as plain numbers, or whose order it drops.

    pandas names them in the file's metadata. The order of words is known only to pyarrow.
    """
    pl = polars()
    described = json.loads(pl.read_parquet_metadata(whole).get("pandas", '{"columns": []}'))
    known = {
        column["field_name"]: Levels(ordered=column["metadata"]["ordered"])
        for column in described["columns"]
        if column["pandas_type"] == "categorical"
    }
    words = [name for name, kind in schema.items() if kind == pl.Categorical]
    if words and find_spec("pyarrow"):
        batches = import_module("pyarrow.parquet").ParquetFile(file).iter_batches(1, columns=words)
        known |= _arrow_levels(next(batches, None))
    return known


def _arrow_levels(table: Any) -> dict[str, Levels]:
    """Those of a pyarrow table's dictionary columns."""
    known = {}
    for at, field in enumerate(table.schema if hasattr(table, "column_names") else ()):
        if _is_dictionary(field):
            chunks = getattr(table.column(at), "chunks", [table.column(at)])
            labels = (str(label) for chunk in chunks for label in chunk.dictionary.to_pylist())
            from_enum = any(key.startswith(b"_PL_ENUM") for key in field.metadata or ())
            ordered = field.type.ordered and not from_enum  # polars sets the flag on every Enum
            known[field.name] = Levels(tuple(dict.fromkeys(labels)), ordered)
    return known


def open_arrow(source: Any, reading: Reading) -> Table:
    pl = polars()
    try:
        frame = pl.DataFrame(source)
    except (pl.exceptions.PolarsError, TypeError, ValueError) as error:
        raise DataError(f"Cannot read this Arrow table: {error}") from error
    return open_polars(frame, reading, {} if reading.adjusts_text else _arrow_levels(source))


def open_polars(
    frame: "pl.DataFrame | pl.LazyFrame",
    reading: Reading,
    known: Mapping[str, Levels] | None = None,
) -> Table:
    """A lazy frame is read a batch at a time. `known` has categories that its types do not show."""
    pl = polars()

    def blocks(wanted: list[int]) -> Iterator[Block]:
        cells = Cells.of(reading, [names[at] for at in wanted], declared=declared)
        if isinstance(frame, pl.DataFrame):
            chosen = frame if len(wanted) == len(names) else frame[:, wanted]
            yield cells.block(chosen, range(len(frame)))
            return
        start, size = 0, max(_BATCH_CELLS // len(wanted), len(wanted))
        try:
            for batch in frame.lazy().select(pl.nth(wanted)).collect_batches(chunk_size=size):
                yield cells.block(batch, range(start, start + len(batch)))
                start += len(batch)
        except pl.exceptions.PolarsError as error:
            raise _unreadable(error) from error

    try:
        schema = frame.collect_schema()
    except pl.exceptions.PolarsError as error:
        raise _unreadable(error) from error
    names = headings(schema)
    found = zip(names, (polars_levels(kind, reading) for kind in schema.values()), strict=True)
    declared = {name: levels for name, levels in found if levels} | dict(known or {})
    return Table(names, blocks, declared=declared, in_memory=isinstance(frame, pl.DataFrame))


def polars_levels(kind: Any, reading: Reading) -> Levels | None:
    """What a type declares. Every Enum has an order, meant or not, so none counts as ordered."""
    name = type(kind).__name__
    if name == "Boolean":
        return BOOLEAN
    if reading.adjusts_text or name not in ("Enum", "Categorical"):
        return None
    return Levels(tuple(kind.categories) if name == "Enum" else ())


def _unreadable(error: Exception) -> DataError:
    return DataError(f"Cannot read the table: {str(error).splitlines()[0]}")
