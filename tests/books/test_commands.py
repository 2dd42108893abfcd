import subprocess
from pathlib import Path

import chess
import chess.polyglot
import pytest
from click.testing import CliRunner

from plywise.books import Book, checking, growing
from plywise.books.polyglot import ENTRY, moves_in, write_book
from plywise.cli import main
from plywise.engine import Engine
from plywise.engine.files.outputs import locked
from plywise.engine.files.polyglot_keys import key_of, packed

from support import installed_program, reference_files

GAMES = """
[WhiteElo "2500"]
[BlackElo "1500"]
[Result "1-0"]

1. e4 e5 2. Nf3 Nc6 3. Bc4 Bc5 4. O-O 1-0

[WhiteElo "?"]
[Result "1/2-1/2"]

1. e4 (1. g4) c5 1/2-1/2

[Result "0-1"]

1. d4 d5 0-1

[Result "1-0"]

1. e4 e5 2. Ke3 Nc6 1-0

[Result "*"]

*
"""


def book(*arguments):
    return CliRunner().invoke(main, ["book", *map(str, arguments)], catch_exceptions=False)


def after(moves):
    board = chess.Board()
    for move in moves.split():
        board.push_san(move)
    return board


def weights_after(path, moves=""):
    """As python-chess reads them."""
    board = after(moves)
    with chess.polyglot.open_reader(path) as reader:
        return {board.san(entry.move): entry.weight for entry in reader.find_all(board)}


def weights_of(lines):
    """From each line's last move to its weight."""
    weights = {}
    for line, weight in lines.items():
        board = after(line)
        move = board.pop()
        weights.setdefault(key_of(board), {})[packed(board, move)] = weight
    return weights


@pytest.fixture
def build(tmp_path):
    def run(*flags, games=GAMES):
        (tmp_path / "games.pgn").write_text(games)
        return book("build", tmp_path / "games.pgn", "-o", tmp_path / "book.bin", *flags)

    return run


@pytest.mark.parametrize(
    ("flags", "first", "replies"),
    [
        ([], {"e4": 3}, {"c5": 1}),
        (["--weights", "1,1,1"], {"e4": 2, "d4": 1}, {"e5": 1, "c5": 1}),
        (["--weights", "1,1,1", "--min-games", 2], {"e4": 2}, {}),
        (["--weights", "1,1,1", "--min-rating", 2000], {"e4": 1}, {}),
        (["--depth", 1], {"e4": 5}, {}),
        (["--color", "black"], {}, {"c5": 1}),
    ],
)
def test_build_weighs_and_filters_moves(build, tmp_path, flags, first, replies):
    assert build(*flags).exit_code == 0
    assert weights_after(tmp_path / "book.bin") == first
    assert weights_after(tmp_path / "book.bin", "e4") == replies


def test_build_names_every_game_that_it_skips(build):
    result = build("--min-rating", 2000)
    assert "game 2 (line 8): neither player is rated 2000" in result.stderr
    assert "game 4 (line 19): illegal move '2. Ke3'" in result.stderr
    assert "game 5 (line 21): it has no moves" in result.stderr
    assert "1 games used, 4 skipped" in result.stdout


def test_a_build_that_finds_nothing_keeps_the_old_book(build, tmp_path):
    build()
    old = (tmp_path / "book.bin").read_bytes()
    assert build().exit_code == 0
    assert "depth was 30, and is 2" in build("--depth", 2).stderr
    assert "input 1 was" in build(games="1. d4 1-0").stderr
    result = build("--min-games", 99, "--force")
    assert result.exit_code == 1 and "no book was written" in result.stderr
    assert (tmp_path / "book.bin").read_bytes() == old
    assert book("build", tmp_path / "games.pgn", "-o", tmp_path / "games.pgn").exit_code == 1
    assert (tmp_path / "games.pgn").read_text() == GAMES


def test_build_accounts_for_every_reference_game(tmp_path):
    files = reference_files("pgn")
    result = book("build", *files, "-o", tmp_path / "all.bin", "--depth", 4)
    assert "1,383 games used, 4 skipped" in result.stdout
    assert result.stderr.count("it has no moves") == 4


