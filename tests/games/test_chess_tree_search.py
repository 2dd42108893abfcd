"""The engine with `search="mcts"`."""

import subprocess
import sys

import chess
import chess.engine
import pytest

from plywise.engine.engine import Engine
from plywise.engine.errors import PlywiseError
from plywise.engine.games.catalogue import load_game
from plywise.engine.limits import Clock, Limits, SearchControl

from support import PLYWISE

MIDDLEGAME = "r1bq1rk1/pp2bppp/2n1pn2/3p4/2PP4/2N2N2/PP2BPPP/R1BQ1RK1 w - - 0 9"
KNIGHT_FORK = "2q1k3/5ppp/8/8/4N3/8/5PPP/1R4K1 w - - 0 1"


def analyse(position, lines=1, control=None, on_progress=None, **limits):
    board = chess.Board(position) if isinstance(position, str) else position
    engine = Engine(search="mcts", hash_mb=1, lines=lines)
    result = engine.analyse(board, Limits(**limits), control=control, on_progress=on_progress)
    assert result.source == "search"
    for line in result.lines:
        board.variation_san(line.moves)  # raises if a move is illegal
    return result


def test_a_fork_is_found():
    result = analyse(KNIGHT_FORK, depth=8)
    assert (result.move.uci(), result.depth) == ("e4d6", 8)
    assert result.score.centipawns > 100


@pytest.mark.parametrize(
    ("fen", "mate"),
    [
        ("1r4k1/5ppp/8/8/8/8/4RPPP/4R1K1 w - - 0 1", 2),
        ("7k/p7/P5K1/8/8/8/7P/1R6 b - - 0 1", -1),
    ],
)
def test_a_mate_is_proven_with_its_whole_line_and_ends_the_search(fen, mate):
    result, board = analyse(fen), chess.Board(fen)
    for move in result.lines[0].moves:
        board.push(move)
    assert (result.score.mate, board.is_checkmate()) == (mate, True)


def test_a_node_limit_is_kept_and_repeats():
    first, second = (analyse(MIDDLEGAME, nodes=20_000) for _ in range(2))
    assert first.lines == second.lines
    assert 20_000 <= first.nodes < 22_000


def test_several_lines_come_from_the_allowed_moves_best_first():
    allowed = [chess.Move.from_uci(text) for text in ("a2a3", "c4d5", "f3g5", "c3d5")]
    lines = analyse(MIDDLEGAME, lines=3, depth=6, moves=allowed).lines
    assert {line.moves[0] for line in lines} == set(allowed[:3])
    scores = [line.score.centipawns for line in lines]
    assert scores == sorted(scores, reverse=True)


def test_a_third_repetition_is_a_draw():
    board = chess.Board("6k1/pp6/8/8/8/8/PP6/3QK3 b - - 0 1")
    for text in ["g8h8", "d1d2", "h8g8", "d2d1", "g8h8", "d1d2", "h8g8"]:
        board.push_uci(text)
    repeat = chess.Move.from_uci("d2d1")
    assert analyse(board, depth=3, moves=[repeat]).score.centipawns == 0
    assert analyse(board, depth=3).move != repeat


@pytest.mark.parametrize("contempt", [-50, 50])
@pytest.mark.parametrize("turn", "wb")
def test_contempt_is_what_a_draw_costs(contempt, turn):
    engine = Engine(search="mcts", hash_mb=1, contempt=contempt)
    board = chess.Board(f"1n2k3/p7/8/8/8/8/P7/1N2K3 {turn} - - 99 90")
    drawing = Limits(depth=4, moves=list(board.generate_legal_moves(board.knights)))
    assert engine.play(board, drawing).score.centipawns == -contempt
    assert engine.analyse(board, drawing).score.centipawns == 0


def test_a_search_for_a_mate_is_left_to_alpha_beta():
    board, limits = chess.Board("kbK5/pp6/1P6/8/8/8/8/R7 w - - 0 1"), Limits(mate=2, depth=20)
    found, usual = (
        Engine(search=search, hash_mb=1).analyse(board, limits) for search in ("mcts", "alphabeta")
    )
    assert (found.move.uci(), found.score.mate, found.nodes) == ("a1a6", 2, usual.nodes)


def test_pondering_ignores_the_clock_until_the_hit():
    control, empty = SearchControl(pondering=True), Clock(0)
    assert analyse(MIDDLEGAME, clock=empty).depth == 1

    def hit(result):
        if result.depth == 4:
            control.ponderhit()

    assert analyse(MIDDLEGAME, control=control, on_progress=hit, clock=empty).depth == 5


def test_a_stop_ends_an_endless_search_even_among_many_queens():
    control = SearchControl()
    queens = "kqqqqqqq/ppqqqqqq/8/8/8/8/QQQQQQPP/QQQQQQQK w - - 0 1"
    assert analyse(queens, control=control, on_progress=lambda _: control.stop()).depth <= 2


def test_hosts_choose_it_with_the_option_search():
    with chess.engine.SimpleEngine.popen_uci(PLYWISE, timeout=240) as engine:
        assert engine.options["Search"].var == ["alphabeta", "mcts"]
        engine.configure({"Search": "mcts"})
        info = engine.analyse(chess.Board(MIDDLEGAME), chess.engine.Limit(depth=4))
    assert tuple(info["pv"]) == analyse(MIDDLEGAME, depth=4).lines[0].moves
    with pytest.raises(PlywiseError, match="alphabeta or mcts"):
        Engine(search="best")


def test_the_usual_search_imports_none_of_this():
    script = """
import sys, chess
import plywise.protocols.uci.session
from plywise.engine.engine import Engine, Limits
Engine(hash_mb=1).play(chess.Board(), Limits(depth=1))
print([name for name in sys.modules if any(w in name for w in ("strategies", ".games", "monte"))])
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"


def test_the_chess_game_is_evaluated_for_white_whoever_moves():
    for turn in "wb":
        game = load_game(f"chess,fen=4k3/pppp4/8/8/8/8/PPPP4/3QK3 {turn}")
        white, black = game.evaluate(game.initial_state())
        assert white == -black > 0.5
