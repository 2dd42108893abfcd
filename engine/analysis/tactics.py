"""Naming the tactics in a line of play. The first mover attacks, and the other side defends."""

import enum
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import chess

from plywise.engine.analysis.material import LineStep, material_lead, worth_at

KING_RANK = 100  # as a target, above any piece's worth
SLIDERS = (chess.BISHOP, chess.ROOK, chess.QUEEN)


class Theme(enum.StrEnum):
    """As Lichess names them, and in the order in which they best explain a line."""

    BACK_RANK_MATE = "backRankMate"
    HANGING_PIECE = "hangingPiece"
    FORK = "fork"
    SKEWER = "skewer"
    DISCOVERED_ATTACK = "discoveredAttack"
    TRAPPED_PIECE = "trappedPiece"
    PIN = "pin"


@dataclass(frozen=True)
class Tactic:
    theme: Theme
    ply: int
    """The move of the line that does it, from 0."""
    words: str
    """What that move does, as in "forking the king and the rook"."""


Finder = Callable[[Sequence[LineStep]], Iterator[Tactic]]


def tactics_in(steps: Sequence[LineStep]) -> list[Tactic]:
    """One for each theme in a line that ends in mate, or with the move that wins material."""
    found = (next(finder(steps), None) for finder in _FINDERS) if steps else ()
    return [tactic for tactic in found if tactic]


def _back_rank_mate(steps: Sequence[LineStep]) -> Iterator[Tactic]:
    board = steps[-1].after
    home = chess.BB_RANK_1 if board.turn else chess.BB_RANK_8
    king = chess.lsb(board.pieces_mask(chess.KING, board.turn))
    if board.is_checkmate() and chess.BB_SQUARES[king] & home and board.checkers_mask() & home:
        shelter = chess.BB_KING_ATTACKS[king] & ~home
        is_covered = any(board.is_attacked_by(not board.turn, s) for s in chess.SquareSet(shelter))
        if not shelter & ~board.occupied_co[board.turn] and not is_covered:
            yield Tactic(Theme.BACK_RANK_MATE, len(steps) - 1, "mating on the back rank")


def _hanging_piece(steps: Sequence[LineStep]) -> Iterator[Tactic]:
    first, square = steps[0], steps[0].move.to_square
    board, color = first.before, first.before.turn
    if worth_at(board, square) > 1 and first.victim and not is_defended(board, square):
        later = steps[min(2, len(steps) - 1)]
        if material_lead(later.after, color) >= material_lead(first.after, color):
            yield Tactic(Theme.HANGING_PIECE, 0, f"taking the undefended {placed(board, square)}")


def _forks(steps: Sequence[LineStep]) -> Iterator[Tactic]:
    for ply in range(0, len(steps) - 1, 2):
        board, square = steps[ply].after, steps[ply].move.to_square
        if board.piece_type_at(square) in (chess.KING, None) or is_in_danger(board, square):
            continue
        in_reach = board.attacks(square) & board.occupied_co[board.turn] & ~board.pawns
        targets = [
            target
            for target in in_reach
            if rank_as_target(board, target) > rank_as_target(board, square)
            or not (is_defended(board, target) or square in board.attacks(target))
        ]
        if len(targets) > 1:
            first, second, *_ = sorted(targets, key=lambda each: -rank_as_target(board, each))
            one, other = name_at(board, first), name_at(board, second)
            both = f"two {one}s" if one == other else f"the {one} and the {other}"
            yield Tactic(Theme.FORK, ply, f"forking {both}")


def _skewers(steps: Sequence[LineStep]) -> Iterator[Tactic]:
    """The dearer piece steps off the line, and the one behind it falls."""
    for ply, retreat, capture in _captures_after_replies(steps):
        board, move, front = retreat.before, capture.move, retreat.move.from_square
        if (
            _passes_over(move, front)
            and retreat.move.to_square != move.to_square
            and rank_as_target(board, front) > rank_as_target(board, move.to_square)
            and is_in_danger(capture.before, move.to_square)
            and not capture.after.is_checkmate()
        ):
            words = (
                f"skewering the {name_at(board, front)} and the {name_at(board, move.to_square)}"
            )
            if steps[ply - 2].move.to_square == move.from_square:
                yield Tactic(Theme.SKEWER, ply - 2, words)
            else:
                yield Tactic(Theme.SKEWER, ply, f"after {words}")


def _discovered_attacks(steps: Sequence[LineStep]) -> Iterator[Tactic]:
    for ply in range(0, len(steps), 2):
        step = steps[ply]
        checkers = step.after.checkers()
        if checkers and step.move.to_square not in checkers and not _castles(step):
            words = f"uncovering a check by the {placed(step.after, checkers.pop())}"
            yield Tactic(Theme.DISCOVERED_ATTACK, ply, words)
    for ply, reply, capture in _captures_after_replies(steps):
        opening, move = steps[ply - 2], capture.move
        if (
            _passes_over(move, opening.move.from_square)
            and move.to_square in opening.after.attacks(move.from_square)
            and move.to_square not in (reply.move.to_square, opening.move.to_square)
            and move.from_square != opening.move.to_square
            and not _castles(opening)
        ):
            attacker = name_at(opening.after, move.from_square)
            target = called(opening.after, move.to_square)
            words = f"uncovering the {attacker}'s attack on the {target}"
            yield Tactic(Theme.DISCOVERED_ATTACK, ply - 2, words)


