"""Kernels check nothing, so every position that users give passes through here first."""

import chess

from plywise.engine.errors import PositionError

MAX_PIECES_PER_SIDE = 24
MAX_FEN_LENGTH = 200


def read_fen(fen: str, *, chess960: bool | None = None) -> chess.Board:
    """A playable board from a FEN, or `PositionError` with the cause.

    Missing fields take their defaults, and stale castling and en passant fields are dropped.
    Unless `chess960` says, the game is Chess960 if the castling field names files, as in `HAha`.
    """
    fen = " ".join(fen.split())
    if len(fen) > MAX_FEN_LENGTH:
        raise PositionError(f"the FEN is longer than {MAX_FEN_LENGTH} characters")
    if chess960 is None:
        castling_field = "".join(fen.split()[2:3])
        chess960 = not set(castling_field.lower()).isdisjoint(chess.FILE_NAMES)
    try:
        board = chess.Board(fen, chess960=chess960)
    except ValueError as error:
        raise PositionError(f"cannot read the FEN: {error}") from error
    check_playable(board)
    board.promoted = chess.BB_EMPTY
    board.castling_rights = board.clean_castling_rights()
    board.ep_square = en_passant_square(board)
    return board


def check_playable(board: chess.Board) -> None:
    """Raise `PositionError` unless the engine can play from `board`. No game need reach it."""
    if board.uci_variant != "chess":
        raise PositionError(f"Plywise plays chess and Chess960, not {board.uci_variant}")
    for color in chess.COLORS:
        side, men = chess.COLOR_NAMES[color].capitalize(), board.occupied_co[color]
        if (kings := (men & board.kings).bit_count()) != 1:
            raise PositionError(f"{side} has {kings or 'no'} kings, and needs exactly one")
        if men.bit_count() > MAX_PIECES_PER_SIDE:
            raise PositionError(
                f"{side} has {men.bit_count()} pieces, and the limit is {MAX_PIECES_PER_SIDE}"
            )
    if stranded := board.pawns & chess.BB_BACKRANKS:
        raise PositionError(
            f"a pawn is on a back rank, on {chess.square_name(chess.lsb(stranded))}"
        )
    waiting_king = chess.lsb(board.kings & board.occupied_co[not board.turn])
    if board.is_attacked_by(board.turn, waiting_king):
        mover = chess.COLOR_NAMES[board.turn].capitalize()
        raise PositionError(f"{mover} is to move and could capture the king")


def en_passant_square(board: chess.Board) -> chess.Square | None:
    """The board's en passant square, if a pawn stands where a double step would have left it."""
    square = board.ep_square
    if square is None:
        return None
    rank, behind = (chess.BB_RANK_6, -8) if board.turn == chess.WHITE else (chess.BB_RANK_3, 8)
    if not chess.BB_SQUARES[square] & rank & ~board.occupied:
        return None
    victims = board.pieces_mask(chess.PAWN, not board.turn)
    return square if victims & chess.BB_SQUARES[square + behind] else None
