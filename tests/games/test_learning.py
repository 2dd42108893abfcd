"""Q-learning, the evaluation by classes, and their files."""

import functools
from dataclasses import asdict
from random import Random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, from_dtype

from plywise.cli.games import learn
from plywise.engine.errors import FileError
from plywise.engine.files.outputs import locked
from plywise.engine.games.catalogue import load_game
from plywise.engine.strategies.algorithms.alphabeta import AlphaBeta
from plywise.engine.strategies.catalogue import make_strategy
from plywise.engine.strategies.learners import classes, model, qlearning
from plywise.engine.strategies.learners.classes import ClassEvaluation
from plywise.engine.strategies.learners.fitting import TdLearner, TdSettings, untrained
from plywise.engine.strategies.learners.learned import stable_key
from plywise.engine.strategies.learners.qlearning import QLearner, Schedule
from plywise.engine.strategies.learners.training import play_episodes
from plywise.engine.strategies.matches import opening_length, state_after

from support.games import games, uncompiled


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
    for method in "actions", "result", "is_terminal", "to_move", "utilities":
        setattr(game, method, functools.cache(getattr(game, method)))
    learner = QLearner(game, Random(1))
    assert worst_result(game, learner, 1) == -1
    play_episodes(learner, lambda: learner.play_episode(Schedule()), path, 12_000)
    player = make_strategy(game, f"qlearning,table={path}", Random(2))
    assert [worst_result(game, player, me) for me in (0, 1)] == [0, 0]


def test_states_keep_the_text_by_which_stored_tables_know_them():
    state = state_after(load_game("connect4"), "12")
    assert repr(state) == "Board(discs=(1, 128), filled=129, player=0, won=False)"
    checkers, morris = uncompiled("checkers"), uncompiled("morris")
    assert repr(checkers.features(checkers.initial_state())) == "(0, True, 0, 0)"
    assert repr(morris.features(morris.initial_state())) == "(0, True, False, 9, 9)"


def test_one_episode_follows_the_update_rule():
    game = load_game("tree,branching=1,depth=2")
    learner, reward = QLearner(game, Random(1)), game.utilities((0, 0))[0]
    learner.play_episode(Schedule(learning_rate=0.25, discount=0.5, initial_value=0.2))
    last = 0.75 * 0.2 + 0.25 * reward
    assert learner.table[stable_key((0,))][0][0] == pytest.approx(last)
    assert learner.table[stable_key(())][0][0] == pytest.approx(0.75 * 0.2 + 0.25 * 0.5 * last)


def test_a_q_table_has_a_curve_that_changes_nothing_learned_and_old_ones_gain_it(tmp_path):
    game, path = load_game("tictactoe"), tmp_path / "table"
    games(f"learn tictactoe {path} --episodes 50 --seed 1")
    tested, untested = QLearner.load(game, Random(1), table=path), QLearner(game, Random(1))
    for _ in range(50):
        untested.play_episode(Schedule())
    assert [done for done, _ in tested.curve] == [*range(0, 51, 5)]
    assert np.array_equal(*(np.concatenate([*each.table.values()]) for each in (tested, untested)))
    assert "Episodes  Score" in games(f"show tictactoe {path}")
    old = qlearning.FORMAT.read(path)
    qlearning.FORMAT.write(path, {"game": "TicTacToe", "episodes": 50}, old.arrays)
    assert "Score" not in games(f"show tictactoe {path}")
    games(f"learn tictactoe {path} --episodes 1")
    assert [done for done, _ in QLearner.load(game, Random(1), table=path).curve] == [50, 51]


@pytest.mark.parametrize(
    ("spec", "plies"), [("tree,depth=3", 0), ("tree,depth=8", 2), ("connect4", 4), ("checkers", 4)]
)
def test_a_curves_openings_leave_most_of_a_game_to_be_played(spec, plies):
    assert opening_length(load_game(spec), 4) == plies


def test_exploration_decays():
    assert Schedule(exploration=0.8, half_life=100).exploration_after(200) == pytest.approx(0.2)


@pytest.mark.parametrize(
    ("method", "option"),
    [
        *(("qlearning", each) for each in ("--lambda", "--units", "--depth")),
        *(("classes", each) for each in ("--learning-rate", "--exploration", "--half-life")),
        *(("td", each) for each in ("--discount", "--initial-value")),
        ("results", "--lambda"),
    ],
)
def test_an_option_of_another_method_is_refused_by_name(tmp_path, method, option):
    output = games(f"learn tictactoe {tmp_path / 'file'} --method {method} {option} 1", status=2)
    assert f"{option} is for --method" in output and not any(tmp_path.iterdir())


def test_the_commands_defaults_are_the_schedules():
    defaults = {option.name: option.default for option in learn.command.params}
    defaults["learning_rate"], defaults["exploration"] = learn.METHODS["qlearning"][2:]
    assert all(defaults[name] == value for name, value in asdict(Schedule()).items())


