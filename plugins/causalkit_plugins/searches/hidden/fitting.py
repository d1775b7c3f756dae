"""One step of residual iterative conditional fitting, which also selects the links.

With all other equations held, the best equation for a variable is a regression: on its parents,
and on a pseudo-variable for each spouse, which is that spouse's row of Omega^-1 times the other
residuals (Drton, Eichler and Richardson 2009). So stepwise regression chooses parents and spouses
alike, and no step lowers the penalised likelihood.
"""

import math
from typing import NamedTuple

import numpy as np

import causalkit as ck
from causalkit.kernels import kernel
from causalkit_plugins.searches.confounding.message import ARROW, CAUSE, TINY, Code, weight_cost
from causalkit_plugins.searches.confounding.model import (
    ROOM,
    Districts,
    Model,
    attach,
    detach,
    find,
    gather,
    invert,
    keep_first,
    new_districts,
    sweep,
    with_residual,
)

OUT, IN, HELD, BARRED = range(4)  # an offer's state; the last two do not change
LARGEST_DISTRICT = 14  # that may still grow. A fit takes time as the cube of this.
_COLLINEAR = 1e-7  # the share of its variance that a regressor must keep, given the others


class Work(NamedTuple):
    """One thread's arrays. The links on offer are `offers[1 : filled[0]]`; place 0 is the child."""

    rules: ck.Ints  # at [v, link]: OUT where v may have the link, HELD where it must, or BARRED
    prices: ck.Floats  # of one more ARROW and one more CAUSE
    districts: Districts
    offers: ck.Ints
    state: ck.Ints
    filled: ck.Ints
    gram: ck.Floats
    floor: ck.Floats  # the variance below which each offer counts as collinear
    row: ck.Floats  # this and the next two are scratch
    stack: ck.Ints
    seen: ck.Bools
    changed: ck.Bools  # the variables whose links or weights a step has touched


def new_work(rules: ck.Ints, most_offers: int) -> Work:
    p, width = len(rules), most_offers + 1
    return Work(
        rules=rules,
        prices=np.zeros(2),
        districts=new_districts(p),
        offers=np.zeros(width, dtype=np.int64),
        state=np.zeros(width, dtype=np.int64),
        filled=np.ones(1, dtype=np.int64),
        gram=np.zeros((width, width)),
        floor=np.zeros(width),
        row=np.zeros(max(p, ROOM)),
        stack=np.zeros(2 * p + 1, dtype=np.int64),
        seen=np.zeros(p, dtype=bool),
        changed=np.zeros(p, dtype=bool),
    )


@kernel
def offer(work: Work, v: int, link: int, state: int) -> None:
    """Put a link on offer to v, unless it is there already or is not allowed."""
    count, rule = work.filled[0], work.rules[v, link]
    for at in range(1, count):
        if work.offers[at] == link:
            return
    if rule != BARRED and count < len(work.offers):
        work.offers[count], work.state[count] = link, max(state, rule)
        work.filled[0] += 1


@kernel
def leads_to(model: Model, work: Work, start: int, end: int) -> bool:
    """Whether arrows lead from one variable to another."""
    stack, seen, p = work.stack, work.seen, len(model.size)
    stack[0], done, count = end, 0, 1
    while done < count and not seen[start]:
        v = stack[done]
        done += 1
        for at in range(model.size[v]):
            u = model.links[v, at]
            if u < p and not seen[u]:
                stack[count], seen[u] = u, True
                count += 1
    found = seen[start]
    for at in range(count):
        seen[stack[at]] = False
    return bool(found)


@kernel
def _fill_gram(model: Model, code: Code, work: Work, v: int) -> None:
    """The covariances of v and the regressors on offer."""
    districts, gram, offers, count = work.districts, work.gram, work.offers, work.filled[0]
    p, offers[0] = len(model.size), v
    keep_first(districts, 0)
    for at in range(model.size[v]):
        if model.links[v, at] >= p:
            gather(model, districts, model.links[v, at] - p, v)
    own = districts.size[0]
    for i in range(1, count):
        if offers[i] >= p and find(model, v, offers[i]) < 0:
            before = districts.size[0]
            gather(model, districts, offers[i] - p, v)
            large = own + districts.size[0] - before >= LARGEST_DISTRICT
            full = model.size[offers[i] - p] == model.links.shape[1]
            if (large and districts.size[0] > before) or full or districts.size[0] >= ROOM:
                keep_first(districts, before)
                work.state[i] = BARRED
    invert(model, districts, code.moments)
    members = districts.size[0]
    for i in range(count):
        for j in range(count):
            both = offers[i] < p and offers[j] < p
            gram[i, j] = code.moments[offers[i], offers[j]] if both else 0.0
    for i in range(1, count):
        if offers[i] < p or work.state[i] == BARRED:
            continue
        for k in range(members):
            work.row[k] = 0.0
        for k in range(members):
            weight = -districts.inverse[districts.place[offers[i] - p], k]
            if weight != 0.0:
                for j in range(members):
                    work.row[j] += weight * districts.residuals[k, j]
                for j in range(count):
                    if offers[j] < p:
                        share = with_residual(model, code.moments, districts.members[k], offers[j])
                        gram[i, j] += weight * share
        for j in range(count):
            if offers[j] >= p and j <= i and work.state[j] != BARRED:
                for k in range(members):
                    gram[i, j] -= work.row[k] * districts.inverse[districts.place[offers[j] - p], k]
            if offers[j] < p or j < i:
                gram[j, i] = gram[i, j]


