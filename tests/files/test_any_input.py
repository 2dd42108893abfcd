"""Whatever a file holds, a reader gives its contents or a reason."""

import contextlib
import gzip

import chess
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from plywise.books import Book, checking
from plywise.books.polyglot import ENTRY
from plywise.engine.errors import FileError
from plywise.engine.files.epd import EpdPosition, read_positions
from plywise.engine.files.kinds import kind_of
from plywise.engine.files.polyglot_keys import key_of
from plywise.engine.files.text import read_lines
from plywise.engine.storage.unpacking import ZIP, zstd

STARTS = [b"", b"\xff\xfe", b"\xef\xbb\xbf", b"BZh9", b"\xfd7zXZ\0", ZIP, b"PLYWISE\0"]
STARTS += [
    pack(b"1. e4 *\n" * 9)[:size] for pack in (gzip.compress, zstd.compress) for size in (9, 20)
]
EPD_WORDS = [*'-;"\\,0wx', "bm", "am", "dm", "#2", "e4", "--", "hmvc", "fmvn", "c8", "c9", "c0"]
EPD_WORDS += ["e4=1", "²", "9" * 5000, "KQkq", "e3", '""']


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("any") / "file"


@given(st.sampled_from(STARTS), st.binary(max_size=40))
def test_bytes(path, start, rest):
    path.write_bytes(start + rest)
    assert kind_of(path)
    with contextlib.suppress(FileError):
        assert all("\n" not in line.encode().decode() for line in read_lines(path))


@given(st.lists(st.sampled_from(EPD_WORDS), max_size=8))
def test_epd(path, words):
    path.write_text(" ".join([chess.STARTING_BOARD_FEN, "w", *words]), encoding="utf-8")
    (found,) = read_positions(path)
    if isinstance(found, EpdPosition):
        assert all(map(found.board.is_legal, (*found.best_moves, *found.avoid_moves)))
    else:
        assert found.reason


@given(st.lists(st.tuples(st.integers(0, 2**16 - 1), st.integers(0, 9)), min_size=1, max_size=5))
def test_books(path, moves):
    board = chess.Board()
    path.write_bytes(b"".join(ENTRY.pack(key_of(board), *each, 0) for each in moves))
    with contextlib.suppress(FileError):
        assert all(board.is_legal(each.move) for each in Book(path).moves(board))


SHAPES = st.lists(st.integers(0, 3), max_size=3)


@settings(max_examples=30)
@given(st.dictionaries(st.sampled_from(["keys", "opinions"]), SHAPES))
def test_the_answers_of_a_book_check(shapes):
    checker = checking.Checker(None, "any", 1)
    arrays = {name: np.ones(shape, np.int64) for name, shape in shapes.items()}
    checking.SCORES.write(checker._path, {}, arrays)
    with contextlib.suppress(FileError):
        checker.load()
        assert checker.median_depth([1] if arrays["keys"].size else []) in (0, 1)
