"""AlphaZero: the games' planes and symmetries, the network, PUCT, and `games learn`."""

import functools
import math
from pathlib import Path
from random import Random

import numpy as np
import pytest

from plywise.engine.errors import FileError
from plywise.engine.games.catalogue import load_game
from plywise.engine.jit import view
from plywise.engine.strategies.algorithms.puct import PuctSearch
from plywise.engine.strategies.catalogue import make_strategy
from plywise.engine.strategies.game import CHANCE, Game
from plywise.engine.strategies.kernels.network import forward
from plywise.engine.strategies.learners.alphazero import self_play
from plywise.engine.strategies.learners.alphazero.learner import AlphaZero
from plywise.engine.strategies.learners.alphazero.network import (
    FORMAT,
    ILLEGAL,
    PolicyValueNetwork,
    SelfPlayExamples,
)
from plywise.engine.strategies.learners.alphazero.replay import ReplayBuffer
from plywise.engine.strategies.matches import RandomPlayer, play, state_after

from support.games import games, in_python, uncompiled

RACE = """
from plywise.engine.strategies.game import CHANCE, Game

class Race(Game):
    "Step 1, or toss a coin for 0 or 4. The first to 4 wins."
    has_chance = True
    def initial_state(self): return (0, 0), 0, False
    def to_move(self, state): return CHANCE if state[2] else state[1]
    def actions(self, state): return [0, 4] if state[2] else ["step", "toss"]
    def result(self, state, action):
        places, player, _ = state
        if action == "toss": return places, player, True
        gain = 1 if action == "step" else action
        return tuple(p + gain * (n == player) for n, p in enumerate(places)), 1 - player, False
    def is_terminal(self, state): return max(state[0]) >= 4
    def utilities(self, state): return self.won_by(1 - state[1])
    def features(self, state): return state[0]
"""
LEARN = "--method alphazero --concurrency 1 --seed 1 --units 32"


