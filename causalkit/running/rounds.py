"""Searching a table of several environments: the graph and the changes, each given the other."""

import gc
from collections.abc import Callable
from copy import deepcopy

from causalkit.experiments.assumed import Assumed
from causalkit.experiments.findings import ASSUMPTION, record
from causalkit.experiments.study import Study
from causalkit.graph.graph import Graph
from causalkit.graph.pattern import Pattern
from causalkit.parts.problem import Problem
from causalkit.parts.trace import Trace

_MOST_ROUNDS = 4  # by then only changes at even odds still come and go


def in_rounds(
    study: Study, search: Callable[[Trace, Assumed], tuple[Graph, Problem]], before: Trace
) -> tuple[Graph, Trace]:
    """Search again while the graph shows changes that the search was not told of."""
    names, first = study.data.names, study.first()

    def searched(assumed: Assumed) -> Pattern:
        return search(deepcopy(before), assumed)[0].to_pattern(names)

    def one_round(assumed: Assumed, left: int) -> Assumed | tuple[Graph, Trace]:
        graph, problem = search(trace := deepcopy(before), assumed)
        dag = (pattern := graph.to_pattern(names)).extended()
        if assumed is first and not problem.expired():
            selected = study.selected(first, pattern, searched)
            if selected and not problem.expired():
                return one_round(selected, left)
        if "dag" in trace.details:
            dag = Pattern(len(names), trace.details["dag"])
        found, revised = study.revised(assumed, dag, last=left == 1)
        if revised and left and not problem.expired():
            return revised
        record(study, problem, graph, dag, assumed, found, trace)
        trace.scorer = problem.scorer
        trace.assumptions.append(ASSUMPTION)
        return graph, trace

    outcome: Assumed | tuple[Graph, Trace] = first
    left = _MOST_ROUNDS
    while isinstance(outcome, Assumed):
        if outcome.pilot:  # the last round's scorer may be large, and refers to itself
            gc.collect()
        outcome = one_round(outcome, left := left - 1)
    return outcome
