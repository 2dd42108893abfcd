import bz2
import gzip
import io
import json
import lzma
import re
import zipfile

import chess.pgn
import pytest
from hypothesis import given
from hypothesis import strategies as st

from plywise.engine.errors import FileError
from plywise.engine.files.pgn import PgnGame, pgn_text, read_games
from plywise.engine.files.text import LONGEST_LINE, TextFile, one_line
from plywise.engine.storage.unpacking import zstd

from support import reference_data

CLEAN = """[Event "Zürich"]
[White "Réti"]
[Result "1-0"]

1. e4 { the king's
pawn } e5 $1 ( 1... c5 2. Nf3 ( 2. c3 ) ) 2. Nf3 Nc6
3. Bc4 Bc5 4. O-O 1-0

[Event "Second"]
[Result "*"]

1. d4 d5 *
"""
SAVED_AS = {
    "latin-1": lambda text: text.encode("latin-1"),
    "utf-16": lambda text: text.encode("utf-16"),
    "utf-16 without a mark": lambda text: text.encode("utf-16-le"),
    "bom": lambda text: text.encode("utf-8-sig"),
    "joined files": lambda text: text.replace('\n\n[Event "S', '\ufeff[Event "S').encode(),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "no blank lines": lambda text: text.replace("\n\n", "\n").encode(),
    "many blank lines": lambda text: (
        text.replace("]\n", "]\n\n\n").replace("6\n", "6\n\n").encode()
    ),
    "one line": lambda text: text.replace("\n", " ").encode(),
    "title and footer": lambda text: f"1. Open (1990) {{\n[My games]\n\n{text}2 games\n".encode(),
    "figurines": lambda text: text.replace("Nf3", "♘f3").replace("O-O", "0-0").encode(),
    "gzip": lambda text: gzip.compress(text.encode("utf-16")),
    "bzip2": lambda text: bz2.compress(text.encode()),
    "xz": lambda text: lzma.compress(text.encode()),
    "zstandard": lambda text: zstd.compress(text.encode()),
    "zip": lambda text: zipped({"read me.txt": "1. f4 *", "a/GAMES.PGN": text.encode("cp1252")}),
    "half utf-8": lambda text: text.encode().replace("é".encode(), b"\xe9"),
    "a tag's value on its own line": lambda text: text.replace(' "', '\n"').encode(),
    "a tag's brackets on their own lines": lambda text: (
        text.replace("[", "[\n").replace("]", "\n\n]").encode()
    ),
    "tags that lack an end": lambda text: text.replace("]\n[", " [").encode(),
    "chess.com": lambda text: month(*re.split(r"(?<=1-0)\n\n", text)).encode(),
    "chess.com, indented": lambda text: month(text, indent=2).encode("utf-16"),
    "a month under a title": lambda text: f"March 2024\n\n{month(text)}".encode(),
    "a month's games": lambda text: json.dumps([{"url": "", "pgn": text}], indent=1).encode(),
    "a game to a line of JSON": lambda text: "\n".join(
        json.dumps({"pgn": pgn}) for pgn in re.split(r"(?<=1-0)\n\n", text)
    ).encode(),
    "two months": lambda text: "\n".join(map(month, re.split(r"(?<=1-0)\n\n", text))).encode(),
}


def month(*games, indent=None):
    return json.dumps({"games": [{"pgn": pgn, "rules": "chess"} for pgn in games]}, indent=indent)


def zipped(members):
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    return content.getvalue()


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("pgn") / "GAMES.PGN"

    def read(content, **options):
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return list(read_games(path, **options))

    return read


@pytest.mark.parametrize("form", SAVED_AS)
def test_files_as_people_save_them_read_like_clean_ones(read, form):
    clean = io.StringIO(CLEAN.replace("king's\n", "king's "))
    expected = [str(chess.pgn.read_game(clean)) for _ in range(2)]
    assert [str(each.game) for each in read(SAVED_AS[form](CLEAN))] == expected


@pytest.mark.parametrize(
    ("game", "reason"),
    [
        ("1. e4 e3 2. d4 *", "illegal move '1... e3'"),
        ("1. Xf3 d5 *", "unreadable move '1. Xf3'"),
        ("1. P-K4 P-K4 *", "move '1. P-K4'"),
        ("1. e4 castles 2. e5 *", "unreadable move 'castles'"),
        ("1. Nf3 a6 2. d3 a5 3. Nd2 a4 *", "ambiguous move '3. Nd2'"),
        ("1. e4 { oops e5 2. d4 *", "a comment is never closed"),
        ("1. e4 ( 1. d4 e5 *", "a variation is never closed"),
        ("1. e4" + " ( 1. d4" * 200, "nested more than 100 deep"),
        ('[FEN "8/8/8/8/8/8/8/8 w - - 0 1"] *', "White has no kings"),
        ('[FEN "rubbish"] *', "cannot read the FEN"),
        ('[Variant "Atomic"] 1. e4 *', "variant 'Atomic'"),
        pytest.param("1. e4 {" + ("x" * 999 + "\n") * 2001 + "} *", "longer than", id="long"),
        pytest.param("1. e4 e5" + "ep" * 500_000 + " 2. d4 d5 *", "unreadable move", id="endless"),
    ],
)
def test_a_bad_game_is_named_and_the_rest_are_read(read, game, reason):
    first, bad, last = read(f'[Event "a"]\n1. e4 *\n[Event "b"] {game}\n[Event "c"]\n1. d4 *\n')
    assert "GAMES.PGN, game 2 (line 3): " in str(bad)
    assert reason in str(bad)
    assert (first.number, last.number, str(last.game.mainline())) == (1, 3, "1. d4")


