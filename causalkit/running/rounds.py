"""Searching a table of several environments: the graph and the changes, each given the other."""

import gc
from collections.abc import Callable
from copy import deepcopy

from causalkit.experiments.findings import ASSUMPTION, record
from causalkit.experiments.study import Assumed, Study
from causalkit.graph.graph import Graph
from causalkit.graph.pattern import Pattern
from causalkit.parts.problem import Problem
from causalkit.parts.trace import Trace

_MOST_ROUNDS = 4  # by then only changes at even odds still come and go


def in_rounds(
    study: Study, search: Callable[[Trace, Assumed], tuple[Graph, Problem]], before: Trace
) -> tuple[Graph, Trace]:
    """Search again while the graph shows changes that the search was not told of."""
    names = study.data.names

    def one_round(assumed: Assumed, left: int) -> Assumed | tuple[Graph, Trace]:
        graph, problem = search(trace := deepcopy(before), assumed)
        dag = graph.to_pattern(names).extended()
        if "dag" in trace.details:
            dag = Pattern(len(names), trace.details["dag"])
        found, revised = study.revised(assumed, dag, last=left == 1)
        if revised and left and not problem.expired():
            return revised
        record(study, problem, graph, dag, assumed, found, trace)
        trace.scorer = problem.scorer
        trace.assumptions.append(ASSUMPTION)
        return graph, trace

    outcome: Assumed | tuple[Graph, Trace] = study.first()
    left = _MOST_ROUNDS
    while isinstance(outcome, Assumed):
        if outcome.pilot:  # the last round's scorer may be large, and refers to itself
            gc.collect()
        outcome = one_round(outcome, left := left - 1)
    return outcome
