"""`plywise games list`."""

import inspect

import click


@click.command("list")
def command() -> None:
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
