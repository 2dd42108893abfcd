"""What both sites share: polite requests, and games in batches that each say how far they reach."""

import collections
import contextlib
import re
from collections.abc import Callable, Iterator, Mapping
from http import HTTPStatus
from time import sleep
from typing import NamedTuple

import httpx

from plywise.engine.errors import PlywiseError
from plywise.engine.files.records import quoted
from plywise.engine.version import VERSION

PAUSE_AFTER_REFUSAL = 60  # seconds, as lichess asks
MOST_TRIES = 3
TIMEOUT = 60  # seconds of silence

_ACCOUNT = re.compile(r"[A-Za-z0-9_-]{1,50}")


class SiteError(PlywiseError):
    """A site cannot be reached, refuses, or sends what it should not."""


class Fetched(NamedTuple):
    pgn: str
    mark: str
    """Once these games are stored, the next fetch may begin from this."""


class SiteClient:
    def __init__(
        self, name: str, address: str, contact: str, tell: Callable[[str], object]
    ) -> None:
        self.name, self.tell = name, tell
        self.left_out = collections.Counter[str]()  # by the reason
        self._address = address.rstrip("/")
        agent = f"Plywise/{VERSION}" + (f" (contact: {contact})" if contact else "")
        headers = {"User-Agent": ascii(agent)[1:-1]}
        self._http = httpx.Client(headers=headers, follow_redirects=True, timeout=TIMEOUT)

    def close(self) -> None:
        self._http.close()

    def checked(self, account: str) -> str:
        """Neither site allows other characters, and so none can change the address."""
        if not _ACCOUNT.fullmatch(account):
            raise SiteError(
                f"{quoted(account)} is no name on {self.name}: those have only letters, digits, "
                "- and _"
            )
        return account.lower()

    @contextlib.contextmanager
    def get(
        self, path: str, headers: Mapping[str, str], query: Mapping[str, str] | None = None
    ) -> Iterator[httpx.Response]:
        """The answer, to be read in the block. It succeeded, or is 304, 404 or 410."""
        try:
            for tries in range(1, MOST_TRIES + 1):
                with self._http.stream(
                    "GET", self._address + path, params=query, headers=headers
                ) as answer:
                    if answer.status_code != HTTPStatus.TOO_MANY_REQUESTS or tries == MOST_TRIES:
                        yield self._accepted(answer)
                        return
                self.tell(f"{self.name} asks for a pause. Waiting a minute.")
                sleep(PAUSE_AFTER_REFUSAL)
        except (httpx.ConnectError, httpx.ConnectTimeout, httpx.InvalidURL) as error:
            raise SiteError(f"cannot reach {self.name}: {error}") from error
        except httpx.HTTPError as error:
            raise self.broken() from error

    def broken(self) -> SiteError:
        return SiteError(
            f"the answer from {self.name} broke off. The same command fetches the rest"
        )

    def _accepted(self, answer: httpx.Response) -> httpx.Response:
        known = (HTTPStatus.OK, HTTPStatus.NOT_MODIFIED, HTTPStatus.NOT_FOUND, HTTPStatus.GONE)
        if answer.status_code in known:
            return answer
        is_unwelcome = answer.status_code == HTTPStatus.FORBIDDEN
        advice = "It may want a --contact" if is_unwelcome else "Try again later"
        raise SiteError(
            f"{self.name} answered {answer.status_code} {answer.reason_phrase}. {advice}"
        )
