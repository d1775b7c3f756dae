"""The trials of filters, precedences, scorers and tests."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import combinations
from typing import Any

import numpy as np

from causalkit.algorithm import bind
from causalkit.arrays import Bools
from causalkit.data.data import Data
from causalkit.parts.bound import MARGIN, BoundFilter
from causalkit.parts.bound_scorer import BoundScorer
from causalkit.parts.families import Families
from causalkit.parts.links import Links
from causalkit.parts.protocols import PartKind
from causalkit.parts.queries import Queries
from causalkit.testing.case import Case
from causalkit.testing.rules import Breach, Trial, unchanged

Answers = Mapping[str, Any]  # by each item's description, which holds names and no positions


class _Asker:
    """A part bound to one form of a case's table, with every item that it could be asked."""

    def __init__(self, kind: PartKind, part: object, case: Case, data: Data) -> None:
        self.kind, self.case, self.data = kind, case, data
        self.bound: Any = bind(kind, part, data)

    def batch(self) -> Any:
        data, everyone = self.data, range(self.data.p)
        sets = [each for size in everyone for each in combinations(everyone, size)]
        if self.kind == "scorer":
            children, parents = zip(
                *((y, x) for y in everyone for x in sets if y not in x), strict=True
            )
            return Families.of(data, children, parents, self.bound.ridge)
        if self.kind == "test":
            pairs = combinations(sorted(everyone, key=data.names.__getitem__), 2)
            rows = ((x, y, each) for x, y in pairs for each in sets if not {x, y} & {*each})
            return Queries.of(data, *zip(*rows, strict=True))
        allowed = self.case.knowledge.constraints(data.names).allowed
        return Links(data, np.arange(data.p), allowed.T.copy())

    def subset(self, batch: Any, keep: Bools) -> Any:
        if isinstance(batch, Families):
            return Families.of(
                self.data, batch.child[keep], [*batch.parents[keep]], self.bound.ridge
            )
        if isinstance(batch, Queries):
            return Queries.of(self.data, batch.x[keep], batch.y[keep], [*batch.given[keep]])
        return batch.subset(keep)

    def answers(self, batches: Iterable[Any] | None = None) -> Answers:
        return {
            item: answer
            for batch in batches or [self.batch()]
            for item, answer in zip(self._items(batch), self.bound(batch).tolist(), strict=True)
        }

    def _items(self, batch: Any) -> list[str]:
        names = np.array(self.data.names)
        if isinstance(batch, Families):
            pairs = zip(names[batch.child], batch.parents, strict=True)
            return [f"{y} with parents {sorted(names[x].tolist())}" for y, x in pairs]
        if isinstance(batch, Queries):
            triples = zip(names[batch.x], names[batch.y], batch.given, strict=True)
            return [f"{x} and {y} given {sorted(names[z].tolist())}" for x, y, z in triples]
        return [
            f"{a} --> {b}" for a, b in zip(names[batch.cause], names[batch.effect], strict=True)
        ]


def batch_trials(kind: PartKind, part: object, case: Case) -> Iterator[Trial]:
    """The rules for a part that is called with batches."""

    def ask(data: Data) -> _Asker:
        return _Asker(kind, part, case, data)

    yield "untouched inputs", lambda: _untouched(kind, part, case)
    asker = ask(case.data)
    first = asker.answers()
    yield "valid output", lambda: _describes(asker)
    yield "repeatability", lambda: _same(first, asker.answers(), "when asked again")
    yield "repeatability", lambda: _same(first, ask(case.table()).answers(), "on a copy")
    yield "empty batches", lambda: _answers_nothing(asker)
    yield "relabelling", lambda: _same(first, ask(case.reordered()).answers(), "in reverse order")
    yield "units", lambda: _same(first, ask(case.table(rescaled=True)).answers(), "in other units")
    if case.named("category"):
        relabelled = case.table(relabelled=True)
        yield "labels", lambda: _same(first, ask(relabelled).answers(), "with other labels")
    yield "batching", lambda: _same(first, asker.answers(_pieces(asker)), "in a smaller batch")
    if case.is_plain and not asker.bound.needs_rows:
        yield "rows", lambda: _same(first, ask(case.moments()).answers(), "without the rows")
    if isinstance(asker.bound, BoundScorer) and asker.bound.score_equivalent:
        yield "score equivalence", lambda: _equivalent(asker.bound, case)


def _same(first: Answers, second: Answers, how: str) -> None:
    for item, answer in second.items():
        if answer != first[item] and not abs(answer - first[item]) <= MARGIN * (1 + abs(answer)):
            raise Breach(f"For {item} it gives {first[item]}, but {answer} {how}.")


def _untouched(kind: PartKind, part: object, case: Case) -> None:
    data = case.table()
    with unchanged(data):
        asker = _Asker(kind, part, case, data)
        batch = asker.batch()
        for name in dir(batch):
            getattr(batch, name)
        with unchanged(batch):
            asker.bound(batch)


def _describes(asker: _Asker) -> None:
    if isinstance(asker.bound, BoundFilter):
        links = asker.batch()
        if len(links) and len(phrases := asker.bound.describe(links)) != len(links):
            raise Breach(f"Its describe gives {len(phrases)} phrases for {len(links)} links.")
    if isinstance(asker.bound, BoundScorer):
        asker.bound.total(asker.case.model.graph.to_pattern())


def _answers_nothing(asker: _Asker) -> None:
    batch = asker.batch()
    with asker.bound.blamed():
        shape = np.shape(asker.bound.part(asker.subset(batch, np.zeros(len(batch), dtype=bool))))
    if shape != (0,):
        raise Breach(f"It returns shape {shape}.")


def _pieces(asker: _Asker) -> Iterator[Any]:
    """A part that sees links may rely on seeing all of an effect's, unless it says otherwise."""
    batch = asker.batch()
    whole_effects = isinstance(batch, Links) and not getattr(asker.bound, "one_by_one", False)
    groups = batch.effect if whole_effects else np.arange(len(batch)) % 3
    for group in np.unique(groups):
        yield asker.subset(batch, groups == group)


def _equivalent(scorer: BoundScorer, case: Case) -> None:
    """Reversals of covered arrows lead through a whole class (Chickering 1995)."""
    dag, names = case.model.graph.to_pattern(), case.model.names
    for a, b in dag.arrows():
        if dag.parents[b] == dag.parents[a] | {a}:
            other = dag.copy()
            other.orient(b, a)
            how = f"with {names[a]} --> {names[b]} reversed"
            _same({"the model": scorer.total(dag)}, {"the model": scorer.total(other)}, how)
