"""The network that AlphaZero learns, with a policy and a value: its gradient, and its file."""

import itertools
import math
from pathlib import Path
from random import Random
from typing import NamedTuple, Self

import numpy as np

from plywise.engine.jit import aligned_copy, new, view, wrap
from plywise.engine.jit.vectors import LANES
from plywise.engine.storage.container import Format
from plywise.engine.strategies.game import CHANCE, AnyGame, require
from plywise.engine.strategies.kernels.network import HIDDEN_LAYERS, POLICY, VALUE, Layers
from plywise.engine.strategies.learners.learned import LearnerFile, identity
from plywise.engine.strategies.learners.model import LARGEST_WEIGHT, Numbers, curve_in
from plywise.engine.strategies.matches import RandomPlayer, after_chance, play

FORMAT = Format("AlphaZero network", 1)
USUAL_UNITS, MOST_UNITS = 128, 1024
MOST_PLANES = MOST_POLICY_SIZE = 20_000
SAMPLED_GAMES, SAMPLED_PLIES = 10, 200  # at random, to see how large the inputs get
ILLEGAL = -1.0  # in a policy that is a target
LARGEST_SQUARE = 1e30


class SelfPlayExamples(NamedTuple):
    """A row for each state, as its mover sees it."""

    planes: Numbers
    policies: Numbers
    values: Numbers


class PolicyValueNetwork:
    """`parameters` are laid out as the kernels' `Layers` reads them."""

    def __init__(self, game: AnyGame, units: int, scales: Numbers) -> None:
        self.game, self.units, self.scales = game, units, scales
        outputs = math.ceil((POLICY + game.policy_size) / LANES) * LANES
        widths = [len(scales), *[units] * HIDDEN_LAYERS, outputs]
        self._shapes = [(1 + count, width) for count, width in itertools.pairwise(widths)]
        size = sum(map(math.prod, self._shapes))
        self.parameters: Numbers = view(aligned_copy(np.zeros(size, np.float32)))
        # The optimiser's averages are stored too, so that learning goes on as it left off.
        self.means, self.squares = np.zeros((2, size), np.float32)
        self.episodes = self.steps = self.milliseconds = 0
        self.curve: list[list[float]] = []  # episodes, and the score of a test match then

    @classmethod
    def untrained(cls, game: AnyGame, units: int, rng: Random) -> Self:
        """It calls every state a draw, and likes all moves alike."""
        require(_are_units(units), f"units must be a multiple of {LANES}, up to {MOST_UNITS}")
        network = cls(game, units, _scales(game, rng))
        normal = np.random.default_rng(rng.getrandbits(64)).normal
        for matrix in network.matrices(network.parameters)[:-1]:
            matrix[1:] = normal(0, math.sqrt(2 / len(matrix)), matrix[1:].shape)
        return network

    def layers(self) -> Layers:
        """For one search. It sees the parameters change."""
        layers = new(Layers)
        layers.units = self.units
        layers.parameters, layers.scales = wrap(self.parameters), wrap(self.scales)
        layers.inputs = wrap(np.zeros_like(self.scales))
        layers.hidden = wrap(np.zeros(HIDDEN_LAYERS * self.units, np.float32))
        layers.outputs = wrap(np.zeros(self._shapes[-1][1], np.float32))
        layers.active = wrap(np.zeros(max(len(self.scales), self.units), np.int64))
        return layers

    def matrices(self, flat: Numbers) -> list[Numbers]:
        """Each layer's part of the parameters, or of their gradient. Row 0 is the biases."""
        parts = np.split(flat, np.cumsum([math.prod(shape) for shape in self._shapes[:-1]]))
        return [part.reshape(shape) for part, shape in zip(parts, self._shapes, strict=True)]

    def loss(self, batch: SelfPlayExamples, gradient: Numbers) -> float:
        """The value's squared error plus the policy's cross-entropy, summed over the batch.

        Its gradient is written to `gradient`.
        """
        matrices, inputs = self.matrices(self.parameters), [batch.planes * self.scales]
        for matrix in matrices[:-1]:
            inputs.append(np.maximum(inputs[-1] @ matrix[1:] + matrix[0], 0))
        outputs = inputs[-1] @ matrices[-1][1:] + matrices[-1][0]

        moves = slice(POLICY, POLICY + self.game.policy_size)
        is_legal, targets = batch.policies != ILLEGAL, np.maximum(batch.policies, 0)
        logits = np.where(is_legal, outputs[:, moves], -LARGEST_WEIGHT)
        logits -= logits.max(axis=1, keepdims=True)
        logits -= np.log(np.exp(logits).sum(axis=1, keepdims=True))
        values = np.tanh(outputs[:, VALUE])
        errors = values - batch.values

        slopes = np.zeros_like(outputs)
        slopes[:, VALUE] = 2 * errors * (1 - values * values)
        slopes[:, moves] = np.exp(logits) - targets
        for layer, part in reversed(list(enumerate(self.matrices(gradient)))):
            part[0] = slopes.sum(axis=0)
            np.matmul(inputs[layer].T, slopes, out=part[1:])
            if layer:
                slopes = (slopes @ matrices[layer][1:].T) * (inputs[layer] > 0)
        return float(errors @ errors - (targets * logits).sum())

    def save(self, path: Path) -> None:
        counts = {"episodes": self.episodes, "steps": self.steps, "milliseconds": self.milliseconds}
        shape = {"units": self.units, "policy_size": self.game.policy_size}
        details = {"game": identity(self.game), **shape, **counts, "curve": self.curve}
        arrays = {"parameters": self.parameters, "means": self.means, "squares": self.squares}
        FORMAT.write(path, details, {"scales": self.scales, **arrays})

    @classmethod
    def load(cls, game: AnyGame, path: Path) -> Self:
        stored = LearnerFile(FORMAT, path, game)
        units, scales = stored.count("units"), stored.array("scales", "<f4", 1, 1)
        stored.insist(_are_units(units) and game.players == 2)
        first = after_chance(game, game.initial_state(), Random(0))
        stored.insist(len(scales) == len(planes_of(game, first)), "the game's planes have changed")
        is_same = stored.count("policy_size") == game.policy_size
        stored.insist(is_same, "the game's policy_size has changed")
        network = cls(game, units, scales.copy())
        for name in "parameters", "means", "squares":
            found = stored.array(
                name, "<f4", 1, LARGEST_WEIGHT if name[0] == "p" else LARGEST_SQUARE
            )
            stored.insist(found.shape == network.parameters.shape)
            getattr(network, name)[:] = found
        stored.insist(network.squares.min() >= 0, "its squares are out of range")
        network.episodes, network.curve = stored.episodes, curve_in(stored)
        network.steps, network.milliseconds = stored.count("steps"), stored.count("milliseconds")
        return network


