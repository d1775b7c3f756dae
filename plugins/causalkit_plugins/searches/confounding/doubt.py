"""A quick look at whether hidden common causes explain a DAG's arrows. It compiles nothing.

If a hidden cause lies behind a --> b, then a's parents do not reach b by way of a. A DAG has to
undo their effect with arrows of their own into b. So each such parent is an instrument: the arrow
is right if it is independent of b given a, and a hidden cause if it is independent without a. With
no instrument, the arrow is as doubtful as its size and the table's other arrows make it.
"""

import math
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

import causalkit as ck
from causalkit_plugins.searches.confounding.graphs import Pair, confoundable
from causalkit_plugins.searches.confounding.prior import code_for, costs_at

# The prior on the share of arrows that stand for hidden causes: none, three times in four, since
# the user chose a search that assumes so; otherwise Beta(1, 3), as arrows are the commoner.
_SHARES = np.linspace(0, 0.98, 50)
_PRIOR = np.append(0.75, 0.25 * (1 - _SHARES[1:]) ** 2 / ((1 - _SHARES[1:]) ** 2).sum())
_LEAST_T = 2.5  # an arrow with a smaller t is nonlinear, and moments are silent on it


class Doubt(NamedTuple):
    """What is left of an arrow once hidden causes are allowed."""

    cause: float  # the probability that its source is still a cause, direct or not
    confounded: float  # the probability that a hidden cause of this very pair replaces it


class _Tests(NamedTuple):
    """For an arrow a --> b. The t statistics are of each instrument's effect on b."""

    arrow: Pair
    size: float  # its coefficient over b's error
    correlation: float  # of the two errors, if a hidden cause replaces it
    instruments: list[int]
    with_source: ck.Floats
    without_source: ck.Floats


def doubts(problem: ck.Problem, dag: ck.Pattern, data: ck.Data | None = None) -> dict[Pair, Doubt]:
    """The doubt on each arrow of a DAG that linear regressions can judge.

    Args:
        problem: Its knowledge says which pairs may share a hidden cause.
        dag: A good DAG, on the problem's variables.
        data: The table with fewer effective rows, if not the problem's own.
    """
    data = problem.data if data is None else data
    moments, numeric = _moments(data)
    tests = list(_tests(dag, moments, numeric, data.n))
    if not tests:
        return {}
    sizes, correlations = np.array([each[1:3] for each in tests]).T
    code = code_for(moments, data.n, sizes)
    a, b = np.array([each.arrow for each in tests]).T
    free = confoundable(problem)[a, b] & ~problem.required[a, b]
    free &= correlations * math.sqrt(data.n) > _LEAST_T
    gains = costs_at(code.weights[0], sizes) - costs_at(code.weights[1], correlations)
    gains += np.log1p(ck.LEAST_VARIANCE - correlations**2) / 2  # near 1, it must be stated finely
    price = math.log(code.slots / len(tests)) + float(np.median(costs_at(code.weights[0], sizes)))

    def cost(t: ck.Floats) -> ck.Floats:
        """Of leaving an instrument's effect out or of stating it, whichever is the shorter."""
        return np.asarray(-np.logaddexp(-(t**2) / 2, -price))

    owner = np.repeat(np.arange(len(tests)), [len(each.instruments) for each in tests])
    given = np.concatenate([each.with_source for each in tests])
    alone = np.concatenate([each.without_source for each in tests])
    gains += np.bincount(owner, cost(given) - cost(alone), len(tests))
    hidden = np.zeros(len(tests))
    hidden[free] = _posterior(gains[free] - math.log(2))  # the arrow's cost holds its direction
    direct = {each.arrow: 1 - share for each, share in zip(tests, hidden.tolist(), strict=True)}
    needless = (hidden[owner] * np.exp(cost(alone) - alone**2 / 2)).tolist()
    pairs = ((u, each.arrow[1]) for each in tests for u in each.instruments)
    for pair, share in zip(pairs, needless, strict=True):
        if pair in direct and not problem.required[pair]:
            direct[pair] *= 1 - share
    return {
        each.arrow: Doubt(_by_any_path(dag, direct, *each.arrow), share)
        for each, share in zip(tests, hidden.tolist(), strict=True)
    }


def _moments(data: ck.Data) -> tuple[ck.Floats, set[int]]:
    """The correlations, and the variables that have them: all but unordered categories."""
    numeric = [
        v
        for v, name in enumerate(data.names)
        if data.kinds[name] != "category" or len(data.levels[name]) == 2
    ]
    if len(numeric) == data.p and data.has_moments:
        return data.correlation, set(numeric)
    moments = np.eye(data.p)
    if (
        len(numeric) < 2
        or not (numbers := data.select([data.names[v] for v in numeric])).has_moments
    ):
        return moments, set()  # as when two rare flags are equal, which counts can bear
    moments[np.ix_(numeric, numeric)] = numbers.correlation
    return moments, set(numeric)


def _tests(dag: ck.Pattern, moments: ck.Floats, numeric: set[int], rows: int) -> Iterator[_Tests]:
    """Regress both ends of each arrow on all their parents, in batches of equal size."""
    reversible, batches = dag.equivalence_class().undecided, defaultdict(list)
    for a, b in dag.arrows():
        instruments = dag.parents[a] | (dag.parents[b] & reversible[a])
        members = [*sorted(instruments), *sorted(dag.parents[b] - instruments - {a}), a, b]
        if numeric.issuperset(members) and len(members) < rows:
            batches[len(members), len(instruments)].append(members)
    for (size, count), batch in batches.items():
        at = np.array(batch)
        block = moments[at[:, :, None], at[:, None, :]] + ck.MARGIN**2 * np.eye(size)
        both = np.linalg.inv(block)
        without = both - both[:, :, -2:-1] * both[:, -2:-1, :] / both[:, -2:-1, -2:-1]
        given, alone = (_t(each, slice(count), rows - size) for each in (both, without))
        sizes = abs(both[:, -1, -2]) / np.sqrt(abs(both[:, -1, -1]))
        ratios = abs(_t(both, slice(-2, -1), 1)[:, 0])
        for i, members in enumerate(batch):
            arrow, correlation = (members[-2], members[-1]), ratios[i] / math.hypot(1, ratios[i])
            yield _Tests(arrow, sizes[i], correlation, members[:count], given[i], alone[i])


def _t(inverse: ck.Floats, regressors: slice, degrees: int) -> ck.Floats:
    """The t statistics in the regression of the last variable, from inverse covariances."""
    diagonal = np.diagonal(inverse, axis1=1, axis2=2)
    squares = inverse[:, -1, regressors] ** 2
    left = np.maximum(diagonal[:, regressors] * diagonal[:, -1:] - squares, ck.LEAST_VARIANCE)
    return np.asarray(np.sqrt(degrees * squares / left))


def _posterior(gains: ck.Floats) -> ck.Floats:
    """The probability of a hidden cause behind each arrow, with their share unknown."""
    hidden = _SHARES[:, None] * np.exp(gains.clip(-50, 50))
    either = hidden + 1 - _SHARES[:, None]
    support = np.log(_PRIOR) + np.log(either).sum(axis=1)
    weights = np.exp(support - support.max())
    return np.asarray(weights @ (hidden / either) / weights.sum())


def _by_any_path(dag: ck.Pattern, direct: dict[Pair, float], a: int, b: int) -> float:
    """The probability of the arrow, or of a likelier indirect path through one other variable."""
    detours = (
        direct.get((a, c), 1.0) * direct.get((c, b), 1.0) for c in dag.children[a] & dag.parents[b]
    )
    return max([direct[a, b], *detours])
