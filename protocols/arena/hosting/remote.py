"""A match on workers. A worker's engines stay up between games, and quit when none follows."""

import contextlib
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from dataclasses import dataclass, field
from typing import Any, Generic

from plywise.protocols.arena.hosting.cancelling import cancellation
from plywise.protocols.arena.hosting.host import G, Host, M, prompt_threads
from plywise.protocols.arena.tournament import Entrant, Fixture

LINGER_SECONDS = 3
POLL_SECONDS = 0.5


@dataclass
class _Lease:
    """A host, for as long as calls for its match keep coming."""

    host: Host[Any, Any]
    calls: list[Callable[[], bool]] = field(default_factory=list)  # each says if it is cancelled
    last_call: float = 0.0

    @property
    def is_over(self) -> bool:
        if self.calls:
            return all(is_cancelled() for is_cancelled in self.calls)
        return time.monotonic() - self.last_call > LINGER_SECONDS


_lock = threading.Lock()
_leases: dict[str, _Lease] = {}
_interpreter = contextlib.ExitStack()


@dataclass(frozen=True)
class RemoteHost(Generic[M, G]):
    """Travels with each call, and finds or starts the match's host in the process it reaches."""

    kind: type[Host[M, G]]
    identity: str

    def check_on(self, executor: Executor, match: M, mix_builds: bool) -> list[Entrant]:
        """Start the engines on a worker, or on each if the executor can `require` that of them."""
        if require := getattr(executor, "require", None):
            entrants: list[Entrant] = require(self.check, match, compare=not mix_builds)
            return entrants
        return executor.submit(self.check, match).result()

    def check(self, match: M) -> list[Entrant]:
        with self._host() as host:
            return host.check(match)

    def play(self, match: M, fixture: Fixture) -> G:
        with self._host() as host:
            return host.play(match, fixture)

    def close(self, only_if_over: bool = False) -> None:
        """End the engines of this process, if it has any."""
        with _lock:
            if not (lease := _leases.get(self.identity)) or (only_if_over and not lease.is_over):
                return
            del _leases[self.identity]
            if not _leases:
                _interpreter.close()
        lease.host.close()

    @contextlib.contextmanager
    def _host(self) -> Iterator[Host[M, G]]:
        with _lock:
            if not _leases:
                _interpreter.enter_context(prompt_threads())
            if self.identity not in _leases:
                _leases[self.identity] = _Lease(self.kind(self.identity))
                threading.Thread(target=self._close_when_over, daemon=True).start()
            lease, call = _leases[self.identity], cancellation()
            lease.calls.append(call)
        try:
            yield lease.host
        finally:
            with _lock:
                lease.calls.remove(call)
                lease.last_call = time.monotonic()

    def _close_when_over(self) -> None:
        while self.identity in _leases:
            time.sleep(POLL_SECONDS)
            self.close(only_if_over=True)
