"""Plays `plywise gtp` against GNU Go at level 1 on 9×9. GNU Go scores the games.

Options after `--` go to `plywise gtp`. GNU Go never resigns, and Plywise may.
"""

import argparse
import os
import shutil
import subprocess
import sys
import time

from plywise.protocols.arena.statistics import estimate

GNUGO_OPTIONS = "--mode gtp --level 1 --chinese-rules --positional-superko --capture-all-dead"


class Program:
    def __init__(self, *command):
        self.process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        )

    def ask(self, command):
        print(command, file=self.process.stdin, flush=True)
        lines = []
        while line := self.process.stdout.readline().strip():
            lines.append(line)
        assert lines and lines[0].startswith("="), (command, lines)
        return "\n".join(lines)[1:].strip()

    def close(self):
        self.process.communicate("quit\n")


def play_game(black, white, size=9):
    """The moves, and the seconds that each took."""
    for program in black, white:
        for command in f"boardsize {size}", "komi 7.5", "clear_board":
            program.ask(command)
    moves, seconds = [], []
    while moves[-2:] != ["pass", "pass"]:
        colour, mover, other = ("w", white, black) if len(moves) % 2 else ("b", black, white)
        start = time.monotonic()
        moves.append(mover.ask(f"genmove {colour}").lower())
        seconds.append(time.monotonic() - start)
        if moves[-1] == "resign":
            break
        other.ask(f"play {colour} {moves[-1]}")
    return moves, seconds


def start_gnugo(path, seed):
    return Program(path, *GNUGO_OPTIONS.split(), "--never-resign", "--seed", str(seed))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=20)
    parser.add_argument("options", nargs="*")
    arguments = parser.parse_args()
    path = shutil.which("gnugo", path=os.environ["PATH"] + os.pathsep + "/usr/games")
    if not path:
        sys.exit("gnugo is not installed")
    plywise = Program(sys.executable, "-m", "plywise.cli", "gtp", *arguments.options)
    plywise.ask("reg_genmove b")  # so that no game's time includes compiling
    wins = 0
    for number in range(arguments.games):
        gnugo, seat = start_gnugo(path, number + 1), number % 2
        moves, seconds = play_game(*((gnugo, plywise) if seat else (plywise, gnugo)))
        score, own_score = gnugo.ask("final_score"), plywise.ask("final_score")
        gnugo.close()
        has_resigned = moves[-1] == "resign"
        wins += score[0] == "BW"[seat] and not has_resigned
        thought = seconds[seat::2]
        print(
            f"{number + 1}. Plywise as {'BW'[seat]}: {score} (its own count {own_score}),",
            f"{len(moves)} moves{', resigned' * has_resigned},",
            f"mean {sum(thought) / len(thought):.2f} s,",
            f"longest {max(thought):.2f} s",
            flush=True,
        )
    plywise.close()
    elo = estimate([arguments.games - wins, 0, wins]).elo_text
    print(f"Plywise won {wins} of {arguments.games}: {elo} Elo")


if __name__ == "__main__":
    main()
