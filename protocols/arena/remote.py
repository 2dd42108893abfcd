"""What a cluster's worker runs. Its engines stay up between games, and quit when none follows."""

import contextlib
import sys
import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from plywise.protocols.arena.game import GameResult
from plywise.protocols.arena.host import Host, prompt_threads
from plywise.protocols.arena.settings import Fixture, Match

LINGER_SECONDS = 3
POLL_SECONDS = 0.5


@dataclass
class _Tenancy:
    host: Host
    calls: list[Callable[[], bool]] = field(default_factory=list)  # each says if it is cancelled
    last_call: float = 0.0

    @property
    def is_over(self) -> bool:
        if self.calls:
            return all(is_cancelled() for is_cancelled in self.calls)
        return time.monotonic() - self.last_call > LINGER_SECONDS


_lock = threading.Lock()
_tenancies: dict[str, _Tenancy] = {}
_interpreter = contextlib.ExitStack()


def check(identity: str, match: Match) -> Match:
    with _host_for(identity) as host:
        return host.check(match)


def play(identity: str, match: Match, fixture: Fixture) -> GameResult:
    with _host_for(identity) as host:
        return host.play(match, fixture)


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
        if identity not in _tenancies:
            _tenancies[identity] = _Tenancy(Host(identity))
            threading.Thread(target=_leave_when_done, args=[identity], daemon=True).start()
        tenancy, call = _tenancies[identity], _cancellation()
        tenancy.calls.append(call)
    try:
        yield tenancy.host
    finally:
        with _lock:
            tenancy.calls.remove(call)
            tenancy.last_call = time.monotonic()


def _leave_when_done(identity: str) -> None:
    tenancy = _tenancies[identity]
    while True:
        time.sleep(POLL_SECONDS)
        with _lock:
            if tenancy.is_over:
                del _tenancies[identity]
                if not _tenancies:
                    _interpreter.close()
                break
    tenancy.host.close()
