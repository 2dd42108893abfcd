"""Networks with random weights, which exercise every path that a trained one would."""

import numpy as np

from plywise.engine.learning.network_learner import NetworkLearner


def random_learner(width=32, buckets=4, mirrored=True, seed=0):
    learner = NetworkLearner(width, buckets, mirrored, seed)
    learner.parameters += np.random.default_rng(seed).normal(0, 0.08, len(learner.parameters))
    return learner
