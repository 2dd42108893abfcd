"""A uniform game tree with seeded random values: the textbook case for comparing searches."""

from random import Random

from plywise.engine.strategies.game import Game, Utilities, require

Path = tuple[int, ...]


class RandomTree(Game[Path, int]):
    """An abstract tree with random values, or with a textbook's, as in leaves=3/12/8/2."""

    def __init__(self, *, branching: int = 5, depth: int = 6, seed: int = 0) -> None:
        require(1 <= branching <= 100 and 1 <= depth <= 100, "branching and depth must be 1 to 100")
        self.branching, self.depth, self.seed = branching, depth, seed
        self.state_count = sum(branching**level for level in range(depth + 1))

    def initial_state(self) -> Path:
        return ()

    def to_move(self, state: Path) -> int:
        return len(state) % self.players

    def actions(self, state: Path) -> range:
        return range(self.branching)

    def result(self, state: Path, action: int) -> Path:
        return (*state, action)

    def is_terminal(self, state: Path) -> bool:
        return len(state) == self.depth

    def utilities(self, state: Path) -> Utilities:
        return self.evaluate(state)

    def evaluate(self, state: Path) -> Utilities:
        value = Random(f"{self.seed} {state}").uniform(-0.99, 0.99)
        return value, -value

    def render(self, state: Path) -> str:
        return " > ".join(["root", *map(str, state)])
