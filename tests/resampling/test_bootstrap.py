import json
from itertools import permutations

import numpy as np
import pytest
from scipy import stats

import causalkit as ck
from causalkit.evaluation import Model, random_model

COLLIDER = Model.from_edges([("x0", "x2", 0.8), ("x1", "x2", 0.8), ("x2", "x3", 2.0)])
ROWS = COLLIDER.sample(400)
WEAK = random_model(6, degree=2, weights=(0.1, 0.3)).sample(150)


def fixed(*edges):
    return ck.Algorithm(lambda problem: ck.Graph.from_edges(edges, problem.data.names))


def test_strong_edges_are_steady_and_the_consensus_is_the_truth():
    stability = ck.bootstrap(ROWS, "boss", 20)
    assert stability.resamples == 20
    assert stability.adjacent("x2", "x0") == stability.directed("x0", "x2") == 1
    assert stability.directed("x2", "x0") == stability.adjacent("x0", "x3") == 0
    assert stability.graph.edges == COLLIDER.graph.edges
    assert "x0 --> x2    1.00  1.00  0.00" in str(stability)
    assert "20 resamples of 300 of the 400 rows, drawn without" in str(stability)


@pytest.mark.parametrize("algorithm", ["boss", "ftc", "pc", "fci"])
def test_shares_are_counts_over_the_graphs(algorithm):
    stability = ck.bootstrap(WEAK, algorithm, 10)
    graphs = list(stability.graphs())
    assert len(set(graphs)) > 1
    for a, b in permutations(stability.nodes, 2):
        marks = [graph.mark(a, b) for graph in graphs]
        assert stability.marks(a, b) == {mark: marks.count(mark) / 10 for mark in marks if mark}
        assert stability.adjacent(a, b) == sum(map(bool, marks)) / 10
        assert stability.directed(a, b) == marks.count("-->") / 10
        assert bool(stability.consensus(0.3).edge(a, b)) == (sum(map(bool, marks)) > 3)
    assert stability.graph.kind == ("pag" if algorithm == "fci" else "pdag")
    shares = [pair.adjacent for pair in stability.pairs]
    assert shares == sorted(shares, reverse=True)


def test_the_default_does_not_inflate_false_edges():
    def correlated(problem):
        z = np.arctanh(np.triu(problem.data.correlation, 1)) * np.sqrt(problem.data.n - 3)
        return ck.Graph.from_adjacency(abs(z) > 1.96, problem.data.names)

    noise = np.random.default_rng(0).normal(size=(300, 50))
    default, classical = (
        ck.bootstrap(noise, ck.Algorithm(correlated), 10, replace=each) for each in (False, True)
    )
    assert sum(pair.adjacent for pair in default.pairs) / 1225 == pytest.approx(0.05, abs=0.012)
    assert sum(pair.adjacent for pair in classical.pairs) / 1225 > 0.14
    assert not default.notes
    assert "replacement" in classical.notes[0]


def test_the_seed_alone_decides():
    def run(data, seed=0, **options):
        return ck.bootstrap(data, "boss", 12, seed, penalty=0.5, **options).pairs

    names = [f"x{i}" for i in range(6)]
    turned = ck.Data.from_rows(WEAK[:, ::-1] * 1e3 + 5, names[::-1])
    assert run(WEAK, n_jobs=1) == run(WEAK, n_jobs=3) == run(turned) != run(WEAK, seed=1)
    matrix = np.cov(WEAK.T)
    turned = ck.Data.from_covariance(matrix[::-1, ::-1], n=150, names=names[::-1])
    assert run(ck.Data.from_covariance(matrix, n=150)) == run(turned)


def test_each_resample_has_its_own_search_seed():
    def coin(problem):
        return ck.Graph.from_edges([("x0", "x1")] * problem.rng().integers(2), problem.data.names)

    assert 0.2 < ck.bootstrap(ROWS, ck.Algorithm(coin), 30).adjacent("x0", "x1") < 0.8


