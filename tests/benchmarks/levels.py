"""Measure the playing levels: each player named meets the next one.

    python tests/benchmarks/levels.py --games 40 0 2 4 "fairymax depth=4"

A number is a level, `elo=N` is Plywise at that UCI_Elo, `beginner` follows a beginner's rules, and
anything else is an engine as `plywise match` names one. Give that a depth, so that no result
depends on the machine. Each level's CPU time for a move is given too.
"""

import contextlib
import itertools
import os
import random
import statistics
import time

import chess
import click

from plywise.books import engine_with_book
from plywise.engine import Limits
from plywise.engine.analysis.material import material_lead
from plywise.engine.rules import ending_by_rules
from plywise.protocols.arena.engine_spec import EngineSpec
from plywise.protocols.arena.players.launch import launch
from plywise.protocols.arena.players.player import Turn
from plywise.protocols.arena.statistics import estimate

LONGEST_GAME = 300  # plies; a longer one is a draw
OPENING_PLIES = 4  # from the book, the same for both games of a pair


class Level:
    def __init__(self, name):
        elo = name.removeprefix("elo=")
        strength = (
            {"level": int(name)} if elo == name else {"limit_strength": True, "elo": int(elo)}
        )
        self.engine = engine_with_book(hash_mb=4, **strength)
        self.engine.prepare()
        self.name, self.times = name, []

    def new_game(self, seed):
        self.engine.new_game()
        self.engine.configure(level_seed=seed, book_seed=seed)

    def move(self, board):
        began, result = time.process_time(), self.engine.play(board, Limits())
        if result.source != "book":
            self.times.append(1000 * (time.process_time() - began))
        return result.move

    def close(self):
        mean, most = statistics.fmean(self.times), max(self.times)
        print(f"  {self.name}: {mean:.1f} ms a move, and at most {most:.0f}, in {len(self.times)}")


class Beginner:
    """Mates in one, takes what is free, and puts no piece where it is lost. It sees no threat."""

    def new_game(self, seed):
        self.chance = random.Random(seed)

    def move(self, board):
        return max(board.legal_moves, key=lambda move: self.appeal(board.copy(stack=False), move))

    def appeal(self, board, move):
        us, square = board.turn, move.to_square
        board.push(move)
        is_mate, takers = board.is_checkmate(), board.attackers(not us, square)
        if takers:
            board.push(chess.Move(min(takers, key=board.piece_type_at), square))
            if board.is_attacked_by(us, square):
                is_illegal = board.piece_type_at(square) == chess.KING
                board.pop() if is_illegal else board.remove_piece_at(square)
        return is_mate, material_lead(board, us), self.chance.random()

    def close(self):
        pass


class Program:
    def __init__(self, name):
        self.player = launch(EngineSpec.parse(name))

    def new_game(self, seed):
        self.player.new_game()

    def move(self, board):
        return self.player.play(Turn(board, self.player.spec.limits)).move

    def close(self):
        self.player.close()


def player_named(name):
    if name == "beginner":
        return contextlib.closing(Beginner())
    is_level = name.removeprefix("elo=").isdigit()
    return contextlib.closing(Level(name) if is_level else Program(name))


def opening(seed):
    board, engine = chess.Board(), engine_with_book(hash_mb=1, book_seed=seed)
    for _ in range(OPENING_PLIES):
        board.push(engine.play(board, Limits(depth=4)).move)
    return board


def half_points_for_white(white, black, board):
    while not (ending := ending_by_rules(board)) and board.ply() < LONGEST_GAME:
        if not (move := (white if board.turn else black).move(board)):
            return 2 * (not board.turn)
        board.push(move)
    return 1 if not ending or ending.winner is None else 2 * ending.winner


def cpu_seconds():
    return sum(os.times()[:4])


@click.command(help=__doc__)
@click.argument("players", nargs=-1, required=True)
@click.option("--games", default=40, help="For each pair of players.")
@click.option("--seed", default=1)
def main(players, games, seed):
    seeds = itertools.count(seed * 1_000_000)
    for lower, upper in itertools.pairwise(players):
        counts, began = [0, 0, 0], cpu_seconds()
        with player_named(lower) as first, player_named(upper) as second:
            for _ in range(games // 2):
                start = opening(next(seeds))
                for white, black in ((second, first), (first, second)):
                    white.new_game(next(seeds))
                    black.new_game(next(seeds))
                    half_points = half_points_for_white(white, black, start.copy())
                    counts[half_points if white is second else 2 - half_points] += 1
        losses, draws, wins = counts
        print(
            f"{upper} against {lower}: +{wins} ={draws} -{losses}, {estimate(counts).elo_text} Elo"
            f" ({cpu_seconds() - began:.0f} s of CPU)",
            flush=True,
        )


if __name__ == "__main__":
    main()
