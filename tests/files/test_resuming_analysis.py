"""`plywise analyse` keeps what it has finished, and goes on from there."""

import gzip
import json
import subprocess

import pytest
from click.testing import CliRunner

from plywise.cli import main
from plywise.engine import Engine

from support import PLYWISE

GAMES = '[White "A"]\n1. e4 e5 *\n' * 2 + "1. d4 d5 1-0\n"
MATE = "6k1/5ppp/8/8/8/8/5PPP/R3K3 w - - bm Ra8#; dm 1;\n"


def analyse(*arguments):
    arguments = ["analyse", "--depth", "1", "--hash", "1", *map(str, arguments)]
    return CliRunner().invoke(main, arguments, catch_exceptions=False)


@pytest.fixture
def games(tmp_path):
    (tmp_path / "games.pgn").write_text(GAMES)
    return tmp_path / "games.pgn"


def test_an_output_cut_anywhere_resumes_to_the_same_file(games, tmp_path):
    output = tmp_path / "out.pgn"
    analyse(games, "-o", output)
    whole = output.read_bytes()
    assert whole.count(b"%eval") == 6
    for size in [*range(0, len(whole), 41), whole.index(b"*\n\n") + 1, len(whole)]:
        output.write_bytes(whole[:size])
        assert analyse(games, "-o", output, "--resume").exit_code == 0
        assert output.read_bytes() == whole, size


def test_a_killed_review_has_written_every_game_that_it_showed(games, tmp_path):
    games.write_text(GAMES * 1000)
    command = [*PLYWISE, "analyse", "-", "--depth", "1", "--json", "-o", tmp_path / "out.pgn"]
    with (
        games.open() as file,
        subprocess.Popen(command, stdin=file, stdout=subprocess.PIPE) as process,
    ):
        for _ in range(3):
            process.stdout.readline()
        process.kill()
    assert (tmp_path / "out.pgn").read_text().count("[Annotator") >= 2


def test_the_totals_of_a_resumed_suite_cover_both_runs(tmp_path, monkeypatch):
    (suite := tmp_path / "a.epd").write_text(MATE + "rubbish\n" + MATE * 2)
    searches, search = iter(range(2)), Engine.analyse

    def stopping(*arguments):
        if next(searches, None) is None:
            raise KeyboardInterrupt
        return search(*arguments)

    with monkeypatch.context() as patch:
        patch.setattr(Engine, "analyse", stopping)
        assert analyse(suite).exit_code == 130
    resumed = json.loads(analyse(suite, "--resume", "--json").stdout)
    assert [each["line"] for each in resumed["positions"]] == [4]
    summary = resumed["summary"]
    assert (summary["solved"], summary["mates"]["exact"], summary["unreadable"]) == (3, 3, 1)
    assert "starts now" in analyse(suite, "--resume").stderr


def test_force_reviews_a_file_in_place_and_never_appends_to_gzip(games, tmp_path):
    assert analyse(games, "-o", games, "--force").exit_code == 0
    assert games.read_text().count("%eval") == 6
    assert list(tmp_path.iterdir()) == [games]
    (packed := tmp_path / "a.gz").write_bytes(gzip.compress(GAMES.encode()))
    assert "compressed" in analyse(games, "-o", packed, "--append", "--force").stderr
