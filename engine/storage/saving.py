"""Saving long work often enough that a kill loses little of it."""

import contextlib
import time
from collections.abc import Callable, Iterator

SECONDS_BETWEEN_SAVES = 30
WORK_PER_SAVE = 10  # times as long as the save took, so that a large file does not stall the work


@contextlib.contextmanager
def saving_regularly(save: Callable[[], object]) -> Iterator[Callable[[], None]]:
    """Save when the block ends, however it does. Call what this yields after each step."""
    due = time.monotonic()  # a path that cannot be written shows at the first step

    def save_if_due() -> None:
        nonlocal due
        if (start := time.monotonic()) >= due:
            save()
            end = time.monotonic()
            due = end + max(SECONDS_BETWEEN_SAVES, (end - start) * WORK_PER_SAVE)

    try:
        yield save_if_due
    finally:
        save()
