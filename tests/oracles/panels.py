"""Tables whose rows depend on each other, made from a random linear model."""

import numpy as np
import pandas as pd

from causalkit.evaluation import random_model


class Model:
    """Ten variables with about nine edges, whose noise can be replaced."""

    def __init__(self, seed, variables=10):
        self.rng = rng = np.random.default_rng(seed)
        self.graph = random_model(variables, degree=1.8, seed=seed).graph
        self.names = list(self.graph.nodes)
        sizes = rng.uniform(0.5, 1, (variables,) * 2) * rng.choice([-1, 1], (variables,) * 2)
        self.mixing = np.linalg.inv(np.eye(variables) - self.graph.to_adjacency() * sizes)

    def noise(self, *shape):
        return self.rng.standard_normal((*shape, len(self.names)))

    def frame(self, noise, added=0, **more):
        rows = noise.reshape(-1, len(self.names)) @ self.mixing + added
        return pd.DataFrame(rows, columns=self.names).assign(**more)

    def grouped(self, groups, size, name="patient_id"):
        """Each group has means of its own, and they go together."""
        means = self.noise(groups) + self.rng.standard_normal((groups, 1))
        codes = np.repeat(np.arange(groups), size)
        return self.frame(self.noise(groups * size), means[codes], **{name: codes + 101})

    def growing(self, groups, size, spread, memory=0):
        """Each group has a level and a slope of its own in each column. The slopes go together."""
        slopes = spread * (self.noise(groups, 1) + self.rng.standard_normal((groups, 1, 1)))
        added = self.noise(groups, 1) + slopes * np.arange(size)[:, None]
        noise = autoregressive(self.noise(groups, size + 20), memory)[:, 20:]
        keys = {"patient_id": np.repeat(range(groups), size), "visit": [*range(size)] * groups}
        return self.frame(noise, added.reshape(groups * size, -1), **keys)

    def mistakes(self, graph):
        """The false and the missing adjacencies among the model's own variables."""
        found = {frozenset(edge[:2]) for edge in graph.edges if {*edge[:2]} <= {*self.names}}
        true = {frozenset(edge[:2]) for edge in self.graph.edges}
        return len(found - true), len(true - found)


def days(count):
    return pd.date_range("2015-01-01", periods=count)


def autoregressive(noise, memory):
    """Along the last axis but one."""
    rows = np.array(noise, dtype=float)
    for step in range(1, rows.shape[-2]):
        rows[..., step, :] += memory * rows[..., step - 1, :]
    return rows


def short_panel(rng, firms=300, years=6, memory=0.5):
    """Five series with correlated levels. Only a:1 --> b and b --> c, beside each own past."""
    rows = rng.standard_normal((firms, years + 30, 5))
    for year in range(1, years + 30):
        rows[:, year] += memory * rows[:, year - 1]
        rows[:, year, 1] += 0.5 * rows[:, year - 1, 0]
        rows[:, year, 2] += 0.5 * rows[:, year, 1]
    rows = rows[:, 30:] + 2 * rng.standard_normal((firms, 1, 5)) + rng.normal(size=(firms, 1, 1))
    frame = pd.DataFrame(rows.reshape(-1, 5), columns=list("abcde"))
    return frame.assign(
        firm=np.repeat(range(firms), years), year=[*range(2010, 2010 + years)] * firms
    )
