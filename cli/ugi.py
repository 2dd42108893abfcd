"""`plywise ugi`."""

import faulthandler
import os
import sys
import traceback
from pathlib import Path
from random import Random
from typing import NoReturn

import click


@click.command("ugi")
@click.argument("spec", metavar="GAME")
@click.argument("strategy", required=False)
@click.option("--seed", type=int, help="Makes play repeatable, if time is not what limits it.")
# How a match runs an agent.
@click.option("--folder", type=click.Path(path_type=Path), hidden=True)
@click.option("--load-seconds", type=float, hidden=True)
@click.option("--memory", type=int, hidden=True)
def command(
    spec: str,
    strategy: str | None,
    seed: int | None,
    folder: Path | None,
    load_seconds: float | None,
    memory: int | None,
) -> None:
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
    from plywise.engine.strategies.authors.submissions import enter_submission
    from plywise.engine.strategies.catalogue import default_strategy
    from plywise.engine.strategies.game import GameError
    from plywise.protocols.ugi.server import UgiEngine

    installed = set(sys.path)
    with opened(spec) as game:
        if folder:
            enter_submission(folder, set(sys.path) - installed)
        if memory:
            game.prepare()  # compiling is none of the agent's doing
            _limit_memory(memory)
        if load_seconds:  # this works even in a loop that never returns to Python
            faulthandler.dump_traceback_later(load_seconds, exit=True)
        try:
            name = strategy or default_strategy(game)
            engine = UgiEngine(game, name, Random(seed), channel, lambda: _exit(1))
        except AgentCrashError as error:
            traceback.print_exception(error.__cause__)
            _exit(1)
        except GameError:
            sys.stderr.write("\n")  # a host reads the last line, which the agent may have begun
            raise
        faulthandler.cancel_dump_traceback_later()
        engine.serve()
    _exit(0)


def _limit_memory(megabytes: int) -> None:
    if sys.platform == "linux":  # the others do not count mapped memory, or have no such limit
        import resource

        most = resource.getrlimit(resource.RLIMIT_DATA)[1]
        size = megabytes * 2**20 if most < 0 else min(megabytes * 2**20, most)
        resource.setrlimit(resource.RLIMIT_DATA, (size, size))


def _exit(status: int) -> NoReturn:
    """An orderly exit would wait for a search."""
    sys.stderr.flush()
    os._exit(status)
