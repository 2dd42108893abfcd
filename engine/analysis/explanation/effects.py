"""What one move does for a side, short of winning material."""

from collections.abc import Callable, Iterator

import chess

from plywise.engine.analysis.explanation import features, manoeuvres
from plywise.engine.analysis.explanation.causes import MistakeCause
from plywise.engine.analysis.explanation.features import (
    MIDDLE_FILES,
    MORE_SQUARES,
    king_of,
    mobility,
    relative_rank,
)
from plywise.engine.analysis.explanation.themes import pinned_to
from plywise.engine.analysis.explanation.wording import Effect, Reach
from plywise.engine.analysis.material import LineStep, capture_gain, material_lead, worth_at
from plywise.engine.analysis.tactics import name_at, placed
from plywise.engine.rules import side_name

SHUT_IN = 2  # squares that a piece can go to
OWN_HALF = 4  # ranks. A passed pawn short of that is nothing yet, with queens on the board


def effects_of(step: LineStep, color: chess.Color) -> Iterator[Effect]:
    """All that favours `color`, whichever side moves."""
    own = (manoeuvres.pawn_advance, manoeuvres.king_move, manoeuvres.piece_move)
    theirs = (_weak_pawns, manoeuvres.passive_move)
    either = (_passed_pawn, _bishop_pair, _king_cover, _shut_in, _pin, _open_file, _trade, _centre)
    for finder in either + (own if step.before.turn == color else theirs):
        yield from finder(step, color)


def _new_pawns(
    step: LineStep,
    find: Callable[[chess.Board, chess.Color], list[chess.Square]],
    side: chess.Color,
) -> Iterator[tuple[chess.Square, Callable[[chess.Board], int]]]:
    """Each pawn that the move makes one of a kind, and a test of whether its file still has one."""
    before, after = find(step.before, side), find(step.after, side)
    for pawn in after if len(after) > len(before) else ():

        def remains(board: chess.Board, pawn: chess.Square = pawn) -> int:
            return bool(chess.SquareSet(find(board, side)) & features.own_file(pawn))

        if not remains(step.before):
            yield pawn, remains


def _passed_pawn(step: LineStep, color: chess.Color) -> Iterator[Effect]:
    for pawn, remains in _new_pawns(step, features.passed_pawns, color):
        if relative_rank(pawn, color) < OWN_HALF and step.after.queens:
            continue
        words = f"gives {side_name(color)} a passed pawn on {chess.square_name(pawn)}"
        yield Effect(MistakeCause.PASSER, words, 6 * relative_rank(pawn, color), remains)


def _weak_pawns(step: LineStep, color: chess.Color) -> Iterator[Effect]:
    leaves = f"leaves {side_name(not color)} with"
    for pawn, remains in _new_pawns(step, features.doubled_pawns, not color):
        words = f"{leaves} doubled pawns on the {features.file_name(pawn)}"
        yield Effect(MistakeCause.PAWNS, words, 30, remains)
    for pawn, remains in _new_pawns(step, features.isolated_pawns, not color):
        if not features.is_on_edge(pawn):
            words = f"{leaves} an isolated pawn on {chess.square_name(pawn)}"
            yield Effect(MistakeCause.PAWNS, words, 25, remains)


def _centre(step: LineStep, color: chess.Color) -> Iterator[Effect]:
    def lead(board: chess.Board) -> int:
        theirs, ours = (
            board.pieces(chess.PAWN, side) & MIDDLE_FILES for side in (not color, color)
        )
        return len(ours) - len(theirs)

    is_by_pawn = step.before.piece_type_at(step.move.from_square) == chess.PAWN
    if is_by_pawn and lead(step.after) > max(lead(step.before), 0):
        words = f"leaves {side_name(color)} with more pawns in the centre"
        yield Effect(MistakeCause.CENTRE, words, 28, lead)


def _bishop_pair(step: LineStep, color: chess.Color) -> Iterator[Effect]:
    def lead(board: chess.Board) -> int:
        return features.has_bishop_pair(board, color) - features.has_bishop_pair(board, not color)

    is_trade = worth_at(step.after, step.move.to_square) <= 3 or step.before.turn == color
    if lead(step.after) > lead(step.before) and is_trade:
        yield Effect(
            MistakeCause.BISHOPS, f"costs {side_name(not color)} the bishop pair", 42, lead
        )


