"""In XBoard the engine keeps the game, and decides for itself when to think."""

import threading
import time

import chess

from plywise.engine.limits import Limits
from plywise.engine.results import Result
from plywise.engine.rules import ending_by_rules
from plywise.protocols.serving.channel import Channel
from plywise.protocols.serving.driver import Driver
from plywise.protocols.serving.searches import Search
from plywise.protocols.xboard import notation
from plywise.protocols.xboard.timekeeper import Timekeeper

# Pondering began on an estimate of the clock. With less than this share of it, begin afresh.
TRUSTED_SHARE = 0.9


class XBoardGame:
    """The position, the clock and the search under way.

    Callers hold `lock`, which the engine's thread takes to report and to move.
    """

    def __init__(self, channel: Channel, driver: Driver) -> None:
        self.lock = threading.Lock()
        self.board: chess.Board | None = chess.Board()
        """None after an illegal position."""
        self.side: chess.Color | None = chess.BLACK
        """None in force mode."""
        self.timekeeper = Timekeeper()
        self.is_analysing = False
        self.is_posting = False
        self.excluded: set[chess.Move] = set()
        self.expected_reply: chess.Move | None = None
        self.has_searched = False
        self._channel, self._driver = channel, driver
        self._search: Search | None = None
        self._turn_began = 0.0

    @property
    def is_pondering(self) -> bool:
        return self._search is not None and self._search.control.pondering

    @property
    def owes_a_move(self) -> bool:
        return self._search is not None and not self._search.is_held

    @property
    def is_thinking_freely(self) -> bool:
        """Pondering or analysing: a search that only the host can end."""
        return self._search is not None and self._search.is_held

    def abandon(self) -> None:
        """Whatever the running search finds is ignored."""
        if self._search:
            self._search.stop()
            self._search = None

    def move_now(self) -> None:
        if self._search and self.owes_a_move:
            self._search.stop()

    def set_board(self, board: chess.Board | None) -> None:
        """The position has changed otherwise than by a move."""
        self.abandon()
        self.board, self.expected_reply = board, None
        self.excluded.clear()
        self.analyse_if_asked()

    def hear_move(self, move: chess.Move, received: float) -> None:
        assert self.board
        self.board.push(move)
        is_our_turn = self.side == self.board.turn
        ending = ending_by_rules(self.board) if is_our_turn else None
        if self.is_pondering and move == self.expected_reply and self._continue_pondering():
            self._turn_began = received
            return
        self.set_board(self.board)
        if ending:
            self._channel.send(notation.announcement(ending))
        elif is_our_turn:
            self.think(received)

    def think(self, asked: float) -> None:
        assert self.board
        self.abandon()
        self._turn_began = asked
        self._start(self.board, self._limits(self.board), asked)

    def ponder_without_a_guess(self) -> None:
        """On the opponent's own choice, which fills the hash table for whatever it plays."""
        self.abandon()
        if self.board and self._driver.preferences.ponder and not ending_by_rules(self.board):
            self.expected_reply = None
            self._start(self.board, Limits(), time.perf_counter(), pondering=True, analysing=True)

    def likely_reply(self) -> chess.Move | None:
        if self.owes_a_move:
            return None
        pondered = self._search.result if self._search and self.is_pondering else None
        return self.expected_reply or (pondered.move if pondered else None)

    def analyse_if_asked(self) -> None:
        if self.is_analysing and self.board:
            self.abandon()
            moves = [move for move in self.board.legal_moves if move not in self.excluded]
            if moves or not self.excluded:
                self._start(self.board, Limits(moves=moves), time.perf_counter(), infinite=True)

    def _limits(self, board: chess.Board) -> Limits:
        return self.timekeeper.limits(len(board.move_stack))

    def _start(self, board: chess.Board, limits: Limits, asked: float, **manner: bool) -> None:
        self.has_searched = True
        self._search = Search(
            board,
            limits,
            asked=asked,
            on_progress=self._progress,
            on_answer=self._answer,
            on_news=None,
            **manner,
        )
        self._driver.start(self._search)

    def _continue_pondering(self) -> bool:
        """Turn the pondering into the search for our move, if its limits still hold."""
        assert self._search and self.board
        assumed, actual = self._search.limits, self._limits(self.board)
        if assumed.clock and actual.clock:
            if actual.clock.remaining < TRUSTED_SHARE * assumed.clock.remaining:
                return False
        elif assumed != actual:
            return False
        self._search.ponderhit()
        if self._search.result:
            self._post(self._search, self._search.result)
        return True

    def _progress(self, search: Search, result: Result) -> None:
        with self.lock:
            if search is self._search and not self.is_pondering:
                self._post(search, result)

    def _post(self, search: Search, result: Result) -> None:
        if search.board and (self.is_analysing or (self.is_posting and result.move)):
            seconds = self._seconds_spent(result, result.seconds)
            self._channel.send(*notation.thinking_lines(search.board, result, seconds))

    def _seconds_spent(self, result: Result, by_the_clock: float) -> float:
        rate = self.timekeeper.nodes_per_second
        return result.nodes / rate if rate and not self.is_analysing else by_the_clock

    def _answer(self, search: Search) -> None:
        with self.lock:
            if search is not self._search:
                return
            self._search = None
            assert self.board
            if search.result and search.result.move:
                self._play(self.board, search.result.move, search.result)
            elif ending := ending_by_rules(self.board):
                self._channel.send(notation.announcement(ending))
            else:  # with a legal move, the search must have failed, and has said why
                self._channel.send("resign")

    def _play(self, board: chess.Board, move: chess.Move, result: Result) -> None:
        spent = self._seconds_spent(result, time.perf_counter() - self._turn_began)
        self.timekeeper.charge(len(board.move_stack), spent)
        lines = [f"move {board.xboard(move)}"]
        board.push(move)
        self.expected_reply = result.ponder
        if ending := ending_by_rules(board):
            # The offer comes first, so that the opponent cannot move before the claim arrives.
            offer = ["offer draw"] if ending.is_claimed else []
            self._channel.send(*offer, *lines, notation.announcement(ending))
        elif result.ponder and self._driver.preferences.ponder:
            self._channel.send(*lines, f"Hint: {board.xboard(result.ponder)}")
            board.push(result.ponder)
            if not ending_by_rules(board):
                self._start(board, self._limits(board), time.perf_counter(), pondering=True)
            board.pop()
        else:
            self._channel.send(*lines)
