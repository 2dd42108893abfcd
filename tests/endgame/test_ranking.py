"""Rating root moves. No search helps here: a player takes any move that the advice allows."""

import random
import shutil

import chess
import pytest

from plywise.engine.endgame.by_dtm import rank_by_dtm
from plywise.engine.endgame.by_dtz import rank_by_dtz
from plywise.engine.endgame.dtm.library import Library, never
from plywise.engine.endgame.ranking import Outcome
from plywise.engine.endgame.syzygy import Syzygy
from plywise.engine.errors import FileError
from plywise.engine.rules import recent_part
from plywise.engine.storage.folders import folders_in

from support import reference_data, reference_files

ROOK_MATE = "8/8/2R5/3k4/8/8/8/1K6 w - - {} 80"  # in 16


@pytest.fixture(scope="module")
def library():
    library = Library([], pytest.fail)
    library.open_for(chess.Board())
    return library


def by_dtm(library, board, lines=1):
    return rank_by_dtm(library, recent_part(board), list(board.legal_moves), lines, never)


def by_dtz(folder, board, is_late=never):
    tables = Syzygy([folder], pytest.fail)
    return rank_by_dtz(tables, recent_part(board), list(board.legal_moves), is_late)


def after(fen, moves):
    board = chess.Board(fen)
    for move in moves.split():
        board.push_san(move)
    return board


def copy_of_syzygy(folder, pattern):
    for path in reference_files("syzygy", pattern):
        shutil.copyfile(path, folder / path.name)
    return folder


def test_a_mate_is_claimed_only_if_it_beats_the_fifty_move_rule(library):
    assert len(by_dtm(library, chess.Board(ROOK_MATE.format(69))).solutions[0].line) == 31
    too_late = by_dtm(library, chess.Board(ROOK_MATE.format(70)))
    assert (too_late.solutions, too_late.result) == ([], Outcome.UNSURE_WIN)


def test_a_pawn_move_saves_a_win_from_the_fifty_move_rule(library):
    ranking = by_dtm(library, chess.Board("8/8/8/8/8/k7/6P1/K7 w - - 99 90"))
    assert ranking.result == Outcome.WIN
    assert ranking.candidates(1)[0].from_square == chess.G2


def test_the_winner_avoids_a_third_repetition_and_the_loser_takes_it(library):
    start = "6k1/8/5K2/8/8/8/8/R7 w - - 0 1"
    best = by_dtm(library, chess.Board(start)).solutions[0].line[0]
    assert best.uci() == "a1h1"
    board = after(start, "Rh1 Kf8 Ra1 Kg8 " * 2)
    ranking = by_dtm(library, board)
    assert ranking.ranks[best].result == Outcome.DRAW
    assert ranking.result == Outcome.WIN
    drawing = board.pop()
    assert by_dtm(library, board).candidates(1) == [drawing]


def test_several_lines_come_with_their_exact_values(library):
    ranking = by_dtm(library, chess.Board("8/8/8/1k6/8/8/K5P1/8 w"), lines=3)
    assert [len(solution.line) for solution in ranking.solutions] == [55, 1, 1]


@pytest.mark.parametrize(
    ("fen", "pattern"),
    [
        ("8/8/8/1k6/8/8/K5P1/8 w", "K?vK.*"),
        (ROOK_MATE.format(68), "KRvK.*"),
    ],
)
def test_syzygy_wins_whichever_allowed_move_is_played(tmp_path, library, fen, pattern):
    folder, board, chance = copy_of_syzygy(tmp_path, pattern), chess.Board(fen), random.Random(1)
    while not (board.is_game_over() or board.is_repetition(3) or board.is_fifty_moves()):
        if board.turn == chess.WHITE:
            ranking = by_dtz(folder, board)
            assert ranking.result == Outcome.WIN
            board.push(chance.choice(ranking.candidates(1)))
        else:
            board.push(by_dtm(library, board).candidates(1)[0])
    assert board.is_checkmate()


def test_wdl_files_alone_keep_the_win_and_push_the_pawn_in_time(tmp_path):
    folder = copy_of_syzygy(tmp_path, "K?vK.rtbw")
    only_move = by_dtz(folder, chess.Board("8/8/8/1k6/8/8/K5P1/8 w")).candidates(1)
    assert only_move == [chess.Move.from_uci("a2b3")]
    pressed = by_dtz(folder, chess.Board("8/8/4K3/8/8/k7/6P1/8 w - - 60 90")).candidates(1)
    assert {move.from_square for move in pressed} == {chess.G2}


def test_syzygy_stops_when_time_is_up():
    folder, board = reference_data("syzygy"), chess.Board(ROOK_MATE.format(0))
    assert by_dtz(folder, board, lambda: True) is None
    looks = iter(range(1000))
    hurried = by_dtz(folder, board, lambda: next(looks) > board.legal_moves.count())
    assert hurried.result == Outcome.WIN
    assert chess.Move.from_uci("c6c5") not in hurried.candidates(1)


def test_bad_syzygy_files_are_named(tmp_path):
    path, warnings = copy_of_syzygy(tmp_path, "KRvK.rtbw") / "KRvK.rtbw", []
    sound = path.read_bytes()
    path.write_bytes(sound[:100])
    assert Syzygy([tmp_path], warnings.append).most_men == 0
    assert "KRvK.rtbw is truncated" in warnings[0]
    for damaged in (bytes(len(sound)), sound[:4] + b"\xff" * (len(sound) - 4)):
        path.write_bytes(damaged)
        with pytest.raises(FileError, match=r"KRvK\.rtbw"):
            by_dtz(tmp_path, chess.Board(ROOK_MATE.format(0)))


def test_a_path_may_hold_spaces_quotes_and_missing_folders(tmp_path):
    first, second, warnings = tmp_path / "three men", tmp_path / "four", []
    first.mkdir()
    second.mkdir()
    setting = f'"{first}"; {tmp_path / "gone"};;{second}'
    assert folders_in(setting, warnings.append) == [first, second]
    assert warnings == [f"there is no folder {tmp_path / 'gone'}"]
