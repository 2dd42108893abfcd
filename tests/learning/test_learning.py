"""Generating, fitting and the self-play loop."""

import dataclasses
import json
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import chess
import numpy as np
import pytest

from plywise.engine import FileError, PlywiseError, jit
from plywise.engine.evaluation.linear import LinearModel
from plywise.engine.evaluation.weights_file import read_model, shipped_model
from plywise.engine.learning import fitting
from plywise.engine.learning.calibration import calibrate
from plywise.engine.learning.dataset import Dataset
from plywise.engine.learning.fitting import Fit, Plan
from plywise.engine.learning.generation import generate, make_shard
from plywise.engine.learning.labellers import Recipe, SelfPlay, Taught
from plywise.engine.learning.linear_learner import LinearLearner
from plywise.engine.learning.network_learner import NetworkLearner, widened
from plywise.engine.learning.objective import Objective
from plywise.engine.learning.reinforcement import Regimen, Reinforcement
from plywise.engine.learning.shards import find_shards, read_shard, write_shard

from support import installed_program, run_plywise
from support.models import board_of, by_the_book, random_learner

RECIPE = Recipe(seed=1, shard_size=1500, nodes=100)
MATERIAL_TEACHER = (sys.executable, str(Path(__file__).with_name("material_teacher.py")))


def fill(folder, recipe=RECIPE, shards=4):
    with ThreadPoolExecutor(1) as executor:
        generate(folder, recipe, SelfPlay(shipped_model("linear")), shards, executor, 1, print)
    return find_shards([folder])


@pytest.fixture(scope="module")
def shards(tmp_path_factory):
    return fill(tmp_path_factory.mktemp("games"))


def material(board):
    values = dict(zip(chess.PIECE_TYPES, (100, 300, 300, 500, 900, 0), strict=True))
    return sum(
        values[p.piece_type] * (1 if p.color == board.turn else -1)
        for p in board.piece_map().values()
    )


def test_self_play_samples_are_quiet_and_rewarded_consistently(shards):
    samples = read_shard(shards[0])[1]
    assert all(board_of(s).is_valid() and not board_of(s).is_check() for s in samples[::7])
    for_white = np.where(samples["turn"] == 0, samples["result"], -samples["result"])
    assert all(len(set(for_white[samples["game"] == game])) == 1 for game in set(samples["game"]))
    assert np.corrcoef(samples["score"], samples["result"])[0, 1] > 0.3


@pytest.mark.parametrize("pace", [{}, {"lines": 3, "stride": 2}, {"own_plies": 3}])
def test_a_teachers_score_lands_on_the_right_position_with_the_right_sign(pace):
    samples = make_shard(Recipe(1, 200, depth=1), Taught(MATERIAL_TEACHER, (), **pace), 0)
    assert [material(board_of(sample)) for sample in samples] == samples["score"].tolist()
    assert samples["score"].any()


def test_own_plies_spread_the_labels_over_more_games():
    def games(own_plies):
        teacher = Taught(MATERIAL_TEACHER, (), own_plies=own_plies)
        return len(set(make_shard(Recipe(1, 300, depth=1), teacher, 0)["game"]))

    assert games(own_plies=12) > 2 * games(own_plies=0)


def test_stockfish_teaches_through_the_command(tmp_path):
    teacher = installed_program("stockfish")
    arguments = [
        "--teacher",
        teacher,
        "--depth",
        2,
        "--lines",
        4,
        "--positions",
        3000,
        "--workers",
        1,
    ]
    assert run_plywise("train", "generate", tmp_path, *arguments).returncode == 0
    origin, samples = read_shard(*find_shards([tmp_path]))
    assert origin["teacher"].startswith("Stockfish")
    assert np.corrcoef(samples["score"], [material(board_of(s)) for s in samples])[0, 1] > 0.3


@pytest.mark.parametrize(
    ("teacher", "cause"),
    [
        (Taught((sys.executable, "-c", "pass"), ()), "never answered 'uciok'"),
        (Taught(MATERIAL_TEACHER, (("Contempt", "1"),)), "has no option Contempt"),
        (Taught((*MATERIAL_TEACHER, "cheat"), ()), "illegal move"),
    ],
)
def test_a_bad_teacher_is_named(teacher, cause):
    with pytest.raises(PlywiseError, match=cause):
        make_shard(Recipe(1, 10, depth=1), teacher, 0)