def _trapped_pieces(steps: Sequence[LineStep]) -> Iterator[Tactic]:
    for ply, reply, capture in _captures_after_replies(steps):
        square = capture.move.to_square
        if square == reply.move.to_square:
            square = reply.move.from_square
        if _is_trapped(reply.before, square):
            words = f"leaving the {placed(reply.before, square)} no safe square"
            yield Tactic(Theme.TRAPPED_PIECE, ply - 2, words)


def _pins(steps: Sequence[LineStep]) -> Iterator[Tactic]:
    for ply in range(0, len(steps), 2):
        step, board = steps[ply], steps[ply].after
        for square in chess.SquareSet(board.occupied_co[board.turn] & ~board.kings):
            if board.is_pinned(board.turn, square) and _pin_tells(board, square):
                pinned = placed(board, square)
                if step.before.is_pinned(board.turn, square):
                    words = f"as the {pinned} is pinned to the king"
                    yield Tactic(Theme.PIN, _ply_that_uses(steps, ply, square), words)
                else:
                    yield Tactic(Theme.PIN, ply, f"pinning the {pinned} to the king")


def _ply_that_uses(steps: Sequence[LineStep], first: int, pinned: chess.Square) -> int:
    """The attacker's first move that takes the piece, attacks it or goes within its reach."""
    reach = steps[first].after.attacks(pinned)
    for ply in range(first, len(steps), 2):
        square = steps[ply].move.to_square
        if square == pinned or square in reach or pinned in steps[ply].after.attacks(square):
            break
    return ply


def _pin_tells(board: chess.Board, square: chess.Square) -> bool:
    """Whether the pinned piece is kept from a good capture, or from saving itself."""
    ray, attacker = board.pin(board.turn, square), not board.turn
    for target in board.attacks(square) & board.occupied_co[attacker] & ~board.kings & ~ray:
        if rank_as_target(board, target) > rank_as_target(board, square) or not is_defended(
            board, target
        ):
            return True
    for pinner in board.attackers(attacker, square) & ray:
        if rank_as_target(board, square) > rank_as_target(board, pinner):
            return True
        if not is_defended(board, square) and pinner not in board.attacks(square):
            return any(board.generate_pseudo_legal_moves(chess.BB_SQUARES[square], int(~ray)))
    return False


def _is_trapped(board: chess.Board, square: chess.Square) -> bool:
    if worth_at(board, square) <= 1 or board.is_check() or board.is_pinned(board.turn, square):
        return False
    for move in board.generate_legal_moves(chess.BB_SQUARES[square]):
        after = board.copy(stack=False)
        after.push(move)
        trades = worth_at(board, move.to_square) >= worth_at(board, square)
        if trades or not is_in_danger(after, move.to_square):
            return False
    return is_in_danger(board, square)


def _captures_after_replies(steps: Sequence[LineStep]) -> Iterator[tuple[int, LineStep, LineStep]]:
    """Each capture of the attacker's but an opening one: its ply, the reply before it, itself."""
    for ply in range(2, len(steps), 2):
        if steps[ply].victim and not steps[ply].before.is_en_passant(steps[ply].move):
            yield ply, steps[ply - 1], steps[ply]


def is_defended(board: chess.Board, square: chess.Square) -> bool:
    """A defender counts even from behind an attacker, which must leave the line to capture."""
    color = bool(board.color_at(square))
    if board.is_attacked_by(color, square):
        return True
    return any(
        board.is_attacked_by(color, square, board.occupied & ~chess.BB_SQUARES[attacker])
        for attacker in board.attackers(not color, square)
        if board.piece_type_at(attacker) in SLIDERS
    )


def is_in_danger(board: chess.Board, square: chess.Square) -> bool:
    """Whether the piece is attacked while undefended, or by a cheaper one."""
    attackers = board.attackers(not board.color_at(square), square)
    cheaper = any(
        rank_as_target(board, attacker) < rank_as_target(board, square) for attacker in attackers
    )
    return cheaper or (bool(attackers) and not is_defended(board, square))


def _passes_over(move: chess.Move, square: chess.Square) -> bool:
    return bool(chess.between(move.from_square, move.to_square) & chess.BB_SQUARES[square])


def _castles(step: LineStep) -> bool:
    return step.before.is_castling(step.move)


def rank_as_target(board: chess.Board, square: chess.Square) -> int:
    return KING_RANK if board.piece_type_at(square) == chess.KING else worth_at(board, square)


def name_at(board: chess.Board, square: chess.Square) -> str:
    return chess.piece_name(board.piece_type_at(square) or chess.PAWN)


def placed(board: chess.Board, square: chess.Square) -> str:
    return f"{name_at(board, square)} on {chess.square_name(square)}"


def called(board: chess.Board, square: chess.Square) -> str:
    """With its square, unless it is the only one of its kind."""
    piece = board.piece_at(square)
    is_alone = piece and len(board.pieces(piece.piece_type, piece.color)) == 1
    return f"{'' if is_alone else f'{chess.square_name(square)} '}{name_at(board, square)}"


_FINDERS: tuple[Finder, ...] = (
    _back_rank_mate,
    _hanging_piece,
    _forks,
    _skewers,
    _discovered_attacks,
    _trapped_pieces,
    _pins,
)
