"""The search through the public API, against minimax and the rules."""

import os
import subprocess
import sys
import threading

import chess
import pytest

from plywise.engine import Engine, Limits, PlywiseError, PositionError, SearchControl, jit
from plywise.engine.board.conversion import encode_move, position_from
from plywise.engine.board.position import Position
from plywise.engine.evaluation.weights_file import shipped_model
from plywise.engine.playing.guess import guess_line
from plywise.engine.search.aspiration import search_to_depth
from plywise.engine.search.driver import deepening
from plywise.engine.search.driver.clock import TimeBudget
from plywise.engine.search.driver.searcher import Searcher, new_transposition_table
from plywise.engine.search.driver.task import Task
from plywise.engine.search.evaluator import begin_line, evaluate
from plywise.engine.search.heuristics.exchange import gains_at_least
from plywise.engine.search.scores import MATE
from plywise.engine.search.state import Worker, position_at
from plywise.engine.search.transposition_table import entry_key, probe
from plywise.engine.search.tunables import EXCHANGE_VALUES

from support import reference_data
from support.boards import random_boards

MIDDLEGAME = "r1bq1rk1/pp2bppp/2n1pn2/3p4/2PP4/2N2N2/PP2BPPP/R1BQ1RK1 w - - 0 9"


@pytest.fixture
def engine():
    return Engine(hash_mb=4, endgame_tables=False)


def minimax(board, depth, judge, ply=0):
    if ply and (board.is_insufficient_material() or board.is_repetition(3)):
        return 0
    if depth == 0:
        return judge(board)
    scores = []
    for move in board.legal_moves:
        board.push(move)
        scores.append(-minimax(board, depth - 1, judge, ply + 1))
        board.pop()
    return max(scores, default=ply - MATE if board.is_check() else 0)


@pytest.mark.parametrize(
    ("board", "depth"),
    [
        *((board, 2) for board in random_boards(6)),
        (chess.Board("4k3/2p2p2/8/3p4/2P1n3/8/1P3P2/2B1K3 w - - 0 1"), 3),
        (chess.Board("7k/8/5K2/8/8/8/p7/1R6 w - - 0 1"), 4),
        (chess.Board("8/5k2/5p2/5P1p/6p1/6P1/5K1P/8 w - - 0 1"), 5),
    ],
)
def test_without_selectivity_the_value_is_minimax(board, depth):
    weights = shipped_model("network").for_kernels()
    searcher, judging = (Searcher(new_transposition_table(1), 1, weights) for _ in range(2))

    def judge(leaf):
        judging.set_root(leaf.copy(stack=False))
        begin_line(judging.workers[0].evaluator)
        return evaluate(judging.workers[0].evaluator, 0)

    searcher.shared.is_selective = False
    searcher.set_root(board)
    moves = [encode_move(board, move) for move in board.legal_moves]
    task = Task(moves, 1, Limits(depth=depth), TimeBudget(), SearchControl())
    assert searcher.run(task, lambda _: None)[0].score == minimax(board, depth, judge)


@jit.entry
def exchange_reaches(position: Position, move: int, threshold: int) -> bool:
    return gains_at_least(position, move, threshold)


def exchange_value(board, origin, target):
    """By playing out the captures, cheapest attacker first, ignoring pins."""
    board = board.copy(stack=False)
    victim = board.piece_type_at(target)
    if victim == chess.KING:
        return 100_000
    board.set_piece_at(target, board.remove_piece_at(origin))
    replies = board.attackers(not board.color_at(target), target)
    loss = exchange_value(board, min(replies, key=board.piece_type_at), target) if replies else 0
    return (EXCHANGE_VALUES[victim - 1] if victim else 0) - max(loss, 0)


def test_exchange_evaluation_matches_playing_it_out():
    for board in random_boards(150):
        position = position_from(board)
        for move in board.legal_moves:
            if not (move.promotion or board.is_castling(move) or board.is_en_passant(move)):
                value = exchange_value(board, move.from_square, move.to_square)
                assert exchange_reaches(position, encode_move(board, move), value)
                assert not exchange_reaches(position, encode_move(board, move), value + 1)


@pytest.mark.parametrize("threads", [1, 3])
def test_lines_are_legal_distinct_and_ordered(threads):
    engine = Engine(hash_mb=1, lines=3, threads=threads)
    for board in random_boards(25, seed=threads):
        before = board.copy()
        result = engine.analyse(board, Limits(depth=6))
        assert board == before and board.move_stack == before.move_stack
        assert len({line.moves[0] for line in result.lines}) == min(3, board.legal_moves.count())
        scores = [line.score.centipawns for line in result.lines]
        assert scores == sorted(scores, reverse=True)
        for line in result.lines:
            board.variation_san(line.moves)  # raises on an illegal move


