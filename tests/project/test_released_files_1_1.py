"""What users stored with release 1.1.0 opens whole, and work that they stopped goes on.

The files in `released/1.1.0/` were written by that release, and so were the figures here.
"""

import hashlib
import json
import random
from pathlib import Path

import chess
import pytest

from plywise.books import Book
from plywise.engine import Engine, Limits
from plywise.engine.games.catalogue import load_game
from plywise.engine.learning.imitation.fitting import PolicyFit
from plywise.engine.playing.human.policy import read_policy
from plywise.engine.strategies.catalogue import make_strategy
from plywise.engine.training.checkpoint import CHECKPOINT

from support.released import INTERFACES, missing_fields, report_of, run, work_in_a_copy

MIDDLEGAME = chess.Board("r1bq1rk1/pp2bppp/2n1p3/3p4/2PP4/2N2N2/PP2BPPP/R1BQ1RK1 w")
FIT = "train fit --batch-size 256 --threads 1"


@pytest.fixture(autouse=True)
def in_a_copy(tmp_path, monkeypatch):
    work_in_a_copy("1.1.0", tmp_path, monkeypatch)


def centipawns(weights):
    return Engine(hash_mb=1, eval_file=weights).evaluate(MIDDLEGAME).score.centipawns


def entries(path):
    return [json.loads(line) for line in Path(path).read_text().splitlines()]


def resumed(command, pattern, *more):
    """The report of the journal's own command, given again. No game of it is played twice."""
    (journal,) = Path("data").glob(pattern)
    journals, (header, *games) = set(journal.parent.glob("*.jsonl")), entries(journal)
    report = report_of(command, *header["arguments"], *more, "--resume", "--mix-builds")
    after = [each["pgn"] for each in entries(journal)[1:]]
    assert games and after[: len(games)] == [each["pgn"] for each in games]
    assert len(after) == report["games"] and set(journal.parent.glob("*.jsonl")) == journals
    return report


@pytest.mark.parametrize(("kind", "score"), [("linear", 246), ("network", 30)])
def test_weights_judge_as_they_did(kind, score):
    assert centipawns(f"{kind}.weights") == score


def test_a_walk_holds_the_samples_that_it_did():
    """`walks-as-read` has the 400 samples that the release read from `walks`."""
    fitted = []
    for folder in ("walks", "walks-as-read"):
        run(f"{FIT} {folder} -o {folder}.weights --start network.weights --epochs 3")
        curve = Path(f"{folder}.weights.loss.csv").read_text()
        fitted.append((curve, centipawns(f"{folder}.weights")))
    assert fitted[0] == fitted[1] and fitted[0][1] != centipawns("network.weights")


def test_a_stopped_fit_with_king_buckets_ends_where_it_would_have():
    command = f"{FIT} walks shards --start network.weights --epochs 100 -o stopped.weights"
    assert "resume" in run(f"{command} --seed 2", status=1)
    assert "1,092 positions" in run(command)
    assert not Path("stopped.weights.checkpoint").exists()
    last_row = Path("stopped.weights.loss.csv").read_text().splitlines()[-1].split(",")
    assert float(last_row[2]) == pytest.approx(0.056068, rel=0.05)


def test_a_folder_of_shards_gains_only_those_that_it_lacks():
    (old,) = Path("shards").glob("*.shard")
    written = old.stat().st_mtime_ns
    command = "train generate shards --weights material --shard-size 1000 --workers 1"
    assert "nodes" in run(f"{command} --positions 2000 --nodes 200", status=1)
    run(f"{command} --positions 2000 --nodes 100")
    assert old.stat().st_mtime_ns == written and len(list(old.parent.glob("*.shard"))) == 2


def test_self_play_knows_its_rounds():
    command = "train selfplay selfplay --rounds 1 --positions 2000 --games 2 --workers 1"
    assert "--nodes 50" in run(command, status=1)
    output = run(f"{command} --nodes 50")
    assert "champion.weights" in output and "Round 1" not in output


