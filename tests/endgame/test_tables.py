"""Building, storing and probing our own tables."""

import shutil
import threading

import chess
import chess.syzygy
import numpy as np
import pytest

from plywise.engine.board.conversion import position_from
from plywise.engine.endgame.dtm.endings import ENDINGS, ending_named
from plywise.engine.endgame.dtm.library import Library
from plywise.engine.endgame.dtm.probing import no_tables, probe
from plywise.engine.endgame.dtm.retrograde import solve
from plywise.engine.endgame.dtm.storage import FORMAT, SHIPPED_FOLDER, fill_slot
from plywise.engine.endgame.dtm.values import DRAW, MATED, UNKNOWN, moves_to_mate

from support import reference_data, run_plywise
from support.endgames import gaviota_value, open_gaviota, random_positions

COVERED = ["KPvK", "KNvK", "KBvK", "KRvK", "KQvK", "KBNvK", "KQvKR"]
ROOK_MATE = "8/8/2R5/3k4/8/8/8/1K6 w - - 0 1"


@pytest.fixture(scope="module")
def library(built_folder):
    library = Library([built_folder], pytest.fail)
    library.open(ENDINGS)
    return library


def value_by_moves(library, board):
    values = [library.value_of_move(board, move) for move in list(board.legal_moves)]
    return max(values, default=MATED if board.is_check() else DRAW)


def test_the_endings_are_syzygys_and_come_after_their_sequels():
    assert {e.name for e in ENDINGS} == set(chess.syzygy.tablenames(piece_count=4))
    for place, ending in enumerate(ENDINGS):
        assert ending_named(ending.name.lower()) == ending
        assert {e.name for e in ending.successors} == set(
            chess.syzygy.all_dependencies([ending.name])
        ) - {ending.name}
        assert set(ending.successors) <= set(ENDINGS[:place])
    assert ending_named("KPKR").name == "KRvKP"


@pytest.mark.parametrize("name", COVERED)
def test_a_position_is_worth_its_best_move(library, name):
    for board in random_positions(name, 150):
        value = library.value_of(board)
        assert value == value_by_moves(library, board) != UNKNOWN, board.fen()
        assert probe(library.tables, position_from(board)) == value


@pytest.mark.parametrize("name", COVERED)
def test_values_equal_gaviotas(library, name):
    with open_gaviota(reference_data("gaviota")) as gaviota:
        for board in random_positions(name, 200):
            assert library.value_of(board) == gaviota_value(gaviota, board), board.fen()


@pytest.mark.parametrize(
    ("fen", "moves"),
    [(ROOK_MATE, 16), ("8/8/8/1k6/8/8/K5P1/8 w", 28), ("7K/6Q1/8/8/2k5/8/8/8 w", 10)],
)
def test_the_best_line_mates_in_the_stated_number_of_moves(library, fen, moves):
    board = chess.Board(fen)
    assert moves_to_mate(library.value_of(board)) == moves
    for move in library.best_line(board):
        board.push(move)
    assert board.is_checkmate()
    assert len(board.move_stack) == 2 * moves - 1


def test_pawn_against_pawn_counts_en_passant():
    """Its fourteen four-man sequels take too long to build here, so they stand in as draws."""
    library, ending = Library([], pytest.fail), ending_named("KPvKP")
    library.open(ending.successors)
    for successor in ending.successors:
        if not library.has(successor):
            fill_slot(library.tables, successor, np.zeros(successor.size, np.int8))
    solve(ending, library.tables, threading.Event())
    decided_by_en_passant = 0
    for board in random_positions("KPvKP", 400):
        assert library.value_of(board) == value_by_moves(library, board), board.fen()
        if board.has_legal_en_passant():
            with_right, step = library.value_of(board), 8 if board.turn == chess.WHITE else -8
            square, board.ep_square = board.ep_square, None
            decided_by_en_passant += library.value_of(board) != with_right
            board.set_piece_at(square + step, board.remove_piece_at(square - step))
            board.turn = not board.turn
            assert library.value_of(board) == value_by_moves(library, board), board.fen()
    assert decided_by_en_passant > 5


