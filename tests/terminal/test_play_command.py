"""The real command, through pipes and through a pseudo-terminal of 80×24."""

import signal

import chess
import chess.pgn
import pytest
from click.testing import CliRunner

from plywise.cli import main
from plywise.engine import Engine, Limits

from support import installed_program, run_plywise
from support.terminal import terminal


def saved_game(folder):
    for path in folder.glob("data/games/*.pgn"):
        with path.open(encoding="utf-8") as file:
            return chess.pgn.read_game(file)
    return chess.pgn.Game()


def test_a_whole_game_against_the_easiest_level(tmp_path):
    helper = Engine(hash_mb=1)

    def is_our_turn():
        game = saved_game(tmp_path)
        return game.end().ply() >= plies or game.headers["Result"] != "*"

    flags = ["--level", 0, "--seed", 1, "--tc", 30, "--instant", "--no-resign"]
    with terminal("play", *flags) as screen:
        screen.expect("Welcome", "♜", "30:00", "Your move >")
        while (game := saved_game(tmp_path)).headers["Result"] == "*":
            board = game.end().board()
            plies = board.ply() + 2
            screen.send(f"{helper.play(board, Limits(nodes=5_000)).move}\r")
            screen.wait_until(is_our_turn)
        screen.expect("Checkmate", "You win, 1-0", "Game over >")
        screen.send("quit\r")
        screen.expect("The game is saved")
    assert game.end().board().is_checkmate()


def test_completion_history_and_resuming_after_a_kill():
    with terminal("play", "--two-players") as screen:
        screen.expect("White to move >")
        screen.send("nf\t")
        screen.expect("> Nf3")
        screen.send("\r")
        screen.expect("Zukertort", "Black to move >")
        screen.send("\x1b[A")
        screen.expect("Black to move > Nf3")
        screen.send("\r")
        screen.expect("no knight can reach f3")
        screen.send("d5\rc4\r")
        screen.expect("ti Opening")
        screen.child.kill(signal.SIGKILL)
    with terminal("play", "--resume", NO_COLOR="1", PYTHONIOENCODING="cp437") as screen:
        screen.expect("Welcome back", "2. c4", "[P]", "Black to move >")
        screen.send("\x04")
        screen.expect("plywise play --resume")
        assert screen.child.wait() == 0
        assert screen.raw.isascii() and b"38;5" not in screen.raw


def test_thinking_is_shown_and_ctrl_c_makes_the_engine_move():
    with terminal(
        "play", "--color", "black", "--level", "20", "--no-book", "--movetime", "9999"
    ) as screen:
        screen.expect("Thinking (Ctrl-C: move now)")
        screen.send("\x03")
        screen.expect("Plywise plays", "Your move >")
        assert screen.screen.display[1].startswith("1 ")
        screen.send("Nf6\r")
        screen.expect("Thinking")
        screen.send("\x04")
        screen.expect("plywise play --resume")
        assert screen.child.wait() == 0


def test_pipes_and_a_console_that_is_not_utf8():
    lines = "g3\r\n♘é\r\nfen\r\n"
    result = run_plywise("play", "--chess960", "0", stdin=lines, PYTHONIOENCODING="ascii")
    assert result.returncode == 0 and result.stdout.isascii() and "\x1b" not in result.stdout
    assert "B  B  Q  N  N  R  K  R" in result.stdout and "HFhf" in result.stdout


def test_a_pipe_brings_utf8_whatever_the_code_page():
    result = run_plywise("play", stdin="\ufeff♘f3\nfen\n", PYTHONIOENCODING="cp437")
    assert "/5N2/" in result.stdout


@pytest.mark.parametrize("program", ["stockfish", "fairymax"])
def test_facing_another_program_and_resuming(program, tmp_path):
    engine = f"{installed_program(program)} depth=2"
    CliRunner().invoke(main, ["play", "--engine", engine], input="Nf3\n")
    CliRunner().invoke(main, ["play", "--resume"], input="Ng1\n")
    game = saved_game(tmp_path)
    assert game.end().ply() == 4
    assert game.headers["Black"].lower().replace("-", "").startswith(program)


@pytest.mark.parametrize(
    "fen",
    [
        "rnbqkbnr/pppppppp/8/8/8/Q7/PPPPPPPP/RNBQKBNR w KQkq - 0 1",
        "4k3/8/8/8/8/P7/PPPPPPPP/4K3 w - - 0 1",
    ],
)
def test_whatever_can_be_played_can_be_resumed(fen, tmp_path):
    CliRunner().invoke(main, ["play", "--two-players", "--fen", fen], input="e4\n")
    result = CliRunner().invoke(main, ["play", "--resume"], input="e5\nKe7\n")
    assert result.exit_code == 0, result.output
    assert saved_game(tmp_path).headers["FEN"] == fen
    assert saved_game(tmp_path).end().ply() == 2


def test_continuing_a_file_leaves_it_alone(tmp_path):
    path = tmp_path / "game.pgn"
    path.write_text("1. f3 e5 2. g4 *")
    result = CliRunner().invoke(main, ["play", "--pgn", str(path), "--elo", "900"], input="Qh4\n")
    assert "You play Black against Plywise, Elo 900" in result.output
    assert "You win" in result.output and path.read_text() == "1. f3 e5 2. g4 *"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--resume"], "no unfinished game"),
        (["--level", "1", "--elo", "900"], "do not go together"),
        (["--engine", "plywise", "--variety", "100"], "--engine and --variety do not"),
        (["--engine", "plywise", "--no-resign"], "--engine and --no-resign do not"),
        (["--engine", "plywise", "--no-book"], "--engine and --no-book do not"),
        (["--two-players", "--variety", "0"], "--two-players and --variety do not"),
        (["--two-players", "--movetime", "1"], "--two-players and --movetime do not"),
        (["--fen", "8/8/8/8/8/8/8/8"], "kings"),
        (["--chess960", "960"], "0 to 959"),
        (["--tc", "soon"], "bad time control"),
        (["--pgn", "missing.pgn"], "cannot read"),
        (["--book", "missing.bin"], "cannot read"),
        (["--engine", "no-such-engine"], "cannot find"),
    ],
)
def test_bad_flags_name_their_cause(arguments, cause):
    result = CliRunner().invoke(main, ["play", *arguments], input="")
    assert result.exit_code and cause in result.output


def test_a_resumed_game_refuses_flags_for_an_opponent_that_it_lacks():
    CliRunner().invoke(main, ["play", "--two-players"], input="e4\n")
    result = CliRunner().invoke(main, ["play", "--resume", "--variety", "5"], input="")
    assert result.exit_code and "saved game's --two-players and --variety" in result.output
