"""`plywise repertoire`, and lines from the review board."""

import io
import itertools
import json
import random
import shlex
from pathlib import Path

import chess
import chess.pgn
import chess.polyglot
import pytest

from plywise.books.library.store import open_library
from plywise.books.repertoire.pgn import moves_of_game
from plywise.books.repertoire.store import add_moves, read_repertoire
from plywise.engine.errors import FileError

from support.released import invoke, report_of, run
from support.terminal import piped

STUDY = """[Event "Study: Chapter 1"]

1. d4 {Our move. [%cal Gd2d4]} Nf6 (1... e6 2. c4 Nf6) (1... d5 2. c4 e6 3. Nc3) 2. c4 e6
3. Nc3 (3. Nf3 b6 4. g3) (3. e4? Nxe4) 3... Bb4 4. e3 *

[Event "Study: Chapter 2"]
[FEN "rnbqk2r/pppp1ppp/4pn2/8/1bPP4/2N1P3/PP3PPP/R1BQKBNR b KQkq - 0 4"]

4... O-O 5. Bd3 *
"""


@pytest.fixture(autouse=True)
def study(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("study.pgn").write_text(STUDY)


def games(*lines, white="Ann", black="Bob", name="games.pgn"):
    tags = f'[White "{white}"]\n[Black "{black}"]\n\n'
    Path(name).write_text("".join(f"{tags}{line}\n\n" for line in lines))
    return name


def departures(*arguments):
    found = report_of("repertoire check --no-engine", *arguments)["games"]
    return [(each["left_by"], each["ply"]) for each in found]


def stored(color=chess.WHITE):
    with open_library() as library:
        return read_repertoire(library, color).moves


def edges(text):
    """By python-chess alone."""
    file = io.StringIO(text)
    nodes = list(iter(lambda: chess.pgn.read_game(file), None))
    for node in nodes:
        nodes += node.variations
    return {(node.parent.board().epd(), node.move) for node in nodes if node.parent}


def test_adding_joins_lines_and_shows_conflicts_and_how_to_end_them():
    output = run("repertoire add study.pgn --color white")
    assert "Added 19 new moves" in output and "1 transposition" in output
    assert "3. e4 is marked as a mistake" in output and "no line from move 1" not in output
    assert "Conflict after 1. d4 Nf6 2. c4 e6: Nc3 or Nf3" in output
    assert "Added 0 new moves" in run("repertoire add study.pgn --color WHITE")
    assert "Removed 3 moves" in run(output.splitlines()[-1].replace("plywise", ""))
    assert "Conflict" not in run("repertoire show") and not stored(chess.BLACK)
    assert Path("study.pgn").read_text() == STUDY


def test_removing_keeps_what_another_line_reaches_and_refuses_a_mistyped_move():
    run("repertoire add study.pgn --color white")
    assert "illegal" in run("repertoire remove --color white 1.d4 Nf6 2.c5", status=1)
    assert "not in the White" in run("repertoire remove --color white e4", status=1)
    assert "Removed 3 moves" in run("repertoire remove --color white d4 Nf6")
    assert "1. d4 e6 2. c4 Nf6: Nc3 or Nf3" in run("repertoire show")


def test_a_chapter_that_no_line_reaches_can_be_exported_and_removed():
    Path("apart.pgn").write_text('[FEN "4k3/8/8/8/8/8/4P3/4K3 w - - 0 9"]\n\n9. Kd2 (9. Kf2) *')
    output = run("repertoire add apart.pgn --color white")
    assert "no line from move 1 reaches: 1" in output and "0 9" in run("repertoire export")
    assert "Removed 1 move" in run(" ".join(map(shlex.quote, shlex.split(output)[-6:][1:])))
    assert departures(games("1. e4 *")) == []


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("1. e4 e5", ("me", 1)),
        ("1. d4 Nf6 2. c4 g6", ("opponent", 4)),
        ("1. d4 e6 2. c4 Nf6 3. Nc3 Bb4 4. a3", ("me", 7)),
        ("1. c4 e6 2. d4 Nf6 3. Nf3 d5", ("opponent", 6)),  # a move order that it does not have
        ("1. d4 d5 2. c4 e6 3. Nc3 Be7 4. Nf3", ("opponent", 6)),  # past the end of a line
        ("1. d4 Nf6 2. c4 e6 3. Nc3 Bb4 4. e3 O-O 5. Nf3", ("me", 9)),
        ("1. d4 Nf6 2. c4", (None, None)),
    ],
)
def test_where_a_game_left_it_in_a_file_and_in_the_library(line, expected):
    run("repertoire add study.pgn --color white")
    assert departures(games(f"{line} *")) == [expected]
    run("library add games.pgn")
    assert departures("--player", "ann") == [expected]


