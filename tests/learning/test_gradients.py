"""The learners' gradients, against finite differences."""

import numpy as np
import pytest

from plywise.engine import jit
from plywise.engine.evaluation.weights_file import shipped_model
from plywise.engine.learning.data.shards import read_shard
from plywise.engine.learning.linear_learner import LinearLearner
from plywise.engine.learning.network.dense_learner import DenseParameters
from plywise.engine.learning.network.gradient import DIRECT_WEIGHT
from plywise.engine.learning.network.learner import NetworkLearner
from plywise.engine.learning.objective import Objective

from support.models import board_of, by_the_book, random_learner


def loss_and_gradient(learner, samples, least_slope=0):
    objective, gradient = jit.new(Objective), np.zeros_like(learner.parameters)
    objective.result_weight, objective.wants_gradient = 0.3, True
    objective.least_slope = least_slope
    learner.add_gradient(samples, objective, gradient)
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


def test_the_gradient_through_the_dense_layers_matches_finite_differences(shards):
    """Rounding to 8 bits blurs single slopes, so each part is tested along its whole gradient."""
    rounded = random_learner(160, buckets=2, dense=True).model()
    learner, samples = NetworkLearner.starting_from(rounded, None), read_shard(shards[0])[1][::40]
    boards, samples = [board_of(sample) for sample in samples], samples.copy()
    wanted = 0.7 / (1 + np.exp(-samples["score"] / 160)) + 0.3 * (samples["result"] + 1) / 2
    sizes = [768 * 160, 160, 4 * 160, 2, 3 * 16 * 416, 3 * 16, 3 * 32 * 128, 3 * 32, 3 * 64, 3]
    start, dense = (
        learner.parameters.copy(),
        DenseParameters(learner.parameters[sum(sizes[:4]) :], 160, 2),
    )

    def exact_loss(change):
        learner.parameters[:] = start + change
        parts, layers = learner.parts(), dense.layers()
        logits = np.array(
            [[by_the_book(*parts, True, b, d) / 400 for b in boards] for d in (layers, ())]
        )
        return ((1 / (1 + np.exp(-logits)) - wanted) ** 2).sum(axis=1) @ [1, DIRECT_WEIGHT]

    gradient = loss_and_gradient(learner, samples)[1]
    assert sum(sizes) == len(gradient)
    for part in np.split(np.arange(len(gradient)), np.cumsum(sizes)[:-1]):
        direction, length = np.zeros_like(gradient), np.linalg.norm(gradient[part])
        direction[part] = 0.002 * gradient[part] / length
        slope = (exact_loss(direction) - exact_loss(-direction)) / 0.004
        assert slope == pytest.approx(length, rel=0.1), part[0]


@pytest.mark.parametrize("dense", [False, True])
def test_many_chunks_add_up_to_their_parts(shards, dense):
    learner = random_learner(160, king_buckets=2, dense=dense)
    samples = np.concatenate([read_shard(path)[1] for path in shards])
    loss, gradient = loss_and_gradient(learner, samples)
    parts = [loss_and_gradient(learner, part) for part in np.array_split(samples, 7)]
    assert loss == pytest.approx(sum(part[0] for part in parts))
    error = np.linalg.norm(gradient - sum(part[1] for part in parts))
    assert error < 0.01 * np.linalg.norm(gradient)


@pytest.mark.parametrize("dense", [False, True])
def test_passing_back_only_some_samples_keeps_the_gradient_on_average(shards, dense):
    learner = random_learner(160, king_buckets=2, dense=dense)
    samples = read_shard(shards[0])[1][:1000]
    loss, exact = loss_and_gradient(learner, samples)
    orders = [np.random.default_rng(seed).permutation(len(samples)) for seed in range(40)]
    losses, gradients = zip(
        *(loss_and_gradient(learner, samples[order], 0.3) for order in orders), strict=True
    )
    assert losses == pytest.approx([loss] * len(orders))
    error_of_one = np.linalg.norm(gradients[0] - exact)
    assert error_of_one > 0.05 * np.linalg.norm(exact)
    assert np.linalg.norm(np.mean(gradients, axis=0) - exact) < 0.3 * error_of_one
