"""Training examples: the decisions in people's games with every move scored, kept in files."""

import contextlib
import itertools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import chess
import numpy as np
from numpy.typing import NDArray

from plywise.engine.errors import FileError
from plywise.engine.files.pgn import PgnGame
from plywise.engine.files.pgn.reading import record_of
from plywise.engine.files.pgn.scanner import scan_games
from plywise.engine.files.records import Remark
from plywise.engine.files.text import OnProgress, TextFile
from plywise.engine.learning.imitation.choosing import MoveFilter, is_held_out
from plywise.engine.learning.imitation.identities import (
    FIRST_EVALUATIONS,
    built_in_evaluations,
    name_of_examples,
)
from plywise.engine.playing.human.decisions import (
    DECISION,
    MOVE_SCORES,
    Decisions,
    RatedGame,
    decisions_in,
)
from plywise.engine.playing.human.look_ahead import new_shallow_search
from plywise.engine.storage.container import WRONG_CONTENTS, Contents, Format

EXAMPLES = Format("studied games", 1)
GAMES_IN_A_FILE = 1000


@dataclass(frozen=True)
class Examples:
    path: Path
    decisions: Decisions
    is_held_out: NDArray[np.bool_]
    """By game."""

    def choices(self, *, held_out: bool) -> NDArray[Any]:
        """The rows of the decisions on one side of the split."""
        rows = self.decisions.rows
        wanted: NDArray[Any] = rows[self.is_held_out[rows["game"]] == held_out]
        return wanted


def examples_of(
    file: TextFile,
    move_filter: MoveFilter,
    folder: Path,
    on_remark: Callable[[Remark], object],
    on_progress: OnProgress | None = None,
) -> Iterator[Examples]:
    """Each is made only if `folder` lacks it, or has it with another evaluation's scores."""
    numbered = enumerate(scan_games(file.lines(on_progress)), 1)
    while texts := dict(itertools.islice(numbered, GAMES_IN_A_FILE)):
        path = folder / name_of_examples(list(texts.values()), move_filter)
        if not (examples := _kept(path)):
            games = []
            for number, text in texts.items():
                record = record_of(text, file.path, number, None)
                if not isinstance(record, PgnGame):
                    on_remark(record)
                elif game := move_filter.of(record.game):
                    games.append(game)
            if not games:
                continue
            _write(path, games)
            examples = _examples_in(path, EXAMPLES.read(path, mapped=True))
        yield examples


def _kept(path: Path) -> Examples | None:
    with contextlib.suppress(FileError, *WRONG_CONTENTS):
        contents = EXAMPLES.read(path, mapped=True)
        if contents.details.get("evaluations", FIRST_EVALUATIONS) == built_in_evaluations():
            return _examples_in(path, contents)
    return None


def _examples_in(path: Path, contents: Contents) -> Examples:
    arrays = contents.arrays
    starts = [chess.Board(fen, chess960=True) for fen in contents.details["starts"]]
    rows, all_scores = arrays["rows"].view(DECISION), arrays["outlooks"].view(MOVE_SCORES)
    decisions = Decisions(starts, arrays["moves"].view(np.uint16), rows, all_scores)
    return Examples(path, decisions, np.array(contents.details["held_out"], bool))


def _write(path: Path, games: Sequence[RatedGame]) -> None:
    made = decisions_in(games, new_shallow_search())
    details = {
        "starts": [game.start.shredder_fen() for game in games],
        "held_out": [is_held_out(game) for game in games],
        "evaluations": built_in_evaluations(),
    }
    arrays = {"rows": made.rows, "outlooks": made.all_scores, "moves": made.moves}
    EXAMPLES.write(path, details, {name: each.view(np.uint8) for name, each in arrays.items()})
