"""From a posterior to the one graph with few expected errors."""

import heapq

import numpy as np

import causalkit as ck
from causalkit_plugins.searches.sampling.tally import ABSENT, BACKWARD, FORWARD, LINE, pattern_of

ODDS = 1.5  # by which an arrow must beat its reverse; a near toss-up supports neither
_TRIED = 30  # variables, those with the fewest effects left, that may be made to come last
_DROP = 0.5  # errors; so that a link is given up only where no change of direction will do


def decide(
    p: int, pairs: ck.Ints, shares: ck.Floats, drawn: ck.Bools, candidates: ck.Bools
) -> ck.Pattern:
    """The likeliest mark of each `drawn` pair, as far as some DAG still fits them all.

    To make one fit, an edge may be dropped, lose its direction or gain its likelier one. None is
    ever added, or pointed the less likely way, or left open to a direction outside `candidates`.
    """
    worth = _worth(shares)
    marks = np.where(drawn, LINE - worth[:, LINE::-1].argmax(axis=1), ABSENT)
    place = {pair: at for at, pair in enumerate(pairs.tolist())}

    def cheapest(sink: int, others: set[int]) -> tuple[float, dict[int, int]]:
        """The changes that let a variable come after these neighbours, and their cost."""
        changes, cost = {}, 0.0
        for other in sorted(others):
            at, inward = place[min(sink, other) * p + max(sink, other)], int(other > sink)
            options = [ABSENT]
            either = candidates[sink, other] and candidates[other, sink]
            if either and all(pattern.adjacent(other, each) for each in others - {other}):
                options.append(LINE)
            if shares[at, inward] > shares[at, 1 - inward]:
                options.append(inward)
            if marks[at] not in options:
                changes[at] = max(options, key=lambda mark: shares[at, mark] - (mark == ABSENT))
                cost += max(worth[at, marks[at]] - shares[at, changes[at]], 0) + _DROP * (
                    changes[at] == ABSENT
                )
        return round(cost, 6), changes

    while True:  # dropping an edge may spoil a variable that was taken away before
        pattern, dropped = pattern_of((3 * pairs + marks)[marks != ABSENT].tolist(), p), False
        left = set(range(p))
        while left := _without_sinks(pattern, left):
            tried = heapq.nsmallest(
                _TRIED, left, key=lambda v: (len(pattern.children[v] & left), v)
            )
            options = {v: cheapest(v, pattern.neighbours(v) & left) for v in sorted(tried)}
            sink = min(options, key=lambda v: options[v][0])
            for at, mark in options[sink][1].items():
                a, b = divmod(int(pairs[at]), p)
                marks[at], dropped = mark, dropped or mark == ABSENT
                change = (pattern.orient, pattern.orient, pattern.join, pattern.remove)[mark]
                change(*((b, a) if mark == BACKWARD else (a, b)))
            left.remove(sink)
        if not dropped:
            return pattern


def likely(shares: ck.Floats) -> ck.Bools:
    """The pairs for which some edge makes fewer errors than none."""
    return np.asarray(shares[:, :ABSENT].max(axis=1, initial=0) > shares[:, ABSENT])


def _worth(shares: ck.Floats) -> ck.Floats:
    worth = shares.copy()
    for mark, opposite in ((FORWARD, BACKWARD), (BACKWARD, FORWARD)):
        unsure = shares[:, mark] <= ODDS * shares[:, opposite]
        worth[unsure, LINE] = np.maximum(worth[unsure, LINE], shares[unsure, mark])
        worth[unsure, mark] = -1  # the edge keeps its claim, without a direction
    return worth


def _without_sinks(pattern: ck.Pattern, left: set[int]) -> set[int]:
    """What remains once every variable that can come last has gone (Dor and Tarsi 1992)."""
    pending = sorted(left)
    while pending:
        if (v := pending.pop()) not in left or pattern.children[v] & left:
            continue
        around = pattern.neighbours(v) & left
        if all(pattern.adjacent(a, b) for a in pattern.undecided[v] & left for b in around - {a}):
            left.remove(v)
            pending += around
    return left