def test_debians_polyglot_reads_our_book(build, tmp_path):
    polyglot = installed_program("polyglot")
    build("--weights", "1,1,1")
    command = [polyglot, "dump-book", "-bin", "book.bin", "-color", "white", "-out", "lines.txt"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    lines = (tmp_path / "lines.txt").read_text()
    assert "e4{67%} e5 2. Nf3{100%} Nc6 3. Bc4{100%} Bc5 4. O-O{100%}" in lines


def test_gnu_chess_book_reads():
    path = Path("/usr/share/games/gnuchess/book.bin")
    if not path.exists():
        pytest.skip("gnuchess-book is not installed")
    rows = book("show", "-b", path, "1.e4 e5 2.Nf3 Nc6 3.Bb5 a6 4.Ba4 Nf6").stdout.splitlines()
    assert rows[2].split()[0] == "O-O"
    content = path.read_bytes()
    keys = {content[start : start + 8] for start in range(0, len(content), 16)}
    assert f"{len(keys):,} positions" in rows[0]


def test_show_lists_shares_and_names_bad_input(build, tmp_path):
    build("--weights", "1,1,1")
    path = tmp_path / "book.bin"
    rows = book("show", "-b", path).stdout.splitlines()[2:]
    assert [row.split()[:2] for row in rows] == [["e4", "66.7%"], ["d4", "33.3%"]]
    assert "d5" in book("show", "-b", path, "--fen", after("d4").fen()).stdout.splitlines()[2]
    assert "no move" in book("show", "-b", path, "h4").stdout
    assert "illegal move '1... e4'" in book("show", "e4", "e4").stderr
    assert "not a Polyglot book" in book("show", "-b", tmp_path / "games.pgn").stderr


def test_a_resumed_growth_gives_the_same_book(tmp_path):
    whole, resumed = tmp_path / "whole.bin", tmp_path / "resumed.bin"
    for path, size in ((whole, 24), (resumed, 9), (resumed, 24)):
        assert book("grow", path, "--positions", size, "--nodes", 100).exit_code == 0
    assert Book(whole).positions == 24
    assert whole.read_bytes() == resumed.read_bytes()


def test_a_stopped_growth_goes_on_only_with_its_settings(tmp_path, monkeypatch):
    command, grow = ["grow", tmp_path / "a.bin", "--positions", 4], growing.grow

    def stopping(*arguments):
        yield next(grow(*arguments))
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(growing, "grow", stopping)
        assert book(*command, "--nodes", 10).exit_code == 130
    assert "nodes was 10, and is 20" in book(*command, "--nodes", 20).stderr
    assert "3 new" in book(*command, "--nodes", 10).stdout


def test_growth_keeps_the_books_moves_and_goes_deepest_along_the_best_line():
    weights = weights_of({"e4": 1000, "a3": 300})
    settings = growing.GrowthSettings(positions=16, plies=30, nodes=100, moves=1, margin=0)
    added = list(growing.grow(weights, Engine(hash_mb=1), settings))
    assert len(added) == 15 and len(moves_in(weights, chess.Board())) == 2

    def depth_after(first):
        board = after(first)
        while board.ply() < 30 and (moves := moves_in(weights, board)):
            board.push(next(iter(moves)))
        return board.ply()

    assert depth_after("e4") > depth_after("a3") > depth_after("h4") == 1


def test_growth_refuses_to_replace_a_file_that_is_no_book(tmp_path):
    (tmp_path / "games.pgn").write_text(GAMES)
    assert "not a Polyglot book" in book("grow", tmp_path / "games.pgn").stderr
    assert (tmp_path / "games.pgn").read_text() == GAMES


HANGS_THE_QUEEN = {"e4": 1, "e4 e5": 1, "e4 e5 Nf3": 1, "e4 e5 Nf3 Nc6": 1, "e4 e5 Nf3 Qh4": 1}


@pytest.mark.parametrize("judge", [None, "stockfish"])
def test_check_prunes_the_unsound_move_only(tmp_path, judge):
    path, sound = tmp_path / "book.bin", tmp_path / "sound.bin"
    write_book(path, weights_of(HANGS_THE_QUEEN))
    flags = ["--engine", installed_program(judge)] if judge else []
    result = book("check", path, "--nodes", 500, "--max-loss", 200, "-o", sound, *flags)
    assert "1. e4 e5 2. Nf3 Qh4" in result.stdout and "more than 2.00: 1" in result.stdout
    assert weights_after(sound, "e4 e5 Nf3") == {"Nc6": 1}
    assert (Book(sound).entries, Book(path).entries) == (4, 5)


def test_pruning_drops_what_it_cuts_off_and_keeps_what_it_never_reached():
    lines = {"e4": 1, "e4 e5 Nf3": 1, "e4 e5 Nf3 Nc6 Bb5": 1, "a3 a6 b3 b6 c3": 1}
    weights = weights_of(lines)
    places = checking.explore(weights, lambda: None)
    unsound = {(key, move) for key, moves in weights_of({"e4 e5 Nf3": 1}).items() for move in moves}
    assert checking.pruned(weights, places, unsound) == weights_of({"e4": 1, "a3 a6 b3 b6 c3": 1})


def test_a_check_resumes_from_its_saved_answers():
    weights, board = weights_of(HANGS_THE_QUEEN), after("e4 e5 Nf3")
    first = checking.Checker(Engine(hash_mb=1), "ours", 200)
    losses = list(first.losses(weights, board))
    first.save()
    second = checking.Checker(None, "ours", 200)
    second.load()
    assert list(second.losses(weights, board)) == losses and len(losses) == 2


def test_growing_and_checking_keep_every_record_that_they_do_not_understand(tmp_path):
    start, reply = chess.Board(), after("e4")
    records = [
        (0, 0x4050, 0x4740, 0x0A312E30),  # a header, in its order
        (0, 0x0A32, 0, 0),
        (key_of(start), packed(start, chess.Move.from_uci("e2e4")), 10, 77),
        (key_of(reply), packed(reply, chess.Move.from_uci("f7f5")), 0, 0),
    ]
    path, checked = tmp_path / "book.bin", tmp_path / "checked.bin"
    path.write_bytes(b"".join(ENTRY.pack(*each) for each in records))
    assert book("grow", path, "--positions", 4, "--nodes", 10).exit_code == 0
    assert book("check", path, "--nodes", 10, "--max-loss", 1000, "-o", checked).exit_code == 0
    assert [each for each in Book(path).records() if each in records] == records
    assert Book(path).positions == 4 and checked.read_bytes() == path.read_bytes()
    assert "--force" in book("check", path, "-o", path).stderr
    with locked(path):
        assert "another Plywise" in book("grow", path).stderr
