"""How often strategies keep the solved result, in positions of Pascal Pons's Connect Four sets.

Usage: connect4_kept.py [--every N] --strategy SPEC [--strategy SPEC ...] FILE...
A move keeps a win or a draw if the solver finds that the position after it has the file's result.
Lost positions are left out, since every move keeps those.
"""

import argparse
import functools
import math
from pathlib import Path
from random import Random

from plywise.engine.games.connect4 import ConnectFour
from plywise.engine.strategies.catalogue import make_strategy
from plywise.engine.strategies.matches import state_after
from plywise.engine.strategies.solving import solve

GAME = ConnectFour()


@functools.cache
def result_after(state, action):
    after = GAME.result(state, action)
    is_over = GAME.is_terminal(after)
    utilities = GAME.utilities(after) if is_over else solve(GAME, after, math.inf).utilities
    return utilities[state.player]


def positions_in(path, every):
    lines = [line.split() for line in path.read_text().splitlines()[::every]]
    return [
        (state_after(GAME, moves), min(int(score), 1)) for moves, score in lines if int(score) >= 0
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--strategy", action="append", required=True)
    parser.add_argument("--every", type=int, default=1)
    options = parser.parse_args()
    sets = {path.stem: positions_in(path, options.every) for path in options.files}
    print(*(f"{name}: {len(positions)} positions" for name, positions in sets.items()), sep="; ")
    for spec in options.strategy:
        strategy, kept = make_strategy(GAME, spec, Random(1)), []
        for positions in sets.values():
            kept.append(0)
            for state, result in positions:
                getattr(strategy, "forget", lambda: None)()
                kept[-1] += result_after(state, strategy.choose(state)) == result
        shares = (f"{n / len(each):6.1%}" for n, each in zip(kept, sets.values(), strict=True))
        print(*shares, f"all {sum(kept) / sum(map(len, sets.values())):6.1%}", spec, flush=True)


if __name__ == "__main__":
    main()
