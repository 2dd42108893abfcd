"""A match on a cluster. A worker's engines stay up between games, and quit when none follows."""

import contextlib
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from dataclasses import dataclass, field

from plywise.engine.errors import PlywiseError
from plywise.engine.files.text import one_line
from plywise.protocols.arena.game import GameResult
from plywise.protocols.arena.hosting.cancelling import cancellation
from plywise.protocols.arena.hosting.host import Entrant, Host, prompt_threads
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


def checked(executor: Executor, identity: str, match: Match, mix_builds: bool) -> list[Entrant]:
    """Start the engines on a worker, or on each if the executor can `require` that of them."""
    with naming_failures():
        if require := getattr(executor, "require", None):
            entrants: list[Entrant] = require(check, identity, match, compare=not mix_builds)
            return entrants
        return executor.submit(check, identity, match).result()


@contextlib.contextmanager
def naming_failures() -> Iterator[None]:
    try:
        yield
    except PlywiseError:
        raise
    except Exception as error:
        cause = one_line(f"{type(error).__name__} {error}", 300)
        raise PlywiseError(f"the cluster failed: {cause}") from error


def check(identity: str, match: Match) -> list[Entrant]:
    with _host_for(identity) as host:
        return host.check(match)


def play(identity: str, match: Match, fixture: Fixture) -> GameResult:
    with _host_for(identity) as host:
        return host.play(match, fixture)


@contextlib.contextmanager
def _host_for(identity: str) -> Iterator[Host]:
    with _lock:
        if not _tenancies:
            _interpreter.enter_context(prompt_threads())
        if identity not in _tenancies:
            _tenancies[identity] = _Tenancy(Host(identity))
            threading.Thread(target=_leave_when_done, args=[identity], daemon=True).start()
        tenancy, call = _tenancies[identity], cancellation()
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
