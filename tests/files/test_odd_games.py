"""Games and positions as people and old programs write them."""

import io
import re
import subprocess

import chess.pgn
import pytest

from plywise.engine.files.epd import read_positions
from plywise.engine.files.kinds import EPD, PGN, pgn_or_epd
from plywise.engine.files.pgn import pgn_text, read_games
from plywise.engine.files.pgn.main_lines.reading import read_whole_games
from plywise.engine.files.text import TextFile

from support import installed_program

SPANISH = "e4 e5 Nf3 Nc6 Bb5 a6 O-O"
PROMOTING = '[FEN "3r3k/4P3/8/8/8/8/8/K7 w - - 0 1"]\n'
KINGS = '[FEN "8/8/4k3/8/8/3K4/P7/8 w - - 0 50"]\n'
# The text, its moves and result, and what the user is told.
GAMES = [
    ('[Result ""] 1. e4 0-1', "e4 0-1", ""),
    ('[Result "0 - 1"] 1. e4 0 - 1', "e4 0-1", ""),
    ('[Result "1/2"] 1. e4 1/2', "e4 1/2-1/2", ""),
    ('[result "Draw"] 1. e4', "e4 1/2-1/2", ""),
    ('[Result "+/-"] *', "1-0", ""),
    *[(f"1. e4 {each}", "e4 1/2-1/2", "") for each in ("½-½", "0.5-0.5", "0,5:0,5", "1/2 – 1/2")],
    ("1. e4 1:0", "e4 1-0", ""),
    ('[Result "1-0"] 1. e4 0-1', "e4 1-0", "says 1-0 and the moves end in 0-1"),
    ('[Result "adjourned"] 1. e4 0-1', "e4 0-1", "'adjourned' is no result"),
    ("b3 { quiet } *", "b3 *", ""),
    ('{ These begin\n1. c4 e5 }\n\n[Event "a"]\n1. c4 *', "c4 *", ""),
    ("1 e4 e5 2 Nf3", "e4 e5 Nf3 *", ""),
    ("1. e4\n1... e5", "e4 e5 *", ""),
    ("1.e4 e5 2.nf3 nc6 3.bb5 a6 4.o-o", f"{SPANISH} *", ""),
    ("1. E4 E5 2. NF3 NC6 3. BB5 A6 4. OO", f"{SPANISH} *", ""),
    ("1. e2-e4 e7–e5 2. Ng1-f3 b8c6 3. ♗b5N Pa6 4. 0–0", f"{SPANISH} *", ""),
    ("1. e4 e5 2. Sf3 Sc6 3. Lb5 a6 4. 0-0", f"{SPANISH} *", "German"),
    ("1. e4 e5 2. Cf3 Cc6 3. Fb5 Re7", "e4 e5 Nf3 Nc6 Bb5 Ke7 *", "French"),
    ("1. \u04354 e5 2. \u041af3 \u041a\u0440e7", "e4 e5 Nf3 Ke7 *", "Russian"),
    ("1. e4 d5 2. ed c5 3. dc6 ep N×c6 4. Bb5 Qd2:+", "e4 d5 exd5 c5 dxc6 Nxc6 Bb5 Qxd2+ *", ""),
    *[(f"{PROMOTING}1. {each}", "exd8=Q+ *", "") for each in ("ed8Q", "exd8(Q)", "e:d8/Qch")],
    (f"{PROMOTING}1. exd8+ Kh7", "exd8=Q+ Kh7 *", "making a queen"),
    (f"{PROMOTING}1. Ka2 Kh7 2. f8", "Ka2 Kh7 *", "illegal move '2. f8'"),
    ("1. e2—e4 e7—e5 2. Ng1‑f3", "e4 e5 Nf3 *", ""),
    ('[Result "0-0"] 0-0', "*", "'0-0' is no result"),
    ('[Result "0-0"] 1. e4 e5 2. Nf3 Nc6 3. Bb5 a6 0-0', f"{SPANISH[:-4]} *", "'0-0' is no result"),
    (KINGS.replace("50", "0") + "1. a4", "a4 *", ""),
    (KINGS + "50. a4 Kd5 51. Ke4 1-0", "a4 Kd5 1-0", "illegal move '51. Ke4'"),
    (KINGS + "50. a4 Kd5 51. Ke4 Ke5 1/2", "a4 Kd5 1/2-1/2", "illegal move '51. Ke4'"),
    ("1. e4 e5 2. Nf3 Nf3 Nc6", "e4 e5 Nf3 Nc6 *", "second 'Nf3'"),
    ("1. e4 (1. d4 Ke3 (1... d5) 2. c4) e5 *", "e4 e5 *", "illegal move '1... Ke3'"),
    ("1. e4 (=) e5 [%clk 0:01:00] 2. d4 *", "e4 e5 d4 *", ""),
    ("1. e4 (0:05) e5 2. d4 Black resigns 1-0", "e4 e5 d4 1-0", "'Black resigns'"),
    ("1. e4 e5 1-0 (on time)", "e4 e5 1-0", "'(on time)' after the result"),
    ("1. e4 e5 1-0\n2. Nf3 Nc6", "e4 e5 1-0", "'2. Nf3 Nc6' after the result"),
    ("1. e4 e5 1-0\nRound two\n" + "\0" * 9, "e4 e5 1-0", "passed over"),
    ("e4 e5\nNf3 Nc6\nBb5 a6\nO-O", f"{SPANISH} *", ""),
    ('[Évènement "a"]\n[Site "b"]\n1. e4 *', "e4 *", "unreadable tag '[Évènement"),
    ("1. e4 ) e5 *", "e4 e5 *", "')'"),
    ("1. e4 e5 { cut off", "e4 e5 *", "never closed"),
    ('[Event "a"]\n[White Tal]\n[Black\n1. e4 *', "e4 *", "unreadable tag '[Black'"),
    ('[Event "a"][Site "b"][Site "c"] 1. e4 *', "e4 *", "'b' was dropped"),
    ('[Variant "Odds Chess"] 1. e4 *', "e4 *", "read as ordinary chess"),
    ('[Variant "FRC"] 1. e4 *', "e4 *", "read as Chess960"),
    (
        '[Date "2020-1-2"][White Elo "9"][Black ""] 1. e4 $999 {' + "word % [a] " * 50 + "}",
        "e4 *",
        "",
    ),
]


