"""Plays a match: hands out its games, here or to a cluster, and gathers their results."""

import concurrent.futures
import contextlib
import itertools
import os
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor

from plywise.engine.errors import PlywiseError
from plywise.engine.files.text import one_line
from plywise.protocols.arena import remote
from plywise.protocols.arena.game import ArenaGame, GameResult
from plywise.protocols.arena.host import Host, prompt_threads
from plywise.protocols.arena.journal import Journal
from plywise.protocols.arena.openings import Opening
from plywise.protocols.arena.settings import Fixture, Match
from plywise.protocols.arena.standings import Standings

MOST_CONCURRENT_GAMES = 4096
POLL_SECONDS = 0.5  # Windows delivers Ctrl-C only between waits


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
    """A match step by step. Entering checks its openings and engines; leaving ends the engines."""

    standings: Standings

    def __init__(
        self,
        match: Match,
        *,
        executor: Executor | None = None,
        journal: Journal | None = None,
        openings: Iterator[Opening] | None = None,
    ) -> None:
        self.match, self._executor, self._journal = match, executor, journal
        self._openings = openings or match.openings.series(match.seed, match.chess960)
        self._identity = journal.header.identity if journal else os.urandom(6).hex()
        self._host = Host(self._identity)
        self._running: set[Future[GameResult]] = set()
        self._cleanup = contextlib.ExitStack()

    def __enter__(self) -> "Arena":
        with contextlib.ExitStack() as cleanup:
            cleanup.callback(self._host.close)
            if self._executor:
                with _cluster_errors():
                    checked = self._executor.submit(remote.check, self._identity, self.match)
                    self.match = checked.result()
            else:
                self.match = self._host.check(self.match)
                cleanup.enter_context(prompt_threads())
            self.standings = Standings(self.match)
            for game in self._journal.begin() if self._journal else ():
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
        self, concurrency: int = 1, on_move: Callable[[ArenaGame], object] | None = None
    ) -> Iterator[GameResult]:
        """Play what is left, yielding each game once it is in the journal and the standings.

        `on_move` is called, in a game's own thread, before each move of a game on this machine.
        """
        if not 1 <= concurrency <= MOST_CONCURRENT_GAMES:
            raise PlywiseError(f"concurrency must be from 1 to {MOST_CONCURRENT_GAMES}")
        submit = self._submitter(concurrency, on_move)
        played = self.standings.played
        waiting = (
            each for each in self.match.schedule(self._openings) if each.number not in played
        )
        while not self.standings.verdict:
            free = concurrency - len(self._running)
            self._running.update(map(submit, itertools.islice(waiting, free)))
            if not self._running:
                return
            while not any(future.done() for future in self._running):
                concurrent.futures.wait(self._running, POLL_SECONDS, "FIRST_COMPLETED")
            for future in [future for future in self._running if future.done()]:
                with _cluster_errors() if self._executor else contextlib.nullcontext():
                    game = future.result()
                self._running.remove(future)
                self._record(game)
                yield game

    def _submitter(
        self, concurrency: int, on_move: Callable[[ArenaGame], object] | None
    ) -> Callable[[Fixture], Future[GameResult]]:
        if cluster := self._executor:
            return lambda fixture: cluster.submit(remote.play, self._identity, self.match, fixture)
        threads = self._cleanup.enter_context(ThreadPoolExecutor(concurrency, "game"))
        self._cleanup.callback(self._host.close)  # before the threads are waited for
        return lambda fixture: threads.submit(self._host.play, self.match, fixture, on_move)

    def _record(self, game: GameResult) -> None:
        if self._journal:
            self._journal.record(game)
        self.standings.add(game)


@contextlib.contextmanager
def _cluster_errors() -> Iterator[None]:
    try:
        yield
    except PlywiseError:
        raise
    except Exception as error:
        cause = one_line(f"{type(error).__name__} {error}", 300)
        raise PlywiseError(f"the cluster failed: {cause}") from error
