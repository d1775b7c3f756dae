"""Reading each row's environment, and matching the targets to the table's names."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence

import attrs
import numpy as np

from causalkit.arrays import Floats, Ints
from causalkit.data.cases import group_codes
from causalkit.data.cleaning.dirt import Dirt
from causalkit.data.columns.levels import levels_found, positions
from causalkit.data.columns.scan import Columns
from causalkit.data.environments import Environments
from causalkit.data.table import MOST_SPELLINGS
from causalkit.data.words import canonical, number_in
from causalkit.errors import OptionError, listed, unknown

_BLANK = "(blank)"  # the label of the rows whose cell is empty
_NO_TARGET = re.compile(
    r"(?i)\(blank\)|-+|na|none|control|ctrl|obs|observational|reference|wt|wild.?type|non.?targeting"
)


def environments_of(columns: Columns) -> Environments | None:
    """Those of the rows held, if the reading options name any."""
    reading = columns.reading
    if not reading.environment_columns:
        return None
    labels, codes = _labelled(columns, reading.environment_columns[0])
    if not isinstance(reading.targets, str):
        stated: dict[str, tuple[str, ...]] = {}
        for key, each in (reading.targets or {}).items():
            label = _matched(key, labels)
            stated[label] = stated.get(label, ()) + each
    else:
        cells, places = _labelled(columns, reading.targets)
        pairs, codes = np.unique(codes * len(cells) + places, return_inverse=True)
        whole, own = np.divmod(pairs, len(cells))
        split = np.bincount(whole)[whole] > 1  # an environment whose rows differ in their targets
        labels = tuple(
            f"{labels[a]}: {cells[b]}" if both else labels[a]
            for a, b, both in zip(whole.tolist(), own.tolist(), split.tolist(), strict=True)
        )
        stated = {label: (cells[b],) for label, b in zip(labels, own.tolist(), strict=True)}
    if len(labels) < 2:
        raise OptionError(f"Every row is from the environment {labels[0]!r}. Two are needed.")
    names = set(columns.table.names)
    targets = {
        label: tuple(sorted({name for cell in cells for name in _named(cell, label, names)}))
        for label, cells in stated.items()
    }
    return Environments(labels, codes, targets)


def environment_notes(found: Environments, variables: Collection[str]) -> Iterator[str]:
    if gone := sorted({name for each in found.targets.values() for name in each} - {*variables}):
        yield (
            f"Targets that are left out of the search: {listed(gone)}. What they cause may show "
            "as changed."
        )


def _labelled(columns: Columns, name: str) -> tuple[tuple[str, ...], Ints]:
    at = columns.names.index(name)
    if len(np.unique(columns.seen(at))) >= MOST_SPELLINGS:
        raise OptionError(
            f"The column {name!r} has {MOST_SPELLINGS:,} values or more, too many environments."
        )
    found, places = levels_found(columns, at), np.empty(len(columns.values))
    positions(columns.values[:, at].astype(float), [each.code for each in found], places)
    labels = [each.label for each in found] + [_BLANK] * bool(np.isnan(places).any())
    return tuple(labels), np.nan_to_num(places, nan=len(found)).astype(np.int64)


def _matched(key: str, labels: Sequence[str]) -> str:
    """The label that a user means, in any spelling that the table's own cells could have."""
    if key in labels:
        return key
    number = number_in(key, ".")
    for label in labels:
        same_number = number is not None and number == number_in(label, ".")
        blank = label == _BLANK and key.casefold() in ("", "none", "nan", "na")
        if same_number or blank or canonical(key) == canonical(label):
            return label
    raise OptionError(f"In the targets: {unknown('environment', key, labels)}")


def _folded(word: str) -> str:
    return canonical(word).casefold()


def _named(cell: str, label: str, names: Collection[str]) -> Iterator[str]:
    """The columns in one cell, which may list several or say that there is none."""
    if cell in names:
        yield cell
    elif len(parts := re.split(r"[,;+|]", cell)) > 1 or len(parts := cell.split()) > 1:
        for part in filter(None, map(str.strip, parts)):
            yield from _named(part, label, names)
    elif len(alike := [name for name in names if _folded(name) == _folded(cell)]) == 1:
        yield alike[0]
    elif not _NO_TARGET.fullmatch(cell):
        raise OptionError(f"In the targets of {label!r}: {unknown('column', cell, sorted(names))}")


def sparing_interventions(dirt: Dirt, columns: Columns, values: Floats) -> Dirt:
    """Without the far values that fill most of an environment: the experiment put them there."""
    if not dirt or not (named := columns.reading.environment_columns):
        return dirt
    cells = [group_codes(values[:, columns.names.index(name)]) for name in named]
    codes = group_codes(cells[0] * len(values) + cells[-1].astype(float))
    counts = np.bincount(codes)

    def meant(rows: Ints) -> np.ndarray:
        filled = 2 * np.bincount(codes[rows], minlength=len(counts)) > counts
        return np.asarray(filled[codes[rows]])

    def stray(at: int, code: float) -> bool:
        return bool(meant(np.flatnonzero(values[:, at] == code)).mean() < 0.5)

    kept: Mapping[int, tuple[float, ...]] = {
        at: tuple(code for code in own if stray(at, code)) for at, own in dirt.codes.items()
    }
    wild = {at: rows[~meant(rows)] for at, rows in dirt.cells.items()}
    rows = np.array(dirt.rows, dtype=np.int64)
    return attrs.evolve(
        dirt,
        codes={at: own for at, own in kept.items() if own},
        cells={at: own for at, own in wild.items() if len(own)},
        rows=rows[~meant(rows)].tolist(),
    )
