"""Solves every position in files of Pascal Pons's Connect Four benchmark, and checks the scores."""

import sys
import time
from pathlib import Path

from plywise.engine.games.connect4 import ConnectFour
from plywise.engine.strategies.matches import state_after
from plywise.engine.strategies.solving import solve


def main(paths):
    game, mistakes = ConnectFour(), 0
    for path in paths:
        lines = [line.split() for line in path.read_text().splitlines()]
        start, nodes, right = time.process_time(), 0, 0
        for moves, score in lines:
            answer = solve(game, state_after(game, moves))
            stones = (len(moves) + (answer.plies or 0) + 1) // 2
            right += answer.utilities[len(moves) % 2] * (22 - stones) == int(score)
            nodes += answer.work
        mistakes += len(lines) - right
        print(
            f"{path.name}: {right} of {len(lines)} exact, {nodes / len(lines):.0f} nodes each,",
            f"{time.process_time() - start:.1f} s of CPU",
        )
    return mistakes > 0


if __name__ == "__main__":
    sys.exit(main(map(Path, sys.argv[1:])))