def test_generation_resumes_to_the_same_bytes_and_refuses_other_settings(shards, tmp_path):
    (tmp_path / shards[0].name).write_bytes(shards[0].read_bytes()[:-5])
    assert [p.read_bytes() for p in fill(tmp_path, shards=2)] == [
        p.read_bytes() for p in shards[:2]
    ]
    assert shards[0].read_bytes() != shards[1].read_bytes()
    with pytest.raises(PlywiseError, match=r"other settings \(nodes\)"):
        fill(tmp_path, Recipe(seed=1, shard_size=1500, nodes=200))


def test_impossible_samples_never_reach_a_trainer(shards, tmp_path):
    samples = read_shard(shards[0])[1].copy()
    samples["pieces"][3] = 0xFF
    write_shard(tmp_path / "bad.shard", {}, samples)
    with pytest.raises(FileError, match="impossible positions"):
        read_shard(tmp_path / "bad.shard")


def loss_and_gradient(learner, samples):
    objective, gradient = jit.new(Objective), np.zeros_like(learner.parameters)
    objective.result_weight, objective.wants_gradient = 0.3, True
    learner.study(samples, objective, gradient)
    return objective.loss, gradient


def check_slopes(learner, gradient, loss, indices, step):
    for index in indices:
        losses, original = [], learner.parameters[index]
        for change in (step, -step):
            learner.parameters[index] = original + change
            losses.append(loss())
        learner.parameters[index] = original
        slope = (losses[0] - losses[1]) / (2 * step)
        assert slope == pytest.approx(gradient[index], rel=0.05, abs=0.002), index


def test_the_linear_gradient_matches_finite_differences(shards):
    learner, samples = LinearLearner(shipped_model("linear")), read_shard(shards[0])[1][::20].copy()
    gradient = loss_and_gradient(learner, samples)[1]
    matter = np.flatnonzero(abs(gradient) > 0.003)
    checked = [*np.random.default_rng(0).choice(matter, 60), *matter[-40:]]
    check_slopes(learner, gradient, lambda: loss_and_gradient(learner, samples)[0], checked, 0.002)


@pytest.mark.parametrize(("width", "king_buckets"), [(64, 1), (160, 4)])
def test_the_networks_gradient_matches_finite_differences(shards, width, king_buckets):
    """The trainer rounds its weights, so the differences are those of a plain NumPy network."""
    rounded = random_learner(width, king_buckets=king_buckets).model()
    learner, samples = NetworkLearner.starting_from(rounded, None), read_shard(shards[0])[1][::75]
    boards, samples = [board_of(sample) for sample in samples], samples.copy()
    wanted = 0.7 / (1 + np.exp(-samples["score"] / 160)) + 0.3 * (samples["result"] + 1) / 2

    def exact_loss():
        parts = learner.parts()
        logits = np.array([by_the_book(*parts, True, board) / 400 for board in boards])
        return ((1 / (1 + np.exp(-logits)) - wanted) ** 2).sum()

    loss, gradient = loss_and_gradient(learner, samples)
    assert loss == pytest.approx(exact_loss(), rel=1e-4)
    # Some of each: king buckets, hidden biases, outputs, the factoriser, and output biases.
    edges = np.cumsum([768 * king_buckets, 1, 8, 768 * (king_buckets > 1)]) * width
    chance, checked = np.random.default_rng(0), []
    for group in np.split(np.arange(len(gradient)), edges):
        checked += list(chance.permutation(group[abs(gradient[group]) > 0.005])[:12])
    assert len(checked) > (50 if king_buckets > 1 else 38)
    # A sum right on its ceiling has two slopes, and counts as clipped.
    learner.parameters[edges[0] : edges[1]] += 0.0002
    check_slopes(learner, gradient, exact_loss, checked, 0.0001)


def test_many_chunks_add_up_to_their_parts(shards):
    learner = random_learner(160, king_buckets=8)
    samples = np.concatenate([read_shard(path)[1] for path in shards])
    loss, gradient = loss_and_gradient(learner, samples)
    parts = [loss_and_gradient(learner, part) for part in np.array_split(samples, 7)]
    assert loss == pytest.approx(sum(part[0] for part in parts))
    error = np.linalg.norm(gradient - sum(part[1] for part in parts))
    assert error < 0.01 * np.linalg.norm(gradient)


def test_splitting_the_king_buckets_of_a_start_changes_no_score():
    start, board = random_learner(king_buckets=4), chess.Board("8/2k2p2/8/3n4/8/8/3P2R1/6K1 w")
    start = NetworkLearner.starting_from(start.model(), None)
    split = NetworkLearner.starting_from(start.model(), 16)
    assert split.model().king_buckets == 16
    assert by_the_book(*split.parts(), True, board) == pytest.approx(
        by_the_book(*start.parts(), True, board), abs=0.01
    )
    with pytest.raises(PlywiseError, match="4 king buckets cannot become 2"):
        NetworkLearner.starting_from(start.model(), 2)


