"""Gating: the match that decides whether new weights replace the old."""

from collections.abc import Callable
from pathlib import Path

from plywise.protocols.arena.adjudication import Adjudication, DrawRule, ResignRule
from plywise.protocols.arena.clock import MoveLimits
from plywise.protocols.arena.engine_spec import EngineSpec
from plywise.protocols.arena.match import play_match
from plywise.protocols.arena.players.launch import PLYWISE
from plywise.protocols.arena.settings import Match
from plywise.protocols.arena.statistics import Estimate

ADJUDICATION = Adjudication(ResignRule(3, 500), DrawRule(40, 8, 10), max_moves=150)


def play_gating_match(
    candidate: Path,
    champion: Path,
    games: int,
    nodes: int,
    seed: int,
    concurrency: int,
    on_game: Callable[[int], None],
) -> Estimate:
    """The candidate's strength. A node limit keeps the match fair on a busy machine."""
    engines = [
        EngineSpec((PLYWISE,), name, options={"EvalFile": str(path.absolute()), "Hash": "1"})
        for name, path in (("candidate", candidate), ("champion", champion))
    ]
    match = Match(engines, games, MoveLimits(nodes=nodes), seed=seed, adjudication=ADJUDICATION)
    standings = play_match(
        match, concurrency=concurrency, on_game=lambda _, so_far: on_game(len(so_far.played))
    )
    return standings.engines[0].estimate
