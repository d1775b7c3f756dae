"""A Dask cluster as a joblib backend.

joblib's own Dask backend waits for ever on a task that kills its workers, and leaves a cluster of
one thread idle while it does the work here.
"""

from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager
from typing import Any

from joblib import ParallelBackendBase

from causalkit.errors import CausalKitError, OptionError, missing_extra

try:
    import dask
    import distributed
except ImportError:
    raise missing_extra("A cluster", "dask") from None

_PATIENCE = 10  # seconds to wait for the scheduler, and then for its first worker
_BATCHES_A_THREAD = 8  # each carries the table, so they are few


class _Backend(ParallelBackendBase):  # type: ignore[misc]
    supports_retrieve_callback = True

    def __init__(self, client: Any, count: int) -> None:
        super().__init__(nesting_level=0)
        self._client, self._count = client, count
        self._threads = max(sum(client.nthreads().values()), 2)
        self._futures: list[Any] = []

    def effective_n_jobs(self, n_jobs: int | None) -> int:
        return self._threads

    def compute_batch_size(self) -> int:
        return max(self._count // (self._threads * _BATCHES_A_THREAD), 1)

    def submit(self, func: Callable[[], Any], callback: Callable[[Any], None]) -> Any:
        self._futures.append(future := self._client.submit(func, pure=False))
        future.add_done_callback(callback)
        return future

    def retrieve_result_callback(self, future: Any) -> Any:
        try:
            return future.result()
        except distributed.KilledWorker as error:
            raise CausalKitError(
                "A search killed one worker after another. They may be short of memory."
            ) from error
        except CancelledError as error:
            raise CausalKitError("The cluster stopped before the work was done.") from error
        finally:
            future.release()

    def abort_everything(self, ensure_ready: bool = True) -> None:
        for future in self._futures:
            future.release()


@contextmanager
def cluster(scheduler: object, count: int) -> Iterator[_Backend]:
    """The backend for `count` tasks, on a scheduler's address or a `distributed.Client`."""
    with ExitStack() as stack:
        quiet = {"distributed.admin.large-graph-warning-threshold": "1 TB"}
        stack.enter_context(dask.config.set(quiet))
        if isinstance(scheduler, distributed.Client):
            client = scheduler
        elif isinstance(scheduler, str) and scheduler.strip():
            try:
                client = distributed.Client(scheduler, timeout=_PATIENCE, set_as_default=False)
            except (OSError, ValueError) as error:
                raise OptionError(f"No Dask scheduler answers at {scheduler}: {error}") from error
            stack.callback(client.close)
        else:
            raise OptionError(f"scheduler must be an address or a Dask Client, not {scheduler!r}.")
        try:
            client.wait_for_workers(1, timeout=_PATIENCE)
        except TimeoutError as error:
            raise OptionError("The Dask cluster has no workers. Start at least one.") from error
        yield _Backend(client, count)
