"""Tables for the tests of reading, and what they should come to."""

import numpy as np

NAMES = ["a", "b", "c", "d"]


def chain(n=60, p=4, seed=0):
    """Each column is 0.8 of the one before, plus noise."""
    rows = np.random.default_rng(seed).standard_normal((n, p))
    for at in range(1, p):
        rows[:, at] += 0.8 * rows[:, at - 1]
    return rows


def with_holes(rows, share=0.2, seed=0):
    return np.where(np.random.default_rng([seed, 1]).random(rows.shape) < share, np.nan, rows)


def csv_text(columns, separator=","):
    lines = [list(columns), *zip(*columns.values(), strict=True)]
    return "".join(separator.join(map(str, line)) + "\n" for line in lines)


def by_name(rows, names=NAMES):
    return dict(zip(names, rows.T.tolist(), strict=True))


def residuals(rows, *groupings):
    """The columns less their least-squares fit on dummies for each grouping."""
    design = np.hstack([np.array(each)[:, None] == np.unique(each) for each in groupings]) * 1.0
    return rows - design @ np.linalg.lstsq(design, rows)[0]


def assert_moments(data, rows, tolerance=1e-9):
    assert data.n == len(rows)
    np.testing.assert_allclose(data.correlation, np.corrcoef(rows.T), atol=tolerance)
    np.testing.assert_allclose(data.sd, rows.std(axis=0, ddof=1), rtol=tolerance)
    np.testing.assert_allclose(data.mean, rows.mean(axis=0), rtol=tolerance, atol=tolerance)


def said(data):
    return "\n".join(data.notes + data.moment_notes)
