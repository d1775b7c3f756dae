"""A discrete child whose log odds add up over its parents."""

import math
from typing import Literal, NamedTuple

import attrs
import numpy as np

import causalkit as ck
from causalkit.kernels import Counter, count_family, kernel, new_counter, toggled
from causalkit_plugins.scorers.discrete.laplace import (
    MOST_WEIGHTS,
    WEIGHTS,
    Fit,
    Model,
    laplace_cost,
    new_fit,
)
from causalkit_plugins.scorers.discrete.outcome import Discrete
from causalkit_plugins.scorers.encoding.column import MOST_CONTRASTS, Column, design
from causalkit_plugins.scorers.encoding.table import Encoding, rescaled_encoding_of
from causalkit_plugins.scorers.probe import Probe
from causalkit_plugins.scorers.vectors import fill

Form = Literal["order", "line", "labels"]  # a tie goes to the first
_LEVELS = MOST_CONTRASTS + 1
_GROUPED = (
    100  # the most distinct values of a parent by which rows are grouped, as for years of age
)
_WORDS = {
    "labels": "an additive logit model",
    "order": "an ordinal logit model",
    "line": "a logit model that is linear in its values",
}


class Design(NamedTuple):
    """What all the logit models of one table share."""

    features: ck.Floats  # [feature, row]: those of each variable, and last the adjusted columns'
    starts: ck.Ints
    widths: ck.Ints  # [child, parent]; too many for any model if the parent is wide
    entropies: ck.Floats  # of each parent's values; infinite if rows are not grouped by them
    child_code: ck.Ints
    shares: ck.Floats  # [child, level]
    constant: ck.Floats


class _Workspace(NamedTuple):
    design: Design
    takes: ck.Bools
    ordered: bool
    scores: ck.Floats  # [child, level]
    slope_sd: float
    counter: Counter
    fit: Fit
    members: ck.Ints


def _codes_of(data: ck.Data) -> tuple[ck.Codes, ck.Ints]:
    return data.view(rescaled_encoding_of).binned(_GROUPED, fine=True)


def design_of(data: ck.Data) -> Design:
    """For `data.view`."""
    encoding = data.view(rescaled_encoding_of)
    groups = () if encoding.adjusted_for is None else encoding.adjusted_for
    given = [Column.of(each.astype(float), "category", False) for each in groups]
    columns, none = [*encoding.columns, *given], np.zeros((0, encoding.rows))
    blocks = [none if each.wide else each.features().T for each in columns]
    sizes = np.array([len(each) for each in blocks])
    widths = np.where(encoding.whole_blocks(nonlinear=True), sizes[: data.p], 1)
    widths[:, encoding.wide] = MOST_WEIGHTS
    widths[:, :] = MOST_WEIGHTS if any(each.wide for each in given) else widths
    shares, constant = np.zeros((data.p, _LEVELS)), np.zeros(data.p)
    entropies = np.full(data.p, np.inf)
    for at, column in enumerate(encoding.columns):
        if len(column.distinct) <= _GROUPED:
            entropies[at] = column.counts @ np.log(encoding.rows / column.counts) / encoding.rows
        if column.discrete and not column.wide:
            counts = np.bincount(encoding.fine.values[at])
            shares[at, : len(counts)] = counts / encoding.rows
            constant[at] = column.remainder(column.fine)
    return Design(
        features=np.ascontiguousarray(np.vstack(blocks)),
        starts=np.append(0, sizes[: data.p].cumsum()),
        widths=widths,
        entropies=entropies,
        child_code=data.view(_codes_of)[1],
        shares=shares,
        constant=constant,
    )


def suits(encoding: Encoding, form: Form) -> ck.Bools:
    """The children that can have this form."""
    narrow = encoding.discrete & ~encoding.wide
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
        ordered, scores = self.form != "labels", np.zeros((self.data.p, _LEVELS))
        for at in np.flatnonzero(self.takes & ordered).tolist():
            own = _scores(encoding.columns[at], self.form)
            scores[at, : len(own)] = own
        shared, levels = self.data.view(design_of), encoding.fine.levels[self.takes].max(initial=1)

        def workspace() -> _Workspace:
            fit = new_fit(encoding.rows, int(levels), len(shared.features))
            members = np.zeros(self.data.p + 1, dtype=np.int64)
            own = new_counter(self.data.view(_codes_of)[0]), fit, members
            return _Workspace(shared, self.takes, ordered, scores, float(self.slope_sd), *own)

        return ck.Compiled(
            kernel=_logit,
            workspace=workspace,
            steps=100 * encoding.rows,
            kinds=ck.ANY_KIND,
            needs_rows=True,
            mechanism=self._fitted,
        )

    def _fitted(self, data: ck.Data, child: int, parents: ck.Ints) -> ck.Mechanism:
        probe = Probe(self.compiled(), data)
        encoding, work = data.view(rescaled_encoding_of), probe.workspace
        if probe.cost(child, parents.tolist()) == math.inf:
            raise ck.DataError(f"No logit model suits {data.names[child]!r} with these parents.")
        own, levels = encoding.columns[child], encoding.fine.levels[child]
        columns = [encoding.columns[at] for at in parents]
        widths, weights = work.design.widths[child, parents], work.fit.vectors[WEIGHTS]
        features = 1 + len(work.design.features) - work.design.starts[-1] + widths.sum()
        slopes, width = np.zeros((features, levels)), 1 if work.ordered else features
        slopes[:width, :-1] = weights[: (levels - 1) * width].reshape(-1, width).T
        shared = weights[levels - 1 :][: features - width]
        slopes[width:] = np.outer(shared, work.scores[child, :levels])
        base = np.log(work.design.shares[child, :levels]) + slopes[0]
        slopes = slopes[1 : 1 + widths.sum()]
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
    shared, counter, fit, code = work.design, work.counter, work.fit, work.design.child_code[child]
    features, entropy = 1 + len(shared.features) - shared.starts[-1], 0.0
    for parent in parents:
        features += shared.widths[child, parent]
        entropy += shared.entropies[parent]
    levels, width = counter.levels[code], 1 if work.ordered else features
    size = (levels - 1) * width + features - width
    if max(size, features) > MOST_WEIGHTS:
        return math.inf
    rows = cells = groups = shared.features.shape[1]
    grouped = entropy < math.log(rows) + 1  # past which most rows are alone in their group
    if grouped:
        cells, groups = count_family(counter, code, parents, None)
    scores, members = work.scores[child], counter.total  # each group's row that stands for it
    for k in range(1 if work.ordered else levels):
        fill(fit.observed[k], 0.0, groups)
    fill(fit.totals, 0.0, groups)
    fill(fit.design[0], 1.0, groups)
    for i in range(cells):
        g, k, count = i, int(counter.codes[code, i]), 1
        if grouped:
            g, k, count = counter.configuration[i], counter.level[i], counter.size[i]
            members[g] = counter.row[i]
        fit.totals[g] += count
        fit.observed[0 if work.ordered else k, g] += count * (scores[k] if work.ordered else 1.0)
    j = 1
    for place in range(len(parents) + 1):
        first, end = shared.starts[-1], len(shared.features)
        if place < len(parents):
            first = shared.starts[parents[place]]
            end = first + shared.widths[child, parents[place]]
        for feature in range(first, end):
            source, target = shared.features[feature], fit.design[j]
            for g in range(groups):
                target[g] = source[members[g] if grouped else g]
            j += 1
    shares = shared.shares[child][:levels]
    model = Model(shares, scores, work.ordered, work.slope_sd, rows, groups, features, width, size)
    return float(shared.constant[child] + laplace_cost(fit, model))
