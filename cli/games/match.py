"""`plywise games match`."""

from pathlib import Path
from types import SimpleNamespace
from typing import Any

import click

from plywise.cli.games.shared import game_argument, opened
from plywise.cli.match.options import SECONDS, format_options, json_option, mix_builds_option
from plywise.cli.support.cluster.connection import scheduler_option
from plywise.cli.support.file_options import FILE


# fmt: off
@click.command("match")
@game_argument
@click.argument("entrants", nargs=-1, required=True, metavar="ENTRANT...")
@format_options
@click.option("--st", type=click.FloatRange(0.001, 86_400), metavar="SECONDS",
              help="Time per move.  [default: each entrant's own; with a FOLDER, 1]")
@click.option("--margin", type=SECONDS, default=0.5, show_default=True, metavar="SECONDS",
              help="By how much an agent or a program may overrun --st.")
@click.option("--load-seconds", type=click.FloatRange(0.01, 86_400), metavar="SECONDS",
              help="For an agent's imports and constructor.  [default: 60; with a FOLDER, 10]")
@click.option("--memory", type=click.IntRange(200, 2**30), metavar="MB",
              help="For each agent's process, on Linux.  [default: any; with a FOLDER, 1024]")
@click.option("--random-plies", type=click.IntRange(0, 1000), default=0, metavar="N",
              help="Open with this many random moves, the same for each seating.")
@click.option("--seed", type=int, help="Makes the random choices repeat.  [default: random]")
@click.option("--concurrency", type=click.IntRange(1), metavar="N",
              help="Games at once.  [default: one for each core; on a cluster, its threads]")
@scheduler_option
@click.option("--record", type=FILE, help="Where to keep the games, if not in the data folder.")
@click.option("--reports", type=click.Path(file_okay=False, path_type=Path), metavar="FOLDER",
              help="Write a report for each entrant here.  [with a FOLDER: beside the record]")
@click.option("--sgf", type=FILE, help="For Go: where to save the games, if not beside the record.")
@click.option("--resume", is_flag=True, help="Reopen or extend the latest such match.")
@click.option("--force", "--afresh", "afresh", is_flag=True,
              help="Begin anew, and replace the output files if they exist.")
@mix_builds_option
@json_option
def command(spec: str, entrants: tuple[str, ...], **options: Any) -> None:
    """Play entrants against each other, taking the seats in turn.

    An ENTRANT is a strategy, your own file.py:Class, ugi:COMMAND, or for Go gtp:COMMAND. With more
    entrants than seats, all play all. Seats left over play at random. Ctrl-C shows the results so
    far, and the same command goes on from there.

    A FOLDER enters each of its subfolders that has an agent.py with a class Agent. Their limits
    guard against mistakes, and are no sandbox: an agent runs with all of your rights.
    """
    from plywise.cli.match import any_game

    with opened(spec) as game:
        any_game.run(spec, game, entrants, SimpleNamespace(pgn=None, **options))
