"""Everything that a search is given."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from causalkit.arrays import Bools, Floats, Ints, pairs_in, read_only
from causalkit.data.data import Data
from causalkit.errors import OptionError, listed
from causalkit.graph.draws import Draws
from causalkit.graph.graph import Graph
from causalkit.graph.knowledge import Constraints
from causalkit.graph.pattern import Pattern
from causalkit.parts import filtering
from causalkit.parts.bound import Bound, BoundFilter, BoundPrecedence, BoundTest
from causalkit.parts.bound_scorer import BoundScorer
from causalkit.parts.links import Links
from causalkit.parts.run import Run
from causalkit.parts.trace import Trace

_Item = TypeVar("_Item")
_Answer = TypeVar("_Answer")


class Problem:
    """The data, knowledge and parts of one search, and the services of the host.

    Variables are positions in `data.names`, which are in name order whatever the table's own order:
    a search that breaks ties by position breaks them by name. Matrices are indexed [cause, effect].

    Attributes:
        data, n_jobs: The table, and the number of threads.
        filters, precedence, scorer, test: The algorithm's parts, to call with batches.
        candidates, required: The arrows that the knowledge allows, and those that it requires.
        apart: The pairs that may have no edge at all, not even for a hidden cause.
        tier, exogenous: Each variable's tier, or -1, and whether the user called it exogenous.
        details: A dict of JSON values, saved with the result. The keys "pilots", "dag",
            "covariates" and "experiments" are taken.

    Example:
        >>> def only_required(problem: ck.Problem) -> ck.Graph:
        ...     return ck.Graph.from_adjacency(problem.required, problem.data.names)
        >>> known = ck.Knowledge(required=[("age", "bp")])
        >>> found = ck.discover(ck.example(), ck.Algorithm(only_required), knowledge=known)
        >>> print(*found.graph.edges)
        age --> bp
    """

    def __init__(
        self,
        data: Data,
        constraints: Constraints,
        parts: Mapping[str, Any],
        run: Run,
        trace: Trace,
    ) -> None:
        self.data, self.n_jobs = data, run.n_jobs
        self.candidates: Bools = constraints.allowed  # before any filter
        self.required: Bools = constraints.required
        self.apart: Bools = constraints.apart  # no edge at all, not even for a hidden cause
        self.tier: Ints = constraints.tier
        self.exogenous: Bools = constraints.exogenous
        self.details = trace.details  # plain JSON values, saved with the result
        self._parts, self._run, self._trace = parts, run, trace
        self._unread = set(parts)

    # The parts

    def has(self, slot: str) -> bool:
        """Whether the algorithm has "filters", a "precedence", "scorer", "test" or "start"."""
        return slot in self._parts

    def _part(self, slot: str) -> Any:
        if slot not in self._parts:
            raise OptionError(
                f"This search needs a {slot}: add {slot}=... to the algorithm, or name one in the "
                "search's `defaults`."
            )
        self._unread.discard(slot)
        return self._parts[slot]

    @property
    def filters(self) -> Sequence[BoundFilter]:
        return self._part("filters") if self.has("filters") else ()

    @property
    def precedence(self) -> BoundPrecedence:
        return self._part("precedence")  # type: ignore[no-any-return]

    @property
    def scorer(self) -> BoundScorer:
        return self._part("scorer")  # type: ignore[no-any-return]

    @property
    def test(self) -> BoundTest:
        return self._part("test")  # type: ignore[no-any-return]

    def adapt(self, pilot: Pattern, scorer: BoundScorer | None = None) -> BoundScorer:
        """The scorer fitted to a first DAG, if it can be. The result explains its edges by this.

        What comes back may adapt in its turn: pass it as `scorer`, with a DAG that suits it.
        """
        earlier = self.details.get("pilots", []) if scorer else []
        scorer = scorer or self.scorer
        if scorer.traits.adapt is None:
            return scorer
        with scorer.blamed():
            adapted = scorer.traits.adapt(self, pilot)
        if not isinstance(adapted, BoundScorer):
            raise scorer.fault(f"must adapt to a bound scorer (see ck.bind), not {adapted!r}.")
        self._trace.scorer = adapted
        self.details["pilots"] = [*earlier, [*map(list, pilot.arrows())]]
        return adapted

    @property
    def _scorer_or_test(self) -> Bound | None:
        part: Bound | None = self._parts.get("scorer") or self._parts.get("test")
        return part

    @property
    def association(self) -> Floats:
        """Correlations, or the nearest thing for categories. They only guide and break ties."""
        part = self._scorer_or_test
        return part.association if part else self.data.correlation

    def start(self, allowed: Bools) -> Pattern:
        """A DAG to start from: the required arrows, then all that fits of an earlier search's."""
        dag = Pattern(self.data.p, pairs_in(self.required))
        if not self.has("start"):
            return dag
        earlier = self._part("start").to_pattern(self.data.names).extended()
        rank = {node: index for index, node in enumerate(earlier.causal_order())}
        lines = (sorted(line, key=rank.__getitem__) for line in earlier.lines())
        acyclic = not self.required.any()
        for a, b in [*earlier.arrows(), *lines]:
            room = len(dag.parents[b]) < self.max_parents
            if room and allowed[a, b] and (acyclic or dag.path(b, a) is None):
                dag.orient(a, b)
        return dag

    @cached_property
    def max_parents(self) -> int:
        """The most parents that the rows can support: no limit, unless columns outnumber them."""
        n, p = (self._scorer_or_test or self.data).n, self.data.p
        return p - 1 if n > p else max((n - 2) // 2, int(self.required.sum(axis=0).max()))

    # Links and filters

    def links(self, effects: ArrayLike | None = None, candidates: Bools | None = None) -> Links:
        """The links into `effects` (all, by default) that knowledge allows.

        `candidates`, with one row an effect, narrows the causes that each is regressed on.
        """
        into = np.arange(self.data.p) if effects is None else np.asarray(effects, dtype=np.int64)
        known = self.candidates.T if effects is None else self.candidates.T[into]
        return Links(self.data, into, known if candidates is None else known & candidates)

    def keep(self, links: Links) -> Bools:
        """Which of these links pass every filter. Those that time ran out for do not."""
        return filtering.keep(self.filters, links, self.expired if self._run.is_timed else None)

    def objections(self, cause: int, effect: int, candidates: Bools | None = None) -> list[str]:
        """A sentence for each filter that drops one link."""
        links = self.links([effect], candidates)
        if not self.filters or cause not in links.cause:
            return []
        return filtering.objections(self.filters, links, cause)

    @cached_property
    def allowed(self) -> Bools:
        """The arrows that the knowledge and the filters allow, required ones included."""
        if not self.filters:
            return self.candidates
        self._trace.screened = "allowed"
        links = self.links()
        kept = np.flatnonzero(self.keep(links))
        allowed = self.required.copy()
        allowed[links.cause[kept], links.effect[kept]] = True
        return read_only(allowed)

    @cached_property
    def allowed_in_class(self) -> Bools:
        """`allowed` for a search that reports a class: no filter may orient an edge there."""
        if not self.filters:
            return self.candidates
        either = self.allowed | self.allowed.T
        self._trace.screened = "allowed_in_class"
        return read_only(either & self.candidates)

    @property
    def allowed_to_score(self) -> Bools:
        """Whichever of the two suits the graph that `scored_graph` will report."""
        return self.allowed if self.scorer.directed else self.allowed_in_class

    # Making the graph

    def scored_graph(self, dag: Pattern) -> Graph:
        """The graph to report for a score search's best DAG, whose cost is recorded.

        This is its class, except where the scorer has evidence for the directions within it.
        """
        self._trace.score = self.scorer.total(dag)
        if self._trace.score == np.inf and self._trace.complete:
            self._refuse_ruled_out(dag)
        if self.scorer.traits.mechanism and not self.scorer.score_equivalent:
            # Equivalent DAGs have other mechanisms, so the result keeps this one.
            self.details["dag"] = [*map(list, dag.arrows())]
        if self.scorer.directed:
            return Graph.from_pattern(dag, self.data.names, "dag")
        return self.equivalence_class(dag, self.scorer.telling(dag))

    def _refuse_ruled_out(self, dag: Pattern) -> None:
        costs = self.scorer.costs(range(len(dag)), dag.parents)
        if names := np.compress(costs == np.inf, self.data.names).tolist():
            raise self.scorer.fault(
                f"rules out every family that the search tried for {listed(names)}. A scorer that "
                "suits only some columns belongs in a mixture with others."
            )

    def equivalence_class(self, dag: Pattern | Bools, telling: Bools | None = None) -> Graph:
        """The class of a DAG, with the arrows that knowledge settles and those that follow.

        The edges of the variables that are true in `telling` keep their directions too.
        """
        if not isinstance(dag, Pattern):
            dag = Pattern(self.data.p, pairs_in(dag))
        pattern = dag.equivalence_class()
        refined = self.settle(pattern, dag, telling)
        graph = Graph.from_pattern(pattern, self.data.names, "pdag")
        return graph if refined else Graph._trusted(graph.nodes, graph.edges, "cpdag")

    def settle(self, pattern: Pattern, dag: Pattern, telling: Bools | None = None) -> bool:
        """Add those arrows to `pattern`, the class of `dag`, and say whether there were any."""
        settled = [
            (a, b)
            for b, others in enumerate(pattern.undecided)
            for a in others & dag.parents[b]
            if self.required[a, b]
            or not self.candidates[b, a]
            or (telling is not None and (telling[a] or telling[b]))
            or self.settles(dag, a, b)
        ]
        for a, b in settled:
            pattern.orient(a, b)
        if settled:
            pattern.propagate()
        return bool(settled)

    def settles(self, dag: Pattern, cause: int, effect: int) -> bool:
        """Whether the scorer has evidence for one arrow of a DAG, as from an experiment."""
        scorer: BoundScorer | None = self._parts.get("scorer")
        if scorer is None or scorer.traits.settles is None:
            return False
        with scorer.blamed():
            return bool(scorer.traits.settles(dag, cause, effect))

    # Telling the user

    def note(self, text: str) -> None:
        """Add a sentence to the result's notes."""
        if text not in self._trace.notes:
            self._trace.notes.append(text)

    def remark(self, a: int, b: int, text: str) -> None:
        """Add a sentence to what `explain` says about a pair."""
        self._trace.remark(a, b, text)

    def flag_tie(self, cause: int, effect: int) -> None:
        """Mark an arrow whose direction only a tie decided."""
        self._trace.ties.append((int(cause), int(effect)))

    def report_probabilities(
        self, pairs: Mapping[tuple[int, int], tuple[float, float, float]]
    ) -> None:
        """Record, for pairs (a, b), the probabilities of a --> b, b --> a and a --- b."""
        self._trace.probabilities = None
        self._trace.add_probabilities(pairs)

    def report_marks(self, pairs: Mapping[tuple[int, int], Mapping[str, float]]) -> None:
        """Record, for pairs (a, b) of a PAG, the probability of each mark as read from a to b."""
        self._trace.marks = None
        self._trace.add_marks(pairs)
        self.report_probabilities(
            {
                pair: (
                    marks.get("-->", 0.0),
                    marks.get("<--", 0.0),
                    sum(share for mark, share in marks.items() if mark not in ("-->", "<--")),
                )
                for pair, marks in pairs.items()
            }
        )

    def report_graphs(self, weighted: Iterable[tuple[Pattern | Graph | Ints, float]]) -> None:
        """Record graphs of the posterior with their weights. Effects are averaged over them.

        A graph may be an array with a row for each edge: its two ends, and 1 if it is undirected.
        """
        self._trace.graphs = Draws.of(self.data.names, weighted)

    # Running

    def rng(self, *key: int) -> "np.random.Generator":
        """A random stream that depends only on the user's seed and on `key`."""
        return self._run.rng(*key)

    def map(self, work: Callable[[_Item], _Answer], items: Iterable[_Item]) -> list[_Answer]:
        """`work` on each item, in up to `n_jobs` threads, with the answers in order."""
        return self._run.map(work, items)

    def expired(self) -> bool:
        """Whether to stop now and return the best graph so far, which is then marked as such."""
        if not self._run.expired():
            return False
        self._trace.complete = False
        return True

    def progress(self, stage: str, done: float, total: float | None = None) -> None:
        if self._run.progress:
            self._run.progress(stage, done, total)
