"""Solves positions of Pascal Pons's Connect Four benchmark, checks the scores, and times them.

Usage: connect4_sets.py [--every N] [--seconds LIMIT] [--alone] FILE...
If the package bitbully is installed, it solves them too, without its opening book or a limit.
"""

import argparse
import importlib.util
import math
import statistics
import sys
import time
from pathlib import Path

from plywise.engine.games.connect4 import ConnectFour
from plywise.engine.strategies.game import GameError
from plywise.engine.strategies.matches import state_after
from plywise.engine.strategies.solving import solve


def plywise(moves, seconds):
    """The score, or None, and the CPU seconds that it took."""
    start = time.process_time()
    game = ConnectFour()
    try:
        answer = solve(game, state_after(game, moves), seconds)
    except GameError:
        return None, time.process_time() - start
    stones = (len(moves) + (answer.plies or 0) + 1) // 2
    return answer.utilities[len(moves) % 2] * (22 - stones), time.process_time() - start


def bitbully(moves, seconds):
    import bitbully

    solver, board = bitbully.BitBully(opening_book=None), [int(move) - 1 for move in moves]
    start = time.process_time()  # after it has cleared its table
    return solver.mtdf(bitbully.Board(board)), time.process_time() - start


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--every", type=int, default=1)
    parser.add_argument("--seconds", type=float, default=math.inf)
    parser.add_argument("--alone", action="store_true", help="leave bitbully out")
    options, mistakes = parser.parse_args(), 0
    time.perf_counter = time.process_time  # so that the limit is CPU time too
    has_rival = importlib.util.find_spec("bitbully") and not options.alone
    solvers = [plywise, bitbully] if has_rival else [plywise]
    for solver in solvers:
        solver("4455", math.inf)  # loads its code
    for path in options.files:
        lines = [line.split() for line in path.read_text().splitlines()[:: options.every]]
        runs = {solver: [] for solver in solvers}
        for moves, score in lines:
            for solver in solvers:
                found, seconds = solver(moves, options.seconds)
                runs[solver].append((seconds, found == int(score)))
                mistakes += found not in (None, int(score))
        for solver, results in runs.items():
            times, exact = zip(*results, strict=True)
            print(
                f"{path.name} {solver.__name__}: {sum(exact)} of {len(lines)} exact; CPU seconds:",
                f"median {statistics.median(times):.4f}, mean {statistics.mean(times):.4f},",
                f"most {max(times):.2f}; {sum(each <= 0.2 for each in times)} within 0.2",
                flush=True,
            )
    return mistakes > 0


if __name__ == "__main__":
    sys.exit(main())