def test_a_policy_opens_whole_and_plays():
    """Its features come from the built-in network, so its chances cannot be pinned."""
    policy = read_policy(Path("own.policy"))
    assert hashlib.sha256(policy.parameters.tobytes()).hexdigest().startswith("1397bac7f6c6a784")
    assert policy.ratings == (1200, 1800)
    own, built_in = (
        Engine(hash_mb=1, policy_file=file).human_chances(chess.Board(), 1200)
        for file in ("own.policy", "")
    )
    assert sum(own.values()) == pytest.approx(1) and own != built_in


def test_a_stopped_policy_goes_on_from_its_step_with_its_games_scored_again(monkeypatch):
    folder, starts, fit = Path("stopped.policy.studies"), [], PolicyFit.run
    (study,), (checkpoint,) = folder.glob("*.study"), folder.glob("*.checkpoint")
    written, stored = study.stat().st_mtime_ns, CHECKPOINT.read(checkpoint)

    def noting_the_start(job, *arguments):
        starts.append((job.step, job.policy.parameters.tobytes()))
        return fit(job, *arguments)

    monkeypatch.setattr(PolicyFit, "run", noting_the_start)
    run("train policy games.pgn --start own.policy --epochs 1000 -o stopped.policy --keep", folder)
    assert starts == [(stored.details["step"], stored.arrays["parameters"].tobytes())]
    assert list(folder.glob("*.study")) == [study] and study.stat().st_mtime_ns != written
    assert not [*folder.glob("*.checkpoint"), *Path().glob("stopped.policy.checkpoint")]
    assert len(read_policy(Path("stopped.policy")).parameters) == len(stored.arrays["parameters"])


def test_a_swiss_tournament_goes_on_with_its_second_round():
    report = resumed("match", "matches/*-85afb8bcf36d.jsonl")
    assert report["complete"] and [each["games"] for each in report["engines"]] == [4, 2, 2]
    assert report["engines"][1]["points"] == 2.5  # half a point, and a bye


def test_a_sequential_test_goes_on():
    report = resumed("match", "matches/*-b314060831cc.jsonl")
    assert (report["games"], report["sprt"]["elo1"]) == (12, 20)
    assert missing_fields(report, "match") == []


def test_a_tune_goes_on_from_its_values():
    report = resumed("tune", "tunes/*.jsonl", "--games", 6)
    assert report["path"]["values"]["MultiPV"][:3] == pytest.approx([4, 2.53941, 1.46069])
    assert report["games"] == 6 and missing_fields(report, "tune") == []


@pytest.mark.parametrize(
    ("match", "record", "games"),
    [
        ("connect4 alphabeta,depth=2 random --random-plies 2", "connect4.jsonl", 4),
        ("connect4-3p paranoid,depth=2 random flat,simulations=1", "three.jsonl", 6),
        ("einstein random expectiminimax,depth=1", None, 4),
    ],
)
def test_a_match_at_another_game_goes_on(match, record, games):
    (path,) = [record] if record else Path("data/game-matches").glob("*.jsonl")
    header, *before = entries(path)
    command = f"games match {match} --games {games + 2} --concurrency 1 --resume --mix-builds"
    run(command, *(["--record", record] if record else []))
    new_header, *after = entries(path)
    assert len(before) == games and len(after) == games + 2
    assert all(old.items() <= new.items() for old, new in zip(before, after[:games], strict=True))
    fields = INTERFACES["1.1.0"]["record"]
    assert set(fields["header"]) <= new_header.keys() and set(fields["game"]) <= after[-1].keys()
    assert new_header["seed"] == header["seed"]


def test_a_saved_game_goes_on_with_its_clocks():
    (saved,) = Path("data/games").glob("*.pgn")
    run("play --resume", typed="Nc6\n")
    text = saved.read_text()
    assert all(move in text for move in ("1. e4", "e5", "2. Nf3", "Nc6"))
    assert '[TimeControl "300+3"]' in text and text.count("%clk") == 4


