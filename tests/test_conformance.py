"""Every bundled part passes the conformance check, and each deliberately broken one fails it."""

from itertools import count

import numpy as np
import pytest
from hypothesis import Phase, find, settings

import causalkit as ck
from causalkit import testing
from oracles.bundled import EVERY_PART, ids
from oracles.toy_parts import bic, in_order, returning, strong


@pytest.mark.parametrize(("kind", "part"), EVERY_PART, ids=ids)
def test_every_bundled_part_conforms(kind, part):
    testing.check(kind, part, examples=12)


def declaring(function, **declarations):
    def part(batch):
        return function(batch)

    vars(part).update(declarations)
    return part


def sorts_in_place(links):
    links.r.sort()
    return links.r


def rebinds(links):
    links.r = np.abs(links.r)
    return links.r


def unlocks(problem):
    problem.data.correlation.setflags(write=True)
    problem.data.correlation[0, 1] = 0
    return in_order(problem)


def minds_the_clock(problem):
    return None if problem.expired() else in_order(problem)


def with_pair(decide):
    """A search that joins its first two variables when `decide` says so."""

    def search(problem):
        dag = problem.start(problem.allowed)
        if decide(problem) and problem.allowed[0, 1] and not dag.path(1, 0):
            dag.orient(0, 1)
        return ck.Graph.from_pattern(dag, problem.data.names)

    return search


def ignores_filters(problem):
    dag = problem.start(problem.candidates)
    if problem.candidates[0, 1] and not dag.path(1, 0):
        dag.orient(0, 1)
    return ck.Graph.from_pattern(dag, problem.data.names)


class Drifts:
    def prepare(self, data):
        shift = next(CALLS)
        return lambda links: links.r + shift


def first_level(families):
    return [counts[:, 0].max() for counts in families.counts]


def mean_of_effect(links):
    """NaN where there are holes."""
    return 0 * links.data.values.mean(axis=0)[links.effect]


def starts_at_zero(problem):
    return problem.data.values[0, 0] == 0


CALLS = count()
BROKEN = [
    ("filter", lambda links: links.r, "valid output"),
    ("filter", lambda links: strong(links)[1:], "valid output"),
    ("filter", declaring(strong, describe=lambda links: ["why"]), "valid output"),
    ("precedence", lambda links: np.where(links.r > 0.5, np.nan, 0), "valid output"),
    ("test", lambda queries: queries.partial, "valid output"),
    ("scorer", declaring(bic, edge_cost=lambda counts: 0), "valid output"),
    ("precedence", sorts_in_place, "untouched inputs"),
    ("precedence", rebinds, "untouched inputs"),
    ("precedence", lambda links: links.r + next(CALLS), "repeatability"),
    ("precedence", lambda links: np.random.default_rng().random(len(links)), "repeatability"),
    ("precedence", lambda links: links.r + 0 * links.r.max(), "empty batches"),
    ("precedence", lambda links: links.r if len(links) else None, "empty batches"),
    ("precedence", Drifts(), "repeatability"),
    ("precedence", lambda links: (links.data.mean / links.data.sd)[links.effect], "units"),
    ("filter", lambda links: links.cause < links.effect, "relabelling"),
    ("scorer", lambda families: bic(families) + families.child, "relabelling"),
    ("test", lambda queries: 1 / (1.0 + queries.x), "relabelling"),
    ("precedence", lambda links: links.data.sd[links.effect], "units"),
    ("scorer", lambda families: bic(families) + len(families), "batching"),
    ("filter", lambda links: np.full(len(links), len(set(links.effect)) > 1), "batching"),
    (
        "filter",
        declaring(lambda x: np.bincount(x.effect)[x.effect] > 1, one_by_one=True),
        "batching",
    ),
    ("scorer", lambda families: np.abs(families.residuals).sum(axis=1), "rows"),
    (
        "scorer",
        declaring(
            lambda x: np.abs(x.residuals).sum(axis=1), needs_rows=True, score_equivalent=True
        ),
        "score equivalence",
    ),
    ("scorer", declaring(first_level, kinds=["category"]), "labels"),
    ("scorer", declaring(bic, kinds=["number", "category"]), "valid output"),
    ("precedence", declaring(mean_of_effect, needs_rows=True), "valid output"),
    ("search", declaring(with_pair(starts_at_zero), kinds=["category"]), "labels"),
    ("search", lambda problem: None, "valid output"),
    ("search", returning(("x0", "x1"), ("x1", "x0")), "valid output"),
    ("search", unlocks, "untouched inputs"),
    ("search", returning(), "knowledge"),
    ("search", returning(("x0", "x1")), "knowledge"),
    ("search", with_pair(lambda problem: problem.n_jobs > 1), "repeatability"),
    ("search", with_pair(lambda problem: problem.data.sd[0] > 100), "units"),
    ("search", with_pair(lambda problem: problem.data.rows[0, 0] > 0), "rows"),
    ("search", declaring(ignores_filters, uses=["filters"]), "filters"),
    ("algorithm", ck.Algorithm(minds_the_clock), "time limit"),
]


