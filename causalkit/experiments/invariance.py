"""Where a family changes, for columns of any kind and mechanisms of any smooth shape.

A curve that is taken for a line looks changed wherever its parent has moved. So the parents get as
many features as pay, before any change is believed.
"""

import math
from collections.abc import Collection, Iterator
from functools import cached_property
from itertools import combinations

import attrs
import numpy as np

from causalkit.arrays import Bools, Floats, Ints
from causalkit.data.data import Data
from causalkit.data.groups import adjusted
from causalkit.data.views.completion import completed
from causalkit.experiments.design import FEWEST_CHANCES, Design
from causalkit.experiments.linear import tails_of, weighed
from causalkit.experiments.logit import weigh_logit
from causalkit.experiments.moments import grouped
from causalkit.experiments.regression import CUT, RESCALED, SAME, SHIFTED, Verdict
from causalkit.graph.adjustment import reached
from causalkit.graph.pattern import Pattern

_KNOTS = (0.02, 0.1, 0.3, 0.5, 0.7, 0.9, 0.98)  # quantiles; experiments push a parent to its ends
_MOST_LEVELS = 30  # the commonest of a parent's levels, or of its categories' joint ones
_CLASSES = 6  # into which a child is cut, where its noise is nothing like Gaussian
_FEW_VALUES, _SPIKE = 12, 0.3  # a number with so few values, or such a share at one, is cut too
_MOST_FAMILIES = 5  # that are tried for each variable, where nearly everything has changed
_STANDING_OUT = 14.5  # chi-square's 99th percentile over its median, with one degree of freedom
_LEAST_GAIN = 15.0  # nits, within environments: about what a search asks of a parent with a bend
_MANY = 3  # changes of one variable, at the least
_MOST_SLOPES = 150  # of a logit model with curves or interactions
_MOST_INTERACTING = 5  # parents


