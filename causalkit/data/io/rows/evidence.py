"""How surely a row holds a statistic of other rows.

Evidence is minus the decimal logarithm of the chance that a case would match the statistic as
closely. A row of means to two decimals has about 2 for each column. A row of 3s in answers from 1
to 5 has little, though it may match the median in every column.

Values are held by column, as [column, row].
"""

import numpy as np

from causalkit.arrays import Floats

COUNT, TOTAL, SQUARES, LOW, HIGH = range(5)  # the first axis of an array of sums
_POWERS = 10.0 ** np.arange(8)
_SIX_DIGITS = 5e-6  # the relative error of %g, the usual short format
_SAMPLE = 256
# What a column that does not match costs. Totals often stand beside rates, and means do not.
_BESIDE_TOTAL, _BESIDE_OTHER = 1.5, 5.0


def sums_of(values: Floats) -> Floats:
    """The count, total, sum of squares, least and greatest of each column."""
    total = values.sum(axis=1)
    count = np.full(len(values), float(values.shape[1]))
    if values.shape[1] and not np.isnan(total).any():
        squares = np.einsum("ij,ij->i", values, values)
        return np.array([count, total, squares, values.min(axis=1), values.max(axis=1)])
    holes = np.isnan(values)
    zeroed = np.where(holes, 0.0, values)
    return np.array(
        [
            count - np.count_nonzero(holes, axis=1),
            zeroed.sum(axis=1),
            np.einsum("ij,ij->i", zeroed, zeroed),
            np.fmin.reduce(values, axis=1, initial=np.inf),
            np.fmax.reduce(values, axis=1, initial=-np.inf),
        ]
    )


def sums_after(values: Floats) -> Floats:
    """The sums of the rows from each one on, and then of none, as [sum, row, column]."""
    rows = np.vstack([np.full(len(values), np.nan), values.T[::-1]])
    seen = ~np.isnan(rows)
    zeroed = np.where(seen, rows, 0.0)
    added = np.array([seen, zeroed, zeroed * zeroed]).cumsum(axis=1)
    return np.concatenate([added, [np.fmin.accumulate(rows), np.fmax.accumulate(rows)]])[:, ::-1]


def merged(first: Floats, second: Floats) -> Floats:
    both = first + second
    both[LOW], both[HIGH] = np.fmin(first[LOW], second[LOW]), np.fmax(first[HIGH], second[HIGH])
    return both


def last_digit(cells: Floats) -> Floats:
    """The worth of each number's last digit: 0.01 for 3.25, 1 for 40, and 0 past seven decimals."""
    scaled = cells[..., None] * _POWERS
    whole = np.abs(scaled - np.rint(scaled)) < 1e-5
    return np.asarray(whole.any(axis=-1) / _POWERS[whole.argmax(axis=-1)])


