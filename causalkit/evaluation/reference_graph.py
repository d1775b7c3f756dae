"""What a comparison counts errors against: the true DAG, or all that independences can reveal."""

from functools import cached_property
from typing import Literal, TypeAlias

import attrs

from causalkit.errors import GraphError
from causalkit.evaluation.metrics import Errors, errors, shd_of_arrowheads, with_true_arrows
from causalkit.evaluation.model import among
from causalkit.evaluation.workloads import Truth
from causalkit.graph.graph import Graph
from causalkit.graph.knowledge import Knowledge
from causalkit.graph.pag.truth import true_pag

Against: TypeAlias = Literal["class", "dag", "either"]


def confounded(truth: Truth) -> bool:
    """Whether the true graph has a hidden variable with two effects or more."""
    hidden = set(truth.graph.nodes).difference(truth.observed)
    return any(len(truth.graph.children(name)) > 1 for name in hidden)


@attrs.frozen(slots=False)
class Reference:
    """One true graph, in the form that estimates are compared with."""

    truth: Truth
    against: Against
    knowledge: Knowledge

    @cached_property
    def graph(self) -> Graph:
        """What a faultless algorithm would be credited with."""
        full, observed = self.truth.graph, self.truth.observed
        if self.against != "class" and full.kind != "dag":
            raise GraphError(f"The true graph is a {full.kind}: count errors against its class.")
        if self.against == "dag":
            return among(full, observed)
        if not confounded(self.truth):
            return self._class_of(among(full, observed))
        return true_pag(full, observed, self.knowledge)

    def errors(self, estimate: Graph) -> Errors:
        if self.against == "either" and "pag" not in (self.graph.kind, estimate.kind):
            dag = among(self.truth.graph, self.truth.observed)
            return errors(with_true_arrows(self.graph, dag, estimate), estimate)
        if self.against != "dag":
            estimate = self._class_of(estimate)
        found = errors(self.graph, estimate)
        if (self.graph.kind == "pag") == (estimate.kind == "pag"):
            return found
        return attrs.evolve(found, shd=shd_of_arrowheads(self.graph, estimate))

    def _class_of(self, graph: Graph) -> Graph:
        """The class, with what the knowledge settles. A graph that no DAG fits stays as it is."""
        try:
            dag = graph.dag()
        except GraphError:
            return graph
        pattern, required = dag.to_pattern().equivalence_class(), set(self.knowledge.required)
        for a, b, _ in dag.edges:
            if (a, b) in required or self.knowledge.ban(b, a):
                pattern.orient(dag.index(a), dag.index(b))
        pattern.propagate()
        return Graph.from_pattern(pattern, dag.nodes, "pdag" if self.knowledge.names else "cpdag")
