"""`plywise games check`."""

import math
from random import Random

import click

from plywise.cli.games.shared import game_argument, seed_option
from plywise.cli.support.printing import say

USUAL_GAMES, USUAL_SECONDS = 200, 10.0


@click.command("check")
@game_argument
@click.option(
    "--games",
    type=click.IntRange(1),
    help=f"How many. By default {USUAL_GAMES}, or as many as {USUAL_SECONDS:g} seconds allow.",
)
@seed_option
def command(spec: str, games: int | None, seed: int) -> None:
    """Play random games, and name each contract that the game breaks."""
    from plywise.cli.support.progress import showing_progress
    from plywise.engine.games.catalogue import load_game
    from plywise.engine.strategies.authors.checking import ContractChecker

    game = load_game(spec)
    game.prepare()
    checker = ContractChecker(game, Random(seed))
    with showing_progress("Checking", games or USUAL_GAMES, "games") as progress:
        for played in checker.run(games or USUAL_GAMES, math.inf if games else USUAL_SECONDS):
            progress.update(played)
    for violation in checker.violations:
        say(f"Broken: {violation}")
    count = len(checker.violations)
    found = f"{count or 'No'} broken contract{'' if count == 1 else 's'}"
    say(f"{found} in {checker.games:,} games and {checker.states:,} states, seed {seed}.")
    if count:
        raise click.exceptions.Exit(1)