@pytest.fixture
def saved(tmp_path):
    def saved(text):
        (tmp_path / "a").write_text(text, encoding="utf-8")
        return tmp_path / "a"

    return saved


def played(game):
    return " ".join([*(node.san() for node in game.mainline()), game.headers["Result"]])


@pytest.mark.parametrize(("text", "expected", "told"), GAMES)
def test_an_odd_game_is_read_and_written_by_the_standard(saved, text, expected, told):
    assert pgn_or_epd(saved(text)) == PGN
    (found,) = read_games(saved(text))
    assert played(found.game) == expected
    remarks = " ".join(map(str, found.remarks))
    assert told in remarks and bool(told) == bool(remarks)

    written = pgn_text(found.game)
    again = chess.pgn.read_game(io.StringIO(written))
    assert played(again) == expected and not again.errors
    assert again.headers.get("FEN", again.board().fen()) == again.board().fen()
    tags, moves, _ = written.split("\n\n")
    assert all(re.fullmatch(r'\[\w+ ".+"\]', line) for line in tags.splitlines())
    assert re.fullmatch(r"[\d?]{4}\.[\d?]{2}\.[\d?]{2}", again.headers["Date"])
    assert all(len(line) < 80 and line[0] not in "%[" for line in moves.splitlines())
    assert pgn_text(next(read_games(saved(written))).game) == written


def test_pgn_extract_has_no_complaint_about_what_is_written(saved):
    program = installed_program("pgn-extract")
    texts = [pgn_text(next(read_games(saved(text))).game) for text, _, _ in GAMES]
    checked = subprocess.run([program, "-s", saved("".join(texts))], capture_output=True)
    assert (checked.stdout.count(b"[Event "), checked.stderr) == (len(GAMES), b"")


def test_what_is_no_move_survives_as_a_comment(saved):
    text = '{ before }\n[Date "01/02/2024"]\n1. e4 sic e5 2. Ke3 1-0\n{ after }\n'
    written = pgn_text(next(read_games(saved(text))).game)
    assert "{ before } 1. e4 { sic } 1... e5 { Ke3 after } 1-0" in written
    assert '[OriginalDate "01/02/2024"]' in written