def test_knowledge_holds_in_every_resample():
    knowledge = ck.Knowledge(required=[("x3", "x0")], nonadjacent=[("x1", "x2")])
    mine = ck.Algorithm("ftc", filters=[lambda links: abs(links.beta) > 0.1])
    for algorithm in ("boss", mine):
        stability = ck.bootstrap(ROWS, algorithm, 8, knowledge=knowledge)
        assert (stability.directed("x3", "x0"), stability.adjacent("x1", "x2")) == (1, 0)
        assert knowledge.violation(stability.graph) is None


def test_a_tie_is_not_a_steady_direction():
    stability = ck.bootstrap(ROWS[:, 2:], "ftc", 8)
    assert stability.marks("x0", "x1") == {"---": 1}

    def tied(problem):
        problem.flag_tie(0, 1)
        return ck.Graph.from_edges([("x0", "x1")], problem.data.names)

    for rule in ({"tiers": [["x0"], ["x1"]]}, {"required": [("x0", "x1")]}):
        stability = ck.bootstrap(ROWS, ck.Algorithm(tied), 2, knowledge=ck.Knowledge(**rule))
        assert stability.directed("x0", "x1") == 1


def test_a_share_at_the_threshold_is_not_over_it():
    calls = iter(range(50))

    def counted(problem):
        return ck.Graph.from_edges([("x0", "x1")] * (next(calls) < 29), problem.data.names)

    stability = ck.bootstrap(ROWS, ck.Algorithm(counted), 50, n_jobs=1)
    assert [len(stability.consensus(each).edges) for each in (0.57, 0.58)] == [1, 0]


def test_missing_cells_and_a_saved_results_moments():
    holes = np.where(np.random.default_rng(0).random(ROWS.shape) < 0.1, np.nan, ROWS)
    stability, data = ck.bootstrap(holes, "boss", 40), ck.Data.read(holes)
    assert "300 of the 400 rows" in str(stability)
    assert stability.graph.edges == COLLIDER.graph.edges
    covariance = data.correlation * np.outer(data.sd, data.sd)
    loaded = ck.Stability.from_dict(
        stability.to_dict(), ck.Data.from_covariance(covariance, n=data.n)
    )
    with_rows, without = (each.effect("x2", "x3", 0.8) for each in (stability, loaded))
    assert (without.low, without.high) == pytest.approx((with_rows.low, with_rows.high), abs=0.04)


def test_a_covariance_matrix_is_resampled_with_a_note():
    stability = ck.bootstrap(ck.Data.from_covariance(np.cov(WEAK.T), n=150), "boss", 60)
    from_rows = ck.bootstrap(WEAK, "boss", 60)
    assert "Gaussian" in stability.notes[0]
    for a, b, share, *_ in from_rows.pairs:
        assert stability.adjacent(a, b) == pytest.approx(share, abs=0.3)


def test_notes_say_when_shares_mislead():
    assert "overstate" in ck.bootstrap(ROWS, fixed(), 2, fraction=0.95).notes[0]

    def patient(problem):
        problem.expired()
        return ck.Graph(problem.data.names, [])

    assert (
        "stopped 3 of the 3" in ck.bootstrap(ROWS, ck.Algorithm(patient), 3, time_limit=0).notes[0]
    )


def test_progress_is_reported():
    calls = []
    ck.bootstrap(ROWS, fixed(), 3, progress=lambda *call: calls.append(call))
    assert calls == [("resampling", done, 3) for done in (1, 2, 3)]


