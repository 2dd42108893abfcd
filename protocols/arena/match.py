"""Plays a match at any game: hands out its games, here or to workers, and gathers their results."""

import contextlib
import dataclasses
import functools
import itertools
import os
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from typing import Any, Generic, Self

from plywise.engine.errors import PlywiseError
from plywise.engine.jobs import Jobs
from plywise.protocols.arena.game import GameResult
from plywise.protocols.arena.hosting import cores, remote
from plywise.protocols.arena.hosting.chess_host import ChessHost
from plywise.protocols.arena.hosting.host import G, Host, M, prompt_threads
from plywise.protocols.arena.journal.journal import Journal
from plywise.protocols.arena.settings import Match
from plywise.protocols.arena.standings import Standings
from plywise.protocols.arena.swiss import swiss_schedule
from plywise.protocols.arena.tournament import Entrant, Fixture

MOST_CONCURRENT_GAMES = 4096

Schedule = Callable[[Iterator[Any]], Iterator[Fixture | None]]
"""From the openings, a match's games in order, and None while the next must wait for results."""


def play_match(
    match: Match,
    *,
    concurrency: int = 1,
    executor: Executor | None = None,
    on_game: Callable[[GameResult, Standings], object] | None = None,
) -> Standings:
    """Play a whole match of chess, on this machine or on `executor`'s workers."""
    with Arena(match, ChessHost, executor=executor) as arena:
        for game in arena.games(concurrency):
            if on_game:
                on_game(game, arena.standings)
        return arena.standings


class Arena(Generic[M, G]):
    """A match step by step. Entering checks its engines; leaving ends them.

    `host` is the game. Unless `mix_builds`, an engine must be the same build on every worker and
    as in the journal.
    """

    standings: Standings
    entrants: list[Entrant]

    def __init__(
        self,
        match: M,
        host: type[Host[M, G]],
        *,
        executor: Executor | None = None,
        journal: Journal[M, G] | None = None,
        openings: Iterator[Any] | None = None,
        mix_builds: bool = False,
    ) -> None:
        self.match, self._executor, self._journal = match, executor, journal
        self.host = host(journal.header.identity if journal else os.urandom(6).hex())
        self._remote = remote.RemoteHost(host, self.host.identity)
        self._openings, self._mix_builds = openings or match.draw_openings(), mix_builds
        self._jobs: Jobs[Fixture, G] | None = None
        self._cleanup = contextlib.ExitStack()
        self.on_start: Callable[[Fixture], object] = lambda fixture: None
        self.on_record: Callable[[G], object] = lambda game: None
        """Is told of every new game, even one that ends as the match is being stopped."""

    def __enter__(self) -> Self:
        with contextlib.ExitStack() as cleanup:
            if self._executor:
                cleanup.callback(self._remote.close)
                self.entrants = self._remote.check_on(self._executor, self.match, self._mix_builds)
            else:
                cleanup.callback(self.host.close)
                self.entrants = self.host.check(self.match)
                cleanup.enter_context(prompt_threads())
            self.match = self.match.entered(self.entrants)
            self.standings = Standings(self.match)
            if self._journal:
                builds = [entrant.build for entrant in self.entrants]
                for game in self._journal.begin(self.match, builds, self._mix_builds):
                    self.standings.add(game)
            self._cleanup = cleanup.pop_all()
        return self

    def __exit__(self, interruption: object, *_: object) -> None:
        with self._cleanup:
            for game in self._jobs.cancel() if self._jobs else ():
                if interruption:
                    self._record(game)

    def games(
        self, concurrency: int = 1, *, schedule: Schedule | None = None, pin: bool = False
    ) -> Iterator[G]:
        """Play what is left, yielding each game once it is in the journal and the standings.

        An executor that has `slots` decides itself how many games run at once.
        """
        if not 1 <= concurrency <= MOST_CONCURRENT_GAMES:
            raise PlywiseError(f"concurrency must be from 1 to {MOST_CONCURRENT_GAMES}")
        if self.standings.verdict:
            return
        play = self._remote.play if self._executor else self.host.play
        executor = self._executor or self._threads(concurrency, pin)
        self._jobs = Jobs(executor, functools.partial(play, self.match), concurrency)
        fixtures = (schedule or self._schedule)(self._openings)
        for _, game in self._jobs.results(self._unplayed(fixtures)):
            self._record(game)
            yield game
            if self.standings.verdict:
                return

    def _schedule(self, openings: Iterator[Any]) -> Iterator[Fixture | None]:
        if self.match.swiss:
            return swiss_schedule(self.standings, openings)
        return self.match.schedule(openings, self.standings.results)

    def _unplayed(self, fixtures: Iterator[Fixture | None]) -> Iterator[Fixture | None]:
        """Each takes the lowest number that is free, however the match has been extended."""
        numbers = (number for number in itertools.count(1) if number not in self.standings.played)
        for fixture in fixtures:
            if not fixture:
                yield None
            elif fixture.key not in self.standings.results:
                self.on_start(numbered := dataclasses.replace(fixture, number=next(numbers)))
                yield numbered

    def _threads(self, count: int, pin: bool) -> Executor:
        shares = []
        if pin:
            shares = cores.shared_out(count, least=self.match.cores_per_game)
            self.host.dismiss_idle()
        take_share = (lambda: cores.pin_this_thread(shares.pop())) if pin else None
        threads = self._cleanup.enter_context(ThreadPoolExecutor(count, "game", take_share))
        self._cleanup.callback(self.host.close)  # before the threads are waited for
        return threads

    def _record(self, game: G) -> None:
        if self._journal:
            self._journal.record(game)
        self.standings.add(game)
        self.on_record(game)
