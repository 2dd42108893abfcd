"""A game at the terminal: its moves, its clocks and how it ended."""

import dataclasses
import datetime
import time

import chess
import chess.pgn

from plywise.books.opening_names import opening_name
from plywise.engine.analysis.material import captured_by
from plywise.engine.errors import FileError, PlywiseError
from plywise.engine.rules import Cause, Ending, ending_by_rules, forfeit
from plywise.protocols.arena.clock import LONGEST_TIME, ChessClock, TimeControl


def read_time_control(text: str) -> TimeControl:
    """As players write it, in minutes.

    >>> str(read_time_control("5+3")), str(read_time_control("0:30"))
    ('300+3', '30')
    """
    try:
        control = TimeControl.parse(text)
    except PlywiseError:
        control = None
    if control and ":" not in text:
        control = dataclasses.replace(control, seconds=round(control.seconds * 60, 3))
    if not control or not 0 < control.seconds <= LONGEST_TIME - control.increment:
        raise PlywiseError(
            f"bad time control {text!r}: write minutes and the seconds added per move, "
            "such as 10, 5+3, 0:30+1 or 40/90+30"
        )
    return control


class PlayedGame:
    """The clocks stand still until the first move that is made here."""

    def __init__(self, original: chess.pgn.Game, control: TimeControl | None = None) -> None:
        self.original, self.control = original, control
        """What was loaded or resumed, with its tags and notes."""
        self.board = original.board()
        self.date = f"{datetime.date.today():%Y.%m.%d}"
        self.names: list[str] = []  # of the moves, in SAN
        self.captures: list[chess.Piece | None] = []
        self.times: list[float | None] = []  # on the mover's clock after each move
        self._taken_back: list[list[tuple[chess.Move, float | None]]] = []
        self._turn_began: float | None = None
        self._stopped_at: float | None = None
        for move in original.mainline_moves():
            if not move:
                raise FileError("the game has a null move, so it cannot be continued")
            self._push(move, None)
        self._index_main_line()

    def play(self, move: chess.Move) -> None:
        if clock := self.clock(self.board.turn):
            clock.charge(0)
        self._push(move, clock.remaining if clock else None)
        self._taken_back.clear()
        self._index_main_line()
        self._turn_began = None if self.ending else time.perf_counter()

    def take_back(self, plies: int) -> None:
        taken = []
        for _ in range(plies):
            taken.append((self.board.pop(), self.times.pop()))
            del self.names[-1], self.captures[-1]
        if taken:
            self._taken_back.append(taken[::-1])
        self._index_main_line()

    def redo(self) -> int:
        """Play again what was last taken back, with its times. Returns how many plies."""
        moves = self._taken_back.pop() if self._taken_back and not self.ending else []
        for move, seconds in moves:
            self._push(move, seconds)
        if moves:
            self._index_main_line()
        return len(moves)

    @property
    def is_paused(self) -> bool:
        return self._stopped_at is not None and not self.ending

    def pause(self) -> None:
        self._stopped_at = time.perf_counter()

    def go_on(self) -> None:
        if self._stopped_at is not None and self._turn_began is not None:
            self._turn_began += time.perf_counter() - self._stopped_at
        self._stopped_at = None

    def end(self, ending: Ending) -> None:
        self.ending: Ending | None = ending
        if self._stopped_at is None:
            self._stopped_at = time.perf_counter()

    def clock(self, color: chess.Color) -> ChessClock | None:
        """A side's clock as it stands now."""
        if not self.control:
            return None
        to_move = color == self.board.turn
        own_times = self.times[-2 if to_move else -1 :: -2]
        known = [seconds for seconds in own_times if seconds is not None]
        clock = ChessClock(self.control, len(known))
        clock.remaining = known[0] if known else self.control.seconds
        if to_move and self._turn_began is not None:
            now = time.perf_counter() if self._stopped_at is None else self._stopped_at
            clock.remaining = max(clock.remaining - (now - self._turn_began), 0)
        return clock

    def ending_by_time(self) -> Ending | None:
        mover, clock = self.board.turn, self.clock(self.board.turn)
        if not clock or clock.remaining > 0:
            return None
        return forfeit(self.board, mover, Cause.TIME_LOSS, "ran out of time")

    def taken_by(self, color: chess.Color) -> list[chess.Piece]:
        taken = [piece for piece in self.captures if piece and piece.color != color]
        return sorted(taken, key=lambda piece: -piece.piece_type)

    def _push(self, move: chess.Move, seconds: float | None) -> None:
        self.names.append(self.board.san(move))
        self.captures.append(captured_by(self.board, move))
        self.times.append(seconds)
        self.board.push(move)

    def _index_main_line(self) -> None:
        self._turn_began = self._stopped_at = None
        self.ending = ending_by_rules(self.board)
        self.opening = opening_name(self.board)
