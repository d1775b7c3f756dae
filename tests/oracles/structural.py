"""A random structural model whose true effects are found by setting a cause and drawing again."""

import numpy as np

import causalkit as ck


class Structural:
    """Variables x0, x1 and so on, in causal order. Each number is standardised as it is made."""

    def __init__(self, seed, variables=10, degree=3, weights=(0.4, 1), categories=0, curves=False):
        rng = np.random.default_rng(seed)
        self.names = [f"x{at}" for at in rng.permutation(variables)]
        linked = np.triu(rng.random((variables,) * 2) < degree / (variables - 1), 1)
        self.parents = [np.flatnonzero(each).tolist() for each in linked.T]
        self.levels = np.where(rng.random(variables) < categories, rng.integers(2, 5, variables), 0)
        self.terms = [
            [self._term(rng, a, b, weights, curves) for a in self.parents[b]]
            for b in range(variables)
        ]
        self.scales = {}
        self.population = self._noise(20_000, rng)
        self.observed = self._run(self.population)
        arrows = [(self.names[a], self.names[b]) for a, b in np.argwhere(linked)]
        self.dag = ck.Graph(self.names, arrows)

    def _term(self, rng, parent, child, weights, curves):
        width, size = max(self.levels[child], 1), rng.uniform(*weights)
        if self.levels[parent]:
            table = size * rng.normal(size=(self.levels[parent], width)) * 1.5
            return lambda x: table[x.astype(int)]
        slopes = size * (rng.normal(size=width) * 1.5 if width > 1 else rng.choice([-1, 1], 1))
        shift, shape = rng.normal(0, 0.5), rng.integers(4) if curves else 0
        curve = [
            lambda x: x,
            lambda x: 1.5 * np.tanh(2 * (x - shift)),
            lambda x: 1.5 * np.sin(1.5 * x + 3 * shift),
            lambda x: 2 * np.sqrt(1 + (x - shift) ** 2),
        ][shape]
        return lambda x: curve(x)[:, None] * slopes

    def _noise(self, rows, rng):
        return [
            rng.gumbel(size=(rows, count)) if count else rng.normal(size=(rows, 1))
            for count in self.levels
        ]

    def _run(self, noise, fixed=None):
        values = []
        for at, terms in enumerate(self.terms):
            if fixed and at in fixed:
                values.append(fixed[at] + np.zeros(len(noise[0])))
                continue
            pairs = zip(terms, self.parents[at], strict=True)
            sums = noise[at] + sum(term(values[parent]) for term, parent in pairs)
            mean, sd = self.scales.setdefault(at, (sums.mean(), sums.std()))
            values.append(sums.argmax(axis=1) if self.levels[at] else (sums[:, 0] - mean) / sd)
        return values

    def sample(self, rows, seed=0, missing=0.0):
        import polars

        rng, columns = np.random.default_rng([seed, 1]), {}
        for at, values in enumerate(self._run(self._noise(rows, rng))):
            cells = np.array(list("abcd"))[values] if self.levels[at] else values
            columns[self.names[at]] = np.where(rng.random(rows) < missing, None, cells).tolist()
        return polars.DataFrame(columns)

    def effect(self, cause, effect, change=None, outcome=None):
        """With the same noise under both settings, so that little chance is left."""
        x, y = self.names.index(cause), self.names.index(effect)
        if not self.dag.path(cause, effect):
            return 0.0
        if change is None:
            change = self.observed[x], self.observed[x] + 1
        elif self.levels[x]:
            change = map("abcd".index, change)
        before, after = (self._run(self.population, {x: value})[y] for value in change)
        if outcome is not None:
            before, after = (each == "abcd".index(outcome) for each in (before, after))
        return after.mean() - before.mean()