@attrs.frozen(slots=False, eq=False)
class Invariance:
    """Judges one table's families, each once."""

    data: Data
    design: Design
    _found: dict[tuple[int, frozenset[int]], tuple[float, Verdict]] = attrs.Factory(dict)
    _uneven: set[tuple[int, frozenset[int]]] = attrs.Factory(set)  # families with uneven noise

    def verdict(self, child: int, parents: Collection[int]) -> Verdict:
        """A shift's offset is in the table's units, or 0 if the shift is not a plain one."""
        return self._judged(child, parents)[1]

    def pooled_cost(self, child: int, parents: Collection[int]) -> float:
        """Of a family with no changes. Each parent pays at least its price in BIC."""
        cost, found = self._judged(child, parents)
        return cost + found.saved + len(parents) * (math.log(len(self.design.order)) / 2 - 1.5)

    def _judged(self, child: int, parents: Collection[int]) -> tuple[float, Verdict]:
        if (key := (child, frozenset(parents))) not in self._found:
            judge = self._of_classes if self._is_discrete(child) else self._of_number
            self._found[key] = judge(child, sorted(parents))
        return self._found[key]

    def changes(self, dag: Pattern) -> list[Verdict]:
        """Each variable's verdict, once edges are turned round where that needs fewer changes.

        A change at one end of an edge that points the wrong way shows at both ends.
        """

        def changed(graph: Pattern, v: int) -> Bools:
            return self.verdict(v, graph.parents[v]).odds > 0

        def unstated(graph: Pattern, *ends: int) -> int:
            return sum(int((changed(graph, v) & ~self.design.stated[v]).sum()) for v in ends)

        dag = Pattern(
            len(dag), [(a, b) for b in range(len(dag)) for a in self._real_parents(b, dag)]
        )
        pending, most = list(dag.arrows()), len(self._found) + _MOST_FAMILIES * len(dag)
        for a, b in pending:
            if len(self._found) > most:
                break
            direct = a in dag.parents[b] and not dag.children[a] & dag.parents[b]
            if direct and (changed(dag, a) & changed(dag, b)).any():
                turned = dag.copy()
                turned.orient(b, a)
                for parent in (dag.parents[a] | dag.parents[b]) - {a}:  # which loses no fit
                    turned.orient(parent, a)
                    turned.orient(parent, b)
                if not turned.cycle() and unstated(turned, a, b) < unstated(dag, a, b):
                    dag = turned
                    pending += [each for each in dag.arrows() if {a, b}.intersection(each)]
        found = [self.confirmed(child, parents) for child, parents in enumerate(dag.parents)]
        return _above_drift(found, self.design)

    def is_drifting(self, dag: Pattern) -> bool:
        """Whether many mechanisms differ between environments, whatever their shape."""
        found = (self.confirmed(*family) for family in enumerate(dag.parents))
        return self.design.is_drifting(np.array([each.odds for each in found]))

    def _real_parents(self, child: int, dag: Pattern) -> list[int]:
        """Its parents, less those that vary within environments and explain little there.

        A false parent whose own level moves can stand in for a shift, and so hide it. One that
        varies mostly between environments is kept, unless the child shifts in many of them anyway.
        """
        parents, design = sorted(dag.parents[child]), self.design
        if self._is_discrete(child) or any(map(self._is_discrete, parents)) or not parents:
            return parents
        x = _standardised(self._values[:, [*parents, child]])
        features = np.column_stack([x[:, :-1], np.abs(x[:, :-1]), x[:, -1]])
        features = adjusted(features, design.codes[None])[~design.stated[child][design.codes]]
        if len(features) < 10 * features.shape[1]:
            return parents
        scatter = features.T @ features
        enough = math.exp(min(2 * _LEAST_GAIN / len(features), 0.01))

        def left(given: list[int]) -> float:
            at = [*given, *(each + len(parents) for each in given)]
            slopes = np.linalg.lstsq(scatter[np.ix_(at, at)], scatter[at, -1])[0]
            return float(scatter[-1, -1] - slopes @ scatter[at, -1])

        kept, shifts = list(range(len(parents))), (self.verdict(child, parents).odds > 0).sum()
        least = len(features) * (1e-6 if shifts >= max(len(design.labels) / 4, _MANY) else 1 / 4)
        for at in range(len(parents)):
            rest = [each for each in kept if each != at]
            if scatter[at, at] > least and left(rest) < enough * left(kept):
                kept = rest
        return [parents[at] for at in kept]

    def confirmed(self, child: int, parents: Collection[int]) -> Verdict:
        """Noise whose size follows a parent seems rescaled where that moves. Classes do not."""
        found = self.verdict(child, parents)
        doubted = (found.odds > 0) & ~self.design.stated[child] & (found.kinds != SHIFTED)
        if not doubted.any() or (child, frozenset(parents)) not in self._uneven:
            return found
        odds = np.minimum(self._of_classes(child, sorted(parents))[1].odds, found.odds)
        return found._replace(odds=np.where(doubted, odds, found.odds))

    def is_linear(self, dag: Pattern, kinds: Ints) -> bool:
        """Whether the residuals, where nothing changed, are Gaussian and ignore every bend."""
        values, codes, p = self.data.rows[self.design.order], self.design.codes, self.data.p
        bends = np.column_stack([np.abs(values), np.tanh(2 * values)])
        for child, parents in enumerate(dag.parents):
            rows = np.flatnonzero(kinds[child][codes] == SAME)
            causes = values[rows][:, sorted(parents)]
            basis = np.linalg.qr(np.column_stack([np.ones(len(rows)), causes])).Q
            left = _standardised(values[rows, child] - basis @ (basis.T @ values[rows, child]))
            others = np.delete(np.arange(p), sorted(reached(dag.children, [child])))
            tried = bends[np.ix_(rows, np.r_[others, others + p])]
            tried = _standardised(tried - basis @ (basis.T @ tried))
            sizes = _standardised(np.abs(left))
            # Each of these is about standard normal, if lines suffice.
            scores = [*left @ tried, *sizes @ tried, (left**3).sum() / 6**0.5]
            scores.append((left**4 - 3).sum() / 24**0.5 / 1.5)  # whose own tail is long
            if np.square(scores).max() / len(rows) > 2 * math.log(4 * p * p) + 8:
                return False
        return True

    @cached_property
    def _values(self) -> Floats:
        return np.asarray(self.data.view(completed)[self.design.order])

    @cached_property
    def _groups(self) -> Ints | None:
        groups = self.data.adjusted_for
        return None if groups is None else groups[:, self.design.order]

    def _is_discrete(self, at: int) -> bool:
        """Judged where it varies: a knockout may hold any number at one value."""
        column, starts = self._values[:, at], self.design.starts[:-1]
        varies = np.maximum.reduceat(column, starts) > np.minimum.reduceat(column, starts)
        varies |= (self.design.counts == 1) | ~varies.any()
        counts = np.unique(column[varies[self.design.codes]], return_counts=True)[1]
        if self.data.levels[self.data.names[at]] or len(counts) <= _FEW_VALUES:
            return True
        return bool(counts.max() > _SPIKE * counts.sum())

    def _designs(self, parents: list[int]) -> Iterator[Floats]:
        """The parents' features: lines and levels; with curves; and with interactions."""
        lines, numbers, categories = [self._values[:, :0]], [], []
        for at in parents:
            column = self._values[:, at]
            if self.data.levels[self.data.names[at]] or len(np.unique(column)) <= _CLASSES:
                categories.append(column)
                lines.append(_dummies(column))
            else:
                numbers.append(column := _standardised(column))
                lines.append(column[:, None])
        yield np.hstack(lines)
        curves = [np.maximum(each[:, None] - np.quantile(each, _KNOTS), 0) for each in numbers]
        if curves:
            yield np.hstack(lines + curves)
        if 1 < len(parents) <= _MOST_INTERACTING:
            bounded = [np.tanh(each / 2)[:, None] for each in numbers]
            joint = [a * b for a, b in combinations(bounded, 2)]
            joint += [a * _dummies(b)[:, :_CLASSES] for a in bounded for b in categories]
            if len(categories) > 1:
                cells = np.unique(np.transpose(categories), axis=0, return_inverse=True)[1]
                joint.append(_dummies(cells))
            yield np.hstack(lines + curves + joint)

    def _of_number(self, child: int, parents: list[int]) -> tuple[float, Verdict]:
        design, column = self.design, self._values[:, child]
        fits: list[tuple[float, Verdict, Floats, Floats]] = []
        watched = np.flatnonzero(np.isfinite(design.prices[child]))
        centred = adjusted(column[:, None], self._groups)[:, 0]
        y, n = _standardised(centred), len(column)
        for features in self._designs(parents):
            if fits and 5 * features.shape[1] > n:
                break
            features = _uncorrelated(adjusted(features, self._groups))
            left = y - features @ (y @ features) / n
            last = left[design.starts[-2] :]
            moments = grouped(np.column_stack([features, y]), design.counts)
            members, tails = np.arange(features.shape[1] + 1), float(tails_of(last - last.mean()))
            found = weighed(moments, members, watched, design.prices[child, watched], tails)
            # At twice Akaike's price: a bend that is missed does more harm than one imagined.
            cost = n / 2 * math.log(max(left.var(), 1e-12)) - found.saved + 2 * features.shape[1]
            fits.append((cost, found, features, left))
        cost, found, features, left = min(fits, key=lambda fit: fit[0])
        if _size_varies(left, features, design):
            self._uneven.add((child, frozenset(parents)))
        if not parents:  # it may yet prove to have some
            found = found._replace(kinds=np.where(found.kinds == CUT, RESCALED, found.kinds))
        return cost, found._replace(offsets=found.offsets * centred.std())

    def _of_classes(self, child: int, parents: list[int]) -> tuple[float, Verdict]:
        column = self._values[:, child]
        if self.data.names[child] in self.data.unordered:
            dummies = _dummies(column)[:, : 2 * _CLASSES]
            column = dummies @ np.arange(1, dummies.shape[1] + 1)
        elif len(np.unique(column)) > _CLASSES:
            cuts = np.quantile(column, np.arange(1, _CLASSES) / _CLASSES)
            column = cuts.searchsorted(column).astype(float)
        classes = np.unique(column, return_inverse=True)[1]
        groups = [] if self._groups is None else list(map(_dummies, self._groups))
        designs = (_uncorrelated(np.hstack([each, *groups])) for each in self._designs(parents))
        small = (
            x
            for at, x in enumerate(designs)
            if not at or x.shape[1] * classes.max() <= _MOST_SLOPES
        )
        fits = (weigh_logit(each, classes, self.design, child) for each in small)
        return min(fits, key=lambda fit: fit[0])


