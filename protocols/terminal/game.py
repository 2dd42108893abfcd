"""A game at the terminal: its moves, its clocks and how it ended."""

import dataclasses
import datetime
import time

import chess
import chess.pgn

from plywise.books.opening_names import opening_name
from plywise.engine.errors import PlywiseError
from plywise.engine.rules import Cause, Ending, ending_by_rules, forfeit
from plywise.protocols.players.clock import LONGEST_TIME, ChessClock, TimeControl

PAWNS_WORTH = dict(zip(chess.PIECE_TYPES, (1, 3, 3, 5, 9, 0), strict=True))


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


class Game:
    """The clocks stand still until the first move that is made here."""

    def __init__(self, board: chess.Board, control: TimeControl | None = None) -> None:
        self.board, self.control = board.root(), control
        self.date = f"{datetime.date.today():%Y.%m.%d}"
        self.names: list[str] = []  # of the moves, in SAN
        self.captures: list[chess.Piece | None] = []
        self.times: list[float | None] = []  # on the mover's clock after each move
        self._turn_began: float | None = None
        for move in board.move_stack:
            self._push(move, None)
        self._take_stock()

    def play(self, move: chess.Move) -> None:
        if clock := self.clock(self.board.turn):
            clock.charge(0)
        self._push(move, clock.remaining if clock else None)
        self._take_stock()
        self._turn_began = None if self.ending else time.perf_counter()

    def take_back(self, plies: int) -> None:
        for _ in range(plies):
            self.board.pop()
            del self.names[-1], self.captures[-1], self.times[-1]
        self._turn_began = None
        self._take_stock()

    def end(self, ending: Ending) -> None:
        self.ending: Ending | None = ending
        self._ended = time.perf_counter()

    def clock(self, colour: chess.Color) -> ChessClock | None:
        """A side's clock as it stands now."""
        if not self.control:
            return None
        to_move = colour == self.board.turn
        own_times = self.times[-2 if to_move else -1 :: -2]
        known = [seconds for seconds in own_times if seconds is not None]
        clock = ChessClock(self.control, len(known))
        clock.remaining = known[0] if known else self.control.seconds
        if to_move and self._turn_began is not None:
            now = self._ended if self.ending else time.perf_counter()
            clock.remaining = max(clock.remaining - (now - self._turn_began), 0)
        return clock

    def ending_by_time(self) -> Ending | None:
        mover, clock = self.board.turn, self.clock(self.board.turn)
        if not clock or clock.remaining > 0:
            return None
        return forfeit(self.board, mover, Cause.TIME_LOSS, "ran out of time")

    def taken_by(self, colour: chess.Color) -> list[chess.Piece]:
        taken = [piece for piece in self.captures if piece and piece.color != colour]
        return sorted(taken, key=lambda piece: -piece.piece_type)

    def material_lead(self, colour: chess.Color) -> int:
        pieces = self.board.piece_map().values()
        return sum(PAWNS_WORTH[p.piece_type] * (1 if p.color == colour else -1) for p in pieces)

    def record(self, white: str, black: str) -> chess.pgn.Game:
        record = chess.pgn.Game.from_board(self.board)
        record.headers.update(
            Event="Casual game", Date=self.date, Round="-", White=white, Black=black, Result="*"
        )
        if self.control:
            record.headers["TimeControl"] = str(self.control)
        if self.opening:
            record.headers["ECO"], record.headers["Opening"] = self.opening
        for node, seconds in zip(record.mainline(), self.times, strict=True):
            node.set_clock(None if seconds is None else max(round(seconds, 1), 0.1))
        if self.ending:
            record.headers.update(Result=self.ending.result, Termination=self.ending.termination)
            record.end().comments.append(self.ending.reason)
        return record

    def _push(self, move: chess.Move, seconds: float | None) -> None:
        self.names.append(self.board.san(move))
        self.captures.append(captured_by(self.board, move))
        self.times.append(seconds)
        self.board.push(move)

    def _take_stock(self) -> None:
        self.ending = ending_by_rules(self.board)
        self.opening = opening_name(self.board)


def captured_by(board: chess.Board, move: chess.Move) -> chess.Piece | None:
    if board.is_en_passant(move):
        return chess.Piece(chess.PAWN, not board.turn)
    return board.piece_at(move.to_square) if board.is_capture(move) else None
