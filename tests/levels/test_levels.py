import itertools
import math
import random
import subprocess
import sys
from concurrent.futures import Future

import chess
import chess.engine
import pytest

from plywise.books import Book, engine_with_book
from plywise.engine import Clock, Engine, Limits, SearchControl, Settings
from plywise.engine.playing import levels, preparation
from plywise.engine.playing.human.policy import shipped_policy, write_policy
from plywise.engine.playing.levels import handicap_of
from plywise.engine.rules import ending_by_rules
from plywise.engine.settings import FULL_STRENGTH, LEVEL_RATINGS

from support import PLYWISE

MIDDLEGAME = "r1bq1rk1/pp2bppp/2n1pn2/2pp4/3P1B2/2PBPN2/PP1N1PPP/R2QK2R w KQ - 0 8"
ATTACKED_QUEEN = "r1bqkb1r/pppp1ppp/2n2n2/4p2Q/4P3/2N5/PPPP1PPP/R1B1KBNR w KQkq - 4 4"
KNOWN = (900, 2000)


def choices(fen, seeds=range(1, 41), **settings):
    engine, moves = Engine(hash_mb=1, **settings), []
    for seed in seeds:
        engine.new_game()
        engine.configure(level_seed=seed)
        moves.append(engine.play(chess.Board(fen), Limits()).move.uci())
    return moves


def test_each_rating_sees_more_and_errs_less_than_the_last():
    assert len(LEVEL_RATINGS) == FULL_STRENGTH and Settings().rating is None
    assert Settings(level=10, limit_strength=True, elo=777).rating == 777
    handicaps = [handicap_of(rating, 100, KNOWN) for rating in LEVEL_RATINGS]
    for weaker, stronger in itertools.pairwise(handicaps):
        assert weaker.nodes < stronger.nodes and weaker.search_weight < stronger.search_weight
        assert weaker.temperature >= stronger.temperature


def test_the_search_takes_over_smoothly_above_the_policys_ratings():
    weights = [
        handicap_of(rating, 0, KNOWN).search_weight for rating in (1500, 2000, 2001, 2100, 3000)
    ]
    assert weights[:2] == [0, 0] and weights[2] < 0.1 < weights[3] and weights[4] > 100


def test_without_variety_the_likeliest_move_is_played():
    for rating in (500, 1500, 2500):
        chances = Engine(hash_mb=1).human_chances(chess.Board(MIDDLEGAME), rating)
        settings = {"limit_strength": True, "elo": rating, "level_variety": 0}
        assert set(choices(MIDDLEGAME, range(3), **settings)) == {next(iter(chances)).uci()}


def test_moves_are_drawn_as_often_as_the_policy_says(monkeypatch):
    monkeypatch.setattr(levels, "SEARCH_WEIGHT", {0: 0.0})
    chances = Engine(hash_mb=1).human_chances(chess.Board(), 1100)
    drawn = choices(chess.STARTING_FEN, range(1, 201), limit_strength=True, elo=1100)
    assert (len(chances), len(drawn)) == (20, 200)
    for move, chance in chances.items():
        spread = math.sqrt(len(drawn) * chance * (1 - chance))
        assert abs(drawn.count(move.uci()) - len(drawn) * chance) < 4 * spread + 1


def test_a_seed_repeats_the_choices_with_any_number_of_threads():
    moves = choices(MIDDLEGAME, range(1, 13), level=4)
    assert len(set(moves)) > 2
    assert choices(MIDDLEGAME, range(1, 13), level=4, threads=3) == moves


def test_a_weak_level_leaves_its_queen_hanging_more_often():
    def blunders(level):
        return sum(not move.startswith("h5") for move in choices(ATTACKED_QUEEN, level=level))

    assert blunders(0) > 2 and blunders(16) == 0


def test_the_weakest_level_mostly_takes_a_queen():
    hanging = "rnb1kbnr/pppp1ppp/8/4p3/4P2q/5N2/PPPP1PPP/RNBQKB1R w KQkq - 0 3"
    assert choices(hanging, level=0).count("f3h4") > 15


