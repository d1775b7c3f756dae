"""Handing a posterior to the user."""

import numpy as np

import causalkit as ck
from causalkit_plugins.searches.sampling.copies import copies_in, shared_out
from causalkit_plugins.searches.sampling.decision import ODDS, decide, likely
from causalkit_plugins.searches.sampling.tally import ABSENT, LINE, Tally, edges_of, pattern_of
from causalkit_plugins.searches.sampling.tempering import doubted

_LEAST_SHARE = 0.005  # of a pair or a class that is worth recording
_MOST_CLASSES = 5
_MOST_GRAPHS = 100  # as many as the host keeps


def reported(problem: ck.Problem, tally: Tally) -> ck.Graph:
    """The graph to return. The probabilities and the likeliest classes are recorded with it."""
    p, names = problem.data.p, problem.data.names
    pairs, shares = tally.shares()
    edges = pairs[likely(shares)]  # of copies, the graph shows one with each edge
    if copies := copies_in(problem):
        pairs, shares = (tally := shared_out(tally, copies)).shares()
        shown = "; ".join(" and ".join(names[at] for at in each) for each in copies[:10])
        problem.note(
            f"These columns differ only in their labels, so they share the probability of each "
            f"other's edges: {shown}. Leaving out all but one gives a clearer graph."
        )
    seen = shares[:, ABSENT] <= 1 - _LEAST_SHARE
    pairs, drawn = pairs[seen], np.isin(pairs[seen], edges)
    shares = doubted(tally, pairs, shares[seen])
    shares = np.floor(shares * 1e4 + 1e-4) / 1e4  # downwards, so that they never sum past 1
    rows = zip(pairs.tolist(), shares.tolist(), strict=True)
    problem.report_probabilities({divmod(pair, p): (a, b, c) for pair, (a, b, c, _) in rows})
    classes = tally.classes()
    counts = np.diff(np.round(np.cumsum([0, *(share for _, share in classes)]) * _MOST_GRAPHS))
    problem.report_graphs(
        (edges_of(classes[at][0], p), counts[at]) for at in np.flatnonzero(counts)
    )
    least = max(_LEAST_SHARE, 1.5 / problem.details["draws"])  # seen more than once
    problem.details["classes"] = [
        {
            "share": round(share, 4),
            "edges": list(
                map(list, ck.Graph.from_pattern(pattern_of(codes.tolist(), p), names).edges)
            ),
        }
        for codes, share in classes[:_MOST_CLASSES]
        if share >= least
    ]
    problem.details["best"] = [*map(list, tally.best.arrows())]
    pattern = decide(p, pairs, shares, drawn, problem.candidates)
    for a, b in pattern.arrows():
        chances = shares[pairs.searchsorted(min(a, b) * p + max(a, b))]
        if chances[int(a > b)] <= max(ODDS * chances[int(a < b)], chances[LINE] / ODDS):
            problem.flag_tie(a, b)  # only a consistent extension needs it
    _remark_on_arrows(problem, pattern, tally)
    return ck.Graph.from_pattern(pattern, names, "cpdag" if pattern.is_class() else "pdag")


def _remark_on_arrows(problem: ck.Problem, pattern: ck.Pattern, tally: Tally) -> None:
    """Explain the arrows that no collider or knowledge accounts for."""
    names, dag, telling = problem.data.names, pattern.extended(), tally.telling
    plain = dag.equivalence_class()
    problem.settle(plain, dag)
    shaped = plain.copy()
    problem.settle(shaped, dag, telling)
    by_shape = []
    for a, b in pattern.arrows():
        if b in plain.children[a]:
            continue
        if b not in shaped.children[a]:
            problem.remark(a, b, "Its direction comes from colliders in most of the likely graphs.")
            continue
        by_shape.append([names[a], names[b]])
        grounds = [tally.scorer.grounds(v, tally.best.parents[v]) for v in (a, b) if telling[v]]
        text = "; ".join(grounds) or "they direct an edge nearby"
        problem.remark(a, b, f"Its direction comes from the mechanisms: {text}.")
    problem.details["directed_by_shape"] = by_shape
