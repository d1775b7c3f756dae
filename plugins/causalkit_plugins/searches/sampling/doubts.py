"""Taking certainty from arrows whose evidence does not stand out above the model's misfit."""

import math
from functools import cache

import numpy as np

import causalkit as ck
from causalkit_plugins.searches.sampling.tally import FORWARD, LINE, Tally

_SLIGHT = 0.01  # of a probability or a nit


def doubted(tally: Tally, pairs: ck.Ints, shares: ck.Floats) -> ck.Floats:
    """The shares, with what is in doubt moved from each arrow to its reverse.

    A lead of D nits over the reverse arrow is worth only D / (1 + m), if the two variables'
    mechanisms miss m nits between them: a better model might win that much for either side. Both
    grow with the rows, so the probability does not.
    """
    problem, scorer, dag, shares = tally.problem, tally.scorer, tally.best, shares.copy()
    if not scorer.traits.misfit:
        return shares
    undecided = dag.equivalence_class().undecided
    misfit = cache(lambda v: scorer.misfit(v, dag.parents[v]))
    for at, mark in np.argwhere(shares[:, :LINE] > _SLIGHT).tolist():
        a, b = divmod(int(pairs[at]), len(dag))[:: 1 if mark == FORWARD else -1]
        if problem.expired() or not problem.candidates[b, a] or problem.required[a, b]:
            continue
        if (missed := misfit(a) + misfit(b)) < _SLIGHT:
            continue
        # With their other parents in common, only the mechanisms and the extra edges tell.
        both = (dag.parents[a] | dag.parents[b]) - {a, b}
        own = [dag.parents[a] - {b}, dag.parents[b] | {a}]
        turned = [{v for v in both if problem.candidates[v, each]} for each in (a, b)]
        costs = scorer.costs([a, b, a, b], [*own, turned[0] | {b}, turned[1]])
        if not np.isfinite(costs).all():
            continue
        # Where no collider speaks for it, the lead must first outrun the misfit.
        lead = float(costs @ [-1, -1, 1, 1]) - missed * (b in undecided[a])
        most = shares[at, :LINE].sum() / (1 + math.exp(-max(lead, 0) / (1 + missed)))
        lost = max(shares[at, mark] - most, 0) * missed / (1 + missed)
        shares[at, mark] -= lost
        shares[at, 1 - mark] += lost
        if lost > 0.1:
            problem.remark(
                a, b, "No mechanism fits them well, which leaves its direction in doubt."
            )
    return shares
