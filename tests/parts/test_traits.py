"""What parts declare, and the kinds of column that they take."""

import attrs
import numpy as np
import pytest

import causalkit as ck


@pytest.fixture(scope="module")
def clinic():
    rng = np.random.default_rng(0)
    site = rng.integers(3, size=600)
    a, b = rng.normal(size=(2, 600)) + np.array([0, 2, -1])[site]
    return {"site": np.array(["north", "south", "east"])[site], "a": a, "b": b}


def aic(families):
    return families.n / 2 * np.log(families.residual_variance) + 4 * families.size


def test_declarations_survive_prepare(clinic):
    class Directed:
        directed, needs_rows = True, True

        def prepare(self, data):
            return aic

    class Strict:
        alpha = 0.2

        def prepare(self, data):
            return lambda queries: np.full(len(queries), 0.1)

    data = ck.Data.read(clinic, exclude="site")
    assert ck.discover(data, ck.Algorithm("tabu", scorer=Directed())).graph.kind == "dag"
    assert ck.discover(data, ck.Algorithm("pc", test=Strict())).details["alpha"] == 0.2


def test_what_is_prepared_has_the_first_say(clinic):
    class Outer:
        score_equivalent, directed = True, True

        def __init__(self, **own):
            self.own = own

        def prepare(self, data):
            return ck.Formula(variance=1, **self.own)

    data = ck.Data.read(clinic, exclude="site")
    assert ck.bind("scorer", Outer(), data).traits.score_equivalent
    traits = ck.bind("scorer", Outer(score_equivalent=False), data).traits
    assert traits.directed and not traits.score_equivalent


def test_an_unknown_kind_is_the_parts_fault(clinic):
    scorer = attrs.make_class("Odd", {"kinds": attrs.field(default=["text"])})
    scorer.__call__ = aic
    with pytest.raises(ck.PartError, match="kinds"):
        ck.bind("scorer", scorer(), ck.Data.read(clinic))


NUMBERS_ONLY = [
    *(ck.part("fbd", sink="b"), "ftc", "lingam", "mml-ci"),
    ck.Algorithm("order", scorer=aic),
    ck.Algorithm("order", filters=["omega"]),
    ck.Algorithm("pc", test="fisher-z"),
    ck.Algorithm("tabu", start="ftc"),
]


@pytest.mark.parametrize("algorithm", NUMBERS_ONLY, ids=range(len(NUMBERS_ONLY)))
def test_a_part_for_numbers_refuses_a_category_unless_nothing_causes_it(clinic, algorithm):
    for knowledge in (None, ck.Knowledge(tiers=[["site", "a"], ["b"]])):
        with pytest.raises(ck.DataError, match=r"'site'.*--ordinal.*--adjust.*--exclude"):
            ck.discover(clinic, algorithm, knowledge=knowledge)
    result = ck.discover(clinic, algorithm, knowledge=ck.Knowledge(tiers=[["site"], ["a", "b"]]))
    assert result.graph.nodes == ("a", "b") and not result.graph.edges
    assert result.table_options == {"adjust": ["site"]}
    assert any("adjusted for 'site'" in note for note in result.notes)


def test_resamples_adjust_as_the_search_does(clinic):
    first = ck.Knowledge(tiers=[["site"], ["a", "b"]])
    assert ck.bootstrap(clinic, "ftc", 5, knowledge=first, n_jobs=1).adjacent("a", "b") == 0


@pytest.mark.parametrize(("kind", "name"), [("scorer", "bdeu"), ("test", "g2")])
def test_a_part_that_counts_takes_few_valued_numbers_and_refuses_others(clinic, kind, name):
    with pytest.raises(ck.DataError, match=r"'a', 'b'.*--categorical"):
        ck.bind(kind, name, ck.Data.read(clinic))
    signs = {"site": clinic["site"], "a": np.sign(clinic["a"])}
    assert not ck.bind(kind, name, ck.Data.read(signs)).reads_moments


def test_a_compiled_scorer_can_declare_every_trait_of_a_scorer(clinic):
    def settles(dag, cause, effect):
        return True

    def flat(workspace, child, parents, toggles, costs):
        costs[:] = 0

    scorer = ck.Compiled(kernel=flat, workspace=tuple, steps=1, settles=settles)
    assert ck.bind("scorer", scorer, ck.Data.read(clinic, exclude="site")).traits.settles is settles


def test_recall_is_a_trait_of_a_search(clinic):
    assert ck.bind("search", "pc", ck.Data.read(clinic)).traits.recall is not None


@pytest.mark.parametrize("search", ["ges", "tabu", "order"])
def test_a_variable_with_no_family_left_is_named(clinic, search):
    def not_b(families):
        return np.where(families.child == 1, np.inf, aic(families))

    with pytest.raises(ck.PartError, match=r"'not_b' rules out every family .* for 'b'"):
        ck.discover(clinic, ck.Algorithm(search, scorer=not_b), exclude="site")
