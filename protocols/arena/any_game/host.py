"""Plays the games of a match at any game, and judges them by its rules."""

import threading
from random import Random

from plywise.engine.games.catalogue import load_game
from plywise.engine.strategies import matches
from plywise.engine.strategies.authors.submissions import is_submission
from plywise.engine.strategies.game import LOSS, WIN, AnyGame, GameError
from plywise.protocols.arena.any_game.builds import build_of
from plywise.protocols.arena.any_game.settings import AnyGameMatch, AnyGameResult, Forfeit
from plywise.protocols.arena.hosting.host import Host
from plywise.protocols.arena.players.any_game.agent_player import AgentPlayer
from plywise.protocols.arena.players.any_game.entrants import player_for
from plywise.protocols.arena.players.any_game.game_player import (
    GamePlayer,
    ProcessPlayer,
    ResignationError,
)
from plywise.protocols.arena.players.faults import Fault, ForfeitError
from plywise.protocols.arena.tournament import Entrant, Fixture

SEEDS = 10**9
MOST_RUNNING = 12  # processes that one thread keeps between its games


class AnyGameHost(Host[AnyGameMatch, AnyGameResult]):
    def __init__(self, identity: str) -> None:
        super().__init__(identity)
        self._by_thread: dict[int, tuple[AnyGame, list[GamePlayer]]] = {}
        self._running: dict[int, list[GamePlayer]] = {}  # by thread, the latest to play first

    def check(self, match: AnyGameMatch) -> list[Entrant]:
        """A submission has been screened already. Any other agent must at least be importable."""
        entrants = list(zip(match.names, match.engines, self._set_up(match)[1], strict=True))
        for _, spec, player in entrants:
            if isinstance(player, AgentPlayer) and not is_submission(spec):
                self._make_room([player])
                if (error := player.try_loading()) and (
                    player.refusal or error.fault == Fault.HANG
                ):
                    raise GameError(player.refusal or str(error))
        return [
            Entrant(name, build_of(match.game, spec), is_timed=player.is_timed)
            for name, spec, player in entrants
        ]

    def play(self, match: AnyGameMatch, fixture: Fixture) -> AnyGameResult:
        """A game depends only on the match and its fixture, unless a player is limited by time."""
        game, players = self._set_up(match)
        seated = [players[entrant] for entrant in fixture.seats]
        self._make_room(seated)
        steps = matches.opening(game, match.random_plies, Random(fixture.opening))
        rng, starting, forfeit = Random(f"{match.seed} game {fixture.number - 1}"), None, None
        try:
            for starting in seated:
                starting.new_game(rng.randrange(SEEDS), steps)
            starting = None
            for step in matches.play(game, matches.reached(game, steps), seated, rng):
                steps.append(step)
            utilities = matches.outcome(game, matches.reached(game, steps))
        except (ForfeitError, ResignationError) as error:
            state = matches.reached(game, steps)
            seat = seated.index(starting) if starting else game.to_move(state)
            if isinstance(error, ForfeitError):
                words = seated[seat].last_words
                forfeit = Forfeit(seat, error.fault.value, error.deed, words, game.render(state))
            utilities = [LOSS if each == seat else WIN for each in range(game.players)]
        moves, scores = matches.move_names(game, steps), [float(each) for each in utilities]
        return AnyGameResult(fixture.number, fixture.round, fixture.seats, moves, scores, forfeit)

    def close(self) -> None:
        for _, players in list(self._by_thread.values()):
            for player in players:
                player.close()

    def _make_room(self, seated: list[GamePlayer]) -> None:
        """A large class's processes would not all fit in memory."""
        running = self._running.setdefault(threading.get_ident(), [])
        latest = dict.fromkeys(
            each for each in (*seated, *running) if isinstance(each, ProcessPlayer)
        )
        running[:] = latest
        while len(running) > max(MOST_RUNNING, len(seated)):
            running.pop().close()

    def _set_up(self, match: AnyGameMatch) -> tuple[AnyGame, list[GamePlayer]]:
        """A game and its strategies keep working state, so each thread has its own."""
        if (thread := threading.get_ident()) not in self._by_thread:
            game = load_game(match.game)
            players = [
                player_for(game, match.game, spec, match.seconds, match.margin, match.limits)
                for spec in match.engines
            ]
            self._by_thread[thread] = game, players
        return self._by_thread[thread]
