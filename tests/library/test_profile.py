"""`plywise profile`, and the commands that use it."""

import json

import chess
import pytest

from plywise.books.profile import Profile, profile_path

from support.library import game


def test_what_is_left_out_stays(run):
    run("profile", "--name", "Anna Müller", "--rating", 1450, "--alias", "AM")
    run("profile", "--lichess", "anna99", "--alias", "Anni")
    assert json.loads(run("profile", "--json").stdout) == {
        "name": "Anna Müller",
        "rating": 1450,
        "aliases": ["AM", "Anni"],
        "lichess": "anna99",
        "chesscom": "",
    }


@pytest.mark.parametrize("text", ["", "[]", '{"version": 1, "name": 3}', '{"version": 1, "x": 1}'])
def test_a_damaged_profile_is_named_and_can_be_cleared(run, data, text):
    data.mkdir()
    profile_path().write_text(text)
    assert "damaged" in run("profile", status=1).output
    assert "no profile" in run("profile", "--clear").output


@pytest.mark.parametrize(
    ("name", "white", "black", "side"),
    [
        ("Anna Müller", "Ben", "Mueller, Anna", chess.BLACK),
        ("Anna Müller", "Müller, A.", "Müller, Ben", chess.WHITE),
        ("Anna Müller", "Müller, Ben", "Anna", None),
        ("Anna", "Anna Muzychuk", "Anna99", chess.BLACK),
        ("Müller", "Ben", "Müller, Anna", chess.BLACK),
        ("Müller", "Müller, Ben", "Müller, Anna", None),
        ("Anna", "Plywise", "Player", chess.BLACK),
    ],
)
def test_the_players_side(name, white, black, side):
    assert Profile(name=name, lichess="anna99").side_in({"White": white, "Black": black}) is side


def test_play_takes_the_name_and_the_rating(run, find):
    run("profile", "--name", "Anna", "--rating", 1450)
    run("play", "--instant", stdin="e4\nresign\n")
    run("play", "--instant", "--level", 1, stdin="d4\nresign\n")
    assert {each["black"] for each in find("--mine")} == {"Plywise, Elo 1450", "Plywise, level 1"}
    assert {each["white"] for each in find()} == {"Anna"}


def test_review_and_explore_take_the_side(run, tmp_path):
    (path := tmp_path / "game.pgn").write_text(game())
    run("profile", "--name", "Ben")
    assert "h  g  f" in run("review", path, "--nodes", 50, "--ascii", stdin="quit\n").output
    assert "Ben as Black: 1 game" in run("explore", path, "--mine").output


def test_a_loaded_game_is_played_from_the_profiles_side(run, tmp_path):
    (path := tmp_path / "game.pgn").write_text(game(result="*"))
    play = ["play", "--instant", "--level", 0]
    assert "You play White" in run(*play, "--pgn", path).output
    run("profile", "--name", "Ben")
    assert "You play Black" in run(*play, "--pgn", path).output
    assert "Loaded. You play Black" in run(*play, stdin=f"load {path}\n").output
    assert "You play White" in run(*play, "--pgn", path, "--color", "white").output