class TestEffects:
    def test_with_a_known_graph_the_range_is_the_regressions_interval(self):
        slope, intercept = np.polyfit(ROWS[:, 2], ROWS[:, 3], 1)
        error = np.std(ROWS[:, 3] - slope * ROWS[:, 2] - intercept) / ROWS[:, 2].std() / 20
        found = ck.bootstrap(ROWS, fixed(("x2", "x3")), 400).effect("x2", "x3", level=0.8)
        ends = (np.array([found.low, found.high]) - slope) / error
        assert ends == pytest.approx([-1.28, 1.28], abs=0.25)
        assert "80% stability range" in str(found)

    def test_an_effect_that_no_resample_finds_is_covered(self):
        x, e = np.random.default_rng(0).normal(size=(2, 200))
        stability = ck.bootstrap({"x": x, "y": 0.05 * x + e}, fixed(), 5, exogenous=["x"])
        found, line = stability.effect("x", "y"), stats.linregress(x, 0.05 * x + e)
        ends = line.slope + line.stderr * stats.t.ppf([0.025, 0.975], 198)
        assert [found.low, found.high] == pytest.approx(ends, abs=0.02)

    def test_an_undecided_direction_is_covered(self):
        found = ck.bootstrap(ROWS[:, 2:], "boss", 20).effect("x0", "x1")
        assert found.low == 0
        assert 2 < found.high < 2.3

    def test_resamples_without_an_answer_are_counted(self):
        def sometimes(share):
            def search(problem):
                mark = "o-o" if problem.rng().random() < share else "-->"
                return ck.Graph.from_edges([("x2", "x3", mark)], problem.data.names)

            return ck.bootstrap(ROWS, ck.Algorithm(search), 20)

        stability = sometimes(0.2)
        assert stability.effect("x2", "x3").answered == stability.directed("x2", "x3") < 1
        with pytest.raises(ck.GraphError, match="of the 20 resamples give no answer"):
            sometimes(0.8).effect("x2", "x3")


def test_it_comes_back_from_json():
    stability = ck.bootstrap(
        WEAK, "boss", 10, seed=3, knowledge=ck.Knowledge(tiers=[["x0"], ["x1"]])
    )
    saved = json.loads(json.dumps(stability.to_dict()))
    loaded = ck.Stability.from_dict(saved, WEAK)
    assert (loaded.to_dict(), str(loaded)) == (saved, str(stability))
    assert loaded.effect(*stability.pairs[0][:2]) == stability.effect(*stability.pairs[0][:2])
    with pytest.raises(ck.DataError, match="needs the table"):
        ck.Stability.from_dict(saved).effect("x0", "x1")
    with pytest.raises(ck.DataError, match="150 rows"):
        ck.Stability.from_dict(saved, WEAK[:99]).effect("x0", "x1")
    for damage in ({"graphs": []}, {"edges": []}, {"nodes": ["x0"]}, {"size": 999}):
        with pytest.raises(ck.DataError, match="damaged"):
            ck.Stability.from_dict(saved | damage)


@pytest.mark.parametrize(
    "wrong",
    [{"resamples": 0}, {"seed": -1}, {"fraction": 1}, {"n_jobs": 0}, {"penalti": 1}],
)
def test_a_wrong_option_is_named(wrong):
    with pytest.raises(ck.OptionError, match=next(iter(wrong))):
        ck.bootstrap(ROWS, "boss", **wrong)


def test_a_wrong_question_is_named():
    stability = ck.bootstrap(ROWS, fixed(), 2)
    with pytest.raises(ck.GraphError, match="Did you mean 'x1'"):
        stability.adjacent("x0", "X1")
    with pytest.raises(ck.GraphError, match="twice"):
        stability.effect("x0", "x0")
    with pytest.raises(ck.OptionError, match="level"):
        stability.effect("x0", "x1", level=95)
    with pytest.raises(ck.OptionError, match="threshold"):
        stability.consensus(80)


def test_a_failing_part_is_named():
    def broken(links):
        raise ValueError("no")

    with pytest.raises(ck.PartError, match="'broken' raised ValueError"):
        ck.bootstrap(ROWS, ck.Algorithm("ftc", filters=[broken]), 4, n_jobs=2)


def test_roles_hold_in_every_resample():
    options = {"columns": ["bmi", "bp"], "resamples": 3}
    assert (
        ck.bootstrap(ck.example(), "pc", outcomes=["bmi"], **options).marks("bp", "bmi")["-->"] == 1
    )
