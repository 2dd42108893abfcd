"""Runs the engine in a thread of its own, so that a protocol can always listen to its host."""

import dataclasses
import functools
import gc
import queue
import threading
import time
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from plywise.engine.errors import PlywiseError
from plywise.protocols.serving.channel import Channel
from plywise.protocols.serving.options import (
    OPTIONS,
    HostOption,
    Preferences,
    Protocol,
    TuningOption,
    Value,
    find_option,
)
from plywise.protocols.serving.searches import Search

if TYPE_CHECKING:
    from plywise.engine.engine import Engine

# The strictest hosts wait ten seconds for an answer, and count the start of the process too.
READY_PATIENCE = 6.5
READY_POLL = 0.05


class Driver:
    """Jobs run one at a time, in the order given. Only `close` waits for them.

    `inform` is told what the engine works around, and `complain` why a job failed.
    """

    def __init__(
        self,
        protocol: Protocol,
        channel: Channel,
        *,
        inform: Callable[[str], None],
        complain: Callable[[str], None],
    ) -> None:
        self.preferences = Preferences()
        self._channel, self._inform, self._complain = channel, inform, complain
        self._jobs: queue.SimpleQueue[Callable[[], object] | None] = queue.SimpleQueue()
        self._searches: list[Search] = []
        self._closing = False
        self._thread = threading.Thread(target=self._work, name="engine", daemon=True)
        self.submit(lambda: self.engine.prepare(0))
        self.submit(gc.freeze)  # walking all that was imported can take longer than a move may
        for option in OPTIONS:
            if protocol in option.defaults:
                self._set(option, option.default(protocol))
        self._thread.start()

    @functools.cached_property
    def engine(self) -> "Engine":
        """For jobs only."""
        from plywise.books import engine_with_book

        return engine_with_book(own_book=False, on_message=self._inform)

    @property
    def searches(self) -> list[Search]:
        """Those that have not answered yet, oldest first."""
        return self._searches.copy()

    def submit(self, job: Callable[[], object]) -> None:
        self._jobs.put(job)

    def set_option(self, name: str, text: str) -> None:
        """A preference changes at once, and a setting before the next search."""
        option = find_option(name)
        self._set(option, option.parse(text))

    def new_game(self) -> None:
        self.submit(lambda: self.engine.new_game())

    def start(self, search: Search) -> None:
        self._searches.append(search)
        self.submit(lambda: self._run(search))

    def when_ready(self, reply: str, asked: float) -> None:
        """Reply after all earlier jobs, once the kernels are loaded or patience runs out."""

        def wait_for_kernels() -> None:
            while not self.engine.prepare(READY_POLL):
                if self._searches or self._closing or time.perf_counter() > asked + READY_PATIENCE:
                    return

        self.submit(wait_for_kernels)
        self.submit(lambda: self._channel.send(reply))

    def close(self) -> None:
        """Stop every search, and finish the other jobs."""
        self._closing = True
        for search in self.searches:
            search.stop()
        self._jobs.put(None)
        while self._thread.is_alive():
            self._thread.join(READY_POLL)  # in steps, so that Windows hears Ctrl-C

    def _set(self, option: HostOption, value: Value) -> None:
        if option.field is None:  # Clear Hash is the only button
            self.new_game()
            return
        if isinstance(option, TuningOption):
            from plywise.engine.search.tunables import set_tunable

            self.submit(lambda: set_tunable(option.name, int(value)))
            return
        change: dict[str, Any] = {option.field: value}
        if not option.is_preference:
            self.submit(lambda: self._configure(change))
            return
        preferences = dataclasses.replace(self.preferences, **change)
        if preferences.log_file != self.preferences.log_file:
            self._channel.log_to(preferences.log_file)
        self.preferences = preferences

    def _configure(self, change: dict[str, Any]) -> None:
        self.engine.configure(**change)
        if "syzygy_path" in change and (summary := self.engine.syzygy_summary):
            self._inform(summary)

    def _run(self, search: Search) -> None:
        self._attempt(lambda: search.think(self.engine))
        search.wait_for_release()
        self._searches.remove(search)  # before the host can react to the answer
        search.answer()

    def _work(self) -> None:
        while job := self._jobs.get():
            self._attempt(job)

    def _attempt(self, job: Callable[[], object]) -> None:
        try:
            job()
        except PlywiseError as error:
            self._complain(str(error))
        except Exception as error:  # the host still waits for its answers
            self._complain(f"internal error: {error!r}")
