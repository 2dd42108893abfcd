"""CPU time of the arena's own work: hosting games, resuming a long match, and rating many games.

Usage: python tests/benchmarks/arena.py [PLYWISE]     (another installation, to compare)
"""

import json
import os
import random
import re
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

PLYWISE = sys.argv[1:] or [sys.executable, "-m", "plywise.cli"]
JOURNAL_GAMES, RATED_GAMES, HOSTED_GAMES = 10_000, 100_000, 20
ENGINE = "stockfish proto=uci option.Hash=1"


def cpu_seconds(*arguments):
    """With those of the engines."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    done = subprocess.run([*PLYWISE, *map(str, arguments)], capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return "fails" if done.returncode else round(sum(after[:2]) - sum(before[:2]), 1)


def hosting():
    from plywise.protocols.arena.clock import MoveLimits
    from plywise.protocols.arena.engine_spec import EngineSpec
    from plywise.protocols.arena.match import play_match
    from plywise.protocols.arena.settings import Match

    match = Match([EngineSpec.parse(ENGINE)] * 2, HOSTED_GAMES, MoveLimits(nodes=200), seed=1)
    ends = []  # counting from the first game's, which leaves out starting the engines
    play_match(match, on_game=lambda game, _: ends.append((game.pgn, time.process_time())))
    seconds = ends[-1][1] - ends[0][1]
    moves = sum(len(re.findall(r"\ds\b", pgn)) for pgn, _ in ends[1:])
    print(f"The host's work for each of {moves:,} moves: {1000 * seconds / moves:.2f} ms")


def resuming(folder):
    pgn = folder / "match.pgn"
    cpu_seconds("match", ENGINE, ENGINE, "--nodes=200", "--seed=1", "--games=2", "--pgn", pgn)
    (journal,) = (folder / "matches").glob("*.jsonl")
    header, *pair = map(json.loads, journal.read_text().splitlines())
    with journal.open("a") as lines, pgn.open("a") as texts:
        for number in range(3, JOURNAL_GAMES + 1):
            game = pair[(number - 1) % 2]
            tags = (f'"{header["identity"]}-{each}"' for each in (game["number"], number))
            changes = {
                "number": number,
                "round": (number + 1) // 2,
                "pgn": game["pgn"].replace(*tags),
            }
            print(json.dumps(game | changes), file=lines)
            texts.write(changes["pgn"])
    seconds = cpu_seconds("match", "--resume", "--games", JOURNAL_GAMES + 2)
    print(f"Resuming after {JOURNAL_GAMES:,} games, and playing two: {seconds} s")
    return pair[0]["pgn"].partition("\n\n")[2].rpartition("}")[0] + "}"


def rating(folder, moves, players):
    chance, pgn = random.Random(1), folder / "rated.pgn"
    with pgn.open("w") as file:
        for _ in range(RATED_GAMES):
            white, black = chance.sample(range(players), 2)
            result = chance.choice(["1-0", "0-1", "1/2-1/2"])
            file.write(
                f'[White "{white}"]\n[Black "{black}"]\n[Result "{result}"]\n\n{moves} {result}\n\n'
            )
    size, seconds = pgn.stat().st_size // 10**6, cpu_seconds("ratings", pgn)
    print(f"Rating {RATED_GAMES:,} games ({size} MB) of {players:,} players: {seconds} s")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        os.environ["PLYWISE_DATA_DIR"] = name
        hosting()
        moves = resuming(Path(name))
        for count in (50, 20_000):
            rating(Path(name), moves, count)
