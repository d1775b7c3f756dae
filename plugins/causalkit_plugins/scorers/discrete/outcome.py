"""From the probabilities of a discrete child's codes to predictions and draws of its values."""

from collections.abc import Callable

import attrs
import numpy as np

import causalkit as ck
from causalkit_plugins.scorers.encoding.column import Column


@attrs.frozen(eq=False)
class Discrete:
    """A mechanism, from `log_odds`: for rows of parents, one value a code, up to a constant."""

    words: str
    column: Column
    cuts: ck.Floats
    levels: int  # that the table declares, or 0 for a number
    log_odds: Callable[[ck.Floats], ck.Floats]

    def _probabilities(self, parents: ck.Floats) -> ck.Floats:
        """Of each distinct value. Those that share a code keep their proportions."""
        logs = self.log_odds(parents)
        odds = np.exp(logs - logs.max(axis=1, keepdims=True))
        bins, shares = (
            self.cuts.searchsorted(self.column.distinct),
            self.column.shares_within(self.cuts),
        )
        return np.asarray((odds / odds.sum(axis=1, keepdims=True))[:, bins] * shares)

    def predict(self, parents: ck.Floats) -> ck.Floats:
        if not self.levels:
            return self._probabilities(parents) @ self.column.distinct
        probabilities = np.zeros((len(parents), self.levels))
        probabilities[:, self.column.distinct.astype(np.int64)] = self._probabilities(parents)
        return probabilities

    def sample(self, parents: ck.Floats, rng: np.random.Generator) -> ck.Floats:
        passed = self._probabilities(parents).cumsum(axis=1)[:, :-1] < rng.random((len(parents), 1))
        return np.asarray(self.column.distinct[passed.sum(axis=1)])

    def __str__(self) -> str:
        return self.words


def log_table(
    codes: ck.Ints, margins: list[tuple[int, ck.Floats]], values: ck.Floats, prior: ck.Floats
) -> Callable[[ck.Floats], ck.Floats]:
    """Log counts by configuration, plus the `prior`. Each margin is a parent, with its cuts."""

    def keys(rows: ck.Floats) -> list[tuple[int, ...]]:
        columns = [cuts.searchsorted(rows[:, at]).tolist() for at, cuts in margins]
        return list(zip([0] * len(rows), *columns, strict=True))

    places: dict[tuple[int, ...], int] = {}
    seen = [places.setdefault(key, len(places)) for key in keys(values)]
    counts = np.zeros((len(places) + 1, codes.max() + 1))  # the last row is for any not seen
    np.add.at(counts, (np.array(seen), codes), 1)
    logs = np.log(counts + prior)
    return lambda rows: np.asarray(logs[[places.get(key, -1) for key in keys(rows)]])
