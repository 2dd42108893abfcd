"""`plywise games`."""

import inspect
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from random import Random, randrange
from typing import TYPE_CHECKING, Any

import click

from plywise.engine.files.text import one_line

if TYPE_CHECKING:
    from plywise.engine.strategies.game import AnyGame, Utilities
    from plywise.engine.strategies.matches import Contest

HUMAN = "human"
LONGEST_LINE = 10_000

game_argument = click.argument("spec", metavar="GAME")
moves_option = click.option("--moves", default="", help="Start after these moves.")
seed_option = click.option(
    "--seed", type=int, default=lambda: randrange(10**6), help="Makes the random choices repeat."
)


@click.group("games")
def command() -> None:
    """Other games, and other ways to search.

    A game or a strategy is a name and any settings, as in go,size=13 or mcts,iterations=500.
    Your own game is named as module:Class.
    """


@command.command("list")
def list_() -> None:
    """List the games, the strategies and their settings."""
    from plywise.engine.games.catalogue import GAMES, game_class
    from plywise.engine.strategies.catalogue import STRATEGIES
    from plywise.engine.strategies.specs import settings_of

    games = {name: game_class(name) for name in GAMES}
    listings = {
        "Games": [(n, inspect.getdoc(g) or "", list(settings_of(g))) for n, g in games.items()],
        "Strategies": [(name, kind.summary, kind.settings) for name, kind in STRATEGIES.items()],
    }
    text = click.HelpFormatter()
    for title, rows in listings.items():
        with text.section(title):
            text.write_dl(
                (name, f"{summary} Settings: {', '.join(settings)}." if settings else summary)
                for name, summary, settings in rows
            )
    click.echo(text.getvalue(), nl=False)


@command.command()
@game_argument
@click.argument("players", nargs=-1, metavar="[PLAYER]...")
@moves_option
@seed_option
def play(spec: str, players: tuple[str, ...], moves: str, seed: int) -> None:
    """Play or watch a game.

    Each PLAYER, in order of play, is `human` or a strategy. By default you move first, against a
    strategy that suits the game.
    """
    from plywise.engine.games.catalogue import load_game
    from plywise.engine.strategies import matches
    from plywise.engine.strategies.catalogue import default_strategy, make_strategy
    from plywise.engine.strategies.game import CHANCE

    game, rng = load_game(spec), Random(seed)
    names = _fill_seats(game, players or [HUMAN], default_strategy(game))
    seats = [Human(game) if name == HUMAN else make_strategy(game, name, rng) for name in names]
    state = matches.after_chance(game, matches.state_after(game, moves), rng)
    for player, name in enumerate(names):
        click.echo(f"{game.player_name(player)}: {one_line(name)}")
    for turn in matches.play(game, state, seats, rng):
        player, state = game.to_move(turn.before), turn.after
        if HUMAN not in names and player != CHANCE:
            _show(game, turn.before)
        actor = "Chance gives" if player == CHANCE else f"{game.player_name(player)} plays"
        click.echo(f"{actor} {game.action_name(turn.before, turn.action)}")
    _show(game, state)
    click.echo(f"Game over: {_verdict(game, matches.outcome(game, state))}.")


class Human:
    """Asks at the terminal for each move."""

    def __init__(self, game: "AnyGame") -> None:
        self.game = game

    def choose(self, state: Any) -> Any:
        from plywise.engine.strategies.game import GameError
        from plywise.engine.strategies.matches import action_names

        game = self.game
        _show(game, state)
        while True:
            click.echo(
                f"{game.player_name(game.to_move(state))}, your move (? or quit): ", nl=False
            )
            line = sys.stdin.buffer.readline(LONGEST_LINE)
            text = one_line(line.decode("utf-8-sig", "replace"))
            if not line or not sys.stdin.isatty():
                click.echo(text)
            if not line or text == "quit":
                raise click.exceptions.Exit
            if text in ("", "?", "help"):
                click.echo(click.wrap_text("Legal moves: " + " ".join(action_names(game, state))))
                continue
            try:
                return game.parse_action(state, text)
            except GameError as error:
                click.echo(error)


