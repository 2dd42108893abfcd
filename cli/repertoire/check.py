"""`plywise repertoire check`"""

import collections
import contextlib
import json
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

from plywise.cli.analyse.analyst import NODES, running_analyst
from plywise.cli.repertoire.shared import color_option, games_in, wanted
from plywise.cli.support.ending import resumable
from plywise.cli.support.file_options import TEXT_INPUT, encoding_option
from plywise.cli.support.player_option import player_option
from plywise.cli.support.printing import say, warn
from plywise.engine.errors import FileError, PlywiseError

if TYPE_CHECKING:
    from plywise.books.checking import MoveLoss
    from plywise.books.library.store import GameLibrary
    from plywise.books.repertoire.departures import CheckedGame
    from plywise.books.repertoire.graph import Repertoire
    from plywise.engine.files.text import TextFile

WHO = "Say who you are with `plywise profile --name NAME`, or give --player"


@click.command()
@click.argument("paths", metavar="[GAMES]...", nargs=-1, type=TEXT_INPUT)
@color_option
@player_option
@click.option("--all", "lists_all", is_flag=True, help="List every game and gap, not just a few.")
@click.option("--no-engine", is_flag=True, help="Leave out the moves that the engine doubts.")
@click.option("--engine", metavar="COMMAND", help="Another engine to judge, such as stockfish.")
@click.option("--nodes", type=NODES, default=40_000, metavar="N", help="For each position.")
@click.option(
    "--max-loss",
    type=click.IntRange(0, 10_000),
    default=50,
    metavar="CP",
    help="The most that a move may lose without being doubted; 50 unless given.",
)
@click.option("--json", "as_json", is_flag=True, help="Print everything as JSON.")
@encoding_option
def check(
    paths: tuple[Path, ...],
    color: bool | None,
    player: tuple[str, ...],
    lists_all: bool,
    no_engine: bool,
    engine: str | None,
    nodes: int,
    max_loss: int,
    as_json: bool,
    encoding: str | None,
) -> None:
    """Say where each game left your repertoire, which gaps you meet most, and what is unsound.

    With no GAMES, those of the library are checked. The engine's answers are kept for next time.
    """
    from plywise.books.library.store import open_library
    from plywise.cli.repertoire import report
    from plywise.engine.files.text import TextFile

    if no_engine and engine is not None:
        raise click.UsageError("--engine and --no-engine do not go together.")
    files = [TextFile(path, encoding) for path in paths]
    with open_library(warn) as library:
        repertoires = wanted(library, color)
        if files:
            games = list(_in_files(files, repertoires, player))
        else:
            games = _in_library(library, repertoires, player)
    if not as_json:
        report.say_games(games, bool(files) or lists_all)
        report.say_gaps(games, lists_all)
    doubts = None if no_engine else _doubts(repertoires, engine, nodes, max_loss)
    if as_json:
        say(json.dumps(report.as_json(games, doubts)))
    elif doubts is not None:
        report.say_doubts(doubts, max_loss)


def _in_library(
    library: "GameLibrary", repertoires: list["Repertoire"], player: tuple[str, ...]
) -> list["CheckedGame"]:
    from plywise.books.profile import read_profile
    from plywise.books.repertoire.departures import checked_library
    from plywise.cli.support.progress import showing_progress

    if not (names := library.names_of(player or read_profile(), warn)):
        warn(f"The library has no game of yours. {WHO}.")
    games = []
    with showing_progress("Checking", unit="games") as progress:
        for repertoire in repertoires:
            for game in checked_library(library, repertoire, names):
                games.append(game)
                progress.advance()
    if elsewhere := games.count(None):
        warn(f"Games left out, as they begin outside the repertoire: {elsewhere:,}.")
    return sorted(filter(None, games), key=lambda game: game.date.replace("?", "0"), reverse=True)


def _in_files(
    files: list["TextFile"], repertoires: list["Repertoire"], player: tuple[str, ...]
) -> Iterator["CheckedGame"]:
    """Where no game names the player, and only one repertoire is in question, that is the side."""
    import chess

    from plywise.books.library.games import POINTS_OF_WHITE
    from plywise.books.repertoire.departures import CheckedGame, departure_from, plies_to_read
    from plywise.engine.rules import side_name

    names, left_out = _names(files, player), collections.Counter[str]()
    if not names and repertoires[1:]:
        raise PlywiseError(f"which side is yours in these games? {WHO} or --color")
    for record in (each for file in files for each in games_in(file, plies_to_read(repertoires))):
        tags = record.game.headers
        own = [color for color in chess.COLORS if not names or tags[side_name(color)] in names]
        if not (repertoire := next((each for each in repertoires if each.color in own), None)):
            left_out[f"you have {side_name(own[0])}" if own else "you are not in them"] += 1
            continue
        try:
            departure = departure_from(repertoire, record.game.end().board())
        except LookupError:
            left_out["they begin outside the repertoire"] += 1
            continue
        points = POINTS_OF_WHITE.get(tags["Result"])
        yield CheckedGame(
            number=record.number,
            white=tags["White"],
            black=tags["Black"],
            date=tags["Date"],
            repertoire=repertoire,
            points=points if points is None or repertoire.color else 1 - points,
            departure=departure,
        )
    for reason, count in left_out.items():
        warn(f"Games left out, as {reason}: {count:,}.")


def _names(files: list["TextFile"], player: tuple[str, ...]) -> frozenset[str]:
    from plywise.books.profile import read_profile
    from plywise.cli.support.player_option import names_of_player
    from plywise.engine.files.pgn.players import names_in

    return names_of_player(files, player) or read_profile().names_among(names_in(files))


def _doubts(
    repertoires: list["Repertoire"], engine: str | None, nodes: int, max_loss: int
) -> list["MoveLoss"]:
    """The worst first."""
    from plywise.books.checking import Checker
    from plywise.cli.support.progress import showing_progress
    from plywise.engine.storage.saving import saving_regularly

    weights = {key: moves for each in repertoires for key, moves in each.weights().items()}
    places = {move.position: each for each in repertoires for move in each.own_moves}
    doubts = []
    with running_analyst(engine) as (analyst, name):
        checker = Checker(analyst, f"{getattr(analyst, 'build', name)} ({engine})", nodes)

        def save() -> None:
            with contextlib.suppress(FileError):  # a full disk costs only the searches, next time
                checker.save()

        try:
            checker.load()
        except FileError as error:
            warn(f"{error}; starting afresh")
        with (
            resumable(),
            saving_regularly(save) as save_if_due,
            showing_progress("Asking the engine", len(places), "positions") as progress,
        ):
            for position, repertoire in places.items():
                losses = checker.losses(weights, repertoire.board_at(position))
                doubts += [each for each in losses if each.loss > max_loss]
                progress.advance()
                save_if_due()
    return sorted(doubts, key=lambda doubt: -doubt.loss)
