"""A linear model whose errors may be correlated, in a form that kernels can change.

Two variables with correlated errors are *spouses*, and a *district* is a set that spouses connect
(Richardson 2003). The likelihood has one factor for each district.
"""

import math
from typing import NamedTuple

import numpy as np

import causalkit as ck
from causalkit.kernels import kernel

ROOM = 64  # for the members of the districts that one regression reads


class Model(NamedTuple):
    """Variable v has `links[v, :size[v]]`: u for a parent u, and p + u for a spouse u."""

    links: ck.Ints
    size: ck.Ints
    weights: ck.Floats  # a parent's coefficient, or the covariance with a spouse's error
    variance: ck.Floats  # of each error
    totals: ck.Floats  # each variable's share of the message: see `message.measure`


class Districts(NamedTuple):
    """Some whole districts: `members[:size[0]]`, where `place` finds each variable or is -1."""

    members: ck.Ints
    size: ck.Ints
    place: ck.Ints
    inverse: ck.Floats  # minus the inverse of their errors' covariance in the model, Omega
    residuals: ck.Floats  # the covariance of their residuals in the table, C


def new_model(p: int, most_links: int) -> Model:
    links, size = np.zeros((p, most_links), dtype=np.int64), np.zeros(p, dtype=np.int64)
    return Model(links, size, np.zeros(links.shape), np.ones(p), np.zeros((p, 3)))


def new_districts(p: int) -> Districts:
    members, count = np.zeros(p, dtype=np.int64), np.zeros(1, dtype=np.int64)
    return Districts(members, count, np.full(p, -1), np.zeros((ROOM, ROOM)), np.zeros((ROOM, ROOM)))


@kernel
def find(model: Model, v: int, link: int) -> int:
    """Where a link is among those of v, or -1."""
    for at in range(model.size[v]):
        if model.links[v, at] == link:
            return at
    return -1


@kernel
def attach(model: Model, v: int, link: int, weight: float) -> None:
    model.links[v, model.size[v]] = link
    model.weights[v, model.size[v]] = weight
    model.size[v] += 1


@kernel
def detach(model: Model, v: int, at: int) -> None:
    model.size[v] -= 1
    model.links[v, at] = model.links[v, model.size[v]]
    model.weights[v, at] = model.weights[v, model.size[v]]


@kernel
def sweep(matrix: ck.Floats, size: int, pivot: int) -> None:
    """Goodnight's (1979) sweep: brings a variable into a regression, or takes it out again."""
    scale = 1.0 / matrix[pivot, pivot]
    for i in range(size):
        factor = matrix[i, pivot] * scale
        if i != pivot and factor != 0.0:
            for j in range(size):
                matrix[i, j] -= factor * matrix[pivot, j]
    for i in range(size):
        matrix[pivot, i] *= abs(scale)
        matrix[i, pivot] = matrix[pivot, i]
    matrix[pivot, pivot] = -scale


@kernel
def with_residual(model: Model, moments: ck.Floats, v: int, u: int) -> float:
    """The covariance of v's residual with the variable u."""
    total, p = moments[v, u], len(moments)
    for at in range(model.size[v]):
        if model.links[v, at] < p:
            total -= model.weights[v, at] * moments[model.links[v, at], u]
    return float(total)


@kernel
def keep_first(districts: Districts, count: int) -> None:
    for at in range(count, districts.size[0]):
        districts.place[districts.members[at]] = -1
    districts.size[0] = count


@kernel
def gather(model: Model, districts: Districts, start: int, without: int) -> None:
    """Add the district that `start` is in when one variable is taken away."""
    members, place, p = districts.members, districts.place, len(model.size)
    if place[start] >= 0:
        return
    done = count = districts.size[0]
    members[count], place[start] = start, count
    count += 1
    while done < count:
        v = members[done]
        done += 1
        for at in range(model.size[v]):
            u = model.links[v, at] - p
            if u >= 0 and u != without and place[u] < 0:
                members[count], place[u] = u, count
                count += 1
    districts.size[0] = count


@kernel
def invert(model: Model, districts: Districts, moments: ck.Floats) -> float:
    """Fill in `inverse` and `residuals`, and return ln|Omega|."""
    count, p, inverse = districts.size[0], len(moments), districts.inverse
    for i in range(count):
        v = districts.members[i]
        for j in range(count):
            inverse[i, j] = 0.0
        inverse[i, i] = model.variance[v]
        for j in range(i + 1):
            districts.residuals[i, j] = with_residual(model, moments, districts.members[j], v)
        for at in range(model.size[v]):
            u, weight = model.links[v, at], model.weights[v, at]
            if u < p:
                for j in range(i + 1):
                    share = with_residual(model, moments, districts.members[j], u)
                    districts.residuals[i, j] -= weight * share
            elif districts.place[u - p] >= 0:
                inverse[i, districts.place[u - p]] = weight
        for j in range(i):
            districts.residuals[j, i] = districts.residuals[i, j]
    determinant = 1.0
    for i in range(count):
        determinant *= max(inverse[i, i], 0.0)
        sweep(inverse, count, i)
    return math.log(determinant) if determinant > 0.0 else math.inf


@kernel
def misfit(model: Model, districts: Districts, moments: ck.Floats, v: int) -> float:
    """ln|Omega| + tr(Omega^-1 C) - its size, for v's district, which is left in `districts`."""
    keep_first(districts, 0)
    gather(model, districts, v, -1)
    count = districts.size[0]
    total = invert(model, districts, moments) - count
    for i in range(count):
        for j in range(count):
            total -= districts.inverse[i, j] * districts.residuals[i, j]
    return float(total)
