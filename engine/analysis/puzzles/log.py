"""Every try that the player has made, one line each. The rating and the failures follow from it."""

import math
from collections.abc import Callable
from pathlib import Path
from typing import Any

from plywise.engine.analysis.puzzles.puzzle import Puzzle, position_and_line
from plywise.engine.errors import FileError, PositionError
from plywise.engine.files.outputs import locked
from plywise.engine.storage.journal import append_entry, read_entries

VERSION = 1
FIRST_RATING, FIRST_DEVIATION, LEAST_DEVIATION = 1500.0, 350.0, 70.0
RATINGS = range(10_000)
LOCK_PATIENCE = 10  # seconds
LOGITS_PER_POINT = math.log(10) / 400


class PuzzleLog:
    """Lines are only ever added, so two sessions at once lose nothing of each other's."""

    def __init__(
        self, path: Path, warn: Callable[[str], object], first_rating: int | None = None
    ) -> None:
        self.path = path
        self.rating, self._deviation = first_rating or FIRST_RATING, FIRST_DEVIATION
        self.seen: set[str] = set()
        """The keys of the puzzles that were tried, and of the games that have no more to give."""
        self.failed: dict[str, tuple[Puzzle, str]] = {}
        """By key, oldest first, each with its source."""
        self.ever_failed: dict[str, tuple[Puzzle, str]] = {}
        """The same, with those that were solved later."""
        for number, entry in read_entries(path):
            try:
                self._apply(entry or {})
            except (ValueError, TypeError, KeyError, AttributeError, RecursionError, PositionError):
                warn(f"{path}, line {number} is damaged, and is passed over.")

    def record(self, puzzle: Puzzle, source: str, is_solved: bool) -> None:
        entry = {"key": puzzle.key, "solved": is_solved, "rating": puzzle.rating}
        self._add(
            entry if is_solved else {**entry, "source": source, "puzzle": fields_of_puzzle(puzzle)}
        )

    def record_game(self, key: str) -> None:
        self._add({"key": key})

    def _add(self, entry: dict[str, Any]) -> None:
        entry = {"version": VERSION, **entry}
        self._apply(entry)
        with locked(self.path, LOCK_PATIENCE):
            append_entry(self.path, entry)

    def _apply(self, entry: dict[str, Any]) -> None:
        if entry["version"] > VERSION:
            raise FileError(f"{self.path} was written by a newer Plywise")
        key, rating = entry["key"], entry.get("rating")
        if rating is not None and rating not in RATINGS:
            raise ValueError(rating)
        failure = "puzzle" in entry and (puzzle_from(entry["puzzle"], rating), str(entry["source"]))
        if rating is not None and key not in self.seen:
            self._rate(rating, bool(entry["solved"]))
        self.seen.add(key)
        self.failed.pop(key, None)
        if failure:
            self.failed[key] = self.ever_failed[key] = failure

    def _rate(self, opponent: int, has_won: bool) -> None:
        """Glicko's update for one game, against an opponent whose rating is certain."""
        expected = 1 / (1 + math.exp(LOGITS_PER_POINT * (opponent - self.rating)))
        variance = 1 / (self._deviation**-2 + LOGITS_PER_POINT**2 * expected * (1 - expected))
        self.rating += LOGITS_PER_POINT * variance * (has_won - expected)
        self._deviation = max(math.sqrt(variance), LEAST_DEVIATION)


def fields_of_puzzle(puzzle: Puzzle) -> dict[str, Any]:
    board = puzzle.board
    return {
        "name": puzzle.name,
        "fen": board.root().fen(shredder=board.chess960),
        "played": [move.uci() for move in board.move_stack],
        "solution": [move.uci() for move in puzzle.solution],
        "other_answers": [move.uci() for move in puzzle.other_answers],
        "themes": puzzle.themes,
    }


def puzzle_from(fields: dict[str, Any], rating: int | None) -> Puzzle:
    board, solution = position_and_line(fields["fen"], fields["played"], fields["solution"])
    return Puzzle(
        name=str(fields["name"]),
        board=board,
        solution=solution,
        other_answers=tuple(map(board.parse_uci, fields["other_answers"])),
        rating=rating,
        themes=tuple(map(str, fields["themes"])),
    )