@pytest.mark.parametrize(
    ("name", "encoding", "given"),
    [
        *[(name, "cp1251", None) for name in ("Иванов", "Фёдоров", "Ли")],
        *[(name, "cp1252", None) for name in ("Hübner", "Þórhallsson", "Conceição", "Größe")],
        ("Ljubojević", "cp1250", "cp1250"),
    ],
)
def test_a_name_late_in_a_file_keeps_its_letters(tmp_path, name, encoding, given):
    (tmp_path / "a").write_text("%\n" * 3000 + f'[White "{name}"]\n1. e4 *', encoding)
    (found,) = read_games(TextFile(tmp_path / "a", given))
    assert found.game.headers["White"] == name


def test_games_need_neither_tags_nor_moves_nor_results(read):
    games = read('1. e4 e5 1-0\n1. d4 *\n[Event "a"]\n\n[Event "b"]\n1. c4\n[Event "c"]\n1. f4')
    lines = [str(each.game.mainline()) for each in games]
    assert lines == ["1. e4 e5", "1. d4", "", "1. c4", "1. f4"]


def test_notes_of_every_style_are_kept(read):
    (found,) = read('[Site "C:\\"]\n1. e4!? += ; best by test\n1... e5 1-0 {resigns}')
    assert found.game.headers["Site"] == "C:\\"
    assert str(found.game.mainline()) == "1. e4 $5 $14 { best by test } 1... e5 { resigns }"


def test_plies_reads_only_the_start_of_the_main_line(read):
    assert str(read(CLEAN, plies=3)[0].game.mainline()) == "1. e4 e5 2. Nf3"


def test_progress_counts_bytes_on_disk(read):
    content, seen = gzip.compress(CLEAN.encode()), []
    read(content, on_progress=seen.append)
    assert seen[-1] == len(content)


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (b"", "holds no PGN games"),
        (b"Dear diary,\n", "holds no PGN games"),
        (bytes(64), "holds no PGN games"),
        (CLEAN.encode("utf-32"), "not a text file, or needs its --encoding"),
        (b'{"games": []}', "holds no PGN games"),
        (b'{"games": [{"pgn": "1. e4', "truncated or damaged JSON"),
        (b"PK\x03\x04...", "truncated or damaged"),
        (b"7z\xbc\xaf...", "7z archive"),
        (gzip.compress(CLEAN.encode(), mtime=0)[:-20], "truncated or damaged"),
        pytest.param(b"x" * (LONGEST_LINE + 1), "line 1: over", id="long"),
    ],
)
def test_a_file_that_is_not_pgn_is_refused(read, content, reason):
    with pytest.raises(FileError, match=reason):
        read(content)


HOSTILE = st.lists(st.sampled_from([*'"\\]{}[;%\x1b\x00é ', "\n", '[Event "x"]', "1-0"])).map(
    "".join
)


@given(HOSTILE, HOSTILE)
def test_no_text_escapes_from_a_tag_or_comment(read, name, comment):
    game = chess.pgn.Game()
    game.headers["White"] = name.replace("\n", "\u2028")
    game.add_variation(chess.Move.from_uci("e2e4"), comment=comment)
    text = pgn_text(game)
    assert not re.search("[\x00-\x09\x0b-\x1f]", text)
    for found in [each.game for each in read(text * 2)] + [chess.pgn.read_game(io.StringIO(text))]:
        assert found.headers["White"] == (one_line(game.headers["White"]) or "?")
        assert list(found.mainline_moves()) == list(game.mainline_moves())


@given(st.lists(st.sampled_from([*CLEAN.split(), *'\n"[]{}();\xa0', '[FEN "', "--"]), min_size=1))
def test_any_text_gives_games_or_reasons(read, words):
    for found in read('[Event "x"]\n' + " ".join(words)):
        assert pgn_text(found.game) if isinstance(found, PgnGame) else found.reason


def test_no_game_of_the_reference_files_is_lost():
    paths = list(reference_data("pgn").glob("*.pgn"))
    assert paths
    for path in paths:
        games = list(read_games(path, plies=1 if path.stat().st_size > 50_000 else None))
        assert all(isinstance(each, PgnGame) for each in games), path
        assert len(games) == path.read_bytes().count(b'[Event "'), path
