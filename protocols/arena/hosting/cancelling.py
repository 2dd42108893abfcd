"""Dask cannot interrupt a call. It only marks one that its client no longer waits for."""

import contextlib
import ctypes
import sys
import threading
from collections.abc import Callable, Iterator

POLL_SECONDS = 0.5


class UnwantedError(Exception):
    """The client has cancelled this call, or has gone."""


def cancellation() -> Callable[[], bool]:
    """Ask in the thread of a call. What this returns says, in any thread, if it is cancelled."""
    try:
        worker = sys.modules["distributed"].get_worker()
        task = worker.state.tasks[worker.get_current_task()]
    except (KeyError, ValueError, AttributeError):  # some other kind of executor
        return lambda: False
    return lambda: bool(task.state == "cancelled" or worker.status.name.startswith("clos"))


@contextlib.contextmanager
def stopping_if_cancelled() -> Iterator[None]:
    """Raise `UnwantedError` in the block, as Ctrl-C would, once its call is cancelled."""
    is_cancelled, thread = cancellation(), ctypes.c_ulong(threading.get_ident())
    raise_in = ctypes.pythonapi.PyThreadState_SetAsyncExc
    ended, deciding = threading.Event(), threading.Lock()

    def watch() -> None:
        while not ended.wait(POLL_SECONDS):
            with deciding:
                if is_cancelled() and not ended.is_set():
                    raise_in(thread, ctypes.py_object(UnwantedError))
                    return

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield
    finally:
        with deciding:
            ended.set()
