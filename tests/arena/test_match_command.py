import contextlib
import json
import signal
import subprocess
import sys

import pytest
from click.testing import CliRunner

from plywise.cli import main
from plywise.engine.files.pgn import read_games

from support import PLYWISE, installed_program, run_plywise
from support.arena import MOCK, is_running, logged, mock, openings_file, wait_until

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs signals or a terminal")


def match(*arguments):
    return CliRunner().invoke(main, ["match", *map(str, arguments)], catch_exceptions=False)


@contextlib.contextmanager
def started(*command):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, "encoding": "utf-8"}
    with subprocess.Popen(list(map(str, command)), **pipes) as process:
        try:
            yield process
        finally:
            process.kill()


def games_in(pgn):
    return pgn.read_bytes().count(b"[GameId") if pgn.exists() else 0


def numbers_in(pgn):
    return sorted(int(each.game.headers["GameId"].split("-")[1]) for each in read_games(pgn))


def test_a_plywise_under_any_command_is_waited_for_until_it_has_compiled(tmp_path):
    engine = mock("id:Plywise 0.1", "compiling:1.5", "proto=uci")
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
    with started(*PLYWISE, "match", *arguments, "--pgn", pgn, "--games", 1000) as process:
        wait_until(lambda: games_in(pgn) >= 2)
        process.send_signal(getattr(signal, how))
        assert ("Mock (2)" in process.communicate(timeout=60)[0]) == (how == "SIGINT")
    wait_until(lambda: not any(map(is_running, logged(log)[1])))
    before, total = pgn.read_bytes(), games_in(pgn) + 6
    result = run_plywise("match", "--resume", "--pgn", pgn, "--games", total, "--json")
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
        terminal.expect_exact("--resume")


def test_a_cluster_loses_no_game_with_a_worker(tmp_path):
    distributed = pytest.importorskip("distributed")
    pgn, log = tmp_path / "games.pgn", tmp_path / "log"
    engine = mock("delay:0.05", f"log:{log}", "proto=uci")
    arguments = [engine, engine, "--openings", openings_file(tmp_path), "--pgn", pgn, "--games", 10]
    with contextlib.ExitStack() as stack:
        cluster = stack.enter_context(
            distributed.LocalCluster(
                n_workers=0, host="127.0.0.1", protocol="tcp", dashboard_address="127.0.0.1:0"
            )
        )
        worker = [sys.executable, "-m", "distributed.cli.dask_worker", cluster.scheduler_address]
        worker += ["--no-nanny", "--no-dashboard", "--nthreads=1", "--host=127.0.0.1"]
        workers = [stack.enter_context(started(*worker)) for _ in range(2)]
        wait_until(lambda: len(cluster.scheduler.workers) == 2)
        arguments += ["--json", "--scheduler", cluster.scheduler_address]
        process = stack.enter_context(started(*PLYWISE, "match", *arguments))
        wait_until(lambda: games_in(pgn) >= 2 and len(logged(log)[1]) >= 4)
        workers[0].kill()
        report = json.loads(process.communicate(timeout=120)[0])
        wait_until(lambda: not any(map(is_running, logged(log)[1])))

        # Nor does a hung engine stay on a worker once its match is killed.
        hung = mock("fail:hang", f"log:{log}", "proto=uci", "depth=9")
        with started(*PLYWISE, "match", hung, engine, *arguments[2:4], *arguments[-2:]):
            wait_until(lambda: logged(log)[0].count("go depth 9") == 2)
        wait_until(lambda: not any(map(is_running, logged(log)[1])))
    assert report["engines"][0]["draws"] == 10
    assert numbers_in(pgn) == list(range(1, 11))


def test_a_weights_file_that_the_engine_refuses_stops_the_match(tmp_path):
    engine = f"plywise option.EvalFile='{tmp_path / 'absent.weights'}'"
    result = run_plywise("match", engine, "plywise", "--depth", 1)
    assert result.returncode == 1
    assert "refuses an option: cannot read" in result.stderr
