"""The cheap stage of `mml-adaptive` for columns of any kind: all that needs no fitting."""

from collections.abc import Sequence

import attrs
import numpy as np

import causalkit as ck
from causalkit_plugins.scorers.conditional.scorer import (
    Conditional,
    by_discriminant,
    by_message,
    by_tables,
)
from causalkit_plugins.scorers.edge_code import EdgeCode
from causalkit_plugins.scorers.em import expected_counts
from causalkit_plugins.scorers.encoding.column import COARSE_BINS
from causalkit_plugins.scorers.encoding.holes import allowing_for_holes, without_surcharge
from causalkit_plugins.scorers.mixture import mixed

NAME = "mml-adaptive"


def joining(also: Sequence[ck.ScorerLike], data: ck.Data) -> list[ck.BoundScorer]:
    """The user's scorers, bound as parts of the mixture."""
    return [without_surcharge(ck.bind("scorer", each, data)) for each in also]


def screen(
    data: ck.Data,
    others: Sequence[ck.BoundScorer],
    pilot: ck.Pattern | None = None,
    continuous: bool = True,
) -> ck.Compiled:
    """Regressions on the Gram matrix, tables of counts, and the screens of any `others`.

    Unless `continuous`, those are left to price a continuous child with no wide parent.
    """
    model = learnt(data.view(by_message), data, pilot)
    if not continuous:
        # It credits a tabled child with its parents' departure from the Gaussian, which the others
        # now state themselves.
        model = model.taking(model.encoding.discrete, model.encoding.wide).capped()
    encoding, parts = model.encoding, [model.compiled(EdgeCode(data.p))]
    if encoding.tabled.any() and not encoding.unordered.all():
        parts.append(learnt(data.view(_coarse_tables), data, pilot).compiled())
        if encoding.tabled.sum() > 1:
            parts.append(data.view(_discriminant).compiled())
    if len(parts) + len(others) > 1:
        bound = [ck.BoundScorer(NAME, each, data) for each in parts]
        parts = [mixed([*bound, *(each.screen for each in others)])]
    return allowing_for_holes(NAME, parts[0], data)


def _coarse_tables(data: ck.Data) -> Conditional:
    return by_tables(data.view(by_message), COARSE_BINS, fine=False)


def _discriminant(data: ck.Data) -> Conditional:
    return by_discriminant(data.view(by_message), data)


def learnt(model: Conditional, data: ck.Data, pilot: ck.Pattern | None) -> Conditional:
    """With the concentrations weighted as the pilot's tables have them, by EM."""
    if pilot is None:
        return model
    weights = expected_counts(model.evidence(data, pilot), model.tables.log_weights)
    tables = model.tables._replace(log_weights=np.log(weights / weights.sum()))
    return attrs.evolve(model, tables=tables)
