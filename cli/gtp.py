"""`plywise gtp`."""

import sys

import click


@click.command("gtp")
@click.option(
    "--seconds",
    type=click.FloatRange(0.01, 86_400),
    default=2.0,
    show_default=True,
    help="The longest time for a move, when the host sets no clock.",
)
@click.option("--iterations", type=click.IntRange(1), help="The most iterations for a move.")
@click.option("--resign/--no-resign", default=True, show_default=True, help="Give up lost games.")
@click.option("--seed", type=int, help="Makes play repeatable, if --iterations is what limits it.")
def command(seconds: float, iterations: int | None, resign: bool, seed: int | None) -> None:
    """Play Go in a GUI, over the Go Text Protocol."""
    from plywise.engine.games.go.session import GoSession, GoSettings
    from plywise.protocols.gtp import serve

    session = GoSession(GoSettings(seconds, iterations, resign, seed))
    serve(session, sys.stdin.buffer, sys.stdout.buffer)
