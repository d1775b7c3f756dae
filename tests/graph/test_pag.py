import pytest

import causalkit as ck
from causalkit.evaluation import random_model
from oracles import ancestral
from oracles.constraint import dag, written
from oracles.markov_classes import colliders, every_class, shared


@pytest.mark.parametrize("seed", range(20))
def test_the_true_pag_is_what_all_equivalent_mags_share(seed):
    model = random_model(5 + seed % 2, degree=2.1, hidden=seed % 3, seed=300 + seed)
    observed = model.names[::-1]
    found = ck.true_pag(model.full_graph, observed)
    assert found == ancestral.pag(model.full_graph, model.names)
    assert found.nodes == tuple(observed)


def test_knowledge_settles_marks_of_the_true_pag():
    assert written(ck.true_pag(dag("AB BC"))) == {"A o-o B", "B o-o C"}
    known = ck.Knowledge(tiers=[["A"], ["B"]])
    assert written(ck.true_pag(dag("AB BC"), knowledge=known)) == {"A o-> B", "B --> C"}


def test_the_true_pag_needs_a_dag_and_its_nodes():
    with pytest.raises(ck.GraphError, match="not from a cpdag"):
        ck.true_pag(dag("AB BC").cpdag())
    with pytest.raises(ck.GraphError, match="Unknown variable 'D'"):
        ck.true_pag(dag("AB BC"), ["A", "D"])


def test_meeks_rules_on_marks_give_what_the_dags_with_a_known_arrow_share():
    for members in every_class(5)[::7]:
        truth = members[-1]
        known = sorted(truth - shared(members)[0])[:2]
        marks = ck.Marks("abcde", truth, hidden=False)
        for x, z, y in marks.unshielded():
            if (x, z, y) in colliders(truth):
                marks.draw_collider(x, z, y, "")
            else:
                marks.noncolliders.add((x, z, y))
        for a, b in known:
            marks.direct(a, b, "")
        ck.orient(marks, "meek")
        found = marks.pattern()
        fitting = [each for each in members if each.issuperset(known)]
        assert (set(found.arrows()), set(found.lines())) == shared(fitting)


def test_a_collider_at_an_ancestor_is_a_conflict_and_draws_nothing():
    marks = ck.Marks("abc", [(0, 1), (1, 2)])
    marks.direct(1, 0, "")
    marks.draw_collider(0, 1, 2, "")
    assert (written(marks.pag()), marks.conflicts) == ({"b --> a", "b o-o c"}, [(0, 1)])


def test_an_unknown_set_of_rules_is_named():
    with pytest.raises(ck.OptionError, match="Did you mean 'meek'"):
        ck.orient(ck.Marks("ab", []), "meeks")
