"""Compiling in a second process what a first run will need later. Failing costs only time."""

import os
import pickle
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from causalkit.kernels.code_cache import cache_folder
from causalkit.kernels.compile import before_compiling

_PROGRAM = "import gc, pickle, sys; gc.disable(); pickle.load(sys.stdin.buffer)()"


@contextmanager
def compile_ahead(job: Callable[[], object]) -> Iterator[None]:
    """If the block has to compile a kernel, have a second process compile those that come later.

    Neither compiles a kernel that the other has begun. The process ends with the block.

    Args:
        job: A call that can be pickled, and that runs those kernels compiled on a tiny table.

    Example:
        >>> with compile_ahead(print):  # which never starts, as nothing is compiled
        ...     pass
    """

    def start() -> None:
        with suppress(Exception):  # pickling can raise anything
            if process := _started(job):
                stack.callback(process.wait)
                stack.callback(process.kill)

    with ExitStack() as stack, before_compiling(start):
        yield


def _started(call: Callable[[], object]) -> "subprocess.Popen[bytes] | None":
    # Where Python is frozen or embedded, the executable is the host program.
    if not Path(sys.executable).name.lower().startswith("python"):
        return None
    cache_folder().mkdir(mode=0o700, parents=True, exist_ok=True)
    with tempfile.TemporaryFile(dir=cache_folder()) as job:  # so the cache is known to be writable
        pickle.dump(call, job)
        job.seek(0)
        return subprocess.Popen(
            [sys.executable, "-P", "-c", _PROGRAM],
            stdin=job,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))},
        )
