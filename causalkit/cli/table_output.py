"""Rows as the file that a command writes."""

import io
from pathlib import Path
from typing import TYPE_CHECKING

from causalkit.errors import OptionError

if TYPE_CHECKING:
    import polars


def table_suffix(output: str | None) -> str:
    suffix = Path(output or "").suffix.lower()
    if suffix not in ("", ".csv", ".tsv", ".txt", ".parquet"):
        raise OptionError(f"Cannot write rows as {suffix}: use .csv, .tsv, .txt or .parquet.")
    return suffix


def table_bytes(frame: "polars.DataFrame", suffix: str) -> bytes:
    import polars

    from causalkit.graph.formats.cells import to_cell

    content = io.BytesIO()
    if suffix == ".parquet":
        frame.write_parquet(content)
    else:
        separator = "\t" if suffix in (".tsv", ".txt") else ","
        for name in frame.select(
            polars.col(polars.Categorical, polars.Enum, polars.String)
        ).columns:
            labels = frame[name].cast(polars.String)
            frame = frame.with_columns(labels.replace({x: to_cell(x) for x in labels.unique()}))
        frame.rename(to_cell).write_csv(content, separator=separator)
    return content.getvalue()