def test_castling_rights_are_outside_the_tables(library):
    board = chess.Board("4k3/8/8/8/8/8/8/4K2R w K - 0 1")
    assert library.value_of(board) == probe(library.tables, position_from(board)) == UNKNOWN


def test_a_build_can_be_stopped():
    stop = threading.Event()
    stop.set()
    assert solve(ending_named("KRvK"), no_tables(), stop) is None


def test_a_build_gives_the_shipped_tables_and_resumes(tmp_path):
    result = run_plywise("endgame", "build", "--men", 3, "--path", tmp_path)
    assert "KRvK   built  longest mate 16" in result.stdout
    (tmp_path / "KQvK.dtm").unlink()
    (tmp_path / "KRvK.dtm").write_bytes((tmp_path / "KRvK.dtm").read_bytes()[:5000])
    result = run_plywise("endgame", "build", "kpk", "--path", tmp_path)
    assert "Built 2 and kept 3" in result.stdout
    assert "KRvK.dtm is truncated" in result.stderr
    contents = [{p.name: p.read_bytes() for p in f.iterdir()} for f in (tmp_path, SHIPPED_FOLDER)]
    assert contents[0] == contents[1]


def flip_a_byte(path):
    content = bytearray(path.read_bytes())
    content[40_000] ^= 1
    path.write_bytes(content)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (flip_a_byte, "checksum"),
        (lambda path: path.write_bytes(b""), "not a Plywise"),
        (lambda path: shutil.copy(SHIPPED_FOLDER / "KQvK.dtm", path), "not the table of KRvK"),
        (lambda path: FORMAT.write(path, {"ending": "KRvK"}, {"values": np.zeros(9)}), "not the"),
    ],
)
def test_a_bad_table_is_named_once_and_passed_over(tmp_path, spoil, cause):
    spoil(shutil.copy(SHIPPED_FOLDER / "KRvK.dtm", tmp_path / "KRvK.dtm"))
    warnings, board = [], chess.Board(ROOK_MATE)
    library = Library([tmp_path], warnings.append)
    library.open_for(board)
    library.open_for(board)
    assert len(warnings) == 1
    assert "KRvK.dtm" in warnings[0] and cause in warnings[0]
    assert moves_to_mate(library.value_of(board)) == 16


def test_large_tables_wait_for_a_move_with_time(built_folder):
    library, board = Library([built_folder], pytest.fail), next(random_positions("KQvKR", 1))
    library.open_for(board, is_late=lambda: True)
    assert library.value_of(board) == UNKNOWN
    library.open_for(board)
    assert library.value_of(board) != UNKNOWN


def test_probe_prints_the_result_and_every_move():
    board = chess.Board(ROOK_MATE.replace(" 0 1", " 80 90"))
    summary, remark, line, *moves = run_plywise("endgame", "probe", board.fen()).stdout.splitlines()
    assert summary == "White to move: draw, by the fifty-move rule in 20 plies"
    assert remark == "Without the rule: win, mate in 16 (31 plies)."
    assert line.endswith("#")
    assert sorted(move.split()[1] for move in moves) == sorted(m.uci() for m in board.legal_moves)
    assert moves[-1].endswith("draw")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["probe", chess.STARTING_FEN], "has 32 men"),
        (["probe", "8/8/8/8/2k5/8/1r6/K2Q4 w"], "plywise endgame build KQvKR"),
        (["probe", "4k3/8/8/8/8/8/8/4K2R w K"], "castling"),
        (["build", "KQRvKR"], "5 men"),
        (["build", "rook"], "not an ending"),
    ],
)
def test_what_the_tables_cannot_do_is_explained(arguments, message):
    result = run_plywise("endgame", *arguments)
    assert result.returncode == 1
    assert message in result.stderr
