"""Compare engines with people, on the games that `plywise train policy` holds out.

    python tests/benchmarks/human_play.py hold-out GAMES.pgn ... > HELD.pgn
    python tests/benchmarks/human_play.py moves HELD.pgn plywise --variety 0
    python tests/benchmarks/human_play.py moves HELD.pgn plywise --judge stockfish
    python tests/benchmarks/human_play.py ratings HELD.pgn

`moves` sets UCI_Elo to each player's rating, and counts the moves that match. With a judge, it also
gives the average loss and the share of blunders, of the engine and of the people.
"""

import contextlib
import dbm.dumb
import random
import shlex
import statistics
from collections import defaultdict
from pathlib import Path

import click
from chess.engine import Limit, SimpleEngine

from plywise.engine import Score
from plywise.engine.analysis.human_model import HumanModel
from plywise.engine.analysis.judging import LEAST_CHANCES_LOST, Judgement, chances_lost
from plywise.engine.analysis.time_use import game_seconds
from plywise.engine.board.conversion import decode_move
from plywise.engine.files.pgn import PgnGame, pgn_text, read_games
from plywise.engine.learning.imitation.choosing import MoveFilter, is_held_out
from plywise.engine.learning.imitation.testing import OPENING_PLIES

BANDS = (0, 1200, 1500, 1800, 2100, 2400)
JUDGES_DEPTH = Limit(depth=10)
DECISIVE = 1000


def band_of(rating):
    return max(band for band in BANDS if band <= rating)


def rated_games(path):
    """Each game that counts, and its moves that do."""
    for item in read_games(path):
        if isinstance(item, PgnGame) and (rated := MoveFilter().of(item.game)):
            yield item.game, rated


def choice_at(game, ply):
    """The board with its history, and the move made."""
    board = game.start.copy()
    *earlier, made = (decode_move(move, chess960=board.chess960) for move in game.moves[: ply + 1])
    for move in earlier:
        board.push(move)
    return board, made


def sample(path, count):
    """As many from each band, as (board, move, rating). A larger sample begins with a smaller."""
    bands = defaultdict(list)
    for _, game in rated_games(path):
        for ply, rating in game.ratings.items():
            if ply >= OPENING_PLIES:
                bands[band_of(rating)].append((game, ply, rating))
    for band, choices in sorted(bands.items()):
        random.Random(band).shuffle(choices)
        yield band, [(*choice_at(game, ply), rating) for game, ply, rating in choices[:count]]


class Judge:
    def __init__(self, engine, verdicts):
        self.engine, self.verdicts = engine, verdicts

    def error(self, board, move):
        """Its loss in centipawns, and whether it is a blunder."""
        bare = board.copy(stack=board.halfmove_clock)
        if bare.fen() not in self.verdicts:
            self.verdicts[bare.fen()] = self.engine.play(bare, JUDGES_DEPTH).move.uci()
        best = bare.parse_uci(self.verdicts[bare.fen()].decode())
        if move == best:
            return 0, False
        before, after = self.score(bare, best), self.score(bare, move)
        lost = chances_lost(Score(centipawns=before), Score(centipawns=after))
        return max(before - after, 0), lost >= LEAST_CHANCES_LOST[Judgement.BLUNDER]

    def score(self, board, move):
        if (key := f"{board.fen()} {move}") not in self.verdicts:
            found = self.engine.analyse(board, JUDGES_DEPTH, root_moves=[move])["score"].relative
            self.verdicts[key] = str(found.score(mate_score=10 * DECISIVE))
        return min(max(int(self.verdicts[key]), -DECISIVE), DECISIVE)


def summary(name, errors):
    losses, blunders = zip(*errors, strict=True)
    error = statistics.stdev(losses) / len(losses) ** 0.5
    loss, share = statistics.fmean(losses), statistics.fmean(blunders)
    return f"  {name}: loss {loss:.0f} ± {error:.0f}, blunders {share:.1%}"


