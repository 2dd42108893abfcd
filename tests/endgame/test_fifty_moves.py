"""Results that turn on the last ply before the fifty-move rule draws."""

import shutil

import chess
import chess.syzygy
import pytest

from plywise.engine import Engine, Limits
from plywise.engine.endgame.by_dtz import rank_by_dtz
from plywise.engine.endgame.dtm.library import Library, never
from plywise.engine.endgame.ranking import Outcome
from plywise.engine.endgame.report import report_on
from plywise.engine.endgame.rounding import ExactDistances
from plywise.engine.endgame.syzygy import Syzygy

from support import reference_data
from support.endgames import random_positions

HUNDRED_PLIES = "8/5K2/1k6/8/5N2/8/b7/b7 w - - 0 80"
SHALLOW = Limits(depth=3)


def folders():
    return [reference_data("syzygy"), reference_data("syzygy5")]


def syzygy_engine(**settings):
    path = ";".join(map(str, folders()))
    return Engine(hash_mb=1, syzygy_path=path, **settings)


@pytest.fixture
def oracle():
    with chess.syzygy.open_tablebase(folders()[0]) as tables:
        tables.add_directory(folders()[1])
        yield tables


def verdict(score):
    """1, 0 or -1, and None for a score that is only an estimate."""
    if score.mate is not None or abs(score.centipawns) > 19_000:
        return 1 if score.centipawns > 0 else -1
    return None if score.centipawns else 0


def at_clock(board, clock):
    board = board.copy()
    board.halfmove_clock = clock
    return board


def by_exact_dtz(oracle, board):
    """For an ending whose file counts plies."""
    dtz = oracle.probe_dtz(board)
    return 0 if not dtz or abs(dtz) + board.halfmove_clock > 100 else 1 if dtz > 0 else -1


def by_every_line(oracle, board):
    """From WDL alone, by trying every line up to the hundredth ply."""
    if board.is_checkmate():
        return -1
    if board.halfmove_clock >= 100 or not (wdl := oracle.probe_wdl(board)):
        return 0
    if not board.halfmove_clock:
        return int(wdl / 2)
    best = -1
    for move in list(board.legal_moves):
        board.push(move)
        best = max(best, -by_every_line(oracle, board))
        board.pop()
        if best == (wdl > 0):
            break
    return best


def test_five_men_agree_with_python_chess(oracle):
    ours, compared = Syzygy(folders(), pytest.fail), 0
    for name in "KBBvKN", "KPPPvK", "KRPPvK":
        for board in random_positions(name, 25):
            assert ours.wdl(board) == oracle.get_wdl(board), board.fen()
            if (dtz := oracle.get_dtz(board)) is not None:  # a promotion may need another table
                assert ours.dtz(board) == dtz, board.fen()
                compared += 1
    assert compared > 50


def test_a_win_on_the_hundredth_ply_is_a_win_for_both_sides_to_the_end(oracle):
    engine, board = syzygy_engine(), chess.Board(HUNDRED_PLIES)
    assert oracle.probe_dtz(board) == -100
    while board.piece_count() == 5:
        result = engine.play(board, Limits(depth=1))
        assert verdict(result.score) == (-1 if board.turn == chess.WHITE else 1), board.fen()
        board.push(result.move)
    assert len(board.move_stack) == 100 and oracle.probe_wdl(board) == -2


def test_every_line_is_scored_by_the_clock(oracle):
    engine, seen = syzygy_engine(lines=40), set()
    boards = [b for b in random_positions("KBBvKN", 30) if 1 < abs(oracle.probe_dtz(b)) < 99]
    for board in boards[:5]:
        for last_ply in 99, 100, 101:
            board = at_clock(board, last_ply - abs(oracle.probe_dtz(board)))
            for line in engine.analyse(board, Limits(depth=1)).lines:
                board.push(line.moves[0])
                expected = -by_exact_dtz(oracle, board)
                assert verdict(line.score) == expected, board.fen()
                seen.add(expected)
                board.pop()
    assert seen == {-1, 0, 1}


def test_the_search_sees_such_a_win_beyond_a_capture(oracle):
    engine, board = syzygy_engine(), chess.Board("8/5K2/1k6/8/5N2/8/R7/bb6 b - - 99 79")
    result = engine.play(board, SHALLOW)
    assert (result.move.uci(), verdict(result.score)) == ("b1a2", 1)


