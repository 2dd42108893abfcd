"""Compressed Syzygy files, written from our own table of KRvK, are read as python-chess does."""

import chess
import chess.syzygy
import numpy as np
import pytest

from plywise.engine import Engine, Limits
from plywise.engine.endgame.dtm.library import SHIPPED_FOLDER, Library
from plywise.engine.endgame.dtm.values import DRAW, plies_to_mate
from plywise.engine.endgame.syzygy import Syzygy

from support.endgames import random_positions
from support.syzygy_writer import dtz_table, placements, wdl_table

LONGEST_MATE = chess.Board("8/8/8/8/8/2k5/1R6/K7 w")


@pytest.fixture(scope="module")
def library():
    library = Library([SHIPPED_FOLDER], pytest.fail)
    library.open_for(LONGEST_MATE)
    return library


def results_and_plies(library, board):
    value = library.value_of(board)
    return (0, 0) if value == DRAW else (2 * np.sign(value), plies_to_mate(value))


@pytest.fixture(scope="module")
def folder(library, tmp_path_factory):
    wins, for_black, whole_moves = [], [], []
    board, men = chess.Board.empty(), [chess.Piece.from_symbol(each) for each in "KRk"]
    for squares in placements():
        board.set_piece_map(dict(zip(squares, men, strict=True)))
        board.turn = chess.WHITE
        result, plies = (0, 0) if board.was_into_check() else results_and_plies(library, board)
        wins.append(result)
        whole_moves.append(plies // 2)
        board.turn = chess.BLACK
        for_black.append(0 if board.was_into_check() else results_and_plies(library, board)[0])
    folder = tmp_path_factory.mktemp("syzygy")
    (folder / "KRvK.rtbw").write_bytes(wdl_table(wins, for_black))
    (folder / "KRvK.rtbz").write_bytes(dtz_table(whole_moves))
    assert len(wins) == 31_332 and (folder / "KRvK.rtbz").stat().st_size < len(wins) / 2
    return folder


def test_both_probers_read_back_what_was_written(library, folder):
    ours, seen = Syzygy([folder], pytest.fail), set()
    with chess.syzygy.open_tablebase(folder) as theirs:
        for board in random_positions("KRvK", 600):
            result, plies = results_and_plies(library, board)
            written = (result, np.sign(result) * max(plies, 1))  # the rook's side never zeroes
            assert (theirs.probe_wdl(board), theirs.probe_dtz(board)) == written, board.fen()
            assert (ours.wdl(board), ours.dtz(board)) == written, board.fen()
            seen.add(written)
    assert {result for result, _ in seen} == {-2, 0, 2} and len(seen) > 25


def test_the_engine_plays_from_them(library, folder):
    engine = Engine(hash_mb=1, endgame_tables=False, syzygy_path=str(folder))
    result = engine.analyse(LONGEST_MATE, Limits(depth=1))
    assert result.score.centipawns > 10_000
    assert plies_to_mate(library.value_of_move(LONGEST_MATE, result.move)) == 31
