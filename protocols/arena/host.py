"""Plays one match's games on this machine, keeping its engines running between them."""

import collections
import contextlib
import dataclasses
import gc
import sys
import threading
import weakref
from collections.abc import Callable, Iterator

import chess

from plywise.engine.endgame.syzygy import Syzygy
from plywise.protocols.arena.adjudication import open_syzygy
from plywise.protocols.arena.game import ArenaGame, GameResult
from plywise.protocols.arena.settings import Fixture, Match
from plywise.protocols.players.faults import ForfeitError
from plywise.protocols.players.launch import launch
from plywise.protocols.players.player import Player
from plywise.protocols.players.process import EngineProcess

MOST_IDLE_ENGINES = 16
SWITCH_SECONDS = 0.0002


class AbandonedError(Exception):
    """The match was stopped during this game, which therefore has no result."""


class Host:
    """`play` may be called from several threads at once, and `close` from yet another."""

    def __init__(self, identity: str) -> None:
        self._identity = identity
        self._idle: list[tuple[int, Player]] = []
        self._processes: weakref.WeakSet[EngineProcess] = weakref.WeakSet()
        self._tables: Syzygy | None = None
        self._ready = self._closed = False
        self._lock, self._getting_ready = threading.Lock(), threading.Lock()

    def check(self, match: Match) -> Match:
        """Start every engine. Return the match with each one's protocol and a distinct name."""
        self._get_ready(match)
        engines, uses = [], collections.Counter[str]()
        for index, spec in enumerate(match.engines):
            player = self._take(match, index)
            name = player.name
            while uses[name]:
                uses[player.name] += 1
                name = f"{player.name} ({uses[player.name]})"
            uses[name] += 1
            player.process.label = name
            engines.append(dataclasses.replace(spec, name=name, protocol=player.protocol))
            self._put_back(index, player)
        return dataclasses.replace(match, engines=tuple(engines))

    def play(
        self, match: Match, fixture: Fixture, on_move: Callable[[ArenaGame], object] | None = None
    ) -> GameResult:
        self._get_ready(match)
        game = ArenaGame(match, fixture)
        places = {chess.WHITE: fixture.white, chess.BLACK: fixture.black}
        players: dict[chess.Color, Player] = {}
        try:
            for color, index in places.items():
                players[color] = self._take(match, index)
            ending = game.play(players, self._tables, on_move or (lambda _: None))
            if self._closed and ending.culprit is not None:
                raise AbandonedError  # `close` killed it, which is not the engine's fault
            for color in list(players):
                if color != ending.culprit:
                    with contextlib.suppress(ForfeitError):
                        players[color].end_game(ending.result)
                        self._put_back(places[color], players.pop(color))
        finally:
            for player in players.values():
                player.process.kill()
        return game.result(ending, self._identity)

    def close(self) -> None:
        """End every engine. Games under way raise `AbandonedError`."""
        with self._lock:
            self._closed = True
            idle, self._idle = self._idle, []
            processes = list(self._processes)
        try:
            for _, player in idle:
                player.close()
        finally:
            for process in processes:
                process.kill()

    def _get_ready(self, match: Match) -> None:
        with self._getting_ready:
            if not self._ready:
                if match.adjudication.syzygy:
                    self._tables = open_syzygy(match.adjudication.syzygy)
                self._ready = True

    def _adopt(self, process: EngineProcess) -> None:
        with self._lock:
            self._processes.add(process)
        if self._closed:
            process.kill()
            raise AbandonedError

    def _take(self, match: Match, index: int) -> Player:
        with self._lock:
            waiting = next((each for each in self._idle if each[0] == index), None)
            if waiting:
                self._idle.remove(waiting)
        if waiting:
            if waiting[1].process.is_running:
                return waiting[1]
            waiting[1].process.kill()
        return launch(
            match.engine(index),
            chess960=match.chess960,
            timeout=match.timeout,
            on_process=self._adopt,
        )

    def _put_back(self, index: int, player: Player) -> None:
        if not player.is_reusable:
            return player.close()
        with self._lock:
            self._idle.append((index, player))
            surplus = self._idle.pop(0) if len(self._idle) > MOST_IDLE_ENGINES else None
        return surplus[1].close() if surplus else None


@contextlib.contextmanager
def prompt_threads() -> Iterator[None]:
    """Keep the interpreter from delaying the threads that note when a move arrives.

    Left alone, it makes a thread wait 5 ms for a busy one, and stops them all while it searches
    every imported module for garbage.
    """
    interval = sys.getswitchinterval()
    sys.setswitchinterval(SWITCH_SECONDS)
    gc.freeze()
    try:
        yield
    finally:
        gc.unfreeze()
        sys.setswitchinterval(interval)