@pytest.mark.parametrize("ending", [KeyboardInterrupt, SystemExit, BrokenPipeError])
def test_what_was_learned_is_saved_however_it_ends(tmp_path, ending):
    def interrupt(done):
        if done == 7:
            raise ending

    game, path = load_game("tictactoe"), tmp_path / "table"
    first = QLearner(game, Random(1))
    with pytest.raises(ending):
        play_episodes(first, lambda: first.play_episode(Schedule()), path, 100, interrupt)
    second = QLearner.load(game, Random(1), table=path)
    assert (second.episodes, second.table.keys()) == (7, first.table.keys())


def test_going_on_with_the_same_seed_plays_new_episodes(tmp_path):
    path, game, known = tmp_path / "table", load_game("tictactoe"), []
    for _ in range(2):
        games(f"learn tictactoe {path} --method classes --episodes 3 --seed 1")
        known.append(ClassEvaluation.load(game, path).table)
    assert known[1] != {key: [2 * each for each in sums] for key, sums in known[0].items()}


def test_a_file_for_something_else_or_in_use_is_refused_and_kept(tmp_path):
    path, notes = tmp_path / "classes", tmp_path / "notes"
    games(f"learn tictactoe {path} --method classes --episodes 2")
    before = path.read_bytes()
    notes.write_text("mine")
    assert "for 'TicTacToe'" in games(f"learn connect4 {path} --method classes", status=1)
    assert "--force" in games(f"learn tictactoe {path}", status=1)
    assert "--force" in games(f"learn tictactoe {notes}", status=1)
    with locked(path):
        assert "another" in games(f"learn tictactoe {path} --method classes", status=1)
    assert (path.read_bytes(), notes.read_text()) == (before, "mine")
    assert "after 3 episodes" in games(f"learn tictactoe {notes} --episodes 3 --force")


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=2),
    max_leaves=4,
)
DTYPES = st.sampled_from(["<f8", "<f4", "<u8", "<u4", "<i8", ">f8", "S2", "?"])


@st.composite
def spoiled(draw, array):
    """One number changed, or another type, shape or length."""
    kind = draw(st.integers(0, 3))
    if kind == 0 and array.size:
        array = array.copy()
        array.flat[draw(st.integers(0, array.size - 1))] = draw(from_dtype(array.dtype))
    elif kind == 1:
        array = np.zeros(array.shape, draw(DTYPES))
    elif kind == 2:
        array = np.zeros(draw(array_shapes(min_dims=0, min_side=0, max_side=3)), array.dtype)
    return array[:-1] if kind == 3 else array


@pytest.mark.parametrize(
    ("method", "module", "strategy"),
    [
        ("qlearning", qlearning, "qlearning,table"),
        ("classes", classes, "alphabeta,depth=1,classes"),
        ("td --units 2 --depth 1", model, "alphabeta,depth=1,learned"),
    ],
)
def test_wrong_contents_in_a_sound_envelope_are_refused_or_harmless(
    tmp_path, method, module, strategy
):
    game, path, refusals = load_game("tictactoe"), tmp_path / "file", []
    games(f"learn tictactoe {path} --method {method} --episodes 2")
    sound = module.FORMAT.read(path)

    @settings(max_examples=60)
    @given(st.data())
    def attempt(data):
        details, arrays = dict(sound.details), dict(sound.arrays)
        name = data.draw(st.sampled_from([*details, *arrays, *arrays]))
        if data.draw(st.integers(0, 5)) == 5:
            (details if name in details else arrays).pop(name)
        elif name in details:
            details[name] = data.draw(JSON)
        else:
            arrays[name] = data.draw(spoiled(arrays[name]))
        module.FORMAT.write(path, details, arrays)
        try:
            player = make_strategy(game, f"{strategy}={path}", Random(1))
        except FileError as error:
            refusals.append(error)
        else:
            assert player.choose(game.initial_state()) in range(9)
            if name in details:
                games(f"learn tictactoe {path} --method {method} --episodes 1")

    attempt()
    assert len(refusals) > 10


@pytest.mark.parametrize(("trace", "units"), [(0.7, 0), (1, 4)])
def test_a_fit_improves_and_the_compiled_search_sums_it_as_numpy_does(trace, units):
    game, rng = load_game("connect4"), Random(1)
    evaluation = untrained(game, units, rng)
    fitter = TdLearner(evaluation, TdSettings(Schedule(0.01, exploration=0.1), trace, depth=1), rng)
    before = fitter.test(60)
    for _ in range(150):
        fitter.play_episode()
    assert fitter.test(60) > max(before + 0.15, 0.5)
    assert evaluation.outputs.all()
    state = state_after(game, "4435")
    value, action = AlphaBeta(game, None, evaluation, depth=1).search(state, 1)
    assert value == pytest.approx(evaluation(game.result(state, action))[0], abs=1e-5)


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


def test_a_stopped_run_plays_only_the_rest_and_only_with_its_settings(tmp_path, monkeypatch):
    command, play = f"learn tictactoe {tmp_path / 'q'} --episodes 10", QLearner.play_episode

    def stopping(learner, schedule):
        if learner.episodes == 4:
            raise KeyboardInterrupt
        play(learner, schedule)

    with monkeypatch.context() as patch:
        patch.setattr(QLearner, "play_episode", stopping)
        games(command, status=130)
    assert "discount was 0.95, and is 0.5" in games(f"{command} --discount 0.5", status=1)
    assert "after 10 episodes" in games(command)
    assert "after 20 episodes" in games(command)
