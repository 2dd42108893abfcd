"""What people's scripts for fastchess and cutechess-cli ask for, and how they read the output."""

import json
import re
import shlex
import sys
import zlib

import pytest
from click.testing import CliRunner

from plywise.cli import main
from plywise.cli.match.dialects.translation import translate
from plywise.protocols.arena.players.options import DeclaredOption, DeclaredOptions

from support.arena import FOOLS_MATE, MOCK, games_in, logged


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))


def command(*words):
    return shlex.join([sys.executable, "-IS", str(MOCK), *words])


def match(flags, **engines):
    words = [w for name, it in engines.items() for w in ("-engine", f"name={name}", f"cmd={it}")]
    return CliRunner().invoke(main, ["match", *words, *shlex.split(flags)], catch_exceptions=False)


def whites(result):
    return "".join(re.findall(r"Finished game \d+ \((\w) vs", result.stdout))


def test_fishtest_s_flags_give_whole_pairs_its_words_and_a_checksum(tmp_path):
    result = match(
        "-testEnv -recover -repeat -games 2 -rounds 3 -ratinginterval 1 -scoreinterval 1 "
        "-autosaveinterval 0 -report penta=true -pgnout file=a.pgn -crc32 pgn=true "
        "-srand 18446744073709551615 -variant standard -concurrency 3 -each proto=uci depth=1",
        A=command("fail:crash"),
        B=command(),
    )
    blocks = re.findall(r"Games: (\d), Wins: 0, Losses: (\d).*\nPtnml.0-2.: .(\d)", result.stdout)
    assert blocks == [("2", "2", "1"), ("4", "4", "2"), ("6", "6", "3")]
    assert "(A vs B): 0-1 {White disconnects}" in result.stdout
    assert "(B vs A): 1-0 {Black disconnects}" in result.stdout
    assert result.output.count("disconnect") == 6 and "out of cheese" in result.stderr
    assert f"has CRC32: {hex(zlib.crc32((tmp_path / 'a.pgn').read_bytes()))}\n" in result.stdout


def test_conf_reads_engines_json_and_initstr_comes_first(tmp_path):
    options = [
        {"name": "Skill Level", "type": "spin", "default": 1, "value": 7},
        {"name": "Clear Hash", "type": "button", "value": None},
        {"name": "Gone", "type": "check", "default": False, "value": False},
    ]
    engines = [
        {"name": "A", "command": command("log:a"), "initStrings": ["one"], "options": options},
        {"name": "Old one", "command": command(), "workingDirectory": "", "whitepov": False},
    ]
    (tmp_path / "engines.json").write_text(json.dumps(engines), encoding="utf-8-sig")
    result = match(
        r"-engine conf=A 'initstr=two\nthree' -engine 'conf=Old one' name=B -each proto=uci "
        "tc=0/60+0 -games 2 -repeat -resultformat wide3 -outcomeinterval 10 -tournament gauntlet"
    )
    assert "Score of A vs B: 0 - 0 - 2" in result.stdout and "Warning" not in result.stderr
    sent = logged(tmp_path / "a")[0]
    assert sent[:4] == ["one", "two", "three", "uci"]
    assert "setoption name Skill Level value 7" in sent


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (None, "conf= needs the file engines.json or"),
        ('[{"name": "B"}]', "has no engine 'A'; it has B"),
        ('[\n{"name": "A",}]', "engines.json, line 2"),
        ('{"name": "A"}', "is not a list of engines"),
        ('[{"name": "A", "options": [1]}]', "is not a list of engines"),
    ],
)
def test_a_bad_engines_json_is_named(tmp_path, text, message):
    if text:
        (tmp_path / "engines.json").write_text(text)
    result = match("-engine conf=A -engine conf=A -each tc=1")
    assert (result.exit_code, message in result.stderr) == (1, True), result.stderr


@pytest.mark.parametrize(
    ("flags", "order"), [("-noswap", "AA"), ("-reverse", "BA"), ("-noswap -reverse", "BB")]
)
def test_colors_can_be_kept_or_reversed(flags, order):
    assert whites(match(f"-each depth=1 -rounds 1 {flags}", A=command(), B=command())) == order


def test_without_penta_single_games_are_counted():
    flags = "-each depth=1 -rounds 1 -report penta=false -ratinginterval 1"
    said = match(flags, A=command(FOOLS_MATE), B=command(FOOLS_MATE)).stdout
    assert "Games: 1," in said and "DrawRatio: 0.00 %\nGames: 2," in said
    assert "Ptnml" not in said


@pytest.mark.parametrize(("notation", "moves"), [("uci", "g2g4 d8h4 "), ("lan", "g2-g4 Qd8-h4#")])
def test_append_false_replaces_files_unless_the_match_is_resumed(tmp_path, notation, moves):
    engines = dict.fromkeys("AB", command(FOOLS_MATE))
    flags = f"-each depth=1 -pgnout file=a.pgn append=false min=true notation={notation} "
    flags += "-epdout file=a.epd append=false -log file=a.log engine=true append=false -games 1"
    for more, games in (("-rounds 2", 2), ("-rounds 1", 1), ("-rounds 2 --resume", 2)):
        assert match(f"{flags} {more}", **engines).exit_code == 0
        assert games_in(tmp_path / "a.pgn") == games
        assert (tmp_path / "a.epd").read_text().count("\n") == games
        assert (tmp_path / "a.log").read_text().count("bestmove d8h4") == games
    assert f"2. {moves}" in (tmp_path / "a.pgn").read_text()


def test_append_false_spares_the_openings_and_waits_for_the_engines(tmp_path):
    (pgn := tmp_path / "a.pgn").write_text("1. e4 e5 *\n")
    flags = "-each depth=1 -pgnout file=a.pgn append=false"
    assert match(f"{flags} -openings file=a.pgn", A=command(), B=command()).exit_code == 1
    assert match(flags, A=command(), B="./absent").exit_code == 1
    assert pgn.read_text() == "1. e4 e5 *\n"


@pytest.mark.parametrize(
    ("flags", "last"),
    [
        ("-rounds 1", "3 A -inf nan nan nan 4 0.0% 0.0% [2, 0, 0, 0, 0]"),
        ("-games 2 -resultformat wide2", "3 A -inf nan 4 0 4 0 0.0 0.0% 0.0% 0.0% 0.0%"),
    ],
)
def test_a_tournament_has_their_ranking(flags, last):
    result = match(f"-each depth=1 {flags}", A=command("fail:illegal"), B=command(), C=command())
    rows = [" ".join(line.split()) for line in result.stdout.partition("Rank Name")[2].splitlines()]
    assert rows[1].startswith("1 B 19") and " 75.0% 50.0% " in rows[1]
    assert rows[3] == last


def test_a_book_for_each_engine_is_the_openings():
    line = "-engine cmd=a -engine cmd=b -each tc=8s+1s book=g.bin bookdepth=5"
    words, _ = translate(line.split())
    assert words[0] == "cmd=a tc=8+1"
    assert words[-2:] == ["--openings=g.bin", "--plies=10"]


def test_a_button_set_to_false_is_not_pressed():
    (options := DeclaredOptions("A")).add(DeclaredOption("Clear Hash", "button"))
    pressed = [len(list(options.checked({"Clear Hash": it}))) for it in ("true", "", "false")]
    assert pressed == [1, 1, 0]
