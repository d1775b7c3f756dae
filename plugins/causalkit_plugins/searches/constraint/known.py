"""What knowledge and filters settle before any test."""

import numpy as np

import causalkit as ck


def joinable(problem: ck.Problem, hidden: bool) -> ck.Bools:
    """The pairs that may be adjacent, with or without hidden causes."""
    allowed, candidates = problem.allowed_in_class, problem.candidates
    pairs = allowed | allowed.T
    if hidden:  # a hidden common cause needs neither arrow
        pairs |= ~(candidates | candidates.T | problem.apart)
        np.fill_diagonal(pairs, False)
    return pairs


def known_marks(problem: ck.Problem, edges: ck.Ints, rank: ck.Ints, hidden: bool) -> ck.Marks:
    """The edges, with the required arrows and an arrowhead against each banned one."""

    def strength(a: ck.Ints, b: ck.Ints) -> ck.Floats:
        return np.round(abs(problem.association[a, b]) / ck.MARGIN)

    marks = ck.Marks(problem.data.names, edges.tolist(), hidden, rank.tolist())
    marks.impose(problem.required, problem.candidates, strength)
    return marks
