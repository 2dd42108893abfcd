"""`plywise play`"""

import dataclasses
import random
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from plywise.cli.support.board_options import ascii_option, seed_option
from plywise.cli.support.file_options import encoding_option
from plywise.engine.settings import FRIENDLY_LEVEL, FULL_STRENGTH, RANGES, Settings

if TYPE_CHECKING:
    import chess
    import chess.pgn

    from plywise.protocols.terminal.play.saved_games import GameSetup
    from plywise.protocols.terminal.play.session import PlaySession

# As the opponent.
FOR_PLYWISE = ("level", "elo", "imitate", "variety", "policy", "no_resign", "no_book")
CONFLICTS = {
    "resume": ("color", "two_players", "tc", "fen", "pgn", "chess960"),
    "two_players": ("color", "engine", "movetime", "instant", *FOR_PLYWISE),
    "engine": FOR_PLYWISE,
    "level": ("elo",),
    "pgn": ("fen", "chess960"),
    "tc": ("movetime",),
    "book": ("no_book",),
}
RANDOM = -1


@click.command()
@click.option(
    "--color",
    "--colour",
    "color",
    type=click.Choice(["white", "black", "random"], case_sensitive=False),
    help="Your side.  [default: yours in --pgn, or the side to move]",
)
@click.option(
    "--level",
    type=click.IntRange(*RANGES["level"]),
    metavar="N",
    help=f"From 0 for a beginner to {FULL_STRENGTH}, full strength.  "
    f"[default: your profile's rating, or {FRIENDLY_LEVEL}]",
)
@click.option(
    "--elo", type=click.IntRange(*RANGES["elo"]), metavar="N", help="A Lichess rating instead."
)
@click.option(
    "--imitate",
    metavar="NAME",
    help="Open as this player does in your library, and go on at their rating.",
)
@click.option(
    "--variety",
    type=click.IntRange(*RANGES["level_variety"]),
    metavar="N",
    help="From 0, where a level plays the likeliest human move, to 100, the default.",
)
@click.option("--policy", metavar="FILE", help="Levels imitate what `train policy` has learned.")
@click.option("--instant", is_flag=True, help="The opponent takes no time that it does not need.")
@click.option("--no-resign", is_flag=True, help="A level plays on until it is mated.")
@click.option("--tc", metavar="MIN+SEC", help="Clocks: minutes, and seconds per move, as in 5+3.")
@click.option(
    "--movetime",
    type=click.FloatRange(0.01, 86_400),
    metavar="SECONDS",
    help="The most that the engine thinks when there are no clocks; 2 unless given.",
)
@click.option("--fen", metavar="FEN", help="Start from this position.")
@click.option("--pgn", type=click.Path(path_type=Path), help="Continue this file's first game.")
@click.option(
    "--chess960",
    type=int,
    is_flag=False,
    flag_value=RANDOM,
    metavar="[N]",
    help="Play Chess960, from a random start or from number N (0 to 959).",
)
@click.option("--two-players", is_flag=True, help="Two people share the keyboard.")
@click.option("--engine", metavar="COMMAND", help="Face another UCI or XBoard program.")
@click.option("--resume", is_flag=True, help="Continue the latest unfinished game.")
@click.option("--bar", is_flag=True, help="Show the evaluation bar.")
@ascii_option
@encoding_option
@click.option("--book", metavar="FILE", help="A Polyglot book instead of the default one.")
@click.option("--no-book", is_flag=True, help="Plywise finds its own opening moves.")
@seed_option
def command(**flags: Any) -> None:
    """Play a game of chess in the terminal.

    Type moves such as e4 or Nf3, or type help. Every move is saved.
    """
    for name in CONFLICTS:
        if _is_given(flags[name]):
            _refuse_conflicts(flags, name)
    from plywise.protocols.terminal.running import run_session

    run_session(_session(flags), flags["ascii"])


def _is_given(value: object) -> bool:
    return value is not None and value is not False


def _refuse_conflicts(flags: dict[str, Any], name: str) -> None:
    for rival in CONFLICTS[name]:
        if _is_given(flags[rival]):
            whose = "" if _is_given(flags[name]) else "the saved game's "
            raise click.UsageError(
                f"{whose}--{name} and --{rival} do not go together".replace("_", "-")
            )


