"""The CPU time that each game's first moves lose to compiling: an empty cache against a full one.

Usage: first_use.py [GAME...]. Each is played for one move by its default opponent.
"""

import os
import subprocess
import sys
import tempfile

from plywise.engine.games.catalogue import GAMES

PROGRAM = """
import sys, time
from random import Random
from plywise.engine.games.catalogue import load_game
from plywise.engine.strategies.catalogue import default_strategy, make_strategy
from plywise.engine.strategies.matches import after_chance
game, rng = load_game(sys.argv[1]), Random(1)
state = after_chance(game, game.initial_state(), rng)
strategy = make_strategy(game, default_strategy(game) + ",seconds=0.01", rng)
game.render(game.result(state, strategy.choose(state)))
print(time.process_time())
"""


def main(names):
    for name in names or [name for name in GAMES if name not in ("chess", "tree")]:
        with tempfile.TemporaryDirectory() as cache:
            command, environment = [sys.executable, "-c", PROGRAM, name], os.environ.copy()
            environment["PLYWISE_CACHE_DIR"] = cache
            cold, warm = (float(subprocess.check_output(command, env=environment)) for _ in "12")
        print(f"{name}: {cold - warm:.1f} s of compiling, {warm:.1f} s besides", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
