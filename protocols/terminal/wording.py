"""Moves, scores and endings in words."""

from collections.abc import Iterable

import chess

from plywise.books import BookMove
from plywise.engine import Score
from plywise.engine.analysis.explanation import standing
from plywise.engine.analysis.material import captured_by
from plywise.engine.rules import Ending, side_name
from plywise.protocols.arena.clock import TimeControl

EXPLANATIONS = {
    "mates": "Checkmate: the king is attacked and has no way out",
    "stalemate": "Stalemate: the side to move is not in check but has no legal move",
    "insufficient material": "Insufficient material: neither side has enough pieces to mate",
    "fifty-move rule": "Fifty-move rule: fifty moves each without a capture or a pawn move",
    "threefold repetition": "Threefold repetition: the same position has come up three times",
}


def move_in_words(board: chess.Board, move: chess.Move) -> str:
    """
    >>> move_in_words(chess.Board(), chess.Move.from_uci("g1f3"))
    'Nf3 (knight g1 to f3)'
    """
    origin, target = chess.square_name(move.from_square), chess.square_name(move.to_square)
    mover = chess.piece_name(board.piece_type_at(move.from_square) or chess.PAWN)
    if board.is_castling(move):
        words = f"castles {'kingside' if board.is_kingside_castling(move) else 'queenside'}"
    elif board.is_en_passant(move):
        words = f"pawn {origin} takes en passant on {target}"
    elif victim := captured_by(board, move):
        words = f"{mover} {origin} takes the {chess.piece_name(victim.piece_type)} on {target}"
    else:
        words = f"{mover} {origin} to {target}"
    if move.promotion:
        words += f" and becomes a {chess.piece_name(move.promotion)}"
    return f"{board.san(move)} ({words})"


def move_number(board: chess.Board) -> str:
    return f"{board.fullmove_number}{'.' if board.turn else '...'}"


def book_in_words(board: chess.Board, moves: Iterable[BookMove]) -> str:
    return ", ".join(f"{board.san(each.move)} {each.share:.0%}" for each in moves)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def verdict(score: Score) -> str:
    """`score` is for White."""
    if mate := score.mate:
        return f"{side_name(mate > 0)} can mate in {abs(mate)}"
    if words := standing(score):
        return f"{side_name(score.centipawns > 0)} is {words} ({score})"
    return f"The position is about equal ({score})"


def control_in_words(control: TimeControl) -> str:
    minutes, seconds = divmod(control.seconds, 60)
    words = (f"{minutes:g} min " * bool(minutes) + f"{seconds:g} s " * bool(seconds)) + "each"
    words += f" for every {control.moves} moves" * bool(control.moves)
    return words + f", and {control.increment:g} s more per move" * bool(control.increment)


def ending_in_words(ending: Ending, human: chess.Color | None) -> str:
    """`human` is None if there are two."""
    known = (words for end, words in EXPLANATIONS.items() if ending.reason.endswith(end))
    if ending.winner is None:
        outcome = "A draw"
    else:
        outcome = "You win" if ending.winner == human else f"{side_name(ending.winner)} wins"
    return f"{next(known, ending.reason)}. {outcome}, {ending.result}."
