"""The training loop: take steps, and save regularly and however it ends."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from plywise.engine.storage.saving import saving_regularly

Batch = TypeVar("Batch")


def train(
    batches: Iterable[Batch],
    take_step: Callable[[Batch], object],
    save: Callable[[], object],
    report: Callable[[int], object],
    *,
    interruptible: bool = False,
) -> None:
    """`report` is told how many steps this call has taken, after each.

    Steps run in a thread, out of signals' reach, so that none is saved half taken. They may be
    `interruptible` instead, where half a step does no harm and a whole one could take long.
    """
    with saving_regularly(save) as save_if_due, ThreadPoolExecutor(1) as thread:
        for done, batch in enumerate(batches, 1):
            if interruptible:
                take_step(batch)
            else:
                thread.submit(take_step, batch).result()
            save_if_due()
            report(done)
