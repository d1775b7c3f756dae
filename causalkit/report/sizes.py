"""How strong each edge is where no coefficient says so: for categories, curves and PAGs."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property

import attrs
import numpy as np

from causalkit.analysis.effects.features import CURVE, Basis
from causalkit.analysis.fit import Fit
from causalkit.arrays import LEAST_VARIANCE, Floats, Ints
from causalkit.data.data import Data
from causalkit.data.views.blocks import Blocks
from causalkit.data.views.completion.chain import completed
from causalkit.graph.edges import Edge
from causalkit.graph.graph import Graph

_MOST_ROWS = 10_000  # which give a correlation to within 0.01, the step of the page's slider


@attrs.frozen(slots=False, eq=False)
class Partials:
    """Partial correlations along edges, given the other variables that point into the target.

    With a category or a curve, it is the largest canonical one. `data` is in the graph's order.
    """

    data: Data
    graph: Graph
    _splines: dict[int, Floats] = attrs.field(init=False, factory=dict)

    def straight(self, edge: Edge) -> float | None:
        data, family = self.data, self._family(edge)
        if not data.unordered and data.has_moments:
            return _partial(data.correlation[np.ix_(family, family)], np.arange(len(family) + 1))
        if not data.has_rows:
            return None
        blocks = self._blocks([self._line(at) for at in family])
        return _partial(blocks.gram, blocks.starts)

    def slopes(self, child: int, parents: Sequence[int]) -> dict[int, float]:
        """The standardised coefficients of the parents that have an order, given all of them."""
        blocks = self._blocks([self._line(at) for at in (child, *parents)])
        beta = _inverse(blocks.gram[1:, 1:]) @ blocks.gram[1:, 0]
        firsts = zip(parents, blocks.starts[1:].tolist(), strict=False)
        return {at: float(beta[i - 1]) for at, i in firsts if self._line(at).dtype.kind == "f"}

    def curved(self, edges: Iterable[Edge]) -> dict[Edge, float]:
        """Those for which a line misses most of what a spline finds, by twice BIC's price."""
        found: dict[Edge, float] = {}
        for edge in edges if self.data.has_rows else ():
            a, b, *given = self._family(edge)
            for cause, effect in [(a, b), (b, a)] if edge.mark == "---" else [(a, b)]:
                if size := self._bent(cause, effect, given):
                    found[edge] = max(size, found.get(edge, 0.0))
        return found

    def _bent(self, cause: int, effect: int, given: Sequence[int]) -> float | None:
        if not (width := self._spline(cause).shape[1] - 1):
            return None
        blocks = self._blocks([self._spline(cause), self._line(effect), *map(self._spline, given)])
        gram, starts, n = blocks.gram, blocks.starts, blocks.n - len(blocks.gram)
        kept = np.r_[0, starts[1] : len(gram)]
        line = _partial(gram[np.ix_(kept, kept)], starts - width) ** 2
        whole = _partial(gram, starts) ** 2
        pays = n > 1 and n * (whole - line) > 2 * (1 - whole) * width * np.log(n)
        return float(whole**0.5) if pays and 2 * line < whole else None

    def _family(self, edge: Edge) -> list[int]:
        a, b, mark = edge
        given = self._into[b] + self._into[a] * (mark not in ("-->", "o->"))
        return [self.graph.index(name) for name in dict.fromkeys([a, b, *given])]

    def _line(self, at: int) -> Floats:
        column = self.data.view(completed)[self._rows, at]
        return column.astype(np.int64 if self.data.names[at] in self.data.unordered else float)

    def _spline(self, at: int) -> Floats:
        if at not in self._splines:
            line = self._line(at)
            bends = [Basis.of(line, False).block(CURVE)] if line.dtype.kind == "f" else []
            self._splines[at] = np.column_stack([line, *bends]) if bends else line[:, None]
        return self._splines[at]

    def _blocks(self, columns: list[Floats]) -> Blocks:
        groups = self.data.adjusted_for
        flat = [each.ravel() if each.dtype.kind == "i" else each for each in columns]
        return Blocks.of(flat, None if groups is None else groups[:, self._rows])

    @cached_property
    def _rows(self) -> slice:
        return slice(None, None, 1 + self.data.row_count // _MOST_ROWS)

    @cached_property
    def _into(self) -> dict[str, list[str]]:
        into: dict[str, list[str]] = defaultdict(list)
        for a, b, mark in self.graph.edges:
            into[b] += [a] * (mark[-1] == ">")
            into[a] += [b] * (mark[0] == "<")
        return into


def curved_variables(fit: Fit) -> list[str]:
    """The numbers that a line misstates, as a whole or along one of their edges."""
    found = set(fit.curved)
    edges = [x for x in fit.dag.edges if x.target not in found and not fit.is_linear(x.target)]
    found.update(edge.target for edge in Partials(fit.data, fit.dag).curved(edges))
    return [name for name in fit.dag.nodes if name in found]


def _partial(gram: Floats, starts: Ints) -> float:
    """The largest canonical correlation of the first two blocks, given the rest."""
    split, end = starts[1:3]
    left = gram[:end, :end] - gram[:end, end:] @ _inverse(gram[end:, end:]) @ gram[end:, :end]
    shared = left[:split, split:]
    product = _inverse(left[:split, :split]) @ shared @ _inverse(left[split:, split:]) @ shared.T
    return float(np.sqrt(np.linalg.eigvals(product).real.max(initial=0.0).clip(0, 1)))


def _inverse(gram: Floats) -> Floats:
    """With a ridge, since the others may determine a feature."""
    return np.linalg.inv(gram + LEAST_VARIANCE**0.5 * np.eye(len(gram))).astype(float)
