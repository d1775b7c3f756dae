"""Whether columns decide a row's environment, as when the worst cases get the treatment.

Such a column seems changed, and its causes seem not to respond, so their arrows would be reversed.
The two readings are graphs with the environment as a node. Where those are equivalent, only the
column's distribution can tell them apart.
"""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import attrs
import numpy as np

from causalkit.arrays import Bools, Floats, Ints
from causalkit.experiments.design import Design
from causalkit.experiments.invariance import Invariance
from causalkit.experiments.regression import Verdict
from causalkit.graph.adjustment import reached
from causalkit.graph.pattern import Pattern
from causalkit.kernels.compile import kernel
from causalkit.kernels.handles import RULED_OUT, Handles, price_by, toggled
from causalkit.parts.bound_scorer import BoundScorer
from causalkit.parts.compiled import Compiled

_NOTHING, _DECISIVE = 1e-6, 3.0  # nits: rounding error, and odds of 20 to 1
_MOST_CHANGED = 5  # variables that one selection may account for; the search for causes is slow
_FEWEST_ROWS = 40  # of an environment, to judge a distribution's shape
_LEANING = 1.8  # standard errors, which both ends pass by chance once in 800 times
_NORMAL = 9.2  # the 99th percentile of Jarque and Bera's statistic


class Selection(NamedTuple):
    """Variables by position. Only those that come `after` the environment can change with it."""

    causes: list[int]
    after: list[int]
    sure: bool  # or else the causes may as well be changes off target


def suspects(graph: Pattern, found: Sequence[Verdict], design: Design) -> list[int]:
    """The variables that differ in most environments, and follow from no single experiment."""
    changes = (np.array([each.odds for each in found]) > 0).sum(axis=1)
    often = 2 * changes >= len(design.labels)
    moved = reached(graph.children, np.flatnonzero((changes > 0) & ~often).tolist())
    return [
        v for v in np.flatnonzero(often & ~design.stated.any(axis=1)).tolist() if v not in moved
    ]


def selection_in(
    changing: Pattern, pooled: Pattern, found: Sequence[Verdict], judge: Invariance
) -> Selection | None:
    """From the graphs that were found with changes and without, and the verdicts on the first."""
    design, dags = judge.design, (changing.extended(), pooled.extended())

    def changes(v: int, given: Iterable[int] = ()) -> bool:
        return bool((judge.confirmed(v, dags[0].parents[v].union(given)).odds > 0).any())

    changed = {v for v, each in enumerate(found) if (each.odds > 0).any() and changes(v)}
    targets = changed.intersection(np.flatnonzero(design.stated.any(axis=1)).tolist())
    steps = [a | b for a, b in zip(changing.parents, pooled.parents, strict=True)]
    above = {v: reached(steps, [v]) for v in suspects(changing, found, design)}
    leads, before = dict[int, float](), set[int]()
    for suspect in sorted(above, key=lambda v: (len(above[v]), v)):
        if targets & above[suspect]:
            continue
        chosen, lead = [suspect], math.inf
        if not _is_divided(judge.data.values[design.order, suspect], design.codes):
            later = reached(changing.children, changed - above[suspect])
            chosen, lead = _lead(*dags, set(range(len(steps))) - later, changed - later, judge)
        if len(chosen) < 2 and lead < math.inf and not any(pooled.parents[v] for v in chosen):
            lead = min(lead, 0)  # with no collider at or above the environment, it is a tie
        # Whoever names the targets is as likely to have chosen the rows as to have missed one.
        needed = -_DECISIVE if targets else _DECISIVE
        # An effect of the environment can pass for one more cause, so it must add to the lead.
        if lead > max([needed, *(leads[v] + _DECISIVE for v in above[suspect] & set(leads))]):
            leads.update(dict.fromkeys(chosen, lead))
            before |= above[suspect]
    effects = [v for v in sorted(changed - before) if v in targets or changes(v, leads)]
    after = sorted(reached(changing.children, effects))
    return Selection(sorted(leads), after, max(leads.values()) > _DECISIVE) if leads else None


