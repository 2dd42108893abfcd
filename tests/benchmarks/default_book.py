"""How long the default book lasts, and how sound another engine finds its moves.

python tests/benchmarks/default_book.py ENGINE
"""

import contextlib
import random
import statistics
import sys

import chess

from plywise.books import Book
from plywise.engine import Limits
from plywise.protocols.arena.engine_spec import EngineSpec
from plywise.protocols.arena.players.program import OtherProgram

GAMES, JUDGED, LIMITS = 300, 100, Limits(nodes=60_000)


def line_of(book, rng):
    """Both sides play by the book's weights."""
    board = chess.Board()
    while (moves := book.moves(board)) and not board.is_repetition(2):
        board.push(rng.choices(moves, [each.weight for each in moves])[0].move)
    return board.move_stack


def loss_of_last(moves, judge):
    board = chess.Board()
    for move in moves[:-1]:
        board.push(move)
    best = judge.analyse(board, LIMITS)
    if best.move == moves[-1]:
        return 0
    board.push(moves[-1])
    return max(best.score.centipawns + judge.analyse(board, LIMITS).score.centipawns, 0)


def main(engine):
    book, rng = Book(), random.Random(1)
    lines = [line_of(book, rng) for _ in range(GAMES)]
    lengths = list(map(len, lines))
    print(f"{GAMES} games: median {statistics.median(lengths)} plies, longest {max(lengths)}")
    with contextlib.closing(OtherProgram(EngineSpec.parse(engine))) as judge:
        losses = [loss_of_last(line[: rng.randint(1, len(line))], judge) for line in lines[:JUDGED]]
    print(f"{JUDGED} moves: mean loss {statistics.fmean(losses):.1f}, worst {sorted(losses)[-3:]}")


if __name__ == "__main__":
    main(sys.argv[1])
