import itertools
import json
import signal
import subprocess
import sys

import pytest
from click.testing import CliRunner

from plywise.cli import main
from plywise.engine.files.outputs import locked
from plywise.engine.files.pgn import read_games
from plywise.protocols.arena.hosting.cores import own_cores
from plywise.protocols.arena.journal.match_journal import ChessJournal

from support import PLYWISE, installed_program
from support.arena import (
    MOCK,
    games_in,
    is_running,
    logged,
    mock,
    numbers_in,
    openings_file,
    started,
    wait_until,
)

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs signals or a terminal")


def match(*arguments):
    return CliRunner().invoke(
        main, ["match", "--margin=60", *map(str, arguments)], catch_exceptions=False
    )


def test_a_plywise_under_any_command_is_waited_for_until_it_has_compiled(tmp_path):
    engine = mock("id:Plywise 0.1", "compiling:0.5", "proto=uci")
    arguments = ["--games", 1, "--openings", openings_file(tmp_path), "--tc", 600, "--json"]
    report = json.loads(match(engine, mock(), *arguments, "--timeout", 60).stdout)
    assert report["engines"][0]["draws"] == 1


def test_a_whitewash_is_reported_in_words_and_in_json(tmp_path):
    arguments = [mock(), mock("fail:illegal"), "--openings", openings_file(tmp_path), "--games", 2]
    lines = [" ".join(line.split()) for line in match(*arguments).stdout.splitlines()]
    assert lines[1] == "Mock 2 2 0 0 100.0% won all - 0 0 0 0 1"
    assert "Mock (2): 2 illegal moves" in lines
    report = json.loads(match(*arguments, "--json", "--resume").stdout)
    assert (report["complete"], report["games"]) == (True, 2)
    assert (report["engines"][1]["elo"], report["engines"][1]["illegal_moves"]) == (None, 2)


def test_toml_and_a_name_that_tries_to_break_its_tag(tmp_path):
    engine = f"[[engine]]\ncmd = '{sys.executable}'\narg = ['-IS', '{MOCK}']\n"
    (tmp_path / "match.toml").write_text(
        f"games = 6\nopenings = '{openings_file(tmp_path).name}'\npgn = 'out.pgn'\n"
        "draw = [0, 1, 0]\nponder = false\noption = { 'Skill Level' = 2 }\n"
        f'{engine}name = "a\\"]\\n[b]\\\\"\n{engine}tc = "5+1"\noption.Ponder = true\n',
        encoding="utf-8-sig",
    )
    result = match("--config", tmp_path / "match.toml", "--games", 1)
    assert 'a"] [b]\\' in result.stdout, result.output
    (found,) = read_games(tmp_path / "out.pgn")
    tags = found.game.headers
    assert (tags["White"], tags["BlackTimeControl"]) == ('a"] [b]\\', "5+1")
    assert tags["Termination"] == "adjudication"
    extract = [installed_program("pgn-extract"), "-s", tmp_path / "out.pgn"]
    checked = subprocess.run(extract, capture_output=True, text=True)
    assert (checked.stdout.count("[Event"), checked.stderr) == (1, "")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "at least two engines"),
        (["no-such-engine"], "cannot find the engine 'no-such-engine'"),
        ([f'"{sys.executable}" -Sc "raise SystemExit(3)"'], "it exits with status 3"),
        ([mock("dir=nowhere")], "folder nowhere does not exist"),
        ([mock("option.Hush=1")], "has no option 'Hush'; it has Skill Level, Ponder"),
        ([mock("option.SkillLevel=21")], "from 0 to 20, not '21'"),
        ([mock("xboard:1"), "--nodes", 5], "cannot count nodes"),
        ([mock(), "--chess960"], "cannot play Chess960"),
        ([mock(), "--tc", "blitz"], "bad time control 'blitz'"),
        ([mock(), "--openings", "none.epd"], "cannot read none.epd"),
        ([mock(), "--syzygy", "."], "no Syzygy tables"),
        ([mock(), "--pgn", "."], "cannot write"),
        ([mock(), "--sprt", 5, 0], "ELO0 below ELO1"),
        ([mock(), "--swiss", 2], "from 1 to 1 Swiss rounds"),
        ([mock(), "--comments", "nodez"], "cannot give 'nodez'"),
        ([mock(), "--gamez", 5], "--gamez"),
        ([mock(), "--config", __file__], "test_match_command.py: "),
        ([mock(), "--scheduler", ""], "--scheduler needs"),
    ],
)
def test_mistakes_are_reported_in_one_line_before_any_game(arguments, message):
    result = match(mock("proto=uci"), *arguments)
    assert result.exit_code != 0
    (line,) = result.output.splitlines()
    assert message in line


