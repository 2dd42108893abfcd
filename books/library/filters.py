"""Which of the library's games are wanted."""

import json
import re
from dataclasses import dataclass
from typing import Any

import chess

WIN, LOSS = "win", "loss"
LAST_DATE = 99_999_999

_ECO = re.compile(r"(?i)([A-E]\d{0,2})(?: ?[-–] ?([A-E]\d{0,2}))?")


@dataclass(frozen=True, kw_only=True)
class GameFilter:
    """A game must pass every test that is given."""

    names: frozenset[str] | None = None
    """One player's, exactly as the tags have them: see `GameLibrary.names_of`."""
    color: chess.Color | None = None  # that player's
    result: str | None = None  # as in PGN, or that player's WIN or LOSS
    since: int | None = None  # YYYYMMDD
    until: int | None = None
    ratings: range | None = None  # of that player's opponent, or else of both sides
    opening: str = ""  # words of its name, an ECO code, or a range of codes
    material: str = ""  # such as KRPvKR, with either colour first
    fen: str = ""  # the fields that it leaves out may be anything
    ids: tuple[int, ...] | None = None

    def as_sql(self) -> tuple[str, dict[str, Any]]:
        """A condition on `games`, and its values. `fen` and `material` are left to a kernel."""
        tests = ["1"]
        values: dict[str, Any] = {"result": self.result}
        if self.names is not None:
            values["names"] = json.dumps(sorted(self.names))
            sides = chess.COLORS if self.color is None else [self.color]
            tests.append(" OR ".join(map(self._plays, sides)))
        elif self.ratings is not None:
            tests += map(_is_rated, chess.COLORS)
        if self.ratings is not None:
            values |= {"lowest": self.ratings.start, "highest": self.ratings.stop - 1}
        if self.result not in (None, WIN, LOSS):
            tests.append("result = :result")
        if self.since or self.until:
            values |= {"since": self.since or 1, "until": self.until or LAST_DATE}
            tests.append("date BETWEEN :since AND :until")
        if self.ids is not None:
            values["ids"] = json.dumps(self.ids)
            tests.append("games.id IN (SELECT value FROM json_each(:ids))")
        if codes := _ECO.fullmatch(self.opening.strip()):
            first, last = codes[1].upper(), (codes[2] or codes[1]).upper()
            values |= {"first_code": first.ljust(3, "0"), "last_code": last.ljust(3, "9")}
            tests.append("eco BETWEEN :first_code AND :last_code")
        elif self.opening:
            from plywise.books.opening_names import names_with

            values["openings"] = json.dumps(names_with(self.opening))
            tests.append("opening IN (SELECT value FROM json_each(:openings))")
        return " AND ".join(f"({test})" for test in tests), values

    def _plays(self, color: chess.Color) -> str:
        tests = [f"{chess.COLOR_NAMES[color]} IN (SELECT value FROM json_each(:names))"]
        if self.result in (WIN, LOSS):
            has_white_won = (self.result == WIN) == (color == chess.WHITE)
            tests.append("result = '1-0'" if has_white_won else "result = '0-1'")
        if self.ratings is not None:
            tests.append(_is_rated(not color))
        return " AND ".join(tests)


def _is_rated(color: chess.Color) -> str:
    return f"{chess.COLOR_NAMES[color]}_rating BETWEEN :lowest AND :highest"
