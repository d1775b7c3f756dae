import math
import sys
import threading
import time
from functools import partial

import pytest

import causalkit as ck
from causalkit.evaluation import random_network
from causalkit.kernels import compile_ahead, kernel, runner
from causalkit.kernels.code_cache import CodeCache
from causalkit_plugins.searches.sampling import precompiling


@pytest.fixture
def first_run(tmp_path, monkeypatch):
    monkeypatch.setenv("CAUSALKIT_COMPILE", "auto")
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    return tmp_path / "touched"


def compile_one(steps=math.inf):
    assert runner(kernel(lambda: 1), steps)() == 1


def test_only_a_block_that_must_compile_starts_the_job(first_run, monkeypatch):
    started = []
    monkeypatch.setattr("subprocess.Popen", lambda *given, **_: started.append(given))
    with compile_ahead(print):
        compile_one(steps=100)
    with monkeypatch.context() as patched, compile_ahead(print):
        patched.setattr(sys, "executable", "/opt/frozen-app")
        compile_one()
    assert not started
    with compile_ahead(print):
        runner(kernel(lambda: 2), math.inf)
        runner(kernel(lambda: 3), math.inf)
    assert len(started) == 1


def test_the_job_runs_beside_the_block(first_run):
    with compile_ahead(first_run.touch):
        compile_one()
        while not first_run.exists():
            time.sleep(0.01)
    assert first_run.exists()


@pytest.mark.parametrize("job", [lambda: "cannot be pickled", partial(int, "fails")])
def test_a_job_that_fails_is_silent(job, first_run, capfd):
    with compile_ahead(job):
        runner(kernel(lambda: 4), math.inf)
    assert capfd.readouterr() == ("", "")


def test_an_error_ends_the_other_process(first_run):
    with pytest.raises(KeyError), compile_ahead(partial(time.sleep, 1e6)):
        runner(kernel(lambda: 5), math.inf)
        raise KeyError


def test_a_kernel_that_is_being_compiled_is_waited_for(first_run):
    events = []

    def second():
        with CodeCache("same").claimed():
            events.append("second")

    with CodeCache("same").claimed():
        (thread := threading.Thread(target=second)).start()
        thread.join(0.2)
        events.append("first")
    thread.join()
    assert events == ["first", "second"]


def test_the_sampler_compiles_ahead_the_very_code_that_it_needs(monkeypatch):
    monkeypatch.setenv("CAUSALKIT_COMPILE", "always")
    monkeypatch.setattr("causalkit.kernels.compile._dispatchers", ahead := {})
    redraws = partial(precompiling._sample, precompiling._redraw)
    precompiling._compile(True, [precompiling._logits, precompiling._curves, redraws])
    monkeypatch.setattr("causalkit.kernels.compile._dispatchers", needed := {})
    table = random_network(14, types=["number", "category"], curves="smooth", seed=0).sample(
        300, seed=0
    )
    ck.discover(table, effort=0.1, n_jobs=1)
    large = [each for each in ahead if each.__name__ in ("advance", "enter", "_sweeps")]
    assert len(large) == 4
    assert all(ahead[each].signatures == needed[each].signatures for each in large)


@kernel
def laborious(workspace, child, parents, toggles, costs):
    total = 0.0
    for i in range(300_000):
        total += i % 3
    for i in range(len(costs)):
        costs[i] = total


def test_a_scorer_that_understates_its_steps_is_still_compiled(first_run, monkeypatch):
    monkeypatch.setattr("causalkit.kernels.compile._SECONDS_TO_COMPILE", 0.05)
    monkeypatch.setattr("causalkit.kernels.compile._dispatchers", compiled := {})
    scorer = ck.Compiled(kernel=laborious, workspace=lambda: (0.0,), steps=1)
    bound = ck.bind("scorer", scorer, ck.Data.read(ck.example()))
    assert (bound.costs([0] * 100, [[1]] * 100) == 300_000).all()
    assert "enter" in [each.__name__ for each in compiled]
