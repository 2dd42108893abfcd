"""Games in this process, through the line-by-line interface."""

import contextlib
import io
import sys
from types import SimpleNamespace

import chess
import chess.pgn
import pytest

from plywise.books import Book
from plywise.engine import Engine, FileError, PlywiseError, Settings
from plywise.protocols.terminal.play import game as game_module
from plywise.protocols.terminal.play.game import PlayedGame, read_time_control
from plywise.protocols.terminal.play.saved_games import (
    Autosave,
    GameSetup,
    games_folder,
    last_unfinished,
)
from plywise.protocols.terminal.play.session import COMMANDS, PlaySession

from support.terminal import typing_into as play

TWO = GameSetup(human=None)
FOOLS_MATE = "f3\ne5\ng4\nqh4"


@pytest.fixture(autouse=True)
def own_folders(tmp_path, monkeypatch):
    Engine(hash_mb=1).prepare()
    monkeypatch.chdir(tmp_path)


def session_of(setup=TWO, fen=chess.STARTING_FEN, resume=False):
    start = (setup.game_from(chess.pgn.Game.from_board(chess.Board(fen))), setup, Autosave())
    settings = Settings(hash_mb=1, own_book=True, book_seed=1, level_seed=1)
    return PlaySession(*(last_unfinished(print) if resume else start), settings)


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
    session = session_of(GameSetup())
    output = play(session, "undo\ne4\nNf3\nundo")
    assert "no move of yours" in output and "Took back Nf3 and" in output
    assert len(session.game.names) == 2
    assert [moves_of(game) for game in saved_games()] == [" ".join(session.game.names)]


def test_undo_while_the_engine_thinks_drops_its_move():
    session = session_of(
        GameSetup(level=20, move_time=600.0), "r3k3/pp6/8/8/8/8/PP6/R3K3 w - - 0 1"
    )
    session.handle("a3")
    session.advance()
    assert session.thinking
    session.handle("undo")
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
    setup = GameSetup(human=chess.BLACK, level=1, tc="5+60")
    before = session_of(setup)
    play(before, "Nf6")
    after = session_of(resume=True)
    assert (after.setup, after.game.board) == (setup, before.game.board)
    assert after.game.clock(chess.WHITE).remaining == pytest.approx(before.game.times[-1], abs=0.1)
    assert after.game.clock(chess.WHITE).remaining > 360


