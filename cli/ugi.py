"""`plywise ugi`."""

import os
import sys
import traceback
from random import Random
from typing import NoReturn

import click


@click.command("ugi")
@click.argument("spec", metavar="GAME")
@click.argument("strategy", required=False)
@click.option("--seed", type=int, help="Makes play repeatable, if time is not what limits it.")
def command(spec: str, strategy: str | None, seed: int | None) -> None:
    """Play any game for a host, over the Universal Game Interface.

    GAME and STRATEGY are named as in `plywise games`. The strategy may be your own file.py:Class.
    """
    from plywise.protocols.serving.channel import Channel

    # Whatever a user's code prints must not be taken for the protocol.
    channel = Channel.over_standard_streams(os.dup(1))
    os.dup2(2, 1)
    sys.stdout = sys.stderr

    from plywise.cli.games.shared import opened
    from plywise.engine.strategies.authors.agents import AgentCrashError
    from plywise.engine.strategies.catalogue import default_strategy
    from plywise.protocols.ugi.server import UgiEngine

    with opened(spec) as game:
        try:
            name = strategy or default_strategy(game)
            engine = UgiEngine(game, name, Random(seed), channel, lambda: _exit(1))
        except AgentCrashError as error:
            traceback.print_exception(error.__cause__)
            _exit(1)
        engine.serve()
    _exit(0)


def _exit(status: int) -> NoReturn:
    """An orderly exit would wait for a search."""
    sys.stderr.flush()
    os._exit(status)
