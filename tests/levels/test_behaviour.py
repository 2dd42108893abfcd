"""A level as an opponent in the terminal."""

import chess
import pytest

from plywise.engine import Engine, Score
from plywise.protocols.arena.clock import ChessClock, MoveLimits, TimeControl
from plywise.protocols.arena.players.player import Turn
from plywise.protocols.terminal.play import opponents
from plywise.protocols.terminal.play.behaviour import (
    reason_to_decline_draw,
    should_resign,
    thinking_time,
)
from plywise.protocols.terminal.play.level_advice import level_after
from plywise.protocols.terminal.play.saved_games import games_folder

from support.terminal import piped

HOPELESS = "6k1/5ppp/8/8/8/8/2PPPPPP/QRB2BK1 w - - 0 30"
DAWDLING = "c3\nd3\ne3\n"
MIDDLEGAME = chess.Board("r1bq1rk1/pp2bppp/2n1pn2/2pp4/3P1B2/2PBPN2/PP1N1PPP/R2QK2R w KQ - 0 8")


@pytest.fixture(autouse=True)
def own_data_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("PLYWISE_DATA_DIR", str(tmp_path))


def clock(seconds, increment=0):
    return ChessClock(TimeControl.parse(f"{seconds}+{increment}"))


def test_a_level_resigns_once_and_not_when_told_to_play_on():
    def resignations(*flags):
        lines = f"{DAWDLING}undo\nf3\n"
        return piped("play", "--fen", HOPELESS, "--seed", 1, *flags, lines=lines).count(" resigns.")

    assert resignations("--level", 8) > 0
    assert resignations("--level", 8, "--no-resign") == 0
    assert piped("play", "--fen", HOPELESS, lines=f"{DAWDLING}undo\n").count("Plywise plays") == 3


def test_hope_lasts_while_there_is_a_reason():
    board, lost = chess.Board("6k1/5ppp/8/8/8/8/2PP1PP1/R5K1 w - - 0 30"), Score(centipawns=-900)
    for move in ("c3", "h6", "d3", "g6", "f3"):
        assert board.turn or not should_resign(Turn(board, MoveLimits()), lost, 1500)
        board.push_san(move)
    turn = Turn(board, MoveLimits())
    assert should_resign(turn, lost, 1500)
    assert not should_resign(turn, lost, 800)
    assert not should_resign(turn, Score(centipawns=0), 1500)
    assert not should_resign(turn, Score(centipawns=-31998, mate=-1), 1500)
    assert not should_resign(Turn(board, MoveLimits(), clock(60), clock(5)), lost, 1500)


@pytest.mark.parametrize(
    ("board", "lead", "clocks", "objection"),
    [
        (MIDDLEGAME, 0, (None, None), "there is much play left"),
        (MIDDLEGAME, 200, (None, None), "it likes its position"),
        (MIDDLEGAME, -200, (None, None), None),
        (chess.Board("r5k1/5ppp/8/8/8/8/5PPP/1R4K1 w"), 0, (None, None), None),
        (MIDDLEGAME, -200, (clock(200), clock(5)), "you are short of time"),
        (MIDDLEGAME, 200, (clock(5), clock(200)), None),
    ],
)
def test_draw_offers(board, lead, clocks, objection):
    assert reason_to_decline_draw(board, lead, *clocks) == objection


def test_hard_moves_take_longer_but_never_much_of_the_clock():
    untimed = Turn(MIDDLEGAME, MoveLimits(move_time=2))
    assert thinking_time(untimed, 0.99) < 0.1 < 1 < thinking_time(untimed, 0.2) < 2
    for seconds, increment in ((0.5, 0), (0.5, 30), (60, 0), (5400, 30)):
        turn = Turn(MIDDLEGAME, MoveLimits(), clock(seconds, increment))
        assert 0 < thinking_time(turn, 0) <= seconds / 20


def test_a_thought_is_cut_short_on_request(monkeypatch):
    def for_ever(*_):
        opponent.move_now()
        return thoughts.append(1) or 1e9

    thoughts, opponent = [], opponents.OwnEngine(Engine(hash_mb=1, level=5))
    monkeypatch.setattr(opponents, "thinking_time", for_ever)
    for opponent.takes_its_time in (False, True):
        assert opponent.play(Turn(MIDDLEGAME, MoveLimits())).move
        assert len(thoughts) == opponent.takes_its_time


def test_the_suggested_level_follows_the_results():
    assert level_after([(875 + 125 * n, 1) for n in range(4)]) == 7
    assert level_after([(500, 0)] * 3) == 0 and level_after([(3300, 1)]) == 20
    assert level_after([(500, 0), (500, 0), (2000, 1)]) == 12


def test_the_next_level_is_suggested_from_whole_saved_games():
    assert "try level" not in piped("play", "--fen", HOPELESS, lines="c3\nresign\n")
    assert "0 of 1 from your last game, try level 4" in piped(
        "play", "--level", 5, lines="e4\nresign"
    )
    (games_folder() / "stray.pgn").write_text("not a game")
    assert "try level 4: type level 4" in piped("play")
    assert "stay at level 4" in piped("play", "--level", 4)
