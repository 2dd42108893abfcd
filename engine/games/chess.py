"""Chess for the general strategies. The engine proper is far faster and stronger.

A third repetition and the fifty-move rule draw without being claimed.
"""

from collections.abc import Mapping, Sequence
from functools import cached_property
from random import Random
from typing import Any, ClassVar

import chess

from plywise.engine.board.conversion import encode_move
from plywise.engine.board.moves import Move
from plywise.engine.board.position import FIFTY_MOVES
from plywise.engine.evaluation.weights_file import shipped_model
from plywise.engine.games.boards import grid
from plywise.engine.jit import new
from plywise.engine.rules import read_fen
from plywise.engine.search.driver.monte_carlo import HALF_A_WIN, TREE_SETTINGS, Probe, outlook_after
from plywise.engine.search.driver.searcher import Searcher, new_transposition_table
from plywise.engine.search.evaluator import begin_line, evaluate
from plywise.engine.settings import Settings
from plywise.engine.strategies.game import Game, GameError, Utilities, from_lead

WHITE, BLACK = 0, 1


class ChessPosition:
    """A board that is never changed, and the positions since the last capture or pawn move."""

    def __init__(self, board: chess.Board, earlier: tuple[str, ...] = ()) -> None:
        self.board, self.earlier = board, earlier

    @cached_property
    def epd(self) -> str:
        return self.board.epd()

    @cached_property
    def moves(self) -> list[chess.Move]:
        return list(self.board.legal_moves)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, ChessPosition) and self._key() == other._key()

    def __hash__(self) -> int:
        return hash(self._key())

    def _key(self) -> tuple[object, ...]:
        return self.epd, self.earlier, self.board.halfmove_clock, self.board.chess960

    def __repr__(self) -> str:
        return f"ChessPosition({self.board.fen()!r})"


class Chess(Game[ChessPosition, chess.Move]):
    """Chess: checkmate your opponent's king."""

    player_names = ("White", "Black")
    state_count = 5e44
    tree_settings: ClassVar[Mapping[str, Any]] = TREE_SETTINGS

    def __init__(self, *, fen: str = chess.STARTING_FEN) -> None:
        self.start = read_fen(fen)
        if self.start != chess.Board():
            self.start_fen = self.start.fen(shredder=self.start.chess960)
        weights = shipped_model(Settings().evaluation).for_kernels()
        self._searcher, self._probe = Searcher(new_transposition_table(1), 1, weights), new(Probe)

    def initial_state(self) -> ChessPosition:
        return ChessPosition(self.start)

    def to_move(self, state: ChessPosition) -> int:
        return WHITE if state.board.turn == chess.WHITE else BLACK

    def actions(self, state: ChessPosition) -> list[chess.Move]:
        return state.moves

    def result(self, state: ChessPosition, action: chess.Move) -> ChessPosition:
        board = state.board.copy(stack=False)
        board.push(action)
        return ChessPosition(board, (*state.earlier, state.epd) if board.halfmove_clock else ())

    def is_terminal(self, state: ChessPosition) -> bool:
        board = state.board
        return (
            not any(board.legal_moves)
            or board.is_insufficient_material()
            or board.halfmove_clock >= FIFTY_MOVES
            or (len(state.earlier) >= 8 and state.earlier.count(state.epd) >= 2)
        )

    def utilities(self, state: ChessPosition) -> Utilities:
        return self.won_by(1 - self.to_move(state)) if state.board.is_checkmate() else self.drawn()

    def evaluate(self, state: ChessPosition) -> Utilities:
        """By the engine's own evaluation, after the best move and the captures that follow it."""
        lead = max(self._judge(state.board).values()) / HALF_A_WIN
        return from_lead(lead if state.board.turn == chess.WHITE else -lead)

    def evaluate_statically(self, state: ChessPosition) -> Utilities:
        if type(self).evaluate is not Chess.evaluate:  # a user's own
            return self.evaluate(state)
        self._searcher.set_root(state.board)
        evaluator = self._searcher.workers[0].evaluator
        begin_line(evaluator)
        lead = evaluate(evaluator, 0) / HALF_A_WIN
        return from_lead(lead if state.board.turn == chess.WHITE else -lead)

    def estimate_actions(self, state: ChessPosition, actions: Sequence[chess.Move]) -> list[float]:
        scores = self._judge(state.board)
        return [from_lead(scores[encode_move(state.board, m)] / HALF_A_WIN)[0] for m in actions]

    def _judge(self, board: chess.Board) -> dict[Move, int]:
        self._searcher.set_root(board)
        return outlook_after(self._searcher.workers[0], self._probe, ()).scores

    def is_quiet(self, state: ChessPosition) -> bool:
        return not state.board.is_check()

    def features(self, state: ChessPosition) -> tuple[int, ...]:
        """How many more of each piece White has."""
        count = state.board.pieces
        return tuple(
            len(count(p, chess.WHITE)) - len(count(p, chess.BLACK)) for p in chess.PIECE_TYPES
        )

    def promising_actions(self, state: ChessPosition) -> list[chess.Move]:
        return sorted(state.moves, key=lambda move: _gain(state.board, move), reverse=True)

    def playout_action(self, state: ChessPosition, rng: Random) -> chess.Move:
        """Mostly, take the biggest piece on offer."""
        return max(state.moves, key=lambda move: _gain(state.board, move) + 2 * rng.random())

    def action_name(self, state: ChessPosition, action: chess.Move) -> str:
        return state.board.san(action)

    def protocol_name(self, state: ChessPosition, action: chess.Move) -> str:
        return state.board.uci(action)

    def parse_state(self, text: str) -> ChessPosition:
        return ChessPosition(read_fen(text))

    def parse_action(self, state: ChessPosition, text: str) -> chess.Move:
        """Takes coordinates too, and does not insist on the sign for check."""
        try:
            move = state.board.parse_san(text)
        except chess.AmbiguousMoveError as error:
            raise GameError(f"{text!r} could be more than one move") from error
        except ValueError:
            move = chess.Move.null()
        return move or super().parse_action(state, text)

    def render(self, state: ChessPosition) -> str:
        return grid(map(str.split, str(state.board).splitlines()), "87654321", chess.FILE_NAMES)


def _gain(board: chess.Board, move: chess.Move) -> int:
    """The kinds of piece are numbered from pawn to queen, roughly in order of worth."""
    return (board.piece_type_at(move.to_square) or 0) + (move.promotion or 0)
