"""Networks with random weights, which exercise every path, and plain accounts of what they do."""

import chess
import numpy as np

from plywise.engine.evaluation.king_buckets import king_buckets_of
from plywise.engine.learning.network.learner import NetworkLearner


def random_learner(width=32, buckets=4, mirrored=True, seed=0, king_buckets=1):
    learner = NetworkLearner(width, buckets, mirrored, seed, king_buckets)
    learner.parameters += np.random.default_rng(seed).normal(0, 0.08, len(learner.parameters))
    learner.settle()
    return learner


def by_the_book(hidden, biases, outputs, output_biases, mirrored, board):
    """The network as docs/evaluation.md defines it, in floating point."""
    activations = []
    for side in (board.turn, not board.turn):
        flip = (0 if side else 56) ^ (7 if mirrored and board.king(side) % 8 >= 4 else 0)
        first = 768 * int(king_buckets_of(len(hidden) // 768)[board.king(side) ^ flip])
        rows = [
            first + (2 * (piece.piece_type - 1) + (piece.color != side)) * 64 + (square ^ flip)
            for square, piece in board.piece_map().items()
        ]
        activations.append((biases + hidden[rows].sum(axis=0, dtype=float)).clip(0, 1) ** 2)
    bucket = min((len(board.piece_map()) - 2) * len(outputs) // 32, len(outputs) - 1)
    return 400 * ((outputs[bucket] * activations).sum() + output_biases[bucket])


def board_of(sample):
    board = chess.Board(None)
    board.turn = bool(sample["turn"] == 0)
    for index, square in enumerate(chess.SquareSet(int(sample["occupied"]))):
        kind, is_black = divmod(int(sample["pieces"][index // 2]) >> index % 2 * 4 & 15, 2)
        board.set_piece_at(square, chess.Piece(kind + 1, not is_black))
    return board
