"""A plugin from outside: Poisson regression as a mechanism for counts, by public names alone."""

import attrs
import numpy as np
from scipy.special import gammaln

import causalkit as ck


def counts_in(data):
    """Whether each variable is a count."""
    values = data.view(ck.completed)
    is_number = np.array([data.kinds[name] == "number" for name in data.names])
    return is_number & (values == abs(values.round())).all(axis=0) & (values.max(axis=0) > 1)


def features(data, parents, values):
    """An intercept, then dummies for a category, log(1 + x) for a count and x for the rest."""
    blocks = [np.ones(len(values))]
    for parent, column, seen in zip(
        parents, values.T, data.view(ck.completed).T[parents], strict=True
    ):
        name = data.names[parent]
        if data.kinds[name] == "category":
            blocks += [column == level for level in range(len(data.levels[name]))]
            continue
        if data.view(counts_in)[parent]:
            column, seen = np.log1p(np.maximum(column, 0)), np.log1p(seen)
        blocks.append((column - seen.mean()) / seen.std())
    return np.column_stack(blocks)


@attrs.frozen
class Regression:
    data: ck.Data
    parents: ck.Ints
    weights: ck.Floats
    cost: float

    @classmethod
    def fit(cls, data, child, parents):
        """Newton's method under a N(0, 1) prior, and Laplace's approximation to the evidence."""
        values, parents = data.view(ck.completed), np.array(parents, dtype=int)
        x, y = features(data, parents, values[:, parents]), values[:, child]
        rate, target = y + 0.5, np.log(y + 0.5)
        for _ in range(8):
            information = x.T * rate @ x + np.eye(x.shape[1])
            weights = np.linalg.solve(information, x.T @ (rate * target))
            rate = np.exp(x @ weights)
            target = x @ weights + y / rate - 1
        cost = (rate - y * (x @ weights) + gammaln(y + 1)).sum() - len(y) * np.log(y.std())
        cost += (weights @ weights + np.linalg.slogdet(information)[1]) / 2
        return cls(data, parents, weights, cost)

    def predict(self, parents):
        return np.exp(features(self.data, self.parents, parents) @ self.weights)

    def sample(self, parents, rng):
        return rng.poisson(self.predict(parents))

    def __str__(self):
        return "a Poisson regression"


@ck.register("scorer", "poisson")
@ck.each_family
def poisson(family):
    """Poisson regression with a log link, for a child that is a count."""
    if not family.data.view(counts_in)[family.child]:
        return np.inf
    return Regression.fit(family.data, family.child, family.parents).cost


poisson.kinds = ck.ANY_KIND
poisson.needs_rows = poisson.directed = True
poisson.mechanism = Regression.fit
