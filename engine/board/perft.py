"""Counting the move paths of a given length, the standard test of a move generator."""

from collections.abc import Iterator

import chess

from plywise.engine.board.conversion import load_board
from plywise.engine.board.generation import generate_legal_moves
from plywise.engine.board.making import make_move
from plywise.engine.board.moves import MoveList
from plywise.engine.board.position import Position
from plywise.engine.errors import PlywiseError
from plywise.engine.jit import Array, entry, new_array, struct
from plywise.engine.rules import check_playable

MAX_DEPTH = 20
# Python walks the plies above this depth, so that Ctrl-C is heard between kernel calls.
LONGEST_CALL = 5


@struct
class Level:
    position: Position
    moves: MoveList


@entry
def count_paths(levels: Array[Level], depth: int) -> int:
    """The number of paths of `depth` moves from `levels[depth]`. Lower levels are overwritten."""
    position, moves = levels[depth].position, levels[depth].moves
    generate_legal_moves(position, moves)
    if depth == 1:
        return moves.count
    total = 0
    for index in range(moves.count):
        make_move(position, moves.moves[index], levels[depth - 1].position)
        total += count_paths(levels, depth - 1)
    return total


def perft(board: chess.Board, depth: int) -> int:
    """The number of sequences of `depth` legal moves."""
    if depth == 0:
        return 1
    if not 0 < depth <= LONGEST_CALL:
        return sum(count for _, count in divide(board, depth))
    levels = new_array(Level, depth + 1)
    load_board(levels[depth].position, board)
    return count_paths(levels, depth)


def divide(board: chess.Board, depth: int) -> Iterator[tuple[chess.Move, int]]:
    """Each legal move, with the number of paths of `depth` moves that begin with it."""
    if not 1 <= depth <= MAX_DEPTH:
        raise PlywiseError(f"the perft depth must be from 1 to {MAX_DEPTH}, not {depth}")
    check_playable(board)
    for move in sorted(board.legal_moves, key=chess.Move.uci):
        after = board.copy(stack=False)
        after.push(move)
        yield move, perft(after, depth - 1)
