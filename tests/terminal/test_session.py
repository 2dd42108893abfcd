"""Games in this process, through the line-by-line interface."""

import contextlib
import io
import sys
from types import SimpleNamespace

import chess
import chess.pgn
import pytest
from rich.console import Console

from plywise.books import Book
from plywise.engine import Engine, FileError, PlywiseError, Settings
from plywise.protocols.terminal import game as game_module
from plywise.protocols.terminal.board import BoardPicture, Look
from plywise.protocols.terminal.commands import COMMANDS, handle
from plywise.protocols.terminal.game import Game, read_time_control
from plywise.protocols.terminal.plain import play_plainly
from plywise.protocols.terminal.saved_games import Autosave, Terms, games_folder, last_unfinished
from plywise.protocols.terminal.screen import screen_rows
from plywise.protocols.terminal.session import Session

TWO = Terms(human=None)
FOOLS_MATE = "f3\ne5\ng4\nqh4"


@pytest.fixture(autouse=True)
def own_folders(tmp_path, monkeypatch):
    Engine(hash_mb=1).prepare()
    monkeypatch.setenv("PLYWISE_DATA_DIR", str(tmp_path / "data"))
    monkeypatch.chdir(tmp_path)


def session_of(terms=TWO, fen=chess.STARTING_FEN, resume=False):
    start = (terms.game_from(chess.Board(fen)), terms, Autosave())
    settings = Settings(hash_mb=1, own_book=True, book_seed=1, level_seed=1)
    return Session(*(last_unfinished(print) if resume else start), settings)


def play(session, lines):
    console = Console(file=io.StringIO(), width=80, color_system=None)
    with contextlib.closing(session):
        play_plainly(session, console, Look.of(console), io.StringIO(lines))
    return console.file.getvalue()


def saved_games():
    paths = games_folder().glob("*.pgn")
    return [chess.pgn.read_game(io.StringIO(path.read_text(encoding="utf-8"))) for path in paths]


def moves_of(game):
    return " ".join(node.san() for node in game.mainline())


@pytest.mark.parametrize(
    ("fen", "lines", "words", "result"),
    [
        (chess.STARTING_FEN, FOOLS_MATE, "Checkmate", "0-1"),
        (chess.STARTING_FEN, "nf3\nnf6\nng1\nng8\n" * 2, "three times", "1/2-1/2"),
        (chess.STARTING_FEN, "e4\nresign", "Black resigns. White wins", "1-0"),
        (chess.STARTING_FEN, "draw\ne4\ndraw\ndraw", "agree. A draw", "1/2-1/2"),
        ("7k/8/8/6Q1/8/8/8/K7 w - - 0 1", "Qg6", "Stalemate", "1/2-1/2"),
        ("7k/8/8/8/8/8/1q6/K7 w - - 0 1", "Kb2", "enough pieces", "1/2-1/2"),
        ("7k/8/8/8/8/8/R7/K7 w - - 99 80", "Rb2", "fifty moves", "1/2-1/2"),
    ],
)
def test_the_end_is_explained_and_saved(fen, lines, words, result):
    output = play(session_of(fen=fen), f"{lines}\nKa1")
    assert words in output and "The game is over" in output
    assert [game.headers["Result"] for game in saved_games()] == [result]


def test_undo_takes_back_a_move_of_each_side():
    session = session_of(Terms())
    output = play(session, "undo\ne4\nNf3\nundo")
    assert "no move of yours" in output and "Took back Nf3 and" in output
    assert len(session.game.names) == 2
    assert [moves_of(game) for game in saved_games()] == [" ".join(session.game.names)]


def test_undo_while_the_engine_thinks_drops_its_move():
    session = session_of(Terms(level=20, move_time=600.0), "r3k3/pp6/8/8/8/8/PP6/R3K3 w - - 0 1")
    handle(session, "a3")
    session.advance()
    assert session.thinking
    handle(session, "undo")
    play(session, "")
    assert session.game.names == []


def test_no_game_is_overwritten():
    play(session_of(), f"{FOOLS_MATE}\nundo\nd5\nnew\nc4")
    first, second = session_of(resume=True), session_of(resume=True)
    play(first, "c5")
    play(second, "e5")
    expected = ["c4 c5", "c4 e5", "f3 e5 g4 Qh4#", "f3 e5 g4 d5"]
    assert sorted(map(moves_of, saved_games())) == expected


def test_resume_restores_the_terms_and_the_clocks():
    terms = Terms(human=chess.BLACK, level=1, tc="5+60")
    before = session_of(terms)
    play(before, "Nf6")
    after = session_of(resume=True)
    assert (after.terms, after.game.board) == (terms, before.game.board)
    assert after.game.clock(chess.WHITE).remaining == pytest.approx(before.game.times[-1], abs=0.1)
    assert after.game.clock(chess.WHITE).remaining > 360


@pytest.mark.parametrize(
    ("notes", "cause"),
    [("{", "damaged"), ('{"version": 1, "tc": 5}', "damaged"), ('{"version": 2}', "newer")],
)
def test_resume_names_a_game_that_it_cannot_use(notes, cause):
    play(session_of(), "e4")
    next(games_folder().glob("*.json")).write_text(notes)
    warnings = []
    with pytest.raises(FileError, match="no unfinished game"):
        last_unfinished(warnings.append)
    assert cause in warnings[0]


