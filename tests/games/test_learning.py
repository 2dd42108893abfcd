"""Q-learning, the evaluation by classes, and their files."""

import functools
from dataclasses import asdict
from random import Random

import pytest

from plywise.cli.games import learn
from plywise.engine.errors import FileError
from plywise.engine.games.catalogue import load_game
from plywise.engine.strategies import training
from plywise.engine.strategies.catalogue import make_strategy
from plywise.engine.strategies.classes import ClassEvaluation
from plywise.engine.strategies.learned import stable_key
from plywise.engine.strategies.matches import state_after
from plywise.engine.strategies.qlearning import QLearner, Schedule


def worst_result(game, strategy, me):
    """Against every line of play."""

    @functools.cache
    def value(state):
        if game.is_terminal(state):
            return game.utilities(state)[me]
        actions = [strategy.choose(state)] if game.to_move(state) == me else game.actions(state)
        return min(value(game.result(state, action)) for action in actions)

    return value(game.initial_state())


def test_the_q_learner_never_loses_at_tic_tac_toe(tmp_path):
    game, path = load_game("tictactoe"), tmp_path / "table"
    course = training.q_learning(game, path, Random(1), Schedule())
    assert worst_result(game, course.learner, 1) == -1
    course.run(12_000)
    player = make_strategy(game, f"qlearning,table={path}", Random(2))
    assert [worst_result(game, player, me) for me in (0, 1)] == [0, 0]


def test_one_episode_follows_the_update_rule():
    game = load_game("tree,branching=1,depth=2")
    learner, reward = QLearner(game, Random(1)), game.utilities((0, 0))[0]
    learner.play_episode(Schedule(learning_rate=0.25, discount=0.5, initial_value=0.2))
    last = 0.75 * 0.2 + 0.25 * reward
    assert learner.table[stable_key((0,))][0][0] == pytest.approx(last)
    assert learner.table[stable_key(())][0][0] == pytest.approx(0.75 * 0.2 + 0.25 * 0.5 * last)


def test_exploration_decays():
    assert Schedule(exploration=0.8, half_life=100).exploration_after(200) == pytest.approx(0.2)


def test_the_commands_defaults_are_the_schedules():
    defaults = {option.name: option.default for option in learn.params}
    assert all(defaults[name] == value for name, value in asdict(Schedule()).items())


def test_an_interrupted_course_is_saved_and_goes_on(tmp_path):
    def interrupt(done):
        if done == 7:
            raise KeyboardInterrupt

    game, path = load_game("tictactoe"), tmp_path / "table"
    first = training.q_learning(game, path, Random(1), Schedule())
    with pytest.raises(KeyboardInterrupt):
        first.run(100, interrupt)
    second = training.q_learning(game, path, Random(1), Schedule())
    assert (second.learner.episodes, second.learner.table.keys()) == (7, first.learner.table.keys())


def test_a_table_for_something_else_is_refused_and_kept(tmp_path):
    path = tmp_path / "classes"
    training.class_learning(load_game("connect4"), path, Random(1)).run(2)
    before = path.read_bytes()
    with pytest.raises(FileError, match="columns=7"):
        training.class_learning(load_game("connect4,columns=5"), path, Random(1))
    with pytest.raises(FileError, match="not a Q-table"):
        training.q_learning(load_game("tictactoe"), path, Random(1), Schedule())
    assert path.read_bytes() == before


def test_states_with_the_same_features_share_their_mean_outcome():
    game = load_game("tictactoe")
    corner, other_corner, side = (state_after(game, move) for move in ("a1", "c3", "a2"))
    evaluation = ClassEvaluation(game)
    evaluation.learn([(corner, (1, -1)), (other_corner, (1, -1)), (corner, (-1, 1))])
    assert evaluation(state_after(game, "a3")) == [0.25, -0.25]
    assert evaluation(side) == [0, 0]


def test_a_search_plays_by_the_learned_classes(tmp_path):
    game, path = load_game("tictactoe"), tmp_path / "classes"
    evaluation = ClassEvaluation(game)
    evaluation.learn([(state_after(game, "a2"), (1, -1))])
    evaluation.save(path)
    search = make_strategy(game, f"alphabeta,depth=1,classes={path}", Random(1))
    assert search.choose(game.initial_state()) in (1, 3, 5, 7)
