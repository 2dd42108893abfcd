"""`plywise analyse` keeps what it has finished, and goes on from there."""

import contextlib
import gzip
import hashlib
import io
import json
import re
import subprocess

import pytest
from click.testing import CliRunner

from plywise.cli import main
from plywise.engine import Engine
from plywise.engine.analysis.stored.bookmark import BOOKMARK

from support import PLYWISE

GAMES = '[White "A"]\n1. e4 e5 *\n' * 2 + "1. d4 d5 1-0\n"
MATE = "6k1/5ppp/8/8/8/8/5PPP/R3K3 w - - bm Ra8#; dm 1;\n"


def analyse(*arguments, stdin=None):
    arguments = ["analyse", "--depth", "1", "--hash", "1", *map(str, arguments)]
    return CliRunner().invoke(
        main,
        arguments,
        stdin and io.BufferedReader(io.BytesIO(stdin.encode())),
        catch_exceptions=False,
    )


@pytest.fixture(autouse=True)
def data(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("PLYWISE_DATA_DIR", str(folder := tmp_path_factory.mktemp("data")))
    return folder


@contextlib.contextmanager
def stopping_after(count):
    """Ctrl-C comes with the search after so many."""
    searches, search = iter(range(count)), Engine.analyse

    def stopping(*arguments):
        if next(searches, None) is None:
            raise KeyboardInterrupt
        return search(*arguments)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Engine, "analyse", stopping)
        yield


@pytest.fixture
def games(tmp_path):
    (tmp_path / "games.pgn").write_text(GAMES)
    return tmp_path / "games.pgn"


def test_an_output_cut_anywhere_resumes_to_the_same_file(games, tmp_path):
    output = tmp_path / "out.pgn"
    analyse(games, "-o", output)
    whole = output.read_bytes()
    assert whole.count(b"%eval") == 6
    for size in [
        *range(0, len(whole), 59),
        3,
        whole.index(b'1-0"') + 3,
        whole.index(b"*\n\n") + 1,
        len(whole),
    ]:
        output.write_bytes(whole[:size] + bytes(size % 2 * 50))
        assert analyse(games, "-o", output).exit_code == 0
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


def test_a_repeated_suite_searches_only_the_rest_and_reports_all(tmp_path, data):
    (suite := tmp_path / "a.epd").write_text(MATE + "rubbish\n" + MATE * 2)
    with stopping_after(2):
        assert analyse(suite).exit_code == 130
    assert "depth was 1, and is 2" in analyse(suite, "--depth", 2).stderr
    with stopping_after(1):
        resumed = json.loads(analyse(suite, "--json").stdout)
    assert [each["line"] for each in resumed["positions"]] == [1, 2, 3, 4]
    summary = resumed["summary"]
    assert (summary["solved"], summary["mates"]["exact"], summary["unreadable"]) == (3, 3, 1)
    assert "Resuming" not in analyse(suite, "--resume").stderr
    assert not list((data / "analyses").iterdir())


@pytest.mark.parametrize("start", ["", MATE])
def test_another_input_on_a_pipe_gets_its_own_results(start):
    other = "r3k3/5ppp/8/8/8/8/5PPP/6K1 b - - bm Ra1#;\n"
    with stopping_after(2):
        assert analyse("-", stdin=MATE * 3).exit_code == 130
    found = json.loads(analyse("-", "--resume", "--json", stdin=start + other * 2).stdout)
    assert [each["san"] for each in found["positions"]] == ["Ra8#"] * bool(start) + ["Ra1#"] * 2


def test_a_bookmark_of_release_1_1_is_followed(tmp_path, data):
    (suite := tmp_path / "a.epd").write_text(MATE * 3)
    names = ["eval_file", "evaluation", "hash_mb", "lines", "syzygy_path", "threads"]
    settings = [None, None, None, 1, None, None, [(n, {"hash_mb": 1}.get(n)) for n in names]]
    identity = map(str, [suite.resolve(), suite.stat().st_size, suite.stat().st_mtime_ns])
    name = hashlib.sha256(ascii([*identity, settings]).encode()).hexdigest()[:16]
    place = {"done": 2, "unreadable": 0, "totals": {"positions": 2, "scored": 2, "solved": 1}}
    BOOKMARK.write(data / "analyses" / f"{name}.bookmark", place, {})
    assert "Solved: 2 of 3" in analyse(suite, "--resume").stdout


