import dataclasses
import random

import chess
import chess.pgn
import numpy as np
import pytest

from plywise.engine import Engine, FileError, Limits
from plywise.engine.analysis.human_model import Findability, HumanModel
from plywise.engine.analysis.reviewing import review_game
from plywise.engine.playing.human.policy import POLICY, read_policy, shipped_policy, write_policy

CROWDED = [
    "R6R/3Q4/1Q4Q1/4Q3/2Q4Q/Q4Q2/pp1Q4/kBNN1KB1 w - - 0 1",  # 218 moves
    "qqqqqqqk/qqqqqqpp/qqqqqq2/8/8/QQQQQQ2/QQQQQQPP/QQQQQQQK w - - 0 1",
    "r3k2r/1P6/8/3pP3/8/8/6p1/R3K2R w KQkq d6 0 1",
]


@pytest.fixture(scope="module")
def engine():
    return Engine(hash_mb=1)


def after(moves, fen=chess.STARTING_FEN):
    board = chess.Board(fen)
    for move in moves.split():
        board.push_san(move)
    return board


def random_boards():
    chance = random.Random(1)
    for board in [*map(chess.Board, CROWDED), *map(chess.Board.from_chess960_pos, (7, 518, 900))]:
        while board.ply() < (120 if board.chess960 else 6) and any(board.legal_moves):
            yield board
            board.push(chance.choice(list(board.legal_moves)))


def test_the_legal_moves_share_all_the_chance(engine):
    for board in random_boards():
        chances = engine.human_chances(board, 1500)
        assert set(chances) == set(board.legal_moves)
        assert sum(chances.values()) == pytest.approx(1)
        assert list(chances.values()) == sorted(chances.values(), reverse=True)
    assert engine.human_chances(after("f3 e5 g4 Qh4"), 1500) == {}


def test_people_recapture_and_stronger_ones_see_more(engine):
    board = after("e4 e5 Nf3 Nc6 d4 exd4 Nxd4 Nxd4")
    assert engine.human_chances(board, 1200)[board.parse_san("Qxd4")] > 0.8
    board = after("e4 e5 Bc4 Nc6 Qh5")
    weak, strong = (engine.human_chances(board, each) for each in (900, 2400))
    assert weak[board.parse_san("Nf6")] > 2 * strong[board.parse_san("Nf6")]


def test_a_history_counts_only_if_it_leads_to_the_position(engine):
    honest, passed, edited = after("e4 e5 Nf3 Nc6"), after("e4 -- Nf3 Nc6"), after("e4 e5 Nf3 Nc6")
    edited.remove_piece_at(chess.A1)
    for board, counts in ((honest, True), (passed, False), (edited, False)):
        bare = engine.human_chances(board.copy(stack=False), 1500)
        assert (engine.human_chances(board, 1500) != bare) == counts


def test_a_named_policy_is_played_by_and_a_bad_one_changes_nothing(tmp_path):
    path, shipped = tmp_path / "flat.policy", shipped_policy()
    write_policy(path, dataclasses.replace(shipped, parameters=np.zeros_like(shipped.parameters)))
    engine = Engine(hash_mb=1, level=3, policy_file=str(path))
    with pytest.raises(FileError, match="cannot read"):
        engine.configure(level=4, policy_file=str(tmp_path / "missing"))
    assert (engine.settings.level, engine.settings.policy_file) == (3, str(path))
    assert set(engine.human_chances(chess.Board(), 1500).values()) == {1 / 20}
    assert engine.play(chess.Board(), Limits()).move


@pytest.mark.parametrize(
    ("details", "arrays", "cause"),
    [
        ({"ratings": [2000, 1000]}, {}, "out of range"),
        ({"ratings": None}, {}, "cannot be used"),
        ({}, {"of_move": np.zeros((3, 64), "f2")}, "do not fit"),
        ({}, {"output": np.full((1, 16), np.nan, "f2")}, "go beyond"),
    ],
)
def test_unusable_contents_are_refused(tmp_path, details, arrays, cause):
    write_policy(path := tmp_path / "a.policy", shipped_policy())
    good = POLICY.read(path)
    POLICY.write(path, good.details | details, good.arrays | arrays)
    with pytest.raises(FileError, match=cause):
        read_policy(path)


def test_a_review_tells_weak_play_from_strong_and_uses_the_players_rating(engine):
    """A level of 2700 has White against one of 700, in several games."""
    found, people = {chess.WHITE: [], chess.BLACK: []}, HumanModel()
    for seed in (1, 2, 3):
        board, choices = chess.Board(), []
        while board.ply() < 40 and not board.is_game_over():
            engine.configure(limit_strength=True, elo=2700 if board.turn else 700, level_seed=seed)
            choices.append((board.copy(), engine.play(board, Limits(nodes=500)).move))
            board.push(choices[-1][1])
        found[chess.WHITE] += choices[::2]
        found[chess.BLACK] += choices[1::2]
    strong, weak = (people.played_at(found[color]) for color in chess.COLORS)
    assert strong.rating - strong.error > weak.rating + weak.error
    assert people.played_at(found[chess.WHITE][:9]) is None

    game = chess.pgn.Game.from_board(after("e4 e5 Bc4 Nc6 Qh5 Nf6 Qxf7#"))
    game.headers["BlackElo"] = "1234"
    blunder = review_game(game, engine, Limits(nodes=2000)).moves[5]
    chance = engine.human_chances(after("e4 e5 Bc4 Nc6 Qh5"), 1250)[blunder.better[0]]
    assert blunder.findability == Findability(1250, round(chance, 4))
