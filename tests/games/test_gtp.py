"""The Go Text Protocol."""

import io
import subprocess

import pytest

from plywise.engine.games.go.session import LAG, GoClock, GoSession, GoSettings
from plywise.protocols.gtp import GtpEngine, serve

from support import installed_program, run_plywise

REQUIRED = "protocol_version name version known_command list_commands quit boardsize clear_board"
WALLS = [f"play {color} {x}{y}" for y in range(1, 8) for color, x in ("bD", "wE")]


def engine(*commands, **settings):
    player = GtpEngine(GoSession(GoSettings(seconds=1e6, iterations=800, seed=1, **settings)))
    for command in commands:
        assert player.respond(command).startswith("="), command
    return player


def ask(player, command):
    reply = player.respond(command)
    assert reply.endswith("\n\n") and "\n\n" not in reply[:-1]
    return reply.strip()


def test_a_session_through_the_real_command():
    script = "1 protocol_version\r\n\n# a comment\n2\tboardsize 5 # five\ngenmove B\nquit\nname\n"
    replies = run_plywise("gtp", "--iterations", 20, stdin=script).stdout.split("\n\n")
    assert [replies[0], replies[1], *replies[3:]] == ["=1 2", "=2 ", "= ", ""]
    assert replies[2][:2] == "= " and replies[2][2] in "ABCDE"


def test_stray_bytes_and_endless_lines_are_survived():
    replies = io.BytesIO()
    serve(
        GoSession(GoSettings()), io.BytesIO(b"\xff\xfe\n" + b"x" * 200_000 + b"\nna\0me"), replies
    )
    assert replies.getvalue() == b"? unknown command\n\n? line too long\n\n= Plywise\n\n"


def test_a_won_game_is_not_resigned_after_the_opponent_passes():
    player = engine("boardsize 3", "komi 0.5", "genmove b", "play w pass")
    assert ask(player, "genmove b") != "= resign"
    assert ask(player, "final_score") == "= B+8.5"


def test_white_is_compensated_for_a_handicap_as_gnu_go_counts_it():
    game = ["boardsize 7", "set_free_handicap B2 B6", "komi 0.5", *WALLS]
    player = engine(*game)
    assert ask(player, "final_score") == "= B+4.5"
    for command in "clear_board", *WALLS:
        ask(player, command)
    assert ask(player, "final_score") == "= B+6.5"
    command = [installed_program("gnugo"), "--mode", "gtp", "--chinese-rules"]
    script = "\n".join([*game, "final_score\n"])
    assert "= B+4.5" in subprocess.check_output(command, input=script, text=True)


def test_the_required_commands_are_known():
    player = engine()
    listed = ask(player, "list_commands")[2:].split("\n")
    assert {*REQUIRED.split(), "komi", "play", "genmove"} <= set(listed)
    assert {ask(player, f"known_command {name}") for name in listed} == {"= true"}
    assert ask(player, "known_command respond") == "= false"


@pytest.mark.parametrize(
    ("command", "reply"),
    [
        ("7 dance", "?7 unknown command"),
        ("boardsize 25", "? unacceptable size"),
        ("boardsize nine", "? syntax error"),
        ("komi nan", "? syntax error"),
        ("play b", "? syntax error"),
        ("play red A1", "? syntax error"),
        ("play b I1", "? syntax error"),
        ("play b K1", "? illegal move"),
        ("play w A2", "? illegal move"),
        ("play w A1", "? illegal move"),
        ("fixed_handicap 2", "? board not empty"),
        ("fixed_handicap 10", "? invalid number of stones"),
    ],
)
def test_a_failure_has_its_standard_text_and_changes_nothing(command, reply):
    player = engine("play b a2", "play BLACK B1")
    before = ask(player, "showboard")
    assert ask(player, command) == reply
    assert ask(player, "showboard") == before


