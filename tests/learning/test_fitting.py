"""Fitting weights, resuming a fit, and calibrating."""

import sys

import chess
import numpy as np
import pytest

from plywise.engine import FileError, PlywiseError
from plywise.engine.evaluation.linear import LinearModel
from plywise.engine.learning import fitting
from plywise.engine.learning.calibration import calibrate
from plywise.engine.learning.data.dataset import Dataset
from plywise.engine.learning.data.shards import read_shard, write_shard
from plywise.engine.learning.fitting import Fit, FitSettings
from plywise.engine.learning.linear_learner import LinearLearner
from plywise.engine.learning.network.learner import NetworkLearner, widened
from plywise.engine.training.checkpoint import CHECKPOINT

from support.models import by_the_book, random_learner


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
    fitted = Fit(wide, Dataset(shards), FitSettings(1, batch_size=128), tmp_path / "wide").run(1)
    assert fitted.output_weights[..., 32:].any(axis=(0, 1)).mean() > 0.9
    with pytest.raises(PlywiseError, match="32 cannot be widened to 32"):
        widened(start, 32, 1)


def test_a_pace_scales_the_steps_of_its_own_weights_but_not_their_decay(shards, tmp_path):
    def one_step(**settings):
        learner = random_learner(32, king_buckets=2)
        before = learner.parameters.copy()
        plan = FitSettings(1, batch_size=10**6, learning_rate=0.01, **settings)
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
        learner = NetworkLearner(32, 2, True, seed=1, king_buckets=2, has_dense_layers=True)
        return Fit(learner, Dataset(shards), FitSettings(epochs, batch_size=128), tmp_path / name)

    def interrupt(job):
        if job.step == 50:
            raise KeyboardInterrupt

    whole = fit("whole")
    whole.run(1)
    assert whole.curve[-1].training_loss < whole.curve[0].training_loss / 2
    with pytest.raises(KeyboardInterrupt):
        fit("parts").run(1, interrupt)
    with pytest.raises(PlywiseError, match="epochs was 3, and is 4"):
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
            LinearLearner(LinearModel.material_only()),
            Dataset(shards),
            FitSettings(),
            tmp_path / "w",
        )

    with pytest.raises(SystemExit):
        fit().run(1, lambda job: sys.exit())
    saved = CHECKPOINT.read(tmp_path / "w.checkpoint")
    spoil(saved.details, saved.arrays)
    CHECKPOINT.write(tmp_path / "w.checkpoint", saved.details, saved.arrays)
    with pytest.raises(FileError, match=r"w\.checkpoint is damaged"):
        fit()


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