def test_a_second_review_replaces_the_saved_one_but_keeps_the_users_line():
    (saved,) = Path("data/reviews").glob("*.pgn")
    assert "Qxf7#" in run("review --nodes 500", typed="1\nend\ndone\n2\nend\nquit\n")
    run("analyse --nodes 500 -o again.pgn", saved)
    text = " ".join(Path("again.pgn").read_text().split())
    assert "( 1. d4 d5 )" in text and text.count("Nf6 allows mate in 1") == 1


def test_the_puzzle_rating_is_kept_and_the_failed_puzzle_comes_back():
    output = run("puzzles puzzles.csv", typed="quit\n")
    assert "1491" in output and "rook2" in output and "rook1" not in output


def test_an_endgame_table_is_used_without_complaint():
    complaints = []
    engine = Engine(hash_mb=1, endgame_path="tables", on_message=complaints.append)
    result = engine.analyse(chess.Board("8/8/8/4k3/8/8/8/R3K3 w"), Limits(depth=1))
    assert (result.source, result.score.mate, complaints) == ("tables", 14, [])


@pytest.mark.parametrize(
    ("command", "size", "episodes"),
    [
        ("tictactoe tictactoe.q", 268, 50),
        ("checkers checkers.classes --method classes", 82, 5),
        ("connect4 connect4.eval --method td --depth 1", 139, 20),
    ],
)
def test_learning_a_game_goes_on(command, size, episodes):
    output = run(f"games learn {command} --episodes 1")
    (report,) = (line for line in output.splitlines() if f"after {episodes + 1} episodes" in line)
    assert int(report.split()[0]) >= size


def test_a_game_evaluation_chooses_as_it_did():
    game, names = load_game("connect4"), ""
    player = make_strategy(game, "alphabeta,depth=1,learned=connect4.eval", random.Random(1))
    state = game.initial_state()
    for _ in range(7):
        action = player.choose(state)
        names, state = names + game.action_name(state, action), game.result(state, action)
    assert names == "4543354"


def test_a_saved_game_of_connect_four_goes_on():
    run("games play connect4 human human --load connect4.game", typed="1\nsave later.game\nquit\n")
    assert json.loads(Path("later.game").read_text())["moves"] == ["4", "4", "5", "1"]


def test_a_stopped_book_build_ends_with_the_book_of_an_unstopped_one():
    """The counts belong to their inputs' paths and times, so in a copy the games are read again."""
    output = run("book build first.pgn second.pgn.gz -o stopped.bin --depth 2")
    assert "404 games used" in output and not list(Path().glob("stopped.bin.*"))
    assert Path("stopped.bin").read_bytes() == Path("unstopped.bin").read_bytes()


def test_a_book_and_the_answers_of_its_check_are_kept(monkeypatch):
    monkeypatch.setattr("plywise.engine.version.VERSION", "1.1.0")  # whose answers they are
    moves = {each.move.uci(): each.weight for each in Book("book.bin").moves(chess.Board())}
    assert moves == {"g1f3": 2, "h2h4": 1}
    assert "loses  2.16: 1. h4 g5" in run("book check book.bin --nodes 200")
    assert len(list(Path("data/book-checks").glob("*.check"))) == 1


def test_a_stopped_suite_goes_on_from_its_bookmark():
    """The release named a bookmark after its input's path and time, so the copy's is renamed."""
    options = ["eval_file", "evaluation", "hash_mb", "lines", "syzygy_path", "threads"]
    settings = [None, None, None, None, 20_000, None, [(name, None) for name in options]]
    suite = Path("suite.epd").resolve()
    identity = [str(suite), str(suite.stat().st_size), str(suite.stat().st_mtime_ns), settings]
    (bookmark,) = Path("data/analyses").glob("*.bookmark")
    bookmark.rename(bookmark.with_stem(hashlib.sha256(ascii(identity).encode()).hexdigest()[:16]))
    report = report_of("analyse suite.epd --nodes 20000 --resume")
    assert [each["line"] for each in report["positions"]] == [4, 5, 6, 7, 8, 9]
    assert report["summary"]["positions"] == 9 and missing_fields(report, "suite") == []