@pytest.mark.parametrize("size", range(2, 10))
def test_a_free_handicap_is_placed_on_every_board(size):
    for wanted in 2, 3, size * size - 1:
        player = engine(f"boardsize {size}")
        status, *vertices = ask(player, f"place_free_handicap {wanted}").split()
        assert status == "="
        assert min(wanted, 4) <= len(set(vertices)) == len(vertices) <= wanted
        assert ask(player, "showboard").count("X") == len(vertices)
    for wanted in 1, size * size:
        player = engine(f"boardsize {size}")
        assert ask(player, f"place_free_handicap {wanted}") == "? invalid number of stones"


def test_undo_puts_captured_stones_back():
    player = engine("play w A1", "play b A2")
    before = ask(player, "showboard")
    ask(player, "play b B1")
    assert "O" not in ask(player, "showboard")
    ask(player, "undo")
    assert ask(player, "showboard") == before
    assert [ask(player, "undo") for _ in range(3)] == ["=", "=", "? cannot undo"]


def test_dead_stones_are_left_out_of_the_score():
    eyes = ["play w G2", "play w F2", "play w G6", "play w F6", "play w F4", "play w G4"]
    player = engine("boardsize 7", "komi 0.5", *WALLS, *eyes, "play b B2", "play b B6", "play w A4")
    assert ask(player, "final_status_list dead") == "= A4"
    assert ask(player, "final_score") == "= B+6.5"


def test_a_lost_game_is_resigned_only_if_allowed():
    lost = ("boardsize 7", "komi -50", *WALLS)
    assert ask(engine(*lost), "genmove w") == "= resign"
    assert ask(engine(*lost, "play b pass", resigns=False), "genmove w") == "= pass"


def test_time_is_shared_out_and_never_overdrawn():
    assert GoClock(300).allowance(30) == 10
    assert GoClock(0, 30, 10).allowance(30) == 3 - LAG
    clock = GoClock(1, 10, 2)
    clock.spend(3)
    assert clock.allowance(30) == 8 - LAG
    clock.spend(7)
    assert clock.allowance(30) == 5 - LAG
    player = engine("time_settings 600 0 0", "time_left b 0 0", "genmove b")
    assert player.session.mcts.seconds == 0.01
    assert not engine("time_settings 0 1 0").clocks


def ask_gnugo(commands):
    command = [installed_program("gnugo"), "--mode", "gtp", "--chinese-rules"]
    output = subprocess.run(
        command, input="\n".join(commands) + "\n", capture_output=True, text=True
    )
    return [reply.strip() for reply in output.stdout.split("\n\n")[:-1]]


def test_handicap_stones_go_where_gnu_go_puts_them():
    commands = [
        command
        for size in (5, 7, 8, 9, 12, 13, 19)
        for stones in range(1, 11)
        for command in (f"boardsize {size}", f"fixed_handicap {stones}")
    ]
    player = engine()
    for command, theirs in zip(commands, ask_gnugo(commands), strict=True):
        ours = ask(player, command)
        assert ours[0] == theirs[0] == "?" or set(ours.split()) == set(theirs.split()), command


def test_gnu_go_accepts_a_whole_game_and_ends_with_the_same_stones():
    player = GtpEngine(GoSession(GoSettings(iterations=30, seed=1, resigns=False)))
    ask(player, "boardsize 7")
    moves = []
    while moves[-2:] != ["pass", "pass"]:
        moves.append(ask(player, f"genmove {'bw'[len(moves) % 2]}")[2:])
    plays = [f"play {'bw'[number % 2]} {move}" for number, move in enumerate(moves)]
    *accepted, black, white = ask_gnugo(["boardsize 7", *plays, "list_stones b", "list_stones w"])
    assert set(accepted) == {"="}
    stones = ask(player, "final_status_list alive") + ask(player, "final_status_list dead")
    assert set(stones.replace("=", " ").split()) == set(f"{black} {white}".split()) - {"="}
