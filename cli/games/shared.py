"""What the commands of `plywise games` share: options, opening a game, and showing things."""

import contextlib
from collections.abc import Iterable, Iterator
from random import Random, randrange
from typing import TYPE_CHECKING

import click

from plywise.cli.support.printing import say, warn
from plywise.engine.errors import PlywiseError

if TYPE_CHECKING:
    from plywise.engine.strategies.authors.checking import Violation
    from plywise.engine.strategies.game import AnyGame, Utilities

BRIEF_CHECK = 10, 0.3  # the most random games and seconds that check a user's game before its use
LONG_CHECK = 500, 3.0  # and after something has gone wrong

game_argument = click.argument("spec", metavar="GAME")
moves_option = click.option("--moves", default="", help="Start after these moves.")
seed_option = click.option(
    "--seed", type=int, default=lambda: randrange(10**6), help="Makes the random choices repeat."
)


@contextlib.contextmanager
def opened(spec: str) -> Iterator["AnyGame"]:
    """The game. If it is a user's, its mistakes are named, before the block and within it."""
    from plywise.engine.games.catalogue import GAMES, load_game
    from plywise.engine.strategies.authors.checking import refuse_fatal
    from plywise.engine.strategies.authors.loading import described, users_frames
    from plywise.engine.strategies.game import GameError
    from plywise.engine.strategies.specs import split_spec

    game = load_game(spec)
    if split_spec(spec)[0] in GAMES:
        yield game
        return
    refuse_fatal(violations := _violations(game, *BRIEF_CHECK))
    for violation in violations:
        warn(f"Warning: {violation}")
    try:
        yield game
    except (PlywiseError, OSError, click.ClickException, click.exceptions.Exit):
        raise
    except Exception as error:
        refuse_fatal(violations := _violations(game, *LONG_CHECK))
        if users_frames(error):
            raise GameError(f"{spec} raised {described(error)}") from error
        unknown = f"{spec} broke a contract that random games do not show: {described(error)}"
        raise GameError(str(violations[0]) if violations else unknown) from error


def _violations(game: "AnyGame", games: int, seconds: float) -> list["Violation"]:
    from plywise.engine.strategies.authors.checking import ContractChecker

    checker = ContractChecker(game, Random(0))
    for _ in checker.run(games, seconds):
        pass
    return checker.violations


def warn_of_blind_searches(game: "AnyGame", specs: Iterable[str]) -> None:
    from plywise.engine.strategies.catalogue import lack_of_evaluation
    from plywise.protocols.arena.players.entrants import is_strategy

    for spec in dict.fromkeys(specs):
        if is_strategy(spec) and (lack := lack_of_evaluation(game, spec)):
            warn(f"Warning: {lack}")


def show(picture: str) -> None:
    say("", *str(picture).splitlines(), "")


def verdict(game: "AnyGame", utilities: "Utilities") -> str:
    for player in range(game.players):
        if tuple(utilities) == game.won_by(player):
            return f"{game.player_name(player)} wins"
    if not any(utilities):
        return "a draw"
    values = (value * game.scale for value in utilities)
    return ", ".join(f"{game.player_name(p)} {value:+.3f}" for p, value in enumerate(values))
