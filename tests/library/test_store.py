"""What is added is kept once and whole, whatever happens to the command."""

import contextlib
import io
import sqlite3
import subprocess
import sys
import threading

import chess.pgn
import pytest

from plywise.books.library import adding, schema
from plywise.books.library.store import library_path, open_library
from plywise.engine.errors import FileError
from plywise.engine.files.pgn import read_games
from plywise.engine.files.text import TextFile

from support import reference_files
from support.library import game

NOTED = "1. e4 { [%clk 0:03:00] bold } 1... e5 $1 (1... c5 { sharp }) 2. Nf3"


def count():
    with open_library() as library:
        assert library.database.execute("PRAGMA integrity_check").fetchone() == ("ok",)
        assert all(library.pgn(each.id) for each in library.games())
        return library.games().count()


def rounds(numbers):
    return "".join(game(Round=number) for number in numbers)


def test_a_game_is_the_same_by_its_moves_players_date_and_round(add):
    add(game(Date="2024.03.05"))
    same = [
        game("1. e2e4 {other notes} e5", "0-1", Date="2024-3-5", Round="?", Event="Other"),
        game("1. e4 e5 resigns", Date="05.03.2024"),  # which the kernel leaves to the reader
    ]
    assert "0 games added, 2 there already" in add(*same)
    changes = [{"Date": "2024.03.06"}, {"Round": "2"}, {"White": "Ben"}, {"moves": "1. e4 e6"}]
    assert "4 games added" in add(*(game(**{"Date": "2024.03.05", **each}) for each in changes))


@pytest.mark.parametrize("ending", ["", " resigns"])
def test_export_gives_back_comments_clocks_and_variations(add, run, ending):
    add(game(NOTED + ending, Annotator="Zoë"))
    found = chess.pgn.read_game(io.StringIO(run("library", "export").stdout))
    first = found.next()
    assert (first.clock(), "bold" in first.comments[0]) == (180, True)
    assert (first.next().nags, first.variations[1].comments) == ({1}, ["sharp"])
    assert found.headers["Annotator"] == "Zoë"


def test_real_files_come_back_as_the_reader_reads_them(run, tmp_path):
    paths = [path for path in reference_files("pgn") if path.stat().st_size < 20_000]
    run("library", "add", *paths)
    exported = io.StringIO(run("library", "export").stdout)
    found = iter(lambda: chess.pgn.read_game(exported), None)
    originals = [each.game for path in paths for each in read_games(path)]

    def essence(each):
        return each.end().board().fen(), sum(len(node.comments) for node in each.mainline())

    assert set(map(essence, found)) == set(map(essence, originals))


def test_bad_games_and_files_cost_only_themselves_and_sources_stay(run, tmp_path):
    text = game("1. e4 e4 2. d4 d5") + game(Variant="Atomic") + game(Black="\x1b[2J")
    (path := tmp_path / "games.pgn").write_text(text)
    output = run("library", "add", tmp_path / "missing.pgn", path, status=1).output
    assert "1 game added, 2 skipped" in output
    assert "missing.pgn" in output
    assert "other work" in run("library", "export", path, status=1).output
    assert "library itself" in run("library", "export", "--force", library_path(), status=1).output
    assert (path.read_text(), count()) == (text, 1)
    assert "\x1b" not in run("library", "export").stdout + run("library", "find").stdout


def test_an_older_file_takes_the_steps_that_it_lacks(add, monkeypatch):
    steps = list(schema.MIGRATIONS)
    monkeypatch.setattr(schema, "MIGRATIONS", steps[:1])
    add(game())
    step = ["CREATE TABLE notes (white)", "INSERT INTO notes SELECT white FROM games"]
    monkeypatch.setattr(schema, "MIGRATIONS", [*steps, [*step, "SELECT no_column"]])
    with pytest.raises(FileError, match="no_column"):
        count()
    monkeypatch.setattr(schema, "MIGRATIONS", [*steps, step])
    for _ in range(2):
        with open_library() as library:
            assert library.database.execute("SELECT * FROM notes").fetchall() == [("Anna",)]
            assert library.database.execute("PRAGMA user_version").fetchone() == (len(steps) + 1,)
    monkeypatch.setattr(schema, "MIGRATIONS", steps)
    with pytest.raises(FileError, match="newer Plywise"):
        count()


