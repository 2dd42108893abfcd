import chess
import pytest

from plywise.engine.errors import FileError
from plywise.engine.files.epd import read_positions

from support import reference_data

START = chess.Board().epd()
E4, D4 = chess.Move.from_uci("e2e4"), chess.Move.from_uci("d2d4")


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "a.epd").write_text(text, encoding="utf-16")
        return list(read_positions(tmp_path / "a.epd"))

    return read


def test_operations_follow_four_fields_or_six(read):
    first, second, third = read(
        f'My suite, 1/2/2020\n\n{START} bm e4!, d2d4; id "a; \\"b\\""; hmvc 7;\n# note\n'
        f"{START} 3 9 am d4; id plain.1\n{START} bm #-2; ;D1 20"
    )
    assert (first.line, first.name, first.best_moves) == (3, 'a; "b"', (E4, D4))
    assert (first.board.halfmove_clock, second.board.fullmove_number) == (7, 9)
    assert (second.name, second.avoid_moves) == ("plain.1", (D4,))
    assert (third.name, third.mate_in, third.operations["D1"]) == ("line 6", -2, "20")


@pytest.mark.parametrize(
    ("operations", "points"),
    [
        ('c8 "10 3"; c9 "e2e4 d2d4";', {E4: 10, D4: 3}),
        ('c0 "e4=10, d4=3";', {E4: 10, D4: 3}),
        ('c0 "depth=10";', {}),
    ],
)
def test_points(read, operations, points):
    assert read(f"{START} {operations}")[0].points == points


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        (f"{START} bm e5;", "illegal move '1. e5'"),
        (f"{START} dm soon;", "not a whole number"),
        (START.replace("K", "Q", 1), "White has no kings"),
        (START.replace("/8", "", 1), "cannot read the FEN"),
        ("\x1b[2Jrubbish", "'[2Jrubbish' is not a position"),
    ],
)
def test_a_bad_line_is_named_and_the_rest_are_read(read, line, reason):
    _, bad, last = read(f"{START}\n{line}\n{START}\n")
    assert "a.epd, line 2: " in str(bad)
    assert reason in str(bad)
    assert last.board == chess.Board()


def test_a_file_without_positions_is_refused(read):
    with pytest.raises(FileError, match="holds no EPD"):
        read("1. e4 e5 *")


@pytest.mark.parametrize("name", ["wac", "bratko-kopec", "zugzwang", "mutual-zugzwang"])
def test_reference_suites_read_as_in_python_chess(name):
    path = reference_data(f"suites/{name}.epd")
    lines = path.read_text().splitlines()
    assert lines
    for found, line in zip(read_positions(path), lines, strict=True):
        board, operations = chess.Board.from_epd(line)
        assert (found.board, found.name) == (board, operations["id"])
        assert list(found.best_moves) == operations.get("bm", [])