def test_widening_a_start_changes_no_score_and_the_new_neurons_learn(shards, tmp_path):
    start, board = random_learner(32).model(), chess.Board("8/2k2p2/8/3n4/8/8/3P2R1/6K1 w")
    narrow, wide = (NetworkLearner.starting_from(m, None) for m in (start, widened(start, 96, 1)))
    assert by_the_book(*wide.parts(), True, board) == pytest.approx(
        by_the_book(*narrow.parts(), True, board), abs=0.01
    )
    fitted = Fit(wide, Dataset(shards), Plan(1, batch_size=128), tmp_path / "wide").run(1)
    assert fitted.output_weights[..., 32:].any(axis=(0, 1)).mean() > 0.9
    with pytest.raises(PlywiseError, match="32 cannot be widened to 32"):
        widened(start, 32, 1)


def test_a_pace_scales_the_steps_of_its_own_weights_but_not_their_decay(shards, tmp_path):
    def one_step(**settings):
        learner = random_learner(32, king_buckets=2)
        before = learner.parameters.copy()
        plan = Plan(1, batch_size=10**6, learning_rate=0.01, **settings)
        Fit(learner, Dataset(shards), plan, tmp_path / "w").run(2)
        return learner.parameters - before

    # Two king buckets and the biases, four buckets' outputs, the factoriser, the output biases.
    paces = np.repeat([1, 5, 3, 1], [(2 * 768 + 1) * 32, 4 * 2 * 32, 768 * 32, 4])
    descent, both = one_step(weight_decay=0), one_step(weight_decay=2)
    paced = one_step(weight_decay=2, output_pace=5, factoriser_pace=3)
    assert paced == pytest.approx(paces * descent + both - descent, abs=1e-5)
    assert all(abs(descent[paces == pace]).max() > 0.004 for pace in (1, 3, 5))


def test_an_epoch_in_small_pools_is_every_sample_of_the_games_not_held_out(shards):
    many = shards * 6
    data = Dataset(many, megabytes=1)
    everything = np.concatenate([read_shard(path)[1] for path in many])
    stream, seen = data.batches(500, seed=1, first_step=0), []
    while sum(map(len, seen)) < data.size:
        seen.append(next(stream))
    assert sum(len(batch) < 500 for batch in seen) > 1  # each pool ends with a short batch
    assert sorted(map(bytes, np.concatenate([*seen, data.validation]))) == sorted(
        map(bytes, everything)
    )
    assert not set(np.concatenate(seen)["game"]) & set(data.validation["game"])
    assert next(data.batches(500, seed=1, first_step=len(seen) - 2)).tobytes() == seen[-2].tobytes()


def test_an_interrupted_fit_resumes_to_the_same_weights(shards, tmp_path):
    def fit(name, epochs=3):
        learner = NetworkLearner(32, 2, True, seed=1, king_buckets=2)
        return Fit(learner, Dataset(shards), Plan(epochs, batch_size=128), tmp_path / name)

    def interrupt(job):
        if job.step == 50:
            raise KeyboardInterrupt

    whole = fit("whole")
    whole.run(1)
    assert whole.curve[-1].training_loss < whole.curve[0].training_loss / 2
    with pytest.raises(KeyboardInterrupt):
        fit("parts").run(1, interrupt)
    with pytest.raises(PlywiseError, match="other data or settings"):
        fit("parts", epochs=4)
    resumed = fit("parts")
    assert resumed.step == 50
    resumed.run(1)
    assert (tmp_path / "parts").read_bytes() == (tmp_path / "whole").read_bytes()
    assert len((tmp_path / "parts.loss.csv").read_text().splitlines()) == 1 + fitting.CURVE_POINTS
    assert not list(tmp_path.glob("*.checkpoint"))