@pytest.mark.parametrize("tables", [True, False])
@pytest.mark.parametrize("piece", "QR")
def test_a_level_mates_a_bare_king(piece, tables):
    board, defender = chess.Board(f"8/8/8/4k3/8/8/8/1{piece}2K3 w"), Engine(hash_mb=1)
    level = Engine(hash_mb=1, limit_strength=True, elo=1400, endgame_tables=tables)
    while not ending_by_rules(board):
        board.push((level if board.turn else defender).play(board, Limits(depth=20)).move)
    assert board.is_checkmate()


def test_a_level_does_not_wait_on_the_clock_for_its_kernels(monkeypatch):
    Engine(hash_mb=1).prepare()
    monkeypatch.setitem(preparation._loaded, preparation.LEVELS, Future())  # never done
    messages = []
    engine, board = Engine(hash_mb=1, level=3, on_message=messages.append), chess.Board()
    assert not engine.prepare(0)
    assert engine.play(board, Limits(clock=Clock(1))).move in board.legal_moves
    assert messages == [levels.STILL_COMPILING]


def test_full_strength_loads_nothing_of_the_policy():
    script = "import sys, plywise.engine as e; e.Engine(hash_mb=1).prepare(); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout
    assert "playing.levels" in loaded and "playing.human" not in loaded


def test_analysis_is_never_weakened():
    weak, strong = Engine(hash_mb=1, level=0), Engine(hash_mb=1)
    board, limits = chess.Board(MIDDLEGAME), Limits(depth=6)
    assert weak.analyse(board, limits).lines == strong.analyse(board, limits).lines


def test_a_level_keeps_to_the_limits_and_reports_the_move_that_it_plays():
    engine, board, chance = Engine(hash_mb=1, level=0), chess.Board(MIDDLEGAME), random.Random(1)
    for seed in range(1, 21):
        engine.configure(level_seed=seed)
        allowed, reports, control = chance.sample(list(board.legal_moves), 3), [], SearchControl()
        if seed % 2:
            control.stop()
        limits = Limits(moves=allowed)
        result = engine.play(board, limits, on_progress=reports.append, control=control)
        assert result.move in allowed and reports[-1] == result
    assert engine.play(chess.Board("7k/8/6Q1/8/8/8/8/K7 b - - 0 1"), Limits()).move is None


def test_no_level_cuts_short_a_book_that_was_named():
    board = chess.Board()
    for move in ("e4", "e5"):
        board.push_san(move)
    engine = engine_with_book(hash_mb=1, level=0, book_file=str(Book().path))
    assert engine.play(board, Limits()).source == "book"


@pytest.mark.parametrize(("level", "source"), [(0, "search"), (10, "book")])
def test_weak_levels_leave_the_book_early(level, source):
    board, engine = chess.Board(), engine_with_book(hash_mb=1, book_variety=0)
    for _ in range(4):
        board.push(engine.play(board, Limits(depth=1)).move)
    engine.configure(level=level)
    assert engine.play(board, Limits()).source == source


def test_the_default_book_hides_neither_a_named_policy_nor_the_likeliest_move(tmp_path):
    write_policy(path := tmp_path / "a.policy", shipped_policy())
    for settings in ({"policy_file": str(path)}, {"level_variety": 0}):
        engine = engine_with_book(hash_mb=1, level=10, **settings)
        assert engine.play(chess.Board(), Limits()).source == "search"
        engine.configure(level=FULL_STRENGTH)
        assert engine.play(chess.Board(), Limits(depth=1)).source == "book"


def test_a_gui_gets_the_same_level():
    board, seeds = chess.Board(MIDDLEGAME), range(1, 6)
    with chess.engine.SimpleEngine.popen_uci(PLYWISE, timeout=240) as engine:
        engine.configure({"UCI_LimitStrength": True, "UCI_Elo": 700, "Skill Variety": 80})
        played = [
            engine.play(board, chess.engine.Limit(depth=9), game=seed, options={"Skill Seed": seed})
            for seed in seeds
        ]
    expected = choices(MIDDLEGAME, seeds, limit_strength=True, elo=700, level_variety=80)
    assert [each.move.uci() for each in played] == expected
