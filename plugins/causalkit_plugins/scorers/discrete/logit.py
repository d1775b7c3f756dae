"""A discrete child whose log odds add up over its parents."""

import math
from collections.abc import Callable
from functools import partial
from typing import Literal, NamedTuple

import attrs
import numpy as np

import causalkit as ck
from causalkit.kernels import Counter, count_family, kernel, new_counter, runner, toggled
from causalkit_plugins.scorers.discrete.laplace import (
    AT,
    FROM,
    MOST_WEIGHTS,
    TO,
    Fit,
    laplace_cost,
    new_fit,
)
from causalkit_plugins.scorers.discrete.outcome import Discrete
from causalkit_plugins.scorers.encoding.column import MOST_CONTRASTS, Column, contrasts, design
from causalkit_plugins.scorers.encoding.table import Encoding, rescaled_encoding_of

Form = Literal["order", "line", "labels"]  # a tie goes to the first
_LEVELS = MOST_CONTRASTS + 1
_WORDS = {
    "labels": "an additive logit model",
    "order": "a logit model of the order of its values",
    "line": "a logit model that is linear in its values",
}


class Design(NamedTuple):
    """What all the logit models of one table share."""

    features: ck.Floats  # [feature, row]: those of each variable, and last the adjusted columns'
    starts: ck.Ints
    widths: ck.Ints  # [child, parent]; too many for any model if the parent is wide
    exact_codes: ck.Bools
    contrasts: ck.Floats  # [contrast, level]: those of fewer levels are its top left corner
    offsets: ck.Floats  # [child, level]
    constant: ck.Floats


class _Workspace(NamedTuple):
    design: Design
    takes: ck.Bools
    scores: ck.Floats  # [child, level], or empty for plain labels
    slope_sd: float
    counter: Counter
    fit: Fit
    members: ck.Ints


def design_of(data: ck.Data) -> Design:
    """For `data.view`."""
    encoding = data.view(rescaled_encoding_of)
    groups = () if encoding.adjusted_for is None else encoding.adjusted_for
    given = [Column.of(each.astype(float), "category", False) for each in groups]
    columns, none = [*encoding.columns, *given], np.zeros((0, encoding.rows))
    blocks = [none if each.wide else each.features().T for each in columns]
    sizes = np.array([len(each) for each in blocks])
    widths = np.where(encoding.whole_blocks(bends=True), sizes[: data.p], 1)
    widths[:, [each.wide for each in encoding.columns]] = MOST_WEIGHTS
    widths[:, :] = MOST_WEIGHTS if any(each.wide for each in given) else widths
    offsets, constant = np.zeros((data.p, _LEVELS)), np.zeros(data.p)
    for at, column in enumerate(encoding.columns):
        if column.discrete and not column.wide:
            counts = np.bincount(encoding.fine.values[at])
            offsets[at, : len(counts)] = np.log(counts / encoding.rows)
            constant[at] = column.remainder(column.fine)
    return Design(
        features=np.ascontiguousarray(np.vstack(blocks)),
        starts=np.append(0, sizes[: data.p].cumsum()),
        widths=widths,
        exact_codes=np.array([each.exact_codes for each in encoding.columns]),
        contrasts=np.ascontiguousarray(contrasts(_LEVELS).T),
        offsets=offsets,
        constant=constant,
    )


def suits(encoding: Encoding, form: Form) -> ck.Bools:
    """The children that can have this form."""
    narrow = encoding.discrete & np.array([not each.wide for each in encoding.columns])
    return np.asarray(narrow if form == "labels" else narrow & ~encoding.unordered)


def _scores(column: Column, form: Form) -> ck.Floats:
    """For each fine code, the mean of its values or of their normal scores, standardised."""
    values = column.values if form == "line" else ck.normal_scores(column.values[:, None])[:, 0]
    codes = column.codes(column.fine)
    means = np.bincount(codes, values) / np.bincount(codes)
    return np.asarray((means - means[codes].mean()) / means[codes].std())