def _session(flags: dict[str, Any]) -> "PlaySession":
    from plywise.books import Book
    from plywise.cli.support.compiling import wait_for_kernels
    from plywise.protocols.terminal.play.saved_games import Autosave, GameSetup, last_unfinished
    from plywise.protocols.terminal.play.session import PlaySession, color_named, own_side

    problems: list[str] = []
    if flags["resume"]:
        game, setup, autosave = last_unfinished(problems.append)
    else:
        record = _record(flags, problems)
        human = color_named(flags["color"], flags["seed"]) if flags["color"] else own_side(record)
        setup = GameSetup(human=None if flags["two_players"] else human, tc=flags["tc"])
        game, autosave = setup.game_from(record), Autosave()
    if flags["imitate"] is not None or not flags["resume"]:
        setup = _with_known_players(setup, flags["imitate"], problems)
    if flags["level"] is not None or flags["elo"] or flags["engine"] is not None:
        level = setup.level if flags["level"] is None else flags["level"]
        setup = dataclasses.replace(setup, level=level, elo=flags["elo"], engine=flags["engine"])
    if setup.engine:
        setup = dataclasses.replace(setup, imitate=None)
    if setup.human is None or setup.engine:  # which a resumed game says without a flag
        _refuse_conflicts(flags, "two_players" if setup.human is None else "engine")
    setup = dataclasses.replace(setup, move_time=flags["movetime"] or setup.move_time)
    settings = Settings(
        own_book=not flags["no_book"],
        book_file=str(Book(flags["book"]).path) if flags["book"] else "",
        book_seed=flags["seed"] or 0,
        level_seed=flags["seed"] or 0,
        level_variety=Settings.level_variety if flags["variety"] is None else flags["variety"],
        policy_file=flags["policy"] or "",
    )
    is_a_level = setup.elo or setup.level < FULL_STRENGTH
    wait_for_kernels(levels=bool(is_a_level and setup.human is not None and not setup.engine))
    session = PlaySession(game, setup, autosave, settings)
    session.shows_bar = flags["bar"]
    session.is_instant, session.plays_to_mate = flags["instant"], flags["no_resign"]
    for problem in problems:
        session.complain(problem)
    session.greet()
    return session


def _with_known_players(
    setup: "GameSetup", imitate: str | None, problems: list[str]
) -> "GameSetup":
    """At the rating of the player to imitate, or else at the profile's."""
    from plywise.books.library.imitation import Imitation
    from plywise.books.library.store import open_library
    from plywise.books.profile import read_profile

    rating = read_profile().rating
    if imitate is not None:
        with open_library(problems.append) as library:
            rating = Imitation(library, imitate, problems.append).rating or rating
    lowest, highest = RANGES["elo"]
    elo = min(max(rating, lowest), highest) if rating and setup.human is not None else setup.elo
    return dataclasses.replace(setup, elo=elo, imitate=imitate)


def _record(flags: dict[str, Any], problems: list[str]) -> "chess.pgn.Game":
    import chess.pgn

    from plywise.engine.files.text import TextFile
    from plywise.protocols.terminal.loading import game_in

    if flags["pgn"]:
        file = TextFile(flags["pgn"], flags["encoding"], problems.append)
        return game_in(file, 1, problems.append)
    return chess.pgn.Game.from_board(_board(flags))


def _board(flags: dict[str, Any]) -> "chess.Board":
    import chess

    from plywise.engine.rules import read_fen
    from plywise.protocols.terminal.play.session import CHESS960_POSITIONS

    number = flags["chess960"]
    if flags["fen"] is not None:
        return read_fen(flags["fen"], chess960=None if number is None else True)
    if number is None:
        return chess.Board()
    if number == RANDOM:
        number = random.Random(flags["seed"]).randrange(CHESS960_POSITIONS)
    if not 0 <= number < CHESS960_POSITIONS:
        raise click.UsageError("--chess960 takes a number from 0 to 959")
    return chess.Board.from_chess960_pos(number)