@pytest.mark.parametrize(
    ("notes", "cause"),
    [("{", "damaged"), ('{"version": 1, "tc": 5}', "damaged"), ('{"version": 3}', "newer")],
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
    session = session_of(GameSetup(level=0))
    output = play(session, "load r5k1/8/8/8/8/8/5PPP/6K1 b - - 0 1\nhint\neval\nmoves g8\nra1")
    for words in ("Hint: Ra1#", "Black can mate in 1", "Kf7 Kf8 Kg7 Kh7 Kh8", "You win, 0-1"):
        assert words in output


def test_the_engine_takes_a_draw_only_when_it_suits_it():
    assert "declines" in play(session_of(GameSetup(), "q6k/8/8/8/8/8/8/1K6 w - - 0 50"), "draw")
    assert "A draw" in play(session_of(GameSetup(), "7k/8/8/8/8/8/8/1K1Q4 w - - 0 1"), "draw")


def test_the_other_commands():
    session = session_of(GameSetup())
    output = play(session, "help\nbook\nlevel 21\nlevel 7\ngo\nflip\nhnit\n\x1b[2J\nquit\nnew")
    assert all(f"{name} " in output for name in COMMANDS)
    assert f"Book moves: {chess.Board().san(Book().moves(chess.Board())[0].move)}" in output
    assert "Choose a level" in output and "Did you mean hint" in output and "\x1b" not in output
    assert (session.setup.human, session.side) == (chess.BLACK, chess.WHITE)
    assert [game.headers["White"] for game in saved_games()] == ["Plywise, level 7"]


def test_a_program_that_dies_loses_no_game(tmp_path):
    script = tmp_path / "dies.py"
    script.write_text(
        "answers = {'uci': 'uciok', 'isready': 'readyok'}\n"
        "while not (line := input()).startswith(('go', 'quit')):\n"
        "    print(answers.get(line, ''), flush=True)\n"
    )
    session = session_of(GameSetup(engine=f'"{sys.executable}" "{script}" proto=uci'))
    output = play(session, "e4\ne5\ngo")
    assert output.count("Type go to try again") == 2 and "opponent's move" in output
    assert [moves_of(game) for game in saved_games()] == ["e4"]


def test_clocks(monkeypatch):
    now = [0.0]
    monkeypatch.setattr(game_module, "time", SimpleNamespace(perf_counter=lambda: now[0]))
    game = PlayedGame(chess.pgn.Game(), read_time_control("2/1+2"))
    for seconds, move in ((500, "e4"), (10, "e5"), (20, "Nf3")):
        now[0] += seconds
        game.play(game.board.parse_san(move))
    assert game.times == [62, 52, 62 - 20 + 2 + 60]
    now[0] += 51
    assert not game.ending_by_time()
    now[0] += 1
    assert game.ending_by_time().result == "1-0"
    game.take_back(2)
    assert [game.clock(color).remaining for color in (chess.WHITE, chess.BLACK)] == [62, 60]


@pytest.mark.parametrize("text", ["", "0", "fast", "5+", "999999"])
def test_bad_time_controls(text):
    with pytest.raises(PlywiseError, match="minutes"):
        read_time_control(text)


def test_a_pause_costs_no_time(monkeypatch):
    now = [0.0]
    monkeypatch.setattr(game_module, "time", SimpleNamespace(perf_counter=lambda: now[0]))
    session = session_of(GameSetup(human=None, tc="1"))
    for seconds, line in ((0, "e4"), (10, "pause"), (500, "e5"), (0, ""), (5, "e5")):
        now[0] += seconds
        session.advance()
        session.handle(line)
    assert session.game.times == [60, 45] and "is paused" in play(session, "")
    assert "No clock" in play(session_of(), "pause")


def test_redo_reverses_undo_until_another_move_is_made():
    session = session_of(GameSetup())
    session_moves = play(session, "redo\ne4\nNf3\nundo\nundo\nredo\nredo\nundo\nKe2\nredo")
    assert session_moves.count("nothing to play again") == 2 and "Played Nf3 and" in session_moves
    assert session.game.names[::2] == ["e4", "Ke2"]


@pytest.mark.parametrize("moves", ["1. e4 e5", "1.e4 e5 *", "e4 e5", '[White "A"] 1. e4 { hm } e5'])
def test_load_takes_moves(moves):
    session = session_of(GameSetup())
    assert "You play White" in play(session, f"load {moves}")
    assert session.game.names == ["e4", "e5"]


NOTED = """[Event "Club night"]
[Date "2001.02.03"]
[White "Ann"]
[Black "Zoë"]
[Result "1-0"]
[Mine "kept"]

{ Before. } 1. e4 $1 { Best by test. [%clk 5:00] } e5 ( 1... c5 { Sharper. } ) 2. Nf3 { Last. } 1-0
"""


def read_back(path):
    return chess.pgn.read_game(io.StringIO(path.read_text(encoding="utf-8")))


def test_load_then_save_keeps_names_comments_and_variations(tmp_path):
    (tmp_path / "in.pgn").write_text(NOTED, encoding="utf-8")
    play(session_of(), "load in\nsave same\nNc6\nsave longer\nundo\nundo\nsave shorter\nf4")
    original, same = read_back(tmp_path / "in.pgn"), read_back(tmp_path / "same.pgn")
    assert original.headers.items() <= same.headers.items()
    assert str(same.mainline()) == str(original.mainline()) and same.comments == ["Before."]
    expected = {"longer.pgn": "e4 e5 Nf3 Nc6", "shorter.pgn": "e4 e5"}
    games = {moves: read_back(tmp_path / name) for name, moves in expected.items()}
    play(session_of(resume=True), "d5")
    for moves, game in {**games, "e4 e5 f4 d5": saved_games()[0]}.items():
        assert moves_of(game) == moves and game.headers["Result"] == "*"
        assert all(words in str(game) for words in ("Zoë", "$1", "%clk 5:00", "Sharper.", "Last."))


def test_a_malformed_clock_is_passed_over_and_never_doubled():
    play(session_of(GameSetup(human=None, tc="5")), "e4\ne5")
    (path,) = games_folder().glob("*.pgn")
    path.write_text(path.read_text().replace("0:05:00", "0:05:1.2.3", 1))
    play(session_of(resume=True), "Nf3")
    assert path.read_text().count("%clk") == 3


@pytest.mark.parametrize(
    ("level", "line"), [(3, "Nf3"), (20, "Nf3"), (3, "draw"), (3, "hint"), (3, "eval")]
)
def test_no_score_or_line_is_shown_while_the_engine_thinks(level, line):
    middlegame = "r1bq1rk1/pp2bppp/2n1pn2/3p4/3P4/2NBP3/PP1N1PPP/R1BQ1RK1 w - - 0 12"
    with contextlib.closing(
        session_of(GameSetup(level=level, move_time=0.05), middlegame)
    ) as session:
        session.handle(line)
        if not session.thinking:
            session.advance()
        session.thinking.answer.result()  # so all news has come, and nothing is played yet
        assert session.thinking_summary() in ("Thinking", "Thinking (Ctrl-C: move now)")
