"""Plays a match's games. Users' code runs in a process of its own, where it can be stopped."""

import functools
import math
import os
import shlex
import sys
from random import Random
from typing import Any

from plywise.engine.games.catalogue import load_game
from plywise.engine.strategies import matches
from plywise.engine.strategies.algorithms.deepening import DEFAULT_SECONDS
from plywise.engine.strategies.authors.agents import agent_class
from plywise.engine.strategies.catalogue import make_strategy, unwrapped
from plywise.engine.strategies.game import LOSS, WIN, AnyGame, GameError, require
from plywise.engine.strategies.specs import read_settings, split_spec
from plywise.protocols.arena.players.faults import Fault, ForfeitError
from plywise.protocols.contest.plan import Bout, Forfeit, Plan
from plywise.protocols.ugi.client import UgiProgram

UGI = "ugi:"
UNTIMED_PATIENCE = 60.0  # seconds for an agent's move, in a match with no limit
SEEDS = 10**9


class Resident:
    """A built-in strategy, in this process."""

    def __init__(self, game: AnyGame, spec: str, seconds: float | None) -> None:
        self.rng = Random(0)
        self.strategy = make_strategy(game, spec, self.rng)
        chooser = unwrapped(self.strategy)
        if seconds and hasattr(chooser, "seconds") and "seconds" not in split_spec(spec)[1]:
            chooser.seconds = seconds
        self.is_slow = getattr(chooser, "seconds", math.inf) < math.inf

    def new_game(self, seed: int, steps: list[matches.Step]) -> None:
        self.rng.seed(seed)
        getattr(unwrapped(self.strategy), "forget", lambda: None)()

    def choose(self, state: Any) -> Any:
        return self.strategy.choose(state)

    def close(self) -> None:
        pass


class Visitor:
    """Another process: a user's agent behind `plywise ugi`, or any program that speaks UGI."""

    is_slow = False

    def __init__(
        self, game: AnyGame, game_spec: str, spec: str, seconds: float | None, margin: float
    ) -> None:
        if spec.startswith(UGI):
            require(not game.has_secrets, "UGI would show a program this game's hidden moves")
            command, seconds = words_of(spec.removeprefix(UGI)), seconds or DEFAULT_SECONDS
        else:
            name, texts = split_spec(spec)
            read_settings(name, agent_class(name), texts)
            command = [sys.executable, "-P", "-m", "plywise.cli", "ugi", "--", game_spec, spec]
        self.game, self.program, self.seconds = game, UgiProgram(spec, command), seconds
        self.patience = seconds + margin if seconds else UNTIMED_PATIENCE
        self._steps: list[matches.Step] = []

    def new_game(self, seed: int, steps: list[matches.Step]) -> None:
        """`steps` grows as the game goes on."""
        self._steps = steps
        self.program.last_words = ""
        self.program.new_game(seed)

    def choose(self, state: Any) -> Any:
        name = self.program.best_move(self.game, self._steps, self.seconds, self.patience)
        try:
            return self.game.parse_action(state, name)
        except GameError:
            deed = f"plays {name[:80] or 'nothing'}, which is not legal"
            raise ForfeitError(self.program.label, Fault.ILLEGAL_MOVE, deed) from None

    def close(self) -> None:
        self.program.close()


def entrant_for(
    game: AnyGame, game_spec: str, spec: str, seconds: float | None, margin: float
) -> Resident | Visitor:
    if ":" in spec.partition(",")[0]:
        return Visitor(game, game_spec, spec, seconds, margin)
    return Resident(game, spec, seconds)


class Referee:
    def __init__(self, plan: Plan) -> None:
        self.plan, self.game = plan, load_game(plan.game)
        self.entrants = [
            entrant_for(self.game, plan.game, spec, plan.seconds, plan.margin)
            for spec in plan.entrants
        ]

    def play(self, number: int) -> Bout:
        """A game depends only on the plan and its number, unless an entrant is limited by time."""
        game, seed = self.game, self.plan.seed
        opening, seats = self.plan.seating(number, game.players)
        seated = [self.entrants[entrant] for entrant in seats]
        steps = matches.opening(game, self.plan.random_plies, Random(f"{seed} opening {opening}"))
        rng, seat, forfeit = Random(f"{seed} game {number}"), 0, None
        try:
            for seat in range(game.players):
                seated[seat].new_game(rng.randrange(SEEDS), steps)
            seat = -1
            for step in matches.play(game, matches.reached(game, steps), seated, rng):
                steps.append(step)
            utilities = matches.outcome(game, matches.reached(game, steps))
        except ForfeitError as error:
            state = matches.reached(game, steps)
            seat = game.to_move(state) if seat < 0 else seat
            culprit = seated[seat]
            last_words = culprit.program.last_words if isinstance(culprit, Visitor) else ""
            forfeit = Forfeit(seat, error.fault.value, error.deed, last_words, game.render(state))
            utilities = [LOSS if each == seat else WIN for each in range(game.players)]
        moves = matches.move_names(game, steps)
        return Bout(number, seats, moves, [float(each) for each in utilities], forfeit)

    def close(self) -> None:
        for entrant in self.entrants:
            entrant.close()


def play_in_worker(plan: Plan, number: int) -> Bout:
    return _workers_referee(plan).play(number)


_workers_referee = functools.cache(Referee)


def words_of(command: str) -> list[str]:
    try:
        words = shlex.split(command.replace("\\", "\\\\") if os.name == "nt" else command)
    except ValueError as error:
        raise GameError(f"cannot read the command {command[:80]!r}: {error}") from error
    require(bool(words), f"{UGI} needs a command after it")
    return words
