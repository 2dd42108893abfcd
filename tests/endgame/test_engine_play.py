"""The engine with tables: at the root, inside the search, and in whole games."""

import shutil

import chess
import chess.engine
import pytest

from plywise.engine.endgame.dtm.storage import SHIPPED_FOLDER
from plywise.engine.engine import Engine
from plywise.engine.limits import Clock, Limits

from support import installed_program, reference_data, reference_files
from support.endgames import BISHOP_AND_KNIGHT, QUEEN_AGAINST_ROOK, play_out

ROOK_MATE = "8/8/2R5/3k4/8/8/8/1K6 w - - {} 80"  # in 16
SHALLOW = Limits(depth=4)


def engine_with(**settings):
    messages = []
    return Engine(hash_mb=1, on_message=messages.append, **settings), messages


def player(engine, nodes=2000):
    return lambda board: engine.play(board, Limits(nodes=nodes))


def ends_in_mate(board, line):
    board = board.copy()
    for move in line.moves:
        assert board.is_legal(move)
        board.push(move)
    return board.is_checkmate()


def test_shipped_tables_give_the_exact_mate_until_they_are_turned_off():
    (engine, messages), board = engine_with(), chess.Board(ROOK_MATE.format(0))
    result = engine.play(board, SHALLOW)
    assert (result.source, result.score.mate) == ("tables", 16)
    assert result.table_hits > 0 and ends_in_mate(board, result.lines[0])
    board.push(result.move)
    assert engine.play(board, Limits(clock=Clock(0.001))).score.mate == -15
    engine.configure(endgame_tables=False)
    result = engine.play(board, SHALLOW)
    assert (result.source, result.score.mate, result.table_hits) == ("search", None, 0)
    assert messages == []


def test_the_search_finds_a_mate_beyond_a_capture_and_shows_all_of_it(built_folder):
    engine, _ = engine_with(endgame_path=str(built_folder), threads=2)
    board = chess.Board("8/8/8/3k4/8/8/r7/1KBN4 w - - 0 1")
    result = engine.analyse(board, SHALLOW)
    board.push_san("Kxa2")
    assert result.source == "search" and result.table_hits > 0
    assert result.score.mate == 1 - engine.analyse(board, SHALLOW).score.mate
    board.pop()
    assert ends_in_mate(board, result.lines[0])


def test_castling_rights_are_searched_rather_than_looked_up():
    engine, _ = engine_with()
    with_right = engine.analyse(chess.Board("8/8/8/8/8/8/8/R3K1k1 w Q - 0 1"), SHALLOW)
    without = engine.analyse(chess.Board("8/8/8/8/8/8/8/R3K1k1 w - - 0 1"), SHALLOW)
    assert (with_right.source, without.source) == ("search", "tables")
    assert 0 < with_right.score.mate <= without.score.mate


def test_no_mate_is_claimed_past_the_fifty_move_rule():
    engine, _ = engine_with()
    assert engine.play(chess.Board(ROOK_MATE.format(69)), SHALLOW).score.mate == 16
    assert engine.play(chess.Board(ROOK_MATE.format(70)), SHALLOW).score.mate is None
    assert engine.play(chess.Board(ROOK_MATE.format(97)), SHALLOW).score.centipawns == 0


def test_a_drawn_ending_is_held_and_scored_as_a_draw():
    result = engine_with()[0].play(chess.Board("8/4k3/4P3/4K3/8/8/8/8 b - - 0 1"), SHALLOW)
    assert (result.move.uci(), result.score.centipawns) == ("e7e8", 0)


def test_tables_keep_to_the_moves_asked_for():
    only = chess.Move.from_uci("a2a1")
    board = chess.Board("8/8/8/1k6/8/8/K5P1/8 w")
    result = engine_with()[0].play(board, Limits(depth=4, moves=[only]))
    assert (result.move, result.score.centipawns) == (only, 0)


def test_bad_tables_and_folders_are_named_and_play_goes_on(tmp_path):
    shutil.copy(SHIPPED_FOLDER / "KRvK.dtm", tmp_path / "KQvKR.dtm")
    engine, messages = engine_with(endgame_path=str(tmp_path), syzygy_path=str(tmp_path / "gone"))
    for fen in (QUEEN_AGAINST_ROOK, BISHOP_AND_KNIGHT) * 2:
        assert engine.play(chess.Board(fen), SHALLOW).source == "search"
    for name in ("gone", "KQvKR.dtm is not the table", "KBNvK.dtm"):
        assert sum(name in message for message in messages) == 1


def test_syzygy_orders_the_lines_and_heeds_its_limit():
    path, board = str(reference_data("syzygy")), chess.Board("8/8/8/1k6/8/8/K5P1/8 w")
    engine, _ = engine_with(endgame_tables=False, syzygy_path=path, lines=3)
    result = engine.analyse(board, SHALLOW)
    assert result.move.uci() == "a2b3"
    assert [line.score.wdl for line in result.lines] == [(1000, 0, 0), (0, 1000, 0), (0, 1000, 0)]
    engine.configure(syzygy_probe_limit=2)
    assert engine.analyse(board, SHALLOW).table_hits == 0


@pytest.mark.parametrize(("fen", "moves"), [(BISHOP_AND_KNIGHT, 33), (QUEEN_AGAINST_ROOK, 35)])
def test_stockfish_is_mated_within_the_tables_distance(built_folder, fen, moves):
    engine, _ = engine_with(endgame_path=str(built_folder))
    assert engine.analyse(chess.Board(fen), SHALLOW).score.mate == moves
    with chess.engine.SimpleEngine.popen_uci(installed_program("stockfish")) as defender:
        board = play_out(
            fen, player(engine), lambda b: defender.play(b, chess.engine.Limit(nodes=2000))
        )
    assert board.is_checkmate() and board.turn == chess.BLACK
    assert board.fullmove_number <= moves


def test_syzygy_alone_beats_the_best_defence(built_folder):
    winner, _ = engine_with(endgame_tables=False, syzygy_path=str(reference_data("syzygy")))
    defender, _ = engine_with(endgame_path=str(built_folder))
    board = play_out("1k6/1r6/2K5/Q7/8/8/8/8 w", player(winner), player(defender))  # Philidor
    assert board.is_checkmate() and board.turn == chess.BLACK


def test_wdl_files_alone_queen_a_pawn_and_mate(tmp_path):
    for path in reference_files("syzygy", "K?vK.rtbw"):
        shutil.copyfile(path, tmp_path / path.name)
    winner, messages = engine_with(endgame_tables=False, syzygy_path=str(tmp_path))
    board = play_out("4k3/8/8/8/8/8/4P3/4K3 w", player(winner, 20_000), player(engine_with()[0]))
    assert board.is_checkmate()
    assert "KPvK.rtbz" in messages[0]
