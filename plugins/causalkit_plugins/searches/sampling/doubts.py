"""Taking certainty from arrows that the model's misfit, or a hidden cause, may account for."""

import math
from functools import cache

import numpy as np

import causalkit as ck
from causalkit_plugins.searches.confounding.doubt import doubts
from causalkit_plugins.searches.sampling.tally import FORWARD, LINE, Tally

_COLLIDERS = 2 / 3  # how often their arrows are right in real surveys, whatever the misfit
_SURE, _NOTICED = 0.9, 0.1  # probabilities that are worth a note, and a remark
_SLIGHT = 0.01  # of a probability or a nit


def doubted(tally: Tally, pairs: ck.Ints, shares: ck.Floats) -> ck.Floats:
    """The shares of the pairs' marks, less what is in doubt."""
    shares = shares.copy()
    if tally.scorer.traits.misfit:
        _for_misfit(tally, pairs, shares)
    if tally.scorer is not tally.problem.scorer:  # one that adapts allows for its model being wrong
        _for_hidden_causes(tally, pairs, shares)
    return shares


def _for_hidden_causes(tally: Tally, pairs: ck.Ints, shares: ck.Floats) -> None:
    """Move the chance that an arrow's source is no cause to the undecided edge."""
    problem, dag, names = tally.problem, tally.best, tally.problem.data.names
    linear, named = tally.scorer.screen.formula is not None, []
    data = tally.scorer.screen.data if linear else None
    place = {pair: at for at, pair in enumerate(pairs.tolist())}
    for (a, b), doubt in doubts(problem, dag, data).items():
        # Moments are blind to what a curve or the noise's shape says of the direction.
        blind = tally.telling[b] or (linear and tally.telling[a])
        if (at := place.get(min(a, b) * len(dag) + max(a, b))) is None:
            continue
        kept = np.roll([doubt.cause, 1 - doubt.confounded], int(a > b))
        if doubt.confounded > _SURE and not blind:
            named.append([names[a], names[b]])
        else:
            kept = np.maximum(kept, _COLLIDERS)
        if not problem.candidates[b, a] or problem.required[a, b]:
            continue  # to leave it undirected would break the knowledge
        lost = shares[at, :LINE] @ (1 - kept)
        shares[at, :LINE] *= kept
        shares[at, LINE] += lost
        if lost > _NOTICED:
            problem.remark(a, b, "A hidden common cause may account for it, with no arrow at all.")
    if named:
        problem.details["confounded"] = named
        shown = "; ".join(" and ".join(each) for each in named[:10])
        problem.note(
            f"A hidden common cause explains these pairs much better than an arrow: {shown}"
            f"{f', and {len(named) - 10} more' * (len(named) > 10)}. Try hidden=True, or --hidden."
        )


def _for_misfit(tally: Tally, pairs: ck.Ints, shares: ck.Floats) -> None:
    """Move what is in doubt from each arrow to its reverse.

    A lead of D nits over the reverse arrow is worth only D / (1 + m), if the two variables'
    mechanisms miss m nits between them: a better model might win that much for either side. Both
    grow with the rows, so the probability does not.
    """
    problem, scorer, dag = tally.problem, tally.scorer, tally.best
    undecided = dag.equivalence_class().undecided
    misfit = cache(lambda v: scorer.misfit(v, dag.parents[v]))

    @cache
    def as_collider(b: int) -> float:
        """The lead of a variable's being the effect of its parents, over its causing them all."""
        parents = sorted(dag.parents[b])
        if (
            len(parents) < 2
            or not problem.candidates[b, parents].all()
            or problem.required[:, b].any()
        ):
            return math.inf
        turned = scorer.costs([b, *parents], [[], *(dag.parents[a] | {b} for a in parents)])
        return float(
            turned.sum()
            - scorer.costs([b, *parents], [parents, *(dag.parents[a] for a in parents)]).sum()
        )

    @cache
    def sure(a: int, b: int) -> float:
        """The most that the probability of a --> b can be, given a link."""
        missed = misfit(a) + misfit(b)
        if not problem.candidates[b, a] or problem.required[a, b] or missed < _SLIGHT:
            return 1.0
        if detours := dag.children[a] & dag.parents[b]:  # turning it alone would close a cycle
            return max(min(sure(a, c), sure(c, b)) for c in detours)
        # With their other parents in common, only the mechanisms and the extra edges tell.
        both = (dag.parents[a] | dag.parents[b]) - {a, b}
        own = [dag.parents[a] - {b}, dag.parents[b] | {a}]
        turned = [{v for v in both if problem.candidates[v, each]} for each in (a, b)]
        costs = scorer.costs([a, b, a, b], [*own, turned[0] | {b}, turned[1]])
        if not np.isfinite(costs).all():
            return 1.0
        # Where no collider speaks for it, the lead must first outrun the misfit.
        lead = min(
            float(costs @ [-1, -1, 1, 1]), as_collider(b) if a in dag.parents[b] else math.inf
        )
        lead -= missed * (b in undecided[a])
        most = 1 / (1 + math.exp(-max(lead, 0) / (1 + missed)))
        most = max(most, _COLLIDERS * (b not in undecided[a]))
        return (1 + missed * most) / (1 + missed)  # so that a slight misfit changes little

    for at, mark in np.argwhere(
        shares[:, :LINE] > 0.5 * shares[:, :LINE].sum(axis=1, keepdims=True)
    ).tolist():
        a, b = divmod(int(pairs[at]), len(dag))[:: 1 if mark == FORWARD else -1]
        if shares[at, mark] < _NOTICED or problem.expired():
            continue
        lost = max(shares[at, mark] - shares[at, :LINE].sum() * sure(a, b), 0)
        shares[at, mark] -= lost
        shares[at, 1 - mark] += lost
        if lost > _NOTICED:
            problem.remark(
                a, b, "No mechanism fits them well, which leaves its direction in doubt."
            )
