"""`plywise play` at the profile's rating, and as a player in the library."""

import collections
import random

import chess
import pytest

from plywise.books.library.imitation import Imitation
from plywise.books.library.store import open_library

from support.released import report_of, run

GAME = '[White "{}"]\n[Black "{}"]\n[Date "{}"]\n[WhiteElo "{}"]\n[BlackElo "{}"]\n\n{} *\n\n'
RIVAL = "O'Hara, Bob"


@pytest.fixture(autouse=True)
def library(tmp_path):
    games = [
        *(("Cy", RIVAL, 2020 + n, 2400, 1700 + n, "1. e4 a6 2. d4 h6 3. c4 a5") for n in range(3)),
        ("Cy", RIVAL, 2019, 2400, 1701, "1. e4 g5"),
        ("Cy", "Di", 2019, 2400, 9999, "1. e4 b5"),
        (RIVAL, "Cy", 2018, 1701, 2400, "1. Nh3 e5"),
    ]
    (tmp_path / "games.pgn").write_text("".join(GAME.format(*game) for game in games))
    run("library add", tmp_path / "games.pgn")


def test_their_moves_are_drawn_as_often_as_they_played_them():
    with open_library() as library:
        imitation = Imitation(library, "o'hara", lambda _: None)
    board, chance = chess.Board(), random.Random(1)
    assert imitation.move(board, chance).uci() == "g1h3"
    board.push_san("e4")
    drawn = collections.Counter(board.san(imitation.move(board, chance)) for _ in range(60))
    assert drawn.keys() == {"a6", "g5"} and drawn["a6"] > 2 * drawn["g5"]


def test_their_openings_and_then_their_rating_even_after_a_resume(tmp_path):
    (tmp_path / "start.pgn").write_text("1. d4 a6 *")
    output = run("play --movetime 0.05 --imitate OHara --pgn", tmp_path / "start.pgn", typed="e4\n")
    assert "Elo 1701" in output and "as O'Hara, Bob did, in 4 games with Black" in output
    assert "plays h6" in output
    output = run("play --resume", typed="c4\nNf3\n")
    assert "plays a5" in output and output.count("Plywise plays") == 2
    assert len(report_of("library find --player", RIVAL)["games"]) == 5


def test_other_flags():
    assert "no game of 'Eve'" in run("play --imitate Eve", status=1)
    assert "level 1." in run("play --imitate Cy --level 1")
    assert "no game of Di with White" in run("play --imitate Di --color black --level 1")
    assert "do not go together" in run("play --imitate Cy --two-players", status=2)


def test_the_profile_gives_the_level_and_the_name():
    run("profile --name Ann --rating 300")
    assert "against Plywise, Elo 500" in run("play --movetime 0.05", typed="e4\n")
    run("play --resume", typed="go\n")
    [game] = report_of("library find --player Ann")["games"]
    assert (game["white"], game["black"]) == ("Plywise, Elo 500", "Ann")
    assert "against Plywise, level 2" in run("play --level 2")
