"""The Universal Game Interface: refused input, FEN, and chess as other programs write it."""

import contextlib
import re
import sys
from random import Random

import pytest

from plywise.engine.games.catalogue import load_game
from plywise.engine.strategies.matches import reached, read_moves
from plywise.protocols.arena.players.any_game.ugi_player import UgiPlayer
from plywise.protocols.arena.players.faults import ForfeitError
from plywise.protocols.serving.channel import LONGEST_COMMAND, Channel
from plywise.protocols.ugi.server import UgiEngine

BACK_RANK = "6k1/5ppp/8/8/8/8/8/R3K3 w - - 0 1"
ECHO = """
import sys
for line in sys.stdin:
    word = line.split()[0]
    if word == "position":
        print("info string", line.strip())
    print({"ugi": "ugiok", "isready": "readyok", "go": "bestmove a1a8"}.get(word, ""), flush=True)
"""


@pytest.fixture
def said(tmp_path):
    def answers(game, script, strategy="alphabeta,depth=1"):
        heard, spoken = tmp_path / "heard", tmp_path / "spoken"
        heard.write_text(script.replace(";", "\n"))
        with heard.open() as source, spoken.open("w") as sink:
            channel = Channel(source.fileno(), sink.fileno())
            UgiEngine(load_game(game), strategy, Random(1), channel, pytest.fail).serve()
        return spoken.read_text().splitlines()

    return answers


@pytest.mark.parametrize(
    "position",
    [
        *("", "nonsense", "startpos moves e2e5", "startpos moves 0000", "fen", "fen 8/8 w"),
        "fen 8/8/8/8/8/8/8/8 w - - 0 1",
        pytest.param("startpos" + " x" * LONGEST_COMMAND, id="too long"),
    ],
)
def test_all_that_a_host_waits_for_comes_after_a_bad_position(said, position):
    questions = "query p1turn;query gameover;query result;query nonsense;isready;go"
    lines = said("chess", f"position {position};{questions};position startpos;query p1turn")
    assert lines[0].startswith("info string")
    answers = [line for line in lines if not line.startswith("info string")]
    assert answers == [*["response none"] * 4, "readyok", "bestmove (none)", "response true"]


@pytest.mark.parametrize(
    ("position", "move"),
    [
        (BACK_RANK, "a1a8"),
        (f"{BACK_RANK} moves e1e2 g8h8", "a1a8"),
        ("7k/4P1pp/8/8/8/8/8/K7 w - - 0 1", "e7e8[qr]"),
        ("4rkr1/4p1p1/8/8/8/8/8/4K2R w K - 0 1", "e1g1|h1f1"),
    ],
)
def test_chess_takes_a_fen_and_answers_in_coordinates(said, position, move):
    (line,) = said("chess", f"position fen {position};go")
    assert re.fullmatch(f"bestmove ({move})", line)


@pytest.mark.parametrize(("rights", "castling"), [("K", "e1g1"), ("H", "e1h1")])
def test_castling_is_written_and_read_as_in_uci(rights, castling):
    game = load_game("chess")
    state = game.parse_state(f"4k3/8/8/8/8/8/8/4K2R w {rights} - 0 1")
    move = game.parse_action(state, castling)
    assert (game.action_name(state, move), game.protocol_name(state, move)) == ("O-O", castling)


def test_the_same_moves_from_another_fen_are_another_game(said):
    late = BACK_RANK.replace(" 0 1", " 99 80")
    script = "".join(f"position fen {fen} moves e1e2;query result;" for fen in (BACK_RANK, late))
    assert said("chess", script) == ["response none", "response draw"]
    game = load_game("chess")
    assert game.parse_state(late) != game.parse_state(BACK_RANK)


def test_a_game_without_a_fen_says_so(said):
    assert "has no FEN" in said("tree", "position fen 7/7/7 x")[0]


def test_a_limit_that_the_strategy_lacks_is_named(said):
    remark, move = said("tree", "go nodes 5 depth 2 wtime 100")
    assert remark.endswith("ignores: nodes wtime") and move.startswith("bestmove")


def test_a_depth_from_the_host_leaves_the_users_time_limit(said):
    assert said("tree,depth=50", "go depth 50", "minimax,seconds=0.01")[0].startswith("bestmove")


@pytest.mark.parametrize(
    ("spec", "moves", "position"),
    [
        ("chess", "e4 Nf6", "startpos moves e2e4 g8f6"),
        (f"chess,fen={BACK_RANK}", "Ke2 Kh8", f"fen {BACK_RANK} moves e1e2 g8h8"),
    ],
)
def test_as_a_host_it_sends_the_start_and_coordinates(spec, moves, position):
    game = load_game(spec)
    program = UgiPlayer(game, "echo", [sys.executable, "-c", ECHO], 1, 60)
    with contextlib.closing(program), contextlib.suppress(ForfeitError):
        program.new_game(1, steps := read_moves(game, moves))
        program.choose(reached(game, steps))
    assert program.last_words == f"position {position}"
