"""Compiled code on disk, in the user's cache folder. Whatever goes wrong here costs only time.

numba's own cache writes beside the source, keys on its path, and trusts what it reads. Here each
kernel has a folder named by its digest, with one file for each signature and machine. A file
carries its checksum and appears whole or not at all, so processes can share the folder.
"""

import hashlib
import logging
import os
import pickle
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

from causalkit.errors import CausalKitError
from causalkit.output import write_file

# All the bundled kernels come to under a tenth of this, so several versions fit side by side.
MAX_BYTES = 200 * 2**20
_MOST_WAIT = 20.0  # seconds for another process: several times what any bundled kernel takes
_SUFFIX = ".kernel"
_CHECKSUM_BYTES = hashlib.sha256().digest_size


def cache_folder() -> Path:
    """Where compiled code is kept. It may not exist yet."""
    if chosen := os.environ.get("NUMBA_CACHE_DIR"):
        return Path(chosen, "causalkit-kernels")
    from platformdirs import user_cache_path

    folder = user_cache_path("causalkit", appauthor=False) / "kernels"
    if not folder.is_absolute():
        raise RuntimeError("This user has no home folder.")
    return folder


class CodeCache:
    """The files of one kernel. It takes the place of a numba dispatcher's own cache."""

    def __init__(self, name: str) -> None:
        self._name = f"{name}-{sys.implementation.cache_tag}"

    @property
    def cache_path(self) -> Path:
        return cache_folder() / self._name

    def has_code(self) -> bool:
        """Whether loading is likely to succeed. This does not import numba."""
        try:
            return any(name.endswith(_SUFFIX) for name in os.listdir(self.cache_path))
        except (OSError, RuntimeError):
            return False

    @contextmanager
    def claimed(self) -> Iterator[None]:
        """Wrap compiling. Where another process is at it already, wait for its code instead."""
        with ExitStack() as stack:
            if not self.has_code():
                from filelock import FileLock

                with suppress(OSError, RuntimeError):  # a timeout too
                    cache_folder().mkdir(mode=0o700, parents=True, exist_ok=True)
                    # Kernels share 256 locks, so that none need ever be deleted.
                    name = hashlib.sha256(self._name.encode()).hexdigest()[:2]
                    stack.enter_context(FileLock(cache_folder() / "locks" / name, _MOST_WAIT))
            yield

    def load_overload(self, signature: Any, context: Any) -> Any:
        """The code for these types of argument, or None, upon which numba compiles it."""
        from numba.core.compiler import CompileResult
        from numba.core.runtime import rtsys

        # Not `context.refresh()`, which imports all that numba can compile, and scipy's BLAS.
        rtsys.initialize(context)
        with suppress(Exception):  # unpickling can raise anything
            file = self._file(signature, context.codegen())
            content = file.read_bytes()
            checksum, payload = content[:_CHECKSUM_BYTES], content[_CHECKSUM_BYTES:]
            if checksum == hashlib.sha256(payload).digest():
                saved_for, state = pickle.loads(payload)
                if saved_for == signature:
                    with suppress(OSError):
                        os.utime(file)  # the files that were last used longest ago go first
                    return CompileResult._rebuild(context, *state)
        _say_once("Compiling for this machine, which takes a few seconds the first time.")
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        from numba.core.serialize import dumps

        if compiled.library.has_dynamic_globals:  # addresses, which hold in this process only
            return
        try:
            payload = dumps((signature, compiled._reduce()))
            file = self._file(signature, compiled.codegen)
            cache_folder().mkdir(mode=0o700, parents=True, exist_ok=True)
            file.parent.mkdir(exist_ok=True)
            write_file(file, hashlib.sha256(payload).digest() + payload)
        except (CausalKitError, OSError, RuntimeError):
            _say_once(
                "The compiled code cannot be kept for later runs. "
                "Set NUMBA_CACHE_DIR to a writable folder with room in it."
            )
        except (pickle.PicklingError, TypeError):
            pass  # a type of argument that exists in this process only
        else:
            _prune(cache_folder())

    def _file(self, signature: Any, codegen: Any) -> Path:
        import llvmlite
        import numba
        import numpy

        versions = [each.__version__ for each in (numba, llvmlite, numpy)]
        key = repr((_described(signature), codegen.magic_tuple(), versions))
        return self.cache_path / (hashlib.sha256(key.encode()).hexdigest()[:16] + _SUFFIX)


def _described(kind: Any) -> Any:
    """A numba type, or a tuple of them, with the field names that its own text leaves out."""
    members = kind if isinstance(kind, tuple) else getattr(kind, "types", ())
    return str(kind), getattr(kind, "fields", None), [_described(each) for each in members]


def _prune(folder: Path) -> None:
    """Delete the files that were used longest ago, until the rest fit in `MAX_BYTES`."""
    files = []
    with suppress(OSError):
        for file in [*folder.glob(f"*/*{_SUFFIX}"), *folder.glob("*/.*.tmp")]:
            with suppress(OSError):  # another process may be pruning too
                status = file.stat()
                files.append((status.st_mtime, status.st_size, file))
    total = 0
    for _, size, file in sorted(files, reverse=True):
        total += size
        if total > MAX_BYTES:
            with suppress(OSError):
                file.unlink()
                file.parent.rmdir()  # if that was its last


@cache
def _say_once(message: str) -> None:
    logging.getLogger("causalkit").warning(message)
