import dataclasses
import itertools
import random

import chess
import chess.engine
import pytest

from plywise.books import Book, engine_with_book
from plywise.engine import Engine, Limits, SearchControl, Settings
from plywise.engine.playing.levels import handicap_of
from plywise.engine.settings import FULL_STRENGTH, RANGES

from support import PLYWISE

MIDDLEGAME = "r1bq1rk1/pp2bppp/2n1pn2/2pp4/3P1B2/2PBPN2/PP1N1PPP/R2QK2R w KQ - 0 8"
POISONED_PAWN = "rnbqkbnr/pp3ppp/4p3/3p4/8/8/PPP2PPP/RNBQKBNR w KQkq - 0 5"


def choices(fen, seeds=range(1, 41), **settings):
    engine, moves = Engine(hash_mb=1, **settings), []
    for seed in seeds:
        engine.new_game()
        engine.configure(level_seed=seed)
        moves.append(engine.play(chess.Board(fen), Limits()).move.uci())
    return moves


def test_each_level_and_rating_sees_more_and_errs_less_than_the_last():
    least, most = RANGES["elo"]
    by_level = [Settings(level=level) for level in range(FULL_STRENGTH)]
    by_elo = [Settings(limit_strength=True, elo=elo) for elo in range(least, most + 1, 100)]
    for scale in (by_level, by_elo):
        for weaker, stronger in itertools.pairwise(map(handicap_of, scale)):
            assert weaker.nodes < stronger.nodes and weaker.noise > stronger.noise
    assert handicap_of(Settings()) is None
    assert handicap_of(dataclasses.replace(by_elo[0], level=10)) == handicap_of(by_level[0])


def test_a_seed_repeats_the_choices_with_any_number_of_threads():
    moves = choices(MIDDLEGAME, range(1, 13), level=4)
    assert len(set(moves)) > 2
    assert choices(MIDDLEGAME, range(1, 13), level=4, threads=3) == moves


def test_only_a_weak_level_grabs_a_defended_pawn():
    assert "d1d5" in choices(POISONED_PAWN, level=0)
    assert "d1d5" not in choices(POISONED_PAWN, level=12)


def test_the_weakest_level_still_takes_a_queen_and_mates_in_one():
    assert set(choices("6k1/5ppp/8/8/8/8/5PPP/R5K1 w - - 0 1", level=0)) == {"a1a8"}
    hanging = "rnb1kbnr/pppp1ppp/8/4p3/4P2q/5N2/PPPP1PPP/RNBQKB1R w KQkq - 0 3"
    assert choices(hanging, level=0).count("f3h4") > 20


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


def test_a_gui_gets_the_same_level():
    seed = choices(POISONED_PAWN, level=0).index("d1d5") + 1
    options = {"UCI_LimitStrength": True, "UCI_Elo": RANGES["elo"][0], "Skill Seed": seed}
    with chess.engine.SimpleEngine.popen_uci(PLYWISE, timeout=240) as engine:
        assert engine.options["Skill Level"].max == FULL_STRENGTH
        engine.configure({**options, "Hash": 1})
        played = engine.play(chess.Board(POISONED_PAWN), chess.engine.Limit(time=240))
    assert played.move.uci() == "d1d5"
