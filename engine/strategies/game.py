"""The interface between a game's rules and the strategies that play it."""

import zlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Mapping, Sequence
from random import Random
from typing import Any, ClassVar, Generic, Protocol, TypeVar, cast

import numpy as np

from plywise.engine.errors import PlywiseError

State = TypeVar("State", bound=Hashable)
Action = TypeVar("Action", bound=Hashable)
Utilities = Sequence[float]  # one number per player, from LOSS to WIN
Evaluation = Callable[[State], Utilities]
Symmetry = tuple[Sequence[int], Sequence[int]]  # an order of the planes, and one of the policy

WIN, DRAW, LOSS = 1.0, 0.0, -1.0
CHANCE = -1  # the "player" who rolls the dice
MAX_PLIES = 5000  # a playout or match game that lasts this long counts as a draw
HASHED_POLICY_SIZE = 251  # a prime, so that every part of a move's number counts


class GameError(PlywiseError):
    """An unknown game or strategy, a bad setting, an illegal move or a senseless pairing."""


class Game(ABC, Generic[State, Action]):
    """The rules of a game.

    States and actions are hashable and never change. Players are numbered from 0. With two
    players, one's gain is the other's loss. Only the six abstract methods are required.
    """

    players: int = 2
    player_names: Sequence[str] = ()
    # Whether chance acts during play. A random set-up before the first move does not count.
    has_chance: bool = False
    # Whether players see less than the whole state. Such a game has `observe` and `imagine`.
    has_secrets: bool = False
    # Whether `promising_actions` may leave out the best one, so that no search proves anything.
    is_selective: bool = False
    # Roughly how many states there are, if known: lets hopeless requests be refused at once.
    state_count: float | None = None
    # Defaults for Monte Carlo tree search that suit this game.
    tree_settings: ClassVar[Mapping[str, Any]] = {}
    # The same for alpha-beta, and the strategy that `games play` offers, if not the usual one.
    search_settings: ClassVar[Mapping[str, Any]] = {}
    opponent: str | None = None
    # The initial state as `parse_state` reads it, if it is not the one that other programs assume.
    start_fen: str | None = None
    # How many values `policy_index` has.
    policy_size: int = HASHED_POLICY_SIZE
    # Whether this is a textbook's figure, which is searched from left to right and drawn whole.
    is_diagram: bool = False
    # What a utility is multiplied by, to be shown in the game's own units.
    scale: float = 1.0
    # What each of `inputs` is called, where a learned evaluation's weights are shown.
    input_names: Sequence[str] = ()

    @abstractmethod
    def initial_state(self) -> State:
        """The state before anything has happened."""

    @abstractmethod
    def to_move(self, state: State) -> int:
        """The player whose turn it is, or CHANCE."""

    @abstractmethod
    def actions(self, state: State) -> Sequence[Action]:
        """What may happen next in an unfinished game: never empty, always in the same order."""

    @abstractmethod
    def result(self, state: State, action: Action) -> State:
        """The state that follows a legal action."""

    @abstractmethod
    def is_terminal(self, state: State) -> bool:
        """Whether the game is over."""

    @abstractmethod
    def utilities(self, state: State) -> Utilities:
        """What a finished game is worth to each player."""

    def probabilities(self, state: State) -> Sequence[float]:
        """How likely each of `actions(state)` is when chance is to move."""
        count = len(self.actions(state))
        return [1 / count] * count

    # Knowledge that makes the strategies stronger.

    def evaluate(self, state: State) -> Utilities:
        """A guess at the utilities of an unfinished game, strictly between LOSS and WIN."""
        return self.drawn()

    def evaluate_statically(self, state: State) -> Utilities:
        """For a game whose `evaluate` looks ahead: the same guess without doing so."""
        return self.evaluate(state)

    def is_quiet(self, state: State) -> bool:
        """Whether `evaluate` can be trusted here. If not, alpha-beta searches on."""
        return True

    def promising_actions(self, state: State) -> Sequence[Action]:
        """The actions worth searching, the likeliest best first. A best one must be among them."""
        return self.actions(state)

    def playout_action(self, state: State, rng: Random) -> Action:
        """A quick, plausible action: the policy of heavy playouts."""
        return rng.choice(self.actions(state))

    def features(self, state: State) -> Hashable:
        """What states of about the same worth have in common."""
        return ()

    def inputs(self, state: State, player: int) -> Sequence[float]:
        """The numbers that a learned evaluation weighs, as `player` sees the state.

        By default the features, in a place of their own for each player, after a 1 that marks it.
        """
        features: Any = self.features(state)
        row = features if isinstance(features, tuple | list | np.ndarray) else [features]
        try:
            numbers = [1.0, *map(float, row)]
        except (TypeError, ValueError):
            raise GameError(f"features must be numbers to be weighed, not {features!r}") from None
        return [each * (seat == player) for seat in range(self.players) for each in numbers]

    def planes(self, state: State) -> Sequence[float]:
        """What AlphaZero's network sees, as the player to move: best a 0 or 1 for each fact."""
        return self.inputs(state, self.to_move(state))

    def policy_index(self, state: State, action: Action) -> int:
        """Which of the network's outputs is for this action. Actions may share one."""
        number = action if isinstance(action, int) else zlib.crc32(repr(action).encode())
        return number % self.policy_size

    def symmetries(self) -> Sequence[Symmetry]:
        """For each way to turn a state into its equal: where each plane and index comes from."""
        return ()

    # Hidden information.

    def observe(self, state: State, player: int) -> Hashable:
        """All that a player knows. It is equal for states that the player cannot tell apart."""
        return state

    def imagine(self, view: Any, rng: Random) -> State:
        """A random one of the states in which the player to move would observe `view`."""
        return cast(State, view)

    # Built from the methods above. A game overrides these only to do the same job faster.

    def estimate_actions(self, state: State, actions: Sequence[Action]) -> Sequence[float]:
        """A guess at what each action is worth to the player to move."""
        player = self.to_move(state)
        results = (self.result(state, action) for action in actions)
        return [
            (self.utilities(each) if self.is_terminal(each) else self.evaluate(each))[player]
            for each in results
        ]

    def simulate(self, state: State, rng: Random, heavy: bool) -> Utilities:
        """A playout to the end: by `playout_action` if heavy, otherwise at random."""
        for _ in range(MAX_PLIES):
            if self.is_terminal(state):
                return self.utilities(state)
            if self.to_move(state) == CHANCE:
                action = self.roll(state, rng)
            elif heavy:
                action = self.playout_action(state, rng)
            else:
                action = rng.choice(self.actions(state))
            state = self.result(state, action)
        return self.drawn()

    # Text.

    def render(self, state: State) -> str:
        """The state as people should see it."""
        return str(state)

    def render_view(self, view: Any) -> str:
        """What `observe` gave, as people should see it."""
        return str(view) if self.has_secrets else self.render(view)

    def action_name(self, state: State, action: Action) -> str:
        """The action as people type it, in one word."""
        return str(action).replace(" ", "")

    def protocol_name(self, state: State, action: Action) -> str:
        """The action as programs exchange it. `parse_action` must take this name too."""
        return self.action_name(state, action)

    def parse_state(self, text: str) -> State:
        """The state that a FEN, or whatever the game has in its place, describes."""
        raise GameError("this game has no FEN; give the position as startpos and moves")

    def parse_action(self, state: State, text: str) -> Action:
        """The legal action with this name, or `GameError`."""
        named = {self.action_name(state, action): action for action in self.actions(state)}
        if text in named:
            return named[text]
        for name, action in named.items():
            if name.casefold() == text.casefold():
                return action
        shown = " ".join(list(named)[:12]) + (" ..." if len(named) > 12 else "")
        raise GameError(f"{text[:40]!r} is not a legal move here; try {shown}")

    def player_name(self, player: int) -> str:
        return self.player_names[player] if self.player_names else f"Player {player + 1}"

    # Conveniences.

    def roll(self, state: State, rng: Random) -> Action:
        """Let chance act."""
        return rng.choices(self.actions(state), self.probabilities(state))[0]

    def won_by(self, winner: int) -> Utilities:
        return tuple(WIN if player == winner else LOSS for player in range(self.players))

    def drawn(self) -> Utilities:
        return (DRAW,) * self.players

    def prepare(self) -> None:
        """Do now whatever would make a first call slow."""

    def provides(self, method: str) -> bool:
        """Whether this game has its own version of an optional method."""
        return getattr(type(self), method) is not getattr(Game, method)


AnyGame = Game[Any, Any]


class Strategy(Protocol):
    """A way to play one game."""

    def choose(self, state: Any) -> Any:
        """An action for the player to move in an unfinished game."""


def from_lead(lead: float) -> Utilities:
    """Two players' evaluation from the first one's lead, where a lead of 1 is half a win."""
    value = lead / (1 + abs(lead))
    return value, -value


def require(condition: bool, complaint: str) -> None:
    if not condition:
        raise GameError(complaint)
