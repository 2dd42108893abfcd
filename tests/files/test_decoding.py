"""Bytes into text, and what is said about it."""

import json

import pytest

from plywise.engine.files import kinds, text
from plywise.engine.files.epd import read_positions
from plywise.engine.files.pgn import read_games
from plywise.engine.files.pgn.skimming import read_summaries
from plywise.engine.files.text import TextFile

from support.terminal import piped

GAME = '[Event "Club"]\n[White "Abel"]\n[Black "{}"]\n[Result "1-0"]\n\n1. e4 {} e5 1-0\n\n'


@pytest.fixture
def read(tmp_path):
    def read(content, encoding=None):
        (path := tmp_path / "a.pgn").write_bytes(content)
        told = []
        return list(read_games(TextFile(path, encoding, told.append))), told

    return read


def test_a_comment_does_not_turn_latin_names_into_cyrillic(read):
    games, (told,) = read((GAME.format("Hübner", "") + GAME.format("Hübner", "{öö}")).encode("l1"))
    assert [each.game.headers["Black"] for each in games] == ["Hübner"] * 2
    assert "cp1252" in told and "--encoding" in told


def test_one_guess_serves_the_whole_file_and_is_told_once(read, monkeypatch):
    monkeypatch.setattr(text, "BLOCK", 4096)
    content = GAME.format("Hübner", "") + "%\n" * 5000 + GAME.format("Pää", "")
    games, told = read(content.encode("cp1252"))
    assert games[-1].game.headers["Black"] == "Pää" and len(told) == 1


@pytest.mark.parametrize("name", ["ÖÖ", "xXЛиXx", "♘f3 ♞f6", "½-½"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_unicode_is_never_guessed_at(read, name, encoding):
    (found,), told = read(GAME.format(name, "").encode(encoding))
    assert (found.game.headers["Black"], told) == (name, [])


def test_a_draw_in_latin_1_stays_a_draw(read):
    (found,), _ = read('[Result "½-½"]\n\n1. e4 e5 ½-½\n'.encode("latin-1"))
    assert (found.game.headers["Result"], found.remarks) == ("1/2-1/2", ())


def test_a_given_encoding_that_does_not_fit_is_named(read):
    _, (told,) = read(GAME.format("Hübner", "").encode("latin-1"), "utf-8")
    assert "cannot be read as utf-8" in told


@pytest.mark.parametrize("command", ["ratings", "explore"])
def test_commands_name_the_guess(tmp_path, command):
    (path := tmp_path / "a.pgn").write_text(GAME.format("Dvořák, Šárka", ""), "cp1250")
    assert piped(command, path).count("--encoding") == 1
    assert "--encoding" not in piped(command, path, "--encoding", "cp1250")


def test_a_month_says_what_it_leaves_out_and_is_never_added_to(read, tmp_path, monkeypatch):
    monkeypatch.setattr(text, "BLOCK", 4096)
    monkeypatch.setattr(text, "LONGEST_LINE", 5000)  # the month is one line, and longer
    games = [{"pgn": GAME.format("Zoé\ud800", ""), "rules": "chess"}] * 200
    games += [{"rules": "bughouse"}, {"pgn": GAME.format("b", ""), "rules": "threecheck"}]
    found, (told,) = read(json.dumps({"games": games}).encode())
    assert [each.game.headers["Black"] for each in found] == ["Zoé?"] * 200
    assert told.endswith("left out: 1 with no PGN, 1 with other rules.")
    assert kinds.pgn_or_epd(tmp_path / "a.pgn") == kinds.PGN
    assert kinds.kind_of(tmp_path / "a.pgn") != kinds.PGN


@pytest.mark.parametrize(
    "tag", ['[White\n"Abel Tas"]', '[White "Abel\nTas"]', '[White "Abel Tas"\n]']
)
def test_every_reader_joins_a_broken_tag(read, tmp_path, tag):
    plain = GAME.format("b", "")
    games, _ = read(
        f'{plain}{tag}\n[Black "b"]\n[Result "1-0"]\n\n1. d4 d5 1-0\n\n{plain}'.encode()
    )
    names, path = ["Abel", "Abel Tas", "Abel"], tmp_path / "a.pgn"
    assert [each.game.headers["White"] for each in games] == names
    assert [(each.line, each.remarks) for each in games] == [(1, ()), (8, ()), (15, ())]
    assert [each.tags["White"] for each in read_summaries(TextFile(path))] == names
    assert "d4 1 100" in " ".join(piped("explore", path, "--player", "Tas").split())


@pytest.mark.parametrize("tag", ['Event "Club"]', '[Event "Club'])
def test_a_tag_past_mending_is_named(read, tag):
    (found,), _ = read(f'{tag}\n[White "Abel"]\n\n1. e4 e5 *'.encode())
    assert found.game.headers["White"] == "Abel" and "Club" in found.game.comments[0]
    assert "unreadable tag" in found.remarks[0].reason


@pytest.mark.parametrize("comment", ['a 5" set', '"a 5" set"', '"never closed', 'ends"', '"a; b"'])
def test_a_stray_quote_costs_no_operation(tmp_path, comment):
    line = f'7k/8/6K1/8/8/8/8/R7 w - - c1 {comment}; bm Ra8#; id "one";'
    (path := tmp_path / "a.epd").write_text(line)
    (found,) = read_positions(path)
    assert (found.name, [move.uci() for move in found.best_moves]) == ("one", ["a1a8"])


def test_quotes_that_may_hide_the_best_move_are_named(tmp_path):
    (path := tmp_path / "a.epd").write_text('7k/8/6K1/8/8/8/8/R7 w - - c1 "a; bm Ra8#; c2 5";')
    assert "line 1: bm stands within the quotes of c1" in str(next(read_positions(path)).remarks[0])


def test_moves_between_games_are_named_by_every_reader(read, tmp_path):
    plain = GAME.format("b", "")
    (_, second), _ = read(f"{plain}Board two: 1. d4 d5 2. c4\n\n{plain}".encode())
    assert second.game.comments == ["Board two: 1. d4 d5 2. c4"]
    assert "Board two" in piped("explore", tmp_path / "a.pgn")
