"""What a move does for the man that makes it. Each finder yields what favours `color`."""

from collections.abc import Iterator

import chess

from plywise.engine.analysis.explanation import features
from plywise.engine.analysis.explanation.causes import MistakeCause
from plywise.engine.analysis.explanation.features import (
    MIDDLE_FILES,
    king_of,
    relative_rank,
)
from plywise.engine.analysis.explanation.wording import Effect, Reach
from plywise.engine.analysis.judging import Phase, phase_of
from plywise.engine.analysis.material import LineStep
from plywise.engine.analysis.tactics import name_at
from plywise.engine.rules import side_name

GOOD_SHELTER, LAST_OPENING_MOVE = 4, 20


def pawn_advance(step: LineStep, color: chess.Color) -> Iterator[Effect]:
    after, square = step.after, step.move.to_square
    if after.piece_type_at(square) != chess.PAWN:
        return
    rank, king = relative_rank(square, color), king_of(after, not color)
    targets = after.attacks(square) & after.pieces(chess.PAWN, not color)
    is_on_wing = not (chess.BB_SQUARES[square] | chess.BB_SQUARES[king]) & MIDDLE_FILES
    is_near_king = abs(chess.square_file(square) - chess.square_file(king)) <= 1
    was_passed = step.move.from_square in features.passed_pawns(step.before, color)
    if was_passed and square in features.passed_pawns(after, color):
        reach = Reach.LINE if rank >= 6 else Reach.REPLY
        words = f"advances the passed pawn to {chess.square_name(square)}"
        yield Effect(MistakeCause.PASSER, words, 8 * rank, reach=reach)
    elif step.victim or phase_of(after) is Phase.ENDGAME:
        return
    elif (
        is_on_wing
        and is_near_king
        and rank >= 4 + (not targets)
        and after.pieces(chess.QUEEN, color)
    ):
        words = f"advances a pawn against {side_name(not color)}'s king"
        yield Effect(MistakeCause.KING, words, 5 * rank, reach=Reach.REPLY)
    elif central := targets & MIDDLE_FILES:
        words = f"strikes at the centre pawn on {chess.square_name(central.pop())}"
        yield Effect(MistakeCause.CENTRE, words, 35, reach=Reach.REPLY)
    elif chess.BB_SQUARES[square] & MIDDLE_FILES and rank >= 4:
        yield Effect(MistakeCause.CENTRE, "gains space in the centre", 35, reach=Reach.REPLY)
    elif targets:
        words = f"makes a pawn break against {chess.square_name(targets.pop())}"
        yield Effect(MistakeCause.ACTIVITY, words, 20, reach=Reach.REPLY)


def king_move(step: LineStep, color: chess.Color) -> Iterator[Effect]:
    before, after = step.before, step.after

    def activity(board: chess.Board) -> int:
        return features.king_activity(board, color)

    if before.is_castling(step.move):
        if features.shelter(after, color, king_of(after, color)) >= GOOD_SHELTER:
            yield Effect(MistakeCause.KING, "gets the king to safety", 30, reach=Reach.CHOICE)
    elif features.is_kings_ending(before) and activity(after) > activity(before):
        yield Effect(MistakeCause.ACTIVITY, "brings the king into play", 35, activity, Reach.REPLY)


def piece_move(step: LineStep, color: chess.Color) -> Iterator[Effect]:
    before, after = step.before, step.after
    origin, square = step.move.from_square, step.move.to_square
    kind, name = before.piece_type_at(origin), name_at(before, origin)
    develops = features.undeveloped(after, color) < features.undeveloped(before, color)
    develops &= before.fullmove_number <= LAST_OPENING_MOVE

    def developed(board: chess.Board) -> int:
        return -features.undeveloped(board, color)

    if develops and not (step.victim and after.is_attacked_by(not color, square)):
        weight, reach = (25, Reach.REPLY) if step.victim else (5, Reach.CHOICE)
        yield Effect(MistakeCause.DEVELOPMENT, f"develops the {name}", weight, developed, reach)
    if kind in (chess.PAWN, chess.KING) or step.victim:
        return
    attackers = features.king_attackers(after, color)
    joins = square in attackers and origin not in features.king_attackers(before, color)
    if joins and len(attackers) > 1 and attackers & after.queens:
        words = f"brings the {name} into the attack on the king"
        yield Effect(MistakeCause.KING, words, 15 * len(attackers), reach=Reach.REPLY)
    is_settled = kind == chess.KNIGHT or (
        kind == chess.BISHOP and relative_rank(square, color) == 6
    )
    if is_settled and features.is_outpost(after, square, color):
        yield Effect(MistakeCause.SQUARE, f"puts the {name} where no pawn can drive it away", 35)
    file = features.own_file(square) & ~features.own_file(origin)
    partners = after.attacks(square) & after.pieces(chess.ROOK, color) & file
    if kind == chess.ROOK and partners and not after.pieces(chess.PAWN, color) & file:
        words = f"doubles rooks on the {features.file_name(square)}"
        yield Effect(MistakeCause.FILE, words, 35, reach=Reach.REPLY)
    is_seventh = relative_rank(square, color) == 7 != relative_rank(origin, color)
    pawns = after.pieces(chess.PAWN, not color) & chess.BB_RANKS[chess.square_rank(square)]
    has_targets = pawns or relative_rank(king_of(after, not color), color) == 8
    if kind == chess.ROOK and is_seventh and has_targets:
        yield Effect(MistakeCause.ACTIVITY, "puts the rook on the seventh rank", 35)


def passive_move(step: LineStep, color: chess.Color) -> Iterator[Effect]:
    before, after, them = step.before, step.after, not color
    origin, square = step.move.from_square, step.move.to_square
    kind, name = before.piece_type_at(origin), name_at(before, origin)
    if step.victim or before.is_check():
        return
    is_behind = features.undeveloped(before, them) > 1 and phase_of(before) is Phase.OPENING

    def undeveloped(board: chess.Board) -> int:
        return features.undeveloped(board, them)

    if kind == chess.PAWN:
        if square in (chess.F3, chess.F6) and is_behind and before.has_castling_rights(them):
            words = f"opens the diagonals to {side_name(them)}'s uncastled king"
            if not after.attacks(square) & after.occupied_co[color]:
                yield Effect(MistakeCause.KING, words, 35)
        if (
            is_behind
            and features.is_on_edge(square)
            and not after.attacks(square) & after.occupied_co[color]
        ):
            words = "spends a move on the wing while pieces are undeveloped"
            yield Effect(MistakeCause.DEVELOPMENT, words, 25, undeveloped)
        return

    def passivity(board: chess.Board) -> int:
        return -features.king_activity(board, them)

    if kind == chess.KING:
        if features.is_kings_ending(before) and passivity(after) > passivity(before):
            yield Effect(MistakeCause.ACTIVITY, "takes the king away from the play", 35, passivity)
        return
    if kind == chess.KNIGHT and features.is_on_edge(square):
        yield Effect(MistakeCause.ACTIVITY, "puts the knight on the edge of the board", 15)
    if is_behind and relative_rank(origin, them) > 1 and not before.is_attacked_by(color, origin):
        words = f"moves the {name} again while other pieces are undeveloped"
        yield Effect(MistakeCause.DEVELOPMENT, words, 25, undeveloped)
