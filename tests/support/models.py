"""Networks with random weights, which exercise every path, and plain accounts of what they do."""

import functools

import chess
import numpy as np

from plywise.engine.evaluation.king_buckets import king_buckets_of
from plywise.engine.learning.network.learner import NetworkLearner


def random_learner(width=32, buckets=4, mirrored=True, seed=0, king_buckets=1, dense=False):
    learner = NetworkLearner(width, buckets, mirrored, seed, king_buckets, has_dense_layers=dense)
    learner.parameters += np.random.default_rng(seed).normal(0, 0.08, len(learner.parameters))
    learner.quantise()
    return learner


def by_the_book(hidden, biases, outputs, output_biases, mirrored, board, dense=()):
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
    logit = (outputs[bucket] * activations).sum() + output_biases[bucket]
    if dense:
        (w1, b1), (w2, b2), (w3, b3) = ((w[bucket], b[bucket]) for w, b in dense)
        counts = np.array(counts_by_the_book(board.board_fen(), board.turn)) / 127
        first = (w1 @ np.concatenate([*activations, counts]) + b1).clip(-1, 1)
        first = np.append(first.clip(0), first**2)
        second = (w2 @ np.append(counts, first) + b2).clip(0, 1)
        logit += (w3 @ np.append(first, second) + b3)[0]
    return 400 * logit


@functools.cache
def counts_by_the_book(placement, turn):
    board = chess.BaseBoard(placement)
    sides = (_counts_of(board, us) for us in (turn, not turn))
    return [min(len(squares) * each, 127) for side in sides for squares, each in side]


def _counts_of(board, us):
    ahead, king = 8 if us else -8, board.king(not us)
    ours, theirs = (
        [[board.piece_type_at(at) for at in board.attackers(c, square)] for square in chess.SQUARES]
        for c in (us, not us)
    )

    def only(squares, test):
        return [square for square in squares if test(square)]

    def is_lost(square, defenders=1):
        return theirs[square] and len(ours[square]) < defenders

    def attacks_from(square, piece):
        moved = board.copy()
        moved.set_piece_at(square, piece)
        return moved.attacks(square)

    for kind, cheaper in zip(range(1, 6), (1, 1, 1, 3, 4), strict=True):
        men = board.pieces(kind, us)
        safe = {square for square in chess.SQUARES if min(theirs[square], default=9) > cheaper}
        if kind == chess.PAWN:
            steps = {pawn + ahead for pawn in men} & safe
            reach = only(steps, lambda s: not board.piece_at(s) and not is_lost(s))
            officers = board.occupied_co[not us] & ~board.pawns
            checks = [step for step in reach if chess.BB_PAWN_ATTACKS[us][step] & officers]
        else:
            steps = {square for man in men for square in board.attacks(man)} & safe
            reach = only(steps, lambda s: board.color_at(s) != us and not is_lost(s, 2))
            checks = attacks_from(king, chess.Piece(kind, us)) & chess.SquareSet(reach)
        yield men, 10 if kind == chess.PAWN else 48
        yield only(men, theirs.__getitem__), 48
        yield set(men) - safe, 63
        yield only(men, is_lost), 63
        yield only(men, lambda s: len(theirs[s]) > 1 and len(ours[s]) < 2), 63
        yield from ((reach, 10), (checks, 63))

    ring = board.attacks(board.king(us))
    yield only(ring, theirs.__getitem__), 24
    yield only(ring, lambda s: len(theirs[s]) > 1), 48
    yield only(ring, lambda s: is_lost(s, 2)), 24
    yield only(ring, lambda s: not theirs[s] and board.color_at(s) != us), 24

    def way(pawn):
        return range(pawn + ahead, 64 if us else -1, ahead)

    def is_barred(square):
        return board.color_at(square) == (not us) or is_lost(square)

    pawns, enemies = board.pieces(chess.PAWN, us), board.pieces(chess.PAWN, not us)
    guarded = {square for square in chess.SQUARES for enemy in enemies
               if square // 8 == enemy // 8 and abs(square - enemy) <= 1}  # fmt: skip
    passed = only(pawns, lambda pawn: guarded.isdisjoint(way(pawn)))
    free = only(passed, lambda s: not is_barred(s + ahead) and not board.piece_at(s + ahead))
    for some, steps_left in ((passed, (4, 3, 2, 1)), (free, (3, 2, 1))):
        for left in steps_left:
            yield [pawn for pawn in some if min(len(way(pawn)), 4) == left], 63
    yield only(passed, lambda pawn: not any(map(is_barred, way(pawn)))), 63
    yield only(pawns, lambda pawn: pawn + ahead in enemies), 24


def board_of(sample):
    board = chess.Board(None)
    board.turn = bool(sample["turn"] == 0)
    for index, square in enumerate(chess.SquareSet(int(sample["occupied"]))):
        kind, is_black = divmod(int(sample["pieces"][index // 2]) >> index % 2 * 4 & 15, 2)
        board.set_piece_at(square, chess.Piece(kind + 1, not is_black))
    return board