@kernel
def _price(model: Model, code: Code, work: Work, i: int, weight: float) -> float:
    """About what it costs to name an offer. Three spouses may share one cause in place of two."""
    link, p = work.offers[i], len(model.size)
    if link < p:
        return float(work.prices[ARROW])
    for j in range(1, work.filled[0]):
        if work.offers[j] >= p and OUT < work.state[j] < BARRED:
            at = find(model, link - p, work.offers[j])
            if at >= 0 and weight * work.gram[0, j] * model.weights[link - p, at] > TINY:
                return float(code.children[3] - 2 * code.children[2] - work.prices[CAUSE])
    return float(code.children[2] + work.prices[CAUSE])


@kernel
def _select(model: Model, code: Code, work: Work, v: int, noise: ck.Floats) -> None:
    """Stepwise regression, from the offers that are in. `noise` is added to their prices."""
    gram, state, offers, count = work.gram, work.state, work.offers, work.filled[0]
    p, taken = len(model.size), 0
    for i in range(count):
        work.floor[i] = _COLLINEAR * gram[i, i]
    for wanted in range(HELD, OUT, -1):
        for i in range(1, count):
            if state[i] == wanted:
                new = offers[i] < p and find(model, v, offers[i]) < 0
                if gram[i, i] <= work.floor[i] or taken == model.links.shape[1]:
                    state[i] = OUT
                elif new and leads_to(model, work, v, offers[i]):
                    state[i] = BARRED
                else:
                    sweep(gram, count, i)
                    taken += 1
    for _ in range(3 * count):
        best, least = 0, -ck.MARGIN
        for i in range(1, count):
            room = gram[i, i] > work.floor[i] and taken < model.links.shape[1]
            if state[i] == IN or (state[i] == OUT and room):
                share = gram[0, i] ** 2 / (gram[i, i] * gram[0, 0])
                left, weight, variance = max(1.0 - share, _COLLINEAR), gram[0, i], gram[0, 0]
                if state[i] == OUT:
                    weight, variance = weight / gram[i, i], variance * left
                price = _price(model, code, work, i, weight) + noise[i]
                price += weight_cost(model, code, offers[i], weight, variance)
                change = code.rows / 2 * math.log(left)
                change += price if state[i] == OUT else -price
                if change < least:
                    best, least = i, change - ck.MARGIN
        if best == 0:
            return
        if state[best] == OUT and offers[best] < p and leads_to(model, work, v, offers[best]):
            state[best] = BARRED
        else:
            sweep(gram, count, best)
            state[best] = IN - state[best]
            taken += 2 * state[best] - 1


@kernel
def isolate(model: Model, work: Work, v: int) -> None:
    """Take away v's spouses, and the parents that knowledge does not require."""
    p, work.changed[v] = len(model.size), True
    for at in range(model.size[v] - 1, -1, -1):
        link = model.links[v, at]
        if link >= p:
            detach(model, link - p, find(model, link - p, p + v))
            work.changed[link - p] = True
        if work.rules[v, link] != HELD:
            detach(model, v, at)


@kernel
def refit(model: Model, code: Code, work: Work, v: int, noise: ck.Floats) -> None:
    """Give v the best equation that the links on offer allow, and clear the offers."""
    _fill_gram(model, code, work, v)
    _select(model, code, work, v, noise)
    isolate(model, work, v)
    p, gram, offers, districts = len(model.size), work.gram, work.offers, work.districts
    variance = max(gram[0, 0], ck.LEAST_VARIANCE)
    for i in range(1, work.filled[0]):
        if not OUT < work.state[i] < BARRED:
            continue
        if work.rules[v, offers[i]] == HELD:
            detach(model, v, find(model, v, offers[i]))
        attach(model, v, offers[i], gram[0, i])
        if offers[i] >= p:
            attach(model, offers[i] - p, p + v, gram[0, i])
            work.changed[offers[i] - p] = True
            for j in range(1, work.filled[0]):
                if offers[j] >= p and OUT < work.state[j] < BARRED:
                    one, other = districts.place[offers[i] - p], districts.place[offers[j] - p]
                    variance -= gram[0, i] * gram[0, j] * districts.inverse[one, other]
    model.variance[v], work.filled[0] = variance, 1
