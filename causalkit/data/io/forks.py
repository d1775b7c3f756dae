"""polars, unless this process was forked from one in which its threads had started.

A fork copies none of those threads, and polars would wait for them for ever.
"""

import io
import os
import sys
import threading
from functools import cache
from types import ModuleType

from causalkit.errors import DataError

_IMPORTED_BY = os.getpid()
# The trial takes some 10 ms. Counting short waits, not seconds, allows for a busy machine.
_WAITS, _WAIT = 100, 0.01


def polars() -> ModuleType:
    """The module, or a `DataError` where it would hang."""
    if "polars" in sys.modules and _may_be_forked() and not _answers(os.getpid()):
        raise DataError(
            "Reading this table needs polars, which cannot run in a process that was forked after "
            "polars had been used. Start the workers with multiprocessing.get_context('spawn'), or "
            "read the table first and send them the ck.Data."
        )
    import polars as pl

    return pl


def _may_be_forked() -> bool:
    if os.getpid() != _IMPORTED_BY:
        return True
    workers = sys.modules.get("multiprocessing")
    return bool(workers and workers.parent_process() and workers.get_start_method() == "fork")


@cache
def _answers(process: int) -> bool:
    """Whether polars finishes a tiny job in this process. It does not say if it has threads."""
    done = threading.Event()

    def use_each_pool() -> None:
        import polars as pl

        try:
            file = io.BytesIO()
            pl.read_csv(b"a,b\n1,x\n2,y\n").write_parquet(file)
            pl.scan_parquet(file.getvalue()).unique().collect(engine="streaming")
        finally:
            done.set()

    threading.Thread(target=use_each_pool, daemon=True).start()
    return any(done.wait(_WAIT) for _ in range(_WAITS))
