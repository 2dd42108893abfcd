"""The kinds of playout: random, by the game's policy, or none (the evaluation instead)."""

from typing import Literal

from plywise.engine.strategies.game import AnyGame, require

Playouts = Literal["light", "heavy", "none"]


def resolve_playouts(game: AnyGame, wanted: Playouts | None) -> Playouts:
    """The kind asked for if the game can supply it; by default, heavy where there is a policy."""
    has_policy = game.provides("playout_action") or game.provides("simulate")
    require(
        wanted != "heavy" or has_policy,
        "this game has no playout policy for heavy playouts; playouts=light would work",
    )
    require(
        wanted != "none" or game.provides("evaluate"),
        "this game has no evaluation to use instead of playouts; playouts=light would work",
    )
    return wanted or ("heavy" if has_policy else "light")