@pytest.mark.parametrize("name", ["KRvK", "KBNvK"])
def test_rounded_distances_are_settled_as_our_distances_to_mate_say(built_folder, name):
    """In these endings only mate ends the count. One's file is a ply short, the other's is not."""
    tables, seen = Syzygy(folders(), pytest.fail), 0
    own, syzygy = Engine(endgame_path=str(built_folder)), syzygy_engine(endgame_tables=False)
    boards = (b for b in random_positions(name, 1500) if 4 < abs(tables.dtz(b)) < 20)
    for board, _ in zip(boards, range(4), strict=False):
        mate = own.analyse(board, SHALLOW).score.mate
        plies, sign = (2 * mate - 1, 1) if mate > 0 else (-2 * mate, -1)
        for engine in own, syzygy:
            for last_ply, expected in (99, sign), (100, sign), (101, 0), (102, 0):
                late = at_clock(board, last_ply - plies)
                assert verdict(engine.analyse(late, SHALLOW).score) == expected, late.fen()
        seen += 1
    assert seen == 4


@pytest.mark.parametrize("name", ["KQvKR", "KRvKP", "KPvK"])
def test_the_last_plies_agree_with_a_search_of_every_line(oracle, name):
    engine, tables = syzygy_engine(endgame_tables=False), Syzygy(folders(), pytest.fail)
    boards = [b for b in random_positions(name, 200) if 1 < abs(tables.dtz(b)) < 4][:3]
    assert boards
    for late in (at_clock(board, clock) for board in boards for clock in (97, 98, 99)):
        expected = by_every_line(oracle, late)
        assert verdict(engine.analyse(late, Limits(depth=1)).score) == expected, late.fen()


@pytest.mark.parametrize(
    ("fen", "plies"),
    [
        ("8/8/8/1k6/8/8/K5P1/8 w", 19),
        ("8/8/8/1k6/8/1K6/6P1/8 b", 18),
        ("8/R3K3/6q1/5k2/8/8/8/8 b", 3),
    ],
)
def test_our_own_tables_find_the_last_moment_for_a_reset(built_folder, fen, plies):
    engine = Engine(hash_mb=1, endgame_path=str(built_folder))
    board = at_clock(chess.Board(fen), 100 - plies)
    winner = board.turn if plies % 2 else not board.turn
    assert verdict(engine.play(at_clock(board, 101 - plies), Limits(depth=1)).score) == 0
    while board.halfmove_clock:
        result = engine.play(board, Limits(depth=1))
        assert verdict(result.score) == (1 if board.turn == winner else -1), board.fen()
        board.push(result.move)
    assert len(board.move_stack) <= plies


@pytest.mark.parametrize(
    ("fen", "summary"),
    [
        ("8/8/2R5/3k4/8/8/8/1K6 w - - 69 80", "win"),
        ("8/8/2R5/3k4/8/8/8/1K6 w - - 70 80", "draw, by the fifty-move rule"),
        ("8/8/8/1k6/8/8/K5P1/8 w - - 81 80", "win"),
        ("8/8/8/1k6/8/8/K5P1/8 w - - 82 80", "draw, by the fifty-move rule"),
    ],
)
def test_a_probe_gives_the_result_under_the_rule(fen, summary):
    assert report_on(chess.Board(fen), Library([], pytest.fail)).summary.startswith(summary)


def test_out_of_time_no_win_is_claimed_that_the_clock_forbids():
    tables, board = Syzygy(folders(), pytest.fail), chess.Board("8/8/2R5/3k4/8/8/8/1K6 w - - 80 80")
    for allowed in range(1, 2 * board.legal_moves.count() + 5):
        looks = iter(range(1000))
        ranking = rank_by_dtz(
            tables,
            board,
            list(board.legal_moves),
            lambda: next(looks) > allowed,  # noqa: B023
        )
        assert not ranking or ranking.result == Outcome.UNSURE_WIN
    assert ExactDistances(tables, lambda: True).resets_within(board, 31) is None


def test_wdl_files_alone_do_not_take_a_ply_too_many_for_a_win(tmp_path, oracle):
    for folder in folders():
        for path in folder.glob("K[BN]*.rtbw"):
            shutil.copyfile(path, tmp_path / path.name)
    board = chess.Board("8/4k3/8/3bb3/1N6/8/8/3K4 b - - 0 1")
    assert (oracle.probe_wdl(board), oracle.probe_dtz(board)) == (1, 101)
    ranking = rank_by_dtz(Syzygy([tmp_path], pytest.fail), board, [*board.legal_moves], never)
    assert ranking.result == Outcome.UNSURE_WIN
