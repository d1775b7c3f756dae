"""Greedy equivalence search (Chickering 2002)."""

import math

import numpy as np

import causalkit as ck
from causalkit.kernels import Pricer, runner
from causalkit_plugins.searches.ges.steps import Phase, advance, new_phase
from causalkit_plugins.searches.shared.bursts import bursts
from causalkit_plugins.searches.shared.lists import as_dag


def improve(problem: ck.Problem, allowed: ck.Bools, start: ck.Pattern) -> ck.Pattern:
    """A DAG of the class that the phases reach from `start`."""
    phase = new_phase(start, allowed.copy(), problem.required)
    pricer = Pricer(problem.scorer, allowed, problem.max_parents)
    # Only a scorer that is not score-equivalent can lead the phases round in a circle.
    visited: set[bytes] = set()
    while (marks := np.flatnonzero(phase.graph.marks).tobytes()) not in visited:
        visited.add(marks)
        if not _run(problem, phase, pricer, inserting=True) and len(visited) > 1:
            break
        if not _run(problem, phase, pricer, inserting=False):
            break
    if phase.operators.abridged.any():
        problem.note(
            "GES met a large group of variables that were all linked with no direction, and "
            "tried only some of the ways to direct it. The 'boss' algorithm suits dense graphs."
        )
    return as_dag(phase.graph.parents)


def _run(problem: ck.Problem, phase: Phase, pricer: Pricer, inserting: bool) -> bool:
    """Run one phase to its end. True if it changed anything."""
    degrees, ceiling = phase.graph.parents.size, -math.inf
    before = degrees.sum()
    for burst in bursts(problem, "GES: edges", degrees):
        if ceiling < -burst.cheapest_edge:
            ceiling = -burst.cheapest_edge
            phase.stale[:] = True
        done = runner(advance, burst.steps)(
            phase, pricer.prices, inserting, burst.pricings, burst.edge_prices, ceiling
        )
        pricer.check()
        if done:
            break
    return bool(degrees.sum() != before)
