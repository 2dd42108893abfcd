"""Before a class's tournament: which of its submissions can be loaded."""

import os
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from plywise.engine.strategies.authors.submissions import AGENT_FILE, has_agent
from plywise.engine.strategies.game import AnyGame
from plywise.protocols.arena.players.any_game.agent_player import AgentLimits, AgentPlayer


class LeftOut(NamedTuple):
    spec: str
    reason: str
    output: str = ""  # the end of what it wrote


def screen(
    game: AnyGame, game_spec: str, specs: Sequence[str], limits: AgentLimits
) -> Iterator[LeftOut | None]:
    """For each submission in turn, why it cannot play, if it cannot."""
    game.prepare()  # so that no submission's time goes on compiling
    players = [AgentPlayer(game, game_spec, spec, None, 0, limits) for spec in specs]
    threads = ThreadPoolExecutor(os.cpu_count())
    try:
        yield from threads.map(_try, players)
    finally:
        threads.shutdown(wait=False, cancel_futures=True)
        for player in players:
            player.close()


def _try(player: AgentPlayer) -> LeftOut | None:
    if not has_agent(Path(player.label)):
        return LeftOut(player.label, f"it has no {AGENT_FILE}")
    error = player.try_loading()
    player.close()
    if error is None:
        return None
    return LeftOut(player.label, player.refusal or f"it {error.deed}", player.last_words)
