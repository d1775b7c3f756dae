"""Taking certainty from arrows that the model's misfit, or a hidden cause, may account for."""

import numpy as np

import causalkit as ck
from causalkit_plugins.searches.confounding.doubt import doubts
from causalkit_plugins.searches.sampling.misfit import COLLIDERS, Ceilings
from causalkit_plugins.searches.sampling.tally import ABSENT, FORWARD, LINE, Tally

_SURE, _NOTICED = 0.9, 0.1  # probabilities that are worth a note, and a remark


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
        # Moments are blind to what a curve, a table or the noise's shape says of the direction.
        blind = tally.telling[b] or (
            tally.telling[a] if linear else problem.data.kinds[names[b]] != "number"
        )
        if (at := place.get(min(a, b) * len(dag) + max(a, b))) is None:
            continue
        kept = np.roll([doubt.cause, 1 - doubt.confounded], int(a > b))
        if doubt.confounded > _SURE and not blind:
            named.append([names[a], names[b]])
        else:
            kept = np.maximum(kept, COLLIDERS)
        if not problem.candidates[b, a] or problem.required[a, b]:
            continue  # to leave it undirected would break the knowledge
        left = np.minimum(shares[at, :LINE], kept * shares[at, :ABSENT].sum())
        lost = (shares[at, :LINE] - left).sum()
        shares[at, :LINE], shares[at, LINE] = left, shares[at, LINE] + lost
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
    """Move what is in doubt from each pair's likelier arrow to its reverse."""
    problem, ceilings = tally.problem, Ceilings(tally.problem, tally.scorer, tally.best)
    for at, mark in enumerate(shares[:, :LINE].argmax(axis=1).tolist()):
        if shares[at, mark] < _NOTICED or problem.expired():
            continue
        a, b = divmod(int(pairs[at]), problem.data.p)[:: 1 if mark == FORWARD else -1]
        lost = max(shares[at, mark] - shares[at, :LINE].sum() * ceilings.of(a, b), 0)
        shares[at, mark] -= lost
        shares[at, 1 - mark] += lost
        if lost > _NOTICED:
            problem.remark(a, b, "No mechanism fits them well, so its direction is in doubt.")
