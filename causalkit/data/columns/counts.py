"""Recognising a contingency table that has been laid out as rows, with a column of counts."""

import math

import numpy as np

from causalkit.data import names
from causalkit.data.columns.scan import Columns
from causalkit.data.limits import HELD_CELLS


def count_column(columns: Columns) -> str | None:
    """The column of counts, if the others are labels and each of their combinations comes once."""
    reading, table = columns.reading, columns.table
    if reading.weights or reading.adjusts_text or columns.scan.totals or not table.named:
        return None
    others = [at for at, name in enumerate(columns.names) if not names.ROW_LABEL.fullmatch(name)]
    labels = {*table.declared, *reading.categorical, *reading.ordinal}
    plain = [x for x in others if x not in columns.scan.words and columns.names[x] not in labels]
    if len(plain) != 1 or len(others) < 3:
        return None
    name, counts = columns.names[plain[0]], columns.values[:, plain[0]]
    if not names.COUNT.fullmatch(name) or name in reading.numeric:
        return None
    if not ((counts >= 0) & (counts % 1 == 0)).all() or counts.sum() * len(others) > HELD_CELLS:
        return None
    cells = np.nan_to_num(columns.values[:, [at for at in others if at != plain[0]]])
    sizes = [len(np.unique(each)) for each in cells.T]
    distinct = len(np.unique(cells, axis=0)) == len(cells) > max(sizes)
    return name if distinct and math.prod(sizes) <= 4 * len(cells) < 4 * counts.sum() else None
