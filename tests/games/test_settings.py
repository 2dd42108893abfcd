"""Every setting of every strategy and game changes something, or is refused by name."""

from random import Random

import pytest

from plywise.engine.games.catalogue import GAMES, game_class, load_game
from plywise.engine.strategies.catalogue import STRATEGIES, make_strategy
from plywise.engine.strategies.game import GameError
from plywise.engine.strategies.matches import opening, reached, state_after
from plywise.engine.strategies.specs import settings_of

from support.games import games

SMALL = "connect4"
BRIEF = "seconds=1e-9"
DEEPENING = {
    "depth": (SMALL, "depth=1", "depth=2"),
    "seconds": (SMALL, "depth=2", f"depth=2,{BRIEF}"),
    "classes": (SMALL, "depth=2", "depth=2,classes={classes}"),
    "learned": (SMALL, "depth=2", "depth=2,learned={td}"),
}
PRUNING = {
    **DEEPENING,
    "seconds": (SMALL, "depth=12", f"depth=12,{BRIEF}"),
    "ordering": (SMALL, "depth=4", "depth=4,ordering=false"),
    **{
        switch: ("checkers", f"depth=6,{switch}=true", f"depth=6,{switch}=false")
        for switch in ("quiescence", "table", "killers", "history")
    },
}
SAMPLING = {
    "iterations": (SMALL, "iterations=5", "iterations=30"),
    "seconds": (SMALL, "iterations=30", f"iterations=30,{BRIEF}"),
    "exploration": (SMALL, "iterations=30", "iterations=30,exploration=0"),
    "playouts": (SMALL, "iterations=30,playouts=heavy", "iterations=30,playouts=light"),
}
# For each setting: a game, and two lists of settings that differ in that one alone.
CONTRASTS = {
    "minimax": DEEPENING,
    "expectiminimax": DEEPENING,
    "alphabeta": PRUNING,
    "paranoid": PRUNING,
    "flat": {
        "depth": (SMALL, "simulations=1", "simulations=1,depth=2"),
        "simulations": (SMALL, "simulations=1", "simulations=2"),
        "seconds": (SMALL, "simulations=2", f"simulations=2,{BRIEF}"),
        "playouts": (SMALL, "simulations=2,playouts=heavy", "simulations=2,playouts=light"),
    },
    "ismcts": SAMPLING,
    "mcts": {
        **SAMPLING,
        "prior": (SMALL, "iterations=30", "iterations=30,prior=5"),
        "rave": ("go,size=5", "iterations=30", "iterations=30,rave=0"),
        "decided": (SMALL, "iterations=2000", "iterations=2000,decided=0.001"),
        "max_nodes": (SMALL, "iterations=100", "iterations=100,max_nodes=4"),
        "classes": (SMALL, "iterations=30,playouts=none", "iterations=30,classes={classes}"),
        "learned": (SMALL, "iterations=30,playouts=none", "iterations=30,learned={td}"),
    },
    "qlearning": {"table": ("tictactoe", "table={qlearning}", "table={longer}")},
}
OTHER_VALUES = {
    "players": "3", "columns": "5", "rows": "5", "size": "5", "komi": "-50", "branching": "2",
    "depth": "2", "seed": "1", "fen": "4k3/8/8/8/8/8/8/R3K3 w - - 0 1",
}  # fmt: skip


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("learned")
    lessons = {
        "classes": f"{SMALL} --method classes --episodes 20",
        "td": f"{SMALL} --method td --episodes 1 --depth 1",
        "qlearning": "tictactoe --episodes 1",
        "longer": "tictactoe --episodes 300",
    }
    for name, lesson in lessons.items():
        games(f"learn {lesson} '{folder / name}' --seed 1")
    return {name: folder / name for name in lessons}


def behaviour(game, spec):
    """What a strategy chooses in a few positions, and the work that it does on the way."""
    rng = Random(1)
    strategy, seen = make_strategy(game, spec, rng), []
    for plies in 2, 3, 4:
        seen.append(strategy.choose(reached(game, opening(game, plies, Random(plies)))))
        if tree := getattr(strategy, "tree", None):
            seen += [tree.node_count, tree.nodes[0].total]
    return seen, getattr(strategy, "nodes", None), rng.random()


@pytest.mark.parametrize(
    ("name", "setting"), [(name, key) for name, kind in STRATEGIES.items() for key in kind.settings]
)
def test_every_setting_of_every_strategy_changes_what_it_does(files, name, setting):
    spec, *contrast = CONTRASTS[name][setting]
    game, (one, other) = load_game(spec), (f"{name},{each}".format(**files) for each in contrast)
    assert behaviour(game, one) == behaviour(game, one) != behaviour(game, other)


@pytest.mark.parametrize(
    ("name", "setting"), [(name, key) for name in GAMES for key in settings_of(game_class(name))]
)
def test_every_setting_of_every_game_changes_it(name, setting):
    def course(spec):
        game = load_game(spec)
        state = state_after(game, "pass pass" if name == "go" else "")
        return game.render(state), getattr(game, "state_count", 0), game.evaluate(state)

    assert course(name) != course(f"{name},{setting}={OTHER_VALUES[setting]}")


def test_chess_without_quiescence_looks_at_no_recapture():
    game = load_game("chess,fen=4k3/8/4p3/3p4/8/8/8/3QK3 w - - 0 1")
    start, taken = game.initial_state(), state_after(game, "Qxd5")
    assert game.evaluate(taken)[0] < 0.2 < 0.4 < game.evaluate_statically(taken)[0]
    blind, seeing = (
        make_strategy(game, f"alphabeta,depth=1,quiescence={each}", Random(1))
        for each in ("false", "true")
    )
    static = [game.evaluate_statically(game.result(start, a))[0] for a in game.actions(start)]
    assert blind.search(start, 1)[0] == max(static) != seeing.search(start, 1)[0]


@pytest.mark.parametrize(
    ("game", "spec", "name"),
    [
        (SMALL, "alphabeta,quiescence=false", "quiescence"),
        ("tree", "paranoid,quiescence=true", "quiescence"),
        ("tree", "alphabeta,ordering=false", "ordering"),
        (SMALL, "minimax,quiescence=false", "no setting 'quiescence'"),
        (SMALL, "mcts,max_nodes=2000000", "max_nodes"),
        (SMALL, "mcts,rave=10", "rave"),
        (SMALL, "mcts,playouts=light,learned={td}", "learned"),
        (SMALL, "mcts,playouts=heavy,classes={classes}", "classes"),
        (SMALL, "flat,learned={td}", "learned"),
        (SMALL, "alphabeta,depth=2,depth=3", "depth"),
        ("tree", "flat,playouts=heavy", "playouts"),
        ("go,size=5,size=7", "mcts", "size"),
    ],
)
def test_a_setting_that_could_change_nothing_is_refused_by_name(files, game, spec, name):
    with pytest.raises(GameError, match=name):
        make_strategy(load_game(game), spec.format(**files), Random(1))
