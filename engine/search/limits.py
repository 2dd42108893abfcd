from plywise.engine.limits import Clock, Limits, SearchControl

__all__ = ["Clock", "Limits", "SearchControl"]
