"""Graphs that are drawn from a posterior or from resamples, and DAGs drawn from a graph."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, Self

import attrs
import numpy as np
from numpy.typing import ArrayLike

from causalkit.arrays import Ints
from causalkit.graph.graph import Graph
from causalkit.graph.pattern import Pair, Pattern

MOST_DRAWS = 100  # leaves two or three in each tail of a 95% interval
_MARKS = ("-->", "---", "<->", "o->", "o-o")


def thinned(weights: Sequence[float], count: int) -> Ints:
    """How many of `count` draws each item gets, by systematic resampling."""
    marks = np.floor(np.cumsum(weights) / np.sum(weights) * count + 0.5)
    return np.asarray(np.diff(marks, prepend=0.0), dtype=np.int64)


@attrs.frozen(eq=False)
class Draws:
    """Graphs with the number of times that each was drawn. An edge is held as one number."""

    names: tuple[str, ...]
    counts: tuple[int, ...]
    codes: tuple[Ints, ...]

    @classmethod
    def of(
        cls, names: Sequence[str], weighted: Iterable[tuple[Pattern | Graph | Ints, float]]
    ) -> Self:
        at = {name: index for index, name in enumerate(names)}
        codes, weights = [], []
        for graph, weight in weighted:
            edges: ArrayLike
            if isinstance(graph, Graph):
                edges = [(at[a], at[b], _MARKS.index(mark)) for a, b, mark in graph.edges]
            elif isinstance(graph, Pattern):
                edges = [(a, b, 0) for a, b in graph.arrows()] + [
                    (a, b, 1) for a, b in graph.lines()
                ]
            else:
                edges = graph
            places = len(at) * len(_MARKS), len(_MARKS), 1
            codes.append(np.sort(np.asarray(edges, dtype=np.int64).reshape(-1, 3) @ places))
            weights.append(weight)
        counts = thinned(weights, MOST_DRAWS).tolist()
        kept = [at for at, count in enumerate(counts) if count]
        return cls(tuple(names), tuple(counts[i] for i in kept), tuple(codes[i] for i in kept))

    def patterns(self) -> Iterator[tuple[Pattern, int]]:
        for codes, count in zip(self.codes, self.counts, strict=True):
            edges = self._edges(codes)
            arrows, lines = ([(a, b) for a, b, mark in edges if mark == kind] for kind in (0, 1))
            yield Pattern(len(self.names), arrows, lines), count

    def pags(self) -> Iterator[tuple[Graph, int]]:
        names = self.names
        for codes, count in zip(self.codes, self.counts, strict=True):
            edges = [(names[a], names[b], _MARKS[mark]) for a, b, mark in self._edges(codes)]
            yield Graph(names, edges, "pag"), count

    def moved(self, names: Sequence[str], pairs: Callable[[int, int], list[Pair]]) -> Self:
        """The draws over other variables. `pairs` gives those that each edge then joins."""
        seen = np.unique(np.concatenate(self.codes))
        made = [
            (at, (x * len(names) + y) * len(_MARKS) + mark)
            for at, (a, b, mark) in enumerate(self._edges(seen))
            for x, y in pairs(a, b)
        ]
        old, new = np.array(sorted(made, key=lambda each: each[1]), np.int64).reshape(-1, 2).T
        codes = []
        for each in self.codes:
            held = np.zeros(len(seen), dtype=bool)
            held[seen.searchsorted(each)] = True
            codes.append(new[held[old]])
        return type(self)(tuple(names), self.counts, tuple(codes))

    def joined(self, other: Self) -> Self:
        """Each draw with the edges of one of `other`, whose pairs are different ones."""
        mine, theirs = (np.repeat(range(len(x.counts)), x.counts) for x in (self, other))
        theirs = np.resize(np.random.default_rng(0).permutation(theirs), len(mine))
        both = Counter(zip(mine.tolist(), theirs.tolist(), strict=True))
        codes = (np.union1d(self.codes[a], other.codes[b]) for a, b in both)
        return type(self)(self.names, tuple(both.values()), tuple(codes))

    def to_dict(self) -> dict[str, Any]:
        """The edges that most draws share, and those in which each draw differs from them."""
        seen, times = np.unique(np.concatenate(self.codes), return_counts=True)
        shared = seen[2 * times > len(self.codes)]
        return {
            "names": list(self.names),
            "shared": shared.tolist(),
            "counts": list(self.counts),
            "differences": [np.setxor1d(shared, each).tolist() for each in self.codes],
        }

    @classmethod
    def from_dict(cls, saved: dict[str, Any]) -> Self:
        names, counts = tuple(map(str, saved["names"])), tuple(map(int, saved["counts"]))
        shared = np.array(saved["shared"], dtype=np.int64)
        codes = tuple(
            np.setxor1d(shared, np.array(each, np.int64)) for each in saved["differences"]
        )
        if len(codes) != len(counts) or min(counts) < 1 or sum(counts) > MOST_DRAWS:
            raise ValueError("its drawn graphs do not match their counts")
        a, b = np.divmod(np.concatenate(codes) // len(_MARKS), len(names))
        if ((a < 0) | (a >= len(names)) | (a == b)).any():
            raise ValueError("its drawn graphs have impossible edges")
        return cls(names, counts, codes)

    def _edges(self, codes: Ints) -> list[list[int]]:
        pairs, marks = np.divmod(codes, len(_MARKS))
        edges: list[list[int]] = np.transpose([*np.divmod(pairs, len(self.names)), marks]).tolist()
        return edges


@attrs.frozen
class Dag:
    """A DAG in little memory, for when a hundred are held at once."""

    parents: tuple[tuple[int, ...], ...]
    children: tuple[tuple[int, ...], ...] = attrs.field(eq=False)

    @classmethod
    def of(cls, pattern: Pattern) -> Self:
        parents = tuple(tuple(sorted(each)) for each in pattern.parents)
        return cls(parents, tuple(map(tuple, pattern.children)))

    def pattern(self) -> Pattern:
        arrows = ((a, b) for b, parents in enumerate(self.parents) for a in parents)
        return Pattern(len(self.parents), arrows)


def members(weighted: Iterable[tuple[Pattern, int]], toss_ups: Sequence[Pair] = ()) -> Counter[Dag]:
    """So many random DAGs of each pattern. A coin directs each of `toss_ups`, colliders or not."""
    found, rng = Counter[Dag](), np.random.default_rng(0)
    for pattern, count in weighted:
        if not any(pattern.undecided):
            found[Dag.of(pattern)] += count
            continue
        order = [node for node, ends in enumerate(pattern.undecided) if ends]
        for draw in range(count):  # each order is followed by its reverse, which evens out chance
            order = order[::-1] if draw % 2 else rng.permutation(order).tolist()
            found[Dag.of(_member(_tossed(pattern, toss_ups, rng), order, rng))] += 1
    return found


def _member(pattern: Pattern, order: Sequence[int], rng: "np.random.Generator") -> Pattern:
    """Each node in turn comes before its undecided neighbours, and Meek's rules do the rest.

    Random orders are uniform over the DAGs of a tree or a clique, and can give any DAG of a class.
    """
    dag = pattern.copy()
    dag.propagate()
    for node in order:
        if others := set(dag.undecided[node]):
            for other in others:
                dag.orient(node, other)
            dag.propagate(around=others.union(*(dag.undecided[other] for other in others)))
    return _tossed(pattern, list(pattern.lines()), rng) if dag.cycle() else dag


def _tossed(pattern: Pattern, lines: Sequence[Pair], rng: "np.random.Generator") -> Pattern:
    dag = pattern.copy() if lines else pattern
    for at in rng.permutation(len(lines)).tolist() if lines else ():
        a, b = lines[at] if rng.random() < 0.5 else lines[at][::-1]
        dag.orient(*((b, a) if dag.path(b, a) else (a, b)))
    return dag
