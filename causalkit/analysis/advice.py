"""What to try next: the experiments and the questions that would direct the most edges."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import Any, NamedTuple

import attrs

from causalkit.graph.adjustment import reached
from causalkit.graph.draws import Dag, members
from causalkit.graph.knowledge import Knowledge
from causalkit.graph.pattern import Pair, Pattern
from causalkit.output import printable

_LEAST_DOUBT = 0.2  # an arrow is open to question once one draw in ten has it the other way
_LEAST_GAIN = 0.2  # edges; any less is a few stray draws


class Experiment(NamedTuple):
    """Setting `variable` from outside is expected to direct `gain` edges."""

    variable: str
    gain: float


class Question(NamedTuple):
    """Does `a` come before `b`? The answer is expected to direct `gain` edges.

    `probability` is that of yes. `if_yes` and `if_no` are all the knowledge to search with then.
    """

    a: str
    b: str
    gain: float
    probability: float
    if_yes: Knowledge
    if_no: Knowledge


@attrs.frozen(repr=False)
class Advice:
    """What `result.advice()` returns. Each gain is for that step alone, so gains do not add up.

    Attributes:
        undecided: The expected number of edges whose direction is open.
        experiments: Each has a `variable` to set from outside and its `gain`, the best first.
        questions: Each asks whether `a` comes before `b`, with its `gain`, the `probability` of
            yes, and the knowledge to pass `if_yes` and `if_no`.

    Example:
        >>> advice = ck.discover(ck.example(), "ges", columns=["bmi", "bp"]).advice()
        >>> advice.experiments[0]
        Experiment(variable='bmi', gain=1.0)
        >>> advice.questions[0].if_yes.forbidden
        (('bp', 'bmi'),)
    """

    undecided: float
    experiments: list[Experiment]
    questions: list[Question]

    def summary(self) -> str:
        """The advice as text."""
        if not self.experiments:
            return "No likely edge's direction is open, so no experiment would settle one."
        lines = [f"Edges whose direction is open: {self.undecided:.1f}.", ""]
        lines.append("Experiments, with the edges that each is expected to direct:")
        lines += [f"  {each.gain:5.1f}  Set {each.variable}." for each in self.experiments]
        lines += ["", "Questions, with the arrow to forbid for each answer:"] * bool(self.questions)
        for a, b, gain, *_ in self.questions:
            lines.append(f"  {gain:5.1f}  Does {a} come before {b}?")
            lines.append(f"         Yes: forbid {b} --> {a}. No: forbid {a} --> {b}.")
        return "\n".join(map(printable, lines))

    __repr__ = summary

    def to_dict(self) -> dict[str, Any]:
        """The advice as JSON values."""
        questions = [
            each._asdict() | {"if_yes": each.if_yes.to_dict(), "if_no": each.if_no.to_dict()}
            for each in self.questions
        ]
        experiments = [each._asdict() for each in self.experiments]
        return {"undecided": self.undecided, "experiments": experiments, "questions": questions}


def advise(
    names: Sequence[str], drawn: Iterable[tuple[Pattern, int]], knowledge: Knowledge, most: int
) -> Advice:
    """From likely graphs, with how often each was drawn.

    In each DAG that they stand for, an experiment directs its target's edges and an answer directs
    one, and then Meek's rules direct more (He and Geng 2008). An edge counts by the doubt about it.
    """
    worlds = [(pattern, members([(pattern, count)])) for pattern, count in drawn]
    total, arrows, lines = 0, Counter[Pair](), Counter[Pair]()
    for pattern, dags in worlds:
        total += dags.total()
        arrows.update(dict.fromkeys(pattern.arrows(), dags.total()))
        lines.update(dict.fromkeys(undirected := list(pattern.lines()), dags.total()))
        for dag, count in dags.items():
            arrows.update({_as_in(dag, *pair): count for pair in undirected})
    doubt = {}
    for a, b in {(min(each), max(each)) for each in arrows}:
        there, back = arrows[a, b], arrows[b, a]
        doubt[a, b] = max(2 * min(there, back), lines[a, b]) / (there + back)

    by_variable, by_pair = defaultdict[int, float](float), defaultdict[Pair, float](float)
    undecided, unsure = 0.0, [pair for pair in doubt if doubt[pair] >= _LEAST_DOUBT]
    for pattern, dags in worlds:
        known = next(iter(dags)).pattern()
        for a, b in unsure:
            if pattern.adjacent(a, b):
                known.join(a, b)
        for group in _connected(known):
            edges = {(a, b): doubt[a, b] for a in group for b in known.undecided[a] if a < b}
            undecided += dags.total() / total * sum(edges.values())
            ways = Counter[frozenset[Pair]]()
            for dag, count in dags.items():
                ways[frozenset(_as_in(dag, *pair) for pair in edges)] += count
            for way, count in ways.items():
                for v in group:
                    own = [arrow for arrow in way if v in arrow]
                    by_variable[v] += count / total * _directed(known, own, edges)
                for arrow in way:
                    gain = count / total * _directed(known, [arrow], edges)
                    by_pair[min(arrow), max(arrow)] += gain

    def forbidding(a: int, b: int) -> Knowledge:
        return attrs.evolve(knowledge, forbidden=(*knowledge.forbidden, (names[a], names[b])))

    def best(gains: dict[Any, float]) -> list[tuple[Any, float]]:
        rounded = ((key, round(gain, 2)) for key, gain in gains.items() if gain >= _LEAST_GAIN)
        return sorted(rounded, key=lambda item: (-item[1], item[0]))[:most]

    questions = []
    for (a, b), gain in best(by_pair):
        yes = round(arrows[a, b] / (arrows[a, b] + arrows[b, a]), 2)
        questions.append(
            Question(names[a], names[b], gain, yes, forbidding(b, a), forbidding(a, b))
        )
    experiments = [Experiment(names[v], gain) for v, gain in best(by_variable)]
    return Advice(round(undecided, 2), experiments, questions)


def _as_in(dag: Dag, a: int, b: int) -> Pair:
    return (a, b) if a in dag.parents[b] else (b, a)


def _connected(pattern: Pattern) -> Iterable[list[int]]:
    """The groups of variables that undirected edges join."""
    seen: set[int] = set()
    for start, ends in enumerate(pattern.undecided):
        if ends and start not in seen:
            seen |= (group := reached(pattern.undecided, [start]))
            yield sorted(group)


def _directed(known: Pattern, told: Collection[Pair], edges: dict[Pair, float]) -> float:
    """The doubt that goes once some of a group's `edges` are the arrows `told`."""
    for arrow in told:
        known.orient(*arrow)
    ends = {node for pair in told for node in pair}
    inside = {node for pair in edges for node in pair}
    known.propagate(
        lambda a, _: a in inside, around=ends.union(*(known.undecided[x] for x in ends))
    )
    settled = [(a, b) for a, b in edges if b not in known.undecided[a]]
    for a, b in settled:
        known.join(a, b)
    return sum(edges[pair] for pair in settled)