@pytest.mark.parametrize(("kind", "part", "rule"), BROKEN, ids=[f"{k}-{r}" for k, _, r in BROKEN])
def test_a_broken_part_is_told_its_rule_on_a_small_input(kind, part, rule):
    with pytest.raises(testing.ConformanceError, match=f"The {kind} .* rule '{rule}'") as caught:
        testing.check(kind, part)
    assert caught.value.rule == rule and caught.value.data.p <= 3


@pytest.mark.parametrize("rule", ["tiers", "closed_tiers", "required", "forbidden", "nonadjacent"])
def test_random_knowledge_has_every_sort_of_rule(rule):
    first = settings(phases=[Phase.generate], max_examples=200)
    assert find(testing.knowledge("abc"), lambda rules: getattr(rules, rule), settings=first)


@pytest.mark.parametrize(
    ("declared", "expected"),
    [
        (["number"], {"number", "ordinal"}),
        (["category"], {"category", "ordinal"}),
        (["number", "category"], {"number", "ordinal", "category"}),
    ],
)
def test_a_part_meets_the_kinds_that_it_declares_and_holes(declared, expected):
    tables = []

    def scorer(families):
        tables.append(families.data)
        return families.size

    testing.check("scorer", declaring(scorer, kinds=declared), examples=20)
    assert {kind for data in tables for kind in data.kinds.values()} == expected
    assert any(data.has_rows and np.isnan(data.values).any() for data in tables)


def test_a_search_that_claims_no_kinds_may_read_correlations():
    search = with_pair(lambda problem: abs(problem.data.correlation[0, 1]) > 0.5)
    testing.check("search", search, examples=8)
    with pytest.raises(testing.ConformanceError, match=r"\(category\)"):
        testing.check("search", declaring(search, kinds=["number", "category"]), examples=8)


def test_every_rule_has_a_broken_part():
    assert {rule for *_, rule in BROKEN} == set(testing.RULES)


def test_the_smallest_input_has_just_what_it_takes():
    with pytest.raises(
        testing.ConformanceError, match=r"of x0, x1 \(seed 0\), with no edges"
    ) as caught:
        testing.check("search", returning())
    assert list(caught.value.knowledge.to_dict()) == ["required"]


def test_a_rule_may_be_skipped_and_columns_named():
    def by_spread(links):
        return links.data.sd[links.effect] / links.data.sd[links.data.names.index("age")]

    testing.check("precedence", by_spread, names=["sex", "age", "bmi"], skip=["units"])


@pytest.mark.parametrize(
    ("kind", "part", "arguments", "message"),
    [
        ("filtre", strong, {}, "Did you mean 'filter'"),
        ("filter", "no-such-filter", {}, "Unknown filter"),
        ("filter", strong, {"skip": ["unit"]}, "Did you mean 'units'"),
        ("filter", strong, {"examples": 0}, "at least one"),
        ("search", lambda problem: problem.scorer, {}, "needs a scorer"),
    ],
)
def test_a_check_that_is_set_up_wrongly_does_not_pass(kind, part, arguments, message):
    with pytest.raises(ck.OptionError, match=message):
        testing.check(kind, part, **arguments)
