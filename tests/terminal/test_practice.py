"""`plywise practice`: the queue, its schedule and each kind of exercise."""

import datetime
import os
import random
import re
import shutil
import threading
from pathlib import Path

import chess
import pytest

from plywise.books.library.analyses import keep_review
from plywise.books.library.store import open_library
from plywise.books.practice import schedule
from plywise.books.practice.endings import ENDINGS
from plywise.books.practice.queue import todays_queue
from plywise.engine import Engine, Limits, Line, Score
from plywise.engine.analysis.analyst import mate_score
from plywise.engine.analysis.puzzles.log import PuzzleLog
from plywise.engine.analysis.review import Review, ReviewedMove
from plywise.engine.endgame.dtm.library import Library
from plywise.engine.storage.folders import data_folder
from plywise.protocols.terminal.practice.position import PositionExercise
from plywise.protocols.terminal.practice.session import PracticeSession

from support.released import FOLDERS, report_of, run
from support.terminal import terminal, typing_into

TODAY = datetime.date.today()
MISSED_MATE = "1. e4 e5 2. Qh5 Nc6 3. Bc4 Nf6 4. Qf3"


@pytest.fixture(autouse=True)
def quick(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(PositionExercise, "limits", Limits(nodes=2000))


def add_lines(text, color="white"):
    Path("lines.pgn").write_text(f"{text} *")
    run("repertoire add lines.pgn --color", color)


def puzzle_log():
    return PuzzleLog(data_folder() / "puzzles.jsonl", pytest.fail)


def due(kind, days=0, **more):
    with open_library() as library:
        day = TODAY + datetime.timedelta(days)
        return todays_queue(library, puzzle_log(), [], day, pytest.fail, [kind], **more).cards


def test_a_line_is_asked_move_by_move_and_only_what_was_missed_comes_back():
    add_lines("1. e4 {Best by test.} e5 (1... c5 2. c3) 2. Nf3 (2. Bc4) Nc6 3. Bb5")
    typed = "e4\nBc4\nd4\nNf3\nBb5\n\nBc4\n\nnext\nNf3\n\n"
    output = run("practice --only repertoire", typed=typed)
    for words in (
        "Due today: 5 repertoire moves.",
        "Best by test.",
        "Bc4 is in your repertoire too",
        "does not have d4 here",
        "The reply is Nc6",
        "Practice, 4 of 4",
        "You knew 3 of 4 at the first try.",
        "1 card left for today",
    ):
        assert words in output
    assert max(map(len, output.splitlines())) <= 80
    assert [card.move.move.uci() for card in due("repertoire")] == ["c2c3"]
    assert [card.move.move.uci() for card in due("repertoire", 1, new=0)] == ["g1f3"]
    assert len(due("repertoire", 30)) == 5
    run("repertoire remove --color white e4 e5")
    assert len(due("repertoire", 30)) == 2


def test_the_days_new_cards_are_few_and_of_both_colours():
    add_lines("1. e4 e5 2. Nf3 Nc6 3. Bb5 a6 4. Ba4 Nf6 5. O-O Be7 6. Re1 b5 7. Bb3")
    add_lines("1. d4 d5 2. c4 e6 3. Nc3 Nf6 4. Bg5 Be7 5. e3 O-O 6. Nf3 h6", "black")
    assert [card.move.color for card in due("repertoire")] == [True] * 5 + [False] * 5
    output = run("practice --only repertoire", typed="\n".join(["e4", "Nf3", "Bb5", "Ba4", "O-O"]))
    assert "You knew 5 of 5" in output and len(due("repertoire")) == 5
    assert len(due("repertoire", new=50)) == 8 == len(due("repertoire", 1))


def test_intervals_grow_with_success_and_only_a_days_first_try_counts():
    day, gaps = TODAY, []
    with open_library() as library:
        for is_solved in (True, True, True, False):
            following = schedule.record(library, ENDINGS[0], is_solved, day)
            assert schedule.record(library, ENDINGS[0], not is_solved, day) == following
            gaps.append((following - day).days)
            day = following
    assert 1 < gaps[0] < gaps[1] < gaps[2] and gaps[3] < gaps[1]


def test_the_puzzles_and_reviews_of_release_1_1_0_carry_over():
    shutil.copytree(FOLDERS["1.1.0"] / "data", data_folder())
    before, written = puzzle_log(), (data_folder() / "puzzles.jsonl").read_bytes()
    counts = report_of("practice --new 0")
    assert (counts["due"], counts["puzzles"]) == (1, 1)
    assert "Rd8# is right" in run("practice --only puzzles", typed="Rd8\n\n")
    after = puzzle_log()
    assert (after.rating, after.seen, after.failed) == (before.rating, before.seen, {})
    assert (data_folder() / "puzzles.jsonl").read_bytes().startswith(written)
    assert not due("puzzles") and [card.puzzle.name for card in due("puzzles", 9)] == [
        "Puzzle rook2"
    ]
    output = run("practice --only mistakes", typed="Nf6\nsolution\n")
    assert "You played 3... Nf6 here" in output and "Try again" in output
    assert re.search(r"The answer is 3\.\.\. ?g6", output)
    shutil.rmtree(data_folder() / "reviews")
    assert [card.played.uci() for card in due("mistakes", 1)] == ["g8f6"]


def analysed(white, black):
    """Both sides go wrong at the end, by scores that no engine is asked for."""
    Path("game.pgn").write_text(f'[White "{white}"]\n[Black "{black}"]\n\n{MISSED_MATE} *')
    run("library add game.pgn")
    with open_library() as library:
        game = next(iter(library.games()))
        lines = [Line(moves=(m,), score=Score(centipawns=0)) for m in game.board().move_stack]
        lines[5] = Line(moves=(chess.Move.from_uci("g7g6"),), score=Score(centipawns=0))
        lines[6] = Line(moves=(chess.Move.from_uci("h5f7"),), score=mate_score(1))
        lines.append(Line(moves=(), score=Score(centipawns=0)))
        moves = [
            ReviewedMove(board=game.board(ply), move=move, best=lines[ply], reply=lines[ply + 1])
            for ply, move in enumerate(game.board().move_stack)
        ]
        keep_review(library, game, Review(tuple(moves)), 1)


def test_only_the_players_own_mistakes_come_from_the_library():
    analysed("Ann", "Bob")
    assert not due("mistakes")
    run("profile --name Bob")
    assert [card.played.uci() for card in due("mistakes")] == ["g8f6"]
    run("profile --name Ann")
    output = run("practice --only mistakes", typed="hint\nQxf7\n\nQxf7\nreview\ndone\n\n")
    assert "Ann - Bob" in output and "You played 4. Qf3 here" in output
    assert output.count("Qxf7# is right") == 2 and "Next: 1 card, tomorrow." in output
    assert "Nothing is due today" in run("practice --only mistakes")
    run("profile --name Bob")  # the game was used up only for Ann
    assert len(due("mistakes", 1)) == 2


def test_a_full_disk_is_told_and_practice_goes_on():
    add_lines("1. e4 e5 2. Nf3")
    with open_library() as library:
        queue = todays_queue(library, puzzle_log(), [], TODAY, pytest.fail, ["repertoire"])
        library.database.execute("PRAGMA query_only = ON")
        tables = Library([], pytest.fail)
        session = PracticeSession(queue, library, puzzle_log(), tables, random.Random(), 1500)
        output = typing_into(session, "e4\nNf3\n")
    assert "Your progress is not being saved" in output and "Nf3 is right" in output
    assert len(due("repertoire")) == 2


def test_two_commands_at_once_lose_nothing():
    def practise(cards):
        with open_library() as library:
            for card in cards:
                schedule.record(library, card, True, TODAY)

    threads = [threading.Thread(target=practise, args=[c]) for c in (ENDINGS[:4], ENDINGS[:1:-1])]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert report_of("practice")["later"] == len(ENDINGS)


@pytest.mark.skipif(os.name == "nt", reason="needs a pseudo-terminal")
def test_on_a_small_screen_and_a_kill_keeps_every_answer():
    Engine(hash_mb=1).prepare()
    add_lines("1. e4 e5 2. Nf3")
    with terminal("practice", "--seed", 1) as screen:
        screen.expect("Your repertoire", "Practice, 1 of 3", "Due today", "solution")
        screen.send("e4\rNf3\r")
        screen.expect("Nf3 is right")
        screen.send("\r")
        screen.expect("Opposition", "to move and win", "Lead with the king")
        screen.child.kill(9)
    assert not due("repertoire") and len(due("endings")) == 2