def _lead(
    changing: Pattern, pooled: Pattern, earlier: set[int], changed: set[int], judge: Invariance
) -> tuple[list[int], float]:
    """The environment's likeliest causes, and the nits gained by putting it after `earlier`.

    By Bayes' rule, what the causes save in stating it is what it saves in stating them.
    """
    chosen, gain = list[int](), 0.0
    while len(changed) <= _MOST_CHANGED and (rest := changed.difference(chosen)):
        more, best = max((judge.verdict(v, chosen).saved, v) for v in rest)
        if more <= _NOTHING:
            break
        chosen, gain = [*chosen, best], gain + more
    if not chosen:
        return chosen, -math.inf
    lead, extra = gain, len(changed) - len(chosen)
    for v in sorted(earlier):
        one, other = changing.parents[v] & earlier, pooled.parents[v] & earlier
        lead -= judge.verdict(v, one).saved if v in changed else 0
        if one != other:
            lead += judge.pooled_cost(v, one) - judge.pooled_cost(v, other)
            extra += len(one) - len(other)
    # A lead that takes more edges is no sign of selection.
    if extra < 0 or lead < -_DECISIVE:
        return chosen, -math.inf
    # The pooled DAG may only be the better find, so the changes are tried on it too.
    above = sorted(reached(pooled.parents, chosen) & earlier)
    saved = np.array([judge.verdict(v, pooled.parents[v] & earlier).saved for v in above])
    if (saved > _NOTHING).sum() <= len(chosen) < len(above):  # their own causes would differ too
        return chosen, -math.inf
    return chosen, min(lead, gain - saved.sum() + _DECISIVE * (len(chosen) > 1))


def _is_divided(column: Floats, codes: Ints) -> bool:
    """Whether the environments share out one population's values, and do not move them."""
    kept = ~np.isnan(column) & (np.bincount(codes) >= _FEWEST_ROWS)[codes]
    order = np.argsort(column[kept], kind="stable")
    values, codes = column[kept][order], codes[kept][order]
    return len(np.unique(codes)) > 1 and (_has_cutoffs(values, codes) or _is_skewed(values, codes))


def _has_cutoffs(values: Floats, codes: Ints) -> bool:
    """Whether ranges of the sorted values make the environments, and meet with no dip between."""
    starts = np.flatnonzero(np.diff(codes)) + 1
    runs = np.diff([0, *starts, len(codes)])
    if runs.min() < _FEWEST_ROWS or (values[starts] == values[starts - 1]).any():
        return False
    halves = np.minimum(runs[:-1], runs[1:]) // 8
    below, across, above = np.diff(values[starts + np.outer([-3, -1, 1, 3], halves)], axis=0)
    return bool((across < 2 * np.maximum(below, above)).all())


def _is_skewed(values: Floats, codes: Ints) -> bool:
    """Whether a column is normal overall, and its lowest and highest environments lean outwards."""

    def score(some: Floats, power: int) -> float:
        """Skewness or excess kurtosis, in standard errors."""
        moment = (((some - some.mean()) / (some.std() or 1)) ** power).mean() - 3 * (power == 4)
        return float(moment * math.sqrt(len(some) / math.factorial(power)))

    parts = sorted((values[codes == each] for each in np.unique(codes)), key=np.mean)
    leaning = min(-score(parts[0], 3), score(parts[-1], 3)) > _LEANING
    return leaning and score(values, 3) ** 2 + score(values, 4) ** 2 < _NORMAL


class _Workspace(NamedTuple):
    scorer: Handles
    barred: Bools
    members: Ints


def barring(scorer: BoundScorer, barred: Bools) -> BoundScorer:
    """A compiled scorer that rules out some arrows, as [cause, effect]."""
    assert isinstance(scorer.part, Compiled)
    part = attrs.evolve(
        scorer.part,
        kernel=_barring,
        workspace=lambda held: _Workspace(held, barred, np.zeros(len(barred) + 1, dtype=np.int64)),
        parts=[scorer],
        screen=None if scorer.screen is scorer else barring(scorer.screen, barred),
    )
    return BoundScorer(scorer.name, part, scorer.data)


@kernel
def _barring(work: _Workspace, child: int, parents: Ints, toggles: Ints, costs: Floats) -> None:
    price_by(work.scorer, 0, child, parents, toggles)
    for i in range(len(costs)):
        costs[i] = work.scorer.costs[i]
        for parent in work.members[: toggled(parents, toggles, i, work.members)]:
            if work.barred[parent, child]:
                costs[i] = RULED_OUT
