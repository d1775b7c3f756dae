"""Categories that are one column under two sets of labels, such as a code and its name.

Swapping two of them changes no score. A chain cannot move many edges from one to the other at once,
so its draws are swapped here instead.
"""

import math
from collections import defaultdict
from itertools import combinations

import attrs
import numpy as np

import causalkit as ck
from causalkit_plugins.searches.sampling.tally import LINE, Tally

_MOST_TURNS = 12  # which is exact for groups of up to four


def copies_in(problem: ck.Problem) -> list[list[int]]:
    """Groups of such columns that the knowledge treats alike."""
    data, alike = problem.data, defaultdict(list)
    if not data.has_rows or data.environments:
        return []
    for at, name in enumerate(data.names):
        if data.kinds[name] == "category":
            codes = np.nan_to_num(data.values[:, at] + 1).astype(np.int64)
            counts = np.bincount(codes)
            alike[np.sort(counts[counts > 0]).tobytes()].append(at)
    groups: dict[bytes, list[int]] = {}
    for members in alike.values():
        labelled = defaultdict(list)
        for at in members if len(members) > 1 else ():
            _, firsts, codes = np.unique(data.values[:, at], return_index=True, return_inverse=True)
            labelled[firsts[codes].tobytes()].append(at)
        groups |= labelled
    return [
        each
        for each in groups.values()
        if len(each) > 1 and all(_interchangeable(problem, *pair) for pair in combinations(each, 2))
    ]


def _interchangeable(problem: ck.Problem, a: int, b: int) -> bool:
    swap = np.arange(problem.data.p)
    swap[[a, b]] = b, a
    return all(
        np.array_equal(each, each[np.ix_(swap, swap)])
        for each in (problem.candidates, problem.required)
    )


def shared_out(tally: Tally, groups: list[list[int]]) -> Tally:
    """With each class's weight spread over the rotations of every group."""
    p, turns = tally.problem.data.p, math.lcm(*map(len, groups))
    weights: dict[bytes, float] = defaultdict(float)
    classes = tally.classes()
    for turn in range(min(turns, _MOST_TURNS)):
        to = np.arange(p)
        for group in groups:
            to[group] = np.roll(group, turn)
        for codes, share in classes:
            (a, b), marks = to[np.array(np.divmod(codes // 3, p))], codes % 3
            marks = np.where((a > b) & (marks != LINE), 1 - marks, marks)
            moved = (np.minimum(a, b) * p + np.maximum(a, b)) * 3 + marks
            weights[np.sort(moved).tobytes()] += share
    return attrs.evolve(tally, weights=weights)