@command.command()
@game_argument
@click.argument("players", nargs=-1, required=True, metavar="STRATEGY...")
@click.option("--games", type=click.IntRange(1), default=20, show_default=True)
@click.option(
    "--random-plies",
    type=click.IntRange(0, 1000),
    default=0,
    help="Open with this many random moves, the same for each seating.",
)
@seed_option
def match(spec: str, players: tuple[str, ...], games: int, random_plies: int, seed: int) -> None:
    """Play strategies against each other, taking the seats in turn.

    Seats left over play at random. Ctrl-C shows the results so far.
    """
    from plywise.cli.support.progress import showing_progress
    from plywise.engine.games.catalogue import load_game
    from plywise.engine.strategies.catalogue import make_strategy
    from plywise.engine.strategies.matches import Contest

    game = load_game(spec)
    names = _fill_seats(game, players, "random")
    strategies = [make_strategy(game, name, Random(f"{seed} {n}")) for n, name in enumerate(names)]
    contest = Contest(game, strategies, seed, random_plies)
    try:
        with showing_progress("Playing", games, "games") as progress:
            for _ in range(games):
                contest.play_next()
                first = contest.tallies[0]
                progress.advance(note=f"+{first.wins} ={first.draws} -{first.losses}")
    finally:
        if contest.played:
            _show_results(contest, names)


@command.command()
@game_argument
@moves_option
@click.option(
    "--seconds",
    type=click.FloatRange(0, min_open=True),
    default=300,
    show_default=True,
    help="When to give up a proof by search.",
)
def solve(spec: str, moves: str, seconds: float) -> None:
    """Find the result of best play, for a small game or a late position."""
    from plywise.cli.support.progress import showing_progress
    from plywise.engine.games.catalogue import load_game
    from plywise.engine.strategies import solving
    from plywise.engine.strategies.matches import state_after

    game = load_game(spec)
    state = state_after(game, moves)
    if game.is_terminal(state):
        _show(game, state)
        click.echo(f"Game over: {_verdict(game, game.utilities(state))}.")
        return
    with showing_progress("Solving", unit="positions") as progress:
        answer = solving.solve(game, state, seconds, progress.update)
    _show(game, state)
    method = "positions, by retrograde analysis" if answer.exhaustive else "nodes of alpha-beta"
    click.echo(f"Solved: {answer.work:,} {method}.")
    length = f" in {answer.plies} {'ply' if answer.plies == 1 else 'plies'}" if answer.plies else ""
    click.echo(f"With best play: {_verdict(game, answer.utilities)}{length}.")
    if answer.best_actions:
        click.echo(f"Best: {' '.join(game.action_name(state, a) for a in answer.best_actions)}")


@command.command(context_settings={"show_default": True})
@game_argument
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--method", type=click.Choice(["qlearning", "classes"]), default="qlearning")
@click.option("--episodes", type=click.IntRange(1), default=20_000, help="Games to play.")
@click.option("--learning-rate", type=float, default=0.9, help="Of Q-learning, as are the next.")
@click.option("--discount", type=float, default=0.95, help="For each move until the result.")
@click.option("--initial-value", type=float, default=1.0, help="Of an action never tried.")
@click.option("--exploration", type=float, default=0.2, help="The first chance of a random move.")
@click.option("--half-life", type=int, default=10_000, help="Episodes in which that chance halves.")
@seed_option
def learn(spec: str, file: Path, method: str, episodes: int, seed: int, **rates: Any) -> None:
    """Learn a Q-table, or an evaluation by classes, from self-play.

    If FILE exists, learning goes on from it. Ctrl-C saves what has been learned.
    """
    from plywise.cli.support.progress import showing_progress
    from plywise.engine.games.catalogue import load_game
    from plywise.engine.strategies import training
    from plywise.engine.strategies.catalogue import depth_search_for
    from plywise.engine.strategies.qlearning import Schedule

    game = load_game(spec)
    if method == "qlearning":
        course = training.q_learning(game, file, Random(seed), Schedule(**rates))
        unit, usage = "states", "qlearning,table"
    else:
        course = training.class_learning(game, file, Random(seed))
        unit, usage = "classes", f"{depth_search_for(game)},classes"
    with showing_progress("Learning", episodes, "episodes") as progress:
        course.run(episodes, progress.update)
    learner = course.learner
    click.echo(f"{len(learner.table):,} {unit} after {learner.episodes:,} episodes.")
    click.echo(f"Play from it as the strategy {usage}={one_line(str(file))}")


