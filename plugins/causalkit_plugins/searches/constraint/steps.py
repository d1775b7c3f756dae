"""PC, IC and FCI: one way to find the skeleton and its colliders, and three to go on from there."""

from typing import Literal

import causalkit as ck
from causalkit_plugins.searches.constraint import reasons
from causalkit_plugins.searches.constraint.choices import ColliderRule, Method
from causalkit_plugins.searches.constraint.colliders import ColliderTests, draw_colliders
from causalkit_plugins.searches.constraint.possible_d_sep import thin_by_possible_d_sep
from causalkit_plugins.searches.constraint.skeleton import Skeleton
from causalkit_plugins.searches.constraint.tester import Tester

_RULES: dict[Method, Literal["meek", "pearl-verma", "zhang"]] = {
    "pc": "meek",
    "ic": "pearl-verma",
    "fci": "zhang",
}


def find_graph(
    problem: ck.Problem, method: Method, alpha: float | None, depth: int | None, rule: ColliderRule
) -> ck.Graph:
    hidden, expired = method != "pc", problem.expired
    skeleton = Skeleton(Tester(problem, alpha, depth), hidden)
    skeleton.thin()
    marks, tests = skeleton.marks(), ColliderTests(skeleton, rule)
    evidence = tests.weigh_unshielded(marks)
    if hidden and not expired() and thin_by_possible_d_sep(skeleton, evidence):
        marks, tests = skeleton.marks(), ColliderTests(skeleton, rule)
        evidence = tests.weigh_unshielded(marks)
    # Tests that were cut short support no arrow, so only those of the knowledge remain.
    if not expired():
        draw_colliders(marks, evidence, rule, expired)
        ck.orient(marks, _RULES[method], tests.are_colliders, expired)
    reasons.record_tests(problem, skeleton)
    reasons.record_marks(problem, marks)
    if hidden:
        return marks.pag()
    pattern, names = marks.pattern(), problem.data.names
    if expired():
        return ck.Graph.from_pattern(pattern, names, "pdag")
    if any(pattern.undecided):
        return ck.Graph.from_pattern(pattern, names)
    # With every edge directed, it still claims no more than a class.
    return ck.Graph.from_pattern(pattern, names, "cpdag" if pattern.is_class() else "pdag")