@click.group(help=__doc__)
def main():
    pass


@main.command()
@click.argument("games", nargs=-1, type=Path)
def hold_out(games):
    for path in games:
        for game, rated in rated_games(path):
            if is_held_out(rated):
                print(pgn_text(game))


@main.command()
@click.argument("games", type=Path)
@click.argument("command")
@click.option("--count", default=500, help="Positions in each band.")
@click.option("--depth", default=12, help="The most that the engine may search.")
@click.option("--variety", type=int, help="Plywise's Skill Variety.")
@click.option("--judge", help="A strong UCI engine.")
@click.option("--verdicts", default="build/verdicts", help="Keeps the judge's, for the next run.")
@click.option("--seed", default=1, help="Plywise's Skill Seed.")
def moves(games, command, count, depth, variety, judge, verdicts, seed):
    with contextlib.ExitStack() as stack:
        engine = stack.enter_context(SimpleEngine.popen_uci(shlex.split(command), timeout=300))
        if judge:
            Path(verdicts).parent.mkdir(exist_ok=True)
            program = stack.enter_context(SimpleEngine.popen_uci(shlex.split(judge)))
            judge = Judge(program, stack.enter_context(dbm.dumb.open(verdicts)))
        wanted = {"UCI_LimitStrength": True, "Skill Seed": seed, "Skill Variety": variety}
        engine.configure({k: v for k, v in wanted.items() if k in engine.options and v is not None})
        elo, everyone = engine.options["UCI_Elo"], []
        for band, choices in sample(games, count):
            matches, errors = [], defaultdict(list)
            for board, made, rating in choices:
                engine.configure({"UCI_Elo": min(max(rating, elo.min), elo.max)})
                move = engine.play(board, Limit(depth=depth)).move
                matches.append(move == made)
                if judge:
                    errors["people"].append(judge.error(board, made))
                    errors["engine"].append(judge.error(board, move))
            everyone += matches
            figures = "".join(summary(*side) for side in errors.items())
            print(
                f"{band:4}+ {statistics.fmean(matches):.1%} of {len(matches)}{figures}", flush=True
            )
        print(f"  All {statistics.fmean(everyone):.1%} of {len(everyone)}")


@main.command()
@click.argument("games", type=Path)
@click.option("--count", default=500, help="Players, each in one game.")
def ratings(games, count):
    people, sides, found = HumanModel(), defaultdict(list), []
    for number, (record, game) in enumerate(rated_games(games)):
        for ply in game.ratings:
            sides[number, ply % 2, game_seconds(record.headers)].append((game, ply))
    for (*_, seconds), side in random.Random(1).sample(list(sides.items()), min(count, len(sides))):
        if estimate := people.played_at((choice_at(*each) for each in side), seconds):
            game, ply = side[0]
            found.append((game.ratings[ply], estimate.rating, estimate.error))
    actual, estimated, stated = zip(*found, strict=True)
    squares = [(estimate - rating) ** 2 for rating, estimate, _ in found]
    within = [abs(estimate - rating) <= error for rating, estimate, error in found]
    print(f"{len(found)} players, whose ratings spread by {statistics.stdev(actual):.0f}")
    print(f"Root mean square error {statistics.fmean(squares) ** 0.5:.0f}", end=", ")
    print(f"correlation {statistics.correlation(actual, estimated):.2f}")
    print(f"{statistics.fmean(within):.0%} are within the stated error", end=", ")
    print(f"which averages {statistics.fmean(stated):.0f}")
    for band in sorted(set(map(band_of, actual))):
        own = [each for each in found if band_of(each[0]) == band]
        rating, estimate, _ = map(statistics.fmean, zip(*own, strict=True))
        print(f"{band:4}+ {len(own)} players rated {rating:.0f} are put at {estimate:.0f}")


if __name__ == "__main__":
    main()
