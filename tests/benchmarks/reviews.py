"""Measure game reviews against Stockfish's, their themes against puzzles, and their causes.

    python tests/benchmarks/reviews.py label reference.jsonl games.pgn --engine stockfish
    python tests/benchmarks/reviews.py fit reference.jsonl --weights network.weights --write
    python tests/benchmarks/reviews.py themes puzzles.csv --skip 5000 --first 1000
    python tests/benchmarks/reviews.py causes marks.jsonl games.pgn --skip 1000 --games 20
    python tests/benchmarks/reviews.py sheet marks.jsonl --engine stockfish

`fit` finds the `stockfish_centipawns` of a set of weights, which `train calibrate` keeps in step.
`sheet` prints explanations beside another engine's lines, to be read one by one.
"""

import collections
import csv
import dataclasses
import itertools
import json
import random
import statistics
from pathlib import Path

import chess
import chess.engine
import chess.pgn
import click

from plywise.engine import Engine, Limits, Line, Score
from plywise.engine.analysis.judging import (
    Judgement,
    accuracy_of,
    chances_lost,
    judge,
    mean_accuracy,
    sharpness,
    winning_chances,
)
from plywise.engine.analysis.review import Review, ReviewedMove
from plywise.engine.analysis.reviewing import moves_backwards, review_move
from plywise.engine.analysis.tactics import Theme
from plywise.engine.evaluation.weights_file import read_model, write_model
from plywise.engine.files.pgn import PgnGame, read_games

FILE = click.Path(path_type=Path)
NODES = click.option("--nodes", default=30_000, show_default=True)
WEIGHTS = click.option("--weights", type=FILE, help="Instead of the built-in ones.")
PLIES = range(20, 121)
CANDIDATES = range(60, 301, 5)
MATE = 32_000
NEAR = 3


@click.group(help=__doc__)
def main():
    pass


@main.command()
@click.argument("reference", type=FILE)
@click.argument("pgn", type=FILE)
@click.option("--engine", default="stockfish")
@click.option("--games", default=70)
@click.option("--nodes", default=50_000)
def label(reference, pgn, engine, games, nodes):
    """Add Stockfish's scores for White, in a sample of the games of PGN, to REFERENCE."""
    read = (each for each in itertools.islice(read_games(pgn), 2000) if isinstance(each, PgnGame))
    boards = [each.game.end().board() for each in read if "FEN" not in each.game.headers]
    sample = random.Random(1).sample([each for each in boards if each.ply() in PLIES], games)
    with chess.engine.SimpleEngine.popen_uci(engine) as stockfish, reference.open("a") as file:
        for number, board in enumerate(sample):
            moves, scores = [move.uci() for move in board.move_stack], []
            for _ in range(len(moves) + 1):
                found = stockfish.analyse(board, chess.engine.Limit(nodes=nodes), game=number)
                score = found["score"].white()
                scores.insert(0, [score.score(mate_score=MATE), score.mate()])
                if board.move_stack:
                    board.pop()
            print(json.dumps({"moves": moves, "scores": scores}), file=file, flush=True)


@main.command()
@click.argument("reference", type=FILE)
@WEIGHTS
@NODES
@click.option("--write", is_flag=True, help="Keep the fit in the weights.")
@click.option("--first", type=int, help="Use only so many games.")
def fit(reference, weights, nodes, write, first):
    """Fit the scale, and compare reviews with those that the rules give on Stockfish's scores."""
    if write and not weights:
        raise click.UsageError("--write needs --weights.")
    engine, games = Engine(eval_file=str(weights or "")), []
    for record in map(json.loads, reference.read_text().splitlines()[:first]):
        board = chess.Board()
        for move in record["moves"]:
            board.push_uci(move)
        moves = list(moves_backwards(board, engine, Limits(nodes=nodes)))[::-1]
        games.append((moves, [Score(centipawns=cp, mate=mate) for cp, mate in record["scores"]]))
    present = engine.calibration.stockfish_centipawns
    report(f"as stored, {present:g}", [(game, present) for game in games])
    halves = games[::2], games[1::2]
    fits = [best_scale(half) for half in halves]
    crossed = [
        (game, scale) for half, scale in zip(halves, fits[::-1], strict=True) for game in half
    ]
    report(f"each half by the other's fit, {fits}", crossed)
    scale = best_scale(games)
    report(f"fitted to all, {scale}", [(game, scale) for game in games])
    if write:
        model = read_model(weights)
        calibration = dataclasses.replace(model.calibration, stockfish_centipawns=scale)
        write_model(weights, dataclasses.replace(model, calibration=calibration))


def at_scale(moves, centipawns):
    return Review(tuple(dataclasses.replace(move, scale=centipawns / 100) for move in moves))


def best_scale(games):
    """The one that brings the winning chances nearest to Stockfish's."""

    def error(centipawns):
        return sum(
            (ours - winning_chances(score)) ** 2
            for moves, scores in games
            for ours, score in zip(at_scale(moves, centipawns).chances, scores, strict=True)
        )

    return min(CANDIDATES, key=error)