def test_the_profile_says_which_side_is_mine():
    assert "Begin one" in run("repertoire check study.pgn", status=1)
    run("repertoire add study.pgn --color white")
    run("repertoire add --color black", games("1. e4 c5 2. Nf3 d6 *"))
    games("1. e4 e5 *")
    assert "which side is yours" in run("repertoire check games.pgn", status=1)
    assert departures("games.pgn", "--color", "black") == [("me", 2)]
    run("profile --name Ann")
    assert departures("games.pgn") == [("me", 1)]
    assert departures("games.pgn", "--player", "Bob") == [("me", 2)]
    assert "as you have White: 1" in run("repertoire check games.pgn --color black --no-engine")


def test_the_gaps_met_most_come_first_and_an_unsound_move_is_doubted():
    run("repertoire add --color white", games("1. d4 Nf6 (1... f5 2. Bh6) 2. c4 *"))
    games("1. d4 c5 1-0", "1. d4 d5 0-1", "1. d4 d5 2. c4 1/2-1/2", "1. d4 Nf6 2. Nf3 1-0")
    command = "repertoire check games.pgn --nodes 300 --max-loss 150"
    report = report_of(command)
    gaps = [(each["line"], each["games"], each["score"]) for each in report["gaps"]]
    assert gaps == [("1. d4 d5", 2, 0.25), ("1. d4 c5", 1, 1)]
    assert [each["line"] for each in report["forgotten"]] == ["1. d4 Nf6 2. Nf3"]
    assert report["doubts"][0]["line"] == "1. d4 f5 2. Bh6"
    output = run(command)
    assert "you left it with 2. Nf3, not c4" in output and "2. Bh6; it prefers" in output
    assert max(map(len, output.splitlines())) <= 80


def test_any_tree_comes_back_from_its_export():
    chance, game = random.Random(1), chess.pgn.Game()
    for _ in range(60):  # few moves, so that lines meet, and even go round in circles
        node = game
        for _ in range(chance.randrange(1, 9)):
            move = chance.choice(sorted(node.board().legal_moves, key=str)[:4])
            node = node.variation(move) if node.has_variation(move) else node.add_variation(move)
    Path("tree.pgn").write_text(f"{game}\n\n1. Nf3 Nf6 2. Ng1 Ng8 *")
    assert "0 transp" not in run("repertoire add tree.pgn --color black")
    run("repertoire export -o out.pgn")
    assert edges(Path("out.pgn").read_text()) == edges(Path("tree.pgn").read_text())
    before = stored(chess.BLACK)
    run("repertoire add out.pgn --color black")
    assert stored(chess.BLACK) == before


def test_the_book_has_my_moves_and_the_pgn_my_comments():
    run("repertoire add study.pgn --color white")
    assert "1. d4 { Our move. }" in run("repertoire export")
    run("repertoire export -o mine.bin")
    board, found = chess.Board(), []
    with chess.polyglot.open_reader("mine.bin") as book:
        for san in ["d4", "e6", "c4", "Nf6", "Nc3"]:
            found.append([board.san(each.move) for each in book.find_all(board)])
            board.push_san(san)
    assert found == [["d4"], [], ["c4"], [], ["Nc3", "Nf3"]]
    assert "without --force" in run("repertoire export -o study.pgn", status=1)


def test_what_is_no_repertoire_is_refused():
    Path("960.pgn").write_text(str(chess.pgn.Game.from_board(chess.Board.from_chess960_pos(1))))
    output = invoke("repertoire add 960.pgn --color white", status=1).output
    assert "not Chess960" in output and "no move to add" in output
    long = " ".join(itertools.islice(itertools.cycle(["Nf3", "Nf6", "Ng1", "Ng8"]), 300))
    output = run("repertoire add --color white", games("1. e4 -- 2. d4 *", f"1. {long} *"))
    assert "null move after 1. e4" in output and "cut after 200 plies" in output


def test_a_disk_that_fills_in_mid_file_leaves_the_repertoire_as_it_was():
    run("repertoire add study.pgn --color white")
    before, game = stored(), chess.pgn.read_game(io.StringIO(f"1. e4 e5 {{{'word ' * 9999}}} *"))
    with pytest.raises(FileError, match="full"), open_library() as library:
        library.database.execute("PRAGMA max_page_count = 1")
        add_moves(library, chess.WHITE, moves_of_game(game, chess.WHITE, pytest.fail))
    assert stored() == before


def test_adding_a_line_from_the_review_board():
    run("repertoire add study.pgn --color white")
    lines = "engine\nrepertoire\nd4 d5 Bf4\nrepertoire\nback\nrepertoire black\n"
    output = piped("review", chess.STARTING_FEN, "--nodes", 100, lines=lines)
    assert "First go to" in output and "Added 1 new move to your White" in output
    assert "2. Bf4 conflicts with 2. c4" in output
    assert [each.move.uci() for each in stored(chess.BLACK)] == ["d2d4", "d7d5"]
    assert json.loads(run("practice --json --only repertoire --new 99"))["due"] == 12
