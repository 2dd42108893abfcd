"""Lichess's puzzles as CSV: as published, or as a spreadsheet has saved them again."""

import csv
import itertools
import re
from typing import NamedTuple

from plywise.engine.analysis.puzzles.log import RATINGS
from plywise.engine.files.text import TextFile

# For a list without a header, as the early ones were.
COLUMNS = ("puzzleid", "fen", "moves", "rating", "deviation", "popularity", "plays", "themes")
DELIMITERS = ",;\t"
MOST_TITLE_LINES = 20

_HEADER = re.compile(r"(?=.*\bFEN\b)(?=.*\bMoves\b)(?=.*\bRating\b)[\w \"]*[,;\t]", re.I)
_ROW = re.compile(r"\W?\w+\W?[,;\t]\W?(?:[1-8pnbrqk]+/){7}.*\W[a-h]\d[a-h]\d ", re.I)
_THOUSANDS_MARK = re.compile(r"(?<=^\d)[.,'\s](?=\d{3}$)")


class ListedPuzzle(NamedTuple):
    line: int
    name: str
    fen: str
    moves: list[str]
    """The loser's mistake, and then the solution."""
    rating: int
    themes: list[str]


class LichessList:
    """The columns are those of the latest header, so lists may be joined end to end."""

    def __init__(self, first_line: int, delimiter: str) -> None:
        self.first_line, self._delimiter = first_line, delimiter
        self._columns = list(COLUMNS)

    @classmethod
    def of(cls, file: TextFile) -> "LichessList | None":
        """None if the file is something else."""
        lines = itertools.islice(file.opening().splitlines(), MOST_TITLE_LINES)
        for number, line in enumerate(lines, 1):
            if line.startswith("["):  # a PGN tag
                return None
            if _HEADER.match(line) or _ROW.match(line):
                return cls(number, max(DELIMITERS, key=line.count))
        return None

    def read(self, number: int, line: str) -> ListedPuzzle | None:
        """None for a title, a header or an empty row. `ValueError` for any other but a puzzle."""
        try:
            cells = [
                each.strip() for each in next(csv.reader([line], delimiter=self._delimiter), [])
            ]
            if number < self.first_line or not any(cells):
                return None
            if "fen" in (names := [cell.lower().replace(" ", "") for cell in cells]):
                self._columns = names
                return None
            row = dict(zip(self._columns, cells, strict=False))
            name, themes = row.get("puzzleid", str(number)), row.get("themes", "").split()
            moves, rating = row["moves"].split(), _rating(row["rating"])
            return ListedPuzzle(number, name, row["fen"], moves, rating, themes)
        except (KeyError, ValueError, OverflowError, csv.Error) as error:
            raise ValueError("it lacks a FEN, moves or a rating") from error


def _rating(text: str) -> int:
    """
    >>> [_rating(each) for each in ("1852", "1852.0", "1,852", "1.852", "1.852E+03")]
    [1852, 1852, 1852, 1852, 1852]
    """
    if (rating := round(float(_THOUSANDS_MARK.sub("", text)))) not in RATINGS:
        raise ValueError(text)
    return rating
