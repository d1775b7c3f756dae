"""The cache on disk, with each fresh dispatcher standing for another run."""

import errno
import os
import signal
import subprocess
import sys
from collections import namedtuple
from pathlib import Path
from types import SimpleNamespace

import numba
import numpy as np
import pytest
from numba.core import event

from causalkit.kernels import code_cache, compiling, kernel
from causalkit.kernels.compile import _compile, _digest

MODULE = "from causalkit.kernels import kernel\n\n@kernel\ndef double(x):\n    return 2 * x\n"
PROGRAM = """
from causalkit.kernels import runner
from mine import double
print(runner(double, 0)(2), runner(double, 0)(2.5))
"""


@kernel
def double(x):
    return 2 * x


@kernel
def first(pair):
    return pair.a


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "cache"))
    code_cache._say_once.cache_clear()
    return tmp_path / "cache"


def files(folder):
    found = (each for each in folder.rglob("*") if each.is_file())
    return sorted(each for each in found if each.parent.name != "locks")


def compiles(argument=21):
    """Whether a new run had to compile. Either way its answer is right."""
    with event.install_recorder("numba:compile") as recorder:
        assert _compile(double)(argument) == 2 * argument
    return bool(recorder.buffer)


@pytest.mark.skipif(sys.platform != "linux", reason="the user's cache folder is XDG's on Linux")
def test_processes_and_checkouts_share_the_user_s_folder(tmp_path):
    def start(name):
        (tmp_path / name).mkdir()
        (tmp_path / name / "mine.py").write_text(MODULE)
        own = {"NUMBA_CACHE_DIR": "", "XDG_CACHE_HOME": str(tmp_path / "user")}
        own |= {"CAUSALKIT_COMPILE": "always", "PYTHONDONTWRITEBYTECODE": "1"}
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        command = [sys.executable, "-c", PROGRAM]
        return subprocess.Popen(command, cwd=tmp_path / name, env=os.environ | own, **pipes)

    assert [each.communicate()[0] for each in [start("a"), start("b")]] == ["4 5.0\n"] * 2
    assert start("c").communicate() == ("4 5.0\n", "")  # with no word of compiling
    assert len(files(tmp_path / "user" / "causalkit")) == 2
    assert os.listdir(tmp_path / "a") == ["mine.py"]


def test_other_users_of_numba_cache_where_they_did(folder, monkeypatch):
    monkeypatch.delenv("NUMBA_CACHE_DIR")
    monkeypatch.setenv("XDG_CACHE_HOME", str(folder))
    numba.config.reload_config()
    before = numba.njit(cache=True)(double).stats.cache_path
    _compile(double)(1)
    assert numba.njit(cache=True)(double).stats.cache_path == before
    assert "NUMBA_CACHE_DIR" not in os.environ


@pytest.mark.parametrize(
    "damage",
    [
        lambda content: b"",
        lambda content: content[: len(content) // 2],
        lambda content: content.replace(b"\x7fELF", b"\0\0\0\0")[:-1] + b"\0",
    ],
    ids=["empty", "truncated", "altered"],
)
def test_a_damaged_file_is_replaced(damage, folder):
    assert compiles() and not compiles()
    [file] = files(folder)
    file.write_bytes(damage(file.read_bytes()))
    assert compiles() and not compiles()


def test_a_file_for_other_types_is_not_run(folder):
    assert compiles(1) and compiles(1.5)
    one, other = files(folder)
    contents = one.read_bytes(), other.read_bytes()
    one.write_bytes(contents[1])
    other.write_bytes(contents[0])
    assert compiles(1) and compiles(1.5)


def test_a_folder_that_cannot_be_made_costs_only_time(folder, caplog):
    folder.write_text("a file is in the way")
    assert compiles() and compiles()
    assert caplog.text.count("cannot be kept") == 1


def test_a_full_disk_costs_only_time(folder, monkeypatch, caplog):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Path, "replace", full)
    assert compiles() and compiles()
    assert "cannot be kept" in caplog.text and files(folder) == []


def test_the_code_used_longest_ago_makes_room(folder, monkeypatch):
    assert compiles(1) and compiles(1.5)
    sizes = [file.stat().st_size for file in files(folder)]
    (theirs := files(folder)[0].with_name("notes.txt")).write_text("not ours")
    for file in files(folder):
        os.utime(file, (0, 0))
    assert not compiles(1)
    monkeypatch.setattr(code_cache, "MAX_BYTES", 1.25 * sum(sizes))
    assert compiles(np.int32(1))
    assert not compiles(1) and not compiles(np.int32(1)) and compiles(1.5)
    assert theirs.exists()


def test_named_tuples_of_one_name_are_told_apart():
    for fields, wanted in (("a b", 1), ("b a", 2), ("a b", 1)):
        assert _compile(first)(namedtuple("Pair", fields)(1, 2)) == wanted


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (1, 1.0),
        ((1, (2, 3)), (1, (2, 4))),
        (np.arange(2000), np.arange(2000) % 1999),
        (namedtuple("Pair", "a b"), namedtuple("Pair", "b a")),
        (namedtuple("Pair", "a b")(1, 2), namedtuple("Pair", "b a")(1, 2)),
    ],
)
def test_the_digest_follows_what_is_frozen_into_the_code(one, other):
    def as_global(value):
        return _digest(kernel(eval("lambda: VALUE", {"VALUE": value})))

    def as_enclosed(value):
        return _digest(kernel(lambda: value))

    for digest in (as_global, as_enclosed):
        assert digest(one) == digest(one) != digest(other)


def test_kernels_without_a_file_are_told_apart():
    made = [kernel(eval(f"lambda: {n}", {"__name__": "__main__"})) for n in (1, 2)]
    assert [_compile(each)() for each in made] == [1, 2]


@pytest.fixture
def ctrl_c():
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    assert signal.signal(signal.SIGINT, before) is signal.default_int_handler


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("moment", ["numba:compile", "numba:run_pass", "numba:llvm_lock"])
def test_ctrl_c_is_not_lost_in_a_finalizer_of_the_compiler(moment, ctrl_c):
    class Finalized:
        def __del__(self):
            signal.raise_signal(signal.SIGINT)

    class Interrupter(event.Listener):
        def on_start(self, _):
            waiting.clear()

        def on_end(self, _):
            pass

    dispatcher, waiting = _compile(double), [Finalized()]
    with event.install_listener(moment, Interrupter()), pytest.raises(KeyboardInterrupt):
        dispatcher(1)
    assert dispatcher(1) == 2


def test_compiling_and_loading_are_counted_and_running_is_not(monkeypatch):
    ticks = iter(range(100))
    monkeypatch.setattr(compiling, "time", SimpleNamespace(monotonic=lambda: next(ticks)))
    monkeypatch.setattr(compiling, "_clock", (0.0, None))
    for _ in ("compiled", "loaded"):
        dispatcher, before = _compile(double), compiling.compile_seconds()
        dispatcher(1)
        assert compiling.compile_seconds() == before + 1
        dispatcher(2)
        assert compiling.compile_seconds() == before + 1
