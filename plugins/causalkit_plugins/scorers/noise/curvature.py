"""A quick look at a linear fit's residuals, to see whether any richer mechanism could pay."""

import math

import numpy as np

import causalkit as ck
from causalkit_plugins.scorers.constants import DECISIVE
from causalkit_plugins.scorers.encoding.table import rescaled_encoding_of
from causalkit_plugins.scorers.noise.columns import continuous, outlying_cells
from causalkit_plugins.scorers.noise.marginal import marginal_gains
from causalkit_plugins.scorers.thinning import thinned

_MOST_CELLS, _LEAST_ROWS = 400_000, 3000  # enough to see a curve that explains 1% of a residual
_SIGNAL = 4.0  # the variance of a weak curve's t, beyond chance


def _some_rows(data: ck.Data) -> slice:
    return thinned(data.row_count, max(_MOST_CELLS // data.p, _LEAST_ROWS))


def nonlinear_variables(
    data: ck.Data, dag: ck.Pattern, tested: ck.Bools, outliers: bool = True
) -> ck.Bools:
    """`_curved`, for a table of numbers. Without `outliers`, outlying cells do not count."""
    rows = _some_rows(data)
    values = np.array(data.rows[rows].T)
    residuals = _residuals(values, list(values[:, None]), dag)
    measured = continuous(values)
    holes = np.zeros(values.shape, dtype=bool) if data.filled is None else data.filled[rows].T
    far = (
        outlying_cells(values) & measured[:, None]
        if abs(values).max() > 4
        else np.zeros_like(holes)
    )
    suspect = _at_outliers(far & ~holes, residuals, dag) & outliers
    if (holes := holes if outliers else holes | far).any():
        _blank(values, residuals, holes, dag)
    return _curved(values, residuals, measured, dag, tested) | suspect


def _at_outliers(far: ck.Bools, residuals: ck.Floats, dag: ck.Pattern) -> ck.Bools:
    """The ends of arrows whose effect does not follow its cause's outliers: errors, perhaps.

    Those rows then have large residuals. They are too few for a correlation, so their ranks are
    combined by Fisher's method.
    """
    arrows = np.array([(a, b) for a, b in dag.arrows() if far[a].any()], dtype=int).reshape(-1, 2)
    counts, absolute = far[arrows[:, 0]].sum(axis=1), abs(residuals)
    sums = np.array(
        [-np.log((absolute[b] >= absolute[b, far[a], None]).mean(axis=1)).sum() for a, b in arrows]
    )

    def gain(total: ck.Floats, count: ck.Ints) -> ck.Floats:
        mean = np.maximum(total / np.maximum(count, 1), 1)
        return np.asarray(count * (mean - 1 - np.log(mean)))

    each, found = gain(sums, counts), np.zeros(len(dag), dtype=bool)
    together = gain(sums.sum(), counts.sum()) > DECISIVE
    found[arrows[each > (1 if together else DECISIVE + math.log1p(len(arrows)))]] = True
    return found


def needs_additive(data: ck.Data, dag: ck.Pattern, tested: ck.Bools) -> bool:
    """Whether some continuous column, among any others, is nonlinear or has non-Gaussian noise."""
    encoding, rows = data.view(rescaled_encoding_of), _some_rows(data)
    if encoding.discrete.all():
        return False
    groups = None if encoding.adjusted_for is None else encoding.adjusted_for[:, rows]
    values = np.array([each.scaled[rows] for each in encoding.columns])
    values = ck.adjusted(values.T, groups).T
    blocks = [
        values[:0] if each.wide else ck.adjusted(each.features(each.values[rows]), groups).T
        for each in encoding.columns
    ]
    # The pilot's edge to a discrete column may as well point the other way.
    given, undecided = dag.copy(), dag.equivalence_class().undecided
    for a, b in dag.arrows():
        if encoding.discrete[b] and b in undecided[a]:
            given.parents[a].add(b)
    residuals, measured = _residuals(values, blocks, given), continuous(values) & ~encoding.discrete
    holes = np.isnan(data.values[rows]).T
    if (whole := measured & ~holes.any(axis=1)).any():
        gains = marginal_gains(_standard(residuals[whole]).astype(float), measured[whole])
        if gains.sum() > DECISIVE + math.log(data.p):
            return True
    _blank(values, residuals, holes, dag)
    ordered = np.array([not each.unordered or len(each.distinct) < 3 for each in encoding.columns])
    tested = tested & ordered[:, None] & ~encoding.discrete
    return bool(_curved(values, residuals, measured, dag, tested).any())


def _residuals(values: ck.Floats, blocks: list[ck.Floats], dag: ck.Pattern) -> ck.Floats:
    residuals = values.copy()
    for child, parents in enumerate(dag.parents):
        if parents:
            x = np.vstack([blocks[each] for each in sorted(parents)])
            gram = x @ x.T + 1e-9 * x.shape[1] * np.eye(len(x))
            residuals[child] -= np.linalg.solve(gram, x @ values[child]) @ x
    return residuals


def _blank(values: ck.Floats, residuals: ck.Floats, holes: ck.Bools, dag: ck.Pattern) -> None:
    """A filled cell was imputed linearly, so it says nothing of curves."""
    values[holes] = np.nan
    for child, parents in enumerate(dag.parents):
        residuals[child, holes[[child, *parents]].any(axis=0)] = np.nan


def _curved(
    values: ck.Floats, residuals: ck.Floats, measured: ck.Bools, dag: ck.Pattern, tested: ck.Bools
) -> ck.Bools:
    """The ends of the pairs where the residuals' mean or variance clearly follows the cause.

    Each variable is a row of `values` and of `residuals`, with NaN where a cell was missing. Only
    the `measured` ones need be homoscedastic. `tested` is indexed [cause, effect].
    """
    x, e = _standard(values), _standard(residuals)
    seen, whole = ~np.isnan(values), ~np.isnan(residuals)
    plain = [_centred(each, seen) for each in (np.tanh(x), np.exp(-x * x / 2))]
    squares = np.maximum(np.einsum("ij,ij->i", x, x), 1e-9)
    bent = [each - (np.einsum("ij,ij->i", each, x) / squares)[:, None] * x for each in plain]
    absolute = _centred(np.minimum(abs(e), 3), whole) * measured[:, None]
    tested = tested & ~_descendants(dag).T
    causes, effects = np.array([*dag.arrows()], dtype=np.int64).reshape(-1, 2).T
    found, weak = np.zeros(len(dag), dtype=bool), []
    price = DECISIVE + math.log(2 * tested.sum() + 1)
    for features, responses in ((bent, e), (plain, absolute)):
        unit = _unit(responses)
        rough = sum(np.square(_unit(each) @ unit.T) for each in features) * tested
        a = np.append(causes, rough.argmax(axis=0))  # the arrows, and each effect's likeliest cause
        b = np.append(effects, range(len(dag)))
        gains = _gains(features, responses, a, b) * tested[a, b]
        found[a[gains > price]] = found[b[gains > price]] = True
        weak += [each for each in gains[: len(causes)] if each <= price]
    # Or half of the other arrows show a little each.
    odds = np.array(weak) * _SIGNAL / (1 + _SIGNAL) - math.log1p(_SIGNAL)
    return np.asarray(found | ((np.logaddexp(odds, 0) - math.log(2)).sum() > DECISIVE))


def _gains(
    features: list[ck.Floats], responses: ck.Floats, causes: ck.Ints, effects: ck.Ints
) -> ck.Floats:
    """Half of the robust score statistic for two features, by White's sandwich variance."""
    a, b = ((each[causes] * responses[effects]).astype(float) for each in features)
    aa, ab, bb = ((u * v).sum(axis=1) for u, v in ((a, a), (a, b), (b, b)))
    aa, bb, u, v = aa * 1.001 + 1e-6, bb * 1.001 + 1e-6, a.sum(axis=1), b.sum(axis=1)
    return np.asarray((u * u * bb - 2 * u * v * ab + v * v * aa) / (aa * bb - ab * ab) / 2)


def _centred(values: ck.Floats, seen: ck.Bools) -> ck.Floats:
    if seen.all():
        return np.asarray(values - values.mean(axis=1, keepdims=True))
    values = np.where(seen, values, 0)
    counts = np.maximum(seen.sum(axis=1, keepdims=True, dtype=np.float32), 1)
    return np.asarray((values - values.sum(axis=1, keepdims=True) / counts) * seen)


def _standard(values: ck.Floats) -> ck.Floats:
    """In single precision, with zero where a cell was missing."""
    seen = ~np.isnan(values)
    scale = np.sqrt(seen.sum(axis=1, keepdims=True))
    return np.asarray(_unit(_centred(values, seen)) * scale, dtype=np.float32)


def _unit(rows: ck.Floats) -> ck.Floats:
    lengths = np.sqrt(np.einsum("ij,ij->i", rows, rows))
    return np.asarray(rows / np.maximum(lengths, 1e-3)[:, None])


def _descendants(dag: ck.Pattern) -> ck.Bools:
    """[variable, one that it causes, or itself]"""
    below = np.eye(len(dag), dtype=bool)
    for parent in reversed(dag.causal_order()):
        for child in dag.children[parent]:
            below[parent] |= below[child]
    return below
