"""A player's games from chess.com, which serves them a month at a time."""

import json
import re
from collections.abc import Iterator
from http import HTTPStatus
from pathlib import Path

from plywise.engine.files.chesscom import playable_pgn, whole_json
from plywise.engine.files.records import quoted
from plywise.protocols.sites.client import Fetched, SiteClient, SiteError

ADDRESS = "https://api.chess.com"
OPEN_MONTHS = 2  # the site's cache may still lack games of the month before the latest
JSON = {"Accept": "application/json"}

_MONTH = re.compile(r"\d{4}/\d\d$", re.ASCII)


def fetch(client: SiteClient, account: str, mark: str | None) -> Iterator[Fetched]:
    """The mark holds the ETags of the latest months. Earlier ones are not asked for again."""
    path = f"/pub/player/{client.checked(account)}/games"
    etags: dict[str, str | None] = json.loads(mark or "{}")  # None for a month that is gone
    for month in _months(client, account, path):
        if month < min(etags, default="") or (etag := etags.get(month, "")) is None:
            continue
        pgn, name = "", Path(f"chess.com/{account}/{month}")
        headers = {**JSON, "If-None-Match": etag} if etag else JSON
        with client.get(f"{path}/{month}", headers) as answer:
            if answer.status_code == HTTPStatus.OK:
                pgn = playable_pgn(answer.iter_text(), name, client.left_out)
                etag = answer.headers.get("ETag", "")
                etags[month] = etag if etag.isascii() else ""
            elif answer.status_code == HTTPStatus.GONE:
                client.tell(f"chess.com no longer has the games of {month}.")
                etags[month] = None
        etags = dict(sorted(etags.items())[-OPEN_MONTHS:])
        yield Fetched(pgn, json.dumps(etags))


def _months(client: SiteClient, account: str, path: str) -> list[str]:
    """Only the month is taken from each address, so the answer cannot send us elsewhere."""
    with client.get(f"{path}/archives", JSON) as answer:
        if answer.status_code != HTTPStatus.OK:
            raise SiteError(f"chess.com has no player {quoted(account)}")
        text = whole_json(answer.iter_text(), Path("chess.com's list of months"))
    try:
        found = [_MONTH.findall(each.rstrip("/"))[0] for each in json.loads(text)["archives"]]
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise SiteError("chess.com's answer is no list of months") from error
    return sorted(set(found))
