"""The program in a real process, with the standard streams that shells give it."""

import os
import shlex
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from oracles.authoring import workbench  # noqa: F401

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs a POSIX shell")
DISCOVER = "discover table.csv -a ftc --plot a.svg --report a.html"
SEARCH = """
import os, signal
import causalkit as ck

class Finalized:
    def __del__(self):
        signal.raise_signal(signal.SIGINT)

@ck.register("search", "mine")
def mine(problem):
{}
    return ck.Graph(problem.data.names, [])
"""


def shell(line, stdout=subprocess.PIPE, stderr=subprocess.PIPE, **settings):
    done = subprocess.run(
        f"exec {shlex.quote(sys.executable)} -m causalkit {line}",
        shell=True,
        stdout=stdout,
        stderr=stderr,
        env=os.environ | settings,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    assert b"Traceback" not in (done.stderr or b"")
    return done


def wrote_both():
    return "</svg>" in Path("a.svg").read_text() and "</html>" in Path("a.html").read_text()


def test_a_letter_that_the_encoding_lacks_is_escaped():
    rows = Path("table.csv").read_text().split("\n", 1)
    rows[0] = rows[0].replace("a", "TNF-\u03b1").replace("b", "é")
    Path("table.csv").write_text("\n".join(rows), encoding="utf-8")
    done = shell("discover table.csv", PYTHONIOENCODING="cp1252")
    assert done.returncode == 0
    assert b"TNF-\\u03b1 --> c" in done.stdout and b"\xe9 --> c" in done.stdout


def test_files_are_written_though_nobody_reads_the_output():
    reader, writer = os.pipe()
    os.close(reader)
    done = shell(DISCOVER, stdout=writer, stderr=writer)
    os.close(writer)
    assert done.returncode == 0 and wrote_both()


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
@pytest.mark.parametrize("line", [DISCOVER, "export graph.txt --format dot", "--help"])
def test_a_full_standard_output_is_a_short_error(line):
    Path("graph.txt").write_text("dag { a -> b }")
    done = shell(f"{line} > /dev/full")
    assert done.returncode == 2
    assert done.stderr.endswith(b"Cannot write to standard output: No space left on device.\n")
    assert line != DISCOVER or wrote_both()


def test_a_closed_standard_output_is_a_short_error():
    done = shell(f"{DISCOVER} >&-")
    assert done.returncode == 2 and b"standard output: it is closed" in done.stderr and wrote_both()


def test_closed_standard_input_and_error_do_no_harm():
    done = shell(f"{DISCOVER} <&- 2>&-")
    assert done.returncode == 0 and b"c" in done.stdout and wrote_both()


@pytest.mark.parametrize(
    "body",
    [
        "    Finalized()\n    problem.expired()\n    os._exit(9)",
        "    pass\nFinalized()\nos._exit(9)\ndef never_reached(problem):",
        "    try: signal.raise_signal(signal.SIGINT)\n    except BaseException: raise ImportError",
    ],
    ids=["dropped in a search", "dropped before it", "disguised"],
)
def test_an_interrupt_is_never_lost(body):
    Path("parts.py").write_text(SEARCH.format(body))
    done = shell("discover table.csv --plugin parts.py --search mine")
    assert done.returncode == 130 and done.stderr.endswith(b"Stopped: interrupted.\n")


def test_an_unexpected_error_is_short():
    Path("parts.py").write_text(
        "import causalkit as ck\nck.Result.summary = lambda *_, **__: 1 / 0\n"
    )
    done = shell("discover table.csv -a ftc --plugin parts.py")
    assert done.returncode == 1 and b"Unexpected ZeroDivisionError" in done.stderr