@posix_only
@pytest.mark.parametrize("how", ["SIGINT", "SIGKILL"])
def test_a_stopped_match_resumes_with_no_game_lost_or_doubled(tmp_path, how):
    pgn, log = tmp_path / "games.pgn", tmp_path / "log"
    engine = mock("delay:0.03", f"log:{log}", "proto=uci")
    arguments = [engine, engine, "--openings", openings_file(tmp_path), "--concurrency", 2]
    arguments += ["--margin", 60]
    with started(*PLYWISE, "match", *arguments, "--pgn", pgn, "--games", 1000) as process:
        wait_until(lambda: games_in(pgn) >= 2)
        process.send_signal(getattr(signal, how))
        assert ("Mock (2)" in process.communicate(timeout=60)[0]) == (how == "SIGINT")
    wait_until(lambda: not any(map(is_running, logged(log)[1])))
    before, total = pgn.read_bytes(), games_in(pgn) + 6
    result = match("--resume", "--pgn", pgn, "--games", total, "--json")
    assert json.loads(result.stdout)["engines"][0]["draws"] == total
    assert numbers_in(pgn) == list(range(1, total + 1))
    assert pgn.read_bytes().startswith(before)


def test_a_hung_engine_does_not_outlive_a_killed_match(tmp_path):
    log = tmp_path / "log"
    engines = [mock("fail:hang", f"log:{log}", "proto=uci"), mock("proto=uci")]
    with started(*PLYWISE, "match", *engines, "--depth", 1, "--openings", openings_file(tmp_path)):
        wait_until(lambda: logged(log)[0].count("go depth 1") == 2)
    wait_until(lambda: not any(map(is_running, logged(log)[1])))


@posix_only
def test_watch_draws_the_board(tmp_path, monkeypatch):
    import pexpect

    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("NO_COLOR", "1")
    engines = [mock("fail:hang"), mock()]
    arguments = ["match", *engines, "--watch", "--depth=1", f"--openings={openings_file(tmp_path)}"]
    with pexpect.spawn(PLYWISE[0], [*PLYWISE[1:], *arguments], timeout=90) as terminal:
        terminal.expect_exact("Mock (2)")
        terminal.expect_exact("Game 1, move 2")
        assert b" N " in terminal.before
        terminal.sendintr()
        terminal.expect_exact("same command again")


@pytest.fixture
def short(tmp_path):
    """The arguments of a short match that can be resumed."""
    return ["--openings", openings_file(tmp_path), "--games", 2, "--pgn", tmp_path / "games.pgn"]


def test_an_engine_added_to_a_finished_tournament_plays_only_its_own_games(tmp_path, short):
    log = tmp_path / "log"
    engines = [mock(f"log:{log}", f"name={name}", "proto=uci") for name in "ABC"]
    match(*engines, *short)
    before = (tmp_path / "games.pgn").read_bytes()
    log.unlink()
    result = match(*engines, mock("name=D", "fail:illegal"), *short, "--resume")
    assert "Resuming after 6 games" in result.stderr
    assert logged(log)[0].count("ucinewgame") == 6
    assert (tmp_path / "games.pgn").read_bytes().startswith(before)
    assert numbers_in(tmp_path / "games.pgn") == list(range(1, 13))
    lines = [" ".join(line.split()) for line in result.stdout.splitlines()]
    assert lines[4].startswith("D -445.6 ± ") and "(lost all) 6 0 0 6" in lines[4]
    assert "1 A - 1/2 1/2 2/2" in lines
    report = json.loads(match("--resume", "--json").stdout)
    assert [each["rating"] for each in report["engines"]] == pytest.approx(
        [0, 0, 0, -445.6], abs=0.1
    )


@pytest.mark.parametrize("name", ["Mock", "Plywise 9"])
def test_a_changed_program_is_not_merged_with_its_former_self(tmp_path, short, name):
    script = tmp_path / "engine.py"
    script.write_text(MOCK.read_text())
    engines = [mock(f"id:{name}", "proto=uci").replace(str(MOCK), str(script)), mock("proto=uci")]
    match(*engines, *short)
    script.write_text(MOCK.read_text().replace("'bench', 1", "'bench', 2"))
    result = match("--resume", "--games", 4)
    assert (result.exit_code, games_in(tmp_path / "games.pgn")) == (1, 2)
    assert f"the program of {name} was" in result.stderr
    match("--resume", "--games", 4, "--mix-builds")
    assert games_in(tmp_path / "games.pgn") == 4
    script.write_text(MOCK.read_text())
    assert "--mix-builds" in match("--resume").stderr


