"""Labels and training samples per CPU second, beside another installation's trainer.

python tests/benchmarks/learning.py NETWORK.nnue STOCKFISH OTHER_PLYWISE
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from plywise.engine.evaluation.weights_file import read_model, shipped_model
from plywise.engine.learning.data.generation import make_shard
from plywise.engine.learning.data.labellers import EngineLabeller, NetworkLabeller, Recipe
from plywise.engine.learning.data.shards import write_shard
from plywise.engine.learning.data.walks import samples_along

PLYWISE = [sys.executable, "-m", "plywise.cli"]
POSITIONS, ROUNDS = 1_000_000, 3
FIT = ["--width", "512", "--buckets", "8", "--batch-size", "16384"]


def timed(work):
    """The result, the CPU seconds of this process and its children, and the seconds that passed."""
    cpu, start = sum(os.times()[:4]), time.perf_counter()
    result = work()
    return result, sum(os.times()[:4]) - cpu, time.perf_counter() - start


def label(name, labeller, count, **limits):
    make_shard(Recipe(1, 100, **limits), labeller, 0)  # loads the kernels and the teacher
    shard, seconds, _ = timed(lambda: make_shard(Recipe(1, count, **limits), labeller, 0))
    print(f"{name}: {count / seconds:,.0f} labels a CPU second", flush=True)
    return shard, count / seconds


def fit(program, folder, threads):
    """The rates are of a longer fit less a shorter one, which leaves out the start."""
    output = folder / "fitted.weights"
    command = [
        *program,
        "train",
        "fit",
        folder,
        "-o",
        output,
        "--force",
        *FIT,
        "--threads",
        str(threads),
    ]

    def run(epochs):
        subprocess.run([*command, "--epochs", str(epochs)], check=True, capture_output=True)

    (_, short_cpu, short), (_, long_cpu, long) = timed(lambda: run(1)), timed(lambda: run(4))
    provenance = read_model(output).provenance
    samples = 3 * provenance["positions"]
    return samples / (long_cpu - short_cpu), samples / (long - short), provenance["validation_loss"]


def main(network, stockfish, other):
    piped = label("Over a pipe", EngineLabeller((stockfish,), (), 10, 1, 2), 50_000, depth=1)[1]
    teacher = NetworkLabeller.by(Path(network), shipped_model("network"), sample_rate=4)
    walk, rate = label("By the teacher's network", teacher, POSITIONS, nodes=200)
    print(f"{rate / piped:.1f} times as many, in {walk.words.nbytes / POSITIONS:.1f} bytes each")
    with tempfile.TemporaryDirectory() as name:
        folder, programs = Path(name), {"The other": [other], "This": PLYWISE}
        write_shard(folder / "1.shard", {}, samples_along(walk))
        fit(PLYWISE, folder, 1)  # compiles
        rounds = [[fit(each, folder, 1) for each in programs.values()] for _ in range(ROUNDS)]
        for title, runs in zip(programs, zip(*rounds, strict=True), strict=True):
            rates = ", ".join(f"{run[0]:,.0f}" for run in runs)
            print(f"{title} trainer: {rates} samples a CPU second, held-out loss {runs[0][2]:.5f}")
        print(f"{statistics.median(new[0] / old[0] for old, new in rounds):.2f} times as many")
        gain = fit(PLYWISE, folder, 2)[1] / statistics.median(new[1] for _, new in rounds)
        print(f"Two threads: {gain:.2f} times the samples a second of one")


if __name__ == "__main__":
    main(*sys.argv[1:])
