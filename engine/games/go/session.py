"""A game of Go as a GUI conducts it: either color may move, stones may be set, moves undone."""

from dataclasses import dataclass
from random import Random

from plywise.engine.games.boards import point_set
from plywise.engine.games.go.game import USUAL_KOMI, USUAL_SIZE, Go, GoPosition
from plywise.engine.games.go.playouts.points import BLACK, PASS, WHITE
from plywise.engine.strategies.algorithms.mcts import TreeSearch
from plywise.engine.strategies.game import DRAW, GameError, require

LAG = 0.2  # seconds kept back for the way to the host
SHORTEST_THOUGHT = 0.01
FEWEST_MOVES_LEFT = 15


@dataclass
class GoClock:
    """Main time, then periods (Canadian byo-yomi) in each of which some stones must be played."""

    seconds: float
    period: float = 0
    period_stones: int = 0
    stones: int = 0  # still to play in this period; 0 in main time

    def allowance(self, moves_left: float) -> float:
        if self.stones:
            return self.seconds / self.stones - LAG
        per_stone = self.period / self.period_stones if self.period_stones else 0
        return min(self.seconds / moves_left + per_stone, self.seconds + per_stone - LAG)

    def spend(self, seconds: float) -> None:
        self.seconds -= seconds
        if not self.stones and self.seconds < 0 and self.period_stones:
            self.seconds, self.stones = self.seconds + self.period, self.period_stones
        if self.stones == 1:
            self.seconds, self.stones = self.period, self.period_stones
        elif self.stones:
            self.stones -= 1


@dataclass(frozen=True)
class GoSettings:
    seconds: float = 2.0  # for a move, when there is no clock
    iterations: int | None = None
    resigns: bool = True
    seed: int | None = None


class GoSession:
    def __init__(self, settings: GoSettings) -> None:
        self.settings, self.rng = settings, Random(settings.seed)
        self.states = [GoPosition()]
        self.handicap = 0
        self.set_rules(USUAL_SIZE, USUAL_KOMI)

    @property
    def state(self) -> GoPosition:
        return self.states[-1]

    def set_rules(self, size: int, komi: float) -> None:
        """As in Chinese rules, White gets a point for each handicap stone besides the komi."""
        self.game = game = Go(size=size, komi=komi + self.handicap)
        self.komi = komi
        tree_settings = {**game.tree_settings, "iterations": self.settings.iterations}
        self.mcts = TreeSearch(game, self.rng, **tree_settings)

    def clear(self) -> None:
        self.states = [GoPosition()]
        self._compensate(0)
        self.game.result(self.state, PASS)  # any compiling is done before the clock starts

    def play(self, player: int, move: int) -> None:
        state = self._with_turn(player)
        require(move in self.game.actions(state), "illegal move")
        self.states.append(self.game.result(state, move))

    def undo(self) -> None:
        require(len(self.states) > 1, "cannot undo")
        self.states.pop()

    def choose(self, player: int, clock: GoClock | None = None) -> int | None:
        """The move to play, or None to resign."""
        self.mcts.seconds = self.settings.seconds
        if clock:
            empty = self.game.size**2 - sum(stones.bit_count() for stones in self.state.stones)
            allowance = clock.allowance(max(empty / 3, FEWEST_MOVES_LEFT))
            self.mcts.seconds = max(allowance, SHORTEST_THOUGHT)
        root = self.mcts.search(self._with_turn(player))
        best = root.ranking()[0]
        if self.mcts.is_lost(root) and root.mean(best) < DRAW:
            if self.settings.resigns:
                return None
            if self.state.passes:
                return PASS
        return root.actions[best]

    def set_handicap(self, points: list[int]) -> None:
        require(self.state.stones == (0, 0), "board not empty")
        distinct = PASS not in points and len(set(points)) == len(points)
        require(distinct and 2 <= len(points) < self.game.size**2, "bad vertex list")
        self.states = [GoPosition((point_set(points), 0), WHITE)]
        self._compensate(len(points))

    def star_points(self) -> list[int]:
        """Where handicap stones go: the corners, the sides, and last the centre."""
        size = self.game.size
        near = 3 if size >= 12 else 2
        far, middle = size - 1 - near, size // 2
        places = [(near, near), (far, far), (near, far), (far, near)] if size >= 7 else []
        if size >= 9 and size % 2:
            places += [
                (near, middle),
                (far, middle),
                (middle, near),
                (middle, far),
                (middle, middle),
            ]
        return [self.game.point(*place) for place in places]

    def fixed_handicap(self, count: int) -> list[int]:
        stars = self.star_points()
        if not 2 <= count <= len(stars):
            raise GameError("invalid number of stones")
        return [*stars[: count - 1], stars[-1]] if count > 4 and count % 2 else stars[:count]

    def free_handicap(self, count: int) -> list[int]:
        """The star points, as far as they go. A small board has its own few."""
        size = self.game.size
        require(2 <= count < size**2, "invalid number of stones")
        if stars := self.star_points():
            return self.fixed_handicap(min(count, len(stars)))
        near, far = (1, size - 2) if size > 3 else (0, size - 1)
        places = [(near, near), (far, far), (near, far), (far, near)]
        places += [(size // 2, size // 2)] if size % 2 else []
        return [self.game.point(*place) for place in places[:count]]

    def dead_stones(self) -> int:
        # A fixed seed, so that the score and the list of dead stones agree.
        return self.game.dead_stones(self.state, Random(0))

    def final_score(self) -> float:
        """Black's lead once the dead stones are taken off."""
        dead = self.dead_stones()
        return self.game.score((self.state.stones[BLACK] & ~dead, self.state.stones[WHITE] & ~dead))

    def _compensate(self, handicap: int) -> None:
        if handicap != self.handicap:
            self.handicap = handicap
            self.set_rules(self.game.size, self.komi)

    def _with_turn(self, player: int) -> GoPosition:
        state = self.state
        if player != state.player:
            return state._replace(player=player, passes=0, last_move=PASS, move_before=PASS)
        return state._replace(passes=min(state.passes, 1))  # play may go on after two passes
