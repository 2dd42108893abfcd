"""The command lines of fastchess and cutechess-cli, and the lines that scripts read."""

import json
import re
import shlex
import subprocess
import sys

import chess
import pytest
from click.testing import CliRunner

from plywise.cli import main
from plywise.cli.match import blocks, run
from plywise.engine.files.pgn import read_games
from plywise.protocols.arena.adjudication import Adjudication, DrawRule, ResignRule
from plywise.protocols.arena.engine_spec import EngineSpec
from plywise.protocols.arena.settings import Match
from plywise.protocols.arena.standings import Standings
from plywise.protocols.arena.statistics import Sprt
from plywise.protocols.arena.tournament import MOST_GAMES

from support import PLYWISE
from support.arena import FOOLS_MATE, MOCK, mock, openings_file

TWO = "-engine cmd=new -engine cmd=old"


def match(*arguments):
    return CliRunner().invoke(main, ["match", *map(str, arguments)], catch_exceptions=False)


@pytest.fixture
def settings_of(monkeypatch):
    def settings_of(line):
        found = []
        monkeypatch.setattr(run, "run", lambda *given: found.append(run._match(*given[:2])))
        result = match(*shlex.split(line))
        assert found, result.output
        return found[0]

    return settings_of


def engine(name, *words):
    arguments = shlex.join(["-IS", str(MOCK), *words])
    return ["-engine", f"cmd={sys.executable}", f"args={arguments}", f"name={name}", "proto=uci"]


@pytest.mark.parametrize(
    ("flags", "games", "paired", "model"),
    [
        ("", 4, True, None),
        ("-rounds 10", 20, True, None),
        ("-rounds 10 -games 1", 10, False, None),
        ("-games 150 -rounds 75 -repeat", 150, True, None),
        ("-sprt elo0=-5 elo1=0", MOST_GAMES, True, "normalized"),
        ("proto=uci -rounds 9 -repeat -sprt elo0=0 elo1=5", 18, True, "normalized"),
        ("proto=uci -games 10", 10, False, None),
        ("proto=uci -pgnout a.pgn", 1, False, None),
        ("proto=uci -rounds 10 -repeat --dialect cutechess", 10, True, None),
        ("proto=uci -games 2 -rounds 9 -pgnout a.pgn -sprt elo0=0 elo1=5", 18, False, "logistic"),
        ("proto=uci -games 2 -rounds 9 -debug -openings file=a policy=round", 18, True, None),
        ("-rounds 3 --games 8", 8, True, None),
    ],
)
def test_each_program_has_its_own_defaults(settings_of, flags, games, paired, model):
    found = settings_of(f"{TWO} -each tc=8+0.08 {flags}")
    assert (found.games, found.paired, found.sprt and found.sprt.model) == (games, paired, model)
    assert (found.margin, found.openings.shuffled) == (0, False)


def test_every_flag_reaches_its_setting(settings_of):
    found = settings_of(
        "-engine 'cmd=python3 e.py' arg=a=b 'name=My \"new\" one' dir=x depth=9 ponder "
        "-engine cmd=b proto=xboard restart=on -engine cmd=c "
        "-each tc=inf nodes=500 depth=3 timemargin=250 'option.Move Overhead=5' "
        "-openings file=u.epd format=epd order=random plies=8 start=7 -srand 12 "
        "-tournament gauntlet "
        "-seeds 2 -draw movenumber=34 movecount=8 score=20 -resign movecount=3 score=600 "
        "-maxmoves 200 -tb t -tbpieces 5 -tbignore50 -variant fischerandom -site Home -wait 20 "
        "-pgnout file=o.pgn nodes=true nps=false -event A B -rounds 5 -repeat -recover"
    )
    first, second = found.engine(0), found.engine(1)
    assert (first.command, first.name) == (("python3", "e.py", "a=b"), 'My "new" one')
    assert (str(first.limits), first.margin, first.ponder) == ("nodes=500 depth=3", 0.25, True)
    assert (second.protocol, second.restart) == ("xboard", True)
    assert second.options == {"Move Overhead": "5"}
    rules = ResignRule(3, 600, one_sided=True), DrawRule(34, 8, 20, resets=True)
    assert found.adjudication == Adjudication(*rules, 200, "t", 5, syzygy_ignores_fifty=True)
    assert (found.openings.plies, found.openings.first, found.openings.shuffled) == (8, 7, True)
    assert (found.seed, found.chess960, found.total_games, found.wait) == (12, True, 30, 0.02)
    assert (found.event, found.site, found.comments) == ("A B", "Home", ("nodes",))


@pytest.mark.parametrize(
    ("flags", "named"),
    [
        ("-config file=a.json", "-config file= is not supported"),
        ("book=a.bin -openings file=b.pgn", "-each book=a.bin is not"),
        ("-engine cmd=c -resultformat ordo", "-resultformat ordo is not"),
        ("-frobnicate 3", "-frobnicate is not supported"),
        ("-variant atomic", "-variant atomic is not"),
        ("-tournament knockout", "-tournament knockout is not"),
        ("-repeat 4", "-repeat 4 is not"),
        ("-each whitepov", "-each whitepov is not"),
        ("-each colour=red", "-each colour=red is not"),
        ("-pgnout file=a latency=true", "-pgnout latency=true is not"),
        ("-sprt elo0=0 elo1=5 model=bayesian", "-sprt model=bayesian is not"),
        ("-draw moves=3", "-draw moves=3 is not"),
        ("-rounds many", "-rounds needs a whole number"),
        ("-concurrency", "-concurrency takes one value"),
        ("-each tc=inf", "needs a finite tc="),
    ],
)
def test_what_cannot_be_honoured_is_refused_by_name(flags, named):
    result = match(*shlex.split(f"{TWO} -each tc=1 {flags}"))
    (line,) = result.output.splitlines()
    assert (result.exit_code, named in line) == (1, True), line