def _king_cover(step: LineStep, color: chess.Color) -> Iterator[Effect]:
    before, after, them = step.before, step.after, not color
    king, name = king_of(before, them), side_name(them)
    if not after.pieces(chess.QUEEN, color) or before.is_castling(step.move):
        return

    def is_stuck(board: chess.Board) -> int:
        is_central = chess.BB_SQUARES[king_of(board, them)] & (MIDDLE_FILES | chess.BB_FILE_F)
        return bool(is_central and not board.has_castling_rights(them))

    if king != king_of(after, them):
        if before.has_castling_rights(them):
            yield Effect(MistakeCause.KING, f"costs {name} the right to castle", 55, is_stuck)
        return
    loss = features.shelter(before, them, king) - features.shelter(after, them, king)
    is_castled = not chess.BB_SQUARES[king] & MIDDLE_FILES and relative_rank(king, them) <= 2
    if (
        step.before.turn == them
        and chess.BB_SQUARES[step.move.to_square] & chess.BB_FILE_F
        and not step.victim
    ):
        return  # the f-pawn's advance is an ordinary move
    if (
        is_castled
        and loss > 0
        and (loss > 1 or (loss and not features.is_on_edge(step.move.from_square)))
    ):
        words = f"weakens the pawn cover of {name}'s king"
        yield Effect(
            MistakeCause.KING,
            words,
            45 * min(loss, 2) - 35,
            lambda b: -features.shelter(b, them, king),
        )


def _shut_in(step: LineStep, color: chess.Color) -> Iterator[Effect]:
    before, after = step.before, step.after
    if after.piece_type_at(step.move.to_square) != chess.PAWN:
        return
    for square in after.pieces(chess.BISHOP, not color):

        def is_shut_in(board: chess.Board, square: chess.Square = square) -> int:
            is_there = board.piece_at(square) == after.piece_at(square)
            return is_there and mobility(board, square) <= SHUT_IN

        if is_shut_in(after) and mobility(before, square) >= mobility(after, square) + MORE_SQUARES:
            yield Effect(
                MistakeCause.ACTIVITY, f"shuts in the {placed(after, square)}", 30, is_shut_in
            )


def _pin(step: LineStep, color: chess.Color) -> Iterator[Effect]:
    before, after, moved = step.before, step.after, step.move.to_square
    for square in chess.SquareSet(after.occupied_co[not color] & ~after.pawns & ~after.kings):
        pin = pinned_to(after, square)
        if not pin or pin[0] in after.attacks(square):
            continue
        pinned, behind = placed(after, square), name_at(after, pin[1])
        if pin[0] == moved and not step.victim and not pinned_to(before, square):
            yield Effect(
                MistakeCause.INITIATIVE, f"pins the {pinned} to the {behind}", 45, reach=Reach.REPLY
            )
        elif moved in (square, pin[1]):
            words = f"leaves the {pinned} pinned to the {behind}"
            yield Effect(MistakeCause.INITIATIVE, words, 45, reach=Reach.CHOICE)


def _open_file(step: LineStep, color: chess.Color) -> Iterator[Effect]:
    before, after = step.before, step.after
    for rook in after.pieces(chess.ROOK, color):
        file, name = features.own_file(rook), features.file_name(rook)

        def holds(board: chess.Board, file: int = file) -> int:
            own, theirs = board.occupied_co[color] & file, board.occupied_co[not color] & file
            return bool(own & board.rooks and not own & board.pawns and not theirs & board.rooks)

        if not holds(after):
            continue
        is_open = not after.pawns & file
        if rook == step.move.to_square and not (holds(before) or step.victim or after.is_check()):
            words = f"takes the {'' if is_open else 'half-'}open {name}"
            yield Effect(MistakeCause.FILE, words, 28 if is_open else 15, holds, Reach.REPLY)
        elif step.victim and before.pawns & file & ~after.pawns and (is_open or not holds(before)):
            words = f"opens the {name} for {side_name(color)}'s rook"
            yield Effect(MistakeCause.FILE, words, 25, holds)


def _trade(step: LineStep, color: chess.Color) -> Iterator[Effect]:
    before, origin, square = step.before, step.move.from_square, step.move.to_square
    worth = worth_at(before, square)
    if worth <= 1 or worth != worth_at(before, origin) or capture_gain(before, step.move):
        return
    kind = before.piece_type_at(square)

    def traded(board: chess.Board) -> int:
        return -(board.queens if kind == chess.QUEEN else board.occupied & ~board.pawns).bit_count()

    ours, theirs = (origin, square) if before.turn == color else (square, origin)
    attackers, them = features.king_attackers(before, not color), side_name(not color)
    if theirs in attackers and len(attackers) > 1 and attackers & before.queens:
        words, weight = f"trades off {them}'s attacking {name_at(before, theirs)}", 50
    elif material_lead(before, color) > 0:
        what = "queens" if kind == chess.QUEEN else "rooks" if kind == chess.ROOK else "pieces"
        words, weight = f"trades {what} while {side_name(color)} is ahead in material", 38
    elif kind == chess.QUEEN:
        words, weight = f"trades queens, which suits {side_name(color)}", 38
    elif mobility(before, theirs) > mobility(before, ours) + 1:
        words, weight = f"trades off {them}'s more active {name_at(before, theirs)}", 33
    elif kind == chess.ROOK:
        words, weight = f"trades rooks, which suits {side_name(color)}", 26
    else:
        return
    yield Effect(MistakeCause.TRADE, words, weight, traded, Reach.REPLY)
