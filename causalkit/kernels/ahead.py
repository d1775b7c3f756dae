"""Compiling in a second process what a first run will need later. Failing costs only time."""

import os
import pickle
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from causalkit.kernels.code_cache import cache_folder
from causalkit.kernels.compile import would_compile
from causalkit.kernels.compiling import counted

_PROGRAM = "import pickle, sys; pickle.load(sys.stdin.buffer)()"
_MOST_SECONDS = 60.0  # to wait for it; many times what any bundled kernel takes


@contextmanager
def compile_ahead(
    function: Callable[..., Any], steps: float, rehearsal: Callable[[], Callable[[], object]]
) -> Iterator[None]:
    """While the block runs, have another process fill the cache with a kernel that comes after it.

    It does nothing if the kernel has code already, or if `runner` would leave it uncompiled.

    Args:
        function, steps: As `runner` will be given them.
        rehearsal: Returns a call that can be pickled, and that runs the kernel compiled on a tiny
            job. That may go on to other kernels. The end of the block waits for it.

    Example:
        >>> with compile_ahead(price_changes, 100, lambda: print):  # too small to start
        ...     pass
    """
    helper = None
    if would_compile(function, steps):
        with suppress(Exception):  # pickling can raise anything
            helper = _started(rehearsal())
    try:
        yield
        if helper:
            with counted(), suppress(subprocess.TimeoutExpired):
                helper.wait(_MOST_SECONDS)
    finally:
        if helper:
            helper.kill()
            helper.wait()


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
