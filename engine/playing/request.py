"""One question to the engine. It is checked once, here, and trusted from then on."""

from collections.abc import Callable
from dataclasses import dataclass, field

import chess

from plywise.engine.limits import Limits, SearchControl
from plywise.engine.playing.lines import with_reply
from plywise.engine.results import CurrentMove, Line, Result
from plywise.engine.rules import check_playable
from plywise.engine.search.driver.clock import TimeBudget, budget_for
from plywise.engine.settings import Settings

OnProgress = Callable[[Result], None]
OnNews = Callable[[Result | CurrentMove], None]


@dataclass(kw_only=True)
class Request:
    board: chess.Board
    moves: list[chess.Move]
    """The legal moves that the limits allow."""
    limits: Limits
    budget: TimeBudget
    control: SearchControl
    lines: int
    threads: int
    contempt: int = 0
    on_progress: OnProgress | None = None
    on_news: OnNews | None = None
    _reported: tuple[Line, ...] = field(default=(), init=False)

    def report(self, result: Result) -> None:
        if self.on_progress:
            self._reported = result.lines
            self.on_progress(result)

    def answered(self, result: Result) -> Result:
        """The final result, which is reported too unless its lines just were."""
        result = with_reply(self.board, result)
        if result.lines != self._reported:
            self.report(result)
        return result


def checked_request(
    board: chess.Board,
    limits: Limits,
    settings: Settings,
    control: SearchControl,
    on_progress: OnProgress | None,
    on_news: OnNews | None,
) -> Request:
    """Raises `PositionError` unless the engine can play from `board`."""
    check_playable(board)
    return Request(
        board=board,
        moves=limits.moves_in(board),
        limits=limits,
        budget=budget_for(limits, board.fullmove_number, settings.move_overhead_ms / 1000),
        control=control,
        lines=settings.lines,
        threads=settings.threads,
        on_progress=on_progress,
        on_news=on_news,
    )