def evidence(
    cells: Floats,
    sums: Floats,
    cases: Floats,
    digits: Floats,
    least: float = 0,
    slack: int = 0,
    quartiles: bool = False,
) -> Floats:
    """The evidence that each row of `cells`, [row, column], holds one statistic of the cases.

    Args:
        cells: The rows in question.
        sums: Those of the cases, as [sum, column], or as [sum, row, column] to differ by row.
        cases: Their values, or as many as are at hand.
        digits: The last digit of each column, whose cells may have been rounded after adding.
        least: Evidence under this is given as 0, which saves time.
        slack: How many rows may be wrongly in or out of `sums`.
        quartiles: Whether to try those too, which takes a sort.
    """
    count, total, squares, low, high = sums if sums.ndim == 3 else sums[:, None]
    mean, span, root = total / count, high - low, np.sqrt(count)
    variance = np.maximum(squares - total * mean, 0) / (count - 1)
    sd = np.sqrt(variance)
    drift = digits / root + slack * span / count
    statistics = [
        (total, digits * root + slack * np.maximum(high, -low)),
        (count, slack),
        (count.max(axis=1, keepdims=True), slack),
        (mean, drift),
        (sd, drift),
        (sd * np.sqrt(1 - 1 / count), drift),
        (sd / root, drift / root),
        (variance, 2 * sd * drift),
        (span, digits),
        (low, 0),
        (high, 0),
    ]
    if quartiles:
        # Interpolated as Excel, R and pandas do. With some cases gone by, they are estimates.
        ordered, seen = np.sort(cases), np.count_nonzero(~np.isnan(cases), axis=1)
        error = np.where(seen < count, 4 * sd / np.sqrt(seen), slack * span / count)
        ranks = np.outer([0.25, 0.5, 0.75], np.maximum(seen - 1, 0))
        below, above = ordered[np.arange(len(cases)), np.array([ranks, np.ceil(ranks)], dtype=int)]
        statistics += [(value, error + digits) for value in below + ranks % 1 * (above - below)]
    targets, limits = np.empty((2, len(statistics), *cells.shape))
    for at, (target, limit) in enumerate(statistics):
        targets[at], limits[at] = target, limit

    rounding = last_digit(cells) * 0.5001 + 1e-12 * np.abs(cells)
    gaps = np.abs(cells - targets)
    matches = gaps <= limits + rounding + _SIX_DIGITS * np.abs(cells)
    misses = ~matches & ~np.isnan(cells)
    misses[0] &= ~matches[3]  # a row of totals may have the means of some columns
    costs = misses.sum(axis=2) * _BESIDE_OTHER
    if not (matches.sum(axis=2) * _BESIDE_OTHER > costs / 2).any():  # as in most tables
        return np.zeros(len(cells))
    costs[0] *= _BESIDE_TOTAL / _BESIDE_OTHER
    gaps = np.maximum(np.maximum(gaps, rounding), limits / 3)  # any closer is luck
    chances = np.fmin(gaps / (sd + np.abs(targets - mean)), 1)
    chances[9:] = np.fmax(chances[9:], 1 / count)  # these are values that some case has
    chances[1:3] = np.fmax(chances[1:3], gaps[1:3] / targets[1:3])  # small numbers are common
    chances = np.where(matches & (cells != 0), np.maximum(chances, 1e-12), 1)
    # It is rare enough for a case to lie so far out, whatever it matches there. That counts once.
    spans = np.where(matches[:3], np.maximum(targets[:3] - high, low - targets[:3]) / span, np.nan)
    spans = np.fmin.reduce(spans, axis=2)
    rarity = np.where((spans > 1) & (count.min(axis=1) > 9), spans * count.min(axis=1), 1)
    costs[:3] -= np.log10(np.minimum(rarity, 1000))
    bounds = -np.log10(chances).sum(axis=2) - costs

    # So far the columns were taken as smooth and independent. Ties and likenesses are counted now.
    best, least = np.zeros(len(cells)), max(least, 0.5)
    step = cases.shape[1] // _SAMPLE
    for at, row in zip(*np.nonzero(bounds >= least), strict=True):
        used, strength = matches[at, row], bounds[at, row]
        for some in (cases[:, ::step], cases) if step > 1 else (cases,):
            if strength >= max(least, best[row]):
                close = (np.abs(some.T - targets[at, row]) <= gaps[at, row])[:, used]
                smooth = np.minimum(chances[at, row, used] / _unexplained(some[used]), 1)
                each = np.maximum(smooth, close.mean(axis=0)).prod()
                strength = -np.log10(max(each, close.all(axis=1).mean())) - costs[at, row]
        if strength >= least:
            best[row] = max(best[row], strength)
    return best


def _unexplained(values: Floats) -> Floats:
    """The share of each column's SD that the likest before it leaves. A copy proves nothing new."""
    if values.shape[1] < 4:  # too few to tell
        return np.ones(len(values))
    seen = ~np.isnan(values)
    centred = np.where(seen, values - (np.nansum(values, axis=1) / seen.sum(axis=1))[:, None], 0)
    products = centred @ centred.T
    explained = np.nan_to_num(products**2 / np.outer(products.diagonal(), products.diagonal()))
    return np.asarray(np.sqrt(np.maximum(1 - np.tril(explained, -1).max(axis=1), 1e-24)))
