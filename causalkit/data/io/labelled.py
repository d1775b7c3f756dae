"""SPSS, Stata and SAS files, with their value labels and declared missing codes."""

import codecs
import io
from collections import Counter
from os.path import getsize
from pathlib import Path
from typing import Any

import attrs
import pyreadstat

from causalkit.data.io.columnar import open_polars
from causalkit.data.io.forks import polars
from causalkit.data.names import needed
from causalkit.data.reading import Reading, option
from causalkit.data.table import Levels, Table
from causalkit.errors import DataError, listed

_PROGRAMS = {"sav": "SPSS", "dta": "Stata", "xport": "SAS", "sas7bdat": "SAS"}


def open_labelled(source: str | bytes, kind: str, reading: Reading) -> Table:
    """Open a path or a file's content. `kind` ends the name of pyreadstat's reader for it."""
    pl = polars()
    if kind == "xport" and (len(source) if isinstance(source, bytes) else getsize(source)) % 80:
        raise DataError("This SAS file is cut short: it ends within one of its 80-byte records.")
    _, about = _read(source, kind, reading, metadataonly=True)
    names = about.column_names
    wanted = [names[at] for at in needed(names, reading)]
    frame, _ = _read(source, kind, reading, usecols=wanted or None)
    notes, declared = [], {}
    value_labels = about.variable_value_labels or _catalogue_labels(source, about)
    for name in set(wanted).intersection(value_labels):
        column, labels = frame[name], value_labels[name]
        if column.dtype == pl.String:
            labels = {code: label for code, label in labels.items() if isinstance(code, str)}
        elif column.dtype.is_numeric():
            frame = frame.with_columns(_without_codes_named(column, labels, reading))
        seen = sorted(set(frame[name].unique().drop_nulls().to_list()) - {""})
        if seen and all(code in labels for code in seen):
            texts = _distinct([str(labels[code]).strip() for code in seen], seen)
            ordered = about.variable_measure.get(name) == "ordinal"
            if column.dtype == pl.String:
                frame = frame.with_columns(column.replace(seen, list(texts)))
                declared[name] = Levels(texts, ordered)
            else:
                declared[name] = Levels(texts, ordered, tuple(map(float, seen)))
    if kind == "sav":  # its declarations come only with the codes left in the cells
        _, coded = _read(source, kind, reading, metadataonly=True, user_missing=True)
        if having := [name for name in wanted if name in coded.missing_ranges]:
            notes.append(f"The codes that the file declares missing are so in {listed(having)}.")
    unread = [pl.lit(None, pl.Float64).alias(name) for name in set(names).difference(frame.columns)]
    table = open_polars(frame.with_columns(unread)[names], reading, declared)
    return attrs.evolve(table, notes=[*table.notes, *notes])


def _read(source: str | bytes, kind: str, reading: Reading, **options: Any) -> tuple[Any, Any]:
    """Cells that the file declares missing come back empty."""
    try:
        frame, about = getattr(pyreadstat, f"read_{kind}")(
            source if isinstance(source, str) else io.BytesIO(source),
            output_format="polars",
            encoding=reading.encoding and codecs.lookup(reading.encoding).name,  # as iconv has it
            **options,
        )
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError) as error:
        in_text = isinstance(error, UnicodeError) or "encoding" in str(error)
        advice = f" Give its encoding, such as cp1252, with {option('encoding')}." * in_text
        raise DataError(f"Cannot read this {_PROGRAMS[kind]} file: {error}.{advice}") from error
    return frame, about


def _catalogue_labels(source: str | bytes, about: Any) -> dict[str, dict[Any, str]]:
    """SAS keeps value labels in a file of their own, named after the table or `formats`."""
    if isinstance(source, str) and about.file_format == "sas7bdat":
        path = Path(source)
        for catalogue in (path.with_suffix(".sas7bcat"), path.with_name("formats.sas7bcat")):
            if catalogue.is_file():
                _, found = pyreadstat.read_sas7bcat(str(catalogue), output_format="dict")
                formats = about.variable_to_label.items()
                return {name: found.value_labels.get(key, {}) for name, key in formats}
    return {}


def _without_codes_named(column: Any, labels: dict[Any, str], reading: Reading) -> Any:
    """The user may call a code missing by its number, or by its label, such as 'Refused'."""
    if not (named := {word.lower() for word in reading.missing_values}):
        return column
    codes = [
        code
        for code in column.unique().drop_nulls().to_list()
        if not named.isdisjoint([f"{code:g}", labels.get(code, "").strip().lower()])
    ]
    return column.replace(codes, None) if codes else column


def _distinct(labels: list[str], codes: list[Any]) -> tuple[str, ...]:
    """Labels, with their codes where they are blank or alike."""
    counts = Counter(labels)
    written = [code if isinstance(code, str) else f"{code:g}" for code in codes]
    return tuple(
        label if label and counts[label] == 1 else f"{label} {code}".strip()
        for label, code in zip(labels, written, strict=True)
    )
