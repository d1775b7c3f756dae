"""How often each edge came back when the table was resampled."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import chain
from typing import Any, NamedTuple, Self

import attrs

from causalkit.analysis.graph_data import refuse_left_out
from causalkit.analysis.stability.consensus import Votes, consensus
from causalkit.analysis.stability.ranges import EffectRange, effect_range
from causalkit.analysis.stability.resamples import Scheme
from causalkit.data.data import Data
from causalkit.errors import DataError
from causalkit.graph.edges import Edge, Kind, mirrored
from causalkit.graph.graph import Graph
from causalkit.graph.knowledge import Knowledge
from causalkit.graph.names import in_name_order
from causalkit.options import check_share
from causalkit.output import printable

_SHOWN = 0.2  # the summary leaves out pairs that are linked less often


class Found(NamedTuple):
    """A resample's graph, in a form that is cheap to send and to keep by the hundred."""

    kind: Kind
    edges: tuple[Edge, ...]


class PairShares(NamedTuple):
    """The shares of the resamples that join two variables, that hold a --> b, and b --> a."""

    a: str
    b: str
    adjacent: float
    forward: float
    backward: float


@attrs.frozen(slots=False, eq=False, repr=False)
class Stability:
    """The graphs of many resamples, which `bootstrap` returns.

    A share is a frequency, not the probability of a true edge.

    Attributes:
        name: The algorithm's.
        nodes: The variables.
        knowledge: The rules that every search obeyed.
        notes: What to know before trusting the shares.

    Example:
        >>> stability = ck.bootstrap(ck.example(), "pc", resamples=5, columns=["bmi", "bp"])
        >>> stability.marks("bmi", "bp")
        {'---': 1.0}
    """

    name: str
    nodes: tuple[str, ...]
    knowledge: Knowledge
    notes: list[str]
    _scheme: Scheme
    _found: tuple[Found, ...]
    _data: Data | None

    @property
    def resamples(self) -> int:
        return len(self._found)

    def marks(self, a: str, b: str) -> dict[str, float]:
        """The share of the resamples that hold each mark, as read from `a` to `b`."""
        return {mark: count / self.resamples for mark, count in self._counts(a, b).most_common()}

    def adjacent(self, a: str, b: str) -> float:
        """The share of the resamples that join the two, by any mark."""
        return self._counts(a, b).total() / self.resamples

    def directed(self, a: str, b: str) -> float:
        """The share of the resamples that hold a --> b."""
        return self._counts(a, b)["-->"] / self.resamples

    @cached_property
    def pairs(self) -> list[PairShares]:
        """Every pair that a resample joined, the steadiest first."""
        shares = (
            PairShares(a, b, self.adjacent(a, b), self.directed(a, b), self.directed(b, a))
            for a, b in self._votes
        )
        return sorted(shares, key=lambda pair: -pair.adjacent)

    def consensus(self, threshold: float = 0.5) -> Graph:
        """The pairs joined in over `threshold` of the resamples, directed where most agree."""
        check_share("threshold", threshold, zero=True)
        hidden = any(found.kind == "pag" for found in self._found)
        least = round(threshold * self.resamples, 6)
        return consensus(self.nodes, self._votes, least, self.knowledge, hidden)

    @cached_property
    def graph(self) -> Graph:
        """The consensus of the majority."""
        return self.consensus()

    def graphs(self) -> Iterator[Graph]:
        """Each resample's graph."""
        return (Graph(self.nodes, edges, kind) for kind, edges in self._found)

    def effect(self, cause: str, effect: str, level: float = 0.95) -> EffectRange:
        """The total effect's interval, `low` to `high`, over the graphs of the resamples."""
        self._counts(cause, effect)
        if self._data is None or not (self._data.has_rows or self._data.has_moments):
            raise DataError("An effect needs the table: load the result with its data (--data).")
        data, rows = self._data, self._scheme.rows
        if data.has_rows and data.row_count != rows:
            raise DataError(
                f"The resamples were of {rows:,} rows, and the table has {data.row_count:,}."
            )
        return effect_range(data, list(self.graphs()), self.knowledge, cause, effect, level)

    def summary(self) -> str:
        """The consensus and its nearest rivals, as text."""
        scheme, graph = self._scheme, self.graph
        lines = [
            f"Stability of {self.name}: {self.resamples:,} resamples of {scheme.size:,} of the "
            f"{scheme.rows:,} rows, drawn {'with' if scheme.replace else 'without'} replacement",
            "",
        ]
        shown = [pair[:2] for pair in self.pairs if pair.adjacent >= _SHOWN]
        edges = [graph.edge(a, b) or Edge(a, b, "...") for a, b in shown]
        labels = [printable(str(edge)) for edge in edges]
        width = max(map(len, labels), default=0)
        lines.append(f"  {'':<{width}}  linked   -->   <--" if edges else "  No steady edges.")
        for label, (a, b, _) in zip(labels, edges, strict=True):
            shares = f"{self.adjacent(a, b):6.2f}  {self.directed(a, b):.2f}  "
            lines.append(f"  {label:<{width}}  {shares}{self.directed(b, a):.2f}")
        lines += [
            "",
            "Each number is a share of the resamples, not the chance that an edge is true.",
        ]
        if len(edges) > len(graph.edges):
            lines.append("a ... b: not in the consensus graph.")
        if rare := len(self.pairs) - len(edges):
            lines.append(f"Pairs not shown, as they are linked in under {_SHOWN:.0%}: {rare:,}.")
        return "\n".join(lines)

    __repr__ = summary

    def to_dict(self) -> dict[str, Any]:
        """As JSON values. Each of `graphs` lists its edges by their position in `edges`."""
        at = {edge: index for index, edge in enumerate(self._tally)}
        return {
            "algorithm": self.name,
            "resamples": self.resamples,
            **attrs.asdict(self._scheme),
            "nodes": list(self.nodes),
            "knowledge": self.knowledge.to_dict(),
            "notes": list(self.notes),
            "pairs": [pair._asdict() for pair in self.pairs],
            "consensus": [edge._asdict() for edge in self.graph.edges],
            "edges": [list(edge) for edge in at],
            "graphs": [[kind, [at[edge] for edge in edges]] for kind, edges in self._found],
        }

    @classmethod
    def from_dict(cls, saved: dict[str, Any], data: Any = None) -> Self:
        """The inverse of `to_dict`. `data` supplies the table, which only effects need."""
        table = None if data is None else Data.read(data)
        try:
            edges = [Edge(*map(str, edge)) for edge in saved["edges"]]
            rows, size, seed = (int(saved[key]) for key in ("rows", "size", "seed"))
            scheme = Scheme(rows, size, bool(saved["replace"]), seed)
            found = tuple(Found(kind, tuple(edges[i] for i in at)) for kind, at in saved["graphs"])
            if not found or seed < 0 or not 1 < size < rows + scheme.replace:
                raise ValueError("it holds no resamples")
            stability = cls(
                str(saved["algorithm"]),
                tuple(map(str, saved["nodes"])),
                Knowledge(**saved["knowledge"]),
                list(map(str, saved["notes"])),
                scheme,
                found,
                table,
            )
            stability.graph  # noqa: B018  (finds an edge on an unknown variable now)
        except (IndexError, KeyError, TypeError, ValueError) as error:
            raise DataError(
                f"The stability is damaged: {type(error).__name__}: {error}."
            ) from error
        return stability

    def _counts(self, a: str, b: str) -> Counter[str]:
        refuse_left_out(self._data, (a, b))
        self._blank.check_pair(a, b)
        backwards = self._votes.get((b, a), Counter())
        return self._votes.get((a, b)) or Counter({mirrored(m): n for m, n in backwards.items()})

    @cached_property
    def _blank(self) -> Graph:
        return Graph(self.nodes, ())

    @cached_property
    def _ranks(self) -> dict[str, int]:
        return {name: index for index, name in enumerate(in_name_order(self.nodes))}

    @cached_property
    def _tally(self) -> Counter[Edge]:
        return Counter(chain.from_iterable(found.edges for found in self._found))

    @cached_property
    def _votes(self) -> Votes:
        """In name order, by which the consensus breaks its ties."""
        rank = self._ranks
        votes: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
        for (a, b, mark), count in self._tally.items():
            if rank[a] > rank[b]:
                a, b, mark = b, a, mirrored(mark)
            votes[a, b][mark] += count
        return dict(sorted(votes.items(), key=lambda item: [rank[name] for name in item[0]]))
