"""DirectLiNGAM: order the variables by the shape of their noise, then choose their parents."""

import numpy as np

import causalkit as ck
from causalkit_plugins.searches.ges import phases
from causalkit_plugins.searches.lingam.entropy import any_non_gaussian, non_gaussian
from causalkit_plugins.searches.lingam.ordering import causal_order


def direct_lingam(problem: ck.Problem, alpha: float) -> ck.Graph:
    either_way = problem.allowed_in_class
    dag = phases.improve(problem, either_way, problem.start(either_way))
    if problem.expired():
        return problem.equivalence_class(dag)
    if not _has_shape(problem.data, dag, alpha / 10):
        problem.note(
            "The noise looks Gaussian, so LiNGAM has nothing to tell directions by. This is "
            "the graph of GES, with only the arrows that colliders and knowledge imply."
        )
        return problem.equivalence_class(dag)
    order = list(causal_order(problem))
    if problem.expired():
        return problem.equivalence_class(dag)
    return _pruned(problem, order, alpha)


def _pruned(problem: ck.Problem, order: list[int], alpha: float) -> ck.Graph:
    names, rank = problem.data.names, np.argsort(order)
    in_order = problem.allowed & (rank[:, None] < rank)
    dag = phases.improve(problem, in_order, problem.start(in_order))
    gaussian = ~non_gaussian(_residuals(problem.data, dag.parents), alpha)
    problem.details["order"] = [names[node] for node in order]
    problem.details["gaussian"] = [names[node] for node in np.flatnonzero(gaussian)]

    unordered = gaussian[:, None] & gaussian & ~problem.required
    one_way = problem.allowed & ~problem.candidates.T  # knowledge outranks the order
    allowed = np.where(unordered, problem.allowed_in_class, in_order | one_way)
    if (allowed != in_order).any():
        kept = ck.Pattern(len(dag), (arrow for arrow in dag.arrows() if not unordered[arrow]))
        dag = phases.improve(problem, allowed, kept)
    return _supported(problem, dag, allowed, unordered)


def _residuals(data: ck.Data, parents: list[set[int]]) -> ck.Floats:
    return ck.Families.of(data, range(data.p), parents).residuals


def _has_shape(data: ck.Data, dag: ck.Pattern, level: float) -> bool:
    """Whether the table differs from a Gaussian one, given a DAG found from covariances alone.

    An order chosen by the noise's shape would make even Gaussian residuals look odd. A line of the
    class may run either way, so each variable is also tried with none of its lines and with all.
    """
    pattern = dag.equivalence_class()
    widest = [
        arrows | lines for arrows, lines in zip(pattern.parents, pattern.undecided, strict=True)
    ]
    others = np.vstack([_residuals(data, pattern.parents), _residuals(data, widest)])
    return any_non_gaussian(_residuals(data, dag.parents), others, level)


def _supported(
    problem: ck.Problem, dag: ck.Pattern, allowed: ck.Bools, unordered: ck.Bools
) -> ck.Graph:
    """The DAG's class, with the arrows that the noise or the knowledge settles."""
    pattern = dag.equivalence_class()
    for a, b in dag.arrows():
        if not (unordered[a, b] or problem.required[a, b]) and problem.candidates[b, a]:
            problem.remark(a, b, f"The shape of the noise puts {problem.data.names[a]} first.")
        if problem.required[a, b] or not allowed[b, a]:
            pattern.orient(a, b)
    pattern.propagate()
    if doubtful := sum(unordered[a, b] for a, b in dag.arrows()):
        problem.note(
            f"The noise looks Gaussian at both ends of {doubtful} of the "
            f"{len(list(dag.arrows()))} edges, where LiNGAM cannot tell the direction. Such an "
            "edge has an arrow only if a collider, the knowledge or another arrow implies it."
        )
    return ck.Graph.from_pattern(
        pattern, problem.data.names, "pdag" if any(pattern.undecided) else "dag"
    )
