"""Counting the marks that sampled DAGs give each pair."""

from collections import Counter, defaultdict
from collections.abc import Iterable

import attrs
import numpy as np

import causalkit as ck

FORWARD, BACKWARD, LINE, ABSENT = range(4)  # marks of a pair (a, b) with a < b


def marks_of(pattern: ck.Pattern) -> ck.Ints:
    """A pattern as sorted codes: (a * p + b) * 3 + mark, for each adjacent pair."""
    p = len(pattern)
    codes = [
        (a * p + b) * 3 if a < b else (b * p + a) * 3 + BACKWARD
        for b, parents in enumerate(pattern.parents)
        for a in parents
    ]
    codes += [
        (a * p + b) * 3 + LINE for a, ends in enumerate(pattern.undecided) for b in ends if a < b
    ]
    return np.sort(np.array(codes, dtype=np.int64))


def edges_of(codes: ck.Ints, p: int) -> ck.Ints:
    """As `Problem.report_graphs` takes them."""
    (a, b), marks = np.divmod(codes // 3, p), codes % 3
    turned = marks == BACKWARD
    return np.column_stack([np.where(turned, b, a), np.where(turned, a, b), marks == LINE])


def pattern_of(codes: Iterable[int], p: int) -> ck.Pattern:
    edges = [(*divmod(code // 3, p), code % 3) for code in codes]
    arrows = [(a, b) if mark == FORWARD else (b, a) for a, b, mark in edges if mark != LINE]
    return ck.Pattern(p, arrows, [(a, b) for a, b, mark in edges if mark == LINE])


@attrs.define
class Tally:
    """The weight of each class seen. A class keeps the directions that are settled within it."""

    problem: ck.Problem
    scorer: ck.BoundScorer
    best: ck.Pattern  # one good DAG, which does not depend on the seed
    telling: ck.Bools
    weights: dict[bytes, float] = attrs.Factory(lambda: defaultdict(float))

    def class_of(self, dag: ck.Pattern) -> bytes:
        pattern = dag.equivalence_class()
        self.problem.settle(pattern, dag, self.telling)
        return marks_of(pattern).tobytes()

    def add(self, dag: ck.Pattern, weight: float) -> None:
        self.weights[self.class_of(dag)] += weight

    def classes(self) -> list[tuple[ck.Ints, float]]:
        """Each class's codes and share, the most probable first."""
        total = sum(self.weights.values())
        ranked = sorted(
            self.weights.items(), key=lambda item: (-round(item[1] / total, 9), item[0])
        )
        return [(np.frombuffer(key, dtype=np.int64), weight / total) for key, weight in ranked]

    def shares(self) -> tuple[ck.Ints, ck.Floats]:
        """The pairs a * p + b that were ever adjacent, and the shares of their four marks."""
        classes = self.classes()
        codes = np.concatenate([each for each, _ in classes])
        weights = np.repeat([share for _, share in classes], [len(each) for each, _ in classes])
        pairs, where = np.unique(codes // 3, return_inverse=True)
        shares = np.bincount(where * 4 + codes % 3, weights, 4 * len(pairs)).reshape(-1, 4)
        shares[:, ABSENT] = 1 - shares.sum(axis=1)
        return pairs, np.clip(shares.round(9), 0, 1)

    def pooled_with(self, others: Iterable["Tally"]) -> "Tally":
        weights = Counter(self.weights)
        for other in others:
            weights.update(other.weights)
        return attrs.evolve(self, weights=dict(weights))
