"""Batches that all differ a little: no false edge or change, and the kernel against integration."""

import json

import numpy as np
import pytest
from scipy import integrate, stats

import causalkit as ck
from causalkit.experiments.drift import _random_slopes
from causalkit.experiments.moments import grouped
from causalkit.experiments.regression import gather, new_weighing, own_noise

BATCHES, ROWS = 8, 500


def batches(drift):
    """a --> b --> c beside d --> e, with b shifted in the last batch."""
    rng, tables = np.random.default_rng(1), {}

    def noise():
        return rng.normal(rng.normal(0, drift), np.exp(rng.normal(0, drift / 2)), ROWS)

    def effect(cause):
        return rng.normal(0.8, drift / 3) * cause + noise()

    for batch in range(BATCHES):
        a, d = noise(), noise()
        b = effect(a) + 5 * (batch == BATCHES - 1)
        tables[str(batch)] = {"a": a, "b": b, "c": effect(b), "d": d, "e": effect(d)}
    return tables


@pytest.mark.parametrize("algorithm", ["auto", "exact"])
def test_only_what_stands_out_is_a_change_or_directs_an_edge(algorithm):
    result = ck.discover(tables := batches(0.3), algorithm)
    assert set(map(str, result.graph.edges)) == {"a --> b", "b --> c", "d --- e"}
    assert [(x.variable, x.environment, x.kind) for x in result.changes] == [("b", "7", "shifted")]
    assert any("Mechanisms drift" in note for note in result.notes)
    saved = ck.Result.from_dict(json.loads(json.dumps(result.to_dict())), tables)
    assert saved.explain("a", "b") == result.explain("a", "b")


def test_exact_batches_do_not_drift():
    assert not any("drift" in note for note in ck.discover(batches(0), "exact").notes)


def test_a_random_slope_costs_what_integrating_it_out_does():
    rng, n, variance, share = np.random.default_rng(0), 400, 0.25, 0.2
    x = rng.standard_normal(n)
    rows = np.column_stack([x, 0.9 * x + rng.normal(0, 0.5, n)])
    rows -= rows.mean(axis=0)
    work = new_weighing(1, 2)
    gather(grouped(rows, np.array([n])), np.arange(2), np.arange(1), work.local)
    work.slopes[:] = -0.7, 1

    def cost(slope):
        return own_noise(np.square(rows[:, 1] - slope * rows[:, 0]).sum(), n)

    def likelihood(slope):
        return np.exp(cost(0.9) - cost(slope)) * stats.norm.pdf(slope, 0.7, 0.7 * share)

    exact = cost(0.9) - np.log(integrate.quad(likelihood, 0.5, 1.3)[0])
    assert _random_slopes(work, 2, 2, n, share, variance)[0] == pytest.approx(exact, abs=0.1)
