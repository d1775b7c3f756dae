"""The costs of linear families under a `Formula`, and the regressions behind them."""

import math
from typing import NamedTuple

import numpy as np

from causalkit.arrays import LEAST_VARIANCE, Bools, Floats, Ints
from causalkit.kernels.compile import kernel
from causalkit.kernels.handles import RULED_OUT, toggled
from causalkit.kernels.logarithm import log
from causalkit.kernels.regression import extend_rows, invert_factor, regress, subtract_rows

# Rows of `Linear.terms`
VARIANCE, LOGDET, CONSTANT, PER_PARENT, RIDGE = range(5)
# Rows of `Linear.work`
_COVARIANCE, _BOUND, _COEFFICIENT, _PRECISION, RESIDUAL, DETERMINANT = range(6)
_DEPTH, _CHILD, _FACTORED = range(3)  # entries of `Linear.state`; the last starts a list


class Linear(NamedTuple):
    """One thread's regressions on a correlation matrix, and a formula's terms by family size."""

    correlation: Floats
    terms: Floats
    shift: float
    factor: Floats
    rows: Floats
    left: Floats
    work: Floats
    state: Ints


def new_linear(correlation: Floats, terms: Floats, shift: float, max_parents: int) -> Linear:
    # Pages of the large scratch arrays cost nothing until a family that large touches them.
    p, depth = len(correlation), max_parents + 2
    left = np.empty((depth + 1, p))
    left[0] = 1.0
    scratch = np.empty((depth, depth)), np.empty((depth, p)), left, np.zeros((6, p + 1))
    return Linear(correlation, terms, shift, *scratch, np.zeros(p + 4, dtype=np.int64))


@kernel(inline=True)
def _terms(linear: Linear, child: int, size: int) -> tuple[float, float, float]:
    """The formula's factors of ln(variance) and logdet, and its constant."""
    terms = linear.terms
    constant = terms[CONSTANT, size] + size * terms[PER_PARENT, child]
    return terms[VARIANCE, size], terms[LOGDET, size], min(constant, RULED_OUT)


@kernel(inline=True)
def formula_cost(linear: Linear, child: int, size: int, variance: float, logdet: float) -> float:
    a, b, constant = _terms(linear, child, size)
    return a * math.log(variance + linear.shift) + b * logdet + constant


@kernel(inline=True)
def regress_family(linear: Linear, child: int, parents: Ints, size: int) -> tuple[float, float]:
    ridge = linear.terms[RIDGE, child]
    return regress(linear.correlation, child, parents, size, linear.factor, ridge)


@kernel
def price_formula(linear: Linear, child: int, parents: Ints, toggles: Ints, costs: Floats) -> None:
    """A formula as a scorer's kernel, for other kernels that hold it."""
    members = linear.state[_FACTORED:]
    for i in range(len(costs)):
        size = toggled(parents, toggles, i, members)
        variance, logdet = regress_family(linear, child, members, size)
        costs[i] = formula_cost(linear, child, size, variance, logdet)


@kernel
def apply_formula(
    linear: Linear, child: int, size: int, first: int, end: int, all_costs: Floats
) -> None:
    """Cost a run of regressions that have one size."""
    a, b, constant = _terms(linear, child, size)
    costs = all_costs[first:end]
    variances, logdets = linear.work[RESIDUAL][first:end], linear.work[DETERMINANT][first:end]
    for i in range(len(costs)):
        costs[i] = a * log(variances[i] + linear.shift) + b * logdets[i] + constant


@kernel
def regress_changes(
    linear: Linear,
    child: int,
    parents: Ints,
    size: int,
    addable: Bools,
    ceiling: float,
    is_formula: bool,
    moves: Ints,
) -> int:
    """List each removal, and each addition that might come in under the ceiling, in `moves`.

    Returns their count. Their regressions, and last the family's own, are left in `work`.
    """
    work = linear.work
    residual, determinant = work[RESIDUAL], work[DETERMINANT]
    variance, logdet = regress_family(linear, child, parents, size)
    invert_factor(linear.factor, size, work[_COEFFICIENT], work[_PRECISION])
    for i in range(size):
        moves[i] = parents[i]
        residual[i] = variance + work[_COEFFICIENT, i] ** 2 / work[_PRECISION, i]
        determinant[i] = work[_PRECISION, i]
    count, terms = size, linear.terms
    if len(addable):
        room = math.inf
        if is_formula and terms[VARIANCE, size + 1] >= 0:
            unchanged = formula_cost(linear, child, size + 1, variance, logdet)
            room = ceiling + formula_cost(linear, child, size, variance, logdet) - unchanged + 1e-9
        count = _list_additions(linear, child, parents, size, addable, variance, room, moves)
    if not is_formula or terms[LOGDET, size + 1] != 0 or terms[LOGDET, max(size - 1, 0)] != 0:
        for i in range(count):  # so far, each is the factor by which the determinant changes
            determinant[i] = logdet + log(determinant[i])
    residual[count], determinant[count] = variance, logdet
    return count


@kernel(inline=True)
def _list_additions(
    linear: Linear,
    child: int,
    parents: Ints,
    size: int,
    addable: Bools,
    variance: float,
    room: float,
    moves: Ints,
) -> int:
    """Append each variable whose regression might add less than `room` to the cost."""
    terms, work = linear.terms, linear.work
    ridge = terms[RIDGE, child]
    _condition_on(linear, child, parents, size)
    covariance, bound, left = work[_COVARIANCE], work[_BOUND], linear.left[size]
    source = linear.correlation[child]
    p = len(left)
    for v in range(p):
        covariance[v] = source[v]
    subtract_rows(linear.rows, size, child, covariance[:p])

    # From 1 - 1/x <= ln x <= x - 1 comes a bound on each change that needs no logarithm.
    a, b = terms[VARIANCE, size + 1], terms[LOGDET, size + 1]
    shifted = variance + linear.shift
    for v in range(p):
        own = max(left[v] + ridge, LEAST_VARIANCE)
        explained = covariance[v] * covariance[v]
        rest = max(own * shifted - explained, 1e-300)
        slack = (own - 1.0) * b * (1.0 if b >= 0 else own)
        bound[v] = slack * rest - own * (a * explained + min(room, RULED_OUT) * rest)
    for i in range(size):
        bound[parents[i]] = 1.0
    bound[child] = 1.0

    count = size
    for v in range(p):
        moves[count] = v
        count += (bound[v] <= 0) & addable[v]
    for i in range(size, count):
        v = moves[i]
        own = max(left[v] + ridge, LEAST_VARIANCE)
        work[RESIDUAL, i] = max(variance - covariance[v] * covariance[v] / own, LEAST_VARIANCE)
        work[DETERMINANT, i] = own
    return count


@kernel
def _condition_on(linear: Linear, child: int, parents: Ints, size: int) -> None:
    """Bring `rows` and `left` to these parents, keeping the rows that still apply."""
    state, ridges = linear.state, linear.terms[RIDGE]
    depth = 0
    if ridges[state[_CHILD]] == ridges[child]:
        while depth < min(size, state[_DEPTH]) and state[_FACTORED + depth] == parents[depth]:
            depth += 1
    for i in range(depth, size):
        extend_rows(linear.correlation, parents[i], i, linear.rows, linear.left, ridges[child])
        state[_FACTORED + i] = parents[i]
    state[_DEPTH], state[_CHILD] = size, child
