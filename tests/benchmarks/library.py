"""CPU time and memory of the library's commands, and of pgn-extract on the same search.

python tests/benchmarks/library.py GAMES.pgn.gz [COPIES]

The file is added ten times over, or COPIES times, each with a round of its own.
"""

import gzip
import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

REPEATS = 3
SEARCHES = {
    "Najdorf": "rnbqkb1r/1p2pppp/p2p1n2/8/3NP3/2N5/PPP2PPP/R1BQKB1R w KQkq - 0 6",
    "rook ending": "8/5k2/1R6/P7/r7/8/3K4/8 b - - 0 50",  # most games are replayed whole
}
START = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR"
MOST_COPIES_TO_COMPARE = 10


def cost(command, output, repeats=1):
    """The least CPU seconds of some runs, and that run's peak memory in MB."""
    costs = []
    for _ in range(repeats):
        with output.open("wb") as file:
            process = subprocess.Popen(command, stdout=file, stderr=subprocess.DEVNULL)
            _, status, usage = os.wait4(process.pid, 0)
        assert status == 0, command
        costs.append((usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024))
    return min(costs)


def show(name, seconds, memory, note):
    print(f"{name:26} {seconds:7.2f} s {memory:5.0f} MB  {note}", flush=True)


def main(source, copies="10"):
    content, copies = gzip.decompress(Path(source).read_bytes()), int(copies)
    extract = shutil.which("pgn-extract", path=f"{os.environ['PATH']}:/usr/games")
    library = [sys.executable, "-m", "plywise.cli", "library"]
    with tempfile.TemporaryDirectory() as folder:
        games, output, tags = (Path(folder, name) for name in ("games.pgn", "output", "tags"))
        games.write_text('[Event "To compile the kernels"]\n\n1. e4 *\n')
        os.environ["PLYWISE_DATA_DIR"] = str(Path(folder, "first"))
        cost([*library, "add", games], output)
        cost([*library, "find", "--material", "KvK"], output)

        with games.open("wb") as file:
            for copy in range(copies):
                file.write(content.replace(b"\n[White ", b'\n[Round "%d"]\n[White ' % (copy + 1)))
        os.environ["PLYWISE_DATA_DIR"] = folder
        seconds, memory = cost([*library, "add", games], output)
        size = Path(folder, "library.sqlite").stat().st_size / 1e6
        counts = output.read_text().splitlines()[0].rpartition(": ")[2]
        show("add", seconds, memory, f"{counts} {size:.0f} MB on disk")
        for name, fen in SEARCHES.items():
            ours, memory = cost([*library, "find", "--json", "--fen", fen], output, REPEATS)
            found = len(json.loads(output.read_bytes())["games"])
            show(f"find, {name}", ours, memory, f"{found:,} games")
            if extract and copies <= MOST_COPIES_TO_COMPARE:
                tags.write_text(f'FEN "{fen}"\n')
                theirs, memory = cost([extract, "-s", f"-t{tags}", games], output)
                found = output.read_bytes().count(b"[Event ")
                note = f"{found:,} games, {theirs / ours:.1f} times as long"
                show(f"pgn-extract, {name}", theirs, memory, note)
        seconds, memory = cost([*library, "find", "--limit", "20", "--fen", START], output)
        show(
            "find, every game",
            seconds,
            memory,
            output.read_text().splitlines()[-2].partition(";")[0],
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
