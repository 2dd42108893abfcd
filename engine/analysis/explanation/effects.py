"""What one move does for a side, short of winning material."""

import enum
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import chess

from plywise.engine.analysis.explanation import features
from plywise.engine.analysis.explanation.causes import MistakeCause
from plywise.engine.analysis.explanation.features import king_of, mobility, relative_rank
from plywise.engine.analysis.explanation.motifs import pinned_to
from plywise.engine.analysis.judging import Phase, phase_of
from plywise.engine.analysis.material import LineStep, material_lead, worth_at
from plywise.engine.analysis.tactics import name_at, placed
from plywise.engine.rules import side_name

SHUT_IN, MORE_SQUARES = 2, 3  # that a piece can go to
GOOD_SHELTER, LAST_OPENING_MOVE = 4, 20
DECISIVE = (MistakeCause.KING, MistakeCause.PASSER)  # these can cost far more than they seem worth
MIDDLE_FILES = chess.BB_FILE_D | chess.BB_FILE_E


class Reach(enum.IntEnum):
    """How far down a line an effect is still worth telling. No mistake "allows" castling."""

    CHOICE = 0
    REPLY = 1
    LINE = 2


@dataclass(frozen=True)
class Effect:
    cause: MistakeCause
    words: str
    """Such as "takes the open d-file"."""
    weight: int
    """Roughly what it is worth, in centipawns, before the evaluation has its say."""
    measure: Callable[[chess.Board], int] | None = None
    """Of what it brings about. Without one, it is enough that the other line lacks the move."""
    reach: Reach = Reach.LINE


def effects_of(step: LineStep, color: chess.Color) -> Iterator[Effect]:
    """All that favours `color`, whichever side moves."""
    own = (_pawn_advance, _king_move, _piece_move)
    theirs = (_weak_pawns, _passive_move)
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
        loss -= 1  # f4 and ...f5 are ordinary moves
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
        elif step.move.from_square in chess.SquareSet(before.pawns & file) and step.victim:
            if is_open or not holds(before):
                yield Effect(
                    MistakeCause.FILE, f"opens the {name} for {side_name(color)}'s rook", 25, holds
                )


def _trade(step: LineStep, color: chess.Color) -> Iterator[Effect]:
    before, origin, square = step.before, step.move.from_square, step.move.to_square
    worth = worth_at(before, square)
    if (
        worth <= 1
        or worth != worth_at(before, origin)
        or not step.after.is_attacked_by(step.after.turn, square)
    ):
        return
    kind = before.piece_type_at(square)

    def traded(board: chess.Board) -> int:
        return -(board.queens if kind == chess.QUEEN else board.occupied & ~board.pawns).bit_count()

    ours, theirs = (origin, square) if before.turn == color else (square, origin)
    attackers, them = features.king_attackers(before, not color), side_name(not color)
    if theirs in attackers and len(attackers) > 1:
        words, weight = f"trades off {them}'s attacking {name_at(before, theirs)}", 50
    elif material_lead(before, color) > 0:
        what = "queens" if kind == chess.QUEEN else "rooks" if kind == chess.ROOK else "pieces"
        words, weight = f"trades {what} while {side_name(color)} is ahead in material", 38
    elif kind == chess.QUEEN:
        words, weight = f"trades queens, which suits {side_name(color)}", 38
    elif mobility(before, theirs) > mobility(before, ours) + 1:
        words, weight = f"trades off {them}'s more active {name_at(before, theirs)}", 33
    else:
        return
    yield Effect(MistakeCause.TRADE, words, weight, traded, Reach.REPLY)


def _pawn_advance(step: LineStep, color: chess.Color) -> Iterator[Effect]:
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


def _king_move(step: LineStep, color: chess.Color) -> Iterator[Effect]:
    before, after = step.before, step.after

    def activity(board: chess.Board) -> int:
        return features.king_activity(board, color)

    if before.is_castling(step.move):
        if features.shelter(after, color, king_of(after, color)) >= GOOD_SHELTER:
            yield Effect(MistakeCause.KING, "gets the king to safety", 30, reach=Reach.CHOICE)
    elif features.is_kings_ending(before) and activity(after) > activity(before):
        yield Effect(MistakeCause.ACTIVITY, "brings the king into play", 35, activity, Reach.REPLY)


def _piece_move(step: LineStep, color: chess.Color) -> Iterator[Effect]:
    before, after = step.before, step.after
    origin, square = step.move.from_square, step.move.to_square
    kind, name = before.piece_type_at(origin), name_at(before, origin)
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
    if kind == chess.ROOK and relative_rank(square, color) == 7 != relative_rank(origin, color):
        yield Effect(MistakeCause.ACTIVITY, "puts the rook on the seventh rank", 35)
    develops = features.undeveloped(after, color) < features.undeveloped(before, color)
    if develops and before.fullmove_number <= LAST_OPENING_MOVE:
        yield Effect(
            MistakeCause.DEVELOPMENT,
            f"develops the {name}",
            15,
            lambda b: -features.undeveloped(b, color),
            Reach.CHOICE,
        )
    elif mobility(after, square) >= mobility(before, origin) + MORE_SQUARES:
        words = f"brings the {name} to a more active square"
        yield Effect(MistakeCause.ACTIVITY, words, 5, reach=Reach.CHOICE)


def _passive_move(step: LineStep, color: chess.Color) -> Iterator[Effect]:
    before, after, them = step.before, step.after, not color
    origin, square = step.move.from_square, step.move.to_square
    kind, name = before.piece_type_at(origin), name_at(before, origin)
    if step.victim or before.is_check():
        return
    is_behind = features.undeveloped(before, them) > 1 and phase_of(before) is Phase.OPENING

    def undeveloped(board: chess.Board) -> int:
        return features.undeveloped(board, them)

    if kind == chess.PAWN:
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
    left = mobility(after, square)
    if kind == chess.KNIGHT and features.is_on_edge(square):
        yield Effect(MistakeCause.ACTIVITY, "puts the knight on the edge of the board", 15)
    elif left <= min(mobility(before, origin) - MORE_SQUARES, worth_at(after, square) + 1):
        yield Effect(MistakeCause.ACTIVITY, f"puts the {name} on a more passive square", 15)
    if is_behind and relative_rank(origin, them) > 1 and not before.is_attacked_by(color, origin):
        words = f"moves the {name} again while other pieces are undeveloped"
        yield Effect(MistakeCause.DEVELOPMENT, words, 25, undeveloped)
