import random

import chess
import chess.engine
import pytest

from plywise.books import Book, engine_with_book
from plywise.engine import Limits

from support import PLYWISE

COMMON_FIRST_MOVES = ("e4", "d4", "c4", "Nf3", "g3", "b3", "f4", "Nc3")


def after(*moves):
    board = chess.Board()
    for move in moves:
        board.push_san(move)
    return board


def test_it_is_large_and_answers_every_first_move():
    book = Book()
    assert book.positions >= 10_000
    assert all(book.moves(after(move.uci())) for move in chess.Board().legal_moves)


@pytest.mark.parametrize("first", COMMON_FIRST_MOVES)
def test_common_first_moves_get_varied_answers(first):
    answers = Book().moves(after(first))
    assert len(answers) >= 3 and answers[0].share < 0.75


def test_its_best_lines_are_deeper_than_random_ones():
    book, chance = Book(), random.Random(1)

    def mean_length(pick):
        total = 0
        for _ in range(100):
            board = chess.Board()
            while (moves := book.moves(board)) and board.ply() < 40:
                board.push(pick(moves).move)
            total += board.ply()
        return total / 100

    weighted = mean_length(lambda moves: chance.choices(moves, [each.weight for each in moves])[0])
    assert weighted > mean_length(chance.choice) + 1 and weighted > 10


def test_python_callers_get_it():
    assert engine_with_book(hash_mb=1).play(chess.Board(), Limits(depth=1)).source == "book"


def test_uci_has_it_off_until_asked():
    with chess.engine.SimpleEngine.popen_uci(PLYWISE, timeout=120) as engine:
        assert engine.options["OwnBook"].default is False
        board, limit = chess.Board(), chess.engine.Limit(depth=2)
        assert engine.play(board, limit, info=chess.engine.INFO_ALL).info["nodes"] > 0
        engine.configure({"OwnBook": True, "BookVariety": 0})
        played = engine.play(board, limit, info=chess.engine.INFO_ALL)
        assert (played.move, played.info["nodes"]) == (Book().moves(board)[0].move, 0)
        assert engine.analyse(board, limit)["nodes"] > 0