@pytest.mark.parametrize(
    "spoil",
    [
        lambda details, arrays: details.update(step=-1),
        lambda details, arrays: details.update(step="soon"),
        lambda details, arrays: details.update(curve=[[1]]),
        lambda details, arrays: details.pop("curve"),
        lambda details, arrays: arrays.pop("means"),
        lambda details, arrays: arrays.update(squares=arrays["squares"][:1]),
        lambda details, arrays: arrays.update(parameters=arrays["parameters"] * np.nan),
    ],
)
def test_a_checkpoint_with_wrong_contents_is_named(shards, tmp_path, spoil):
    def fit():
        return Fit(
            LinearLearner(LinearModel.material_only()), Dataset(shards), Plan(), tmp_path / "w"
        )

    with pytest.raises(SystemExit):
        fit().run(1, lambda job: sys.exit())
    saved = fitting.CHECKPOINT.read(tmp_path / "w.checkpoint")
    spoil(saved.details, saved.arrays)
    fitting.CHECKPOINT.write(tmp_path / "w.checkpoint", saved.details, saved.arrays)
    with pytest.raises(FileError, match=r"w\.checkpoint is damaged"):
        fit()


def test_a_new_setting_with_a_default_orphans_no_shard(shards, tmp_path):
    @dataclasses.dataclass(frozen=True)
    class LaterRecipe(Recipe):
        novelty: int = 3

    (tmp_path / shards[0].name).write_bytes(shards[0].read_bytes())
    (kept,) = fill(tmp_path, LaterRecipe(**vars(RECIPE)), shards=1)
    assert kept.read_bytes() == shards[0].read_bytes()
    with pytest.raises(PlywiseError, match=r"other settings \(novelty\)"):
        fill(tmp_path, LaterRecipe(**vars(RECIPE), novelty=4), shards=1)


def test_calibration_refuses_games_that_nobody_won(shards, tmp_path):
    write_shard(tmp_path / "empty.shard", {}, read_shard(shards[0])[1][:0])
    with pytest.raises(PlywiseError, match="games that were won"):
        calibrate([tmp_path / "empty.shard"])


def test_calibration_recovers_the_odds_that_made_the_results(shards, tmp_path):
    samples, chance = np.tile(read_shard(shards[0])[1], 40), np.random.default_rng(0)
    samples["score"] = chance.integers(-400, 400, len(samples))
    luck = 2.5 * samples["score"] + chance.logistic(0, 120, len(samples))
    samples["result"] = np.sign(luck) * (abs(luck) > 300)
    write_shard(tmp_path / "made.shard", {}, samples)
    found = calibrate([tmp_path / "made.shard"])
    assert (found.even_odds, found.spread) == pytest.approx((300, 120), abs=8)
    assert (found.centipawns(300), found.win_draw_loss(300)[0]) == pytest.approx(
        (100, 500), rel=0.03
    )


def test_only_a_winner_is_promoted(tmp_path):
    def champion_after(score):
        loop = Reinforcement(tmp_path, LinearModel.material_only(), Regimen(2000, 50, 2, 1))
        with ThreadPoolExecutor(1) as executor:
            loop.play_round(executor, 1, lambda *_: (score, ""), lambda *_: None)
        return loop.champion_path.read_bytes()

    assert champion_after(0.5) == (tmp_path / "round-000.weights").read_bytes()
    assert champion_after(0.6) == (tmp_path / "round-002.weights").read_bytes()


def test_the_commands_work_end_to_end(tmp_path):
    small = ["--positions", 2000, "--nodes", 50, "--games", 2, "--rounds", 1, "--workers", 1]
    assert "Round 1: " in run_plywise("train", "selfplay", tmp_path, *small).stdout
    assert len(json.loads((tmp_path / "rounds.json").read_text())["rounds"]) == 1
    network = tmp_path / "small.weights"
    run_plywise("train", "fit", tmp_path, "-o", network, "--width", 32, "--threads", 2)
    assert read_model(network).provenance["labelled_by"] == ["self-play"]
    assert "wins half" in run_plywise("train", "calibrate", network, tmp_path).stdout
    refused = run_plywise("train", "fit", tmp_path, "-o", network, "--width", 100)
    assert "multiple of 32" in refused.stderr
    shard = find_shards([tmp_path])[0]
    assert "without --force" in run_plywise("train", "fit", tmp_path, "-o", shard).stderr


def test_a_cluster_makes_the_same_shards(shards, tmp_path):
    distributed = pytest.importorskip("distributed")
    settings = ["--weights", "linear", "--nodes", 100, "--shard-size", 1500, "--positions", 3000]
    with distributed.LocalCluster(
        n_workers=2,
        processes=False,
        protocol="tcp",
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
    ) as cluster:
        run_plywise(
            "train", "generate", tmp_path, *settings, "--scheduler", cluster.scheduler_address
        )
    assert [p.read_bytes() for p in find_shards([tmp_path])] == [p.read_bytes() for p in shards[:2]]
