"""`--scheduler ADDRESS`: a Dask cluster behind the standard `Executor` interface."""

import contextlib
import logging
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future
from typing import Any, TypeVar

import click

from plywise.engine.errors import PlywiseError

CONNECT_SECONDS = 5
FIRST_WORKER_SECONDS = 20

T = TypeVar("T")

scheduler_option = click.option(
    "--scheduler",
    metavar="ADDRESS",
    help="Do the work on the Dask cluster whose scheduler is at ADDRESS (tcp://HOST:PORT).",
)


class Cluster(Executor):
    """Runs picklable calls on the workers. A call whose worker dies is run again on another."""

    def __init__(self, client: Any) -> None:
        self.slots: int = sum(client.nthreads().values())
        """How many calls the workers could run at once when the connection was made."""
        # Not pure: equal calls are each run, never merged.
        self._executor: Executor = client.get_executor(pure=False)

    def submit(self, fn: Callable[..., T], /, *args: Any, **kwargs: Any) -> Future[T]:
        return self._executor.submit(fn, *args, **kwargs)


@contextlib.contextmanager
def connected_cluster(address: str) -> Iterator[Cluster]:
    """Connect to a scheduler that has a worker. Leaving the block drops the calls not yet run."""
    try:
        import distributed
    except ImportError as error:
        raise PlywiseError(
            "--scheduler needs Dask: install Plywise with its extra, 'plywise[cluster]'"
        ) from error
    if not address.strip():
        # Given no address, Dask would start a cluster of its own.
        raise PlywiseError("--scheduler needs an address, such as tcp://127.0.0.1:8786")
    # Dask logs a traceback for each of the failures that are reported here in one line.
    logging.getLogger("distributed").setLevel(logging.CRITICAL + 1)
    connect: Any = distributed.Client
    try:
        client = connect(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        raise PlywiseError(f"cannot reach a Dask scheduler at {address!r}: {error}") from error
    with contextlib.closing(client):
        try:
            client.wait_for_workers(1, timeout=FIRST_WORKER_SECONDS)
        except TimeoutError as error:
            raise PlywiseError(f"the Dask scheduler at {address!r} has no workers") from error
        yield Cluster(client)
