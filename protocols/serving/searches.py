"""One search as a host sees it: what it is told meanwhile, and when it gets the answer."""

import dataclasses
import threading
from collections.abc import Callable
from typing import TYPE_CHECKING

import chess

from plywise.engine.limits import Limits, SearchControl
from plywise.engine.results import CurrentMove, Result
from plywise.engine.rules import until_drawn

if TYPE_CHECKING:
    from plywise.engine.engine import Engine

# On a clock, the first depths pass faster than a host can read them.
QUIET_SECONDS = 0.1


class Search:
    """`board` is None when the host gave no playable position; the answer is then None too.

    An `infinite` search keeps its answer until `stop`; a `pondering` one until that or `ponderhit`.
    """

    def __init__(
        self,
        board: chess.Board | None,
        limits: Limits,
        *,
        asked: float,
        on_progress: Callable[["Search", Result], None],
        on_answer: Callable[["Search"], None],
        on_news: Callable[[Result | CurrentMove], None] | None = None,
        analysing: bool = False,
        infinite: bool = False,
        pondering: bool = False,
    ) -> None:
        # Nothing before the last capture or pawn move can repeat, and long games are slow to copy.
        self.board = board and board.copy(stack=board.halfmove_clock + 1)
        self.limits = limits
        quiet = QUIET_SECONDS if limits.clock else 0.0
        self.control = SearchControl(pondering=pondering, since=asked, quiet_seconds=quiet)
        self.result: Result | None = None
        """The latest that was reported."""
        self._on_progress, self._on_answer = on_progress, on_answer
        self._on_news = on_news
        self._heard: Result | None = None  # `result`, as the engine gave it
        self._is_last_word = False  # whether no news has followed `result`
        self._analysing, self._infinite = analysing or infinite, infinite
        self._released = threading.Event()
        if not infinite and not pondering:
            self._released.set()

    @property
    def is_held(self) -> bool:
        return not self._released.is_set()

    def stop(self) -> None:
        self.control.stop()
        self._released.set()

    def ponderhit(self) -> None:
        self.control.ponderhit()
        if not self._infinite:
            self._released.set()

    def think(self, engine: "Engine") -> None:
        if self.board:
            decide = engine.analyse if self._analysing else engine.play
            result = decide(
                self.board,
                self.limits,
                on_progress=self._report,
                on_news=self._hear_news if self._on_news else None,
                control=self.control,
            )
            if result is not self._heard:
                self._report(result)

    def wait_for_release(self) -> None:
        self._released.wait()

    def answer(self) -> None:
        self._on_answer(self)

    def _hear_news(self, news: Result | CurrentMove) -> None:
        assert self._on_news
        self._is_last_word = False
        self._on_news(self._for_host(news) if isinstance(news, Result) else news)

    def _report(self, result: Result) -> None:
        shown, self._heard = self.result if self._is_last_word else None, result
        self.result, self._is_last_word = self._for_host(result), True
        if shown is None or (shown.lines, shown.nodes) != (self.result.lines, result.nodes):
            self._on_progress(self, self.result)

    def _for_host(self, result: Result) -> Result:
        assert self.board
        lines = tuple(
            dataclasses.replace(line, moves=until_drawn(self.board, line.moves))
            for line in result.lines
        )
        return dataclasses.replace(result, lines=lines, likely_reply=result.ponder)
