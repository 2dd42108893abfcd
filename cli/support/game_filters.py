"""The options that choose games of the library, which mean the same in every command."""

import calendar
import re
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

import click

from plywise.cli.support.board_options import SIDE
from plywise.cli.support.player_option import player_option
from plywise.cli.support.printing import warn
from plywise.engine.errors import PlywiseError

if TYPE_CHECKING:
    from plywise.books.library.filters import GameFilter
    from plywise.books.library.store import GameLibrary

Command = TypeVar("Command", bound=Callable[..., Any])

NEAR = 100  # points on each side of a single rating
HIGHEST_RATING = 9999
DRAWN = "1/2-1/2"
RESULTS = {"1-0": "1-0", "0-1": "0-1", "draw": DRAWN, DRAWN: DRAWN, "1/2": DRAWN, "*": "*"}
RESULTS |= {"win": "win", "won": "win", "loss": "loss", "lost": "loss", "unfinished": "*"}

_DATE = re.compile(r"([0-9]{4})(?:[-./]([0-9]{1,2})(?:[-./]([0-9]{1,2}))?)?")


def read_ratings(_: click.Context, __: click.Parameter, text: str | None) -> range | None:
    if text is None:
        return None
    if text.isascii() and text.isdecimal() and len(text) <= len(str(HIGHEST_RATING)):
        return range(int(text) - NEAR, int(text) + NEAR + 1)
    match = re.fullmatch(r"([0-9]{0,4}) ?[-–] ?([0-9]{0,4})", text)
    if not (ratings := match and range(int(match[1] or 0), int(match[2] or HIGHEST_RATING) + 1)):
        raise click.BadParameter("write a range such as 1200-1600, or one rating.")
    return ratings


def _read_period(_: click.Context, __: click.Parameter, text: str | None) -> tuple[int, int] | None:
    """The first and last of the library's dates within a year, a month or a day."""
    if text is None:
        return None
    if found := _DATE.fullmatch(text.strip()):
        year, month, day = (int(part or 1) for part in found.groups())
        if year and 1 <= month <= 12 and 1 <= day <= calendar.monthrange(year, month)[1]:
            first, last = (
                int("".join(part.zfill(2) for part in found.groups(blank))) for blank in ("0", "99")
            )
            return first, last
    raise click.BadParameter("write a year, a month or a day, as in 2024, 2024-03 or 2024-03-15.")


def _read_result(_: click.Context, __: click.Parameter, text: str | None) -> str | None:
    if text is not None and text.lower() not in RESULTS:
        raise click.BadParameter("write win, draw, loss, 1-0, 0-1 or unfinished.")
    return text and RESULTS[text.lower()]


def _dated(name: str, words: str) -> Callable[[Command], Command]:
    return click.option(name, callback=_read_period, metavar="DATE", help=words)


def filter_options(command: Command) -> Command:
    options = [
        player_option,
        click.option("--mine", is_flag=True, help="Only your games, by your profile."),
        click.option(
            "--color", "--colour", "color", type=SIDE, help="The player's side, or yours."
        ),
        click.option(
            "--result", callback=_read_result, metavar="RESULT", help="win, draw, loss, 1-0 or 0-1."
        ),
        _dated("--date", "Played in 2024, in 2024-03, or on 2024-03-15."),
        _dated("--since", "Played then or later."),
        _dated("--until", "Played then or earlier."),
        click.option(
            "--rating",
            callback=read_ratings,
            metavar="LOW-HIGH",
            help="Of the player's opponent, or else of both sides.",
        ),
        click.option("--opening", metavar="NAME", help="Words of its name, or ECO codes: B20-B99."),
        click.option("--material", metavar="MEN", help="Reached at some point, such as KRPvKR."),
        click.option("--fen", metavar="FEN", help="Reached by any order of moves."),
    ]
    for option in reversed(options):
        command = option(command)
    return command


def game_filter(
    library: "GameLibrary", flags: dict[str, Any], *, is_mine: bool = False
) -> "GameFilter":
    """A side, a win or a loss is the player's who is named, or else the profile's."""
    from plywise.books.library.filters import LOSS, WIN, GameFilter

    names = None
    if wanted := [name for name in flags["player"] if name]:
        if flags["mine"]:
            raise click.UsageError("--mine and --player do not go together.")
        names = library.names_of(wanted, warn)
    elif is_mine or flags["mine"] or flags["color"] or flags["result"] in (WIN, LOSS):
        names = _own_names(library)
    firsts = [flags[name][0] for name in ("date", "since") if flags[name]]
    lasts = [flags[name][1] for name in ("date", "until") if flags[name]]
    return GameFilter(
        names=names,
        color=flags["color"] == "white" if flags["color"] else None,
        result=flags["result"],
        since=max(firsts, default=None),
        until=min(lasts, default=None),
        ratings=flags["rating"],
        opening=flags["opening"] or "",
        material=flags["material"] or "",
        fen=(flags["fen"] or "").strip(),
    )


def _own_names(library: "GameLibrary") -> frozenset[str]:
    from plywise.books.profile import read_profile
    from plywise.engine.files.pgn.players import listed

    profile = read_profile()
    if names := library.names_of(profile):
        return names
    if not library.games().count():
        raise PlywiseError("the library is empty. Fill it with `plywise library add`")
    if not profile.names:
        raise PlywiseError("say who you are with `plywise profile --name NAME`, or give --player")
    raise PlywiseError(
        f"the library has no game of {listed(profile.names)}. If your games spell your name "
        "otherwise, add that with `plywise profile --alias NAME`"
    )
