"""A walk among graphs with hidden causes, by tearing down a few equations and rebuilding them.

A DAG imitates a hidden cause with an arrow and several more that make up for it, so no change of
one edge leads from the one to the other.
"""

import math
from typing import NamedTuple

import causalkit as ck
from causalkit.kernels import kernel
from causalkit_plugins.searches.confounding.message import Code, measure, message_length
from causalkit_plugins.searches.confounding.model import Model, find, with_residual
from causalkit_plugins.searches.hidden.fitting import (
    HELD,
    IN,
    OUT,
    Work,
    isolate,
    leads_to,
    offer,
    refit,
)

HINTS, TEAM = 3, 4  # the most hints for a variable, and the most variables in a move
_SIZE, _SHARED, _CHANCE, DRAWS = range(3 * TEAM, 3 * TEAM + 4)  # in a move's uniform numbers
_LEAST_HINT = 2.0  # standard errors
_HOPE, _PASSES = 12.0, 4  # a move that loses fewer nits is fitted further, at most so many times


class Walker(NamedTuple):
    model: Model  # which a move changes
    kept: Model  # as it was before the move
    best: Model
    lengths: ck.Floats  # of `kept` and `best`
    work: Work
    hints: ck.Ints  # variables that each one's residual is most correlated with, or itself
    team: ck.Ints
    quiet: ck.Floats  # no noise


@kernel
def _copy(source: Model, target: Model, v: int) -> None:
    target.size[v], target.variance[v] = source.size[v], source.variance[v]
    for k in range(source.totals.shape[1]):
        target.totals[v, k] = source.totals[v, k]
    for at in range(source.size[v]):
        target.links[v, at], target.weights[v, at] = source.links[v, at], source.weights[v, at]


@kernel
def _remeasured(walker: Walker, code: Code) -> float:
    """The message length, after measuring the districts that have changed."""
    model, work = walker.model, walker.work
    for v in range(len(model.size)):
        if work.changed[v] and not work.seen[v]:
            measure(model, work.districts, code, v)
            for i in range(work.districts.size[0]):
                work.changed[work.districts.members[i]] = True
                work.seen[work.districts.members[i]] = True
    for v in range(len(model.size)):
        work.seen[v] = False
    return message_length(model, code, work.prices)


@kernel
def _settle(walker: Walker, length: float, accept: bool) -> None:
    source, target = (walker.model, walker.kept) if accept else (walker.kept, walker.model)
    for v in range(len(source.size)):
        if walker.work.changed[v]:
            _copy(source, target, v)
            walker.work.changed[v] = False
    if accept:
        walker.lengths[0] = length
        if length < walker.lengths[1] - ck.MARGIN:
            walker.lengths[1] = length
            for v in range(len(source.size)):
                _copy(source, walker.best, v)


@kernel
def _find_hints(walker: Walker, code: Code, v: int) -> None:
    """The variables that would add most to v's equation, by the likelihood's gradient."""
    model, work, p = walker.model, walker.work, len(walker.hints)
    districts, row = work.districts, work.row
    measure(model, districts, code, v)
    for u in range(p):
        row[u] = 0.0
        for i in range(districts.size[0]):
            member = districts.members[i]
            row[u] += districts.inverse[0, i] * with_residual(model, code.moments, member, u)
    scores = work.floor
    for k in range(HINTS):
        walker.hints[v, k], scores[k] = v, -(_LEAST_HINT**2) * districts.inverse[0, 0] / code.rows
    for u in range(p):
        residual = row[u]
        for at in range(model.size[u]):
            if model.links[u, at] < p:
                residual -= model.weights[u, at] * row[model.links[u, at]]
        score = residual**2 / model.variance[u]
        if row[u] ** 2 > max(score, scores[HINTS - 1]) and not leads_to(model, work, v, u):
            score = row[u] ** 2
        held = u
        for k in range(HINTS if u != v else 0):
            if score > scores[k] * (1 + ck.MARGIN):
                score, scores[k] = scores[k], score
                held, walker.hints[v, k] = walker.hints[v, k], held