@pytest.mark.parametrize(
    ("fen", "mate"),
    [
        ("7k/8/6K1/8/8/8/8/R7 w - - 0 1", 1),
        ("7k/8/6K1/8/8/8/8/R7 b - - 0 1", -1),
        ("kbK5/pp6/1P6/8/8/8/8/R7 w - - 0 1", 2),  # by zugzwang, so passing must not refute it
        ("4r2k/6pp/8/6N1/8/1Q6/6PP/5K2 w - - 0 1", 4),
    ],
)
def test_mates_have_exact_distances_and_whole_lines(engine, fen, mate):
    board = chess.Board(fen)
    line = engine.analyse(board, Limits(mate=abs(mate), nodes=10**6)).lines[0]
    assert line.score.mate == mate
    assert len(line.moves) == abs(2 * mate) - (mate > 0)
    assert board.variation_san(line.moves).endswith("#")


def test_a_depth_that_is_cut_short_claims_no_loss_that_another_move_delays(engine, monkeypatch):
    def find_a_mate_then_stop(worker, depth):
        is_finished = search_to_depth(worker, depth)
        if depth == 3:
            worker.root.score = -MATE + 4
        return is_finished and depth < 3

    monkeypatch.setattr(deepening, "search_to_depth", find_a_mate_then_stop)
    result = engine.analyse(chess.Board(MIDDLEGAME), Limits(depth=9))
    assert result.depth == 2 and abs(result.score.centipawns) < 300


def test_no_mate_is_claimed_that_is_faster_than_the_tables(engine):
    gaviota = pytest.importorskip("chess.gaviota")
    claims = 0
    with gaviota.open_tablebase(reference_data("gaviota")) as tables:
        for fen in ("8/8/8/8/8/2k5/7q/1K5R b", "8/8/8/8/8/1k6/7r/2K5 b", "k7/8/2K5/8/8/8/8/5BB1 w"):
            board = chess.Board(fen)
            while not board.is_game_over():
                result = engine.analyse(board, Limits(nodes=40_000))
                if result.score.mate:
                    plies = tables.probe_dtm(board)
                    assert plies * result.score.mate > 0 and abs(plies) <= 2 * abs(
                        result.score.mate
                    )
                    claims += 1
                board.push(result.move)
    assert claims > 10


def test_the_games_history_counts_towards_repetition(engine):
    board = chess.Board("6k1/8/8/8/8/8/8/1Q2K3 b - - 0 1")
    repeat = chess.Move.from_uci("b2b1")
    for move in ["g8h8", "b1b2", "h8g8"]:
        board.push_uci(move)
    assert engine.analyse(board, Limits(depth=4, moves=[repeat])).score.centipawns > 500
    for move in ["b2b1", "g8h8", "b1b2", "h8g8"]:
        board.push_uci(move)
    assert engine.analyse(board, Limits(depth=4, moves=[repeat])).score.centipawns == 0
    assert engine.analyse(board, Limits(depth=4)).move != repeat


@pytest.mark.parametrize(
    ("fen", "verdict"),
    [
        ("8/8/4k3/8/8/8/8/QK6 w - - 98 90", "+0.00"),
        ("7k/8/6K1/8/8/8/8/R7 w - - 99 90", "#1"),
        ("8/8/8/4k3/8/8/8/NK6 w - - 0 1", "+0.00"),
        ("7k/5Q2/6K1/8/8/8/8/8 b - - 0 1", "+0.00"),
        ("R6k/8/6K1/8/8/8/8/8 b - - 0 1", "#0"),
    ],
)
def test_draws_and_finished_games(engine, fen, verdict):
    assert str(engine.analyse(chess.Board(fen), Limits(depth=6)).score) == verdict


@jit.entry
def stored_depth(worker: Worker, halfmove_clock: int) -> int:
    """Of the position after the root's last move."""
    probe(
        worker.shared.table, entry_key(position_at(worker, 1).key, halfmove_clock), 1, worker.result
    )
    return worker.result.depth


