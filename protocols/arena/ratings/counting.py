"""Which games of PGN files count for a rating list, and for whom."""

import collections
import re
import unicodedata
from collections.abc import Iterable
from typing import NamedTuple

from plywise.engine.files.pgn.players import same_people
from plywise.engine.files.pgn.skimming import GameSummary
from plywise.engine.files.pgn.tags import FORFEIT
from plywise.engine.files.text import one_line
from plywise.protocols.arena.ratings.rating_list import Meetings

HALF_POINTS = {"0-1": 0, "1/2-1/2": 1, "1-0": 2}  # for White
WITHOUT_MOVES = "with no moves"

_NO_NAME = re.compile(r"(?i)[-?*\s,]*|n\.? ?n\.?|anonymous|unknown")
_BYE = re.compile(
    r"(?i)\W*(?:(?:half|full|zero)[- ]point )?"
    r"(?:bye|no opponent|not paired|spielfrei|freilos|exempt|descansa)(?:\W[\W\d½]*)?"
)
_UNPLAYED = re.compile(
    r"(?i)unplayed|not played|walk[- ]?over|w/o|no[- ]show|\bdefault(?:ed|s)?\b|kampflos|forfait"
    r"|\bbye\b|(?<!time )forfeit(?:ed|s)?\b(?! on time)"
)


class Pairing(NamedTuple):
    white: str
    black: str
    result: str


class Tally:
    """The games that were played, and how many others there were for each reason."""

    def __init__(self, *, needs_moves: bool) -> None:
        self.left_out = collections.Counter[str]()
        self._played = collections.Counter[Pairing]()
        self._needs_moves = needs_moves

    def add_file(self, games: Iterable[GameSummary]) -> None:
        """A game without moves was not played, unless the file is mostly a list of results."""
        moved, unmoved = collections.Counter[Pairing](), collections.Counter[Pairing]()
        for game in games:
            names = (plain_name(game.tags.get(side, "")) for side in ("White", "Black"))
            pairing = Pairing(next(names), next(names), game.result)
            if reason := _why_not(game, pairing):
                self.left_out[reason] += 1
            else:
                (moved if _has_moves(game) else unmoved)[pairing] += 1
        self._played += moved
        if self._needs_moves and 0 < unmoved.total() <= moved.total():
            self.left_out[WITHOUT_MOVES] += unmoved.total()
        else:
            self._played += unmoved

    def namesakes(self) -> list[list[str]]:
        """Each player's several spellings, the commonest first. Nobody plays against themselves."""
        games = collections.Counter[str]()
        for (white, black, _), count in self._played.items():
            games.update({white: count, black: count})
        groups = same_people(games)
        group_of = {name: at for at, group in enumerate(groups) for name in group}
        met = {group_of.get(w) for w, b, _ in self._played if group_of.get(w) == group_of.get(b)}
        return [
            sorted(group, key=lambda name: -games[name])
            for at, group in enumerate(groups)
            if at not in met
        ]

    def meetings(self, namesakes: list[list[str]]) -> Meetings:
        usual = {name: group[0] for group in namesakes for name in group}
        meetings: dict[tuple[str, str], list[int]] = collections.defaultdict(lambda: [0] * 3)
        for (white, black, result), count in self._played.items():
            meetings[usual.get(white, white), usual.get(black, black)][HALF_POINTS[result]] += count
        return meetings


def plain_name(name: str) -> str:
    """Names that look the same are the same."""
    return unicodedata.normalize("NFC", " ".join(one_line(name).split()))


def _why_not(game: GameSummary, pairing: Pairing) -> str | None:
    white, black, result = pairing
    termination = game.tags.get("Termination", "").strip()
    if _BYE.fullmatch(white) or _BYE.fullmatch(black):
        return "with a bye"
    if (
        FORFEIT.fullmatch(game.tags.get("Result", "").strip())
        or _UNPLAYED.fullmatch(termination)
        or (game.plies < 2 and _UNPLAYED.search(f"{termination}; {game.comments}"))
    ):
        return "forfeited or unplayed"
    if result not in HALF_POINTS:
        return "with no result"
    if _NO_NAME.fullmatch(white) or _NO_NAME.fullmatch(black):
        return "with an unnamed player"
    return "with one name on both sides" if white == black else None


def _has_moves(game: GameSummary) -> bool:
    """A site calls a game abandoned when the second player never answers the first move."""
    is_abandoned = "abandon" in game.tags.get("Termination", "").lower()
    return game.plies >= (2 if is_abandoned else 1)
