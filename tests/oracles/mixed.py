"""Tables with categories, and their scores and tests as the papers write them."""

import math
from collections import Counter
from itertools import combinations

import numpy as np

import causalkit as ck


def draw(logits, rng):
    return (logits + rng.gumbel(size=logits.shape)).argmax(axis=1)


def words(codes, prefix="level"):
    return np.array([f"{prefix}_{chr(97 + k // 26)}{chr(97 + k % 26)}" for k in codes])


def categories(rows=300, seed=0, levels=(3, 4, 3, 2)):
    """a -> c <- b and c -> d, in words."""
    rng = np.random.default_rng(seed)
    a, b = (rng.integers(count, size=rows) for count in levels[:2])
    pull = [2.5 * (each[:, None] % levels[2] == np.arange(levels[2])) for each in (a, b)]
    c = draw(sum(pull), rng)
    d = draw(2.5 * (c[:, None] % levels[3] == np.arange(levels[3])), rng)
    return dict(zip("abcd", map(words, (a, b, c, d)), strict=True))


def mixed(rows=300, seed=0):
    """a -> y <- x, y -> z and a -> b, where a and b are words, and no line follows their order."""
    rng = np.random.default_rng(seed)
    a, (x, y, z) = rng.integers(3, size=rows), rng.normal(size=(3, rows))
    y += np.array([0, 2.5, 0.5])[a] + x
    b = draw(2.5 * (a[:, None] == np.arange(4)), rng)
    return {"a": words(a), "b": words(b), "x": x, "y": 10 * y + 50, "z": z + y}


def families(names, most=3):
    return [
        (child, parents)
        for child in names
        for size in range(most + 1)
        for parents in combinations([name for name in names if name != child], size)
    ]


def queries(names, most=2):
    return [
        (x, y, given)
        for x, y in combinations(names, 2)
        for size in range(most + 1)
        for given in combinations([name for name in names if name not in (x, y)], size)
    ]


def costs(scorer, data, asked):
    at = data.names.index
    children, parents = [at(y) for y, _ in asked], [list(map(at, each)) for _, each in asked]
    return ck.bind("scorer", scorer, data).costs(children, parents)


def p_values(test, data, asked):
    at = data.names.index
    x, y, given = zip(*((at(x), at(y), list(map(at, z))) for x, y, z in asked), strict=True)
    return ck.bind("test", test, data)(ck.Queries.of(data, x, y, given))


def _length(table):
    return len(next(iter(table.values())))


def tally(table, names):
    return Counter(tuple(table[name][i] for name in names) for i in range(_length(table)))


def _cells(table, names):
    return math.prod(len(set(table[name])) for name in names)


def dummies(table, names):
    """An intercept, each number, and all the levels but one of each column of words."""
    blocks = [
        each[:, None] == np.unique(each)[1:] if each.dtype.kind == "U" else each
        for each in map(table.get, names)
    ]
    return np.column_stack([np.ones(_length(table)), *blocks])


def bdeu(table, child, parents, size=1.0):
    """Heckerman, Geiger and Chickering (1995), as a cost."""
    cost = 0.0
    for names, sign in ((parents, 1), ((*parents, child), -1)):
        prior = size / _cells(table, names)
        for count in tally(table, names).values():
            cost += sign * (math.lgamma(prior + count) - math.lgamma(prior))
    return cost


def log_likelihood(table, names):
    """A joint table, and Gaussians with additive means and one covariance; and its parameters."""
    counted = [name for name in names if table[name].dtype.kind == "U"]
    numbers, n = [name for name in names if name not in counted], _length(table)
    value = sum(count * math.log(count / n) for count in tally(table, counted).values())
    parameters = _cells(table, counted) - 1
    if numbers:
        x, y = dummies(table, counted), np.column_stack([table[name] for name in numbers])
        left = y - x @ np.linalg.lstsq(x, y)[0]
        covariance = left.T @ left / n
        value -= n / 2 * np.linalg.slogdet(2 * math.pi * covariance).logabsdet
        value -= np.sum(left @ np.linalg.inv(covariance) * left) / 2
        parameters += len(numbers) * x.shape[1] + math.comb(len(numbers) + 1, 2)
    return value, parameters


def bic(table, child, parents, penalty=1.0):
    """Schwarz (1978), as a cost: of the family's joint model, less that of the parents'."""
    fit, parameters = np.subtract(
        log_likelihood(table, (*parents, child)), log_likelihood(table, parents)
    )
    return penalty * parameters * math.log(_length(table)) / 2 - fit


def g_squared(table, x, y, given):
    """The statistic, and its degrees of freedom from the levels that occur in each stratum."""
    strata, xs, ys = (tally(table, (*given, *more)) for more in ((), (x,), (y,)))
    statistic = sum(
        2 * count * math.log(count * strata[(*z,)] / (xs[(*z, a)] * ys[(*z, b)]))
        for (*z, a, b), count in tally(table, (*given, x, y)).items()
    )
    rows, columns = (Counter(key[:-1] for key in each) for each in (xs, ys))
    return statistic, sum((rows[z] - 1) * (columns[z] - 1) for z in strata)