@pytest.mark.parametrize("flags", [[], ["--force"]])
def test_a_repeated_review_gives_all_that_an_unbroken_one_does(games, tmp_path, flags):
    def review(name):
        paths = tmp_path / f"{name}.pgn", tmp_path / f"{name}.html"
        result = analyse(games, "-o", paths[0], "--html", paths[1], "--json", *flags)
        return result.exit_code, result.stdout, *(path.read_bytes() for path in paths)

    whole = review("whole")
    with stopping_after(7):
        assert review("broken")[0] == 130
    with stopping_after(3):
        assert review("broken") == whole


@pytest.mark.parametrize("flags", [[], ["--resume"]])
@pytest.mark.parametrize(
    "theirs", [GAMES, '[Event "Club"]\n[Annotator "Ann"]\n\n1. e4 e5 *\n', '[Event "?"]\n\n1. e4']
)
def test_a_collection_is_neither_replaced_nor_taken_for_done(games, tmp_path, theirs, flags):
    (mine := tmp_path / "mine.pgn").write_text(theirs)
    result = analyse(games, "-o", mine, *flags)
    assert (result.exit_code, mine.read_text()) == (1, theirs) and "--force" in result.stderr
    for _ in range(2):
        assert analyse(games, "-o", mine, "--append", *flags).exit_code == 0
        assert mine.read_text().startswith(theirs) and mine.read_text().count("%eval") == 6


@pytest.mark.parametrize("line_end", [b"\n", b"\r\n"])
def test_what_a_person_did_to_the_output_stays_when_it_goes_on(games, tmp_path, line_end):
    analyse(games, "-o", output := tmp_path / "out.pgn", "--first", 2)
    edited = (output.read_bytes() + b"; see the second game again\n").replace(b"\n", line_end)
    output.write_bytes(edited)
    assert "2 were done before" in analyse(games, "-o", output).stdout
    assert output.read_bytes().startswith(edited) and output.read_text().count("%eval") == 6


def test_a_review_on_other_terms_says_what_differs(games, tmp_path):
    output = ["-o", tmp_path / "out.pgn", "--first", 2]
    analyse(games, *output)
    before = output[1].read_bytes()
    assert "depth was 1, and is 2" in analyse(games, *output, "--depth", 2).stderr
    games.write_text(GAMES.replace("e4", "e4 {a new note}"))
    assert "with other notes" in analyse(games, *output).stderr
    assert output[1].read_bytes() == before
    assert analyse(games, *output, "--force").exit_code == 0
    assert output[1].read_text().count("a new note") == 2


def test_too_many_games_for_a_page_are_found_first_and_the_advice_works(
    games, tmp_path, monkeypatch
):
    monkeypatch.setattr("plywise.cli.analyse.page.MOST_GAMES", 2)
    output = ["-o", tmp_path / "out.pgn", "--html"]
    with stopping_after(0):
        advice = analyse(games, *output, tmp_path / "0.html").stderr
    steps = re.findall(r"[Aa]dd (--.+?)(?: for this|$)", advice)
    for number, flags in enumerate(steps):
        assert analyse(games, *output, tmp_path / f"{number}.html", *flags.split()).exit_code == 0
    assert len(steps) == 2 and (tmp_path / "out.pgn").read_text().count("%eval") == 6
    assert "--force" in analyse(games, "--first", 1, "--html", tmp_path / "0.html").stderr


def test_force_reviews_a_file_in_place_and_never_appends_to_gzip(games, tmp_path):
    assert analyse(games, "-o", games, "--force").exit_code == 0
    assert games.read_text().count("%eval") == 6
    assert list(tmp_path.iterdir()) == [games]
    (packed := tmp_path / "a.gz").write_bytes(gzip.compress(GAMES.encode()))
    assert "compressed" in analyse(games, "-o", packed, "--append", "--force").stderr