def test_play_goes_on_when_it_cannot_be_saved(tmp_path):
    (tmp_path / "data").write_text("a file where the folder should be")
    session = session_of()
    assert "not being saved" in play(session, "e4\ne5")
    assert session.game.names == ["e4", "e5"]


def test_save_and_load(tmp_path):
    (tmp_path / "old.pgn").write_text("1. d4 *\n\n1. c4 e5 *\n\n1. e5 *\n")
    lines = "e4\nsave old\nsave my game\ne5\nsave my game\nload old.pgn 2\nfen\nload old 3\n"
    session = session_of()
    output = play(session, f"{lines}load old 4\nload missing\nload my game")
    for words in ("exists already", "4p3/2P5", "illegal move", "no game 4", "read missing"):
        assert words in output
    assert session.game.names == ["e4", "e5"]
    assert (tmp_path / "old.pgn").read_text().startswith("1. d4")


def test_advice_is_at_full_strength_and_for_the_right_side():
    session = session_of(Terms(level=0))
    output = play(session, "load r5k1/8/8/8/8/8/5PPP/6K1 b - - 0 1\nhint\neval\nmoves g8\nra1")
    for words in ("Hint: Ra1#", "Black can mate in 1", "Kf7 Kf8 Kg7 Kh7 Kh8", "You win, 0-1"):
        assert words in output


def test_the_engine_takes_a_draw_only_when_it_suits_it():
    assert "declines" in play(session_of(Terms(), "q6k/8/8/8/8/8/8/1K6 w - - 0 50"), "draw")
    assert "A draw" in play(session_of(Terms(), "7k/8/8/8/8/8/8/1K1Q4 w - - 0 1"), "draw")


def test_the_other_commands():
    session = session_of(Terms())
    output = play(session, "help\nbook\nlevel 21\nlevel 7\ngo\nflip\nhnit\n\x1b[2J\nquit\nnew")
    assert all(f"{name} " in output for name in COMMANDS)
    assert f"Book moves: {chess.Board().san(Book().moves(chess.Board())[0].move)}" in output
    assert "Choose a level" in output and "Did you mean hint" in output and "\x1b" not in output
    assert (session.terms.human, session.side) == (chess.BLACK, chess.WHITE)
    assert [game.headers["White"] for game in saved_games()] == ["Plywise, level 7"]


def test_a_program_that_dies_loses_no_game(tmp_path):
    script = tmp_path / "dies.py"
    script.write_text(
        "answers = {'uci': 'uciok', 'isready': 'readyok'}\n"
        "while not (line := input()).startswith(('go', 'quit')):\n"
        "    print(answers.get(line, ''), flush=True)\n"
    )
    session = session_of(Terms(engine=f'"{sys.executable}" "{script}" proto=uci'))
    output = play(session, "e4\ne5\ngo")
    assert output.count("Type go to try again") == 2 and "opponent's move" in output
    assert [moves_of(game) for game in saved_games()] == ["e4"]


def test_clocks(monkeypatch):
    now = [0.0]
    monkeypatch.setattr(game_module, "time", SimpleNamespace(perf_counter=lambda: now[0]))
    game = Game(chess.Board(), read_time_control("2/1+2"))
    for seconds, move in ((500, "e4"), (10, "e5"), (20, "Nf3")):
        now[0] += seconds
        game.play(game.board.parse_san(move))
    assert game.times == [62, 52, 62 - 20 + 2 + 60]
    now[0] += 51
    assert not game.ending_by_time()
    now[0] += 1
    assert game.ending_by_time().result == "1-0"
    game.take_back(2)
    assert [game.clock(colour).remaining for colour in (chess.WHITE, chess.BLACK)] == [62, 60]


@pytest.mark.parametrize("text", ["", "0", "fast", "5+", "999999"])
def test_bad_time_controls(text):
    with pytest.raises(PlywiseError, match="minutes"):
        read_time_control(text)


def test_without_colour_the_last_move_and_check_are_still_marked():
    board = chess.Board()
    for move in ("f3", "e5", "g4", "Qh4"):
        board.push_san(move)
    rows = [row.plain for row in BoardPicture(board, chess.BLACK).rows(Look(False, True))]
    assert rows[0] == "1  R  N  B !K! Q  B  N  R "
    assert rows[3].startswith("4 [q] P ") and "[.]" in rows[7]


@pytest.mark.parametrize("look", [Look(True, False), Look(True, True), Look(False, True)])
@pytest.mark.parametrize(("width", "height"), [(80, 22), (32, 10)])
def test_the_screen_fits_the_terminal(look, width, height):
    session = session_of(Terms(human=None, tc="90"))
    session.shows_bar = True
    for line in ("", "e4", "e5", "Nf3", "Nc6", "Bc4", "Nf6", "Nxe5", "moves", "help"):
        session.messages.clear()
        handle(session, line)
        rows = screen_rows(session, Console(width=width), look, height, ())
        assert len(rows) <= height
        assert max(row.cell_len for row in rows) <= width
        assert not look.ascii or all(row.plain.isascii() for row in rows)
