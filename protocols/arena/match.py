"""Plays a match: hands out its games, here or to a cluster, and gathers their results."""

import concurrent.futures
import contextlib
import dataclasses
import itertools
import os
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor

from plywise.engine.errors import PlywiseError
from plywise.protocols.arena.game import ArenaGame, GameResult
from plywise.protocols.arena.hosting import cores, remote
from plywise.protocols.arena.hosting.host import Entrant, Host, prompt_threads
from plywise.protocols.arena.journal.match_journal import Journal
from plywise.protocols.arena.openings import Opening
from plywise.protocols.arena.settings import Fixture, Match
from plywise.protocols.arena.standings import Standings
from plywise.protocols.arena.swiss import swiss_schedule

MOST_CONCURRENT_GAMES = 4096
POLL_SECONDS = 0.5  # Windows delivers Ctrl-C only between waits, and a cluster may have grown

OnMove = Callable[[ArenaGame], object]
Schedule = Callable[[Iterator[Opening]], Iterator[Fixture | None]]
"""Gives a match's games in order, and None while the next must wait for results."""


def play_match(
    match: Match,
    *,
    concurrency: int = 1,
    executor: Executor | None = None,
    on_game: Callable[[GameResult, Standings], object] | None = None,
) -> Standings:
    """Play a whole match, on this machine or on `executor`'s workers."""
    with Arena(match, executor=executor) as arena:
        for game in arena.games(concurrency):
            if on_game:
                on_game(game, arena.standings)
        return arena.standings


class Arena:
    """A match step by step. Entering checks its openings and engines; leaving ends the engines.

    Unless `mix_builds`, an engine must be the same build on every worker and as in the journal.
    """

    standings: Standings

    def __init__(
        self,
        match: Match,
        *,
        executor: Executor | None = None,
        journal: Journal | None = None,
        openings: Iterator[Opening] | None = None,
        mix_builds: bool = False,
    ) -> None:
        self.match, self._executor, self._journal = match, executor, journal
        self._openings = openings or match.openings.series(match.seed, match.chess960)
        self._mix_builds = mix_builds
        self._identity = journal.header.identity if journal else os.urandom(6).hex()
        self._host = Host(self._identity)
        self._running: set[Future[GameResult]] = set()
        self._cleanup = contextlib.ExitStack()

    def __enter__(self) -> "Arena":
        with contextlib.ExitStack() as cleanup:
            cleanup.callback(self._host.close)
            if self._executor:
                entrants = remote.checked(
                    self._executor, self._identity, self.match, self._mix_builds
                )
            else:
                entrants = self._host.check(self.match)
                cleanup.enter_context(prompt_threads())
            self.match = _entered(self.match, entrants)
            self.standings = Standings(self.match)
            if self._journal:
                builds = [entrant.build for entrant in entrants]
                for game in self._journal.begin(self.match, builds, self._mix_builds):
                    self.standings.add(game)
            self._cleanup = cleanup.pop_all()
        return self

    def __exit__(self, kind: object, *_: object) -> None:
        with self._cleanup:
            for future in self._running:
                if not future.done():
                    future.cancel()
                elif kind and not future.cancelled() and not future.exception():
                    self._record(future.result())  # it ended just as the match was interrupted

    def games(
        self,
        concurrency: int | None = 1,
        on_move: OnMove | None = None,
        *,
        schedule: Schedule | None = None,
        pin: bool = False,
    ) -> Iterator[GameResult]:
        """Play what is left, yielding each game once it is in the journal and the standings.

        With no `concurrency`, as many games run as the executor has `slots` at the time.
        `on_move` is called, in a game's own thread, before each move of a game on this machine.
        """
        if concurrency is not None and not 1 <= concurrency <= MOST_CONCURRENT_GAMES:
            raise PlywiseError(f"concurrency must be from 1 to {MOST_CONCURRENT_GAMES}")
        submit = self._submitter(concurrency or 1, on_move, pin)
        waiting = self._unplayed((schedule or self._schedule)(self._openings))
        while not self.standings.verdict:
            free = (concurrency or getattr(self._executor, "slots", 1)) - len(self._running)
            for fixture in itertools.islice(waiting, max(free, 0)):
                if not fixture:
                    break
                self._running.add(submit(fixture))
            if not self._running:
                return
            for future in concurrent.futures.wait(self._running, POLL_SECONDS, "FIRST_COMPLETED")[
                0
            ]:
                with remote.naming_failures() if self._executor else contextlib.nullcontext():
                    game = future.result()
                self._running.remove(future)
                self._record(game)
                yield game

    def _schedule(self, openings: Iterator[Opening]) -> Iterator[Fixture | None]:
        if self.match.swiss:
            return swiss_schedule(self.standings, openings)
        return self.match.schedule(openings)

    def _unplayed(self, fixtures: Iterator[Fixture | None]) -> Iterator[Fixture | None]:
        """Each takes the lowest number that is free, however the match has been extended."""
        numbers = (number for number in itertools.count(1) if number not in self.standings.played)
        for fixture in fixtures:
            if not fixture or fixture.key not in self.standings.results:
                yield fixture and dataclasses.replace(fixture, number=next(numbers))

    def _submitter(
        self, concurrency: int, on_move: OnMove | None, pin: bool
    ) -> Callable[[Fixture], Future[GameResult]]:
        if cluster := self._executor:
            return lambda fixture: cluster.submit(remote.play, self._identity, self.match, fixture)
        shares = []
        if pin:
            ponders = any(self.match.engine(n).ponder for n in range(len(self.match.engines)))
            shares = cores.shared_out(concurrency, least=2 if ponders else 1)
            self._host.dismiss_idle()
        take_share = (lambda: cores.pin_this_thread(shares.pop())) if pin else None
        threads = self._cleanup.enter_context(ThreadPoolExecutor(concurrency, "game", take_share))
        self._cleanup.callback(self._host.close)  # before the threads are waited for
        return lambda fixture: threads.submit(self._host.play, self.match, fixture, on_move)

    def _record(self, game: GameResult) -> None:
        if self._journal:
            self._journal.record(game)
        self.standings.add(game)


def _entered(match: Match, entrants: list[Entrant]) -> Match:
    """The match with each engine's name and protocol settled."""
    engines = (
        dataclasses.replace(spec, name=entrant.name, protocol=entrant.protocol)
        for spec, entrant in zip(match.engines, entrants, strict=True)
    )
    return dataclasses.replace(match, engines=tuple(engines))
