"""Recording what the environments showed."""

from collections import Counter
from collections.abc import Iterator, Sequence

import attrs
import numpy as np

from causalkit.arrays import Floats
from causalkit.data.data import Data
from causalkit.errors import listed
from causalkit.experiments.assumed import Assumed
from causalkit.experiments.changes import Change, change_notes
from causalkit.experiments.regression import CUT, KINDS, SHIFTED, Verdict
from causalkit.experiments.study import Study
from causalkit.graph.graph import Graph
from causalkit.graph.pattern import Pattern
from causalkit.parts.problem import Problem
from causalkit.parts.trace import Trace

ASSUMPTION = (
    "Assumes that no column causes a row's environment unless the notes say so, and that other "
    "mechanisms are shared."
)


def record(
    study: Study,
    problem: Problem,
    graph: Graph,
    dag: Pattern,
    assumed: Assumed,
    found: Sequence[Verdict],
    trace: Trace,
) -> None:
    """`found` are the verdicts on the families of `dag`."""
    design, names = study.design, study.data.names
    chances = np.array([_probability(each) for each in found])
    if assumed.linear and trace.graphs:
        draws = [(each.extended(), count) for each, count in trace.graphs.patterns()]
        weights: Counter[tuple[int, frozenset[int]]] = Counter()
        for each, weight in draws:
            weights.update({(v, frozenset(own)): weight for v, own in enumerate(each.parents)})
        chances[:] = 0
        for (child, parents), weight in weights.items():
            chances[child] += weight * _probability(study.verdict(assumed, child, parents))
        chances /= sum(weight for _, weight in draws)
    changed, found = chances.round(3) > 0.5, list(found)
    if assumed.selection and not assumed.selection.sure:  # named as changes, which direct no edge
        for v in assumed.selection.causes:
            found[v] = study.verdict(attrs.evolve(assumed, selection=None), v, ())
            chances[v] = _probability(found[v])
    chances = chances.round(3)
    assert study.data.environments
    changes = []
    for label in study.data.environments.labels:
        if label in design.labels:
            at = design.labels.index(label)
            for v in np.flatnonzero((chances[:, at] > 0.5) | design.stated[:, at]).tolist():
                kind, stated = found[v].kinds[at], bool(design.stated[v, at])
                if kind == CUT and design.counts[at] == 1:
                    kind = SHIFTED  # one row cannot tell the two apart
                elif kind == CUT and not dag.parents[v]:
                    kind = KINDS.index("rescaled")
                stray = bool(design.known[at]) and not stated
                changes.append(Change(names[v], label, chances[v, at], KINDS[kind], stated, stray))
    problem.details["experiments"] = {
        **assumed.to_dict(names, design.labels),
        "changes": list(map(attrs.asdict, changes)),
    }
    for note in (*_notes(assumed, study.data), *change_notes(changes)):
        problem.note(note)
    ties = set(trace.ties)
    for a, b in graph.to_pattern(names).arrows():
        if (a, b) not in ties and (changed[a] != changed[b]).any() and problem.settles(dag, a, b):
            for one, other in ((a, b), (b, a)):
                if where := np.compress(changed[one] & ~changed[other], design.labels).tolist():
                    reply = "followed it as usual" if one == a else "did not respond"
                    problem.remark(
                        a,
                        b,
                        f"An experiment supports its direction: in {listed(where, most=4)}, "
                        f"{names[one]} changed and {names[other]} {reply}.",
                    )


def _notes(assumed: Assumed, data: Data) -> Iterator[str]:
    if selection := assumed.selection:
        causes = listed([data.names[v] for v in selection.causes])
        yield (
            f"A row's environment {'depends' if selection.sure else 'may depend'} on {causes}, "
            "so the differences there direct no edge."
        )
    if drift := assumed.drift:
        yield (
            f"Mechanisms drift between environments: levels by about {drift.level:g} of the noise, "
            f"its size by {drift.size:.0%} and slopes by {drift.slopes:.0%}. They were taken to be "
            "linear, and a change had to stand out above that."
        )
    if _hides_shifts(data):
        yield (
            "Each subject or group lies in one environment, so allowing for them hides any shift. "
            "Only other kinds of change can be seen."
        )


def _hides_shifts(data: Data) -> bool:
    if data.adjusted_for is None or not data.environments:
        return False
    codes = data.environments.codes
    return any(
        len(np.unique(each * (codes.max() + 1) + codes)) == len(np.unique(each))
        for each in data.adjusted_for
    )


def _probability(verdict: Verdict) -> Floats:
    return np.asarray((1 + np.tanh(verdict.odds / 2)) / 2)