def _above_drift(found: list[Verdict], design: Design) -> list[Verdict]:
    """If most mechanisms seem to change off target, a change must stand out above that drift."""
    off = design.known & design.unstated
    odds = np.array([each.odds for each in found])
    if off.sum() < FEWEST_CHANCES:
        return found
    gains = (odds + np.where(off, design.prices, 0)) / design.counts
    odds -= _STANDING_OUT * max(np.median(gains[off]), 0) * design.counts * off
    return [each._replace(odds=own) for each, own in zip(found, odds, strict=True)]


def _standardised(values: Floats) -> Floats:
    return np.asarray(
        (values - values.mean(axis=0))
        / np.maximum(values.std(axis=0), 1e-9 * np.abs(values).max(initial=1e-290))
    )


def _dummies(column: Floats | Ints) -> Floats:
    """For each level but the commonest, in falling order of rows and then by where it first is."""
    levels, first, counts = np.unique(column, return_index=True, return_counts=True)
    kept = levels[np.lexsort((first, -counts))][1:_MOST_LEVELS]
    return np.asarray(column[:, None] == kept, dtype=float)


def _uncorrelated(features: Floats) -> Floats:
    """Standardised features with the same span."""
    features, rows = _standardised(features), len(features)
    sizes, axes = np.linalg.eigh(features.T @ features / rows)
    return np.asarray(features @ (axes[:, sizes > 1e-8] / np.sqrt(sizes[sizes > 1e-8])))


def _size_varies(residuals: Floats, features: Floats, design: Design) -> bool:
    """Whether the noise's size follows the parents within environments (Glejser 1969)."""

    def centred(values: Floats) -> Floats:
        return adjusted(values[:, None], design.codes[None])[:, 0]

    sizes = _standardised(centred(np.abs(centred(residuals))))
    return bool(np.square(sizes @ features).sum() / len(sizes) > 2 * features.shape[1] + 10)
