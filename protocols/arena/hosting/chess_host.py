"""Plays the games of a match of chess, between engines that are other programs."""

import contextlib
import itertools
import threading
import time
import weakref

import chess

from plywise.engine.endgame.syzygy import Syzygy
from plywise.protocols.arena.adjudication import open_syzygy
from plywise.protocols.arena.game import ArenaGame, GameResult
from plywise.protocols.arena.hosting.cores import Cores, own_cores
from plywise.protocols.arena.hosting.host import Host
from plywise.protocols.arena.players.builds import build_of
from plywise.protocols.arena.players.faults import ForfeitError
from plywise.protocols.arena.players.launch import launch
from plywise.protocols.arena.players.player import Player
from plywise.protocols.arena.players.process import EngineProcess
from plywise.protocols.arena.settings import Match
from plywise.protocols.arena.tournament import Entrant, Fixture, told_apart

MOST_IDLE_ENGINES = 16  # on one share of the cores


class AbandonedError(Exception):
    """The match was stopped during this game, which therefore has no result."""


class ChessHost(Host[Match, GameResult]):
    def __init__(self, identity: str) -> None:
        super().__init__(identity)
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
            name = player.process.label = told_apart(player.name, entrants)
            skipped = tuple(player.skipped_options)
            entrants[name] = Entrant(name, build_of(player), player.protocol, False, skipped)
            self._put_back(index, player)
        return list(entrants.values())

    def play(self, match: Match, fixture: Fixture) -> GameResult:
        self._get_ready(match)
        if match.wait:
            time.sleep(match.wait)
        game = ArenaGame(match, fixture)
        players: dict[chess.Color, Player] = {}
        try:
            for color, index in game.places.items():
                players[color] = self._take(match, index)
            ending = game.play(players, self._tables, self.on_move)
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
        return game.result(ending, self.identity)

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
