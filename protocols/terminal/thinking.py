"""One search in the background, so that the screen and the keyboard stay alive."""

import dataclasses
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait

from plywise.engine import Result, Score
from plywise.protocols.players.player import Turn
from plywise.protocols.terminal.opponents import Opponent
from plywise.protocols.terminal.wording import line_in_san


class Thinking:
    """`then` is what to do with the reply. It is held back for `pause` seconds, unless hurried."""

    def __init__(
        self,
        thinker: Opponent,
        turn: Turn,
        then: Callable[[Result], None] | None,
        pause: float = 0.0,
    ) -> None:
        self.thinker, self.board, self.then = thinker, turn.board, then
        self.thought: Result | None = None
        self.reply: Future[Result] = Future()
        self._shown_until = time.monotonic() + pause
        self._hurried = False
        turn = dataclasses.replace(turn, board=turn.board.copy(), on_progress=self._note)
        threading.Thread(target=self._think, args=(turn,), daemon=True).start()

    def is_done(self) -> bool:
        if self._hurried and not self.reply.done():
            self.thinker.move_now()  # again, in case the search had not begun
        return self.reply.done() and (self._hurried or time.monotonic() >= self._shown_until)

    def wait(self, seconds: float) -> None:
        wait([self.reply], seconds)

    def hurry(self) -> None:
        self._hurried = True
        self.is_done()

    def abandon(self) -> None:
        self.then = None
        self.hurry()

    @property
    def score_for_white(self) -> Score | None:
        score = self.thought.score if self.thought else None
        return score if score is None or self.board.turn else -score

    def summary(self) -> str:
        thought, score = self.thought, self.score_for_white
        if not thought or not thought.depth or score is None:
            return ""
        line = line_in_san(self.board, thought.lines[0].moves)
        return f"depth {thought.depth}  {score}  {line}"

    def _note(self, thought: Result) -> None:
        self.thought = thought

    def _think(self, turn: Turn) -> None:
        try:
            self.reply.set_result(self.thinker.play(turn))
        except Exception as error:
            self.reply.set_exception(error)
