import collections
import struct

import chess
import chess.polyglot
import pytest

from plywise.books import Book, engine_with_book
from plywise.books.polyglot import write_book
from plywise.engine import FileError, Limits
from plywise.engine.files.polyglot_keys import key_of, packed

QUICK = Limits(depth=1)
CASTLING = "r3k2r/pppppppp/8/8/8/8/PPPPPPPP/R3K2R w KQkq - 0 1"


def after(moves, fen=chess.STARTING_FEN):
    board = chess.Board(fen)
    for move in moves.split():
        board.push_san(move)
    return board


def book_of(path, *positions):
    write_book(
        path,
        {
            key_of(board): {packed(board, board.parse_san(san)): n for san, n in moves.items()}
            for board, moves in positions
        },
    )
    return str(path)


@pytest.fixture
def small_book(tmp_path):
    return book_of(
        tmp_path / "small.bin",
        (after(""), {"e4": 6, "d4": 3, "Nf3": 1}),
        (after("e4"), {"c5": 2, "e5": 1}),
        (after("Nf3 Nf6 Ng1"), {"Ng8": 9, "d5": 1}),
    )


def first_moves(engine, count):
    return [engine.play(chess.Board(), QUICK).move.uci() for _ in range(count)]


def test_play_uses_the_book_and_analysis_never_does(small_book):
    engine, heard = engine_with_book(hash_mb=1, book_file=small_book, book_variety=0), []
    result = engine.play(chess.Board(), QUICK, on_progress=heard.append)
    assert (result.source, result.move.uci(), result.ponder.uci()) == ("book", "e2e4", "c7c5")
    assert heard == [result]
    assert engine.analyse(chess.Board(), QUICK).source == "search"


def test_search_takes_over_out_of_book_past_its_depth_and_when_it_is_off(small_book):
    engine = engine_with_book(hash_mb=1, book_file=small_book)
    assert engine.play(after("h4"), QUICK).source == "search"
    engine.configure(book_depth=1)
    assert [engine.play(after(line), QUICK).source for line in ("", "e4")] == ["book", "search"]
    engine.configure(own_book=False)
    assert engine.play(after(""), QUICK).source == "search"


@pytest.mark.parametrize(
    ("variety", "shares"), [(0, (1, 0, 0)), (50, (36 / 46, 9 / 46, 1 / 46)), (100, (0.6, 0.3, 0.1))]
)
def test_variety_runs_from_the_best_move_to_weighted_random(small_book, variety, shares):
    engine = engine_with_book(hash_mb=1, book_file=small_book, book_variety=variety, book_seed=1)
    counts = collections.Counter(first_moves(engine, 400))
    found = [counts[move] / 400 for move in ("e2e4", "d2d4", "g1f3")]
    assert found == pytest.approx(shares, abs=0.06)


def test_a_seed_repeats_the_choices(small_book):
    def choices(seed):
        return first_moves(engine_with_book(hash_mb=1, book_file=small_book, book_seed=seed), 40)

    assert choices(7) == choices(7) != choices(8)
    assert choices(0) != choices(0)


def test_the_allowed_moves_restrict_the_book(small_book):
    engine = engine_with_book(hash_mb=1, book_file=small_book, book_variety=0)
    for allowed, source in (("g1f3", "book"), ("a2a3", "search")):
        result = engine.play(chess.Board(), Limits(depth=1, moves=[chess.Move.from_uci(allowed)]))
        assert (result.move.uci(), result.source) == (allowed, source)


def test_the_book_does_not_repeat_a_position(small_book):
    engine = engine_with_book(hash_mb=1, book_file=small_book, book_variety=0)
    board = after("Nf3 Nf6 Ng1")
    assert engine.play(board, QUICK).move.uci() == "d7d5"
    assert engine.play(chess.Board(board.fen()), QUICK).move.uci() == "f6g8"


def test_castling_is_stored_as_king_takes_rook_and_played_as_the_board_needs(tmp_path):
    path = book_of(tmp_path / "castle.bin", (chess.Board(CASTLING), {"O-O": 2, "O-O-O": 1}))
    with chess.polyglot.open_reader(path) as reader:
        assert [entry.move.uci() for entry in reader] == ["e1h1", "e1a1"]
    engine = engine_with_book(hash_mb=1, book_file=path, book_variety=0)
    assert engine.play(chess.Board(CASTLING), QUICK).move.uci() == "e1g1"
    assert engine.play(chess.Board(CASTLING, chess960=True), QUICK).move.uci() == "e1h1"


def test_promotions_and_extreme_weights_survive_writing(tmp_path):
    board = chess.Board("8/P6k/8/8/8/8/8/K7 w - - 0 1")
    weights = {"a8=Q": 65_535, "a8=R": 13_107, "a8=N": 1, "a8=B": 0}
    moves = Book(book_of(tmp_path / "promote.bin", (board, weights))).moves(board)
    found = [(board.san(each.move), each.weight) for each in moves]
    assert found == [("a8=Q", 65_535), ("a8=R", 13_107), ("a8=N", 1)]


def test_an_illegal_book_move_is_never_played(tmp_path):
    board, path = chess.Board(), tmp_path / "illegal.bin"
    write_book(path, {key_of(board): {chess.E2 * 64 + chess.E5: 9, 0: 5, 0xFFFF: 5}})
    assert engine_with_book(hash_mb=1, book_file=str(path)).play(board, QUICK).source == "search"


SOUND = b"".join(struct.pack(">QHHI", (n + 1) * 2**54 - 1, 1, 1, 0) for n in range(1024))
GAMES = b'[Event "?"]\n\n1. e4 e5 2. Nf3 Nc6 3. Bb5 a6 1-0\n\n' * 16


@pytest.mark.parametrize(
    "content",
    [None, b"", SOUND[:-5], SOUND[:8000], SOUND[8000:] + SOUND[:8000], bytes(160), GAMES],
    ids=["missing", "empty", "cut", "cut between entries", "unsorted", "zeros", "text"],
)
def test_a_bad_book_is_named_once_and_the_engine_searches(tmp_path, content):
    path, messages = tmp_path / "bad.bin", []
    path.write_bytes(SOUND)
    assert Book(path).positions == 1024
    path.unlink() if content is None else path.write_bytes(content)
    with pytest.raises(FileError, match=r"bad\.bin"):
        Book(path)
    engine = engine_with_book(hash_mb=1, book_file=str(path), on_message=messages.append)
    assert [engine.play(chess.Board(), QUICK).source for _ in range(2)] == ["search"] * 2
    assert len(messages) == 1 and "bad.bin" in messages[0]


def test_a_book_that_vanishes_during_a_game_is_named(small_book, tmp_path):
    messages = []
    engine = engine_with_book(hash_mb=1, book_file=small_book, on_message=messages.append)
    (tmp_path / "small.bin").unlink()
    assert engine.play(chess.Board(), QUICK).source == "search"
    assert "small.bin" in messages[0]
