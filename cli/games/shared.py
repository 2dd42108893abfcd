"""What the commands of `plywise games` share: options, opening a game, and showing things."""

import contextlib
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from random import Random, randrange
from typing import TYPE_CHECKING, Any, TypeVar

import click

from plywise.cli.support.file_options import FILE
from plywise.cli.support.printing import say, warn
from plywise.engine.errors import PlywiseError

if TYPE_CHECKING:
    from plywise.engine.strategies.authors.checking import Violation
    from plywise.engine.strategies.game import AnyGame, Utilities
    from plywise.engine.strategies.tracing.nodes import TraceSize
    from plywise.protocols.report.laboratory.wording import TraceWording

BRIEF_CHECK = 10, 0.3  # the most random games and seconds that check a user's game before its use
LONG_CHECK = 500, 3.0  # and after something has gone wrong
BAR_WIDTH = 30
F = TypeVar("F", bound=Callable[..., Any])

game_argument = click.argument("spec", metavar="GAME")
strategy_argument = click.argument("strategy", required=False)
moves_option = click.option("--moves", default="", help="Start after these moves.")
seed_option = click.option(
    "--seed", type=int, default=lambda: randrange(10**6), help="Makes the random choices repeat."
)


def html_option(purpose: str) -> Callable[[F], F]:
    return click.option("--html", type=FILE, help=purpose)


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
    from plywise.protocols.arena.players.any_game.entrants import is_strategy

    for spec in dict.fromkeys(specs):
        if is_strategy(spec) and (lack := lack_of_evaluation(game, spec)):
            warn(f"Warning: {lack}")


def position(game: "AnyGame", moves: str, rng: Random) -> Any:
    """The state after these moves and whatever chance does next, in which a player is to move."""
    from plywise.engine.strategies.game import CHANCE, require
    from plywise.engine.strategies.matches import state_after

    state, rolls = state_after(game, moves), []
    while not game.is_terminal(state) and game.to_move(state) == CHANCE:
        rolls.append(game.action_name(state, action := game.roll(state, rng)))
        state = game.result(state, action)
    if rolls and not game.has_secrets:
        warn(f"Chance gives {' '.join(rolls)}")
    require(not game.is_terminal(state), "the game is over")
    return state


def watch(
    game: "AnyGame", spec: str | None, moves: str, seed: int, size: "TraceSize", is_exact: bool
) -> "TraceWording":
    """Trace one choice of a strategy, by default of the one that suits the game."""
    from plywise.engine.strategies.catalogue import default_strategy, make_strategy
    from plywise.engine.strategies.tracing.watching import trace
    from plywise.protocols.report.laboratory.wording import TraceWording

    spec, rng = spec or default_strategy(game), Random(seed)
    strategy, state = make_strategy(game, spec, rng), position(game, moves, rng)
    warn_of_blind_searches(game, [spec])
    found = trace(game, strategy, state, size, must_search=True, is_exact=is_exact)
    return TraceWording(found, spec)


@contextlib.contextmanager
def page_writer(path: Path | None, force: bool) -> Iterator[Callable[[str], None]]:
    """Refuses a file of other work before any is done. The same command may write it again."""
    from plywise.engine.files.kinds import PAGE
    from plywise.engine.files.outputs import claiming
    from plywise.engine.storage.atomic import write_atomically

    if path is None:
        yield lambda page: None
        return
    context = click.get_current_context()
    given = {key: value for key, value in context.params.items() if value not in (None, ())}
    terms = {key: str(given[key]) for key in given.keys() - {"html", "force", "seed"}}

    def write(page: str) -> None:
        write_atomically(path, page)
        note_written()
        warn(f"The page is in {path}")

    with claiming(
        path, PAGE, force=force, terms={"command": context.command.name, **terms}
    ) as note_written:
        yield write


def table(rows: list[list[str]]) -> list[str]:
    """Figures are set to the right; the first column, and words or bars in the last, are not."""
    from plywise.cli.support.columns import in_columns

    if rows[0][-1] not in ("", "Why", "Best line"):
        return in_columns(rows)
    figures = in_columns([[*row[:-1], "|"] for row in rows])
    return [f"{line[:-1]}{row[-1]}".rstrip() for line, row in zip(figures, rows, strict=True)]


def bar(share: float) -> str:
    return "#" * round(share * BAR_WIDTH)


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
