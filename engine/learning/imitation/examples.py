"""Looking ahead at every move of many games, and keeping what was found in files."""

import hashlib
import itertools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import chess
import numpy as np
from numpy.typing import NDArray

from plywise.engine.errors import FileError
from plywise.engine.evaluation.weights_file import shipped_model
from plywise.engine.files.pgn import PgnGame
from plywise.engine.files.pgn.reading import record_of
from plywise.engine.files.pgn.scanner import GameText, scan_games
from plywise.engine.files.records import Remark
from plywise.engine.files.text import OnProgress, TextFile
from plywise.engine.learning.imitation.choosing import Selection, is_held_out
from plywise.engine.playing.human.decisions import (
    DECISION,
    OUTLOOK,
    Decisions,
    RatedGame,
    decisions_in,
)
from plywise.engine.playing.human.look_ahead import new_lookout
from plywise.engine.settings import EVALUATIONS
from plywise.engine.storage.container import WRONG_CONTENTS, Format

STUDY = Format("studied games", 1)
GAMES_IN_A_STUDY = 1000


@dataclass(frozen=True)
class Study:
    path: Path
    decisions: Decisions
    is_held_out: NDArray[np.bool_]
    """By game."""

    def choices(self, *, held_out: bool) -> NDArray[Any]:
        """The rows of the decisions on one side of the split."""
        rows = self.decisions.rows
        wanted: NDArray[Any] = rows[self.is_held_out[rows["game"]] == held_out]
        return wanted


def studies_of(
    file: TextFile,
    selection: Selection,
    folder: Path,
    on_remark: Callable[[Remark], object],
    on_progress: OnProgress | None = None,
) -> Iterator[Study]:
    """A study is named after all that it depends on, and is made only if `folder` lacks it."""
    numbered = enumerate(scan_games(file.lines(on_progress)), 1)
    while texts := dict(itertools.islice(numbered, GAMES_IN_A_STUDY)):
        path = folder / f"{_name_of(list(texts.values()), selection)}.study"
        try:
            study = read_study(path)
        except (FileError, *WRONG_CONTENTS):
            games = []
            for number, text in texts.items():
                record = record_of(text, file.path, number, None)
                if not isinstance(record, PgnGame):
                    on_remark(record)
                elif game := selection.of(record.game):
                    games.append(game)
            if not games:
                continue
            _write(path, games)
            study = read_study(path)
        yield study


def read_study(path: Path) -> Study:
    contents = STUDY.read(path, mapped=True)
    arrays = contents.arrays
    starts = [chess.Board(fen, chess960=True) for fen in contents.details["starts"]]
    rows, outlooks = arrays["rows"].view(DECISION), arrays["outlooks"].view(OUTLOOK)
    decisions = Decisions(starts, arrays["moves"].view(np.uint16), rows, outlooks)
    return Study(path, decisions, np.array(contents.details["held_out"], bool))


def _write(path: Path, games: Sequence[RatedGame]) -> None:
    made = decisions_in(games, new_lookout())
    details = {
        "starts": [game.start.shredder_fen() for game in games],
        "held_out": [is_held_out(game) for game in games],
    }
    arrays = {"rows": made.rows, "outlooks": made.outlooks, "moves": made.moves}
    STUDY.write(path, details, {name: each.view(np.uint8) for name, each in arrays.items()})


def _name_of(texts: Sequence[GameText], selection: Selection) -> str:
    models = [(each.provenance, each.calibration) for each in map(shipped_model, EVALUATIONS)]
    games = [(each.tags, [token.text for token in each.tokens]) for each in texts]
    return hashlib.sha256(repr((STUDY.version, selection, models, games)).encode()).hexdigest()[:16]
