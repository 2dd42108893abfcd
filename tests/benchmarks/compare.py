"""`make bench`: speed, start-up and memory, beside Stockfish if it is installed.

Speeds are in CPU time, except the gain from a second thread. Run it on an idle machine.
"""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time

import numpy as np
import psutil

from plywise.engine.analysis.benchmark import benchmark_boards

PLYWISE = [sys.executable, "-m", "plywise.cli"]
STOCKFISH = shutil.which("stockfish", path=f"{os.environ.get('PATH', '')}{os.pathsep}/usr/games")
FENS = [board.fen() for board in benchmark_boards()]
PERFTS = [(FENS[0], 6), (FENS[2], 5), (FENS[7], 5)]
HASH_MB = 32
MOVETIME_MS = 700


class Program:
    def __init__(self, command, environment=None, **options):
        start = time.perf_counter()
        self.process = psutil.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env=environment
        )
        self.ask("uci", "uciok")
        self.uciok = time.perf_counter() - start
        settings = [
            f"setoption name {n} value {v}\n" for n, v in {"Hash": HASH_MB, **options}.items()
        ]
        self.ask("".join(settings) + "isready", "readyok")
        self.readyok = time.perf_counter() - start

    def ask(self, commands, last):
        print(commands, file=self.process.stdin, flush=True)
        lines = []
        while not lines or not lines[-1].startswith(last):
            lines.append(self.process.stdout.readline() or sys.exit("an engine has exited"))
        return lines

    def work(self, fen, go):
        """Nodes, CPU seconds and wall seconds."""
        self.ask(f"ucinewgame\nposition fen {fen}\nisready", "readyok")
        cpu, wall = sum(self.process.cpu_times()[:2]), time.perf_counter()
        if go.startswith("perft"):
            nodes = self.ask(f"go {go}", "Nodes searched")[-1].split()[-1]
        else:
            report = [line for line in self.ask(f"go {go}", "bestmove") if " nodes " in line][-1]
            nodes = report.split(" nodes ")[1].split()[0]
        return int(nodes), sum(self.process.cpu_times()[:2]) - cpu, time.perf_counter() - wall

    def megabytes(self):
        return self.process.memory_info().rss / 2**20

    def close(self):
        self.process.communicate("quit\n")


def race(programs, tasks):
    """Each program's nodes per CPU second and per wall second. They take turns, task by task."""
    totals = np.sum([[each.work(*task) for each in programs] for task in tasks], axis=0)
    return totals[:, 0] / totals[:, 1], totals[:, 0] / totals[:, 2]


def show(what, rates):
    theirs = f", Stockfish {rates[1] / 1e6:.2f}: {rates[0] / rates[1]:.2f}×" if STOCKFISH else ""
    print(f"{what}: {rates[0] / 1e6:.2f} million nodes a second{theirs}", flush=True)


def measure_start():
    with tempfile.TemporaryDirectory() as empty:
        start = time.perf_counter()
        environment = {**os.environ, "PLYWISE_CACHE_DIR": empty}
        engine = Program(PLYWISE, environment)
        engine.ask("go depth 1", "bestmove")  # with no clock, this waits for the kernels
        compiled = time.perf_counter() - start
        print(f"first start: readyok after {engine.readyok:.1f} s, compiled after {compiled:.1f} s")
        engine.close()
    subprocess.run([*PLYWISE, "prepare"], check=True, capture_output=True)
    starts = []
    for _ in range(5):
        starts.append(Program(PLYWISE))
        starts[-1].close()
    for event in ("uciok", "readyok"):
        print(
            f"{event}: {statistics.median(getattr(each, event) for each in starts):.2f} s",
            flush=True,
        )


def measure_speed():
    programs = [Program(PLYWISE), *([Program([STOCKFISH])] if STOCKFISH else [])]
    programs[0].work(FENS[0], "perft 2")  # compiles
    show("perft", race(programs, [(fen, f"perft {depth}") for fen, depth in PERFTS])[0])
    programs.append(Program(PLYWISE, Threads=2))
    by_cpu, by_wall = race(programs, [(fen, f"movetime {MOVETIME_MS}") for fen in FENS])
    show("search", by_cpu)
    print(f"two threads: {by_wall[-1] / by_wall[0]:.2f}× one", flush=True)
    for each in programs:
        each.close()


def measure_memory():
    engine, sizes = Program(PLYWISE), []
    for number in range(1, 1001):
        engine.work(FENS[number % len(FENS)], "nodes 2000")
        if number in (100, 1000):
            sizes.append(f"{engine.megabytes():.0f} MB after {number} searches")
    print(f"memory with Hash {HASH_MB}: {', '.join(sizes)}", flush=True)
    engine.close()


if __name__ == "__main__":
    if not STOCKFISH:
        print("Stockfish is not installed, so there is nothing to compare with.")
    for measure in (measure_start, measure_speed, measure_memory):
        measure()
