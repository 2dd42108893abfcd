"""Seeded random games, as a source of varied positions."""

import random

import chess

# Castling, en passant, promotions and pins all come up within a few random moves of these.
LIVELY_FENS = [
    chess.STARTING_FEN,
    "r3k2r/pppq1ppp/8/3pP3/3Pp3/8/PPPQ1PPP/R3K2R w KQkq d6 0 1",
    "r3k2r/1P4P1/8/2pP4/5p2/8/1p2P1p1/R3K2R w KQkq c6 0 1",
    "8/2p1p3/8/K2P3r/R4p1k/8/4P1P1/8 b - - 0 1",
]


def random_game(seed, plies=80):
    """Yield one board, first at its start and then after each random move."""
    chance = random.Random(seed)
    if chance.random() < 0.3:
        board = chess.Board.from_chess960_pos(chance.randrange(960))
        for square in chess.SquareSet(board.knights | board.bishops | board.queens):
            if chance.random() < 0.6:
                board.remove_piece_at(square)
    else:
        board = chess.Board(chance.choice(LIVELY_FENS))
    for _ in range(plies):
        yield board
        moves = list(board.legal_moves)
        if not moves:
            return
        special = [m for m in moves if board.is_castling(m) or board.is_en_passant(m)]
        board.push(chance.choice(special if special and chance.random() < 0.4 else moves))


def random_boards(count, seed=0):
    """Unfinished positions with their histories, from as many games."""
    chance = random.Random(seed)
    while count:
        *_, board = random_game(chance.random(), chance.randrange(1, 70))
        if not board.is_game_over():
            count -= 1
            yield board
