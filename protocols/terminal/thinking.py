"""Work in the background, so that the screen and the keyboard stay alive."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import Any, TypeVar

import chess

from plywise.engine import Engine, Limits, Result, SearchControl

T = TypeVar("T")
PATIENCE = 0.05  # seconds

OnUpdate = Callable[[Any], None]


class Thinking:
    """`work` runs in a thread, and `cut_short` ends it early.

    `then` is what to do with its answer, which is held back for `pause` seconds unless hurried.
    """

    def __init__(
        self,
        work: Callable[[OnUpdate], T],
        cut_short: Callable[[], object],
        then: Callable[[T], object] | None = None,
        pause: float = 0.0,
    ) -> None:
        self.then: Callable[[Any], object] | None = then
        self.latest: Any = None
        """The latest that the work has told of: a search's `Result`, or words."""
        self.answer: Future[Any] = Future()
        self._cut_short, self._hurried = cut_short, False
        self._shown_until = time.perf_counter() + pause
        threading.Thread(target=self._run, args=(work,), daemon=True).start()

    def is_done(self) -> bool:
        if self._hurried and not self.answer.done():
            self._cut_short()  # again, in case the work had not begun
        return self.answer.done() and (self._hurried or time.perf_counter() >= self._shown_until)

    def wait(self) -> None:
        """Briefly, so that Ctrl-C is heard."""
        wait([self.answer], PATIENCE)

    def hurry(self) -> None:
        self._hurried = True
        self.is_done()

    def abandon(self) -> None:
        self.then = None
        self.hurry()

    def end(self) -> None:
        self.abandon()
        while not self.is_done():
            self.wait()

    def _run(self, work: Callable[[OnUpdate], object]) -> None:
        try:
            self.answer.set_result(work(lambda update: setattr(self, "latest", update)))
        except Exception as error:
            self.answer.set_exception(error)


def analysing(
    engine: Engine,
    board: chess.Board,
    limits: Limits,
    then: Callable[[Result], object] | None = None,
) -> Thinking:
    control, board = SearchControl(), board.copy()

    def search(on_update: OnUpdate) -> Result:
        return engine.analyse(board, limits, on_progress=on_update, control=control)

    return Thinking(search, control.stop, then)
