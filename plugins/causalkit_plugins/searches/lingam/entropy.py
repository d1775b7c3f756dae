"""How far from Gaussian a sample is, by Hyvärinen's (1998) approximation of entropy."""

import math

import numpy as np

import causalkit as ck

_EVEN_WEIGHT, _ODD_WEIGHT, _GAUSSIAN_LOG_COSH = 79.047, 7.4129, 0.37457
_FACTORS = 1000  # of at most 2 each, whose product cannot overflow


def negentropy(samples: ck.Floats) -> ck.Floats:
    """A Gaussian's entropy less that of each standardised row. This overwrites `samples`."""
    n = samples.shape[1]
    work = np.square(samples)
    work *= -0.5
    odd = np.vecdot(samples, np.exp(work, out=work)) / n
    # ln cosh u = |u| + ln(1 + exp(-2|u|)) - ln 2, and one logarithm serves many factors.
    magnitudes = np.abs(samples, out=samples)
    np.exp(np.multiply(magnitudes, -2, out=work), out=work)
    work += 1
    products = np.multiply.reduceat(work, np.arange(0, n, _FACTORS), axis=1)
    even = (magnitudes.sum(axis=1) + np.log(products).sum(axis=1)) / n - math.log(2)
    gap: ck.Floats = _EVEN_WEIGHT * (even - _GAUSSIAN_LOG_COSH) ** 2 + _ODD_WEIGHT * odd**2
    return gap


def standardised(samples: ck.Floats) -> ck.Floats:
    """Centred rows, scaled to a mean square of 1."""
    scaled: ck.Floats = samples / np.sqrt(np.vecdot(samples, samples) / samples.shape[1])[:, None]
    return scaled


def any_non_gaussian(residuals: ck.Floats, others: ck.Floats, level: float) -> bool:
    """Whether any row stands out (Bonferroni), or the independent `residuals` together (Fisher)."""
    logs, count = _minus_log_p(residuals), len(residuals)
    total = max(float(logs.sum()), 1e-300)
    together = sum(math.exp(k * math.log(total) - total - math.lgamma(k + 1)) for k in range(count))
    alone = (count + len(others)) * math.exp(-max(logs.max(), _minus_log_p(others).max()))
    return min(alone, together) <= level / 2


def non_gaussian(residuals: ck.Floats, false_discoveries: float) -> ck.Bools:
    """Which rows are clearly not Gaussian, by Benjamini and Hochberg's rule."""
    p_values, count = np.exp(-_minus_log_p(residuals)), len(residuals)
    ranked = np.sort(p_values)
    passing = ranked[ranked <= false_discoveries * np.arange(1, count + 1) / count]
    return p_values <= float(passing.max(initial=-1.0))


def _minus_log_p(residuals: ck.Floats) -> ck.Floats:
    """Minus each row's log p-value: 2n times a Gaussian's negentropy is near chi-square(2)."""
    logs: ck.Floats = residuals.shape[1] * negentropy(standardised(residuals))
    return logs
