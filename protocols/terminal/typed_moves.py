"""Moves as people type them, and why one cannot be played."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

import chess

from plywise.engine.errors import PlywiseError
from plywise.engine.files.records import quoted
from plywise.engine.rules import side_name

MOST_CANDIDATES = 12
LONGEST_MOVE = 40  # characters

_PLAIN = str.maketrans("♔♕♖♗♘♙♚♛♜♝♞♟×", "KQRBNPKQRBNPx", " \t-–—:=/()+#!?,\ufe0e")
_DECORATION = re.compile(r"^\d+\s*\.+|e\.?p\.?$")
_NUMBER = re.compile(r"(?<!\S)\d+\.+")
_CASTLING = re.compile("[o0]{2,3}")
_PIECE_MOVE = re.compile("([pnbrqk])([a-h])?([1-8])?x?([a-h])([1-8])([nbrqk])?")
_BARE_MOVE = re.compile("()([a-h])??([1-8])??x?([a-h])(?:([1-8])([nbrqk])?)?")


class MoveError(PlywiseError):
    """A move is illegal or ambiguous."""

    def __init__(self, reason: str, board: chess.Board, candidates: Iterable[chess.Move]) -> None:
        self.candidates = list(candidates)
        names = sorted(map(board.san, self.candidates))
        listed = ", ".join(names[:MOST_CANDIDATES]) + ", ..." * (len(names) > MOST_CANDIDATES)
        super().__init__(f"{reason} Try {listed}." if names else reason)


class UnreadableMoveError(PlywiseError):
    """The text is no move in any position."""


@dataclass(frozen=True)
class _Reading:
    """What a text may mean: a piece of some kind goes from one of `origins` to one of `targets`."""

    kind: chess.PieceType | None
    origins: chess.Bitboard
    targets: chess.Bitboard
    promotion: chess.PieceType | None

    def movers(self, board: chess.Board) -> chess.Bitboard:
        ours = board.occupied_co[board.turn]
        return self.origins & (board.pieces_mask(self.kind, board.turn) if self.kind else ours)

    def moves(self, board: chess.Board) -> list[chess.Move]:
        moves = list(board.generate_legal_moves(self.movers(board)))
        found = [move for move in moves if chess.BB_SQUARES[move.to_square] & self.targets]
        found = found or [move for move in moves if _castling_squares(board, move) & self.targets]
        return [move for move in found if self.promotion in (None, move.promotion)]


def read_move(board: chess.Board, text: str) -> chess.Move:
    """The one legal move that `text` means.

    >>> [read_move(chess.Board(), text).uci() for text in ("Nf3", "nf3", "g1-f3", "1. e4!")]
    ['g1f3', 'g1f3', 'g1f3', 'e2e4']
    """
    plain = _plain(text)
    if _CASTLING.fullmatch(plain.lower()):
        return _castling(board, kingside=len(plain) == 2)
    if not (readings := _readings(plain)):
        raise UnreadableMoveError(f"{quoted(text)} is not a move.")
    if plain.startswith("B") and not plain.isupper():
        readings = readings[:1]  # a capital is the bishop, unless all the letters are capitals
    moves = list(dict.fromkeys(move for reading in readings for move in reading.moves(board)))
    # bxc3 is the pawn if a bishop can take too.
    moves = [move for move in moves if _plain(board.san(move)) == plain] or moves
    if len(moves) == 1:
        return moves[0]
    if not moves:
        reading = next((each for each in readings if _is_plausible(board, each)), readings[0])
        reason = f"{quoted(text)} is illegal: {_fault(board, reading)}."
        raise MoveError(reason, board, _alternatives(board, reading))
    is_promotion = len({(move.from_square, move.to_square) for move in moves}) == 1
    fault = "say what the pawn becomes" if is_promotion else "say which piece moves"
    raise MoveError(f"{quoted(text)} is ambiguous: {fault}.", board, moves)


def read_moves(board: chess.Board, text: str) -> list[chess.Move]:
    """Several moves in a row, with or without their numbers. Empty unless all can be played."""
    after, words = board.copy(stack=False), _NUMBER.sub(" ", text).split()
    try:
        for word in words:
            after.push(read_move(after, word))
    except PlywiseError:
        return []
    return after.move_stack if len(words) > 1 else []


def moves_starting(board: chess.Board, text: str) -> list[chess.Move]:
    """The legal moves that `text` begins to spell, by name or else by squares."""
    start = _plain(text).lower().replace("0", "o").replace("x", "")
    moves = sorted(board.legal_moves, key=board.san)
    by_name = [m for m in moves if _plain(board.san(m)).lower().replace("x", "").startswith(start)]
    return by_name or [move for move in moves if move.uci().startswith(start)]


def _plain(text: str) -> str:
    return _DECORATION.sub("", text.strip()[:LONGEST_MOVE]).translate(_PLAIN)


def _readings(plain: str) -> list[_Reading]:
    """There are two if a leading b may be a file or a bishop. The likelier comes first."""
    patterns = (_BARE_MOVE, _PIECE_MOVE) if plain[:1].islower() else (_PIECE_MOVE, _BARE_MOVE)
    readings = []
    for match in filter(None, (pattern.fullmatch(plain.lower()) for pattern in patterns)):
        letter, from_file, from_rank, file, rank, promotion = match.groups()
        kind = _kind(letter)
        if not letter and not (from_file and from_rank and rank):
            if from_rank or from_file == file or not (from_file or rank):
                continue
            kind = chess.PAWN
        if kind == chess.PAWN and not from_file and "x" not in plain.lower():
            from_file = file
        origins, targets = _squares(from_file, from_rank), _squares(file, rank)
        readings.append(_Reading(kind, origins, targets, _kind(promotion)))
        if not kind:
            break  # b1c3 is two squares, not a bishop from the first rank
    return readings


def _kind(letter: str | None) -> chess.PieceType | None:
    return chess.Piece.from_symbol(letter).piece_type if letter else None


def _squares(file: str | None, rank: str | None) -> chess.Bitboard:
    files = chess.BB_FILES[chess.FILE_NAMES.index(file)] if file else chess.BB_ALL
    return files & (chess.BB_RANKS[int(rank) - 1] if rank else chess.BB_ALL)


def _castling_squares(board: chess.Board, move: chess.Move) -> chess.Bitboard:
    """People castle by moving the king to its new square, or onto its rook."""
    if not board.is_castling(move):
        return chess.BB_EMPTY
    kingside = board.is_kingside_castling(move)
    home = chess.BB_RANKS[chess.square_rank(move.from_square)]
    return _castling_rook(board, kingside) | home & _squares("g" if kingside else "c", None)


def _castling_rook(board: chess.Board, kingside: bool) -> chess.Bitboard:
    rooks = chess.SquareSet(board.clean_castling_rights() & board.occupied_co[board.turn])
    return int(chess.SquareSet(rook for rook in rooks if (rook > _king(board)) == kingside))


def _king(board: chess.Board) -> chess.Square:
    return chess.lsb(board.pieces_mask(chess.KING, board.turn))


def _castling(board: chess.Board, kingside: bool) -> chess.Move:
    for move in board.generate_castling_moves():
        if board.is_kingside_castling(move) == kingside:
            return move
    reason = f"{'O-O' if kingside else 'O-O-O'} is illegal: {_castling_fault(board, kingside)}."
    king_moves = board.generate_legal_moves(board.kings)
    raise MoveError(reason, board, board.legal_moves if board.is_check() else king_moves)


def _castling_fault(board: chess.Board, kingside: bool) -> str:
    if not (rook := _castling_rook(board, kingside)):
        return "the right to castle there is lost once the king or that rook has moved"
    if board.is_check():
        return "a king in check cannot castle"
    king = _king(board)
    landing = chess.square(chess.FILE_NAMES.index("g" if kingside else "c"), king // 8)
    rooks_landing = landing + (-1 if kingside else 1)
    walk = chess.between(king, landing) | chess.BB_SQUARES[landing]
    needed = walk | chess.between(chess.lsb(rook), rooks_landing) | chess.BB_SQUARES[rooks_landing]
    if blockers := needed & board.occupied & ~rook & ~chess.BB_SQUARES[king]:
        return f"the {_named(board, chess.lsb(blockers))} is in the way"
    return "the king would cross or land on an attacked square"


def _is_plausible(board: chess.Board, reading: _Reading) -> bool:
    movers = chess.SquareSet(reading.movers(board))
    return any(_reach(board, square) & reading.targets for square in movers)


def _reach(board: chess.Board, square: chess.Square) -> chess.Bitboard:
    """Where the piece could go if nothing stood in its way."""
    empty = chess.Board(None)
    empty.turn = board.turn
    empty.set_piece_at(square, board.piece_at(square))
    steps = chess.SquareSet(move.to_square for move in empty.pseudo_legal_moves)
    return int(steps) | empty.attacks_mask(square)


def _fault(board: chess.Board, reading: _Reading) -> str:
    movers, target = reading.movers(board), chess.lsb(reading.targets)
    kind = chess.piece_name(reading.kind) if reading.kind else "piece"
    if not movers:
        place = ""
        if reading.origins.bit_count() == 1:
            place = f" on {chess.square_name(chess.lsb(reading.origins))}"
        elif reading.origins in chess.BB_FILES:
            place = f" on the {chess.FILE_NAMES[chess.BB_FILES.index(reading.origins)]}-file"
        elif reading.origins in chess.BB_RANKS:
            place = f" on rank {chess.BB_RANKS.index(reading.origins) + 1}"
        return f"{side_name(board.turn)} has no {kind}{place}"
    if tries := list(board.generate_pseudo_legal_moves(movers, reading.targets)):
        if any(map(board.is_legal, tries)):
            return "only a pawn on the last rank promotes, to a queen, rook, bishop or knight"
        return _danger(board, tries[0])
    if reading.targets.bit_count() > 1:
        return "that pawn has nothing to capture there"
    if movers == chess.BB_SQUARES[king := _king(board)] and _is_castling_try(board, target):
        return _castling_fault(board, kingside=target > king)
    if board.color_at(target) == board.turn:
        return f"your own {_named(board, target)} is in the way"
    for origin in chess.SquareSet(movers):
        if _reach(board, origin) & reading.targets:
            if blockers := chess.between(origin, target) & board.occupied:
                return f"the {_named(board, chess.lsb(blockers))} is in the way"
            return "a pawn moves straight ahead to an empty square, and captures diagonally"
    if movers.bit_count() == 1:
        return f"the {_named(board, chess.lsb(movers))} cannot reach {chess.square_name(target)}"
    return f"no {kind} can reach {chess.square_name(target)}"


def _is_castling_try(board: chess.Board, target: chess.Square) -> bool:
    home = chess.E1 if board.turn else chess.E8
    return not board.chess960 and _king(board) == home and abs(target - home) == 2


def _danger(board: chess.Board, move: chess.Move) -> str:
    after = board.copy(stack=False)
    after.push(move)
    after.turn = board.turn
    attacker = _named(after, chess.lsb(after.checkers_mask()))
    if move.from_square == _king(board):
        return f"the king would be attacked by the {attacker}"
    if board.is_check():
        return f"it leaves the king in check from the {attacker}"
    return f"the {_named(board, move.from_square)} is pinned to the king by the {attacker}"


def _named(board: chess.Board, square: chess.Square) -> str:
    kind = chess.piece_name(board.piece_type_at(square) or chess.PAWN)
    return f"{kind} on {chess.square_name(square)}"


def _alternatives(board: chess.Board, reading: _Reading) -> list[chess.Move]:
    """The ways out of check, or else the piece's other moves and the other ways to the square."""
    if board.is_check():
        return list(board.legal_moves)
    nearby = list(board.generate_legal_moves(reading.movers(board)))
    if reading.targets.bit_count() == 1:
        nearby += board.generate_legal_moves(to_mask=reading.targets)
    return list(dict.fromkeys(nearby or board.legal_moves))