@kernel
def _choose_team(walker: Walker, draws: ck.Floats, wanted: int) -> int:
    """A few variables that links or hints connect, in a random order."""
    model, team, near, p = walker.model, walker.team, walker.work.stack, len(walker.hints)
    team[0], size = int(draws[0] * p), 1
    for step in range(1, wanted):
        v, count = team[int(draws[step] * size)], 0
        for u in range(-1 - model.size[v], p):  # the hint, the links, and then the children
            if u < 0 or find(model, u, v) >= 0:
                near[count] = u if u >= 0 else walker.hints[v, 0]
                if u < -1:
                    near[count] = model.links[v, -2 - u] % p
                fresh = 1
                for k in range(size):
                    fresh &= team[k] != near[count]
                count += fresh
        if count:
            at = int(draws[2 * TEAM + step] * (size + 1))
            team[size] = team[at]
            team[at] = near[int(draws[TEAM + step] * count)]
            size += 1
    return size


@kernel
def _improve(walker: Walker, code: Code, v: int, size: int, noise: ck.Floats) -> None:
    """Refit v, with its hints on offer, and the first `size` of the team with their links."""
    model, work, p = walker.model, walker.work, len(walker.hints)
    for at in range(model.size[v]):
        offer(work, v, model.links[v, at], IN)
    for k in range(size + HINTS):
        u = walker.team[k] if k < size else walker.hints[v, k - size]
        offer(work, v, u, OUT)
        offer(work, v, p + u, OUT)
        for at in range(walker.kept.size[u] if k < size else 0):
            offer(work, v, walker.kept.links[u, at], OUT)
    refit(model, code, work, v, noise)


@kernel
def _rebuild(walker: Walker, code: Code, size: int, hidden: int) -> None:
    """Fit the team afresh, in its order. The members whose bits are set share a hidden cause."""
    model, kept, work, team = walker.model, walker.kept, walker.work, walker.team
    p = len(model.size)
    for i in range(size):
        isolate(model, work, team[i])
    for i in range(size):
        v = team[i]
        for k in range(i):
            shared = (hidden >> i) & (hidden >> k) & 1
            offer(work, v, team[k] + p * shared, HELD if shared else IN)
        for k in range(size):
            u = team[(i + k) % size]
            for at in range(kept.size[u]):
                link, inside = kept.links[u, at], False
                for j in range(size):
                    inside |= link % p == team[j]
                if not inside or work.rules[v, link] == HELD:
                    offer(work, v, link, IN if k == 0 else OUT)
        refit(model, code, work, v, walker.quiet)


@kernel
def walk(walker: Walker, code: Code, heat: float, draws: ck.Floats, noise: ck.Floats) -> None:
    """A move for each row of `draws`, accepted by Metropolis's rule at this heat.

    Before, every variable is refitted. After, it is refitted with its row of logistic `noise` on
    the prices, which keeps each weak link about as often as it is probable.
    """
    work, p = walker.work, len(walker.hints)
    for v in range(p):
        _find_hints(walker, code, v)
    message_length(walker.model, code, work.prices)
    for v in range(p):
        _improve(walker, code, v, 0, walker.quiet)
    _settle(walker, _remeasured(walker, code), True)
    for move in range(len(draws)):
        row = draws[move]
        size = _choose_team(walker, row, 2 + int(row[_SIZE] * (TEAM - 1)))
        if size == 1:
            continue
        bits = int(row[_SHARED] * (2 << 2 * TEAM))  # half of the moves force no hidden cause
        _rebuild(walker, code, size, (bits & 1) * (bits >> 1 | bits >> TEAM + 1))
        for i in range(size):
            _improve(walker, code, walker.team[i], size, walker.quiet)
        bar = walker.lengths[0] - heat * math.log(1 - row[_CHANCE])
        length, hope = _remeasured(walker, code), _HOPE
        for _ in range(_PASSES):
            if not bar < length < bar + hope:
                break
            for v in range(p):
                if work.changed[v]:
                    _improve(walker, code, v, 0, walker.quiet)
            before, length = length, _remeasured(walker, code)
            hope = 3 * (before - length)
        _settle(walker, length, length <= bar)
        if length > bar:
            message_length(walker.model, code, work.prices)
    for v in range(len(noise)):
        _improve(walker, code, v, 0, noise[v])
    _settle(walker, _remeasured(walker, code), True)