@attrs.frozen(eq=False)
class Logit:
    """The model on one table, for the children in `takes`."""

    data: ck.Data
    form: Form
    takes: ck.Bools
    slope_sd: float

    def compiled(self) -> ck.Compiled:
        encoding = self.data.view(rescaled_encoding_of)
        scores = np.zeros((self.data.p * (self.form != "labels"), _LEVELS))
        for at in np.flatnonzero(self.takes[: len(scores)]).tolist():
            own = _scores(encoding.columns[at], self.form)
            scores[at, : len(own)] = own
        shared, levels = self.data.view(design_of), encoding.fine.levels[self.takes].max(initial=1)

        def workspace() -> _Workspace:
            fit = new_fit(encoding.rows, int(levels), len(shared.features))
            members = np.zeros(self.data.p + 1, dtype=np.int64)
            own = new_counter(encoding.fine), fit, members
            return _Workspace(shared, self.takes, scores, float(self.slope_sd), *own)

        return ck.Compiled(
            kernel=_logit,
            workspace=workspace,
            steps=100 * encoding.rows,
            kinds=("number", "ordinal", "category"),
            needs_rows=True,
            mechanism=partial(self._fitted, workspace),
        )

    def _fitted(
        self, workspace: Callable[[], _Workspace], data: ck.Data, child: int, parents: ck.Ints
    ) -> ck.Mechanism:
        encoding, work, cost = data.view(rescaled_encoding_of), workspace(), np.zeros(1)
        runner(_logit, 100 * encoding.rows)(work, child, parents, parents[:0], cost)
        if cost[0] == math.inf:
            raise ck.DataError(f"No logit model suits {data.names[child]!r} with these parents.")
        own, fit, levels = encoding.columns[child], work.fit, encoding.fine.levels[child]
        columns = [encoding.columns[at] for at in parents]
        widths = work.design.widths[child, parents]
        slopes = np.zeros((len(fit.design), levels))
        for s in range(levels - (self.form == "labels")):
            first, end, at = fit.spans[:, s]
            slopes[first:end] += np.outer(
                fit.vectors[0, at : at + end - first], fit.scores[s, :levels]
            )
        base, slopes = fit.offsets[:levels] + slopes[0], slopes[1 : 1 + widths.sum()]
        whole = (widths > 1).tolist()
        return Discrete(
            _WORDS[self.form],
            own,
            own.fine,
            len(data.levels[data.names[child]]),
            lambda new: base + design(columns, whole, new) @ slopes,
        )


@kernel
def _logit(
    work: _Workspace, child: int, parents: ck.Ints, toggles: ck.Ints, costs: ck.Floats
) -> None:
    for i in range(len(costs)):
        members = work.members[: toggled(parents, toggles, i, work.members)]
        costs[i] = _family_cost(work, child, members) if work.takes[child] else math.inf


@kernel(inline=True)
def _family_cost(work: _Workspace, child: int, parents: ck.Ints) -> float:
    shared, counter, fit, levels = work.design, work.counter, work.fit, work.counter.levels[child]
    features, grouped = 1 + len(shared.features) - shared.starts[-1], True
    for parent in parents:
        features += shared.widths[child, parent]
        grouped &= shared.exact_codes[parent]
    ordered = len(work.scores) > 0
    scores = levels - 1 + ordered
    for s in range(scores):
        further = s == levels - 1
        fit.spans[FROM, s], fit.spans[TO, s] = further, features if further == ordered else 1
        fit.spans[AT, s + 1] = fit.spans[AT, s] + fit.spans[TO, s] - fit.spans[FROM, s]
        for k in range(levels):
            fit.scores[s, k] = work.scores[child, k] if further else shared.contrasts[s, k]
    if max(fit.spans[AT, scores], features) > MOST_WEIGHTS:
        return math.inf
    # Each group's first row stands for it, in `counter.total`.
    cells = groups = shared.features.shape[1]
    if grouped:
        cells, groups = count_family(counter, child, parents, 0)
    for k in range(levels):
        fit.offsets[k] = shared.offsets[child, k]
        for g in range(groups):
            fit.observed[k, g] = 0.0
    rows = counter.total
    for i in range(cells):
        if grouped:
            g = counter.configuration[i]
            fit.observed[counter.level[i], g], rows[g] = counter.size[i], counter.row[i]
        else:
            fit.observed[counter.codes[child, i], i], rows[i] = 1.0, i
    for g in range(groups):
        fit.design[0, g] = 1.0
    j = 1
    for place in range(len(parents) + 1):
        first, end = shared.starts[-1], len(shared.features)
        if place < len(parents):
            first = shared.starts[parents[place]]
            end = first + shared.widths[child, parents[place]]
        for feature in range(first, end):
            source, target = shared.features[feature], fit.design[j]
            for g in range(groups):
                target[g] = source[rows[g]]
            j += 1
    return float(shared.constant[child] + laplace_cost(fit, levels, scores, groups, work.slope_sd))
