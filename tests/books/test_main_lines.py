"""The kernel reads what python-chess and the general reader read."""

import gzip
import io
import random

import chess.pgn
import chess.polyglot
import numpy as np
import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

from plywise.books import building, sorted_runs
from plywise.cli import main
from plywise.engine.files import text
from plywise.engine.files.pgn.main_lines import kernel, reading
from plywise.engine.files.pgn.main_lines.reading import read_main_lines
from plywise.engine.files.polyglot_keys import packed

from support import reference_files

SPECIAL = [
    "1. e4 e6 2. e5 Qh4 3. Ke2 Qh5+ 4. Kd3 a6 5. Kd4 a5 6. Kc4 a4 7. Kb5 Ra6 8. a3 d5 9. h3 *",
    "1. e4 d5 2. e5 f5 3. exf6 Nc6 4. fxg7 Be6 5. gxh8=N Qd6 6. Nf3 O-O-O 7. Be2 a6 8. 0-0 *",
    "1. Nf3 Nf6 2. Ng1 Ng8 3. Nf3 Nf6 4. Ng1 Ng8 5. e2e4 g8f6 *",
    "1. e4 e5 2. Nc3 Bb4 3. d3 a6 4. Ne2 (4. a3 { ) } (4. h3)) 4... h6 $1 5. Nf4!? 1/2-1/2",
]


def random_games(count):
    chance = random.Random(1)
    for _ in range(count):
        board = chess.Board()
        while board.ply() < 200 and (moves := list(board.legal_moves)):
            board.push(chance.choice(moves))
        yield f"{chess.Board().variation_san(board.move_stack)} {chance.choice(['1-0', '0-1'])}"


def tagged(games):
    return "".join(
        f'[Event "é"]\n[WhiteElo "2{n:03}"]\n\n{each}\n\n' for n, each in enumerate(games)
    )


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("lines") / "games.pgn"


def read(path, plies):
    batches = list(read_main_lines(path, plies))
    games, moves = (
        np.concatenate([getattr(b, name) for b in batches]) for name in ("games", "moves")
    )
    left_out = [str(r) for b in batches for r in b.remarks if isinstance(r, reading.Unreadable)]
    return games.tolist(), moves.tolist(), left_out


def read_without_the_kernel(path, plies):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(kernel, "skim", lambda _: None)
        return read(path, plies)


def test_the_kernel_alone_reads_plain_games_as_python_chess_does(path, monkeypatch):
    content = tagged([*SPECIAL, *random_games(15)])
    path.write_text(content, encoding="utf-8")
    monkeypatch.setattr(reading, "record_of", None)
    monkeypatch.setattr(text, "BLOCK", 4096)
    games, moves, _ = read(path, 255)
    expected, stream = [], io.StringIO(content)
    for number, (found, line, result, rating, *_) in enumerate(games, 1):
        game, rows = chess.pgn.read_game(stream), {}
        assert (found, line, rating) == (number, 5 * number - 4, 1999 + number)
        assert reading.RESULTS[result] == game.headers["Result"] and not game.errors
        board = game.board()
        for move in game.mainline_moves():
            rows.setdefault((chess.polyglot.zobrist_hash(board), packed(board, move)), board.ply())
            board.push(move)
        expected += [(*place, ply) for place, ply in rows.items()]
    assert len(games) == 19 and moves == expected


PIECES = [
    *'{}()[];%*"\n\0é', "\n\n", "1.", "\n1. d4", "1-0", "0-1", "1/2", "--", "Nf3", "bb5", "Sf3",
    "e8", "O-O", "x", "$9", '\n[Event "a"]\n', '\n[result "0-1"]\n', '\n[WhiteElo "12?"]\n',
    '\n[Variant "Atomic"]\n', '\n[FEN "4k3/8/8/8/8/8/4P3/4K3 w - - 0 1"]\n', "{\n[%clk 0:01:00] }",
]  # fmt: skip


@settings(max_examples=40)
@given(st.lists(st.tuples(st.integers(0, 140), st.sampled_from(PIECES)), max_size=3))
def test_the_kernel_changes_nothing_that_is_read(path, insertions):
    words = tagged(SPECIAL).replace("\n\n", " \n\n ").split(" ")
    for place, piece in insertions:
        words.insert(place, piece)
    path.write_text("%\n" * 2048 + " ".join(words).replace(" \n\n ", "\n\n"), encoding="utf-8")
    assert read(path, 255) == read_without_the_kernel(path, 255)


def test_the_reference_files_read_alike_with_and_without_the_kernel():
    small = [path for path in reference_files("pgn") if path.stat().st_size < 50_000]
    assert small
    for path in small:
        assert read(path, 255) == read_without_the_kernel(path, 255), path


def build(*arguments):
    return CliRunner().invoke(main, ["book", "build", *map(str, arguments)], catch_exceptions=False)


def test_a_build_in_many_runs_and_stopped_twice_makes_the_same_book(path, tmp_path, monkeypatch):
    path.write_text(tagged(SPECIAL * 100), encoding="utf-8")
    whole, book = tmp_path / "whole.bin", tmp_path / "book.bin"
    assert "800 games used" in build(path, path, "-o", whole).stdout
    monkeypatch.setattr(text, "BLOCK", 4096)
    monkeypatch.setattr(sorted_runs, "ROWS_IN_MEMORY", 50)
    steps, add = iter(range(100)), building.MoveCounts._add

    def stopping(*arguments):
        if next(steps) in (4, 17):
            raise KeyboardInterrupt
        add(*arguments)

    monkeypatch.setattr(building.MoveCounts, "_add", stopping)
    for _ in range(2):
        assert build(path, path, "-o", book).exit_code == 130
        with book.with_name("book.bin.counts").open("ab") as counts:
            counts.write(b"half a run")
    last = build(path, path, "-o", book)
    assert "Resuming after" in last.stderr and "800 games used" in last.stdout
    assert book.read_bytes() == whole.read_bytes()
    assert sorted(tmp_path.iterdir()) == [book, whole]


def test_a_download_that_breaks_off_gives_the_games_before_the_break(path, tmp_path):
    path.write_bytes(gzip.compress(tagged(SPECIAL * 100).encode(), 0)[:30_000])
    result = build(path, "-o", tmp_path / "book.bin")
    assert result.exit_code == 0 and "truncated" in result.stderr
    assert 200 < int(result.stdout.split("; ")[1].split()[0]) < 300


def test_weights_too_heavy_for_the_format_keep_their_proportions(path, tmp_path):
    path.write_text(tagged(["1. e4 1-0"] * 40 + ["1. d4 1-0"] * 10), encoding="utf-8")
    build(path, "-o", tmp_path / "book.bin", "--weights", "9999,0,0")
    with chess.polyglot.open_reader(tmp_path / "book.bin") as reader:
        assert [entry.weight for entry in reader] == [65_535, 16_384]
