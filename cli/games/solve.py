"""`plywise games solve`."""

import click

from plywise.cli.games.shared import game_argument, moves_option, opened, show, verdict
from plywise.cli.support.printing import say


@click.command("solve")
@game_argument
@moves_option
@click.option(
    "--seconds",
    type=click.FloatRange(0, min_open=True),
    default=300,
    show_default=True,
    help="When to give up a proof by search.",
)
def command(spec: str, moves: str, seconds: float) -> None:
    """Find the result of best play, for a small game or a late position."""
    from plywise.cli.support.progress import showing_progress
    from plywise.engine.strategies import solving
    from plywise.engine.strategies.matches import state_after

    with opened(spec) as game:
        state = state_after(game, moves)
        if game.is_terminal(state):
            show(game.render(state))
            say(f"Game over: {verdict(game, game.utilities(state))}.")
            return
        with showing_progress("Solving", unit="positions") as progress:
            answer = solving.solve(game, state, seconds, progress.update)
        show(game.render(state))
        method = "positions, by retrograde analysis" if answer.exhaustive else "nodes of alpha-beta"
        say(f"Solved: {answer.work:,} {method}.")
        plies = f" in {answer.plies} {'ply' if answer.plies == 1 else 'plies'}"
        say(f"With best play: {verdict(game, answer.utilities)}{plies if answer.plies else ''}.")
        if answer.best_actions:
            say(f"Best: {' '.join(game.action_name(state, a) for a in answer.best_actions)}")
