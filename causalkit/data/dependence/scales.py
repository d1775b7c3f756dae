"""Evening out noise whose size is common to all the columns of a row.

Large firms vary more in everything, and so does a series after a long wait. That would pass for
links among the sizes of the columns. Dividing a whole row by one number keeps every straight line.
"""

import numpy as np

from causalkit.arrays import Floats, Ints
from causalkit.data.dependence.evidence import threshold
from causalkit.data.groups import group_means, group_sums

_EVEN = 0.2  # the standard deviation of the logarithms of waits that need no evening


def by_wait(values: Floats, groups: Ints, waits: Floats) -> Floats:
    """With each row's departure from its group's means scaled by a power of the wait before it."""
    logs = np.log(np.maximum(waits, 0.1))
    if logs.std() < _EVEN:
        return values
    means = group_means(values, groups)[groups]
    sizes = np.square(_standard(values - means)).mean(axis=1)
    power = np.clip(np.polyfit(logs, np.log(sizes + 0.01), 1)[0], 0, 1)
    return np.asarray(means + (values - means) * np.exp(-power / 2 * (logs - logs.mean()))[:, None])


def by_subject(values: Floats, groups: Ints, subjects: Ints) -> Floats | None:
    """The same by each subject's own spread. None unless most columns agree that it differs."""
    means, counts, p = group_means(values, groups)[groups], np.bincount(subjects), values.shape[1]
    if p < 2 or len(values) < 2 * p + groups.max() or len(counts) < 4:
        return None
    left = _standard(values - means)
    sizes, turn = np.linalg.eigh(left.T @ left / len(left))
    white = left @ (turn / np.sqrt(np.maximum(sizes, 1e-9))) @ turn.T
    freedom = np.maximum(counts - bool(groups.any()), 1)[:, None]
    logs = np.log(group_sums(np.square(white), subjects) / freedom + 1e-3) + 1 / freedom  # unbiased
    logs -= logs.mean(axis=0)
    unit = logs / (np.linalg.norm(logs, axis=0) + 1e-300)
    shared = float(np.median((unit.T @ unit)[np.triu_indices(p, 1)]))
    if shared * (len(counts) * p / 2) ** 0.5 < threshold(1) or shared < 0.1:
        return None
    reliability = p * shared / (1 + (p - 1) * shared)  # of a mean of p measures (Spearman 1910)
    scale = np.exp(-reliability / 2 * logs.mean(axis=1))
    return np.asarray(means + (values - means) * scale[subjects, None])


def _standard(left: Floats) -> Floats:
    return np.asarray(np.nan_to_num(left / (np.nanstd(left, axis=0) + 1e-300)))
