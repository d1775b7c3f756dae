"""The hot loop: going through the subsets that might separate a pair.

For a `Threshold` the kernel judges each subset on the spot. For any other test it writes the
subsets down, and is told their p-values later.
"""

import math
from typing import NamedTuple

import numpy as np

import causalkit as ck
from causalkit import LEAST_VARIANCE
from causalkit.kernels import extend_factor, kernel

FINISHED = 2  # a trial's side, once it has none left
_TIE = 1e-9  # evidence that is closer than this is equal, so the earlier set stands
_X, _Y, _X_LEFT, _Y_LEFT, _SHARED = range(5)  # rows of the work array


class Trials(NamedTuple):
    """Pairs, each to be tested given the subsets of one size of two pools, one for each side.

    Evidence is higher the more independent a pair looks. Tallies have two columns: for the sets
    without the trial's `watched` variable, and for those with it.
    """

    x: ck.Ints
    y: ck.Ints
    size: ck.Ints
    watched: ck.Ints
    latest: ck.Ints  # variables of a later tier than this are passed over
    starts: ck.Ints  # [trial, side], in `members`
    ends: ck.Ints
    members: ck.Ints
    tier: ck.Ints
    needed: ck.Floats  # by size, the evidence above which a set separates
    exhaustive: bool  # whether to go on after the first separating set
    side: ck.Ints
    cursor: ck.Ints  # where in `members` the last subset lay, or -1 at the start of a side
    separating: ck.Ints  # a tally: how many sets separate the pair
    evidence: ck.Floats  # a tally: the best of any set
    best: ck.Ints  # the best separating set


@kernel(allocates=True)
def try_subsets(
    trials: Trials, live: ck.Ints, correlation: ck.Floats, asked: ck.Ints, quota: int, limit: int
) -> tuple[int, int]:
    """Take live trials in turn through `quota` more subsets each, up to `limit` in all.

    If `asked` has rows, each is filled with a trial's number and a subset, and nothing is judged.
    Returns the numbers of trials visited and of subsets tried.
    """
    width = trials.cursor.shape[1]
    given, factor = np.zeros(width, dtype=np.int64), np.zeros((width, width))
    work = np.ones((5, width + 1))
    visited = tried = 0
    while visited < len(live) and tried < limit:
        trial, stop = live[visited], min(tried + quota, limit)
        while trials.side[trial] < FINISHED and tried < stop:
            tried = _try_side(trials, trial, correlation, asked, tried, stop, given, factor, work)
        visited += 1
    return visited, tried


@kernel
def _try_side(
    trials: Trials,
    trial: int,
    correlation: ck.Floats,
    asked: ck.Ints,
    tried: int,
    stop: int,
    given: ck.Ints,
    factor: ck.Floats,
    work: ck.Floats,
) -> int:
    """Walk one pool depth first, so that subsets share the regression on what they begin with."""
    x, y, size, side = trials.x[trial], trials.y[trial], trials.size[trial], trials.side[trial]
    cursor, judging = trials.cursor[trial], len(asked) == 0
    last_start, latest = trials.ends[trial, side] - size, trials.latest[trial]
    work[_SHARED, 0] = correlation[x, y]
    depth = ready = 0  # the regression on `given[:ready]` is up to date
    if cursor[0] < 0:
        cursor[0] = trials.starts[trial, side] - 1
    else:
        depth = size - 1
        for i in range(depth):
            given[i] = trials.members[cursor[i]]
    while tried < stop:
        cursor[depth] += 1
        if cursor[depth] > last_start + depth:
            depth -= 1
            if depth < 0:
                trials.side[trial], cursor[0] = side + 1, -1
                break
            continue
        variable = trials.members[cursor[depth]]
        if variable in (x, y) or trials.tier[variable] > latest:
            continue
        given[depth], ready = variable, min(ready, depth)
        if depth < size - 1:
            depth += 1
            cursor[depth] = cursor[depth - 1]
            continue
        tried += 1
        if judging:
            for i in range(ready, size):
                _condition(correlation, x, y, given, i, factor, work)
            ready = size
            spread = math.sqrt(max(work[_X_LEFT, size] * work[_Y_LEFT, size], LEAST_VARIANCE**2))
            _tally(
                trials, trial, given, -min(abs(work[_SHARED, size]) / spread, 1.0 - LEAST_VARIANCE)
            )
            if trials.side[trial] == FINISHED:
                break
        else:
            asked[tried - 1, 0] = trial
            for i in range(size):
                asked[tried - 1, i + 1] = given[i]
    return tried


@kernel(inline=True)
def _condition(
    correlation: ck.Floats,
    x: int,
    y: int,
    given: ck.Ints,
    at: int,
    factor: ck.Floats,
    work: ck.Floats,
) -> None:
    """Regress x and y on `given[at]` too: what variance each has left, and what they share."""
    variable = given[at]
    extend_factor(correlation, given, at, factor, variable, 0.0)
    on_x, on_y = correlation[x, variable], correlation[y, variable]
    for j in range(at):
        on_x -= factor[at, j] * work[_X, j]
        on_y -= factor[at, j] * work[_Y, j]
    on_x, on_y = on_x * factor[at, at], on_y * factor[at, at]
    work[_X, at], work[_Y, at] = on_x, on_y
    work[_X_LEFT, at + 1] = work[_X_LEFT, at] - on_x * on_x
    work[_Y_LEFT, at + 1] = work[_Y_LEFT, at] - on_y * on_y
    work[_SHARED, at + 1] = work[_SHARED, at] - on_x * on_y


@kernel(inline=True)
def _tally(trials: Trials, trial: int, given: ck.Ints, evidence: float) -> None:
    size, column = trials.size[trial], 0
    separates = evidence > trials.needed[size]
    if not separates and not trials.exhaustive:
        return
    for i in range(size):
        column += given[i] == trials.watched[trial]
    if separates:
        trials.separating[trial, column] += 1
        if evidence > max(trials.evidence[trial, 0], trials.evidence[trial, 1]) + _TIE:
            for i in range(size):
                trials.best[trial, i] = given[i]
        if not trials.exhaustive:
            trials.side[trial] = FINISHED
    trials.evidence[trial, column] = max(trials.evidence[trial, column], evidence)


@kernel
def tally_answers(trials: Trials, asked: ck.Ints, p_values: ck.Floats) -> None:
    """Take in the p-values of the subsets that `try_subsets` wrote down."""
    for row in range(len(p_values)):
        trial = asked[row, 0]
        if trials.exhaustive or trials.separating[trial, 0] == 0:
            _tally(trials, trial, asked[row, 1:], p_values[row])
