"""Counting material as players do, in pawns, and what a line of play wins."""

from collections.abc import Sequence
from dataclasses import dataclass

import chess

PAWNS_WORTH = dict(zip(chess.PIECE_TYPES, (1, 3, 3, 5, 9, 0), strict=True))
LONGEST_COMBINATION, LONGEST_FOR_A_PAWN = 9, 3  # plies
CLEAR_GAIN = 2  # pawns
LASTING_MOVES = 3


@dataclass(frozen=True)
class LineStep:
    """One move of a line, between the positions before and after it."""

    before: chess.Board
    move: chess.Move
    after: chess.Board

    @property
    def victim(self) -> chess.Piece | None:
        return captured_by(self.before, self.move)


def steps_of(board: chess.Board, line: Sequence[chess.Move]) -> list[LineStep]:
    steps = []
    for move in line:
        after = board.copy(stack=False)
        after.push(move)
        steps.append(LineStep(board, move, after))
        board = after
    return steps


def captured_by(board: chess.Board, move: chess.Move) -> chess.Piece | None:
    if board.is_en_passant(move):
        return chess.Piece(chess.PAWN, not board.turn)
    return board.piece_at(move.to_square) if move and board.is_capture(move) else None


def worth_at(board: chess.Board, square: chess.Square) -> int:
    kind = board.piece_type_at(square)
    return PAWNS_WORTH[kind] if kind else 0


def material_lead(board: chess.Board, color: chess.Color) -> int:
    ours, theirs = (
        sum(
            worth * board.pieces_mask(kind, side).bit_count() for kind, worth in PAWNS_WORTH.items()
        )
        for side in (color, not color)
    )
    return ours - theirs


def exchange_gain(board: chess.Board, square: chess.Square) -> int:
    """What the side to move wins by captures on `square`: never below 0, as it need not begin."""
    captures = board.generate_legal_captures(to_mask=chess.BB_SQUARES[square])
    move = min(captures, key=lambda each: worth_at(board, each.from_square), default=None)
    if move is None:
        return 0
    after = board.copy(stack=False)
    after.push(move)
    return max(worth_at(board, square) - exchange_gain(after, square), 0)


def capture_gain(board: chess.Board, move: chess.Move) -> int:
    """What a move wins, or loses, once the captures on its square are over."""
    (step,) = steps_of(board, [move])
    taken = material_lead(step.after, board.turn) - material_lead(board, board.turn)
    return taken - exchange_gain(step.after, move.to_square)


def settled_lead(board: chess.Board, color: chess.Color) -> int:
    """The material lead of `color` after the best exchange that the side to move can begin."""
    exposed = chess.SquareSet(board.occupied_co[not board.turn] & ~board.kings)
    gain = max((exchange_gain(board, square) for square in exposed), default=0)
    return material_lead(board, color) + (gain if board.turn == color else -gain)


def combination(steps: Sequence[LineStep], lead_before: int) -> Sequence[LineStep]:
    """The start of a line, up to where its first mover has won material for good.

    The gain is counted from `lead_before`. If there is none, the line comes back empty.
    """
    if not steps:
        return ()
    color = steps[0].before.turn
    # A gain counts once the reply is in, or would survive any capture where the line stops.
    gains = [material_lead(step.after, color) - lead_before for step in steps[1::2]]
    if len(steps) % 2:
        gains.append(settled_lead(steps[-1].after, color) - lead_before)
    # A later trade that the defender begins is no loss, so it is counted when it is complete.
    traded = gains.copy()
    for n, (reply, answer) in enumerate(zip(steps[1::2], steps[2::2], strict=False)):
        if reply.victim and answer.move.to_square == reply.move.to_square:
            traded[n] = max(gains[n : n + 2])
    lasting = [min([gain, *traded[n + 1 : n + LASTING_MOVES]]) for n, gain in enumerate(gains)]
    # A pawn picked up on the way to a piece is not the point, nor is one picked up after it.
    for enough, plies in ((CLEAR_GAIN, LONGEST_COMBINATION), (1, LONGEST_FOR_A_PAWN)):
        for ply, gain in zip(range(0, plies, 2), lasting, strict=False):
            if gain >= enough:
                return steps[: ply + 1]
    return ()
