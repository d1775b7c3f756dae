"""Advice, against a count over every DAG of the class."""

import numpy as np
import pytest

import causalkit as ck
from causalkit.analysis.advice import advise
from causalkit.evaluation import Model
from oracles.constraint import population
from oracles.markov_classes import every_class, shared

NAMES = list("abcd")


def directed_by(markov_class, told):
    """The mean number of edges that get a direction, if the arrows that `told` picks are known."""
    before = len(shared(markov_class)[1])
    left = [shared([x for x in markov_class if told(x) == told(dag)])[1] for dag in markov_class]
    return before - np.mean(list(map(len, left)))


@pytest.mark.parametrize(
    "markov_class", every_class(4)[::13], ids=lambda each: str(sorted(each[0]))
)
def test_gains_are_those_of_enumeration(markov_class):
    advice = advise(NAMES, [(ck.Pattern(4, *shared(markov_class)), 300)], ck.Knowledge(), 10)
    assert advice.undecided == len(shared(markov_class)[1])
    gains = dict(advice.experiments)
    for v, name in enumerate(NAMES):
        expected = directed_by(markov_class, lambda dag, v=v: {each for each in dag if v in each})
        assert gains.get(name, 0) == pytest.approx(expected, abs=0.25)
    for a, b, gain, *_ in advice.questions:
        arrow = NAMES.index(a), NAMES.index(b)
        expected = directed_by(markov_class, lambda dag, arrow=arrow: arrow in dag)
        assert gain == pytest.approx(expected, abs=0.25)


def test_the_middle_of_a_chain_comes_first_and_answers_can_be_passed_on():
    data = population(Model.from_edges([("a", "b", 0.7), ("b", "c", 0.7)]))
    result = ck.discover(data, knowledge=ck.Knowledge(nonadjacent=[("a", "c")]))
    advice = ck.Result.from_dict(result.to_dict()).advice()
    assert advice.experiments[0] == ("b", 2.0)
    question = advice.questions[0]
    assert question.if_yes.nonadjacent == (("a", "c"),)
    for known, mark in ((question.if_yes, "-->"), (question.if_no, "<--")):
        assert ck.discover(data, knowledge=known).graph.mark(question.a, question.b) == mark
    assert f"Does {question.a} come before {question.b}?" in str(advice)


def test_a_settled_graph_needs_nothing_and_a_pag_is_refused():
    data = population(Model.from_edges([("a", "c", 0.7), ("b", "c", 0.7)]))
    assert "No likely edge's direction is open" in str(ck.discover(data).advice())
    with pytest.raises(ck.OptionError, match="PAG"):
        ck.discover(data, "fci").advice()