@pytest.mark.parametrize(
    "text",
    [
        "1. e4 e5\n\n1. d4 d5\n",
        "1.e4 e5\n1.d4 d5",
        "e4 e5\n\nd4 d5",
        "e4 e5 * d4 d5 *",
        "e2e4 e7e5\nd2d4 d7d5",
    ],
)
def test_a_list_of_lines_is_as_many_games(saved, text):
    assert [played(each.game) for each in read_games(saved(text))] == ["e4 e5 *", "d4 d5 *"]


@pytest.mark.parametrize(
    ("name", "encoding"), [("Réti", "cp1252"), ("Þórður", "cp1252"), ("Ли", "cp1251")]
)
def test_a_short_name_keeps_its_alphabet(tmp_path, name, encoding):
    (tmp_path / "a").write_text(f'[White "{name}"] 1. e4 *', encoding=encoding)
    assert next(read_games(tmp_path / "a")).game.headers["White"] == name


@pytest.mark.parametrize(
    "rest",
    [
        'w - - - bm Ra8#; id "a";',
        'w - - 0 bm Ra8#; id "a";',
        'w - - 0 1 - bm Ra8#; id "a";',
        'w - bm Ra8#; id "a";',
        "w bm Ra8; id a",
        "w - -; BM 1. Ra8#!; ID “a”",
        'w - - bm Ra8# id "a"',
        'w - - id "a" bm a1a8',
        'w - - acd 5 bm Ra8 ; bm Ra8++ ; id "a"',
        'w\t-\t-,bm Ra8#, id "a"',
        'w - - bm Ra8#," id ""a""",',
        "w\xa0-\xa0- bm\u200b Ra8#; id a\n```",
    ],
)
def test_no_operation_is_lost_to_a_stray_or_missing_field(saved, rest):
    path = saved(f"6k1/5ppp/8/8/8/8/5PPP/R3K3 {rest}")
    (found,) = read_positions(path)
    assert pgn_or_epd(path) == EPD and not found.remarks
    assert (found.name, found.best_moves) == ("a", (chess.Move.from_uci("a1a8"),))


@pytest.mark.parametrize("form", ['"{} bm e4";" id ""a"""', "id a; {} bm e4", "1. {} bm e4; id a"])
def test_a_position_need_not_begin_its_line(saved, form):
    path = saved(form.format(chess.Board().epd()))
    (found,) = read_positions(path)
    assert (pgn_or_epd(path), found.operations) == (EPD, {"bm": "e4", "id": "a"})


def test_what_is_no_operation_is_named(saved):
    (found,) = read_positions(saved("4k3/8/8/8/8/8/8/4K2R w K - 0 1 7 bm 0-0; id a; id b"))
    assert found.best_moves == (chess.Move.from_uci("e1g1"),)
    assert [each.reason for each in found.remarks] == ["'7' was dropped", "'id b' was dropped"]


BETWEEN = (
    '[Event "A"]\n[Result "1-0"]\n\n1. e4 e5 1-0\n{}\n[Event "B"]\n[Result "*"]\n\n1. d4 *\n{}'
)


def read_both_ways(path):
    """The texts and the remarks, which the kernel's reader must give too."""
    batches = list(read_whole_games(TextFile(path)))
    remarks = [each for batch in batches for each in batch.remarks]
    assert remarks == [each for game in read_games(path) for each in game.remarks]
    return [game.pgn for batch in batches for game in batch.whole_games], remarks


@pytest.mark.parametrize("gap", ["", "\n"])
def test_prose_between_and_after_games_is_named_once(tmp_path, gap):
    prose = f"{gap}A fine win.\nMy best so far.\n", f"{gap}-----\nThe end"
    (path := tmp_path / "games.pgn").write_text("A title\n\n" + BETWEEN.format(*prose))
    _, remarks = read_both_ways(path)
    assert [(each.game, each.reason.split("'")[1]) for each in remarks] == [
        (1, "A fine win."),
        (2, "The end"),
    ]


@pytest.mark.parametrize("last", ["{Lost on time}", "{Lost on time"])
def test_comments_between_and_after_games_are_kept(tmp_path, last):
    (path := tmp_path / "games.pgn").write_text(BETWEEN.format("\n{Round two}\n", f"\n{last}"))
    (first, second), _ = read_both_ways(path)
    assert "{" not in first
    assert "{ Round two } 1. d4 { Lost on time }" in second
