"""`plywise review`. Each mistake here is a mate, so no test depends on the evaluation."""

import io

import chess.pgn
import pytest

from support import run_plywise
from support.terminal import piped, terminal

SCHOLAR = """[White "Ann \x1b[2J"]
[Black "Player"]
[Result "1-0"]

1. e4 { [bold]Mine } e5 (1... c5) 2. Bc4 Nc6 3. Qh5 Nf6 4. Qxf7# 1-0

"""


@pytest.fixture
def pgn(tmp_path):
    (tmp_path / "game.pgn").write_text(SCHOLAR)
    return tmp_path / "game.pgn"


def review(*arguments, lines=""):
    return piped("review", "--depth", 3, *arguments, lines=lines)


def test_stepping_shows_the_book_the_opening_the_comments_and_the_reason(pgn):
    output = review(pgn, lines="next\n\nback\nend\nmistake back\nwhy\nmain\nsummary\ngoto 1\nfen")
    for words in (
        "Book: ",
        "King's Pawn Game",
        "[bold]Mine",
        "Variations from here: c5",
        "Blunder. Nf6 allows mate in 1 with Qxf7#.",
        "White mates, 1-0",
        "Middlegame",
        "4P3/8/PPPP1PPP/RNBQKBNR b",
    ):
        assert words in output
    assert "\x1b" not in output


def test_variations_are_saved_beside_the_game_and_its_review(pgn, tmp_path):
    saved = tmp_path / "saved.pgn"
    output = review(pgn, lines=f"goto 2\nBc5 Qh5\nd6\ndelete\nsave {pgn}\nsave {saved}")
    assert "exists already" in output and pgn.read_text() == SCHOLAR
    text = " ".join(saved.read_text().split())
    assert "( 2... Bc5 3. Qh5 )" in text and "( 1... c5 )" in text and "Nf6 $4" in text
    assert not (tmp_path / "data" / "reviews").exists()


def test_moves_after_the_end_are_a_variation_and_leaving_keeps_them(tmp_path):
    assert "Saved in" in review("1. e4 e5 1-0", lines="end\nNf3\nNc6")
    (path,) = (tmp_path / "data" / "reviews").iterdir()
    game = chess.pgn.read_game(io.StringIO(path.read_text()))
    assert game.end().ply() == 2 and "2. Nf3 Nc6" in str(game)


def test_retry_hides_the_answer_and_takes_any_move_that_is_good_enough():
    game = '[FEN "7k/8/8/8/8/8/8/K5R1 w"] 1. Rg8+ Kxg8'  # judged by the tables
    output = review(game, lines="retry white\nRg8\nRg7\nRb1\n\nretry black")
    retry = output[output.index("Mistake 1 of 1") :]
    assert "better" not in retry[: retry.index("Try again")].replace("Find a better", "")
    assert "Rg8+ allows Kxg8" in output[: output.index("Mistake 1")]
    assert "Rg7 allows Kxg7" in retry and retry.count("Try again.") == 2
    assert "Rb1 is good. So is" in retry and "You put right 0 of 1" in retry
    assert "marked no move of Black's" in retry


def test_a_fen_with_table_results():
    assert "Tables: White mates in 1" in review("7k/8/6K1/8/8/8/8/R7 w - - 0 1")


def test_choosing_from_a_list(pgn):
    pgn.write_text(SCHOLAR + '[White "Bad"]\n\n1. e5 *\n\n[White "Cy"]\n\n1. d4 *\n')
    output = review(pgn, lines="4\n2\nnobody\ncy\n\nend\nfen\ndone\nall")
    for words in ("3 games", "numbered 1 to 3", "illegal move", "No game has", "1 game.", "3P4"):
        assert words in output
    assert "3P4" in review(pgn, "--game", 3, lines="end\nfen")


def test_games_come_down_a_pipe_or_are_pasted():
    assert (
        "Nf6 allows mate in 1" in run_plywise("review", "-", "--depth", "3", stdin=SCHOLAR).stdout
    )
    for lines in (SCHOLAR, "1. e4 e5 2. Bc4 Nc6 3. Qh5 Nf6"):
        assert "Nf6 allows mate in 1" in review(lines=lines)


@pytest.mark.parametrize(
    ("subject", "cause"),
    [("missing.pgn", "cannot read"), ("1. e5", "illegal move"), ("8/8/8/8/8/8/8/8 w", "kings")],
)
def test_a_bad_subject_names_its_cause(subject, cause):
    assert cause in review(subject)


def test_null_moves_can_be_stepped_through():
    output = review(
        "1. e4 f6 2. Qh5+ -- 3. d4 (3. -- g6) g6", lines="\n\n\n\nd3\nwhy\nend\nretry both"
    )
    assert "No move can be made here" in output


def test_a_finished_game_offers_its_review_and_is_listed():
    output = piped("play", "--two-players", lines="f3\ne5\ng4\nQh4\nreview\ndone\nundo")
    assert "Type review" in output and "g4 allows mate in 1 with Qh4#." in output
    assert "Took back Qh4#" in output and "2 games" in review()


def test_keys_and_the_mouse_on_the_full_screen(pgn):
    with terminal("review", pgn, "--depth", 3, "--color", "white") as screen:
        screen.expect("Review >", "Ann", "%")
        screen.send("\x1b[F\x1b[A")  # End, Up
        screen.expect("Nf6 allows mate in 1", "#1 Qxf7#")
        screen.click(column=34, row=15)  # g1
        screen.click(column=29, row=11)  # f3
        screen.expect("Variation: 4. Nf3")
        screen.send(" " + "\x1b[C" * 2 + "\x1b[A" * 5)  # the cursor, from e2
        screen.send("\r\x1b[B\r")  # g7 to g6
        screen.expect("Variation: 4. Nf3 g6")
        screen.send("\x04")
        screen.expect("Saved in")
