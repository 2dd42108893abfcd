"""Plays one match's games on this machine, keeping its engines running between them."""

import contextlib
import gc
import itertools
import sys
import threading
import weakref
from collections.abc import Callable, Iterator
from typing import NamedTuple

import chess

from plywise.engine.endgame.syzygy import Syzygy
from plywise.protocols.arena.adjudication import open_syzygy
from plywise.protocols.arena.game import ArenaGame, GameResult
from plywise.protocols.arena.hosting.cores import Cores, own_cores
from plywise.protocols.arena.players.builds import build_of
from plywise.protocols.arena.players.faults import ForfeitError
from plywise.protocols.arena.players.launch import launch
from plywise.protocols.arena.players.player import Player
from plywise.protocols.arena.players.process import EngineProcess
from plywise.protocols.arena.settings import Fixture, Match

MOST_IDLE_ENGINES = 16  # on one share of the cores
SWITCH_SECONDS = 0.0002


class AbandonedError(Exception):
    """The match was stopped during this game, which therefore has no result."""


class Entrant(NamedTuple):
    """An engine as it was found on starting it."""

    name: str  # its own in the match
    protocol: str
    build: str

    def __repr__(self) -> str:
        return self.build or self.name


class Host:
    """`play` may be called from several threads at once, and `close` from yet another."""

    def __init__(self, identity: str) -> None:
        self._identity = identity
        self._idle: dict[Cores, list[tuple[int, Player]]] = {}
        self._processes: weakref.WeakSet[EngineProcess] = weakref.WeakSet()
        self._tables: Syzygy | None = None
        self._ready = self._closed = False
        self._lock, self._getting_ready = threading.Lock(), threading.Lock()

    def check(self, match: Match) -> list[Entrant]:
        """Start every engine, or raise `EngineError`."""
        self._get_ready(match)
        entrants: dict[str, Entrant] = {}
        for index in range(len(match.engines)):
            player = self._take(match, index)
            numbered = (f"{player.name} ({number})" for number in itertools.count(2))
            name = next(n for n in itertools.chain([player.name], numbered) if n not in entrants)
            player.process.label = name
            entrants[name] = Entrant(name, player.protocol, build_of(player))
            self._put_back(index, player)
        return list(entrants.values())

    def play(
        self, match: Match, fixture: Fixture, on_move: Callable[[ArenaGame], object] | None = None
    ) -> GameResult:
        self._get_ready(match)
        game = ArenaGame(match, fixture)
        players: dict[chess.Color, Player] = {}
        try:
            for color, index in game.places.items():
                players[color] = self._take(match, index)
            ending = game.play(players, self._tables, on_move or (lambda _: None))
            if self._closed and ending.culprit is not None:
                raise AbandonedError  # `close` killed it, which is not the engine's fault
            for color in list(players):
                if color != ending.culprit:
                    with contextlib.suppress(ForfeitError):
                        players[color].end_game(ending.result)
                        self._put_back(game.places[color], players.pop(color))
        finally:
            for player in players.values():
                player.process.kill()
        return game.result(ending, self._identity)

    def dismiss_idle(self) -> None:
        with self._lock:
            idle, self._idle = self._idle, {}
        for _, player in itertools.chain(*idle.values()):
            player.close()

    def close(self) -> None:
        """End every engine. Games under way raise `AbandonedError`."""
        with self._lock:
            self._closed = True
            processes = list(self._processes)
        try:
            self.dismiss_idle()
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
            idle = self._idle.get(own_cores(), [])
            waiting = next((each for each in idle if each[0] == index), None)
            if waiting:
                idle.remove(waiting)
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
        surplus = [] if player.is_reusable else [player]
        if not surplus:
            with self._lock:
                idle = self._idle.setdefault(own_cores(), [])
                idle.append((index, player))
                if len(idle) > MOST_IDLE_ENGINES:
                    surplus.append(idle.pop(0)[1])
        for each in surplus:
            each.close()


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
