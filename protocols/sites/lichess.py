"""A player's games from lichess, which streams them with the newest first."""

import dataclasses
import datetime
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from http import HTTPStatus

import httpx

from plywise.engine.files.pgn.scanner import LONGEST_GAME
from plywise.engine.files.records import quoted
from plywise.protocols.sites.client import Fetched, SiteClient, SiteError

ADDRESS = "https://lichess.org"
BATCH = 40  # games: two seconds of the stream
SECOND = 1000  # in the site's unit of time
VARIANTS = ("Standard", "Chess960", "From Position")

_TAG = re.compile(r'(?m)^\[(\w+) "(.*)"\]$')
_END_OF_GAME = re.compile(r"(?<=\s)(?:1-0|0-1|1/2-1/2|\*) *\n\s*?(?=\[\w|\Z)")


@dataclass
class FetchedSpan:
    """All games that began before `since` are stored. It moves only when a stream ends whole."""

    since: int = 0
    until: int | None = None
    """After a broken stream, the games from here on are stored too."""
    next_since: int = 0
    is_held: bool = False  # by a game in progress, to which the next fetch must come back

    @property
    def mark(self) -> str:
        return json.dumps(dataclasses.asdict(self))

    def note(self, start: int, is_in_progress: bool) -> None:
        if is_in_progress:
            self.next_since, self.is_held = start, True
        elif not self.is_held:
            self.next_since = max(self.next_since, start + SECOND)
        self.until = start + SECOND


def fetch(client: SiteClient, account: str, mark: str | None) -> Iterator[Fetched]:
    span = FetchedSpan(**json.loads(mark or "{}"))
    for _ in range(1 if span.until is None else 2):  # the gap, and then what is new
        yield from _stream(client, client.checked(account), span)
        span = FetchedSpan(since=max(span.since, span.next_since))
        yield Fetched("", span.mark)


def _stream(client: SiteClient, account: str, span: FetchedSpan) -> Iterator[Fetched]:
    query = {"clocks": "true", "evals": "true", "opening": "true", "ongoing": "true"}
    query |= {name: str(at) for name in ("since", "until") if (at := getattr(span, name))}
    games: list[str] = []
    try:
        path = f"/api/games/user/{account}"
        with client.get(path, {"Accept": "application/x-chess-pgn"}, query) as answer:
            if answer.status_code != HTTPStatus.OK:
                raise SiteError(f"lichess has no player {quoted(account)}")
            for game in _whole_games(client, answer):
                if _is_wanted(client, dict(_TAG.findall(game)), span):
                    games.append(game)
                if len(games) == BATCH:
                    yield Fetched("\n".join(games), span.mark)
                    games = []
    except SiteError:
        yield Fetched("\n".join(games), span.mark)
        raise
    yield Fetched("\n".join(games), span.mark)


def _whole_games(client: SiteClient, answer: httpx.Response) -> Iterator[str]:
    text = ""
    for piece in answer.iter_text():
        text, start = text + piece.replace("\r", ""), 0
        for end in _END_OF_GAME.finditer(text):
            yield text[start : end.end()]
            start = end.end()
        if len(text := text[start:]) > LONGEST_GAME:
            break
    if _END_OF_GAME.search(text + "\n"):
        yield text + "\n"
    elif text.strip():
        raise client.broken()


def _is_wanted(client: SiteClient, tags: dict[str, str], span: FetchedSpan) -> bool:
    is_in_progress = tags.get("Termination") == "Unterminated"
    if (start := _start_of(tags)) is not None:
        span.note(start, is_in_progress)
    if tags.get("Variant", "Standard") not in VARIANTS:
        client.left_out["with other rules"] += 1
        return False
    client.left_out["in progress"] += is_in_progress
    return not is_in_progress


def _start_of(tags: dict[str, str]) -> int | None:
    try:
        text = f"{tags['UTCDate']} {tags['UTCTime']} Z"
        return int(datetime.datetime.strptime(text, "%Y.%m.%d %H:%M:%S %z").timestamp()) * SECOND
    except (KeyError, ValueError):
        return None
