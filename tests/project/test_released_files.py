"""What users stored with release 1.0.0 opens whole, and work that they stopped goes on.

The files in `released/` were written by that release, and must never be written again.
"""

import json
from pathlib import Path

import chess
import pytest

from plywise.books import Book
from plywise.engine import Engine, Limits

from support import installed_stockfish, run_plywise
from support.released import RELEASED, run, work_in_a_copy

FIT = "train fit shards --epochs 4 --batch-size 256 --threads 1"
GENERATE = "train generate shards --weights material --shard-size 1000 --workers 1"


@pytest.fixture(autouse=True)
def in_a_copy(tmp_path, monkeypatch):
    work_in_a_copy("1.0.0", tmp_path, monkeypatch)


def stamps(folder):
    return {path.name: path.stat().st_mtime_ns for path in Path(folder).glob("*.shard")}


@pytest.mark.parametrize(("kind", "centipawns"), [("linear", 259), ("network", -20)])
def test_weights_judge_as_they_did(kind, centipawns):
    engine = Engine(hash_mb=1, eval_file=f"{kind}.weights")
    board = chess.Board("r1bq1rk1/pp2bppp/2n1p3/3p4/2PP4/2N2N2/PP2BPPP/R1BQ1RK1 w")
    assert engine.settings.evaluation == kind
    assert engine.evaluate(board).score.centipawns == centipawns


@pytest.mark.parametrize(
    ("kind", "shape", "last_loss"),
    [("linear", "--model linear", 0.006702), ("network", "--width 32 --buckets 1", 0.011993)],
)
def test_a_fit_stopped_half_way_ends_where_it_would_have(kind, shape, last_loss):
    command = f"{FIT} {shape} -o stopped-{kind}.weights"
    assert "resume" in run(f"{command} --seed 2", status=1)
    assert "1,925 positions" in run(command)
    assert not Path(f"stopped-{kind}.weights.checkpoint").exists()
    last_row = Path(f"stopped-{kind}.weights.loss.csv").read_text().splitlines()[-1].split(",")
    assert float(last_row[2]) == pytest.approx(last_loss, rel=0.02)


def test_a_folder_of_shards_gains_only_those_that_it_lacks():
    before = stamps("shards")
    assert "nodes" in run(f"{GENERATE} --positions 3000 --nodes 100", status=1)
    run(f"{GENERATE} --positions 3000 --nodes 200")
    assert before.items() < stamps("shards").items() and len(stamps("shards")) == 3


def test_shards_of_the_built_in_network_are_added_to_by_its_successor():
    before, command = stamps("own"), "train generate own --shard-size 50 --nodes 100 --workers 1"
    assert "weights" in run(f"{command} --positions 100 --weights linear", status=1)
    run(f"{command} --positions 100")
    assert before.items() < stamps("own").items() and len(stamps("own")) == 2


def test_a_folder_of_taught_shards_gains_only_those_that_it_lacks():
    teacher = installed_stockfish("15.1")  # which labelled the shard
    before = stamps("taught")
    run("train generate taught --depth 1 --shard-size 100 --positions 200 --teacher", teacher)
    assert before.items() < stamps("taught").items() and len(stamps("taught")) == 2


def test_self_play_knows_its_rounds():
    command = "train selfplay selfplay --rounds 1 --positions 2000 --games 2 --workers 1"
    assert "--nodes 50" in run(command, status=1)
    output = run(f"{command} --nodes 50")
    assert "champion.weights" in output and "Round 1" not in output


def test_a_match_goes_on_after_its_games():
    (journal,) = Path("data/matches").glob("*.jsonl")
    header, *games = journal.read_text().splitlines()
    arguments = json.loads(header)["arguments"]
    arguments += ["--games", 3, "--resume", "--json"]
    assert "was Plywise 1.0.0, and is" in run_plywise("match", *arguments).stderr
    result = run_plywise("match", *arguments, "--mix-builds")
    assert [each["games"] for each in json.loads(result.stdout)["engines"]] == [3, 3]
    assert set(games) < set(journal.read_text().splitlines())
    assert list(Path("data/matches").glob("*.jsonl")) == [journal]


def test_a_saved_game_goes_on_with_its_clocks():
    (saved,) = Path("data/games").glob("*.pgn")
    run("play --resume", typed="Nc6\n")
    text = saved.read_text()
    assert all(move in text for move in ("1. e4", "e5", "2. Nf3", "Nc6"))
    assert '[TimeControl "300+3"]' in text and text.count("%clk") == 4


def test_an_endgame_table_is_used_without_complaint():
    complaints = []
    engine = Engine(hash_mb=1, endgame_path="tables", on_message=complaints.append)
    result = engine.analyse(chess.Board("8/8/8/4k3/8/8/8/R3K3 w"), Limits(depth=1))
    assert (result.source, result.score.mate, complaints) == ("tables", 14, [])


@pytest.mark.parametrize(
    ("command", "states", "episodes"),
    [("tictactoe tictactoe.q", 1050, 300), ("checkers checkers.classes --method classes", 72, 5)],
)
def test_learning_a_game_goes_on(command, states, episodes):
    output = run(f"games learn {command} --episodes 1")
    (report,) = (line for line in output.splitlines() if f"after {episodes + 1} episodes" in line)
    assert int(report.split()[0].replace(",", "")) >= states


def test_a_book_and_the_answers_of_its_check_are_kept(monkeypatch):
    monkeypatch.setattr("plywise.engine.version.VERSION", "1.0.0")  # whose answers they are
    book = Book("book.bin")
    moves = {each.move.uci(): each.weight for each in book.moves(chess.Board())}
    assert (book.positions, book.entries, moves) == (5, 6, {"e2e4": 3, "g2g4": 2})
    assert "loses  1.08: 1. g4" in run("book check book.bin --nodes 500")
    assert len(list(Path("data/book-checks").glob("*.check"))) == 1


def test_a_later_release_checks_a_book_itself_and_leaves_the_old_answers():
    (old,) = Path("data/book-checks").glob("*.check")
    run("book check book.bin --nodes 500")
    assert len(list(old.parent.glob("*.check"))) == 2
    assert old.read_bytes() == (RELEASED / old).read_bytes()
