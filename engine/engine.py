"""The one object that makes every decision, whoever is asking."""

import dataclasses
import threading
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import chess

from plywise.engine.evaluation.scale import Calibration
from plywise.engine.limits import Limits, SearchControl
from plywise.engine.playing.levels import LevelPlayer, follows_the_book
from plywise.engine.playing.opening import OpeningBook, from_book
from plywise.engine.playing.preparation import LEVELS, loads
from plywise.engine.playing.request import OnNews, OnProgress, Request, checked_request
from plywise.engine.playing.thinker import Thinker
from plywise.engine.results import Evaluation, Result
from plywise.engine.rules import check_playable
from plywise.engine.settings import Settings

if TYPE_CHECKING:
    from chess.engine import Limit


class Engine:
    """A chess engine. It does one thing at a time; `stop` may be called from any thread.

    >>> board = chess.Board("7k/8/6K1/8/8/8/8/R7 w - - 0 1")
    >>> result = Engine(hash_mb=1).play(board, Limits(depth=3))
    >>> board.san(result.move), result.score.mate
    ('Ra8#', 1)

    Keyword arguments are fields of `Settings`. `on_message` is told of problems that the engine
    works around. `plywise.books.engine_with_book` makes an engine with a `book`.
    """

    def __init__(
        self,
        *,
        on_message: Callable[[str], None] = lambda _: None,
        book: OpeningBook | None = None,
        **settings: Any,
    ) -> None:
        self.on_message = on_message
        self._book = book
        self._busy = threading.RLock()
        self._control = SearchControl()
        self._thinker = Thinker(self._warn)
        self._level_player = LevelPlayer("", self._warn)
        self.configure(**settings)

    @property
    def settings(self) -> Settings:
        return self._thinker.settings

    @property
    def calibration(self) -> Calibration:
        """What the scores of the weights in use mean."""
        return self._thinker.calibration

    @property
    def syzygy_summary(self) -> str:
        """How many tables `syzygy_path` holds, in words. Empty if it holds none."""
        return self._thinker.syzygy_summary

    def configure(self, **changes: Any) -> None:
        """Change fields of `settings`. If that raises `PlywiseError`, nothing has changed."""
        with self._busy:
            new, level_player = dataclasses.replace(self.settings, **changes), self._level_player
            if new.policy_file != level_player.policy_file:
                level_player = LevelPlayer(new.policy_file, self._warn)
            self._thinker.configure(new)
            self._level_player = level_player
            if self._book:
                self._book.configure(self.settings, self._warn)

    def prepare(self, timeout: float | None = None) -> bool:
        """Wait until the kernels are loaded, or for `timeout` seconds. True if they are.

        The first time after installation they are compiled, which goes on in the background.
        """
        return self._thinker.prepare(timeout)

    def new_game(self) -> None:
        """Forget all that earlier searches learned."""
        with self._busy:
            self._thinker.forget()

    def play(
        self,
        board: chess.Board,
        limits: "Limits | Limit",
        *,
        on_progress: OnProgress | None = None,
        on_news: OnNews | None = None,
        control: SearchControl | None = None,
    ) -> Result:
        """Choose a move for a game. `board` brings the game's history, and is not changed.

        `on_progress` is called in this thread after each depth, and last with the final lines.
        A long search also tells `on_news` of each move that it tries, and of bounds on the score.
        """
        with self._busy:
            request = self._request(board, limits, control, on_progress, on_news)
            request.contempt = self.settings.contempt
            return request.answered(self._choose(request))

    def analyse(
        self,
        board: chess.Board,
        limits: "Limits | Limit",
        *,
        on_progress: OnProgress | None = None,
        on_news: OnNews | None = None,
        control: SearchControl | None = None,
    ) -> Result:
        """As `play`, but always at full strength, with no contempt and no book."""
        with self._busy:
            request = self._request(board, limits, control, on_progress, on_news)
            return request.answered(self._thinker.think(request))

    def stop(self) -> None:
        """End the search that is running, if any. It still returns its best move."""
        self._control.stop()

    def evaluate(self, board: chess.Board) -> Evaluation:
        """Judge a position without searching."""
        check_playable(board)
        with self._busy:
            score, terms = self._thinker.static_score(board), self._thinker.linear_terms(board)
            return Evaluation(score=score, terms=terms)

    def human_chances(self, board: chess.Board, rating: int) -> dict[chess.Move, float]:
        """How likely a person of that rating is to play each legal move, the likeliest first."""
        check_playable(board)
        loads(LEVELS, None)
        with self._busy:
            return self._level_player.predictor.chances(board, rating)

    def _request(
        self,
        board: chess.Board,
        limits: "Limits | Limit",
        control: SearchControl | None,
        on_progress: OnProgress | None,
        on_news: OnNews | None,
    ) -> Request:
        self._control = control or SearchControl()
        if not isinstance(limits, Limits):
            limits = Limits.from_python_chess(limits, board.turn)
        return checked_request(board, limits, self.settings, self._control, on_progress, on_news)

    def _choose(self, request: Request) -> Result:
        if request.limits.mate:
            return self._thinker.think(request)
        book = self._book if follows_the_book(self.settings, request.board) else None
        if book and (result := from_book(book, request)):
            return result
        if rating := self.settings.rating:
            return self._level_player.play(request, rating, self.settings, self._thinker)
        return self._thinker.think(request)

    def _warn(self, problem: str) -> None:
        self.on_message(problem)