@command.command()
@click.argument("spec", metavar="[GAME]", default="tree")
@click.option("--depth", type=click.IntRange(1, 100), default=6, show_default=True)
@moves_option
@seed_option
def compare(spec: str, depth: int, moves: str, seed: int) -> None:
    """Count what minimax visits, and alpha-beta with each move order."""
    from plywise.engine.games.catalogue import load_game
    from plywise.engine.strategies.comparison import compare
    from plywise.engine.strategies.matches import after_chance, state_after

    game, rng = load_game(spec), Random(seed)
    state = after_chance(game, state_after(game, moves), rng)
    counts, branching, depth = compare(game, state, depth, rng)
    click.echo(f"Branching factor b = {branching:.2f}, depth m = {depth}")
    _show_table(
        ("Search", "Value", "Nodes", "Leaves", "Theory", ""),
        (
            (
                c.search,
                f"{c.value:+z.3f}",
                f"{c.nodes:,}",
                f"{c.leaves:,}",
                c.formula,
                f"{c.predicted:,.0f}",
            )
            for c in counts
        ),
    )


def _fill_seats(game: "AnyGame", names: Sequence[str], default: str) -> list[str]:
    if len(names) > game.players:
        raise click.UsageError(f"this game has {game.players} players, not {len(names)}")
    return [*names, *[default] * (game.players - len(names))]


def _show(game: "AnyGame", state: Any) -> None:
    click.echo(f"\n{game.render(state)}\n")


def _verdict(game: "AnyGame", utilities: "Utilities") -> str:
    for player in range(game.players):
        if tuple(utilities) == game.won_by(player):
            return f"{game.player_name(player)} wins"
    if not any(utilities):
        return "a draw"
    return ", ".join(f"{game.player_name(p)} {value:+.3f}" for p, value in enumerate(utilities))


def _show_results(contest: "Contest", names: Sequence[str]) -> None:
    from plywise.protocols.arena.statistics import estimate

    rows = []
    for name, tally in zip(names, contest.tallies, strict=True):
        result = estimate([tally.losses, tally.draws, tally.wins])
        counts = map(str, (tally.wins, tally.draws, tally.losses))
        score = f"{result.score:.1%}" + (
            f" ± {result.score_error:.1%}" if result.score_error else ""
        )
        ratings = (result.elo_text, result.los_text) if len(names) == 2 else ()
        rows.append((one_line(name), *counts, score, *ratings))
    _show_table(("Strategy", "Won", "Drawn", "Lost", "Score", "Elo", "LOS")[: len(rows[0])], rows)
    click.echo(f"{contest.played} games, seed {contest.seed}. Errors are 95% intervals.")
    if 2 * len(contest.distinct) <= contest.played:
        click.echo(f"Only {len(contest.distinct)} games differed: --random-plies would vary them.")


def _show_table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    lines = [headings, *rows]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for first, *rest in lines:
        cells = [first.ljust(widths[0]), *map(str.rjust, rest, widths[1:])]
        click.echo("  ".join(cells).rstrip())
