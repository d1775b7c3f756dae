"""Time limits and Ctrl-C under every score search, on a clock that only the scorer moves."""

import signal
import sys
import time
from types import SimpleNamespace

import numpy as np
import pytest

import causalkit as ck
from causalkit.evaluation import random_model
from causalkit.kernels import compiling

SEARCHES = [("order", 30), ("tabu", 30), ("ges", 30), ("lingam", 30), ("sample", 30)]


@pytest.fixture
def clock(monkeypatch):
    monkeypatch.setenv("CAUSALKIT_COMPILE", "never")
    clock = SimpleNamespace(now=0.0)
    monkeypatch.setattr(time, "monotonic", lambda: clock.now)
    return clock


def table(p):
    return random_model(p, noise="uniform", seed=0).sample(300, seed=0)


def bic(families):
    return families.n / 2 * np.log(families.residual_variance) + families.size * np.log(families.n)


def slow(clock, screened=False):
    """A scorer that takes a second for each family."""

    def scorer(families):
        clock.now += len(families)
        return bic(families)

    if screened:
        scorer.screen, scorer.slack = "bic", 5.0
    return scorer


@pytest.mark.parametrize("limit", [0, 100, 700])
@pytest.mark.parametrize(("search", "p"), SEARCHES)
def test_a_slow_scorer_overruns_by_a_few_families_a_variable(search, p, limit, clock):
    result = ck.discover(
        table(p), ck.Algorithm(search, scorer=slow(clock)), time_limit=limit, n_jobs=1
    )
    assert limit <= clock.now <= limit + 3 * p  # the batch in hand, and the graph's own score
    assert not result.complete


@pytest.mark.parametrize(("search", "p"), [("order", 14), ("sample", 14), ("sample", 7)])
def test_a_slow_second_stage_stops_in_time(search, p, clock):
    search = ck.part(search, **{"restarts": 0} if search == "order" else {"effort": 0.1})
    algorithm = ck.Algorithm(search, scorer=slow(clock, screened=True))
    result = ck.discover(table(p), algorithm, time_limit=10, n_jobs=1)
    assert 10 <= clock.now <= 10 + 3 * p and not result.complete
    assert len(result.graph.edges) > p / 2  # what the screen found


@pytest.mark.parametrize(("search", "p"), [("sample", 11), ("exact", 5), ("exact", 11)])
def test_pricing_every_family_stops_in_time(search, p, clock):
    limit = 30 if p == 5 else 2500  # after the tabu search that `exact` falls back on
    result = ck.discover(table(p), ck.Algorithm(search, scorer=slow(clock)), time_limit=limit)
    # The batch in hand, the families that time the scorer, and the scores of two graphs.
    assert limit <= clock.now <= limit + 16 + 4 * p and not result.complete


@pytest.mark.parametrize("search", ["ftc", "tabu"])
def test_a_slow_filter_stops_after_the_effect_in_hand(search, clock):
    @ck.each_link
    def strong(link):
        clock.now += 1
        return abs(link.r) > 0.2

    algorithm = ck.Algorithm(search, filters=strong)
    assert not ck.discover(table(20), algorithm, time_limit=50).complete
    assert clock.now == 3 * 19
    timed, untimed = (ck.discover(table(20), algorithm, time_limit=each) for each in (1e6, None))
    assert timed.complete and timed.graph == untimed.graph


def test_the_order_search_keeps_the_families_that_it_had_time_for(clock):
    algorithm = ck.Algorithm("order", scorer=slow(clock))
    few, more = (ck.discover(table(30), algorithm, time_limit=each) for each in (300, 1200))
    assert 0 < len(few.graph.edges) < len(more.graph.edges)


def test_chains_that_never_ran_give_no_probabilities(clock):
    result = ck.discover(table(30), ck.Algorithm("sample", scorer=slow(clock)), time_limit=300)
    assert result.graph.edges and "draws" not in result.details
    assert any("no probabilities" in note for note in result.notes)


def test_lingam_says_nothing_of_noise_that_it_had_no_time_to_look_at():
    result = ck.discover(random_model(5, seed=0).sample(300, seed=0), "lingam", time_limit=0)
    assert not result.complete and not any("Gaussian" in note for note in result.notes)


def test_compiling_does_not_use_up_the_limit(clock):
    def search(problem):
        with compiling.compiling():
            clock.now += 20
            seen.append(problem.expired())
        for _ in range(2):
            clock.now += 1.5
            seen.append(problem.expired())
        return ck.Graph(problem.data.names, [])

    seen = []
    ck.discover(table(3), ck.Algorithm(search), time_limit=2)
    assert seen == [False, False, True]


@pytest.mark.parametrize("error", [KeyboardInterrupt, ZeroDivisionError])
@pytest.mark.parametrize("calls", [3, 6, 20])
@pytest.mark.parametrize(("search", "p"), SEARCHES)
def test_a_scorer_that_is_interrupted_or_fails_is_not_called_again(search, p, calls, error, clock):
    def scorer(families):
        if next(left) == 0:
            raise error
        return bic(families)

    left = iter(range(calls, -1, -1))
    with pytest.raises(ck.PartError if error is ZeroDivisionError else error) as caught:
        ck.discover(table(p), ck.Algorithm(search, scorer=scorer), n_jobs=1)
    assert error is KeyboardInterrupt or isinstance(caught.value.__cause__, error)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("asks", [True, False])
def test_ctrl_c_that_python_drops_still_stops_the_run(asks):
    class Finalized:
        def __del__(self):
            signal.default_int_handler(signal.SIGINT, None)

    def search(problem):
        Finalized()
        went_on.append(asks and problem.expired())
        return ck.Graph(problem.data.names, [])

    went_on, hook = [], sys.unraisablehook
    with pytest.raises(KeyboardInterrupt):
        ck.discover(table(3), ck.Algorithm(search))
    assert went_on == [False] * (not asks) and sys.unraisablehook is hook
