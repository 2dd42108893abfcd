"""What a cluster's worker runs. Its engines stay up between games, and quit when none follows."""

import contextlib
import sys
import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from plywise.protocols.arena.game import Game, GameResult
from plywise.protocols.arena.host import AbandonedError, Host, prompt_threads
from plywise.protocols.arena.settings import Fixture, Match

LINGER_SECONDS = 3


@dataclass
class _Tenancy:
    host: Host
    calls: int = 0
    timer: threading.Timer | None = None


_lock = threading.Lock()
_tenancies: dict[str, _Tenancy] = {}
_interpreter = contextlib.ExitStack()


def check(identity: str, match: Match) -> Match:
    with _host_for(identity) as host:
        return host.check(match)


def play(identity: str, match: Match, fixture: Fixture) -> GameResult:
    is_cancelled = _cancellation()

    def leave_if_cancelled(_: Game) -> None:
        if is_cancelled():
            raise AbandonedError

    with _host_for(identity) as host:
        return host.play(match, fixture, leave_if_cancelled)


def _cancellation() -> Callable[[], bool]:
    """Dask cannot interrupt a call; it only marks one that its client no longer waits for."""
    try:
        worker = sys.modules["distributed"].get_worker()
        task = worker.state.tasks[worker.get_current_task()]
    except (KeyError, ValueError, AttributeError):  # some other kind of executor
        return lambda: False
    return lambda: bool(task.state == "cancelled")


@contextlib.contextmanager
def _host_for(identity: str) -> Iterator[Host]:
    with _lock:
        if not _tenancies:
            _interpreter.enter_context(prompt_threads())
        tenancy = _tenancies.setdefault(identity, _Tenancy(Host(identity)))
        tenancy.calls += 1
        if tenancy.timer:
            tenancy.timer.cancel()
    try:
        yield tenancy.host
    finally:
        with _lock:
            tenancy.calls -= 1
            if not tenancy.calls:
                tenancy.timer = threading.Timer(LINGER_SECONDS, _leave, [identity])
                tenancy.timer.daemon = True
                tenancy.timer.start()


def _leave(identity: str) -> None:
    with _lock:
        if identity not in _tenancies or _tenancies[identity].calls:
            return
        host = _tenancies.pop(identity).host
        if not _tenancies:
            _interpreter.close()
    host.close()
