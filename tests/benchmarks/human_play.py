"""Compare engines with people, on the held-out games of `plywise train policy --keep STUDIES`.

    python tests/benchmarks/human_play.py moves STUDIES plywise --variety 0
    python tests/benchmarks/human_play.py moves STUDIES plywise --judge stockfish
    python tests/benchmarks/human_play.py ratings STUDIES

`moves` sets UCI_Elo to each player's rating, and counts the moves that match. With a judge, it also
gives the average loss and the share of blunders, of the engine and of the people.
"""

import contextlib
import functools
import random
import shlex
import statistics
from collections import defaultdict
from pathlib import Path

import chess
import click
from chess.engine import Limit, SimpleEngine

from plywise.engine import Score
from plywise.engine.analysis.judging import LEAST_CHANCES_LOST, Judgement, chances_lost
from plywise.engine.analysis.people import People
from plywise.engine.board.conversion import decode_move
from plywise.engine.learning.imitation.studies import read_study
from plywise.engine.learning.imitation.testing import OPENING_PLIES

BANDS = (0, 1200, 1500, 1800, 2100, 2400)
DEPTH = Limit(depth=10)
DECISIVE = 1000


def band_of(rating):
    return max(band for band in BANDS if band <= rating)


def held_out(folder):
    for path in sorted(folder.glob("*.study")):
        study = read_study(path)
        yield from ((study.decisions, row) for row in study.choices(held_out=True))


def choice_at(decisions, row):
    """The board with its history, and the move made. The games begin at the usual start."""
    board = chess.Board()
    *earlier, made = decisions.moves[row["first_move"] :][: row["ply"] + 1].tolist()
    for move in earlier:
        board.push(decode_move(move, chess960=False))
    return board, decode_move(made, chess960=False)


def sample(folder, count, seed):
    """As many from each band, as (board, move, rating)."""
    bands, chance = defaultdict(list), random.Random(seed)
    for decisions, row in held_out(folder):
        if row["ply"] >= OPENING_PLIES:
            bands[band_of(row["rating"])].append((decisions, row))
    return {
        band: [
            (*choice_at(decisions, row), int(row["rating"]))
            for decisions, row in chance.sample(bands[band], min(count, len(bands[band])))
        ]
        for band in sorted(bands)
    }


def errors(judge, board, moves):
    """Each move's loss in centipawns, and whether it is a blunder."""

    @functools.cache
    def score(move):
        found = judge.analyse(bare, DEPTH, root_moves=[move])["score"].relative
        return min(max(found.score(mate_score=10 * DECISIVE), -DECISIVE), DECISIVE)

    bare = board.copy(stack=board.halfmove_clock)
    best = judge.play(bare, DEPTH).move
    for move in moves:
        before, after = (0, 0) if move == best else (score(best), score(move))
        lost = chances_lost(Score(centipawns=before), Score(centipawns=after))
        yield max(before - after, 0), lost >= LEAST_CHANCES_LOST[Judgement.BLUNDER]


def summary(name, found):
    losses, blunders = zip(*found, strict=True)
    error = statistics.stdev(losses) / len(losses) ** 0.5
    loss, share = statistics.fmean(losses), statistics.fmean(blunders)
    return f"  {name}: loss {loss:.0f} ± {error:.0f}, blunders {share:.1%}"


@click.group(help=__doc__)
def main():
    pass


@main.command()
@click.argument("studies", type=Path)
@click.argument("command")
@click.option("--count", default=500, help="Positions in each band.")
@click.option("--variety", type=int, help="Plywise's Skill Variety.")
@click.option("--judge", help="A strong UCI engine.")
@click.option("--seed", default=1)
def moves(studies, command, count, variety, judge, seed):
    with contextlib.ExitStack() as stack:
        engine = stack.enter_context(SimpleEngine.popen_uci(shlex.split(command), timeout=300))
        judge = judge and stack.enter_context(SimpleEngine.popen_uci(shlex.split(judge)))
        wanted = {"UCI_LimitStrength": True, "Skill Seed": seed, "Skill Variety": variety}
        engine.configure({k: v for k, v in wanted.items() if k in engine.options and v is not None})
        elo = engine.options["UCI_Elo"]
        for band, choices in sample(studies, count, seed).items():
            matched, judged = 0, []
            for board, made, rating in choices:
                engine.configure({"UCI_Elo": min(max(rating, elo.min), elo.max)})
                move = engine.play(board, DEPTH).move
                matched += move == made
                judged += [list(errors(judge, board, [made, move]))] if judge else []
            sides = zip(("people", "engine"), zip(*judged, strict=True), strict=False)
            figures = "".join(summary(*side) for side in sides)
            print(f"{band:4}+ {matched / len(choices):.1%} of {len(choices)}{figures}", flush=True)


@main.command()
@click.argument("studies", type=Path)
@click.option("--count", default=400, help="Players, each in one game.")
def ratings(studies, count):
    sides, people, found = defaultdict(list), People(), []
    for decisions, row in held_out(studies):
        sides[decisions, row["game"], row["ply"] % 2].append(row)
    for key in random.Random(1).sample(list(sides), count):
        if estimate := people.played_at(choice_at(key[0], row) for row in sides[key]):
            found.append((int(sides[key][0]["rating"]), estimate))
    misses = [abs(estimate.rating - rating) for rating, estimate in found]
    within = [miss <= estimate.error for miss, (_, estimate) in zip(misses, found, strict=True)]
    print(
        f"{len(found)} players, whose ratings spread by {statistics.stdev(r for r, _ in found):.0f}"
    )
    print(f"Root mean square error {statistics.fmean(miss**2 for miss in misses) ** 0.5:.0f}")
    print(f"{statistics.fmean(within):.0%} are within the stated error")


if __name__ == "__main__":
    main()
