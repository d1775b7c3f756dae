"""Graphs with hidden causes, and the PAG that each shows under the knowledge."""

from typing import NamedTuple

import numpy as np

import causalkit as ck

Pair = tuple[int, int]
Pag = dict[Pair, str]  # for each adjacent pair a < b, the mark read from a to b


class Mixed(NamedTuple):
    """An acyclic directed mixed graph. A pair may have both an arrow and a hidden cause."""

    arrows: frozenset[Pair]
    spouses: frozenset[Pair]  # lower number first

    def with_causes(self, p: int) -> ck.Pattern:
        """A DAG that has one more node for each pair of spouses."""
        hidden = [(p + i, end) for i, pair in enumerate(sorted(self.spouses)) for end in pair]
        return ck.Pattern(p + len(self.spouses), [*self.arrows, *hidden])


def confoundable(problem: ck.Problem) -> ck.Bools:
    """The pairs that the knowledge lets share a hidden cause."""
    pairs: ck.Bools = np.equal.outer(problem.exogenous, problem.exogenous) & ~problem.apart
    # Columns with no possible cause that are kept apart, as earlier time steps are, may be
    # correlated all the same. The model is one of the other columns, given those.
    given = np.asarray(~problem.candidates.any(axis=0) & problem.apart.any(axis=0))
    pairs &= ~(given[:, None] | given)
    np.fill_diagonal(pairs, False)
    return pairs


class Pags:
    """Works out each graph's PAG once."""

    def __init__(self, problem: ck.Problem) -> None:
        self.problem, self.confoundable = problem, confoundable(problem)
        self._known: dict[Mixed, Pag] = {}
        self._no_pairs = np.zeros(problem.apart.shape, dtype=bool)
        self._has_bans = np.count_nonzero(~problem.candidates) > problem.data.p

    def of(self, graph: Mixed) -> Pag:
        if graph not in self._known:
            self._known[graph] = self._marks(graph).by_pair()
        return self._known[graph]

    def marks_behind(self, pag: Pag) -> ck.Marks:
        """One of these PAGs, with the reason for each mark."""
        return self._marks(next(graph for graph, each in self._known.items() if each is pag))

    def _marks(self, graph: Mixed) -> ck.Marks:
        """A hidden cause that would induce an edge against the knowledge is left out."""
        problem = self.problem
        while True:
            dag, known = graph.with_causes(problem.data.p), (problem.required, problem.candidates)
            marks = ck.true_marks(
                dag, problem.data.names, *known, self._no_pairs, exogenous=problem.exogenous
            )
            if not graph.spouses or not (ends := self._against_knowledge(dag, marks)):
                return marks
            near = [pair for pair in graph.spouses if ends.intersection(pair)]
            culprit = max(near or graph.spouses, key=lambda pair: (ends.issuperset(pair), pair))
            graph = Mixed(graph.arrows, graph.spouses - {culprit})

    def _against_knowledge(self, dag: ck.Pattern, marks: ck.Marks) -> set[int]:
        """The ends of the edges that it rules out."""
        if not self._has_bans:
            return set()
        problem, pairs = self.problem, [(a, b) for a, ends in enumerate(marks.around) for b in ends]
        banned = [pair for pair in pairs + marks.dropped if not problem.candidates[pair]]
        return {end for pair in banned if problem.apart[pair] or dag.path(*pair) for end in pair}

    def nearest(self, marks: Pag) -> Pag | None:
        """The PAG of a graph that has these marks: the same marks, if they are a PAG already.

        Circles become tails, and `o-o` edges are directed with no new collider (Zhang 2008).
        """
        problem, pattern, spouses = self.problem, ck.Pattern(self.problem.data.p), []
        for (a, b), mark in marks.items():
            ways = [(x, y) for x, y, end in ((a, b, mark[0]), (b, a, mark[2])) if end in "o-"]
            ways = [way for way in ways if problem.candidates[way]]
            if len(ways) == 2:
                pattern.join(a, b)
            elif ways:
                pattern.orient(*ways[0])
            elif self.confoundable[a, b]:
                spouses.append((a, b))
        if pattern.cycle():
            return None
        dag = pattern.extended()
        for a, b in list(dag.lines()):
            dag.orient(*((b, a) if dag.path(b, a) else (a, b)))
        return None if dag.cycle() else self.of(Mixed(frozenset(dag.arrows()), frozenset(spouses)))