def test_the_block_has_the_figures_that_fastchess_gives_for_the_same_counts():
    engines = [EngineSpec.parse(f"{name} tc=8+0.08 option.Hash=16") for name in "AB"]
    standings = Standings(found := Match(engines, sprt=Sprt(0, 5)))
    standings.engines[0].pentanomial = [34, 54, 63, 64, 75]
    lines = blocks.block(found, standings, False, False)
    assert lines[1:4] == [
        "Results of A vs B (8+0.08, NULL, 16MB):",
        "Elo: 55.58 +/- 27.65, nElo: 57.94 +/- 28.28",
        "LOS: 100.00 %, DrawRatio: 21.72 %, PairsRatio: 1.58",
    ]
    assert lines[5].startswith("Ptnml(0-2): [34, 54, 63, 64, 75], WL/DD Ratio: ")
    assert re.fullmatch(r"LLR: 1.\d\d \(\d+.\d%\) \(-2.94, 2.94\) \[0.00, 5.00\]", lines[6])


def test_a_match_called_so_prints_their_lines_and_files_and_resumes(tmp_path):
    pgn, epd, log = (tmp_path / name for name in ("a.pgn", "a.epd", "a.log"))
    result = match(
        *[*engine("A", FOOLS_MATE), *engine("B", FOOLS_MATE), "-each", "depth=1", "option.Hash=8"],
        *["-rounds", 2, "-ratinginterval", 1, "-pgnout", pgn, "min", "-epdout", f"file={epd}"],
        *["-log", f"file={log}", "engine=true"],
    )
    lines = result.stdout.splitlines()
    assert lines[:2] == [
        "Started game 1 of 4 (A vs B)",
        "Finished game 1 (A vs B): 0-1 {Black mates}",
    ]
    assert lines.count("Elo: 0.00 +/- nan, nElo: nan +/- nan") == 2
    assert lines[-3::2] == ["Ptnml(0-2): [0, 0, 2, 0, 0], WL/DD Ratio: inf", "Finished match"]
    assert "Warning; A doesn't have option Hash" in result.stderr
    assert "> go depth 1" in log.read_text()
    assert "{" not in pgn.read_text()
    assert [chess.Board.from_epd(it)[0].is_checkmate() for it in epd.read_text().splitlines()] == [
        True
    ] * 4
    assert json.loads(match("--resume", "--games", 6, "--json").stdout)["games"] == 6


def test_without_recover_a_crash_stops_the_match(tmp_path):
    errors = tmp_path / "errors"
    line = [*engine("A", "fail:crash"), f"stderr={errors}", *engine("B"), "-each", "depth=1"]
    result = match(*line)
    assert (result.exit_code, "Games: 1," in result.stdout) == (1, True)
    assert "out of cheese" in errors.read_text()
    assert "Games: 4, Wins: 0, Losses: 4" in match(*line, "-recover").stdout


def test_openings_played_once_alternate_colors_and_feed_the_sprt(tmp_path):
    (book := tmp_path / "b.pgn").write_text(
        "".join(f"1. {file}3 a6 2. h3 h6 *\n\n" for file in "abc")
    )
    result = match(
        *[*engine("A"), *engine("B", "fail:illegal"), "-each", "depth=1", "--dialect=cutechess"],
        *["-openings", f"file={book}", "start=2", "-games", 99, "-pgnout", tmp_path / "o.pgn"],
        *["-sprt", "elo0=0", "elo1=200"],
    )
    games = [each.game for each in read_games(tmp_path / "o.pgn")][:3]
    assert [it.headers["White"] + it.next().san() for it in games] == ["Ab3", "Bc3", "Aa3"]
    assert "Score of A vs B: 3 - 0 - 0  [1.000] 3" in result.stdout
    assert "SPRT ([0.00, 200.00]) completed - H1 was accepted" in result.stdout


@pytest.mark.parametrize(
    ("scores", "line", "flags", "ending"),
    [
        ((-700, 0), "", "-resign movecount=2 score=600", "{Black wins by adjudication}"),
        ((-700, 0), "", "-resign movecount=2 score=600 twosided=true", "{Draw by 3-fold"),
        ((700, 0), "", "-resign movecount=2 score=600", "{Draw by 3-fold"),
        ((0, 0), "", "-draw movecount=2 score=5", "{Draw by adjudication}"),
        ((0, 0), "line:a2a3,a7a6,b2b3,b7b6,c2c3,c7c6", "-draw movecount=2 -maxmoves 3", "limit"),
    ],
)
def test_their_rules_of_adjudication(tmp_path, scores, line, flags, ending):
    pair = (
        engine(n, f"score:{score}", line or "a:b") for n, score in zip("AB", scores, strict=True)
    )
    flags = f"-each depth=1 -rounds 1 -games 1 {flags}".split()
    result = match(*next(pair), *next(pair), *flags, "-pgnout", pgn := tmp_path / "a.pgn")
    assert ending in result.stdout + pgn.read_text()


def test_output_sent_to_a_file_shows_progress_elo_and_llr(tmp_path):
    engines = [mock("proto=uci")] * 2
    flags = ["--openings", openings_file(tmp_path), "--depth=1", "--games=12", "--sprt", "0", "1"]
    with (path := tmp_path / "out").open("w") as file:
        subprocess.run([*PLYWISE, "match", *engines, *flags], stdout=file, check=True)
    first = path.read_text(errors="replace").splitlines()[0]
    assert re.fullmatch(r"After 10 of 12 games, Mock: \+0 =10 -0  Elo .* LLR .*2.94\)", first)
