"""The hashes by which a stopped fit knows its files.

They are of the texts that release 1.1.0 hashed, so that its files are known too.
"""

import hashlib
from collections.abc import Sequence

from plywise.engine.evaluation.weights_file import shipped_model
from plywise.engine.files.pgn.scanner import GameText
from plywise.engine.learning.imitation.choosing import MoveFilter
from plywise.engine.settings import EVALUATIONS

NAME_DIGITS = 16
# Once part of a name, and now only a constant in it. A file that states none was scored by these.
FIRST_EVALUATIONS = (
    "[({'model': 'network', 'width': 768, 'buckets': 8, 'mirrored': True, 'king_buckets': 8, "
    "'epochs': 2, 'batch_size': 32768, 'learning_rate': 0.0007, 'result_weight': 0.0, 'seed': 1, "
    "'weight_decay': 0.045, 'output_pace': 10.0, 'factoriser_pace': 4.0, 'positions': 691850335, "
    "'labelled_by': ['Stockfish 17.1 network nn-1c0000000000'], "
    "'validation_loss': 0.0017386594747726748}, "
    "Calibration(even_odds=250, spread=154, stockfish_centipawns=115)), "
    "({'model': 'linear', 'epochs': 1, 'batch_size': 4096, 'learning_rate': None, "
    "'result_weight': 0.0, 'seed': 1, 'weight_decay': None, 'positions': 20765709, "
    "'labelled_by': ['Stockfish 15.1'], 'validation_loss': 0.01942319757307887}, "
    "Calibration(even_odds=190, spread=164, stockfish_centipawns=135.0))]"
)


def built_in_evaluations() -> str:
    return repr([(each.provenance, each.calibration) for each in map(shipped_model, EVALUATIONS)])


def name_of_examples(texts: Sequence[GameText], move_filter: MoveFilter) -> str:
    games = [(each.tags, [token.text for token in each.tokens]) for each in texts]
    selection = f"Selection(player={move_filter.player!r}, rating={move_filter.rating!r})"
    text = f"(1, {selection}, {FIRST_EVALUATIONS}, {games!r})"
    return f"{hashlib.sha256(text.encode()).hexdigest()[:NAME_DIGITS]}.study"


def identity_of_fit(settings: dict[str, object], examples: list[str], start: bytes) -> str:
    plan = ", ".join(f"{name}={value!r}" for name, value in settings.items())
    return hashlib.sha256(f"[Plan({plan}), {examples!r}]".encode() + start).hexdigest()
