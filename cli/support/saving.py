"""Saving long work often enough that a kill loses little of it."""

import contextlib
import time
from collections.abc import Callable, Iterator

import click

SECONDS_BETWEEN_SAVES = 30


@contextlib.contextmanager
def saving_regularly(save: Callable[[], object]) -> Iterator[Callable[[], None]]:
    """Save when the block ends, however it does. Call what this yields after each step."""
    due = time.monotonic()  # a path that cannot be written shows at the first step

    def save_if_due() -> None:
        nonlocal due
        if time.monotonic() >= due:
            save()
            due = time.monotonic() + SECONDS_BETWEEN_SAVES

    try:
        yield save_if_due
    except KeyboardInterrupt:
        click.echo("Run the same command again to resume.", err=True)
        raise
    finally:
        save()
