"""The public home of `MoveLimits` and `TimeControl`."""

from plywise.protocols.players.clock import MoveLimits, TimeControl

__all__ = ["MoveLimits", "TimeControl"]
