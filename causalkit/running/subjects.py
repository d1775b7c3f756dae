"""The two tables that stand for one with subjects: within them, and between them."""

import attrs
import numpy as np

from causalkit.arrays import Floats, Ints
from causalkit.data.cases import Cases
from causalkit.data.data import Data
from causalkit.data.dependence.features import is_smooth
from causalkit.data.dependence.scales import by_subject
from causalkit.data.groups import compact, group_means, steady_within
from causalkit.data.structure import Structure
from causalkit.data.table import Levels


def within(data: Data) -> Data:
    """The table for the links among the variables that change. Each keeps its position.

    Subjects are put on one scale. Noise holds the place of a variable that is fixed for each
    subject. After the variables comes what time predicts for the discrete ones, which cannot be
    adjusted by subtracting it.
    """
    subjects, evened = data.dependence.subjects, None
    if subjects is not None:
        if absorbed := data.structure.subject in data.adjusted_names:
            # A subject's mean leaves nothing of one row, and with its slope nothing of two.
            several = np.bincount(subjects)[subjects] > 1 + data.dependence.own_trends
            data, subjects = data if several.all() else data.take(several), subjects[several]
        smooth, subjects = _smooth(data), compact(subjects)
        evened = by_subject(data.values[:, smooth], subjects * absorbed, subjects)
    fixed = [at for at, name in enumerate(data.names) if name in data.structure.fixed]
    expected = data.dependence.expected
    if not data.has_rows or (not fixed and expected is None and evened is None):
        return data
    values = data.values.copy()
    values[:, fixed] = np.random.default_rng(0).standard_normal((len(values), len(fixed)))
    if evened is not None:
        values[:, smooth] = evened
    names = data.names
    if expected is not None:
        values = np.hstack([values, expected])
        names += tuple(f"(time and the past {at + 1})" for at in range(expected.shape[1]))
    kept = [name for name in data.names if name not in data.structure.fixed]
    return data.rebuilt(names, data.cases.holding(values), _labelled(data, kept))


def between(data: Data) -> Data:
    """One row a subject: the fixed variables, and the mean of each other one in the present."""
    assert data.dependence.subjects is not None
    subjects = compact(data.dependence.subjects)
    past = {name for name, (_, lag) in data.copies.items() if lag}
    columns, labelled = {}, []
    for name, column in zip(data.names, data.values.T, strict=True):
        if name in data.structure.fixed or name in data.unordered:
            summary = _commonest(column, subjects)
            labelled.append(name)
        else:
            summary = group_means(column[:, None], subjects)[:, 0]
        seen = summary[~np.isnan(summary)]
        if name not in past and len(seen) and np.ptp(seen) > 1e-9 * np.nanstd(column):
            columns[name] = summary
    values = np.array([*columns.values()]).reshape(len(columns), subjects.max() + 1).T
    first = np.unique(subjects, return_index=True)[1]
    nesting = {
        name: compact(codes[first])
        for name, codes in zip(data.adjusted_names, data.cases.all_groups, strict=True)
        if name != data.structure.subject and steady_within(codes[:, None], subjects).all()
    }
    groups = np.array([*nesting.values()]) if nesting else None
    table = data.rebuilt(
        tuple(columns),
        Cases(values, bool(np.isnan(values).any()), groups),
        _labelled(data, [name for name in labelled if name in columns]),
    )
    return attrs.evolve(table, tiers=(), adjusted_names=tuple(nesting), structure=Structure())


def _smooth(data: Data) -> list[int]:
    return [
        at
        for at, (name, column) in enumerate(zip(data.names, data.values.T, strict=True))
        if not data.levels[name]
        and name not in data.structure.fixed
        and is_smooth(np.unique(column[~np.isnan(column)], return_counts=True)[1])
    ]


def _labelled(data: Data, names: list[str]) -> dict[str, Levels]:
    return {
        name: Levels(data.levels[name], data.kinds[name] == "ordinal")
        for name in names
        if data.levels[name]
    }


def _commonest(column: Floats, subjects: Ints) -> Floats:
    """For each subject, its commonest value. A tie goes to the one that it had first."""
    rows = np.flatnonzero(~np.isnan(column))
    pairs = subjects[rows] * len(column) + np.unique(column[rows], return_inverse=True)[1]
    _, first, counts = np.unique(pairs, return_index=True, return_counts=True)
    best, found = rows[first[np.lexsort((-first, counts))]], np.full(subjects.max() + 1, np.nan)
    found[subjects[best]] = column[best]  # the last write to each subject stays
    return found
