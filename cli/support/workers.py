"""Where long computations run: processes on this machine, or a cluster."""

import contextlib
import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future, ProcessPoolExecutor
from typing import Any, TypeVar

from plywise.cli.support.cluster.calls import own_version
from plywise.cli.support.cluster.connection import connected_cluster
from plywise.engine.errors import PlywiseError

MOST_IN_A_POOL = 61  # processes, on Windows
SECONDS_ALONE = 2.0  # work that is over this soon is not worth starting processes for

T = TypeVar("T")


class Processes(Executor):
    """As many pools as it takes. A call goes to the one with the most room."""

    def __init__(self, count: int) -> None:
        context = multiprocessing.get_context("spawn")
        sizes = [min(count - taken, MOST_IN_A_POOL) for taken in range(0, count, MOST_IN_A_POOL)]
        self._sizes = {ProcessPoolExecutor(n, context, _follow_parent): n for n in sizes}
        self._calls: dict[Executor, list[Future[Any]]] = {pool: [] for pool in self._sizes}

    def submit(self, fn: Callable[..., T], /, *args: Any, **kwargs: Any) -> Future[T]:
        for calls in self._calls.values():
            calls[:] = [call for call in calls if not call.done()]
        pool = max(self._sizes, key=lambda pool: self._sizes[pool] - len(self._calls[pool]))
        self._calls[pool].append(future := pool.submit(fn, *args, **kwargs))
        return future

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        for pool in self._sizes:
            pool.shutdown(wait, cancel_futures=cancel_futures)


@contextlib.contextmanager
def workers(
    count: int | None, scheduler: str | None, check: Callable[[], object] = own_version
) -> Iterator[tuple[Executor, int]]:
    """An executor, and how many calls it runs at once. Leaving the block abandons its work.

    A cluster uses only workers on which `check` answers as it does here, and has the present
    number of calls in its `slots`.
    """
    if scheduler is not None:
        with connected_cluster(scheduler, count) as cluster:
            cluster.require(check, expected=check())
            yield cluster, cluster.slots
        return
    count = count or os.cpu_count() or 1
    pool = Processes(count)
    try:
        yield pool, count
    except BrokenExecutor as error:
        raise PlywiseError(
            "a worker process was killed; run the command again to resume"
        ) from error
    finally:
        for child in multiprocessing.active_children():
            child.terminate()
        pool.shutdown(cancel_futures=True)


class OnDemand(Executor):
    """Makes calls in this thread until they have taken `seconds_alone`, then in processes."""

    def __init__(self, count: int) -> None:
        self.seconds_alone, self._count = SECONDS_ALONE, count
        self._pool: Executor | None = None
        self._cleanup = contextlib.ExitStack()

    @property
    def slots(self) -> int:
        """Two calls for each process, so that none waits for its next."""
        return 1 if self._count == 1 or self.seconds_alone > 0 else 2 * self._count

    def require(self, fn: Callable[..., T], *args: Any, compare: bool) -> T:
        """As a cluster's. What holds here holds in every process of this machine."""
        return fn(*args)

    def submit(self, fn: Callable[..., T], /, *args: Any, **kwargs: Any) -> Future[T]:
        if self.slots > 1:
            self._pool = self._pool or self._cleanup.enter_context(workers(self._count, None))[0]
            return self._pool.submit(fn, *args, **kwargs)
        future, start = Future[T](), time.perf_counter()
        future.set_result(fn(*args, **kwargs))
        self.seconds_alone -= time.perf_counter() - start
        return future

    def __exit__(self, *failure: Any) -> None:
        self._cleanup.__exit__(*failure)


def _follow_parent() -> None:
    """Leave Ctrl-C to the parent, and end when it does, however it does."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def exit_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=exit_with_parent, daemon=True).start()