def planes_of(game: AnyGame, state: object) -> Numbers:
    planes = np.asarray(game.planes(state))
    is_sound = planes.ndim == 1 and planes.dtype.kind in "biuf" and np.isfinite(planes).all()
    require(bool(is_sound), "a game's planes, inputs or features must be a row of finite numbers")
    return planes.astype(np.float32)


def _are_units(units: int) -> bool:
    return units % LANES == 0 and 0 < units <= MOST_UNITS


def _scales(game: AnyGame, rng: Random) -> Numbers:
    seats = [RandomPlayer(game, rng)] * game.players
    rows = [
        planes_of(game, step.before)
        for _ in range(SAMPLED_GAMES)
        for step in itertools.islice(play(game, game.initial_state(), seats, rng), SAMPLED_PLIES)
        if game.to_move(step.before) != CHANCE
    ]
    require(bool(rows), "this game gives its players nothing to choose")
    lengths = sorted({len(row) for row in rows})
    require(
        len(lengths) == 1, f"every state needs as many inputs, not {lengths[0]} or {lengths[-1]}"
    )
    require(0 < lengths[0] <= MOST_PLANES, f"a network takes from 1 to {MOST_PLANES:,} inputs")
    size = game.policy_size
    is_size = isinstance(size, int) and 0 < size <= MOST_POLICY_SIZE
    require(is_size, f"policy_size must be a whole number from 1 to {MOST_POLICY_SIZE:,}")
    scales: Numbers = 1 / np.maximum(np.abs(rows).max(axis=0), 1)
    return scales
