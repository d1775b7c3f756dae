"""Handing draws of graphs with hidden causes to the user."""

import math
from collections import Counter

import numpy as np

import causalkit as ck
from causalkit_plugins.searches.confounding.graphs import Mixed, Pag, Pags
from causalkit_plugins.searches.constraint.reasons import record_marks
from causalkit_plugins.searches.hidden.decision import decide, shares_of, toss_ups

_MOST_GRAPHS = 100  # as many as the host keeps
_UNSURE, _UNSURE_SHARE = 0.2, 0.05  # a standard error, and the share of edges that may exceed it


def reported(problem: ck.Problem, graphs: list[Mixed], best: Mixed, chains: int) -> ck.Graph:
    """The PAG to return. Each mark's probability and reason are recorded with it."""
    pags, names = Pags(problem), problem.data.names
    if not graphs:
        problem.note("There was no time to weigh hidden causes, so there are no probabilities.")
        return _graph(pags.of(best), names)
    draws = [(pags.of(graph), count / len(graphs)) for graph, count in Counter(graphs).items()]
    shares = shares_of(draws)
    problem.report_marks(
        {  # rounded downwards, so that they never sum past 1
            pair: {mark: math.floor(x * 1e4 + 1e-4) / 1e4 for mark, x in marks.items() if mark}
            for pair, marks in shares.items()
        }
    )
    some = Counter(graphs[:: math.ceil(len(graphs) / _MOST_GRAPHS)])
    problem.report_graphs((_graph(pags.of(graph), names), count) for graph, count in some.items())
    problem.details["draws"] = len(graphs)
    links = (("-->", best.arrows), ("<->", best.spouses))
    problem.details["best_graph"] = [
        [names[a], names[b], mark] for mark, pairs in links for a, b in sorted(pairs)
    ]
    pag = decide(pags, draws, shares)
    if problem.details["method"] == "likelihood" and len(graphs) >= chains:
        _note_disagreement(problem, pag, [*map(pags.of, graphs)], chains)
    record_marks(problem, pags.marks_behind(pag))
    for (a, b), mark in toss_ups(shares):
        if pag.get((a, b)) == mark:  # only a valid PAG needs it
            problem.flag_tie(*((a, b) if mark.endswith(">") else (b, a)))
    return _graph(pag, names)


def _note_disagreement(problem: ck.Problem, pag: Pag, draws: list[Pag], chains: int) -> None:
    """The draws of each chain lie together."""
    same = np.array([[draw.get(pair) == mark for pair, mark in pag.items()] for draw in draws])
    means = [each.mean(axis=0) for each in np.array_split(same, chains)]
    unsure = int((np.std(means, axis=0, ddof=1).round(6) > _UNSURE * math.sqrt(chains)).sum())
    if unsure > _UNSURE_SHARE * len(pag):
        problem.note(
            f"The chains disagree on {unsure} of {len(pag)} marks, whose probabilities may be off "
            f"by over {_UNSURE}. A larger 'effort' runs them longer."
        )


def _graph(pag: Pag, names: tuple[str, ...]) -> ck.Graph:
    return ck.Graph(names, [(names[a], names[b], mark) for (a, b), mark in pag.items()], "pag")