def test_a_file_that_is_no_library_is_left_alone(run, data):
    data.mkdir()
    with contextlib.closing(sqlite3.connect(library_path())) as other:
        other.execute("CREATE TABLE recipes (name)")
    for content, cause in ((library_path().read_bytes(), "another"), (b"x" * 999, "not a data")):
        library_path().write_bytes(content)
        assert cause in run("library", "find", status=1).output
        assert library_path().read_bytes() == content


def test_a_full_disk_keeps_the_earlier_batches(tmp_path, monkeypatch):
    (path := tmp_path / "games.pgn").write_text(rounds(range(9000)))
    monkeypatch.setattr(adding, "BATCH", 1)
    counts = adding.AddedGames()
    with pytest.raises(FileError, match="disk is full"), open_library() as library:
        library.database.execute("PRAGMA max_page_count = 250")
        adding.add_file(library, TextFile(path), counts, pytest.fail)
    assert 0 < counts.new == count() < 9000


def test_a_kill_within_a_write_loses_only_that(add):
    add(rounds(range(3)))
    script = """if True:
        import os
        from plywise.books.library.store import open_library
        with open_library() as library, library.transaction():
            library.database.execute("PRAGMA cache_size = 1")
            library.database.execute("UPDATE texts SET pgn = zeroblob(100000)")
            library.database.execute("DELETE FROM games WHERE id = 2")
            os._exit(9)"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == 9
    assert "1 game added, 3 there already" in add(rounds(range(4)))
    with open_library() as library:
        assert library.pgn(1) == rounds([0])


def test_several_commands_create_and_fill_it_at_once(tmp_path):
    counts, start = [adding.AddedGames() for _ in range(4)], threading.Barrier(4)

    def fill(number):
        (path := tmp_path / f"{number}.pgn").write_text(rounds(range(50 * number, 200)))
        start.wait()
        with open_library() as library:
            adding.add_file(library, TextFile(path), counts[number], pytest.fail)

    threads = [threading.Thread(target=fill, args=[number]) for number in range(4)]
    for step in (threading.Thread.start, threading.Thread.join):
        list(map(step, threads))
    assert (count(), sum(each.new for each in counts)) == (200, 200)
    assert sum(each.known for each in counts) == 300


def test_a_slow_reader_does_not_hold_up_a_writer(add):
    add(rounds(range(3)))
    with open_library() as library:
        next(reading := iter(library.games()))
        assert "1 game added" in add(rounds([3]))
        assert len(list(reading)) == 2


def test_a_game_at_the_terminal_is_followed_as_it_is_resumed(run, find):
    run("play", "--two-players", stdin="e4\ne5\n")
    assert [(each["plies"], each["result"]) for each in find()] == [(2, "*")]
    run("play", "--resume", stdin="Qh5\nKe7\nQxe5\n")
    assert [(each["plies"], each["result"]) for each in find()] == [(5, "1-0")]


def test_a_damaged_saved_game_is_named_once_and_stays_in_the_library(run, find, data):
    run("play", "--two-players", stdin="e4\n")
    assert len(find()) == 1
    next(data.glob("games/*.pgn")).write_text("not a game")
    assert ["Passed over" in run("library", "find").output for _ in range(2)] == [True, False]
    assert len(find()) == 1


def test_a_file_without_a_readable_game_is_a_failure(run, tmp_path):
    (path := tmp_path / "games.pgn").write_text(game("1. e4 e4 2. d4 d5"))
    assert "could be read" in run("library", "add", path, status=1).output


def test_games_are_removed_all_or_none_with_their_players(add, run, find):
    add(game(), game(Black="Garbled"), game(Round=2))
    assert "no game 9" in run("library", "remove", 2, 9, status=1).output
    assert "Garbled" in run("library", "remove", 2, 3).output
    assert [each["id"] for each in find()] == [1]
    assert "no game of" in run("library", "find", "--player", "Garbled", status=1).output
    assert "1 game added" in add(game(Round=2))


def test_it_is_searched_where_no_file_can_grow(add):
    resource = pytest.importorskip("resource")
    add(rounds(range(3)))
    found = subprocess.run(
        [sys.executable, "-B", "-m", "plywise.cli", "library", "find"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0)),
        capture_output=True,
    )
    assert b"3 games." in found.stdout, found.stderr
    assert "1 game added" in add(rounds(range(4)))
