"""CPU time and memory of `plywise book build` and `polyglot make-book`, at two sizes.

python tests/benchmarks/book_building.py GAMES.pgn.gz

The larger file is the smaller one ten times over.
"""

import gzip
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

REPEATS = 3


def cost(command):
    """The least CPU seconds of some runs, and that run's peak memory in MB."""
    costs = []
    for _ in range(REPEATS):
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        assert status == 0, command
        costs.append((usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024))
    return min(costs)


def main(source):
    content = gzip.decompress(Path(source).read_bytes())
    polyglot = shutil.which("polyglot", path=f"{os.environ['PATH']}:/usr/games")
    with tempfile.TemporaryDirectory() as folder:
        games, book = Path(folder, "games.pgn"), Path(folder, "book.bin")
        commands = {
            "plywise": [
                sys.executable,
                "-m",
                "plywise.cli",
                "book",
                "build",
                games,
                "--force",
                "-o",
            ]
        }
        if polyglot:
            limits = ["-max-ply", "30", "-min-game", "1"]
            commands["polyglot"] = [polyglot, "make-book", *limits, "-pgn", games, "-bin"]
        for copies in (1, 10):
            with games.open("wb") as file:
                file.writelines([content] * copies)
            for name, command in commands.items():
                seconds, memory = cost([*command, book])
                count = content.count(b"[Event ") * copies
                print(f"{name:9} {count:9,} games {seconds:6.2f} s {memory:5.0f} MB", flush=True)


if __name__ == "__main__":
    main(sys.argv[1])
