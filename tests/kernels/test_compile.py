import math
import os
import subprocess
import sys

import numpy as np
import pytest

import causalkit as ck
from causalkit.kernels import compile, kernel, log, runner

CALLER = """
from causalkit.kernels import kernel
from callee import step

@kernel
def total(x):
    return step(x) + 1
"""
CALLEE = "from causalkit.kernels import kernel\n\n@kernel\ndef step(x):\n    return x * {}\n"
PROGRAM = """
import sys
from causalkit.kernels import runner
from caller import total
print(runner(total, float(sys.argv[1]))(2), "numba" in sys.modules)
"""


def test_code_is_compiled_when_it_pays_and_again_when_a_callee_changes(tmp_path):
    def run(steps):
        own = {
            "CAUSALKIT_COMPILE": "auto",
            "PYTHONDONTWRITEBYTECODE": "1",
            "NUMBA_CACHE_DIR": "kept",
        }
        command = [sys.executable, "-c", PROGRAM, str(steps)]
        done = subprocess.run(
            command, cwd=tmp_path, env=os.environ | own, capture_output=True, text=True
        )
        return *done.stdout.split(), "Compiling" in done.stderr

    (tmp_path / "caller.py").write_text(CALLER)
    (tmp_path / "callee.py").write_text(CALLEE.format(10))
    assert run(3e6) == ("21", "False", False)  # a second of work is not worth compiling for
    assert run(1e9) == ("21", "True", True)
    assert run(3e6) == ("21", "True", False)  # but is worth loading for
    (tmp_path / "callee.py").write_text(CALLEE.format(100))
    assert run(1e9) == ("201", "True", True)


@kernel
def logarithms(values):
    for i in range(len(values)):
        values[i] = log(values[i])


def test_the_logarithm_is_right_to_rounding(mode):
    values = np.append(np.geomspace(1e-300, 1e300, 2001), np.linspace(0.5, 2, 1001))
    wanted = list(map(math.log, values))
    runner(logarithms, 0)(values)
    assert values == pytest.approx(wanted, rel=1e-15, abs=3e-16)


def test_an_unknown_mode_is_refused(monkeypatch):
    monkeypatch.setenv("CAUSALKIT_COMPILE", "yes")
    with pytest.raises(ck.OptionError, match="CAUSALKIT_COMPILE"):
        runner(logarithms, 0)


def test_interpreting_is_not_left_to_use_up_a_time_limit(tmp_path, monkeypatch):
    def is_compiled(time_limit, steps):
        def search(problem):
            chosen.append(runner(fresh, steps))
            return ck.Graph(problem.data.names, [])

        fresh, chosen = kernel(lambda: 1), []
        monkeypatch.setattr(compile, "_dispatchers", {})  # as in a new process
        ck.discover(ck.example(), ck.Algorithm(search), time_limit=time_limit)
        return chosen != [fresh]

    monkeypatch.setenv("CAUSALKIT_COMPILE", "auto")
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    second = 3e6  # steps
    assert is_compiled(2, second) and not is_compiled(2, second / 10)
    assert not is_compiled(None, second) and not is_compiled(60, second)


def test_once_one_kernel_is_compiled_the_next_is_not_interpreted_for_long(tmp_path, monkeypatch):
    monkeypatch.setenv("CAUSALKIT_COMPILE", "auto")
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(compile, "_dispatchers", {})
    first, second = kernel(lambda: 1), kernel(lambda: 2)
    assert runner(first, 3e6) is first and runner(first, 1e9) is not first
    assert runner(second, 3e5) is second and runner(second, 3e6) is not second
