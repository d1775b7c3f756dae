"""Scorers with a kernel of their own, or with two stages, and the cache that searches share."""

from collections import Counter
from typing import NamedTuple

import attrs
import numpy as np
import pytest

import causalkit as ck
from causalkit.evaluation import random_model
from causalkit.kernels import Pricer, kernel, price_changes, regress, runner, toggled


@pytest.fixture(scope="module")
def data():
    model = random_model(7, seed=3)
    return ck.Data.from_rows(model.sample(400, seed=1), model.names)


class Room(NamedTuple):
    correlation: np.ndarray
    factor: np.ndarray
    members: np.ndarray
    settings: tuple


@kernel
def own_bic(room, child, parents, toggles, costs):
    rows, price, sound = room.settings
    for i in range(len(costs)):
        size = toggled(parents, toggles, i, room.members)
        variance, _ = regress(room.correlation, child, room.members, size, room.factor, 0.0)
        costs[i] = rows / 2 * np.log(variance) + price * size if sound else np.nan


@attrs.frozen
class OwnBic:
    sound: bool = True

    def prepare(self, data):
        def room():
            strided = np.repeat(data.correlation, 2, axis=1)[:, ::2]
            settings = data.n, np.log(data.n), self.sound
            return Room(strided, np.zeros((9, 9)), np.zeros(9, dtype=int), settings)

        return ck.Compiled(kernel=own_bic, workspace=room, steps=50)


def test_a_kernel_of_ones_own_drives_a_search(data, mode):
    ours, formula = (ck.discover(data, ck.Algorithm("ges", scorer=x)) for x in (OwnBic(), "bic"))
    assert ours.graph == formula.graph and ours.score == pytest.approx(formula.score)


def test_a_kernel_that_gives_nan_is_named(data, mode):
    with pytest.raises(ck.PartError, match=r"'OwnBic'.*NaN"):
        ck.discover(data, ck.Algorithm("ges", scorer=OwnBic(sound=False)))


class Laplace:
    needs_rows, screen, slack = True, "bic", 3.0

    def __init__(self):
        self.asked, self.batches = Counter(), []

    def __call__(self, families):
        pairs = zip(families.child.tolist(), families.parents, strict=True)
        self.asked.update((child, *parents.tolist()) for child, parents in pairs)
        self.batches.append(families)
        spread = np.abs(families.residuals).mean(axis=1)
        return families.n * np.log(spread) + np.log(families.n) * families.size


def test_only_what_passes_the_screen_is_priced_and_only_once(data, mode):
    part, base = Laplace(), np.array([2, 5])
    scorer = ck.bind("scorer", part, data)
    pricers = [Pricer(scorer, ~np.eye(7, dtype=bool), 6) for _ in range(2)]
    for pricer in pricers:
        cost, count = runner(price_changes, 0)(pricer.prices, 0, base, 2, np.inf)
        pricer.check()
    assert set(part.asked.values()) == {1}
    (batch,) = part.batches
    assert batch.toggles.base.tolist() == batch.parents[-1].tolist() == [2, 5]
    assert batch.size.tolist() == [len(each) for each in batch.parents]

    def change(by, variable):
        return np.subtract(*by.costs([0, 0], [{2, 5} ^ {variable}, {2, 5}]))

    passing = [v for v in (1, 3, 4, 6) if change(scorer.screen, v) < 3]
    assert 0 < len(passing) < 4
    moves = pricer.prices.moves[:count].tolist()
    assert moves == batch.toggles.variables.tolist() == [2, 5, *passing]
    assert pricer.prices.deltas[:count] == pytest.approx([change(scorer, v) for v in moves])
    assert cost == scorer.costs([0], [[5, 2]])[0] and len(part.batches) == 1


@pytest.mark.parametrize("search", ["order", "ges", "tabu", "exact"])
def test_two_stages_reach_the_optimum_of_the_exact_one(data, search):
    small, unscreened = data.select(data.names[:5]), Laplace()
    unscreened.screen, unscreened.directed = None, True
    screened = Laplace()
    screened.directed = True
    best = ck.discover(small, ck.Algorithm("exact", scorer=unscreened)).score
    assert ck.discover(small, ck.Algorithm(search, scorer=screened)).score == pytest.approx(best)


def test_the_sampler_gives_two_stages_the_exact_ones_posterior(data, monkeypatch):
    small, unscreened = data.select(data.names[:4]).take(range(40)), Laplace()
    unscreened.screen = None
    exact = ck.discover(small, ck.Algorithm("sample", scorer=unscreened))
    monkeypatch.setenv("CAUSALKIT_COMPILE", "always")  # the searches' code suits any scorer
    chains = ck.part("sample", exact_up_to=1, effort=8)
    sampled = ck.discover(small, ck.Algorithm(chains, scorer=Laplace()))
    for at, a in enumerate(small.names):
        for b in small.names[:at]:
            assert sampled.probability(a, b) == pytest.approx(exact.probability(a, b), abs=0.04)


def test_a_mixture_adds_up_its_scorers_probabilities(data, mode):
    parts, families = ["mml", OwnBic(), Laplace()], ([0, 3, 6], [[], [1], [0, 2, 4]])
    mixture = ck.bind("scorer", ck.part("mixture", scorers=parts, weights=[1, 2, 5]), data)
    each = np.array([ck.bind("scorer", part, data).costs(*families) for part in parts])
    expected = -np.logaddexp.reduce(np.log([[1 / 8], [2 / 8], [5 / 8]]) - each)
    assert mixture.costs(*families) == pytest.approx(expected)


def test_a_failure_inside_a_mixture_names_the_scorer(data):
    def broken(families):
        raise ZeroDivisionError("no")

    with pytest.raises(ck.PartError, match="'broken' raised ZeroDivisionError"):
        ck.discover(data, ck.Algorithm("tabu", scorer=ck.part("mixture", scorers=["mml", broken])))


def test_explain_uses_the_scorer_as_it_adapted(data, tmp_path):
    @ck.register("scorer", "test-adapting")
    class Adapting:
        def __call__(self, families):
            return 0.0 * families.size

        def adapt(self, problem, pilot):
            return ck.bind("scorer", "bic", problem.data)

    result = ck.discover(data, ck.Algorithm("sample", scorer="test-adapting"))
    a, b, _ = result.graph.edges[0]
    assert "by the scorer 'bic'" in result.explain(a, b)
    result.save(tmp_path / "result.json")
    assert ck.Result.load(tmp_path / "result.json").explain(a, b) == result.explain(a, b)