def cut_short(pgn):
    """As a crash leaves the latest match: without its last game, and with zeros in its place."""
    journal = next(ChessJournal.begun("matches", pgn)).path
    for path, mark in ((journal, b'{"number"'), (pgn, b"[Event ")):
        content = path.read_bytes()
        path.write_bytes(content[: content.rindex(mark)] + bytes(600))


def test_a_repeated_command_goes_on_only_with_the_same_stopped_match(tmp_path, short):
    script, pgn = tmp_path / "engine.py", tmp_path / "games.pgn"
    script.write_text(MOCK.read_text())
    command = [mock("proto=uci").replace(str(MOCK), str(script)), mock("proto=uci"), *short]
    match(*command)
    cut_short(pgn)
    assert "Resuming after 1 games" in match(*command).stderr
    assert numbers_in(pgn) == [1, 2] and b"\0" not in pgn.read_bytes()
    assert "Resuming" not in match(*command).stderr and games_in(pgn) == 4
    cut_short(pgn)
    assert "limits depth was not set, and is 3" in match(*command, "--depth", 3, "--resume").stderr
    script.write_text(MOCK.read_text() + "# rebuilt")
    assert "Starting anew" in match(*command).stderr and games_in(pgn) == 5


def test_a_journal_without_builds_is_resumed_unless_an_engine_is_newer(tmp_path, short):
    script, pgn = tmp_path / "engine.py", tmp_path / "games.pgn"
    script.write_text(MOCK.read_text())
    match(mock("proto=uci").replace(str(MOCK), str(script)), mock("proto=uci"), *short)
    path = next(ChessJournal.begun("matches", pgn)).path
    header, *games = path.read_text().splitlines(keepends=True)
    fields = json.loads(header) | {"version": 1}
    for later in ("builds", "first_games", "games", "terms", "sprt"):
        del fields[later]
    released = "".join([json.dumps(fields), "\n", *games])
    path.write_text(released)
    assert match("--resume", "--pgn", pgn).exit_code == 0
    path.write_text(released)
    script.write_text(MOCK.read_text() + "# rebuilt")
    result = match("--resume", "--pgn", pgn)
    assert result.exit_code == 1 and "engine.py has changed" in result.stderr


def test_openings_from_standard_input_say_what_was_dropped():
    arguments = ["match", mock(), mock(), "--openings", "-", "--games", "1", "--depth", "1"]
    result = CliRunner().invoke(main, arguments, input='[Result "0-1"]\n1. Nf3 Nf6 1-0')
    assert "the tag stands" in result.stderr
    assert "Draw by threefold repetition" in result.stderr


def test_namesakes_are_told_apart_and_their_names_stay_text(short):
    engine = mock("id:Evil\x1b[2J", "proto=uci")
    result = match(engine, f"{engine} option.SkillLevel=3", *short)
    assert "\x1b" not in result.output
    (line,) = [line for line in result.stdout.splitlines() if line.startswith("Evil [2J (2) is ")]
    assert line.endswith("option.SkillLevel=3")


def test_a_second_match_on_one_file_is_refused(tmp_path, short):
    with locked(tmp_path / "games.pgn"):
        assert "another Plywise command is writing" in match(mock(), mock(), *short).stderr


@pytest.mark.parametrize("flag", ["--pgn", "--log"])
def test_the_openings_are_never_written_to(tmp_path, flag):
    (lines := tmp_path / "lines.pgn").write_text("1. e4 *")
    assert "being read" in match(mock(), mock(), "--openings", lines, flag, lines).stderr
    assert lines.read_text() == "1. e4 *"


@pytest.mark.skipif(len(own_cores()) < 2, reason="needs Linux and two cores")
def test_pinned_games_run_on_cores_of_their_own(tmp_path, short):
    log, cores = tmp_path / "log", own_cores()
    engine = mock(f"log:{log}", "cores:1", "delay:0.02", "proto=uci")
    match(engine, engine, *short, "--pin", "--concurrency", 2)
    sent = logged(log)[0]
    used = {then for line, then in itertools.pairwise(sent) if line.startswith("go")}
    first, second = (set(json.loads(line.removeprefix("cores "))) for line in used)
    assert first.isdisjoint(second)
    assert own_cores() == cores
    assert "takes 4000 cores" in match(engine, engine, "--pin", "--concurrency", 4000).stderr


def test_a_weights_file_that_the_engine_refuses_stops_the_match(tmp_path):
    engine = f"plywise option.EvalFile='{tmp_path / 'absent.weights'}'"
    result = match(f"{engine} proto=uci", "plywise", "--depth", 1)
    assert result.exit_code == 1
    assert "refuses an option: cannot read" in result.stderr
