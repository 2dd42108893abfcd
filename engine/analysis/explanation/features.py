"""Facts of a position that a coach would point to, each for one side."""

import chess

FEW_PIECES = 4
MORE_SQUARES = 3  # that a piece must gain or lose, to be called more or less active
MIDDLE_FILES = chess.BB_FILE_D | chess.BB_FILE_E


def relative_rank(square: chess.Square, color: chess.Color) -> int:
    """From 1, on the side's home rank."""
    return chess.square_rank(square) + 1 if color else 8 - chess.square_rank(square)


def file_name(square: chess.Square) -> str:
    return f"{chess.FILE_NAMES[chess.square_file(square)]}-file"


def own_file(square: chess.Square) -> int:
    return chess.BB_FILES[chess.square_file(square)]


def next_files(square: chess.Square) -> int:
    return chess.shift_left(own_file(square)) | chess.shift_right(own_file(square))


def ranks_ahead(square: chess.Square, color: chess.Color) -> int:
    rank = chess.square_rank(square)
    return sum(chess.BB_RANKS[rank + 1 :] if color else chess.BB_RANKS[:rank])


def passed_pawns(board: chess.Board, color: chess.Color) -> list[chess.Square]:
    theirs = board.pieces_mask(chess.PAWN, not color)
    return [
        pawn
        for pawn in board.pieces(chess.PAWN, color)
        if not ranks_ahead(pawn, color) & (own_file(pawn) & board.pawns | next_files(pawn) & theirs)
    ]


def isolated_pawns(board: chess.Board, color: chess.Color) -> list[chess.Square]:
    """Other than passed ones, which are more of an asset."""
    pawns, passers = board.pieces(chess.PAWN, color), passed_pawns(board, color)
    return [pawn for pawn in pawns if not pawns & next_files(pawn) and pawn not in passers]


def doubled_pawns(board: chess.Board, color: chess.Color) -> list[chess.Square]:
    """Those that stand behind another."""
    pawns = board.pieces(chess.PAWN, color)
    return [pawn for pawn in pawns if pawns & own_file(pawn) & ranks_ahead(pawn, color)]


def has_bishop_pair(board: chess.Board, color: chess.Color) -> bool:
    bishops = board.pieces_mask(chess.BISHOP, color)
    return bool(bishops & chess.BB_DARK_SQUARES and bishops & chess.BB_LIGHT_SQUARES)


def is_outpost(board: chess.Board, square: chess.Square, color: chess.Color) -> bool:
    """In the opponent's half, where no pawn can ever attack it."""
    chasers = board.pieces_mask(chess.PAWN, not color) & next_files(square)
    is_inside = not is_on_edge(square) and relative_rank(square, color) in (5, 6)
    return is_inside and not chasers & ranks_ahead(square, color)


def undeveloped(board: chess.Board, color: chess.Color) -> int:
    """The knights and bishops on the home rank."""
    home = chess.BB_RANK_1 if color else chess.BB_RANK_8
    return ((board.knights | board.bishops) & board.occupied_co[color] & home).bit_count()


def mobility(board: chess.Board, square: chess.Square) -> int:
    """The squares that a piece can go to without meeting a pawn's capture."""
    color = bool(board.color_at(square))
    reach = board.attacks(square) & ~board.occupied_co[color]
    return sum(not board.attackers_mask(not color, each) & board.pawns for each in reach)


def king_of(board: chess.Board, color: chess.Color) -> chess.Square:
    return chess.lsb(board.pieces_mask(chess.KING, color))


def shelter(board: chess.Board, color: chess.Color, king: chess.Square) -> int:
    """Two for each pawn next to the king and ahead of it, and one for each a rank further."""
    pawns = board.pieces(chess.PAWN, color) & (own_file(king) | next_files(king))
    gaps = {
        chess.square_file(pawn): relative_rank(pawn, color) - relative_rank(king, color)
        for pawn in sorted(pawns, key=lambda each: -relative_rank(each, color))
    }
    return sum({0: 2, 1: 2, 2: 1}.get(gap, 0) for gap in gaps.values())


def king_attackers(board: chess.Board, color: chess.Color) -> chess.SquareSet:
    """The pieces of `color` that bear on the squares around the other king."""
    zone = chess.BB_KING_ATTACKS[king_of(board, not color)]
    pieces = chess.SquareSet(board.occupied_co[color] & ~board.pawns & ~board.kings)
    return chess.SquareSet(each for each in pieces if board.attacks_mask(each) & zone)


def is_on_edge(square: chess.Square) -> bool:
    return bool(own_file(square) & (chess.BB_FILE_A | chess.BB_FILE_H))


def is_kings_ending(board: chess.Board) -> bool:
    """Whether so little is left that the kings should fight."""
    pieces = board.occupied & ~board.pawns & ~board.kings
    return not board.queens and pieces.bit_count() <= FEW_PIECES


def king_activity(board: chess.Board, color: chess.Color) -> int:
    """More for a king that is further forward, and nearer the centre."""
    king, centre = king_of(board, color), chess.SquareSet(chess.BB_CENTER)
    distance = min(chess.square_manhattan_distance(king, each) for each in centre)
    return min(relative_rank(king, color), 6) - distance
