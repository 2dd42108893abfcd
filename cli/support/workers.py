"""Where long computations run: processes on this machine, or a cluster."""

import contextlib
import multiprocessing
import os
import signal
import threading
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor, Executor, ProcessPoolExecutor

from plywise.cli.support.cluster import connected_cluster
from plywise.engine.errors import PlywiseError


@contextlib.contextmanager
def workers(count: int | None, scheduler: str | None) -> Iterator[tuple[Executor, int]]:
    """An executor, and how many calls it runs at once. Leaving the block abandons its work."""
    if scheduler is not None:
        with connected_cluster(scheduler) as cluster:
            yield cluster, count or cluster.slots
        return
    count = count or os.cpu_count() or 1
    pool = ProcessPoolExecutor(count, multiprocessing.get_context("spawn"), _follow_parent)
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


def _follow_parent() -> None:
    """Leave Ctrl-C to the parent, and end when it does, however it does."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def exit_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=exit_with_parent, daemon=True).start()
