"""The Plywise chess engine. The names in `__all__` are its public Python API.

They are imported on first use, so that a protocol's handshake need not wait for them.
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from plywise.engine.engine import Engine
    from plywise.engine.errors import FileError, PlywiseError, PositionError
    from plywise.engine.limits import Clock, Limits, SearchControl
    from plywise.engine.results import CurrentMove, Evaluation, Line, Result, Score
    from plywise.engine.settings import Settings

__all__ = [
    "Clock",
    "CurrentMove",
    "Engine",
    "Evaluation",
    "FileError",
    "Limits",
    "Line",
    "PlywiseError",
    "PositionError",
    "Result",
    "Score",
    "SearchControl",
    "Settings",
]

_LIGHTEST_FIRST = ("errors", "settings", "results", "limits", "engine")


def __getattr__(name: str) -> Any:
    for module_name in _LIGHTEST_FIRST if name in __all__ else ():
        module = importlib.import_module(f"{__name__}.{module_name}")
        if hasattr(module, name):
            return getattr(module, name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