def test_a_score_is_stored_only_for_its_stage_of_the_fifty_moves():
    searcher = Searcher(new_transposition_table(1), 1, shipped_model("network").for_kernels())
    board = chess.Board(MIDDLEGAME.replace("0 9", "57 60"))
    searcher.set_root(board)
    moves = [encode_move(board, chess.Move.from_uci("d1c2"))]
    searcher.run(Task(moves, 1, Limits(depth=6), TimeBudget(), SearchControl()), lambda _: None)
    found = [clock for clock in range(100) if stored_depth(searcher.workers[0], clock)]
    assert found == list(range(56, 64))


def test_each_search_draws_the_history_of_routes_towards_zero():
    searcher = Searcher(new_transposition_table(1), 1, shipped_model("network").for_kernels())
    board, routes = chess.Board(), jit.view(searcher.workers[0].history.quiet)
    routes[..., :2] = 4000, -4000  # no move takes these
    moves = [encode_move(board, move) for move in board.legal_moves]
    searcher.set_root(board)
    searcher.run(Task(moves, 1, Limits(depth=1), TimeBudget(), SearchControl()), lambda _: None)
    assert (routes[..., :2] == (3000, -3000)).all()


def test_limits_are_obeyed_and_repeat_after_a_new_game(engine):
    board, reports = chess.Board(MIDDLEGAME), []
    first = engine.analyse(board, Limits(nodes=20_000), on_progress=reports.append)
    assert 20_000 <= first.nodes < 20_100
    assert reports[-1].lines == first.lines
    engine.new_game()
    assert engine.analyse(board, Limits(nodes=20_000)).lines == first.lines
    assert engine.analyse(board, Limits(depth=5, nodes=10**9)).depth == 5
    assert engine.analyse(board, Limits(nodes=0)).move in board.legal_moves


@pytest.mark.parametrize("search", ["alphabeta", "mcts"])
def test_a_quiet_search_reports_only_its_answer(engine, search):
    engine.configure(search=search)
    depths = {}
    for quiet in (0, 3600):
        reports, control = [], SearchControl(quiet_seconds=quiet)
        engine.analyse(chess.Board(), Limits(depth=3), on_progress=reports.append, control=control)
        depths[quiet] = [report.depth for report in reports]
    assert depths == {0: [1, 2, 3], 3600: [3]}


def test_stop_ends_an_endless_search_from_any_thread(engine):
    def stop_from_elsewhere(progress):
        if progress.depth == 5:
            threading.Thread(target=engine.stop).start()

    assert engine.analyse(chess.Board(), Limits(), on_progress=stop_from_elsewhere).depth >= 5
    assert engine.analyse(chess.Board(), Limits(depth=7)).depth == 7


def test_an_exception_in_the_callback_leaves_the_engine_usable(engine):
    with pytest.raises(ZeroDivisionError):
        engine.analyse(chess.Board(), Limits(), on_progress=lambda _: 1 / 0)
    assert engine.analyse(chess.Board(), Limits(depth=3)).depth == 3


def test_bad_requests_are_refused(engine):
    with pytest.raises(PositionError):
        engine.play(chess.Board(None), Limits(depth=1))
    with pytest.raises(PlywiseError, match="threads must be from 1"):
        engine.configure(threads=0)


def test_the_guess_mates_and_does_not_hang_its_queen():
    for fen, sound in [
        ("7k/8/6K1/8/8/8/8/R7 w", {"a1a8"}),
        ("3k4/8/2p5/3p4/8/8/n7/Q2K4 w", {"a1a2"}),
    ]:
        board = chess.Board(fen)
        assert guess_line(board, list(board.legal_moves)).moves[0].uci() in sound


COUNT_NODES = """
import chess
from plywise.engine import Engine, Limits
for evaluation in ("network", "linear"):
    engine = Engine(hash_mb=1, evaluation=evaluation)
    for fen in ("r3k2r/1P3ppp/2n5/3pP3/1b6/2N2N2/5PPP/R3K2R w KQkq d6", "8/8/3k4/8/2p5/8/2PK4/8 w"):
        result = engine.analyse(chess.Board(fen), Limits(depth={depth}))
        print(result.nodes, result.lines)
"""


@pytest.mark.parametrize(
    ("switches", "depth"),
    [
        ({"NUMBA_DISABLE_JIT": "1"}, 6),
        ({"NUMBA_BOUNDSCHECK": "1", "NUMBA_CPU_NAME": "generic"}, 14),
    ],
)
def test_every_way_of_running_the_kernels_searches_the_same_tree(switches, depth):
    def output(environment):
        command = [sys.executable, "-c", COUNT_NODES.format(depth=depth)]
        return subprocess.check_output(command, env={**os.environ, **environment})

    assert output(switches) == output({})
