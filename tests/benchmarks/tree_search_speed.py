"""Simulations a CPU second of tree search with light playouts, beside OpenSpiel's MCTSBot."""

import statistics
import time
from random import Random

import pyspiel

from plywise.engine.games.catalogue import load_game
from plywise.engine.strategies.catalogue import make_strategy
from plywise.engine.strategies.matches import after_chance

# Their name, and the simulations of a search. Both sides do that many, from the start.
GAMES = {
    "connect4": ("connect_four", 20_000),
    "checkers": ("checkers", 2_000),
    "morris": ("nine_mens_morris", 5_000),
    "einstein": ("einstein_wurfelt_nicht", 20_000),
}
ROUNDS = 5
EXPLORATION, MEGABYTES = 1.4, 1000


def ours(name, simulations, seed):
    game, rng = load_game(name), Random(seed)
    search = make_strategy(game, f"mcts,playouts=light,exploration={EXPLORATION}", rng)
    state = after_chance(game, game.initial_state(), rng)
    game.is_terminal(state)
    start = time.process_time()
    root = search.set_root(state)
    search.iterate(simulations)
    return root.visits / (time.process_time() - start)


def theirs(name, simulations, seed):
    game, rng = pyspiel.load_game(name), Random(seed)
    state, playouts = game.new_initial_state(), pyspiel.RandomRolloutEvaluator(1, seed)
    while state.is_chance_node():
        state.apply_action(rng.choice(state.legal_actions()))
    bot = pyspiel.MCTSBot(game, playouts, EXPLORATION, simulations, MEGABYTES, False, seed, False)
    start = time.process_time()
    root = bot.mcts_search(state)
    return root.explore_count / (time.process_time() - start)


def main():
    for name, (their_name, simulations) in GAMES.items():
        rounds = [
            (ours(name, simulations, seed), theirs(their_name, simulations, seed))
            for seed in range(1, ROUNDS + 1)
        ]
        plywise, open_spiel = map(statistics.median, zip(*rounds, strict=True))
        print(f"{name}: {plywise:,.0f} against {open_spiel:,.0f}, {plywise / open_spiel:.1f} times")


if __name__ == "__main__":
    main()
