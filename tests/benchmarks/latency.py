"""How long a UCI host waits: for the handshake, and for a move that takes almost no search.

Run it on an idle machine, after `plywise prepare`:

    python tests/benchmarks/latency.py [--cold]
"""

import os
import random
import statistics
import subprocess
import sys
import tempfile
import time

import chess
import psutil

STARTS = 5
MOVES = 500


class Engine:
    def __init__(self, **environment):
        self.started = time.perf_counter()
        self.process = subprocess.Popen(
            [sys.executable, "-m", "plywise.cli"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            env={**os.environ, **environment},
        )

    def ask(self, command, until):
        print(command, file=self.process.stdin, flush=True)
        next(line for line in self.process.stdout if line.startswith(until))
        return time.perf_counter() - self.started

    def cpu_seconds(self):
        return sum(psutil.Process(self.process.pid).cpu_times()[:2])

    def close(self):
        self.process.communicate("quit\n")


def start(**environment):
    engine = Engine(**environment)
    greeted = engine.ask("uci", "uciok"), engine.cpu_seconds()
    ready = engine.ask("isready", "readyok"), engine.cpu_seconds()
    return engine, (*greeted, *ready)


def report_start(label, times):
    print("{}: uciok {:.2f} s ({:.2f} CPU), readyok {:.2f} s ({:.2f} CPU)".format(label, *times))


def measure_moves(engine):
    chance, board, waits = random.Random(1), chess.Board(), []
    before = engine.cpu_seconds()
    while len(waits) < MOVES:
        if board.is_game_over() or board.ply() > 200:
            board.reset()
        moves = " ".join(map(str, board.move_stack))
        asked = time.perf_counter() - engine.started
        command = f"position startpos moves {moves}\ngo wtime 60000 btime 60000 depth 1"
        waits.append(1000 * (engine.ask(command, "bestmove") - asked))
        for _ in range(2):
            if legal := list(board.legal_moves):
                board.push(chance.choice(legal))
    cpu = 1000 * (engine.cpu_seconds() - before) / MOVES
    median, worst = statistics.median(waits), max(waits)
    print(f"a depth-1 move: median {median:.1f} ms, worst {worst:.1f} ms ({cpu:.1f} CPU)")


def main():
    samples = []
    for _ in range(STARTS):
        engine, times = start()
        samples.append(times)
        engine.close()
    report_start(f"cached, median of {STARTS}", map(statistics.median, zip(*samples, strict=True)))
    engine, _ = start()
    measure_moves(engine)
    engine.close()
    if "--cold" in sys.argv:
        with tempfile.TemporaryDirectory() as folder:
            engine, times = start(PLYWISE_CACHE_DIR=folder)
            report_start("cold", times)
            print(f"cold: compiled after {engine.ask('go depth 2', 'bestmove'):.1f} s")
            engine.close()


if __name__ == "__main__":
    main()
