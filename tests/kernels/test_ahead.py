import math
import sys
import time
from functools import partial

import pytest

import causalkit as ck
from causalkit.evaluation import random_model
from causalkit.kernels import compile_ahead, kernel, runner
from causalkit_plugins.searches.sampling import moves, rehearsal


@kernel
def idle():
    return 1


@pytest.fixture
def first_run(tmp_path, monkeypatch):
    monkeypatch.setenv("CAUSALKIT_COMPILE", "auto")
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    return tmp_path / "rehearsed"


def rehearsed(file, steps=math.inf):
    with compile_ahead(idle, steps, lambda: file.touch):
        pass
    return file.exists()


def test_only_a_job_that_must_compile_is_rehearsed(first_run, monkeypatch):
    assert not rehearsed(first_run, steps=100)
    with monkeypatch.context() as patched:
        patched.setenv("CAUSALKIT_COMPILE", "never")
        assert not rehearsed(first_run)
    with monkeypatch.context() as patched:
        patched.setattr(sys, "executable", "/opt/frozen-app")
        assert not rehearsed(first_run)
    assert rehearsed(first_run)


@pytest.mark.parametrize("call", [lambda: "cannot be pickled", partial(int, "fails")])
def test_a_rehearsal_that_fails_is_silent(call, first_run, capfd):
    with compile_ahead(idle, math.inf, lambda: call):
        pass
    assert capfd.readouterr() == ("", "")


def test_an_error_ends_the_other_process(first_run):
    with pytest.raises(KeyError), compile_ahead(idle, math.inf, lambda: partial(time.sleep, 1e6)):
        raise KeyError


def test_the_sampler_rehearses_the_very_code_that_it_needs(monkeypatch):
    monkeypatch.setenv("CAUSALKIT_COMPILE", "always")
    rehearsal._rehearse("mml-adaptive", ck.Data.read(ck.example()))
    known = list(runner(moves.advance, 0).signatures)
    ck.discover(random_model(15, seed=0).sample(100, seed=0), effort=0.1)
    assert runner(moves.advance, 0).signatures == known != []
