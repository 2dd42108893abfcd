"""`--scheduler ADDRESS`: a Dask cluster behind the standard `Executor` interface."""

import contextlib
import logging
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import click

from plywise.engine.errors import PlywiseError

if TYPE_CHECKING:
    from plywise.cli.support.cluster.executor import Cluster

CONNECT_SECONDS = 5

scheduler_option = click.option(
    "--scheduler",
    metavar="ADDRESS",
    help="Do the work on the Dask cluster whose scheduler is at ADDRESS (tcp://HOST:PORT).",
)


@contextlib.contextmanager
def connected_cluster(address: str, most_slots: int | None = None) -> Iterator["Cluster"]:
    """Connect to a scheduler; then `require` something of its workers. Leaving stops all calls."""
    try:
        import dask
        import distributed
    except ImportError as error:
        raise PlywiseError(
            "--scheduler needs Dask: install Plywise with its extra, 'plywise[cluster]'"
        ) from error
    from plywise.cli.support.cluster.executor import Cluster

    if not address.strip():
        # Given no address, Dask would start a cluster of its own.
        raise PlywiseError("--scheduler needs an address, such as tcp://127.0.0.1:8786")
    _silence_dask()
    dask.config.set({"distributed.comm.timeouts.connect": CONNECT_SECONDS})
    connect: Any = distributed.Client
    try:
        client = connect(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        raise PlywiseError(f"cannot reach a Dask scheduler at {address!r}: {error}") from error
    cluster = Cluster(client, address, most_slots)
    try:
        yield cluster
    finally:
        cluster.shutdown()
        with contextlib.suppress(OSError, RuntimeError):  # the scheduler may be gone
            client.close()


def _silence_dask() -> None:
    """It logs a traceback for each of the failures that are reported here in one line."""
    for name in ("asyncio", *logging.root.manager.loggerDict):
        if name.partition(".")[0] in ("asyncio", "distributed", "tornado"):
            logging.getLogger(name).setLevel(logging.CRITICAL + 1)
