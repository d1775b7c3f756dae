"""From a posterior to the one graph with few expected errors."""

import numpy as np

import causalkit as ck
from causalkit_plugins.searches.sampling.tally import (
    ABSENT,
    BACKWARD,
    FORWARD,
    LINE,
    Tally,
    pattern_of,
)

_STARTS = 100  # classes, the likeliest, among which to find the nearest
_ODDS = 1.5  # by which an arrow must beat its reverse; a near toss-up supports neither


def decide(tally: Tally) -> ck.Pattern:
    """Each pair's likeliest mark, as far as some DAG still fits them all.

    The marks are laid over the sampled class that is nearest to them, and those that would leave no
    DAG are held back.
    """
    p, (pairs, shares) = tally.problem.data.p, tally.shares()
    worth = shares.copy()
    for mark, opposite in ((FORWARD, BACKWARD), (BACKWARD, FORWARD)):
        unsure = shares[:, mark] <= _ODDS * shares[:, opposite]
        worth[unsure, LINE] = np.maximum(worth[unsure, LINE], shares[unsure, mark])
        worth[unsure, mark] = -1  # the edge keeps its claim, without a direction
    wanted = 3 - worth[:, ::-1].argmax(axis=1)  # a tie goes to the mark that claims less

    def marks_in(codes: ck.Ints) -> ck.Ints:
        marks = np.full(len(pairs), ABSENT)
        marks[np.searchsorted(pairs, codes // 3)] = codes % 3
        return marks

    def value(marks: ck.Ints) -> float:
        return round(float(worth[np.arange(len(pairs)), marks].sum()), 6)

    def pattern(marks: ck.Ints) -> ck.Pattern:
        return pattern_of((3 * pairs + marks)[marks != ABSENT].tolist(), p)

    def apply(changes: ck.Ints) -> None:
        if tally.problem.expired():
            return
        trial = marks.copy()
        trial[changes] = wanted[changes]
        if _has_member(pattern(trial)):
            marks[:] = trial
        elif len(changes) > 1:
            for half in np.array_split(changes, 2):
                apply(half)

    if _has_member(whole := pattern(wanted)):
        return whole
    marks = max((marks_in(codes) for codes, _ in tally.classes()[:_STARTS]), key=value)
    for _ in range(2):  # one change may clear the way for another
        changes = np.flatnonzero(marks != wanted)
        gains = worth[changes, wanted[changes]] - worth[changes, marks[changes]]
        apply(changes[np.argsort(-gains, kind="stable")])
    return pattern(marks)


def _has_member(pattern: ck.Pattern) -> bool:
    return not pattern.cycle() and not any(pattern.extended().undecided)
