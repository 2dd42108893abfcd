"""The one loop that keeps an executor busy and gathers what it finishes."""

import itertools
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait
from typing import Generic, TypeVar

POLL_SECONDS = 0.2  # Windows delivers Ctrl-C only between waits, and a cluster may have grown

Job = TypeVar("Job")
Answer = TypeVar("Answer")


class Jobs(Generic[Job, Answer]):
    """Calls `work` on an executor, `slots` at a time, or as many as its own `slots` say now."""

    def __init__(self, executor: Executor, work: Callable[[Job], Answer], slots: int = 1) -> None:
        self._executor, self._work, self._slots = executor, work, slots
        self._running: dict[Future[Answer], Job] = {}

    def results(self, jobs: Iterable[Job | None]) -> Iterator[tuple[Job, Answer]]:
        """Each job with its answer, as it ends. `jobs` gives None while the next needs a result.

        >>> from concurrent.futures import ThreadPoolExecutor
        >>> with ThreadPoolExecutor() as threads:
        ...     list(Jobs(threads, len).results(["a", "bc"]))
        [('a', 1), ('bc', 2)]
        """
        waiting = iter(jobs)
        while True:
            free = getattr(self._executor, "slots", self._slots) - len(self._running)
            for job in itertools.islice(waiting, max(free, 0)):
                if job is None:
                    break
                self._running[self._executor.submit(self._work, job)] = job
            if not self._running:
                return
            for future in wait(self._running, POLL_SECONDS, FIRST_COMPLETED).done:
                yield self._running.pop(future), future.result()

    def cancel(self) -> list[Answer]:
        """Give up the jobs under way, and return the answers that came but were not yet taken."""
        ended = [each for each in self._running if not each.cancel() and each.done()]
        self._running.clear()
        return [each.result() for each in ended if not each.exception()]
