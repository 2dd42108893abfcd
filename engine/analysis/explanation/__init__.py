"""Why a move was bad and what a better one does, from the engine's lines, checked on the board."""

from plywise.engine.analysis.explanation.causes import MistakeCause
from plywise.engine.analysis.explanation.sentences import (
    Explanation,
    explain,
    standing,
    what_it_does,
    why_it_fails,
)
from plywise.engine.analysis.explanation.themes import themes_of

__all__ = [
    "Explanation",
    "MistakeCause",
    "explain",
    "standing",
    "themes_of",
    "what_it_does",
    "why_it_fails",
]
