"""The constraint searches as parts. Each imports its steps on use, so listing them is quick."""

from typing import ClassVar

import attrs

import causalkit as ck
from causalkit_plugins.independence.oracle import DagLike, Oracle
from causalkit_plugins.searches.constraint import reasons
from causalkit_plugins.searches.constraint.choices import ColliderRule, Method
from causalkit_plugins.searches.shared.assumptions import NO_HIDDEN_CAUSES, NO_SELECTION

_FAITHFUL = "Assumes that the test suits the data, and that no effects cancel out."


@attrs.frozen
class _Search:
    alpha: float | None = ck.bounded(None, above=0, below=1)
    depth: int | None = ck.bounded(None, at_least=0)
    # Where two arrowheads can share an edge, no conflict stops a false collider from being drawn.
    colliders: ColliderRule = "conservative"

    uses: ClassVar = ("test", "filters")
    defaults: ClassVar = {"test": "likelihood-ratio"}
    assumptions: ClassVar[tuple[str, ...]] = (NO_SELECTION, _FAITHFUL)
    method: ClassVar[Method]

    explain = staticmethod(reasons.explain)
    recall = staticmethod(reasons.recall)

    def __call__(self, problem: ck.Problem) -> ck.Graph:
        from causalkit_plugins.searches.constraint.steps import find_graph

        return find_graph(problem, self.method, self.alpha, self.depth, self.colliders)


@attrs.frozen
class Pc(_Search):
    """PC: remove each link that some set of neighbours explains away, then orient the rest.

    `alpha` is the test's level: by default 0.01, and lower past 50 variables. `depth` is the most
    variables to condition on. `colliders` is the rule for separating sets that disagree.
    """

    colliders: ColliderRule = "max-p"

    assumptions: ClassVar[tuple[str, ...]] = (NO_HIDDEN_CAUSES, _FAITHFUL)
    method: ClassVar[Method] = "pc"


@attrs.frozen
class Ic(_Search):
    """Pearl and Verma's IC: tells genuine causes from links that a hidden cause might explain.

    Their marked arrow is `-->`, and their unmarked one `o->`. The options are those of PC.
    """

    method: ClassVar[Method] = "ic"


@attrs.frozen
class Fci(_Search):
    """FCI: all that independences say about causes, when some common causes may be hidden.

    It has Zhang's complete rules for data with no selection bias. The options are those of PC.
    """

    method: ClassVar[Method] = "fci"


@attrs.frozen
class TruePag:
    """What FCI would find if no test erred, worked out from a known `dag` with no search.

    Nodes of the DAG that are not in the table are hidden. Two variables can be separated only if
    their observed ancestors separate them, so that one set stands in for all of FCI's tests.
    """

    dag: DagLike

    uses: ClassVar = ()

    def __call__(self, problem: ck.Problem) -> ck.Graph:
        dag, names = Oracle(self.dag).prepare(problem.data).dag, problem.data.names
        marks = ck.true_marks(
            dag, names, problem.required, problem.candidates, problem.apart, problem.expired
        )
        reasons.record_marks(problem, marks)
        return marks.pag()