@pytest.fixture(autouse=True)
def in_an_empty_folder_with_short_tests(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("plywise.cli.games.alphazero.TEST_GAMES", 2)
    monkeypatch.setattr("plywise.cli.games.alphazero.SHORTEST_TEST", 600)
    self_play._search_for.cache_clear()


def random_steps(game, seed, most=40):
    rng = Random(seed)
    steps = play(game, game.initial_state(), [RandomPlayer(game, rng)] * 2, rng)
    return [s for s, _ in zip(steps, range(most), strict=False) if game.to_move(s.before) != CHANCE]


def random_network(game):
    network = PolicyValueNetwork.untrained(game, 32, Random(1))
    network.parameters += np.random.default_rng(1).normal(0, 0.1, len(network.parameters))
    return network


@pytest.mark.parametrize(
    ("spec", "count"), [("tictactoe", 7), ("connect4,columns=9,rows=7", 1), ("go,size=4", 7)]
)
def test_a_game_played_in_a_symmetry_has_the_reordered_planes(spec, count):
    game = load_game(spec) if spec.startswith("go") else uncompiled(spec)
    assert len({tuple(order) for _, order in game.symmetries()}) == count
    for seed, (plane_order, policy_order) in enumerate(game.symmetries()):
        twin = game.initial_state()
        for step in random_steps(game, seed):
            assert [*game.planes(twin)] == [*game.planes(step.before)[plane_order]]
            by_source = {policy_order[game.policy_index(twin, a)]: a for a in game.actions(twin)}
            twin = game.result(twin, by_source[game.policy_index(step.before, step.action)])


def test_both_sides_see_checkers_alike():
    game = uncompiled("checkers")
    for step in random_steps(game, 1, 120):
        (black, white), kings, player, _ = state = step.before._replace(earlier=())
        black, white, kings = (int(f"{each:034b}"[::-1], 2) for each in (black, white, kings))
        turned = type(state)((white, black), kings, 1 - player)
        assert [*game.planes(state)] == [*game.planes(turned)]
        indices = {move[:2]: game.policy_index(state, move) for move in game.actions(state)}
        assert len(set(indices.values())) == len(indices)
        for move in game.actions(turned):
            assert game.policy_index(turned, move) == indices[33 - move[0], 33 - move[1]]


@pytest.mark.parametrize("spec", ["einstein", "morris", "patchwork"])
def test_the_kernels_make_the_same_planes_of_features(spec):
    game = uncompiled(spec)
    for step in random_steps(game, 1, 12):
        planes, board = [0.0] * 200, game.cached(step.before).board
        count = game._entries.list_planes(board, game.scratch(Random(0)), planes)
        assert planes[:count] == Game.planes(game, step.before)


def test_the_gradient_is_the_slope_of_the_loss_of_the_kernels_outputs():
    game = load_game("tictactoe")
    network, planes = random_network(game), game.planes(state_after(game, "b2 a1"))
    policy = np.array([0.5, 0.25, 0, 0, ILLEGAL, 0.25, ILLEGAL, 0, 0], np.float32)
    layers, gradient = network.layers(), np.zeros_like(network.parameters)

    def loss():
        view(layers.inputs)[:] = planes
        forward(layers)
        value, logits = math.tanh(layers.outputs[0]), np.array(layers.outputs[1:10])[policy >= 0]
        return (value - 0.5) ** 2 - policy[policy >= 0] @ (logits - np.log(np.exp(logits).sum()))

    batch = SelfPlayExamples(planes[None], policy[None], np.array([0.5], np.float32))
    assert network.loss(batch, gradient) == pytest.approx(loss(), abs=1e-4)
    for index in Random(1).sample(np.flatnonzero(gradient).tolist(), 30):
        before = loss()
        network.parameters[index] += 1e-3
        assert (loss() - before) / 1e-3 == pytest.approx(gradient[index], abs=5e-3)
        network.parameters[index] -= 1e-3


def test_the_buffer_turns_planes_and_policy_together():
    game = load_game("tictactoe")
    buffer, planes = ReplayBuffer(game, 18, 1), game.planes(state_after(game, "a1 b1"))
    buffer.add(SelfPlayExamples(planes[None], planes[None, :9] + 2 * planes[None, 9:], np.ones(1)))
    batch = buffer.sample(16)
    assert len(np.unique(batch.planes, axis=0)) == 8
    assert (batch.policies == batch.planes[:, :9] + 2 * batch.planes[:, 9:]).all()


def test_puct_follows_the_policy_and_is_the_same_compiled_and_interpreted():
    counts = []
    for game in load_game("tictactoe"), in_python(load_game("tictactoe")):
        network = PolicyValueNetwork.untrained(game, 32, Random(1))
        network.matrices(network.parameters)[-1][0, 1:10] = np.log([1, 1, 1, 1, 12, 1, 1, 1, 1])
        search = PuctSearch(game, Random(1), network)
        root = search.set_root(game.initial_state())
        assert search.tree.edges[root.actions.index(4)].policy == pytest.approx(0.6)
        search.iterate(40)
        counts.append(dict(zip(root.actions, root.counts, strict=True)))
    assert counts[0] == counts[1] and 20 < counts[0][4] < 32


def test_self_play_teaches_the_policy_to_answer_a_corner_with_the_centre():
    assert "after 800 episodes" in games(f"learn tictactoe t.az {LEARN} --episodes 800")
    game = load_game("tictactoe")
    strategy = make_strategy(game, "mcts,iterations=1,learned=t.az", Random(1))
    for corner in "a1", "a3", "c1", "c3":
        strategy.forget()
        assert strategy.choose(state_after(game, corner)) == 4
    curve = strategy.network.curve
    assert (curve[0][0], curve[-1][0]) == (0, 800) and len(curve) > 5


def test_a_users_game_with_chance_is_learned():
    Path("race.py").write_text(RACE)
    games(f"learn race.py:Race r.az {LEARN} --episodes 20 --iterations 10")
    game = load_game("race.py:Race")
    strategy = make_strategy(game, "mcts,iterations=200,learned=r.az", Random(1))
    assert strategy.network.steps > 0 and strategy.choose(((0, 3), 0, False)) == "toss"


def test_a_stopped_run_is_finished_and_a_finished_one_extended(monkeypatch):
    command, fit = f"learn tictactoe t.az {LEARN} --episodes 30 --iterations 2000", AlphaZero._fit
    stored = functools.partial(PolicyValueNetwork.load, load_game("tictactoe"), Path("t.az"))

    def fit_or_stop(learner, *arguments):
        if learner.network.episodes > 10:
            raise KeyboardInterrupt
        fit(learner, *arguments)

    with monkeypatch.context() as stopping:
        stopping.setattr(AlphaZero, "_fit", fit_or_stop)
        assert "same command goes on" in games(command, status=130)
    assert 10 < stored().episodes < 30 and stored().squares.any()
    assert "after 30 episodes" in games(command)
    before = stored().milliseconds
    games(f"learn tictactoe t.az {LEARN} --minutes 0.002")
    assert stored().milliseconds >= before + 119


@pytest.mark.parametrize(
    ("command", "complaint"),
    [
        (f"learn connect4-3p x {LEARN}", "for two players"),
        (f"learn tree x {LEARN}", "no planes, inputs or features"),
        (f"learn tictactoe x {LEARN} --units 33", "a multiple of 32"),
        (f"learn tictactoe x {LEARN} --iterations 0", "iterations must be"),
        ("play tictactoe alphabeta,learned=t.az", "only mcts plays with"),
        ("play tictactoe mcts,learned=t.az,playouts=light", "no setting 'playouts'"),
        ("play connect4 mcts,learned=t.az", "was learned for 'TicTacToe'"),
    ],
)
def test_what_cannot_work_is_named(command, complaint):
    random_network(load_game("tictactoe")).save(Path("t.az"))
    assert complaint in games(command, status=1)


@pytest.mark.parametrize(
    "change",
    [
        {"units": 64},
        {"steps": "many"},
        {"policy_size": 40},
        {"scales": np.ones(3, np.float32)},
        {"parameters": np.full(3776, np.nan, np.float32)},
    ],
)
def test_a_file_with_wrong_contents_is_refused(change):
    game, path = load_game("tictactoe"), Path("t.az")
    random_network(game).save(path)
    stored = FORMAT.read(path)
    parts = stored.details, stored.arrays
    FORMAT.write(path, *({key: change.get(key, part[key]) for key in part} for part in parts))
    with pytest.raises(FileError, match="cannot be used"):
        PolicyValueNetwork.load(game, path)
