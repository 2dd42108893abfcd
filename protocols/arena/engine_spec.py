"""The public home of `EngineSpec`."""

from plywise.protocols.players.engine_spec import EngineSpec

__all__ = ["EngineSpec"]