def report(title, games):
    gaps, blunders = [], collections.Counter()
    for (moves, scores), centipawns in games:
        review = at_scale(moves, centipawns)
        pairs = [
            (before, after) if move.color else (-before, -after)
            for move, (before, after) in zip(moves, itertools.pairwise(scores), strict=True)
        ]
        accuracies = [accuracy_of(chances_lost(*pair)) for pair in pairs]
        weights = sharpness([winning_chances(score) for score in scores])
        for first, color in enumerate((chess.WHITE, chess.BLACK)):
            theirs = mean_accuracy(accuracies[first::2], weights[first::2])
            gaps.append(review.performance(color).accuracy - theirs)
        for move, pair in zip(review.moves, pairs, strict=True):
            blunders[move.judgement is Judgement.BLUNDER, judge(*pair) is Judgement.BLUNDER] += 1
    both, missed, extra = blunders[True, True], blunders[False, True], blunders[True, False]
    sizes = [abs(gap) for gap in gaps]
    print(
        f"{title}: over {len(gaps)} sides, accuracy is {statistics.fmean(gaps):+.1f} on average, "
        f"off by a median of {statistics.median(sizes):.1f} (mean {statistics.fmean(sizes):.1f}), "
        f"and within {NEAR} points for {statistics.fmean(size <= NEAR for size in sizes):.0%}; "
        f"found {both / (both + missed):.0%} of {both + missed} blunders, and {extra} others"
    )


@main.command()
@click.argument("puzzles", type=FILE)
@click.option("--skip", default=0)
@click.option("--first", default=1000)
@WEIGHTS
@NODES
def themes(puzzles, skip, first, weights, nodes):
    """Review the mistake that each puzzle begins with, and compare the themes."""
    engine, counts = Engine(hash_mb=4, eval_file=str(weights or "")), collections.Counter()
    rows = csv.DictReader(puzzles.read_text().splitlines())
    for row in itertools.islice(rows, skip, skip + first):
        board = chess.Board(row["FEN"])
        mistake = board.parse_uci(row["Moves"].split()[0])
        explanation = review_move(board, mistake, engine, Limits(nodes=nodes)).explanation
        for theme in Theme:
            found = bool(explanation) and theme in explanation.themes
            for name in (theme, "all"):
                counts[name, found, theme in row["Themes"].split()] += 1
    for name in (*Theme, "all"):
        both = counts[name, True, True]
        found, tagged = both + counts[name, True, False], both + counts[name, False, True]
        shares = f"precision {both / max(found, 1):.0%}, recall {both / max(tagged, 1):.0%}"
        print(f"{name:17} {tagged:5} tagged: {shares}")


@main.command()
@click.argument("marks", type=FILE)
@click.argument("pgn", type=FILE)
@click.option("--skip", default=0)
@click.option("--games", default=20)
@click.option("--nodes", default=100_000, show_default=True)
def causes(marks, pgn, skip, games, nodes):
    """Add the marked moves of some games of PGN to MARKS, and count the causes of all there."""
    engine, read = Engine(), itertools.islice(read_games(pgn), skip, None)
    boards = (each.game.end().board() for each in read if isinstance(each, PgnGame))
    with marks.open("a") as file:
        for board in itertools.islice((each for each in boards if each.ply() in PLIES), games):
            for move in moves_backwards(board, engine, Limits(nodes=nodes)):
                if move.judgement:
                    print(json.dumps(record_of(move)), file=file, flush=True)
    counts = collections.Counter(move.cause.value for move in marked_moves(marks))
    print(", ".join(f"{cause} {count}" for cause, count in counts.most_common()))
    print(f"{1 - counts['unclear'] / counts.total():.1%} of {counts.total()} marks have a cause")


@main.command()
@click.argument("marks", type=FILE)
@click.option("--engine", default="stockfish")
@click.option("--count", default=100)
@click.option("--nodes", default=200_000, show_default=True)
def sheet(marks, engine, count, nodes):
    """Print a sample of MARKS, with the engine's lines after the better move and the played one."""
    with chess.engine.SimpleEngine.popen_uci(engine) as other:
        for number, move in enumerate(random.Random(1).sample(marked_moves(marks), count), 1):
            print(f"{number}. {move.board.fen()}")
            for first in (move.better[0], move.move):
                found = last_whole_depth(other, move.past, first, nodes)
                line = move.board.variation_san(found["pv"][:12])
                print(f"   {found['score'].relative} {line}")
            print(f"   [{move.cause}] {move.explanation.sentence}", flush=True)


def last_whole_depth(engine, board, first, nodes):
    """A depth that the limit cuts short has only a bound, and a move or two."""
    with engine.analysis(board, chess.engine.Limit(nodes=nodes), root_moves=[first]) as news:
        lines = [each for each in news if "pv" in each]
    return [each for each in lines if not {"lowerbound", "upperbound"} & each.keys()][-1]


def record_of(move):
    lines = [
        [[each.uci() for each in line.moves], line.score.centipawns, line.score.mate]
        for line in (move.best, move.reply)
    ]
    moves = [each.uci() for each in (*move.past.move_stack, move.move)]
    return {"fen": move.past.root().fen(), "moves": moves, "lines": lines, "scale": move.scale}


def marked_moves(marks):
    """Explained anew from the stored lines, so that a change can be tried without searching."""
    found = []
    for record in map(json.loads, marks.read_text().splitlines()):
        board = chess.Board(record["fen"])
        for move in record["moves"]:
            board.push_uci(move)
        best, reply = (
            Line(
                moves=tuple(map(chess.Move.from_uci, moves)), score=Score(centipawns=cp, mate=mate)
            )
            for moves, cp, mate in record["lines"]
        )
        played, scale = board.pop(), record["scale"]
        found.append(
            ReviewedMove(board=board, past=board, move=played, best=best, reply=reply, scale=scale)
        )
    return [move for move in found if move.judgement]


if __name__ == "__main__":
    main()
