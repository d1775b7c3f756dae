"""What a column's own distribution saves over a Gaussian."""

import math
from statistics import NormalDist

import numpy as np

import causalkit as ck
from causalkit_plugins.scorers.noise import shapes

TELLING = 3.0  # nits by which a family must beat the linear Gaussian model, to direct its edges
_DEGREES = (1, 2, 3, 4, 6, 9, 12)
_BIN = 0.2  # of normal scores; a polynomial of the top degree is nearly straight across one
_STEPS = 20  # of Fisher scoring, which gains under 0.01 nits after them
_FLATTEST = 0.02  # of the typical slope, so that tied values are not worth any number of nits


def marginal_gains(columns: ck.Floats, shaped: ck.Bools) -> ck.Floats:
    """For each standardised column, a row of `columns`, the nits saved net of the parameters.

    It takes the better of a transform and, if it is `shaped`, one of the shapes of noise.
    """
    saved = shapes.histogram(columns) @ shapes.log_densities(columns.shape[1]).T
    by_shape = np.logaddexp.reduce(saved, axis=1) - math.log(saved.shape[1])
    return np.asarray(np.maximum(_by_transform(columns), by_shape * shaped))


def _by_transform(columns: ck.Floats) -> ck.Floats:
    """The column is an increasing function of a Gaussian, whose slope has a polynomial logarithm.

    That is a constant for a Gaussian, and linear for a log-normal. The spacings of sorted values
    are about exponential (Pyke 1965), and the polynomial is fitted to them.
    """
    n, normal = columns.shape[1], NormalDist()
    reach = -normal.inv_cdf(0.625 / (n + 0.25))
    shares = [normal.cdf(each) for each in np.linspace(-reach, reach, round(2 * reach / _BIN) + 1)]
    ends = np.unique(np.rint(np.array(shares) * (n + 0.25) - 0.625).astype(np.int64))
    scores = np.array([normal.inv_cdf((end + 0.625) / (n + 0.25)) for end in ends.tolist()])
    counts, middles = np.diff(ends), (scores[1:] + scores[:-1]) / 2
    ordered = np.sort(columns, axis=1)
    slopes = np.diff(ordered[:, ends], axis=1) / np.diff(scores)
    typical = np.where(slopes > 0, slopes, 1.0) ** (counts / counts.sum())
    least = _FLATTEST * typical.prod(axis=1, keepdims=True) * (slopes == 0)
    for at in np.flatnonzero((ordered[:, 1:] == ordered[:, :-1]).any(axis=1)):
        slopes[at] = np.diff(_dequantised(ordered[at])[ends]) / np.diff(scores)
    slopes = np.maximum(slopes, least)
    best = np.zeros(len(columns))
    for degree in (each for each in _DEGREES if 2 * each < len(counts)):
        basis = np.polynomial.chebyshev.chebvander(middles / reach, degree)
        root = np.sqrt(counts)
        smooth = (basis @ np.linalg.pinv(basis * root[:, None]) * root).T
        logs = np.log(slopes) @ smooth
        for _ in range(_STEPS):
            step = (slopes * np.exp(-logs) - 1) @ smooth
            logs += step / np.maximum(abs(step).max(axis=1, keepdims=True), 1)
        cost = (logs + slopes * np.exp(-logs) - 1) @ counts + degree * math.log(n) / 2
        best = np.maximum(best, -cost)
    return best


def _dequantised(ordered: ck.Floats) -> ck.Floats:
    """Sorted values, each run of ties spread evenly over the interval that rounds to it.

    A density could otherwise pile up on whole numbers, and beat their true probabilities.
    """
    distinct, firsts, counts = np.unique(ordered, return_index=True, return_counts=True)
    if len(distinct) < 2:
        return ordered
    gaps = np.diff(distinct, prepend=-np.inf, append=np.inf)
    steps = (np.minimum(gaps[:-1], gaps[1:]) / counts).repeat(counts)
    middles = (firsts + (counts - 1) / 2).repeat(counts)
    spread = ordered + steps * (np.arange(len(ordered)) - middles)
    return np.asarray(spread * (ordered.std() / spread.std()))
